"""Models and run folders of every format version still open, whole."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, read_tsv

import pmpsl_meka
from pmpsl_meka.evaluation import run_folder
from pmpsl_meka.formats import model_file

STORED = ROOT / "tests/stored"
ROOTS = ("GO:0005575", "GO:0003674", "GO:0008150")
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
def test_a_model_gives_the_confidences_that_it_gave(pmpsl, stored, kind):
    found = pmpsl.json("predict", f"{kind}.model", *QUERIES[kind], "--out", "now.tsv")
    terms = read_tsv("annotations.tsv")
    rooted = {row["accession"] for row in terms if row["go_id"] in ROOTS}
    pairs = [
        pair
        for pair in zip(read_tsv(f"{kind}.tsv"), read_tsv("now.tsv"), strict=True)
        if pair[0]["id"] not in rooted
    ]
    assert len(pairs) > 0.8 * len(found["predictions"])
    for then, now in pairs:
        assert list(now)[: len(then)] == list(then)
        for column in ("id", *found["locations"], "in_training"):
            assert now[column] == then[column]
    # A call changes only where it had no reason, or contradicted its confidences.
    assert any(then["predicted"] for then, _ in pairs)
    changed = sum(then["predicted"] != now["predicted"] for then, now in pairs)
    assert changed <= (0.1 * len(pairs) if kind in ("linear", "ratio") else 0)


def test_a_run_folder_is_scored_and_compared(pmpsl, stored):
    (then,) = json.loads(Path("run/metrics.json").read_text())["runs"]
    (scored,) = pmpsl.json("score", "run")["runs"]
    assert (scored["metrics"], scored["labels"]) == (then["metrics"], then["labels"])
    assert pmpsl.json("compare", "run", "run/predictions.tsv" if "views" not in then else "run/voted.tsv")[
        "same"
    ]


def test_an_old_run_of_proteins_is_left_as_it_is(pmpsl, stored, monkeypatch):
    monkeypatch.setattr("pmpsl_meka.evaluation.experiment._method", lambda: "a later release")
    before = {path: path.read_bytes() for path in Path("run").rglob("*.*")}
    assert "another release" in pmpsl.error(
        *json.loads(Path("run/run.json").read_text())["command"].split()[1:]
    )
    assert {path: path.read_bytes() for path in Path("run").rglob("*.*")} == before


def test_an_old_run_of_an_arff_file_is_resumed(pmpsl, stored, no_report):
    table, journal = Path("table-run/predictions.tsv"), Path("table-run/journal/scores.log")
    before = table.read_text(), journal.read_text()
    table.unlink()
    pmpsl(*json.loads(Path("table-run/run.json").read_text())["command"].split()[1:])
    assert (table.read_text(), journal.read_text()) == before


@pytest.mark.parametrize(("kind", "query"), [("chain", "table.arff"), ("both", "sequences.tsv")])
def test_the_kinds_of_version_2(kind, query):
    calls = pmpsl_meka.predict(STORED / f"2/{kind}.model", STORED / "2" / query)
    for then, call in zip(read_tsv(STORED / f"2/{kind}.tsv"), calls.calls, strict=True):
        assert ";".join(call.predicted) == then["predicted"]
        # The language model's whole-number arithmetic differs a little between processors.
        assert call.confidence == pytest.approx(
            {name: float(then[name]) for name in calls.locations}, abs=0.02
        )
