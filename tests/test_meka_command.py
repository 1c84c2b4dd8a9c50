"""``pmpsl meka`` against Meka's own command line."""

import gzip
import json
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from conftest import noisy_table
from meka_command import figures, run_meka

import pmpsl_meka as pm

pytestmark = pytest.mark.usefixtures("files", "no_report")

PAPER = (
    "meka.classifiers.multilabel.RAkEL -verbosity 5 -t train.arff -M 10 -k 3 -P 0 -N 0 -S 0 -x 40 "
    "-W weka.classifiers.trees.RandomForest -- -P 100 -I 3 -num-slots 1 -K 0 -M 1.0 -V 0.001 -S 1"
)


@pytest.fixture
def files(pmpsl):
    table = noisy_table(labels=5)
    pm.write_arff("train.arff", table[:40])
    pm.write_arff("test.arff", table[40:])
    unknown = table.labels[40:] | True
    pm.write_arff("unknown.arff", replace(table[40:], unknown=unknown))


@pytest.mark.parametrize(
    "line",
    [
        "BR -verbosity 8 -W weka.classifiers.bayes.NaiveBayes",  # the default split and threshold
        "CC -x 3 -R -s 4 -verbosity 5 -threshold PCut1",  # Meka takes 0.5 under -x
        "LC -split-percentage 66 -R -i -verbosity 4",
        "PS -split-number 25 -C 4 -threshold 0.3",
        "meta.BaggingML -T test.arff -threshold PCutL -verbosity 5 -I 3",
        "RAkEL -T test.arff -R -i -verbosity 2",
        "BPNN -x 3 -E 20 -verbosity 8",  # keeps its weights from fold to fold
        "CCq -x 3 -verbosity 5",  # keeps its random numbers
        "meta.SubsetMapper -x 3 -verbosity 5",  # keeps its label sets
        "MULAN -S MLkNN -x 4 -verbosity 5",
        "meta.CM -x 3 -I 2 -verbosity 5",  # sees the test rows' features
        "MajorityLabelset -verbosity 5",  # evaluated as multi-target
    ],
)
def test_the_same_rows_and_figures_as_meka(pmpsl, line):
    name, *arguments = line.split()
    expected = figures(run_meka(name, "-t", "train.arff", *arguments))
    result = json.loads(pmpsl("meka", "--json", name, "-t", "train.arff", *arguments).out)
    assert "Exact match" in expected
    assert figures(result["output"]) == expected
    assert result["runs"][0]["meka_metrics"]["Exact match"] == pytest.approx(
        float(expected["Exact match"]), abs=6e-4
    )


def test_the_papers_command_in_both_engines(pmpsl):
    Path("meka.txt").write_text(run_meka(*PAPER.split()))
    Path("ours.txt").write_text(pmpsl("meka", "--engine", "fast", "--out", "fast", *PAPER.split()).out)
    assert figures(Path("ours.txt").read_text()) == figures(Path("meka.txt").read_text())
    assert pm.compare("meka.txt", "ours.txt").same
    assert pm.compare("fast", pm.meka(f'java -cp "lib/*" {PAPER}').folder).same


@pytest.mark.parametrize("log", ["br", "ecc", "mlknn"])
def test_the_published_emotions_logs(shared, log):
    published = figures((shared / f"meka/logs/{log}-emotions.log").read_text())
    train, test = (shared / f"meka/emotions-{part}.arff.gz" for part in ("train", "test"))
    options = published["Options"][1:-1].split(", ")
    found = figures(
        pm.meka(published["Classifier"], "-t", train, "-T", test, "-verbosity", 2, *options).output
    )
    assert len(published) > 25
    assert found == published


def test_model_and_prediction_files_go_both_ways():
    words = ["-t", "train.arff", "-T", "test.arff", "-verbosity", "6"]
    theirs = figures(run_meka("CC", *words, "-d", "theirs.model", "-predictions", "theirs.arff"))
    pm.meka("CC", *words, out="run")
    pm.meka("CC", *words, "-d", "ours.model", "-predictions", "ours.arff.gz", out="run")  # resumed
    assert (
        gzip.decompress(Path("ours.arff.gz").read_bytes()).split() == Path("theirs.arff").read_bytes().split()
    )
    loaded = figures(pm.meka("CC", *words, "-l", "theirs.model").output)
    assert loaded == figures(run_meka("CC", *words, "-l", "ours.model"))
    assert loaded["rows"] == theirs["rows"]


def test_rows_without_labels_are_predicted_by_a_model_of_all_rows():
    assert pm.meka("BR -t train.arff -split-percentage 100 -d all.model").runs == []
    assert pm.meka("BR -l all.model -T unknown.arff -threshold 0.5 -predictions out.arff").runs == []
    run = pm.meka("BR -t train.arff -T test.arff -threshold 0.5").runs[0]
    assert (pm.read_arff("out.arff").labels == run.predictions.predicted).all()


def test_ids_stay_with_their_rows():
    table = pm.read_arff("train.arff")
    pm.write_arff("named.arff", replace(table, ids=tuple(f"p{row}" for row in range(40))))
    run = pm.meka("BR -t named.arff -R -predictions out.arff").runs[0]
    assert pm.read_arff("out.arff").ids == run.predictions.ids
    assert (run.predictions.true == table.labels[[int(name[1:]) for name in run.predictions.ids]]).all()


def test_a_carried_classifier_resumes_with_the_same_numbers():
    line = "BPNN -t train.arff -x 4 -E 20 -verbosity 8"
    whole = pm.meka(line, out="run")
    assert any("leak" in note for note in whole.notes)
    journal = Path("run/journal/scores.log")
    journal.write_bytes(b"\n".join(journal.read_bytes().split(b"\n")[:3]))
    assert figures(pm.meka(line, out="run").output) == figures(whole.output)
    assert shlex.split(json.loads(Path("run/run.json").read_text())["java_command"])[-8:] == line.split()[1:]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        *(
            (f"BR -t train.arff -{flag}", f"-{flag} is not supported")
            for flag in ("Thr", "no-eval", "x-out-dir")
        ),
        ("BR -t train.arff -typo", "does not know the options: -typo"),
        ("BR -x 3", "give the training file"),
        ("BR -t", "-t needs a value"),
        ("BR -t train.arff -x 41", "-x must be from 2 to its 40 rows"),
        ("BR -t train.arff -split-percentage most", "-split-percentage must be from 0 to 100"),
        ("BR -t train.arff -split-number 40", "only with -d"),
        ("BR -t train.arff -threshold high", "the threshold must be"),
        ("BR -t train.arff -d train.arff", "would be lost"),
        ("BR -t train.arff -T unknown.arff", "no labels to score"),
        ("BR -t train.arff -l test.arff", "is not a model file"),
        ("--engine fast CC -t train.arff", "matches only RAkEL over RandomForest"),
        (f"--engine fast {PAPER.replace('-K 0', '-K 2')}", "matches only RAkEL over RandomForest"),
    ],
)
def test_refusals(pmpsl, line, cause):
    assert cause in pmpsl.error("meka", *line.split())
    assert not Path("runs").exists()
