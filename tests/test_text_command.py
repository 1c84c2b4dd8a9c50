from pathlib import Path

import numpy as np
import pytest
from conftest import read_tsv, run_java
from scipy.stats import ttest_rel
from sklearn.metrics import f1_score
from text_corpus import write_corpus

import pmpsl_meka
from pmpsl_meka.evaluation.stratify import stratified_assignment


def test_three_treatments_with_t_tests(pmpsl):
    found = pmpsl.json("text", *write_corpus("."), "--out", "run")
    assert [run["name"] for run in found["runs"]] == ["words", "synonyms", "generalized"]
    assert list(found["runs"][0]["labels"]) == ["nucleus", "secreted"]
    assert (
        found["runs"][0]["mean_features"]
        < found["runs"][1]["mean_features"]
        < found["runs"][2]["mean_features"]
    )
    assert "Abstracts shared by several proteins, removed: 1." in found["notes"]
    assert [run["metrics"] for run in pmpsl.json("score", "run")["runs"]] == [
        run["metrics"] for run in found["runs"]
    ]

    words, _, generalized = (run.predictions for run in pmpsl_meka.score("run").runs)
    in_file_order = np.argsort([int(name.removeprefix("protein")) for name in words.ids])
    folds = np.sort(stratified_assignment(words.true[in_file_order], 10, 0))
    f = [
        [f1_score(p.true[folds == i], p.predicted[folds == i], average="micro") for i in range(10)]
        for p in (generalized, words)
    ]
    (overall,) = (
        t for t in found["t_tests"] if (t["a"], t["b"], t["location"]) == ("words", "generalized", None)
    )
    assert (overall["t"], overall["p"]) == pytest.approx(tuple(ttest_rel(*f)))
    assert "Paired t-tests" in pmpsl("text", *write_corpus("."), "--out", "run").out


def test_train_and_predict(pmpsl):
    pmpsl("train", *write_corpus("."), "--out", "model")
    Path("query.tsv").write_text("accession\tpmids\nnew\t900\nblank\t901\nlost\t902\nprotein3\t\n")
    Path("new.nbib").write_text("PMID- 900\nTI  - Histone sliding.\n\nPMID- 901\nTI  - Zzz.\n")
    pmpsl("predict", "model", "query.tsv", "--abstracts", "new.nbib", "--out", "calls.tsv")
    new, *others = read_tsv("calls.tsv")
    assert new["predicted"] == "nucleus"
    assert "histone" in new["reasons"]
    assert "chromatin remodeling (GO:0000002)" in new["reasons"]
    assert [row["note"] for row in others] == ["no word that the model knows", "no abstract", "no PubMed id"]
    assert others[-1]["in_training"] == "yes"
    assert "--abstracts" in pmpsl.error("predict", "model", "query.tsv", "--json")


def test_export_gives_meka_sparse_files_with_the_training_folds_vocabulary(pmpsl):
    files = pmpsl.json("export", *write_corpus("."), "--cv", "2", "--trees", "2", "--out", "out")["files"]
    assert [Path(job["train"]).parent.name for job in files[::2]] == ["words", "synonyms", "generalized"]
    train, test = (pmpsl_meka.read_arff(files[-1][part]) for part in ("train", "test"))
    assert train.features.sparse
    assert train.columns == test.columns
    assert "GO_chromosome upkeep" in [column.name for column in train.columns]
    assert train.features.values.sum(axis=0).all()
    assert f"(N={len(test)}.0)" in run_java(files[-1]["command"])


@pytest.mark.usefixtures("no_report")
def test_the_corpus(pmpsl, shared):
    corpus, ontology = shared / "text/corpus", shared / "go/ontology/go-basic_2021-12-15.obo.xz"
    found = pmpsl.json(
        "text", corpus / "proteins.tsv", "--abstracts", corpus / "abstracts.jsonl.gz", "--ontology", ontology
    )
    assert found["runs"][0]["rows"] == 1639
    assert found["runs"][0]["metrics"]["f"] == pytest.approx(0.507, abs=0.03)
