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
from pmpsl_meka.core.meka_metrics import MEASURES
from pmpsl_meka.formats.results import read_results
from pmpsl_meka.java.jvm import calls_java, java_class
from pmpsl_meka.java.runtime import java_command

pytestmark = pytest.mark.usefixtures("no_report")

FOREST = "RAkEL -k 3 -W weka.classifiers.trees.RandomForest -- -I 5"
CASES = Path(__file__).parent / "cases" / "meka"
CSV = "a,b,c,'d e',x\n" + "0,1,1,0,0.5\n" * 5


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
    measures = {
        name: value
        for name, value in read_results(path)[0].metrics.meka.to_dict().items()
        if value is not None
    }
    assert len(measures) == {1: 4, 2: 18, 3: 22}.get(verbosity, len(MEASURES))
    for name, value in measures.items():
        assert value == pytest.approx(ours.metrics.meka[name], abs=5.001e-4 if verbosity < 6 else 1e-12)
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
    kind=st.integers(0, 5),
    edits=st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 30), st.text('[],;\t\n|"-.9eN ', max_size=5)), max_size=3
    ),
)
def test_damaged_results_give_only_our_errors(tmp_path, meka, ours, kind, edits):
    table, authors = (ours.folder / "predictions.tsv").read_text(), '[0],[0]\n"[0,2]",[]\n' * 5
    old = (CASES / "meka-old-layout.txt").read_text()
    text = [meka("-x 3 -verbosity 5"), meka("-x 3 -verbosity 7"), table, authors, old, CSV][kind]
    for place, removed, added in edits:
        at = int(place * len(text))
        text = text[:at] + added + text[at + removed :]
    with contextlib.suppress(pmpsl_meka.InputError):
        assert (
            pmpsl_meka.score(saved(text, name=tmp_path / "damaged"), labels=4).runs[0].metrics.meka.to_dict()
        )


def test_options_with_quotes_and_the_layout_of_2015():
    (ibk,), (old,) = (read_results(CASES / f"meka-{name}.txt") for name in ("ibk", "old-layout"))
    assert (ibk.metrics.rows, ibk.metrics.accuracy, ibk.metrics.meka.hamming_score) == (30, 0.431, 0.7)
    assert (old.metrics.rows, len(old.metrics.labels), old.metrics.absolute_false) == (30, 4, 0.25)
    assert (old.dataset, old.method) == ("toy", "CC -W weka.classifiers.trees.J48")


def test_a_cross_validation_of_2015_gives_its_means(tmp_path):
    text = (CASES / "meka-old-layout.txt").read_text().replace(": ML", ": CV")
    more = "F1 micro avg         : 0.61  +/- 0.02\nRecall[0] : 0.4 +/- 0.1\nRecall[1] : 0.5"
    text = text.replace(": 0.3", f": 0.3   +/- 0.05\n{more}").replace(": 30", ": 30    +/- 0")
    (result,) = read_results(saved(text, name=tmp_path / "old.txt"))
    meka = result.metrics.meka
    assert (result.metrics.rows, meka.exact_match, meka.f1_micro, meka.label_recall) == (
        90,
        0.3,
        0.61,
        (0.4, 0.5),
    )


def test_two_classifiers_are_two_results(pmpsl):
    path = CASES / "meka-two-classifiers.txt"
    first, second = pmpsl.json("score", path)["runs"]
    assert (first["name"], first["rows"], second["rows"]) == (f"{path.name}: BR", 90, 90)
    assert first["metrics"]["accuracy"] == pytest.approx(0.516, abs=5e-4)
    assert "holds several runs" in pmpsl.error("compare", path, path)


@pytest.mark.parametrize("verbosity", [5, 8])
def test_one_split_under_two_thresholds_is_no_pair_of_folds(pmpsl, meka, verbosity):
    text = "".join(
        meka(f"-threshold {threshold} -verbosity {verbosity}", language="de")
        for threshold in ("PCut1", "PCutL")
    )
    assert [result.metrics.rows for result in read_results(saved(text))] == [24, 24]


@pytest.mark.parametrize("rows", [True, False])
def test_folds_are_pooled_for_each_classifier(pmpsl, meka, rows):
    halves = [meka(f"-split-number 30 -threshold 0.5 -verbosity 5 {flip}") for flip in ("-i", "")]
    if not rows:
        halves = [
            text[text.index("== Eval") :].replace(f"{'Verbosity':31}5", f"{'Verbosity':31}4")
            for text in halves
        ]
    pooled, other = read_results(saved(meka("-x 3 -verbosity 5", "BR").join(halves)))
    whole = read_results(saved(meka("-x 2 -verbosity 5")))[0].metrics.meka
    assert (pooled.metrics.rows, len(pooled.by_fold), other.by_fold) == (60, 2, [])
    found = pooled.metrics.meka
    for name in ("Accuracy", "Rank loss", "Accuracy (per label)", *["F1 (micro averaged)"] * rows):
        assert found[name] == pytest.approx(whole[name], abs=1.001e-3)
    assert found.auroc is None  # the folds' areas do not give the whole's
    assert (found.f1_micro is None) != rows


