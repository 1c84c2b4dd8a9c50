from math import log

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from text_samples import OBO

from pmpsl_meka.core.errors import InputError
from pmpsl_meka.core.proteins import Protein
from pmpsl_meka.evaluation.stratify import stratified_assignment
from pmpsl_meka.features.corpus import build_corpus, with_text
from pmpsl_meka.features.text import TREATMENTS, TermCounter, count_treatments
from pmpsl_meka.features.tfidf import TfIdf
from pmpsl_meka.formats.obo import read_ontology


@pytest.fixture(scope="module")
def ontology(tmp_path_factory):
    path = tmp_path_factory.mktemp("ontology") / "go.obo"
    path.write_text(OBO)
    return read_ontology(path)


def bag(counts, row=0):
    return {name: n for name, n in zip(counts.names, counts.matrix.toarray()[row], strict=True) if n}


def added(text, ontology, treatment="synonyms"):
    """What a treatment adds to the one before it."""
    before = bag(TermCounter(TREATMENTS[TREATMENTS.index(treatment) - 1], ontology).count([text]))
    after = bag(TermCounter(treatment, ontology).count([text]))
    return {name: n - before.get(name, 0) for name, n in after.items() if n != before.get(name)}


def test_words_are_porter_stems():
    counts = TermCounter().count(["The cell's CELLS, generously binding Ca²⁺; β-actin", ""])
    assert bag(counts) == {"the": 1, "cell": 2, "s": 1, "gener": 1, "bind": 1, "ca2": 1, "β": 1, "actin": 1}
    assert bag(counts, 1) == {}


@pytest.mark.parametrize(
    ("text", "features"),
    [
        # Two of the term's synonyms have these stems, yet it is one mention.
        ("regulation of osmotic pressure", {"osmoregulation": 1}),
        ("Regulated, of\nosmotic pressures. Osmoregulation!", {"osmoregulation": 2}),
        ("nucleus nucleus cell kernel", {"nucleus": 3}),
        ("deregulation of osmotic pressure in the pronucleus", {}),
        ("regulation of osmotic pressurewave", {}),
        ("regulation of\n\nosmotic pressure", {}),
        ("sweating and salt exact handling", {}),
        ("protoplasm", {}),
    ],
    ids=["synonym", "stems", "adjacent", "start", "end", "two abstracts", "inexact", "obsolete"],
)
def test_synonyms(ontology, text, features):
    assert added(text, ontology) == features


def test_ancestors_through_several_parents_count_once_for_each_match(ontology):
    above = {"GO_homeostasis": 1, "GO_water balance": 1, "GO_process": 1}
    assert added("osmoregulation", ontology, "generalized") == above
    assert added("osmoregulation and homeostasis", ontology, "generalized") == above | {"GO_process": 2}


PIECES = ["regulation of", "osmotic pressure", "cell", "growth", "kernel", "process", "\n\n", "homeostasis"]


@settings(max_examples=40)
@given(
    st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=4)).map(" ".join), min_size=1, max_size=4)
)
def test_features_are_only_added_and_ignore_the_other_texts(ontology, texts):
    earlier = {}
    for treatment, counts in count_treatments(texts, ontology).items():
        assert list(counts.names) == sorted(set(counts.names))
        assert bag(counts) == bag(TermCounter(treatment, ontology).count(texts[:1]))
        assert all(bag(counts)[name] >= n for name, n in earlier.items())
        earlier = bag(counts)


@pytest.mark.parametrize(
    ("treatment", "texts", "message"),
    [
        ("stems", [], "one of"),
        ("synonyms", [], "ontology"),
        ("words", "a", "list"),
        ("words", [None], "list"),
    ],
)
def test_bad_counting_options(treatment, texts, message):
    with pytest.raises(InputError, match=message):
        TermCounter(treatment).count(texts)


# The first feature is in every training row, the second in one, the third in none and the fourth in two.
TRAINING = [[1, 2, 0, 1], [5, 0, 0, 3], [1, 0, 0, 0]]


