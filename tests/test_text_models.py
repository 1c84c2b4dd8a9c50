import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC
from threadpoolctl import threadpool_info

from pmpsl_meka.core.blas import one_blas_thread
from pmpsl_meka.core.errors import InputError
from pmpsl_meka.core.ontology import Ontology, Term
from pmpsl_meka.core.parallel import parallel_map
from pmpsl_meka.evaluation.stratify import stratified_assignment
from pmpsl_meka.features.corpus import build_corpus
from pmpsl_meka.features.text import TermCounter, count_treatments
from pmpsl_meka.features.tfidf import WEIGHTINGS, TfIdf
from pmpsl_meka.formats.abstracts import read_abstracts
from pmpsl_meka.formats.obo import read_ontology
from pmpsl_meka.formats.proteins import read_proteins
from pmpsl_meka.models import one_against_rest
from pmpsl_meka.models.text import CountsClassifier, TextClassifier

ONTOLOGY = Ontology(
    {
        "GO:0000001": Term("transport", "P"),
        "GO:0000002": Term("secretion", "P", ("GO:0000001",), exact_synonyms=("release from cells",)),
        "GO:0000003": Term("exocytosis", "P", ("GO:0000001",)),
    }
)
TEXTS = [f"The {topic} w{n % 7}" for n in range(20) for topic in ("histones bind", "release from cells")]
LABELS = np.tile(np.eye(2, dtype=int), (20, 1))
QUERIES = ["Histones!", "a release from cells", "exocytosis", "the unheard", ""]


@pytest.fixture(scope="module")
def model():
    return TextClassifier(ontology=ONTOLOGY).fit(TEXTS, LABELS)


@pytest.mark.parametrize("gram_rows", [0, 1000], ids=["without the Gram matrix", "with it"])
@settings(max_examples=10)
@given(seed=st.integers(0, 1000))
def test_the_papers_classifier_is_libsvm(monkeypatch, gram_rows, seed):
    monkeypatch.setattr(one_against_rest, "MAX_GRAM_ROWS", gram_rows)
    monkeypatch.setattr(one_against_rest, "_GRAM_BLOCK", 16)
    random = np.random.default_rng(seed)
    counts, Y = random.poisson(0.3, (80, 50)), random.random((60, 3)) < 0.4
    X = TfIdf().fit(counts[:60]).transform(counts)
    expected = np.transpose([SVC(kernel="linear").fit(X[:60], y).decision_function(X[60:]) for y in Y.T])
    assert CountsClassifier().fit(counts[:60], Y).decision_function(counts[60:]) == pytest.approx(expected)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_classes_with_no_positives_or_no_negatives(weighting):
    counts = TermCounter().count(TEXTS).matrix
    Y = np.column_stack([LABELS, np.zeros(40), np.ones(40)])
    assert (CountsClassifier(weighting).fit(counts, Y).predict(counts) == Y).all()


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_the_smallest_training_sets(weighting):
    model = TextClassifier(weighting=weighting)
    assert model.fit(["a", "b"], np.eye(2)).confidence(["b"]).argmax() == 1
    assert model.fit(["a", "b", "c"], [[1], [1], [0]]).predict(["a"]).tolist() == [[1]]
    assert not model.fit(["a", "a"], np.eye(2)).has_known_words(["a"]).any()
    assert model.predict([]).shape == (0, 2)
    for texts, message in ((["a"], "at least two"), (["", "!"], "no word")):
        with pytest.raises(InputError, match=message):
            model.fit(texts, np.eye(len(texts)))


def test_predictions_and_texts_with_nothing_to_go_on(model):
    assert model.predict(QUERIES).tolist() == [[1, 0], [0, 1], [0, 1], [0, 0], [0, 0]]
    assert model.has_known_words(QUERIES).tolist() == [True, True, True, False, False]
    assert model.confidence(QUERIES)[1, 1] > 0.9
    assert (clone(model).assign(model.decision_function(QUERIES)) == model.predict(QUERIES)).all()


def test_a_result_ignores_the_other_queries(model):
    assert (np.vstack([model.confidence([query]) for query in QUERIES]) == model.confidence(QUERIES)).all()


def test_reasons_are_readable(model):
    first, second, third, *rest = model.explain(QUERIES, model.predict(QUERIES), top=9)
    assert first == {0: ["histones"]}
    assert set(second[1]) == {"release", "from", "cells", "secretion (GO:0000002)", "transport (GO:0000001)"}
    assert third == {1: ["transport (GO:0000001)"]}
    assert rest == [{}, {}]
    assert model.explain(["w1 histones release"], [[1, 0]], top=1) == [{0: ["histones"]}]


def test_scikit_learn_can_cross_validate_it():
    assert cross_val_score(TextClassifier(), TEXTS, LABELS, cv=2, scoring="f1_micro").tolist() == [1, 1]


