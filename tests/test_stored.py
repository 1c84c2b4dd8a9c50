"""Models and run folders of every format version still open, whole."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import ROOT
from test_evaluate import read_tsv

from pmpsl_meka.evaluation import run_folder
from pmpsl_meka.formats import model_file

STORED = ROOT / "tests/stored"
QUERIES = {
    "linear": ["annotations.tsv"],
    "ratio": ["annotations.tsv"],
    "table": ["table.arff"],
    "text": ["proteins.tsv", "--abstracts", "abstracts.jsonl"],
}


@pytest.fixture(params=range(1, max(run_folder.FORMAT_VERSION, model_file.FORMAT_VERSION) + 1))
def stored(request, tmp_path):
    shutil.copytree(STORED / str(request.param), tmp_path, dirs_exist_ok=True)


@pytest.mark.parametrize("kind", QUERIES)
def test_a_model_predicts_what_it_did(pmpsl, stored, kind):
    pmpsl("predict", f"{kind}.model", *QUERIES[kind], "--out", "now.tsv")
    then = read_tsv(f"{kind}.tsv")
    assert any(row["predicted"] for row in then)
    assert [{column: row[column] for column in then[0]} for row in read_tsv("now.tsv")] == then


def test_a_run_folder_is_scored_and_resumed(pmpsl, stored):
    (then,) = json.loads(Path("run/metrics.json").read_text())["runs"]
    (scored,) = pmpsl.json("score", "run")["runs"]
    assert (scored["metrics"], scored["labels"]) == (then["metrics"], then["labels"])

    table, journal = Path("run/predictions.tsv"), Path("run/journal/scores.log")
    before = table.read_text(), journal.read_text()
    table.unlink()
    pmpsl(*json.loads(Path("run/run.json").read_text())["command"].split()[1:])
    assert (table.read_text(), journal.read_text()) == before
