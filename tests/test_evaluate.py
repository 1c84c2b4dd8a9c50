import json
import os
from pathlib import Path

import pytest
from conftest import ANNOTATIONS, LOCATIONS, PMPSL, ROWS, noisy_table, read_tsv, run_process, table

import pmpsl_meka
from pmpsl_meka import write_arff

pytestmark = pytest.mark.usefixtures("no_report")

QUICK = ("--go", ANNOTATIONS, "--cv", "2", "--trees", "2")


def test_the_run_folder_and_json(pmpsl):
    found = pmpsl.json("demo", "--cv", "2", "--trees", "2", "--baselines", "--out", "run")
    (run,) = found["runs"]
    assert list(run["metrics"]) == ["aiming", "coverage", "accuracy", "absolute_true", "absolute_false"]
    assert list(run["labels"]["Nucleus"]) == ["sn", "sp", "acc", "mcc"]
    assert list(run["baselines"]) == ["logistic regression", "component term", "ML-GKR", "largest feature"]
    rows = read_tsv("run/predictions.tsv")
    assert list(rows[0]) == ["id", "true", "predicted", *sorted(run["labels"], key=str.casefold)]
    assert sorted(f"{row['id']}\t{row['true']}" for row in rows) == sorted(ROWS)
    assert [row["id"] for row in rows] != sorted(row["id"] for row in rows)
    assert run["metrics"]["absolute_true"] == sum(row["true"] == row["predicted"] for row in rows) / 600 > 0.7
    assert pmpsl.json("score", "run")["runs"][0]["metrics"] == run["metrics"]


def test_a_search_over_k_says_that_it_selected(pmpsl, noisy_arff):
    found = pmpsl.json("evaluate", noisy_arff, "-k", "all", "--trees", "2", "--out", "search")
    scores = [run["metrics"]["absolute_true"] for run in found["runs"]]
    assert [run["k"] for run in found["runs"]] == [2, 3, 4]
    assert found["best_k"] == {"noisy": 2 + scores.index(max(scores))}
    assert "selected on the same folds" in found["notes"][-1]
    assert Path("search/noisy-k3/predictions.tsv").exists()


@pytest.mark.parametrize("learner", [("-k", "2", "-m", "1"), ("--meka", "RAkEL -k 2 -M 1")])
def test_an_uncovered_location_is_named_before_the_run(pmpsl, noisy_arff, learner):
    first, second, *_ = pmpsl("evaluate", noisy_arff, *learner, "--cv", "2").err.splitlines()
    assert first.count("place") == 2
    assert "can never be predicted" in first
    assert second == "noisy: 0/2"


def test_test_labels_reach_nothing_and_training_proteins_are_not_tested(pmpsl):
    ids, labels = zip(*(row.split("\t") for row in ROWS[:100]), strict=True)
    options = (table("train.tsv", ROWS[90:]), "--go", ANNOTATIONS, "--trees", "2", "--test")
    found = pmpsl.json("evaluate", *options, table("a.tsv", ROWS[:100]), "--out", "a")
    assert "also training proteins, left out: 10." in " ".join(found["notes"])
    pmpsl(
        "evaluate",
        *options,
        table("b.tsv", map("\t".join, zip(ids, reversed(labels), strict=True))),
        "--out",
        "b",
    )
    a, b = ([row | {"true": ""} for row in read_tsv(f"{name}/predictions.tsv")] for name in "ab")
    assert len(a) == 90
    assert a == b


def test_proteins_in_only_one_file_and_other_spellings_are_counted(pmpsl):
    rows = [*ROWS[:200], "mine\tnucleus ", "Q00000\t"]
    found = pmpsl.json("evaluate", table("mixed.tsv", rows), *QUICK)
    notes = " ".join(found["notes"])
    assert found["runs"][0]["rows"] == 201
    assert "nucleus" not in found["runs"][0]["labels"]
    assert "no location, left out: 1." in notes
    assert "no GO terms, which still count: 1" in notes
    assert "only this file has, left out: 400." in notes


def test_filters_change_the_result(pmpsl):
    everything, other_aspects = (
        pmpsl.json("evaluate", LOCATIONS, *QUICK, *more)["runs"][0] for more in ((), ("--aspects", "P,F"))
    )
    assert everything["metrics"]["absolute_true"] > other_aspects["metrics"]["absolute_true"] + 0.15
    assert "without_component" not in other_aspects