def test_unfitted_and_bad_options():
    with pytest.raises(InputError, match="not fitted"):
        TextClassifier().predict(["a"])
    with pytest.raises(InputError, match="weighting must be"):
        TextClassifier(weighting="best").fit(TEXTS, LABELS)


RESTORE = """
import json, sys, numpy
from pmpsl_meka.core.blas import one_blas_thread
from pmpsl_meka.models.text import TextClassifier
plain, queries = json.load(sys.stdin)
model = TextClassifier.from_state({**plain, **numpy.load(sys.argv[1])})
result = [model.decision_function(queries).tolist(), model.explain(queries, model.predict(queries))]
print(json.dumps(result))
"""


@pytest.mark.parametrize(("weighting", "ontology"), [("balanced", ONTOLOGY), ("paper", None)])
def test_a_restored_model_predicts_the_same_in_another_process(tmp_path, weighting, ontology):
    model = TextClassifier(weighting=weighting, ontology=ontology).fit(TEXTS, LABELS)
    state = model.to_state()
    arrays = {name: state.pop(name) for name in list(state) if isinstance(state[name], np.ndarray)}
    np.savez(tmp_path / "arrays.npz", **arrays)
    command = [sys.executable, "-c", RESTORE, tmp_path / "arrays.npz"]
    output = subprocess.check_output(command, input=json.dumps([state, QUERIES]), text=True)
    reasons = model.explain(QUERIES, model.predict(QUERIES))
    assert output.strip() == json.dumps([model.decision_function(QUERIES).tolist(), reasons])


def test_a_damaged_state_is_refused(model):
    state = model.to_state()
    wrong = [None, 3, "x", [], [1], ["a"], {"a": 1}, {"a": ["a", [1], []]}, np.zeros(1), np.array(["a", "b"])]
    for part, value in state.items():
        for damage in [*wrong, value * np.nan] if isinstance(value, np.ndarray) else wrong:
            with pytest.raises(ValueError):
                TextClassifier.from_state(state | {part: damage})


@pytest.fixture(scope="module")
def corpus(shared):
    folder = shared / "text" / "corpus"
    proteins = read_proteins(folder / "proteins.tsv").proteins
    return build_corpus(proteins, read_abstracts(folder / "abstracts.jsonl.gz"))


@pytest.fixture(scope="module")
def counts(corpus):
    return TermCounter().count(corpus.texts).matrix


def cross_validate(model, X, Y):
    fold, scores = stratified_assignment(Y, 10, 0), np.empty(Y.shape)

    def run(test):
        scores[test] = clone(model).fit(X[~test], Y[~test]).decision_function(X[test])

    parallel_map(run, [fold == number for number in range(10)])
    return f1_score(Y, model.assign(scores), average="micro"), scores


def test_the_corpus_has_its_stated_size(corpus):
    assert corpus.labels.shape == (1639, 8)
    assert sum(len(protein.pmids) for protein in corpus.proteins) == 2721
    assert corpus.abstract_counts["peroxisome"] == 38


def test_the_papers_method_matches_the_corpus_baseline(corpus, counts):
    f, _ = cross_validate(CountsClassifier("paper"), counts, corpus.labels)
    assert f == pytest.approx(0.507, abs=0.03)


def test_the_default_is_better_and_calibrated(corpus, counts):
    f, confidence = cross_validate(CountsClassifier("balanced"), counts, corpus.labels)
    assert f >= 0.60
    for fifth in range(5):
        calls = (confidence * 5).astype(int) == fifth
        assert corpus.labels[calls].mean() == pytest.approx(confidence[calls].mean(), abs=0.1)


def test_shuffled_labels_do_no_better_than_the_common_classes(corpus, counts):
    Y = np.random.default_rng(0).permutation(corpus.labels)
    common = np.broadcast_to(Y.mean(axis=0) > 0.2, Y.shape)
    assert cross_validate(CountsClassifier("balanced"), counts, Y)[0] < f1_score(Y, common, average="micro")


def test_the_real_ontology(shared):
    ontology = read_ontology(shared / "go" / "ontology" / "go-basic_2021-12-15.obo.xz")
    assert len(ontology.terms) == 47_261 - 3_472
    counts = count_treatments(["regulation of osmotic pressure"], ontology)
    # This release has osmoregulation only as a related synonym of water homeostasis.
    assert set(counts["synonyms"].names) - set(counts["words"].names) == {"water homeostasis"}
    assert {"GO_chemical homeostasis", "GO_biological_process"} < set(counts["generalized"].names)


def test_blas_gets_its_threads_back_when_the_last_fit_ends():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    before = threads()
    first, second = one_blas_thread(), one_blas_thread()
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert threads() == {1}
    assert threads() == before