def test_placeholder_labels_give_no_metrics_and_the_reason(pmpsl):
    path = CASES / "meka-placeholder-labels.txt"
    text = path.read_text()
    brief = text[text.index("== Eval") :].replace(f"{'Verbosity':31}5", f"{'Verbosity':31}4")
    for source in (path, saved(brief), saved('[],[0]\n[],"[0,1]"\n', name="lists.csv")):
        (result,) = read_results(source)
        assert {*result.metrics.to_dict().values(), *result.metrics.meka.to_dict().values()} == {None}
        assert "every true label set is empty" in result.notes[0]
    assert "every true label set is empty" in pmpsl.error("compare", "meka.txt", "meka.txt")
    assert pmpsl.json("compare", path, path)["paired_test"] is None


def test_some_missing_labels_leave_the_printed_metrics(pmpsl, meka, data):
    header, body = data.read_text().split("@DATA\n")
    rows = [row if at % 3 else f"?{row[1:]}" for at, row in enumerate(body.splitlines(keepends=True))]
    test = Path(saved(f"{header}@DATA\n{''.join(rows)}", name="gaps.arff")).resolve()
    (result,) = read_results(saved(meka(f"-T {test} -verbosity 5", "BR")))
    assert (result.predictions, result.metrics.rows) == (None, 60)
    assert result.metrics.accuracy > 0.5 and "some true labels are missing" in result.notes[0]


def test_other_peoples_logs(shared):
    found = {path.name: read_results(path) for path in (shared / "meka" / "logs").iterdir()}
    assert {
        name: [result.metrics.absolute_true for result in results] for name, results in found.items()
    } == {
        "br-emotions.log": [0.332],
        "ecc-emotions.log": [0.366],
        "mlknn-emotions.log": [0.312],
        "nje-br-genbase.log": [0.945],
        "rows-2016.txt.gz": [None],
        "tutorial-2015.txt": [0.215],
    }
    meka = found["br-emotions.log"][0].metrics.meka
    assert (len(meka.table().rows), meka.rank_loss, meka.auroc) == (18, 0.153, 0.84)


@pytest.mark.parametrize("ending", ["arff", "csv"])
def test_saved_predictions_take_their_truth_from_elsewhere(pmpsl, meka, data, ending):
    path = Path(f"saved.{ending}").resolve()
    log = saved(meka(f"-T {data} -threshold 0.5 -verbosity 5 -predictions {path}", "BR"))
    (alone,), (scored,) = read_results(path, 4), read_results(path, truth=data)
    assert alone.metrics.accuracy is None and "no true labels" in alone.notes[0]
    assert scored.metrics.to_dict() == read_results(log)[0].metrics.to_dict()
    assert scored.predictions.locations == alone.predictions.locations == noisy_table().locations
    found = pmpsl.json("compare", path, log, "--labels", 4)
    assert found["same"] and found["runs"][0]["metrics"] == scored.metrics.to_dict()
    with pytest.raises(pmpsl_meka.InputError, match="has 5 rows of 4 labels, but the test file has 60"):
        read_results(saved(CSV), truth=data)


def test_saved_predictions_have_their_labels_first_whatever_the_header_says(tmp_path):
    text = "@relation 'm: -C -2'\n@attribute a- {0,1}\n@attribute b- {0,1}\n"
    text += "@attribute x real\n@data\n{1 1,2 7}\n"
    rows = read_results(saved(text, name=tmp_path / "saved.arff"))[0].predictions
    assert (rows.locations, rows.predicted.tolist()) == (("a", "b"), [[False, True]])


def test_the_folds_that_meka_saves_have_truth_and_scores(pmpsl, meka, ours):
    meka(f"-x 3 -x-out-dir {Path.cwd()}")
    rows = read_results("predictions-1.arff")[0].predictions
    for cells in ("true", "predicted", "scores"):
        assert (getattr(rows, cells) == getattr(ours.predictions, cells)[20:40]).all()


@calls_java
def with_and_without_training(path):
    """The second is what other releases print for -l. That of 1.9.7 trains the loaded model again."""
    evaluation, model = (java_class(f"meka.classifiers.multilabel.{name}") for name in ("Evaluation", "BR"))
    rows, model = evaluation.loadDataset(str(path)), model()
    rows.setClassIndex(4)
    return [str(evaluation.evaluateModel(model, *sets, "0.5", "5")) for sets in ((rows, rows), (rows,))]


def test_the_output_of_a_loaded_model(pmpsl, data):
    trained, loaded = with_and_without_training(data)
    first, second, third = read_results(saved(loaded + trained + loaded))
    assert first.metrics.meka.to_dict() == second.metrics.meka.to_dict() == third.metrics.meka.to_dict()
