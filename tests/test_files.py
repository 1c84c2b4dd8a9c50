import gzip
import resource
import subprocess

import pytest
from conftest import PMPSL
from hypothesis import given
from hypothesis import strategies as st

from pmpsl_meka import InputError
from pmpsl_meka.formats.files import read_lines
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


def test_windows_1252(tmp_path):
    (tmp_path / "file").write_bytes("P1;Réticulum\r\n".encode("cp1252"))
    assert list(read_lines(tmp_path / "file")) == ["P1;Réticulum"]


@pytest.mark.parametrize(
    ("content", "cause"), [(b"\x00\x01", "not a text file"), (gzip.compress(b"a\n" * 99)[:-9], "cut off")]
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
