"""Meka's classifiers by name, with a seed, pickled, and in both kinds of model file."""

import pickle

import numpy as np
import pytest
from conftest import noisy_table
from scipy.sparse import csr_array
from sklearn.base import clone

from pmpsl_meka import Dataset, Features, InputError, MekaClassifier, MekaRAkEL
from pmpsl_meka.core.datasets import Column
from pmpsl_meka.core.parallel import limit_cores
from pmpsl_meka.formats.model_file import read_model, write_model
from pmpsl_meka.java import serial
from pmpsl_meka.java.instances import to_instances
from pmpsl_meka.java.jvm import calls_java, java_class
from pmpsl_meka.models.meka_file import load_meka_model

TABLE = noisy_table()
X, Y = TABLE.features.values, TABLE.labels
FOREST = "weka.classifiers.trees.RandomForest"


def awkward_features():
    """Sparse and weighted, with a nominal column and a missing value."""
    values = np.column_stack([np.where(X > 0.3, X, 0), Y[:, 0] + Y[:, 1].astype(int)])
    values[3, 1] = np.nan
    columns = (*TABLE.features.columns, Column("kind", ("p", "q", "r")))
    return Features(csr_array(values), columns, 1.0 + np.arange(len(X)) % 2)


@pytest.mark.parametrize("name", ["meta.BaggingML", "BaggingML", "multilabel.meta.BaggingML"])
def test_short_names(name):
    assert MekaClassifier(name).meka_words(4) == ["meka.classifiers.multilabel.meta.BaggingML"]


def test_the_majority_labelset_is_the_commonest():
    labels = np.array([[1, 0], [1, 1], [1, 1], [0, 1]])
    assert MekaClassifier("MajorityLabelset").fit(X[:4], labels).predict(X[:1]).tolist() == [[1, 1]]


@pytest.mark.parametrize("name", ["meta.EM", "meta.CM"])
def test_semi_supervised_classifiers_learn_from_unlabelled_rows(name):
    model = MekaClassifier(
        f"{name} -I 2 -W meka.classifiers.multilabel.BR -- -W weka.classifiers.bayes.NaiveBayes"
    )
    assert model.needs_test_rows
    assert not MekaClassifier("BR").needs_test_rows
    alone = model.fit(X[:30], Y[:30]).decision_function(X[30:])
    helped = model.fit_with_unlabelled(X[:30], Y[:30], X[30:]).decision_function(X[30:])
    assert (
        alone != helped
    ).any() or name == "meta.EM"  # EM only weighs them, and Bayes skips rows with no class


def test_a_seed_reaches_every_layer_as_in_our_rakel():
    seeded = MekaClassifier(f"RAkEL -k 3 -M 4 -W {FOREST} -- -I 3").seeded(7)
    expected = MekaRAkEL(k=3, m=4, trees=3, seed=7).fit(X, Y).decision_function(X)
    assert (seeded.fit(X, Y).decision_function(X) == expected).all()
    assert MekaClassifier("BR", base=FOREST).seeded(7).meka_words(4)[-3:] == ["--", "-S", "8"]


@pytest.mark.parametrize(("words", "cause"), [("BR", "takes no seed"), ("CC -S 3", "would overrule the -S")])
def test_a_seed_that_cannot_be_applied_is_refused(words, cause):
    with pytest.raises(InputError, match=cause):
        MekaClassifier(words).seeded(1)


def test_a_classifier_that_would_never_end_is_refused():
    with pytest.raises(InputError, match="never end"):
        MekaClassifier("MULAN").fit(X, Y)


@pytest.mark.parametrize("words", [f"RAkEL -k 2 -W {FOREST} -- -I 3", "RAkEL -k 3 -M 5 -P 2 -N 1 -S 4"])
def test_rakel_on_several_cores_is_mekas_own_model(words):
    def scores(cores):
        with limit_cores(cores):
            return MekaClassifier(words).fit(awkward_features(), Y).decision_function(awkward_features())

    assert (scores(1) == scores(3)).all()


@pytest.mark.parametrize(
    "model",
    [MekaClassifier("CC"), MekaRAkEL(k=2, base="smo"), MekaClassifier("neurofuzzy.ARAMNetworkSparse")],
    ids=["CC", "RAkEL over SMO", "not serializable in Java"],
)
def test_fitted_classifiers_survive_pickling_and_model_files(tmp_path, model):
    features = TABLE.features if "ARAM" in str(model) else awkward_features()
    expected = model.fit(features, Y).decision_function(features)
    write_model(tmp_path / "m", model.to_state())
    for twin in pickle.loads(pickle.dumps(model)), clone(model).restore(read_model(tmp_path / "m"), 4):
        np.testing.assert_array_equal(twin.decision_function(features), expected)


def test_categories_in_another_order_are_refused():
    features = awkward_features()
    other = Features(features.values, (*features.columns[:-1], Column("kind", ("r", "q", "p"))))
    with pytest.raises(InputError, match="'kind' is not declared as"):
        MekaClassifier("BR").fit(features, Y).predict(other)


@pytest.mark.parametrize("part", ["values", "positions", "starts", "labels", "weights", "categories"])
def test_a_damaged_state_is_refused(part):
    state = dict(MekaClassifier("BR").fit(awkward_features(), Y).to_state())
    for damaged in (None, state[part][:3]):
        with pytest.raises(InputError, match="damaged"):
            MekaClassifier("BR").restore(state | {part: damaged}, 4)


@pytest.mark.parametrize(
    "base",
    [
        "weka.classifiers.misc.SerializedClassifier -model m.bin",
        "SerializedClassifier",
        "weka.classifiers.misc.InputMappedClassifier -L m.bin",
        'weka.classifiers.meta.Stacking -B "Vote -P m.bin"',
        "weka.classifiers.scripting.GroovyClassifier -G run.groovy",
        "javax.swing.JFrame",
    ],
)
def test_a_model_file_cannot_make_meka_open_other_files(base):
    state = MekaClassifier("BR").fit(X, Y).to_state()
    for model in MekaClassifier("BR", base=base), MekaRAkEL(base=f"weka.classifiers.meta.Bagging -W {base}"):
        with pytest.raises(InputError, match="may open files or run code"):
            model.restore(state, 4)


@pytest.mark.parametrize("name", ["m.model", "m.model.gz"])
def test_mekas_own_file_loads_with_its_header(tmp_path, name):
    data = Dataset("d", awkward_features(), Y, TABLE.locations)
    model = MekaClassifier(f"CC -W {FOREST} -- -I 3").fit_dataset(data)
    model.save_meka_model(tmp_path / name)
    loaded = load_meka_model(tmp_path / name)
    assert loaded.header_.columns == data.columns
    assert (loaded.decision_function(data.features) == model.decision_function(data.features)).all()


@calls_java
def serialized(class_name):
    return serial.to_bytes([java_class(class_name)(), to_instances(TABLE)])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: serialized("java.util.PriorityQueue"), "classes or sizes that a Meka model does not need"),
        (lambda: serialized("weka.classifiers.misc.SerializedClassifier"), "does not need"),
        (lambda: serialized("weka.classifiers.trees.J48"), "holds no multi-label classifier"),
        (lambda: serialized("meka.classifiers.multilabel.BR")[:200], "cut off or damaged"),
        (lambda: b"text", "is not a model file of Meka's"),
    ],
)
def test_other_java_objects_are_not_loaded(tmp_path, content, cause):
    (tmp_path / "m").write_bytes(content())
    with pytest.raises(InputError, match=cause):
        load_meka_model(tmp_path / "m")
