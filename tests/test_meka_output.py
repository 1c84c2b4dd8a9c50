"""``score`` and ``compare`` on what real Meka prints."""

import contextlib
import functools
import shlex
from pathlib import Path

import pytest
from conftest import noisy_table, run_java
from hypothesis import given, settings
from hypothesis import strategies as st

import pmpsl_meka
from pmpsl_meka.java.runtime import java_command

pytestmark = pytest.mark.usefixtures("no_report")

FOREST = "RAkEL -k 3 -W weka.classifiers.trees.RandomForest -- -I 5"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "noisy.arff"
    pmpsl_meka.write_arff(path, noisy_table())
    return path


@pytest.fixture(scope="module")
def meka(data):
    @functools.cache
    def output(options, classifier=FOREST, language="en"):
        name, *rest = classifier.split()
        words = [f"meka.classifiers.multilabel.{name}", "-t", data, *options.split(), *rest]
        return run_java(shlex.join(java_command(words, [f"-Duser.language={language}"])))

    return output


@pytest.fixture(scope="module")
def ours(data):
    return pmpsl_meka.evaluate(data, cv=3, k=3, trees=5, out=data.parent / "run").runs[0]


def saved(text, encoding="utf-8", name="meka.txt"):
    Path(name).write_bytes(text.encode(encoding))
    return name


@pytest.mark.parametrize("verbosity", range(1, 9))
def test_every_verbosity_gives_our_metrics(pmpsl, meka, ours, verbosity):
    path = saved(meka(f"-x 3 -verbosity {verbosity}", language="de" if verbosity % 2 == 0 else "en"))
    (run,) = pmpsl.json("score", path)["runs"]
    expected = ours.metrics.to_dict() | ({"aiming": None, "coverage": None} if verbosity < 5 else {})
    assert run["metrics"] == pytest.approx(expected, abs=5.001e-4 if verbosity < 5 else 1e-12)
    assert run["rows"] == 60
    if verbosity > 3:
        assert run["labels"]["1"]["sn"] == pytest.approx(ours.metrics.labels["place 1"].sn, abs=5e-4)
    assert pmpsl.json("compare", path, ours.folder)["same"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp1252"])
def test_windows_saves(pmpsl, meka, ours, encoding):
    text = meka("-x 3 -verbosity 6", language="de")
    assert "[ 0,0 " in text
    path = saved("WARNUNG: vorher\n".replace("\n", "\r\n") + text.replace("\n", "\r\n"), encoding)
    assert "All 60 predictions are identical" in pmpsl("compare", path, ours.folder).out


@pytest.mark.parametrize("threshold", ["PCut1", "PCutL"])
def test_a_split_uses_the_threshold_that_meka_chose(pmpsl, meka, threshold):
    indices, scores = (
        saved(meka(f"-threshold {threshold} -verbosity {v}", language="de"), name=f"{v}.txt") for v in (5, 8)
    )
    found = pmpsl.json("compare", indices, scores)
    assert (found["differences"], found["runs"][0]["rows"]) == ([], 24)


def test_scores_rounded_across_the_threshold_are_not_trusted(pmpsl, meka):
    logistic = "BR -W weka.classifiers.functions.Logistic"
    exact, rounded = (pmpsl.json("score", saved(meka(f"-x 3 -verbosity {v}", logistic))) for v in (5, 6))
    assert rounded["runs"][0]["metrics"]["aiming"] is None
    assert rounded["runs"][0]["metrics"]["accuracy"] == pytest.approx(
        exact["runs"][0]["metrics"]["accuracy"], abs=5e-4
    )
    assert "too near the threshold" in rounded["notes"][0]


@pytest.mark.parametrize("verbosity", [1, 5])
def test_a_different_run_exits_with_1(pmpsl, meka, ours, verbosity):
    path = saved(meka(f"-x 3 -verbosity {verbosity}", "BR"))
    found = pmpsl.json("compare", path, ours.folder, code=1)
    assert bool(found["differences"]) == (verbosity == 5)
    assert "differ" in pmpsl("compare", path, ours.folder, code=1).out


def test_other_data_is_refused(pmpsl, meka, ours):
    assert "not of the same data" in pmpsl.error("compare", saved(meka("-R -x 3 -verbosity 5")), ours.folder)


def test_a_table_of_predictions_saved_again_by_a_spreadsheet(pmpsl, ours):
    rows = [line.split("\t") for line in (ours.folder / "predictions.tsv").read_text().splitlines()]
    saved_rows = [";".join(f'"{cell.title()}"' for cell in [*row, "remark", ""]) for row in rows]
    path = saved("\r\n".join(["My results", "", *saved_rows, " ", "Total;;;9;9;9;9"]), "utf-8-sig")
    assert pmpsl.json("compare", path, ours.folder)["runs"][0]["metrics"] == ours.metrics.to_dict()


def test_the_authors_layout_with_a_header_of_the_users(pmpsl):
    path = saved('row,predicted,true\n1,"[0,1]",[0]\n2,[],[1]\n')
    found = pmpsl.json("score", path, "--labels", "4")["runs"][0]["metrics"]
    assert (found["aiming"], found["coverage"], found["absolute_false"]) == (0.25, 0.5, 0.25)


def test_output_cut_anywhere_says_so(pmpsl, meka):
    text = meka("-x 3 -verbosity 5").rstrip()
    for end in range(25, text.rindex("Total Time") + 12, 97):
        assert "cut off" in pmpsl.error("score", saved(text[:end]))
    assert "cut off" in pmpsl.error("score", saved(text[text.index("|   30") :]))
    assert "cut off" in pmpsl.error("score", saved(text.replace("|   30", "")))


@settings(max_examples=200)
@given(
    kind=st.integers(0, 3),
    edits=st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 30), st.text('[],;\t\n|"-.9eN ', max_size=5)), max_size=3
    ),
)
def test_damaged_results_give_only_our_errors(tmp_path, meka, ours, kind, edits):
    table, authors = (ours.folder / "predictions.tsv").read_text(), '[0],[0]\n"[0,2]",[]\n' * 5
    text = [meka("-x 3 -verbosity 5"), meka("-x 3 -verbosity 7"), table, authors][kind]
    for place, removed, added in edits:
        at = int(place * len(text))
        text = text[:at] + added + text[at + removed :]
    with contextlib.suppress(pmpsl_meka.InputError):
        assert pmpsl_meka.score(saved(text, name=tmp_path / "damaged")).runs[0].metrics.labels
