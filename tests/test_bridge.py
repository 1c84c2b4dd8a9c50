import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from conftest import noisy_table, run_process
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_predict

from pmpsl_meka import MLGKR, FastRAkEL, InputError, MekaClassifier, MekaError, MekaRAkEL
from pmpsl_meka.java.jvm import calls_java, java_class

TABLE = noisy_table()
X, Y = TABLE.features.values, TABLE.labels.astype(int)
FIT = """
import numpy as np
from pmpsl_meka import MekaRAkEL, MekaError
def fit(rows, trees):
    random = np.random.default_rng(0)
    return MekaRAkEL(trees=trees).fit(random.random((rows, 5)), random.random((rows, 4)) < 0.5)
"""


def run_python(code, **environment):
    return run_process(sys.executable, "-c", FIT + code, **environment)


@pytest.mark.parametrize(
    "model", [MekaRAkEL(trees=5), FastRAkEL(trees=5), MekaClassifier("CC"), MLGKR()], ids=repr
)
def test_estimators_work_in_scikit_learn(model):
    assert clone(model).get_params() == model.get_params()
    with pytest.raises(InputError, match="not fitted"):
        model.predict(X)
    predicted = cross_val_predict(model, X, Y, cv=2)
    assert (predicted[:30] == clone(model).fit(X[30:], Y[30:]).predict(X[:30])).all()
    assert (predicted == Y).mean() > 0.6


def test_grid_search():
    search = GridSearchCV(
        MekaRAkEL(trees=3), {"k": [2, 4]}, cv=2, scoring="f1_micro", error_score="raise"
    ).fit(X, Y)
    assert len(set(search.cv_results_["mean_test_score"])) == 2


def test_scores_have_full_precision():
    scores = MekaClassifier("BR -W weka.classifiers.functions.Logistic").fit(X, Y).decision_function(X)
    assert (scores != scores.round(9)).mean() > 0.9


def test_a_classifier_that_alters_rows_gets_copies():
    given_rows = X.copy()
    model = MekaClassifier("CCq").fit(given_rows, Y)
    assert (model.decision_function(given_rows) == model.decision_function(given_rows)).all()
    assert (given_rows == X).all()


@calls_java
def meka_subsets(labels, k, m, seed):
    random = java_class("java.util.Random")(seed)
    return [list(java_class("meka.core.SuperLabelUtils").get_k_subset(labels, k, random)) for _ in range(m)]


@settings(max_examples=40)
@given(labels=st.integers(1, 120), seed=st.integers(-(2**31), 2**31 - 2))
def test_default_subsets_are_mekas_and_cover_every_label(labels, seed):
    model = MekaRAkEL(seed=seed)
    subsets = model.subsets(labels)
    assert subsets.tolist() == meka_subsets(labels, min(8, labels), len(subsets), seed)
    assert model.uncovered(labels) == []
    assert len(subsets) == 10 or len(np.unique(subsets[:-1])) < labels


def test_majority_needs_over_half_of_a_labels_subsets():
    model = MekaRAkEL(k=2, m=4, vote="majority")
    possible = model.possible_votes(4)
    votes = np.arange(5)[:, np.newaxis] * np.ones(4)
    assert (model.assign(votes) == (votes > possible / 2)).all()


@pytest.mark.parametrize(
    ("model", "labels", "cause"),
    [
        (MekaRAkEL(k=5), Y, "k is 5, but there are only 4 labels"),
        (MekaRAkEL(trees=0), Y, "trees must be a whole number"),
        (MekaRAkEL(base="svm"), Y, "base must be one of"),
        (MekaRAkEL(), Y * 2, "is 2, not 0 or 1"),
        (MekaRAkEL(), Y[:, :0], "at least one label"),
        (MekaClassifier("Nothing"), Y, "Meka has no class"),
        (MekaClassifier("java.io.File"), Y, "not one of Meka's multi-label classifiers"),
        (MekaClassifier("BR -typo 3"), Y, "-typo 3"),
    ],
)
def test_bad_parameters(model, labels, cause):
    with pytest.raises(InputError, match=cause):
        model.fit(X, labels)


def test_java_errors_become_ours_with_the_cause():
    with pytest.raises(MekaError, match="Cannot handle unary class"):
        MekaRAkEL().fit(X, Y * 0)


def test_a_cell_run_twice_prints_nothing_and_ignores_the_users_java(tmp_path):
    cell = "fit(20, 2).predict([[0] * 5])\n"
    code = cell * 2 + "import logging; assert not logging.root.handlers"
    finished = run_python(code, HOME=str(tmp_path), PATH="", JAVA_HOME="/none", CLASSPATH="/none.jar")
    assert (finished.returncode, finished.stdout, finished.stderr) == (0, "", "")
    assert not (tmp_path / "wekafiles").exists()


@pytest.mark.parametrize(
    "start",
    ["fit(20, 1)", "import threading; t = threading.Thread(target=fit, args=(20, 1)); t.start(); t.join()"],
    ids=["main thread", "other thread"],
)
def test_python_exits_cleanly_while_java_collects_garbage(start):
    collect = "\nimport jpype; jpype.JClass('java.lang.System').gc()"
    assert [run_python(start + collect).returncode for _ in range(4)] == [0] * 4


@pytest.mark.parametrize(
    "work",
    ["fit(400_000, 5)", "fit(3000, 500)", "parallel_map(lambda rows: fit(rows, 5), [80_000] * 2)"],
    ids=["rows", "trees", "two tables that fit only one at a time"],
)
def test_running_out_of_heap_says_how_to_get_more(work):
    code = "from pmpsl_meka.core.parallel import parallel_map\n"
    finished = run_python(f"{code}try: {work}\nexcept MekaError as error: print(error)", PMPSL_HEAP="24m")
    assert finished.returncode == 0
    assert "ran out of memory" in finished.stdout
    assert "PMPSL_HEAP" in finished.stdout


def test_a_forked_child_is_refused_instead_of_hanging():
    code = "import os\nfit(20, 1)\nif os.fork(): os.wait()\nelse:\n try: fit(20, 1)\n"
    assert "forked" in run_python(code + " except Exception as e: print(e, flush=True); os._exit(0)").stdout


def test_ctrl_c_interrupts_a_fit_and_the_bridge_still_works():
    code = "fit(20, 1)\ntry: print(flush=True); fit(5000, 10000)\n"
    code += "except KeyboardInterrupt: print(fit(20, 1).classes_)"
    with subprocess.Popen([sys.executable, "-c", FIT + code], stdout=subprocess.PIPE, text=True) as process:
        try:
            process.stdout.readline()
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            assert (
                process.communicate(timeout=30)[0] == "[0 1 2 3]\n"
            )  # the fit alone would take many minutes
        finally:
            process.kill()
