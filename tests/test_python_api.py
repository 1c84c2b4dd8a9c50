"""The functions show their options, take data in memory, and the estimators are scikit-learn's."""

import inspect
import sys
from pathlib import Path
from typing import get_type_hints

import numpy as np
import pandas
import pytest
from conftest import ANNOTATIONS, LOCATIONS, ROOT, noisy_table, run_process
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_validate
from sklearn.svm import LinearSVC

import pmpsl_meka as pm
from pmpsl_meka.cli.commands import COMMANDS

pytestmark = pytest.mark.usefixtures("no_report", "pmpsl")

QUICK = {"engine": "fast", "verify": 0, "trees": 3}
PROTEINS, Y, NAMES = pm.load_proteins(LOCATIONS, ANNOTATIONS)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_named_typed_and_described(pmpsl, name):
    function = getattr(pm, name)
    parameters, shown = inspect.signature(function).parameters, pmpsl(name, "--help").out
    assert get_type_hints(function).keys() == {*parameters, "return"}
    for parameter in parameters.values():
        assert parameter.kind is not parameter.VAR_KEYWORD
        if parameter.name != "listener":
            assert f":param {parameter.name}: " in function.__doc__
            assert (
                parameter.kind is not parameter.KEYWORD_ONLY
                or f"-{parameter.name.replace('_', '-')} " in shown
            )


def test_mypy_rejects_a_misspelt_keyword_and_a_wrong_choice():
    Path("use.py").write_text(
        'import pmpsl_meka as pm\npm.evaluate("a", trees=5, engine="fast")\n'
        'pm.evaluate("a", tress=5)\npm.train("a", engine="quick")\n'
    )
    options = ("--ignore-missing-imports", "--follow-imports=silent", "--no-site-packages")
    printed = run_process(sys.executable, "-m", "mypy", *options, "use.py", MYPYPATH=str(ROOT)).stdout
    assert [line.split(":")[1] for line in printed.splitlines() if ": error:" in line] == ["3", "4"]


def test_proteins_and_frames_give_what_their_files_give():
    frames = [pandas.read_csv(path, sep="\t") for path in (LOCATIONS, ANNOTATIONS)]
    studies = [
        pm.evaluate(data, go=go, cv=2, **QUICK)
        for data, go in ((LOCATIONS, ANNOTATIONS), frames, (PROTEINS, None))
    ]
    assert studies[0].to_frame().shape == (4, 6)
    for other in studies[1:]:
        assert other.runs[0].metrics.to_dict() == studies[0].runs[0].metrics.to_dict()
        assert pm.compare(studies[0], other).same
    model = pm.train(PROTEINS, **QUICK).model
    tables = [pm.predict(model, query).to_frame() for query in (ANNOTATIONS, frames[1])]
    assert tables[0].equals(tables[1])
    assert tables[0].set_index("id")["Nucleus"].to_dict() == {
        c.id: c.confidence["Nucleus"] for c in model.predict(PROTEINS).calls
    }


def test_a_dataset_gives_what_its_file_gives(noisy_arff):
    assert pm.compare(*(pm.evaluate(data, **QUICK) for data in (noisy_arff, noisy_table()))).same
    model = pm.train(noisy_table(), **QUICK).model
    assert pm.predict(model, noisy_table()).calls == pm.predict(model, noisy_arff).calls


def test_results_show_as_tables_in_a_notebook():
    training = pm.train(PROTEINS, **QUICK)
    page = training.model.predict([pm.Protein("<b>", annotations=PROTEINS[0].annotations)])._repr_html_()
    assert "<td>&lt;b&gt;</td>" in page
    assert training.to_frame()["rows"].tolist() == Y.sum(axis=0).tolist()


def test_a_search_reaches_nested_parameters():
    model = pm.Encoded(pm.LinearEncoder(), pm.FastRAkEL(m=2, trees=3, vote="majority"))
    search = GridSearchCV(
        model, {"classifier__k": [4, 7]}, cv=KFold(2, shuffle=True, random_state=0), error_score="raise"
    ).fit(PROTEINS, Y)
    assert search.best_estimator_.classifier_.k == search.best_params_["classifier__k"] == 7
    assert search.predict_proba(PROTEINS).shape == Y.shape


@pytest.mark.parametrize(
    "classifier", [RandomForestClassifier(5, random_state=0), LogisticRegression(), LinearSVC()]
)
def test_any_scikit_learn_classifier_takes_encoded_proteins(classifier):
    model = pm.Encoded(pm.LinearEncoder(), classifier).fit(PROTEINS[200:], Y[200:])
    assert model.score(PROTEINS[:200], Y[:200]) > 0.7


def test_fitted_meka_estimators_come_back_from_other_processes():
    table = noisy_table()
    X, y = table.features.values, table.labels
    found = cross_validate(
        pm.MekaRAkEL(trees=2), X, y, cv=2, n_jobs=2, return_estimator=True, error_score="raise"
    )
    expected = pm.FastRAkEL(trees=2).fit(X[30:], y[30:]).decision_function(X)
    assert (found["estimator"][0].decision_function(X) == expected).all()


@pytest.mark.parametrize(
    "model", [pm.FastRAkEL(trees=2), pm.MekaRAkEL(trees=2), pm.MekaClassifier(), pm.MLGKR()]
)
def test_reordered_columns_and_misshapen_labels_raise(model):
    table = noisy_table()
    X, y = pandas.DataFrame(table.features.values, columns=list("abcd")), table.labels
    chances = model.fit(X, y).predict_proba(X)
    assert 0 <= chances.min() < chances.max() <= 1
    with pytest.raises(pm.InputError, match="same order"):
        model.score(X[list("bacd")], y)
    for wrong in (y[:, :1], y[0], y[:1], np.argmax(y, axis=1)):
        with pytest.raises(pm.InputError, match="labels"):
            model.score(X, wrong)
