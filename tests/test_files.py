import csv
import gzip
import lzma
import os
import resource
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from conftest import PMPSL
from hypothesis import given
from hypothesis import strategies as st

from pmpsl_meka import InputError
from pmpsl_meka.formats.files import read_lines, spooled
from pmpsl_meka.formats.tsv import unguard, write_tsv

lines = st.lists(st.text("ab ;\t5é核€’", min_size=1), min_size=1, max_size=4)  # noqa: RUF001


@given(
    lines,
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.booleans(),
)
def test_any_save_gives_the_same_lines(tmp_path, lines, encoding, end, zipped):
    content = end.join(lines).encode(encoding)
    (tmp_path / "file").write_bytes(gzip.compress(content) if zipped else content)
    assert list(read_lines(tmp_path / "file")) == lines


@pytest.mark.parametrize("before", [0, 9 * 2**20], ids=["first", "late"])
def test_windows_1252(tmp_path, before):
    (tmp_path / "file").write_bytes(b"a" * before + "\nP1;Réticulum €\r\nCôté".encode("cp1252"))
    assert list(read_lines(tmp_path / "file"))[1:] == ["P1;Réticulum €", "Côté"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x00\x01", "not a text file"),
        (b"a\x81", "not a text file"),
        ("ab".encode("utf-16")[:-1], "not a text file"),
        (gzip.compress(b"a\n" * 99)[:-9], "cut off"),
    ],
)
def test_what_is_not_text(tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        list(read_lines(tmp_path / "file"))


@given(st.text("=+-@' a", min_size=1, max_size=4))
def test_no_cell_starts_a_formula_and_each_comes_back(tmp_path, text):
    write_tsv(tmp_path / "table", ["name"], [[text]])
    _, cell = read_lines(tmp_path / "table")
    assert not cell.lstrip().startswith(tuple("=+-@"))
    assert unguard(cell) == text


def test_a_pipe_is_copied_so_that_it_can_be_read_twice():
    out, into = os.pipe()
    os.write(into, gzip.compress(b"a\nb\n"))
    os.close(into)
    with spooled(f"/dev/fd/{out}") as path:
        assert list(read_lines(path)) == list(read_lines(path)) == ["a", "b"]
        assert str(path) == f"/dev/fd/{out}"
    os.close(out)
    assert not Path(path).exists()


@pytest.mark.parametrize("out", ["-", "/dev/stdout"])
def test_standard_input_and_output(tmp_path, out):
    code = "from pmpsl_meka.formats import files, tsv\n"
    code += f"tsv.write_tsv({out!r}, ['id'], zip(files.read_lines('-')))"
    (tmp_path / "log").write_text("before\n")
    with (tmp_path / "log").open("a") as log:
        subprocess.run([sys.executable, "-c", code], input=b"p1\n", stdout=log, check=True)
    assert (tmp_path / "log").read_text() == "before\nid\np1\n"


def test_a_table_is_written_into_a_pipe():
    out, into = os.pipe()
    write_tsv(f"/dev/fd/{into}", ["id"], [["p1"]])
    os.close(into)
    with os.fdopen(out) as pipe:
        assert pipe.read() == "id\np1\n"


@pytest.mark.parametrize(
    ("name", "opener", "separator"),
    [("t.CSV", open, ","), ("t.tsv.gz", gzip.open, "\t"), ("t.csv.xz", lzma.open, ",")],
)
def test_a_table_is_what_its_name_says(tmp_path, name, opener, separator):
    write_tsv(tmp_path / name, ["id", "n"], [["=a,b", -1.5]])
    with opener(tmp_path / name, "rt") as file:
        assert list(csv.reader(file, delimiter=separator)) == [["id", "n"], ["'=a,b", "-1.5"]]


def test_a_workbook_holds_numbers_and_text_but_no_formula(tmp_path):
    cells = ("=1+1", "{=A1}", "<r><t>a</t></r>", "007", 0.5, None)
    write_tsv(tmp_path / "t.xlsx", list("abcdef"), [cells])
    row = openpyxl.load_workbook(tmp_path / "t.xlsx").active[2]
    assert tuple(cell.value for cell in row) == cells
    assert [cell.data_type for cell in row] == list("ssssnn")


@pytest.mark.parametrize("name", ["t.tsv.gz", "t.xlsx"])
def test_a_failed_table_leaves_the_old_one(tmp_path, name):
    (tmp_path / name).write_text("old")
    with pytest.raises(ZeroDivisionError):
        write_tsv(tmp_path / name, ["n"], ([1 / n] for n in range(2000, -1, -1)))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


ARFF = b"@relation 'p: -C 1'\n@attribute a {0,1}\n@attribute x numeric\n@data\n"


@pytest.mark.parametrize(
    ("command", "start", "filler"),
    [
        ("evaluate", b"", b"a"),  # one endless line
        ("evaluate", ARFF, b"1,1\n"),  # endless rows
        ("evaluate", ARFF, b"%" + b"a" * 4094 + b"\n"),  # endless bytes
        ("score", b"", b"[0],[0]\n"),
    ],
    ids=["line", "rows", "bytes", "results"],
)
def test_a_64_gb_bomb_is_refused_under_a_cap_on_memory_and_time(tmp_path, command, start, filler):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (15, 15))

    (tmp_path / "bomb.gz").write_bytes(
        gzip.compress(start) + gzip.compress(filler * (2**26 // len(filler))) * 1024
    )
    finished = subprocess.run(
        [*PMPSL, command, "bomb.gz"], capture_output=True, text=True, cwd=tmp_path, preexec_fn=cap
    )
    (message,) = finished.stderr.splitlines()
    assert "limit" in message


def test_equal_numbers_of_different_types_keep_their_spelling(tmp_path):
    write_tsv(tmp_path / "t.csv", list("abcdefg"), [[-0.0, 0, 0.0, None, 1, 1.0, True]])
    assert (tmp_path / "t.csv").read_text().split()[1] == "0.0,0,0.0,,1,1.0,True"