def test_the_papers_tfidf_by_hand():
    tfidf = TfIdf("paper").fit(TRAINING)
    assert tfidf.columns_.tolist() == [0, 1, 3]
    assert tfidf.transform([[7, 4, 9, 2]]).toarray()[0] == pytest.approx([0, 4 * log(3), 2 * log(1.5)])


def test_balanced_tfidf_by_hand():
    rows = TfIdf("balanced").fit(TRAINING).transform([[7, 4, 9, 1], [1, 0, 1, 0]]).toarray()
    weights = np.array([0, (1 + log(4)) * log(3), log(1.5)])
    assert rows[0] == pytest.approx(weights / np.linalg.norm(weights))
    assert not rows[1].any()


@pytest.mark.parametrize("counts", [[[1, 2]], [[-1, 0, 0, 0]], [[np.nan, 0, 0, 0]], ["text"]])
def test_bad_counts(counts):
    with pytest.raises(InputError, match="counts"):
        TfIdf().fit(TRAINING).transform(counts)


ABSTRACTS = {"1": "one", "2": "two", "3": "shared", "4": "four", "5": "twice", "6": "twice"}
PROTEINS = [
    Protein("A", ("Nucleus", "cytoplasm"), pmids=("1", "2", "3", "1", "5")),
    Protein("B", ("Nucleus",), pmids=("3",)),
    Protein("C", ("golgi",), pmids=("4", "6", "9")),
    Protein("D", (), pmids=("1",)),
    Protein("E", ("golgi",)),
    Protein("F", ("golgi",), pmids=("8",)),
]


def test_a_corpus_by_hand():
    corpus = build_corpus(PROTEINS, ABSTRACTS, min_abstracts=2)
    assert [(p.accession, p.pmids) for p in corpus.proteins] == [("A", ("1", "2")), ("C", ("4",))]
    assert corpus.texts == ["one\n\ntwo", "four"]
    assert corpus.classes == ("cytoplasm", "Nucleus")
    assert corpus.labels.tolist() == [[True, True], [False, False]]
    assert corpus.notes == [
        "Proteins with no location, left out: 1.",
        "Proteins with no PubMed id, left out: 1.",
        "PubMed ids with no text among the abstracts: 2, such as 8.",
        "Proteins with none of their PubMed ids among the abstracts, left out: 1.",
        "Abstracts shared by several proteins, removed: 3.",
        "Proteins with only shared abstracts, left out: 1.",
        "Classes with under 2 abstracts, not scored: golgi (1). "
        "Proteins of those classes alone, kept as negatives: 1.",
        "Kept: proteins 2, abstracts 3, scored classes 2.",
    ]


def test_an_empty_corpus_says_why():
    with pytest.raises(InputError, match="the largest, cytoplasm, has 2"):
        build_corpus(PROTEINS, ABSTRACTS)
    with pytest.raises(InputError, match="none of their PubMed ids"):
        build_corpus(PROTEINS, {})


def test_a_query_keeps_shared_abstracts():
    assert [with_text(PROTEINS[i], ABSTRACTS).text for i in (1, 2, 5)] == ["shared", "four\n\ntwice", ""]


@settings(max_examples=50)
@given(st.lists(st.tuples(*[st.booleans()] * 3), min_size=10), st.integers(2, 10), st.integers(-5, 5))
def test_folds_share_rows_label_sets_and_the_rarest_label_evenly(rows, folds, seed):
    Y = np.array(rows)
    assignment = stratified_assignment(Y, folds, seed)
    for group in (Y[:, 0] | True, Y[:, Y.sum(axis=0).argmin()], (Y[0] == Y).all(axis=1)):
        assert np.ptp(np.bincount(assignment[group], minlength=folds)) <= 1


def test_folds_follow_the_seed():
    first, again, other = (stratified_assignment(np.ones((50, 1)), 5, seed).tolist() for seed in (0, 0, 1))
    assert first == again != other
    with pytest.raises(InputError, match="3 rows cannot be split into 4 folds"):
        stratified_assignment(np.eye(3), 4, 0)
