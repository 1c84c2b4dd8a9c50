"""Meka's ways to split and to set thresholds, through ``evaluate``."""

import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import noisy_table, run_java

from pmpsl_meka import write_arff
from pmpsl_meka.java.runtime import java_command

pytestmark = pytest.mark.usefixtures("no_report")

BAYES = "-W weka.classifiers.bayes.NaiveBayes"


@pytest.mark.parametrize(
    ("ours", "mekas"),
    [
        ("--cv 3 --shuffle", "-x 3 -R"),
        ("--split 66 --threshold PCut1", "-split-percentage 66"),
        ("--split 49 --shuffle --seed 4 --threshold pcutl", "-split-percentage 49 -R -s 4 -threshold PCutL"),
        ("--cv 2 --threshold 0.3", "-x 2 -threshold 0.3"),
    ],
)
def test_a_run_equals_mekas_own_command(pmpsl, noisy_arff, ours, mekas):
    words = f"meka.classifiers.multilabel.BR -t noisy.arff -verbosity 5 {mekas} {BAYES}".split()
    Path("meka.txt").write_text(run_java(shlex.join(java_command(words))))
    pmpsl("evaluate", noisy_arff, "--meka", f"BR {BAYES}", *ours.split(), "--out", "run")
    assert pmpsl.json("compare", "meka.txt", "run")["differences"] == []


def test_repeats_are_runs_with_the_next_seeds(pmpsl, noisy_arff):
    words = ("evaluate", noisy_arff, "--meka", f"BR {BAYES}", "--cv", "2")
    (whole,) = pmpsl.json(*words, "--repeats", "2")["runs"]
    parts = [
        pmpsl.json(*words, "--shuffle", "--seed", seed)["runs"][0]["metrics"]["accuracy"] for seed in "01"
    ]
    assert parts[0] != parts[1]
    assert (whole["rows"], whole["metrics"]["accuracy"]) == (120, pytest.approx(np.mean(parts)))


def test_a_seed_reaches_a_named_classifier_or_is_refused(pmpsl, noisy_arff):
    words = ("evaluate", noisy_arff, "--cv", "2", "--meka")
    named, seeded, plain = (
        pmpsl.json(*words, *more)["runs"][0]["meka_metrics"]["Accuracy"]
        for more in (["RAkEL -S 5"], ["RAkEL", "--seed", "5"], ["RAkEL"])
    )
    assert named == seeded != plain
    assert "seed" in pmpsl.error(*words, f"BR {BAYES}", "--seed", "5")


def test_a_file_sorted_by_label_is_pointed_out(pmpsl, noisy_arff):
    table = noisy_table(200, 3)
    write_arff("sorted.arff", table[np.lexsort(table.labels.T)])
    for words, told in (
        (["sorted.arff"], True),
        (["sorted.arff", "--shuffle"], False),
        ([noisy_arff], False),
    ):
        notes = pmpsl.json("evaluate", *words, "--trees", "1", "--cv", "2")["notes"]
        assert any("sorted by label" in note for note in notes) == told


def test_a_run_that_predicts_nothing_says_so(pmpsl, noisy_arff):
    assert (
        "no location was predicted" in pmpsl("evaluate", noisy_arff, "--trees", "1", "--threshold", "99").out
    )


def test_several_files_and_classifiers_are_ranked(pmpsl, noisy_arff):
    Path("other").mkdir()
    write_arff("other/noisy.arff", replace(noisy_table(seed=1), name="other"))
    methods = ("--meka", f"BR {BAYES}", "--meka", "BR -W weka.classifiers.rules.ZeroR", "--meka", "CC")
    words = ("evaluate", noisy_arff, "other/noisy.arff", *methods, "--cv", "3", "--out", "all")
    found = pmpsl.json(*words)
    assert [(run["dataset"], run["method"]) for run in found["runs"]] == [
        (data, method)
        for data in ("noisy", "noisy-2")
        for method in ("BR -W NaiveBayes", "BR -W ZeroR", "CC")
    ]
    assert "ranking" in found
    assert "Friedman" in pmpsl(*words).out
