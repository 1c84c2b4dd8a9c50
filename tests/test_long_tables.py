"""Long tables are read many lines at once, which must give what reading each row gives."""

import csv
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pmpsl_meka.core.errors import InputError
from pmpsl_meka.core.proteins import Annotation
from pmpsl_meka.formats import files, source
from pmpsl_meka.formats.proteins import read_proteins
from pmpsl_meka.formats.rows import RowReader
from pmpsl_meka.formats.sheet import open_sheet

#: The header and the form of a row.
FORMS = [
    ("accession\tgo_id\taspect\tevidence\tqualifier", "{id}\t{go}\tC\t{code}\t{qualifier}"),
    ("go_id,note,accession,gene,evidence", "{go},{other},{id},{other},{code}"),
    ("accession;go_id", "{id};{go}"),
    ('"","accession","go_id","evidence"', '1,"{id}","{go}","{code}"'),
    (
        "!gaf-version: 2.2",
        "DB\t{id}\t{other}\t{qualifier}\t{go}\tPMID:1\t{code}\t\tC\t\t{other}\tp\tt\td\tDB",
    ),
]
usual = {"id": "P12345", "go": "GO:0005634", "code": "IDA", "qualifier": "", "other": "ab1"}
cells = st.fixed_dictionaries(
    {
        "id": st.sampled_from(
            ["P12345", "Q9Y6K9", "Q9Y6K9-2", " g1", "accession", "#g2"] * 9 + ["", "a1;b2"]
        ),
        "go": st.sampled_from(["GO:0005634", "GO:0005737", "go:0005829 ", "NA", "", "words"] * 9 + ["GO:12"]),
        "code": st.sampled_from(["IDA", "iea", "IDA|TAS", ""]),
        "qualifier": st.sampled_from(["", "enables", "NOT|enables"]),
        "other": st.sampled_from(["ab1", "cd2", ""] * 9 + ['"x\ny"', 'a"b']),
    }
)
damage = st.sampled_from(["{}"] * 30 + ["", "! remark", "{}\tmore", "{},GO:0005576", "{:.9}", "{}\n"])


def outcome(path, **options):
    try:
        found = read_proteins(path, **options)
    except InputError as error:
        return str(error)
    return found, [protein.name for protein in found.proteins]


@pytest.mark.parametrize(("header", "form"), FORMS, ids=range(len(FORMS)))
@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    rows=st.lists(st.tuples(cells, damage), min_size=12, max_size=30), only=st.sampled_from([None, ["g1"]])
)
def test_batches_give_the_proteins_notes_and_faults_of_single_rows(
    tmp_path_factory, header, form, rows, only
):
    path = tmp_path_factory.getbasetemp() / "long"
    lines = [how.format(form.format(**row)) for row, how in [(usual, "{}")] * 12 + rows]
    path.write_text("\n".join([header, *lines]))
    with patch.object(files, "_BLOCK", 5 * len(lines[0])), patch.object(source, "SAMPLE", 12):
        at_once = outcome(path, only=only)
        with patch.object(RowReader, "by_columns", return_value=None):
            assert at_once == outcome(path, only=only)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.text('ab,"\n', max_size=3), min_size=2, max_size=2), min_size=1, max_size=4))
def test_quoted_cells_are_read_as_they_were_written(tmp_path_factory, rows):
    with (path := tmp_path_factory.getbasetemp() / "quoted").open("w") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(rows)
    assert [cells for _, cells in open_sheet(path, {}, separator=",").raw()] == rows


def test_a_fault_far_down_a_long_table_has_its_line(tmp_path):
    lines = ["accession\tgo_id\taspect", *(f"g{n // 9}\tGO:{n % 500:07}\tF" for n in range(30_000))]
    (path := tmp_path / "long.tsv").write_text("\n".join(lines))
    assert read_proteins(path).proteins[-1].annotations[0] == Annotation("GO:0000497", "F")
    lines[20_000] = "g1\tGO:0000001\tQ"
    path.write_text("\n".join(lines))
    with pytest.raises(InputError, match=r"20,?001.*'Q' is not a GO aspect"):
        read_proteins(path)
