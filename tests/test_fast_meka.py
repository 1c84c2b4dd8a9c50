"""The fast engine's votes beside real Meka's."""

import numpy as np
import pytest
from fast_tables import COLUMNS, make_table, other_forms, problems, refitted
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from pmpsl_meka.core.datasets import Features
from pmpsl_meka.core.errors import InputError, MekaError
from pmpsl_meka.formats.arff import read_arff
from pmpsl_meka.models.fast import FastRAkEL
from pmpsl_meka.models.meka import MekaRAkEL
from pmpsl_meka.models.verification import check_fit, check_jackknife


def assert_same_votes(X, Y, queries=None, **options):
    if queries is None:  # The rows themselves, rows mixed from their values, and points on the thresholds.
        mixed = np.random.default_rng(0).permuted(X[:100], axis=0)
        queries = np.concatenate([X[:100], mixed, (X[:100] + mixed) / 2])
    meka, fast = MekaRAkEL(**options).fit(X, Y), FastRAkEL(**options).fit(X, Y)
    assert_array_equal(fast.decision_function(queries), meka.decision_function(queries))
    check_fit(fast, meka, Features.of(X), "a test")


@settings(max_examples=150)
@given(problems(rows=st.integers(2, 12) | st.integers(13, 300), trees=st.integers(1, 6)))
def test_generated_tables(problem):
    X, Y, options = problem
    assert_same_votes(X, Y, **options)


@settings(max_examples=150)
@given(other_forms(problems(rows=st.integers(2, 12) | st.integers(13, 300), trees=st.integers(1, 4))))
def test_sparse_rows_and_nominal_features(problem):
    X, Y, options = problem
    mixed = Features(np.random.default_rng(0).permuted(X.dense()[:100], axis=0), X.columns)
    assert_same_votes(X, Y, X[:100].followed_by(mixed), **options)


@settings(max_examples=40)
@given(other_forms(problems(rows=st.integers(5, 40), trees=st.integers(1, 2))), st.integers(0, 40))
def test_jackknife_of_sparse_rows_and_nominal_features(problem, row):
    X, Y, options = problem
    Y[2], Y[3] = True, False
    check_jackknife(FastRAkEL(**options), X, Y, [row % len(X)], "a test")


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("go/mulan/VirusGO-train.arff.gz", 6),
        ("meka/mulan/medical.arff.gz", -45),
        ("meka/mulan/flags.arff", 7),
    ],
)
def test_mulans_sets(shared, name, labels):
    data = read_arff(shared / name, labels)
    assert_same_votes(data.features[::2], data.labels[::2], data.features[1::2], k=6, m=2, trees=3)


@pytest.mark.parametrize("kind", COLUMNS)
@pytest.mark.parametrize("features", [1, 5])
def test_each_kind_of_feature(kind, features):
    assert_same_votes(*make_table(1, 120, 4, [kind] * features, repeats=30), k=3, m=2, trees=4)


@pytest.mark.parametrize(("rows", "labels"), [(2, 1), (2, 3), (3, 1), (49, 1)])
def test_tiny_tables_with_whole_forests(rows, labels):
    assert_same_votes(*make_table(2, rows, labels, ["continuous", "binary"]))


def test_hundreds_of_label_sets_most_of_which_occur_once():
    X, Y = make_table(3, 700, 12, ["few values", "two decimals", "continuous"] * 2, density=0.4)
    assert len(np.unique(Y, axis=0)) > 500
    assert_same_votes(X, Y, k=12, m=1, trees=4)


def test_more_rows_than_weka_caches_logarithms_for():
    assert_same_votes(*make_table(4, 12_000, 2, ["continuous", "two decimals"], noise=0.25), m=1, trees=2)


def test_the_seed_wraps_around_as_a_java_int():
    assert_same_votes(*make_table(5, 60, 3, ["continuous"] * 3, noise=2), m=1, trees=3, seed=2**31 - 2)


def test_infinite_and_huge_values_can_be_predicted():
    X, Y = make_table(6, 60, 3, ["continuous"] * 2)
    assert_same_votes(X, Y, np.array([[np.inf, -np.inf], [-1e300, 1e300]]), m=1, trees=5)


@pytest.mark.parametrize(("name", "trees"), [("Music.arff", 100), ("Yeast.arff.gz", 10)])
def test_mekas_own_sets(shared, name, trees):
    data = read_arff(shared / "arff" / name)
    train, test = data[: len(data) * 2 // 3], data[len(data) * 2 // 3 :]
    assert_same_votes(train.features, train.labels, test.features, k=4, m=3, trees=trees)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", ["constant", "binary"])
def test_jackknife_folds_whose_classes_differ_in_number_and_order(kind, seed):
    """With 13 classes the hash table doubles, so holding out a class's only row reorders the others.

    The features tell few rows apart, so classes tie and their order decides.
    """
    X, _ = make_table(seed, 16, 1, [kind])
    Y = (np.array([*range(1, 14), 1, 2, 3])[:, None] * 37 >> np.arange(9)) & 1
    options = {"k": 9, "m": 1, "trees": 1, "seed": seed}
    expected = refitted(MekaRAkEL(**options), X, Y, range(16))
    assert_array_equal(FastRAkEL(**options).leave_one_out(X, Y, np.arange(16)), expected)


def test_a_subset_with_one_class_is_refused_as_meka_refuses_it():
    X, Y = [[0.0], [1.0], [2.0]], [[1, 0], [1, 1], [1, 0]]
    with pytest.raises((MekaError, InputError), match="unary class"):
        MekaRAkEL(k=1).fit(X, Y)
    with pytest.raises(InputError, match=r"all training rows .* subset of labels 1, .* unary class"):
        FastRAkEL(k=1).fit(X, Y)