def test_names_that_look_like_formulas_stay_text(pmpsl):
    rows = [row.replace("Nucleus", "=1+1").replace("Cytoplasm", '5\'cap "x" é') for row in ROWS]
    found = pmpsl.json("evaluate", table("odd.tsv", rows), *QUICK, "--out", "run")
    assert not any(
        cell.startswith("=") for row in read_tsv("run/predictions.tsv") for cell in (*row, *row.values())
    )
    assert pmpsl.json("score", "run")["runs"][0]["labels"] == found["runs"][0]["labels"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("noisy.arff -k 5", "there are only 4 labels"),
        ("noisy.arff -k x", "takes numbers and ranges"),
        ("noisy.arff --cv 61", "noisy.arff: 61 folds need at least 61 rows, but there are 60"),
        ("noisy.arff --cv 1", "from 2 up"),
        ("noisy.arff --test other.arff", "other.arff: its header differs from that of noisy.arff"),
        ("noisy.arff --labels 3", "the relation name says -C 4"),
        ("noisy.arff --go x.tsv", "--go does not apply to an ARFF file"),
        ("noisy.arff --engine quick", "--engine must be one of meka, fast"),
        ("noisy.arff --engine fast --base j48", "--engine meka"),
        ("noisy.arff --engine fast --meka BR", "--engine meka"),
        ("noisy.arff --meka BR -k 2", "-k does not apply with --meka"),
        ("noisy.arff --jobs 0", "at least 1"),
        ("noisy.arff --out noisy.arff", "cannot be used as a run folder"),
        ("absent.arff", "absent.arff: cannot be read: No such file"),
        (".", "is a folder"),
        ("few.tsv", "few.tsv: has no GO terms: give them with --go"),
        ("terms.tsv --go few.tsv", "terms.tsv: has no locations"),
        ("few.tsv --go terms.tsv", "terms.tsv: has 0 of the 20 proteins of few.tsv"),
        ("few.tsv --go terms.tsv --min-identity 0.5", "--min-identity does not apply without --reference"),
        ("noisy.arff --verify -1", "--verify must be 0 or more"),
        ("noisy.arff --theta 5", "--theta does not apply without --baselines"),
        ("noisy.arff --split 60 --cv 3", "--cv does not apply with --split"),
        ("noisy.arff --split 0.6", "--split takes a percentage"),
        ("noisy.arff --cv jackknife --repeats 2", "--repeats does not apply to the jackknife"),
        ("noisy.arff --test noisy.arff --shuffle", "--shuffle does not apply with --test"),
        ("noisy.arff --threshold 2 --vote any", "--vote does not apply with --threshold"),
        ("noisy.arff --folds part", "needs one attribute named 'part'"),
        ("few.tsv --using go,shape", "--using takes one or more of go, sequence, not 'shape'"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(pmpsl, noisy_arff, words, cause):
    write_arff("other.arff", noisy_table(labels=3))
    table("few.tsv", ROWS[:20])
    Path("terms.tsv").write_text("Q00000\tGO:0005634\n")
    assert cause in pmpsl.error("evaluate", *words.split())
    assert not Path("runs").exists()


def test_the_python_twin_prints_nothing(noisy_arff, tmp_path, capfd):
    study = pmpsl_meka.evaluate(noisy_arff, trees=2, k=[2, 3], out=tmp_path / "run")
    assert capfd.readouterr() == ("", "")
    assert str(study).splitlines()[1].startswith("noisy-k2")
    with pytest.raises(TypeError, match="tress"):
        pmpsl_meka.evaluate(noisy_arff, tress=2)


def test_a_file_name_that_is_not_utf_8(noisy_arff, tmp_path):
    path = noisy_arff.rename(tmp_path / os.fsdecode(b"caf\xe9.arff"))
    finished = run_process(*PMPSL, "evaluate", path, "--trees", 2, "--cv", 2, "--out", tmp_path / "run")
    assert finished.returncode == 0, finished.stderr
    assert str(path) in json.loads((tmp_path / "run/run.json").read_text())["command"]
