import gzip
import sys

import numpy as np
import pytest
from conftest import ROOT, run_process
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from pmpsl_meka import Dataset, Features, InputError, read_arff, write_arff
from pmpsl_meka.core import limits
from pmpsl_meka.core.datasets import Column
from pmpsl_meka.core.weka_table import dense_cells
from pmpsl_meka.formats.arff import read_query
from pmpsl_meka.java.jvm import calls_java, java_class

CASES = ROOT / "tests/cases/meka"
HEADER = "@relation 'p: -C 2'\n@attribute a {0,1}\n@attribute b {0,1}\n@attribute x numeric\n@data\n"
REFUSED = {
    "attr_weight": "line 4: 'x' has an attribute weight",
    "date": "line 4: 'x' is a date attribute",
    "dup_attr": "line 2: two attributes are named 'l1'",
    "empty_field": "line 6: Weka cannot read it: premature end of line",
    "label_float": "line 6: Weka cannot read it: nominal value not declared",
    "missing": "line 6: label 'l1' is missing",
    "no_data_kw": "line 4: Weka cannot read it: premature end of file",
    "py_inf": "line 6: Weka cannot read it: number expected",
    "rel_negC": "line 1: 14 labels leave no features",
    "rel_unquoted": "line 1: Weka cannot read it: end of line expected",
    "relational": "line 4: 'x' is a relational attribute",
    "sparse_mixed": "line 7: dense and sparse rows are mixed",
    "sparse_unordered": "line 6: Weka cannot read it: indices have to be ordered",
    "underscore": "line 6: Weka cannot read it: number expected",
}


@calls_java
def as_meka_loads(path):
    instances = java_class("meka.classifiers.multilabel.Evaluation").loadDataset(str(path))
    java_class("meka.core.MLUtils").prepareData(instances)
    return dense_cells(instances), [row.weight() for row in instances]


def cells(data):
    return np.hstack([data.labels, data.features.dense()])


def test_each_odd_file_is_read_as_meka_reads_it_or_refused_with_its_line(shared):
    cases = sorted((shared / "arff/cases").glob("*.arff"))
    assert len(cases) > 40
    for path in cases:
        if path.stem in REFUSED:
            with pytest.raises(InputError, match=f"{path.name}, {REFUSED[path.stem]}"):
                read_arff(path)
            continue
        # Weka refuses a byte-order mark.
        expected, weights = as_meka_loads(path.with_stem("baseline") if path.stem.startswith("bom") else path)
        data = read_arff(path)
        np.testing.assert_array_equal(cells(data), expected, path.name)
        assert data.features.row_weights().tolist() == weights


def test_labels_last_are_moved_as_meka_moves_them(tmp_path):
    path = tmp_path / "last.arff"
    path.write_text(
        "@relation 'p: -C -2'\n@attribute x numeric\n@attribute a {0,1}\n@attribute b {0,1}\n"
        "@data\n.5,1,0\n2,1,1\n"
    )
    assert read_arff(path).locations == ("a", "b")
    np.testing.assert_array_equal(cells(read_arff(path)), as_meka_loads(path)[0])


def test_mulan_files_need_a_label_count(shared):
    path = shared / "go/mulan/VirusGO-test.arff.gz"
    with pytest.raises(InputError, match=r"line 1: no labels are declared.*--labels"):
        read_arff(path)
    data = read_arff(path, 6)
    assert data.features.sparse
    assert (data.features.shape[1], data.locations[-1]) == (749, "Label6")


def test_a_stale_count_in_the_header_never_beats_the_one_given():
    path = CASES / "stale-C.arff"
    with pytest.raises(InputError, match=r"line 1: the relation name says -C 2.*--labels=-2"):
        read_arff(path, 2)
    assert read_arff(path, "-2").locations == ("topic_1", "topic_2")
    assert read_arff(path).locations == ("word_a", "word_b")


@pytest.mark.parametrize("order", ["a x", "x a"])
def test_a_count_that_fits_only_one_end_takes_that_end(tmp_path, order):
    kinds, cells = {"a": "{0,1}", "x": "numeric"}, {"a": "1", "x": "0.5"}
    header = "".join(f"@attribute {name} {kinds[name]}\n" for name in order.split())
    row = ",".join(map(cells.get, order.split()))
    (tmp_path / "p.arff").write_text(f"@relation 'p: -C 1'\n{header}@data\n{row}\n")
    assert read_arff(tmp_path / "p.arff", 1).locations == ("a",)


def test_mulans_list_names_the_labels_whatever_the_header_says(shared):
    folder = shared / "meka/mulan"
    medical = read_arff(folder / "medical.arff.gz", folder / "medical.xml")
    assert len(medical.locations) == 45
    assert all(name.startswith("Class-") for name in medical.locations)
    flags = read_arff(folder / "flags.arff", str(folder / "flags.xml"))
    np.testing.assert_array_equal(cells(flags), cells(read_arff(folder / "flags.arff", 7)))


