"""Our predictions against those of Meka's own command line, run as a separate process."""

import gzip
import json
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import ANNOTATIONS, LOCATIONS, ROOT, noisy_table, run_java
from scipy.sparse import csr_array

from pmpsl_meka import Features, read_arff, write_arff
from pmpsl_meka.core.datasets import Column
from pmpsl_meka.java.runtime import java_command

pytestmark = pytest.mark.usefixtures("no_report")

EXAMPLE = (LOCATIONS, "--go", ANNOTATIONS)


def assert_meka_agrees(pmpsl, *options):
    files = pmpsl.json("export", *options, "--out", "mes données")["files"]
    Path("meka.txt").write_text("".join(run_java(job["command"]) for job in files))
    pmpsl("evaluate", *options, "--out", "run é")
    assert pmpsl.json("compare", "meka.txt", "run é")["differences"] == []
    return files


@pytest.mark.parametrize(
    "options",
    [
        "--trees 7 --seed 3 -k 3 -m 4",  # every number reaches Meka
        "--trees 3 -k 2 -m 5 --vote majority",  # a threshold for each label
        "--trees 3 -k 4",  # k = L
        "--base j48 -k 2",
        "--base smo -k 3",
        "--meka BR",
        "--meka 'CC -S 4 -W weka.classifiers.functions.Logistic'",
        "--meka 'meka.classifiers.multilabel.LC -W weka.classifiers.trees.RandomForest -- -I 5'",
    ],
)
def test_option_sets(pmpsl, noisy_arff, options):
    assert len(assert_meka_agrees(pmpsl, noisy_arff, "--cv", "2", *shlex.split(options))) == 2


def test_the_jackknife_of_fixed_features_is_one_file(pmpsl, noisy_arff):
    (job,) = assert_meka_agrees(pmpsl, noisy_arff, "--cv", "jackknife", "--trees", "2", "-m", "2")
    assert " -x 60 " in job["command"]


@pytest.mark.parametrize(("features", "pairs"), [("linear", 3), ("ratio", 3), ("paper", 1)])
def test_proteins(pmpsl, features, pairs):
    files = assert_meka_agrees(
        pmpsl, *EXAMPLE, "--features", features, "--cv", "3", "--trees", "3", "-k", "5"
    )
    assert len(files) == pairs
    tables = [read_arff(path) for job in files for path in (job["train"], job["test"]) if path]
    assert len({tuple(table.columns) for table in tables}) == 1
    assert tables[0].locations[3] == "Endoplasmic reticulum"
    ids = [
        [line.split("\t")[0] for line in Path(path).read_text().splitlines()]
        for path in ("mes données/folds.tsv", "run é/predictions.tsv")
    ]
    assert ids[0] == ids[1]


def odd_tables():
    table = noisy_table()
    values = table.features.values * (table.features.values > 0.2)
    gaps = np.where(values > 1.5, np.nan, values)
    nominal = (Column("kind", ("low", "very high")), *table.features.columns[1:])
    return {
        "sparse": replace(table, features=Features.of(csr_array(values))),
        "missing": replace(table, features=Features.of(gaps)),
        "nominal": replace(
            table, features=Features(np.column_stack([values[:, 0] > 0, values[:, 1:]]), nominal)
        ),
        "weighted": replace(table, features=replace(table.features, weights=1.0 + np.arange(60) % 3)),
        "one label": replace(table, labels=table.labels[:, :1], locations=("only",)),
    }


@pytest.mark.parametrize("kind", odd_tables())
def test_meka_on_the_users_own_file_agrees(pmpsl, kind):
    table = odd_tables()[kind]
    write_arff("train.arff", table[:40])
    write_arff("test.arff", table[40:])
    pmpsl("evaluate", "train.arff", "--test", "test.arff", "--trees", "3", "--out", "run")
    command = json.loads(Path("run/run.json").read_text())["java_command"]
    for line in (command, command.replace("/run/", "/")):
        Path("meka.txt").write_text(run_java(line))
        assert pmpsl.json("compare", "meka.txt", "run")["differences"] == []
    fast = (
        "evaluate",
        "train.arff",
        "--test",
        "test.arff",
        "--trees",
        "3",
        "--engine",
        "fast",
        "--out",
        "fast",
    )
    if kind in ("missing", "weighted"):
        assert "--engine meka" in pmpsl.error(*fast)
    else:
        pmpsl(*fast)
        assert pmpsl.json("compare", "fast", "run")["differences"] == []


def test_mulan_files_with_labels_last(pmpsl, shared):
    source = shared / "go/mulan/VirusGO-train.arff.gz"
    Path("last.arff").write_text(
        gzip.decompress(source.read_bytes()).decode().replace("VirusGO", "'v: -C -6'")
    )
    words = "meka.classifiers.multilabel.RAkEL -t last.arff -x 3 -verbosity 5 -k 6"
    words += " -W weka.classifiers.trees.RandomForest -- -I 3"
    Path("meka.txt").write_text(run_java(shlex.join(java_command(words.split()))))
    pmpsl("evaluate", source, "--labels", "6", "--cv", "3", "--trees", "3", "--out", "run")
    assert pmpsl.json("compare", "meka.txt", "run")["differences"] == []


def test_a_run_encoded_in_each_fold_says_how_to_export_it(pmpsl):
    pmpsl("evaluate", *EXAMPLE, "--cv", "2", "--trees", "2", "--out", "run")
    record = json.loads(Path("run/run.json").read_text())
    pmpsl(*shlex.split(record["export_command"])[1:])
    assert "(N=300.0)" in run_java(record["java_command"])


def test_the_shipped_arff_files_are_what_export_writes(pmpsl):
    pmpsl("export", *EXAMPLE, "--out", "out")
    shipped, written = (
        {path.name: path.read_text() for path in folder.glob("*.arff")}
        for folder in (ROOT / "arff", Path("out"))
    )
    assert len(shipped) == 20
    assert shipped == written, "run `make arff`"
