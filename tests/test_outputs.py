"""Nothing stale, nothing lost."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ANNOTATIONS, LOCATIONS, PMPSL, ROOT, ROWS

pytestmark = pytest.mark.usefixtures("no_report")

MODEL = ROOT / "tests/stored/1/linear.model"


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and path.name != ".lock"}


@pytest.mark.parametrize("words", [["score", ROOT / "tests/stored/1/run", "--json"], ["--version"]])
def test_output_that_cannot_be_written_fails(words):
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    with Path("/dev/full").open("w") as full:
        finished = subprocess.run(
            [*PMPSL, *words], stdout=full, stderr=subprocess.PIPE, text=True, env=buffered
        )
    assert (finished.returncode, finished.stderr) == (2, "pmpsl: error: output: No space left on device\n")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["predict", MODEL, ANNOTATIONS, "--out", "other.model"], "holds a model"),
        (["predict", MODEL, ANNOTATIONS, "--report", "other.model"], "holds a model"),
        (["predict", MODEL, ANNOTATIONS, "--report", "table.tsv"], "holds data"),
        (["predict", MODEL, ANNOTATIONS, "--out", "run/predictions.tsv"], "result of the run"),
        (["predict", MODEL, "table.tsv", "--out", "link.tsv"], "another file of this command"),
        (["train", LOCATIONS, "--go", ANNOTATIONS, "--out", "table.tsv"], "holds data"),
        (["fetch", "--ontology", "--out", "other.model"], "holds a model"),
    ],
)
def test_an_output_replaces_only_its_own_kind(pmpsl, words, cause):
    shutil.copy(MODEL, "other.model")
    shutil.copy(ANNOTATIONS, "table.tsv")
    shutil.copytree(ROOT / "tests/stored/1/run", "run")
    os.link("table.tsv", "link.tsv")
    before = contents()
    assert cause in pmpsl.error(*words)
    assert contents() == before


def test_a_second_search_may_only_extend_the_first(pmpsl, noisy_arff):
    options = ("--trees", "1", "--cv", "2", "--out", "search")
    pmpsl("evaluate", noisy_arff, "-k", "2-3", *options)
    shutil.copy(noisy_arff, "other.arff")
    before = contents()
    for words in ((noisy_arff, "-k", "3-4"), ("other.arff", "-k", "2-3")):
        assert "whose report would be lost" in pmpsl.error("evaluate", *words, *options)
    assert contents() == before
    pmpsl("evaluate", noisy_arff, "-k", "2-4", *options)
    assert len(pmpsl.json("score", "search")["runs"]) == 3


def test_folds_of_another_encoder_are_not_reused(pmpsl, monkeypatch):
    words = ("evaluate", LOCATIONS, "--go", ANNOTATIONS, "--cv", "2", "--trees", "1")
    folder = pmpsl.json(*words)["folder"]
    before = contents()
    monkeypatch.setattr("pmpsl_meka.evaluation.experiment._method", lambda: "changed")
    assert "another release" in pmpsl.error(*words, "--out", folder)
    assert contents() == before
    assert pmpsl.json("compare", folder, pmpsl.json(*words)["folder"])["same"]


def test_two_input_files_for_one_option_are_refused(pmpsl):
    assert "--go takes one file" in pmpsl("evaluate", LOCATIONS, "--go", "a", "--go", "b", code=2).err


def test_predict_in_a_pipeline(tmp_path):
    script = '"${@:3}" predict <(cat "$1") - --out - < "$2"'
    finished = subprocess.run(
        ["bash", "-c", script, "-", MODEL, ANNOTATIONS, *PMPSL], capture_output=True, text=True
    )
    assert finished.returncode == 0, finished.stderr
    assert {line.count("\t") for line in finished.stdout.splitlines()} == {16}
    assert len(finished.stdout.splitlines()) == 601
    assert "standard input: Read as" in finished.stderr


def test_a_bare_list_takes_its_terms_from_the_background(pmpsl):
    Path("list.txt").write_text("\n".join(row.split()[0].lower() for row in ROWS if "Extracellular" in row))
    first, *_ = pmpsl.json("predict", MODEL, "list.txt", "--background", ANNOTATIONS)["enrichment"]
    assert first["location"] == "Extracellular"
    assert 550 < first["background_size"] <= 600


def test_the_page_and_enrichment_of_a_list(pmpsl):
    secreted = [line.split("\t")[0] for line in LOCATIONS.read_text().splitlines() if "Extracellular" in line]
    Path("private").mkdir()
    Path("private/list.txt").write_text("\n".join(secreted))
    Path("all.txt").write_text(
        "\n".join(line.split("\t")[0] for line in LOCATIONS.read_text().splitlines()[1:])
    )
    words = (
        "predict",
        MODEL,
        "private/list.txt",
        "--go",
        ANNOTATIONS,
        "--background",
        "all.txt",
        "--report",
        "page.html",
    )
    found = pmpsl.json(*words)
    assert [row["location"] for row in found["enrichment"] if row["fdr"] < 0.01] == ["Extracellular"]
    page = Path("page.html").read_text()
    assert "list.txt" in page
    assert not any(part in page for part in ("private", str(ROOT), json.dumps(str(ROOT))[1:-1]))
    assert "Extracellular" in pmpsl(*words).out