def test_listed_labels_may_be_nested_and_stand_anywhere(tmp_path):
    (tmp_path / "l.xml").write_text('<labels><label name="topic_1"><label name="word_a"/></label></labels>')
    data = read_arff(CASES / "stale-C.arff", tmp_path / "l.xml")
    assert data.locations == ("word_a", "topic_1")
    assert cells(data)[0].tolist() == [1, 1, 1, 0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<labels/>", "names no labels"),
        ("<labels>\n<label/></labels>", "line 2: a label has no name"),
        ("<labels><label name='a'>", "is not Mulan's XML"),
        ("<!DOCTYPE l [<!ENTITY a 'b'>]><labels/>", "no entities"),
        ("<labels><label name='absent'/></labels>", "no attribute has the name of the label 'absent'"),
    ],
)
def test_bad_lists_of_labels(tmp_path, text, cause):
    (tmp_path / "l.xml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_arff(CASES / "stale-C.arff", tmp_path / "l.xml")


@pytest.mark.parametrize("form", [np.array, csr_array])
def test_a_string_attribute_names_the_rows(tmp_path, form):
    data = read_arff(CASES / "string-id.arff")
    assert (data.ids, data.features.columns) == (("p1", "p2", "p3", "p4"), (Column("x"),))
    assert data[np.array([2, 0])].ids == ("p3", "p1")
    odd = Dataset(
        "t", Features.of(form(data.features.values)), data.labels, ("a", "b"), ("?", "a b", "{", "'")
    )
    write_arff(tmp_path / "out.arff", odd)
    back = read_arff(tmp_path / "out.arff")
    assert back.ids == odd.ids
    np.testing.assert_array_equal(cells(back), cells(data))


@pytest.mark.parametrize(("name", "cause"), [("p1", "'p1' is repeated"), ("?", "is missing")])
def test_ids_must_tell_the_rows_apart(tmp_path, name, cause):
    (tmp_path / "p.arff").write_text((CASES / "string-id.arff").read_text().replace("p2", name))
    with pytest.raises(InputError, match=f"line 8: .*{cause}"):
        read_arff(tmp_path / "p.arff")


def test_rows_to_predict_need_no_labels(tmp_path):
    (tmp_path / "unknown.arff").write_text(HEADER + "?,?,0.5\n1,0,2\n")
    (tmp_path / "bare.arff").write_text("@relation p\n@attribute x numeric\n@data\n0.5\n2\n")
    data = read_arff(tmp_path / "unknown.arff", labelled=False)
    assert data.unknown.tolist() == [[True, True], [False, False]]
    assert data[1:].unknown is None
    for name in ("unknown.arff", "bare.arff"):
        assert read_query(tmp_path / name, ["x"], ["a", "b"]).features.values.tolist() == [[0.5], [2]]
        with pytest.raises(InputError, match="header differs"):
            read_query(tmp_path / name, ["y"], ["a", "b"])


def test_another_module_named_arff_does_no_harm(tmp_path):
    (tmp_path / "arff.py").write_text("raise SystemExit('the wrong arff')")
    code = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); import numpy as np, pmpsl_meka as pm; "
    code += "pm.write_arff(sys.argv[1], pm.Dataset('d', pm.Features.of([[2]]), np.array([[True]]), ('a',)))"
    assert run_process(sys.executable, "-c", code, tmp_path / "out.arff").stderr == ""
    assert read_arff(tmp_path / "out.arff").features.values.tolist() == [[2]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (HEADER, "line 5: there are no rows"),
        (HEADER + "\n% note\n1,0,1\n2,0,1\n", "line 9: Weka cannot read it: nominal value not declared"),
        (
            HEADER.replace("a {0,1}", "a numeric") + "1,0,1\n2,0,1\n",
            "line 7: label 'a' is 2, but must be 0 or 1",
        ),
        (HEADER.replace("b {0,1}", "b {1,0}") + "1,0,1\n", "line 3: label 'b' must be declared"),
        (HEADER + "1,0,0,5\n", "line 6: has 4 values for 3 attributes"),
    ],
)
def test_faults_name_their_line(tmp_path, text, cause):
    (tmp_path / "bad.arff").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_arff(tmp_path / "bad.arff")


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_CELLS", "MAX_LABELS", "MAX_WHOLE_BYTES"])
def test_limits(tmp_path, monkeypatch, limit):
    (tmp_path / "big.arff.gz").write_bytes(gzip.compress((HEADER + "1,0,1\n" * 9).encode()))
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match="limit"):
        read_arff(tmp_path / "big.arff.gz")


awkward = st.text(st.sampled_from("ab5 '\"\\%{},?@:é核\t\n-"), min_size=1, max_size=6)


@settings(max_examples=150)
@given(
    name=awkward,
    names=st.lists(awkward, min_size=3, max_size=3, unique=True),
    categories=st.lists(awkward, min_size=2, max_size=2, unique=True),
    number=st.floats(),
    weight=st.sampled_from([1.0, 0.25]),
    form=st.sampled_from([np.array, csr_array]),
)
def test_weka_reads_back_whatever_is_written(tmp_path, name, names, categories, number, weight, form):
    columns = (Column(names[1]), Column(names[2], tuple(categories)))
    features = Features(form([[number, 1.0], [0.0, 0.0]]), columns, np.array([weight, 1.0]))
    data = Dataset(name, features, np.array([[True], [False]]), (names[0],))
    write_arff(tmp_path / "out.arff", data)
    back = read_arff(tmp_path / "out.arff")
    assert (back.columns, back.features.sparse) == (data.columns, features.sparse)
    assert back.features.row_weights().tolist() == [weight, 1.0]
    np.testing.assert_array_equal(cells(back), cells(data))
