from dataclasses import replace

import numpy as np
import pytest
from conftest import ANNOTATIONS, LOCATIONS
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline

import pmpsl_meka
from pmpsl_meka import Encoded, FastRAkEL, LinearEncoder, RatioEncoder
from pmpsl_meka.core.parallel import limit_cores
from pmpsl_meka.formats.tsv import write_tsv

pytestmark = pytest.mark.usefixtures("no_report")

term_sets = st.sets(st.sampled_from("abcdef"), max_size=4)
proteins = st.lists(st.tuples(term_sets, st.tuples(st.booleans(), st.booleans())), min_size=2, max_size=12)


@pytest.fixture(scope="module")
def example():
    return pmpsl_meka.load_proteins(LOCATIONS, ANNOTATIONS)[:2]


def by_definition(terms, others):
    def ratio(term, location):
        labels = [found[location] for carried, found in others if term in carried]
        return np.mean(labels) if labels else 0

    return [np.round(max((ratio(term, location) for term in terms), default=0), 2) for location in range(2)]


def test_the_papers_example():
    counts = {"a": (60, 120), "b": (10, 150), "c": (20, 200)}
    X = [[term] for term, (_, carriers) in counts.items() for _ in range(carriers)]
    Y = [[row < located] for located, carriers in counts.values() for row in range(carriers)]
    assert RatioEncoder().fit(X, Y).transform([["a", "b", "c"], ["b", "c"], ["new"]]).tolist() == [
        [0.5],
        [0.1],
        [0],
    ]


@given(proteins)
def test_ratios_follow_their_definition(rows):
    X, Y = zip(*rows, strict=True)
    assume(any(X))
    assert RatioEncoder(leave_own_out=False).fit_transform(X, Y).tolist() == [
        by_definition(x, rows) for x in X
    ]
    left_out = [by_definition(x, rows[:i] + rows[i + 1 :]) for i, x in enumerate(X)]
    assert RatioEncoder().fit_transform(X, Y).tolist() == left_out


@pytest.mark.parametrize("encoder", [RatioEncoder(), LinearEncoder()], ids=repr)
@settings(max_examples=30)
@given(rows=proteins)
def test_features_are_shares_and_ignore_the_rest_of_the_batch(encoder, rows):
    X, Y = zip(*rows, strict=True)
    assume(any(X))
    together = encoder.fit(X, Y).transform(X)
    assert ((together >= 0) & (together <= 1)).all()
    assert together.tolist() == [encoder.transform([{*x, "unseen"}])[0].tolist() for x in X]


@pytest.mark.parametrize("encoder", [RatioEncoder(), LinearEncoder()], ids=repr)
def test_a_proteins_own_label_does_not_reach_its_features(encoder, example):
    X, Y = example
    changed = Y.copy()
    changed[0] = Y[1]
    assert (Y[0] != Y[1]).any()
    before, after = encoder.fit_transform(X, Y), encoder.fit_transform(X, changed)
    assert (before[0] == after[0]).all()
    assert (before != after).any()


def test_the_cores_make_no_difference(example):
    with limit_cores(1):
        alone = LinearEncoder().fit(*example).probabilities(example[0])
    assert (alone == LinearEncoder().fit(*example).probabilities(example[0])).all()


def test_an_encoder_is_a_step_of_a_pipeline(example):
    X, Y = example
    parts = RatioEncoder(), FastRAkEL(trees=3)
    assert (
        Encoded(*parts).fit(X[50:], Y[50:]).predict(X[:50])
        == make_pipeline(*parts).fit(X[50:], Y[50:]).predict(X[:50])
    ).all()


def test_proteins_with_no_component_term_get_a_model_that_never_saw_one(example):
    X, Y = example
    stripped = [replace(p, annotations=tuple(a for a in p.annotations if a.aspect != "C")) for p in X]
    served, apart = (LinearEncoder().fit(training, Y) for training in (X, stripped))
    component = np.flatnonzero(served.vocabulary_.component)
    assert [model.weights[component].any() for model in served.models_] == [False, True, True]
    # The two draw other shortened lists to learn from, so they agree only closely.
    assert np.abs(served.probabilities(stripped) - apart.probabilities(stripped)).mean() < 0.01


@pytest.mark.parametrize(("features", "leaks"), [("linear", False), ("ratio", False), ("paper", True)])
def test_shuffled_labels_cannot_be_learned_without_a_leak(pmpsl, features, leaks):
    ids, labels = zip(*(line.split("\t") for line in LOCATIONS.read_text().splitlines()[1:]), strict=True)
    write_tsv(
        "shuffled.tsv",
        ("accession", "locations"),
        zip(ids, np.random.default_rng(0).permutation(labels), strict=True),
    )
    found = pmpsl.json(
        "evaluate", "shuffled.tsv", "--go", ANNOTATIONS, "--features", features, "--engine", "fast"
    )
    commonest = max(map(labels.count, set(labels))) / len(labels)
    assert (found["runs"][0]["metrics"]["absolute_true"] > commonest + 0.03) == leaks
    assert any("leak" in note for note in found["notes"]) == leaks


@pytest.mark.parametrize(
    ("name", "least", "least_without"), [("human", 0.69, 0.47), ("gram_negative", 0.93, 0.55)]
)
def test_accuracy_of_the_default(pmpsl, shared, name, least, least_without):
    files = (
        shared / f"go/benchmarks/{name}_locations.tsv",
        "--go",
        shared / f"go/annotations/{name}_go_2014.tsv",
    )
    (run,) = pmpsl.json("evaluate", *files, "--engine", "fast")["runs"]
    assert run["metrics"]["absolute_true"] >= least
    assert least > run["without_component"]["absolute_true"] >= least_without
    assert run["baselines"]["logistic regression"]["metrics"]["absolute_true"] > least - 0.02
