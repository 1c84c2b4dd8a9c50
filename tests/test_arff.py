import gzip

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from pmpsl_meka import Dataset, Features, InputError, read_arff, write_arff
from pmpsl_meka.core import limits
from pmpsl_meka.core.datasets import Column
from pmpsl_meka.core.weka_table import dense_cells
from pmpsl_meka.java.jvm import calls_java, java_class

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
