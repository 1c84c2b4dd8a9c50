"""The jackknife's shortcuts beside refitting, and beside the authors' predictions."""

import numpy as np
import pytest
from fast_tables import make_table, other_forms, problems, refitted
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from pmpsl_meka.core.errors import InputError
from pmpsl_meka.core.parallel import parallel_map
from pmpsl_meka.models.fast import FastRAkEL
from pmpsl_meka.paper.benchmarks import benchmark

RESULT_FILES = {"gneg": range(2, 9), "human": (2, 9, 14), "animal": (3, 8, 20), "euk": (5, 8, 22)}


PROBLEMS = problems(rows=st.integers(4, 40) | st.integers(150, 600), trees=st.integers(1, 4))


@pytest.mark.parametrize("kind", [PROBLEMS, other_forms(PROBLEMS)], ids=["dense numbers", "other forms"])
@settings(max_examples=60)
@given(data=st.data())
def test_it_equals_refitting(kind, data):
    X, Y, options = data.draw(kind)
    Y[2], Y[3] = True, False
    first = data.draw(st.integers(0, len(X) - 1))
    rows = np.arange(first, len(X), data.draw(st.sampled_from([1, 1, 3, 70])))[:60]
    model = FastRAkEL(**options)
    assert_array_equal(model.leave_one_out(X, Y, rows), refitted(model, X, Y, rows))


@pytest.mark.parametrize("kind", ["binary", "few values", "two decimals", "continuous"])
@pytest.mark.parametrize("noise", [0.25, 1.0])
def test_single_trees_over_many_folds(kind, noise):
    """Rows that are like no others get votes that change with almost any change in the tree."""
    X, Y = make_table(8, 900, 3, [kind] * 6, noise=noise)
    rows = np.arange(300, 500)
    X[rows] = np.random.default_rng(0).permuted(X[rows], axis=0)
    model = FastRAkEL(k=2, m=3, trees=1)
    assert_array_equal(model.leave_one_out(X, Y, rows), refitted(model, X, Y, rows))


def test_batches_on_threads_equal_one_batch():
    X, Y = make_table(9, 300, 4, ["two decimals"] * 4)
    model = FastRAkEL(k=3, m=2, trees=30)
    batches = parallel_map(lambda rows: model.leave_one_out(X, Y, rows), np.array_split(np.arange(300), 7))
    assert_array_equal(np.concatenate(batches), model.leave_one_out(X, Y, range(300)))


def test_a_fold_with_one_class_is_named():
    X, Y = [[0.0], [1.0], [2.0], [3.0]], [[0], [0], [1], [0]]
    assert FastRAkEL().leave_one_out(X, Y, [0, 1]).shape == (2, 1)
    with pytest.raises(InputError, match=r"all rows but row 3 .* unary class"):
        FastRAkEL().leave_one_out(X, Y, [1, 2])


@pytest.mark.parametrize("rows", [[1, 0], [1, 1], [-1], [4], [0.5], [[0, 1]], [True, False]])
def test_rows_must_ascend_within_the_table(rows):
    with pytest.raises(InputError, match="ascending whole numbers from 0 to 3"):
        FastRAkEL().leave_one_out(*make_table(0, 4, 2, ["binary"]), rows)


@pytest.mark.parametrize(("name", "k"), [(name, k) for name, ks in RESULT_FILES.items() for k in ks])
def test_the_authors_predictions(paper_data, name, k):
    """The sample is the run of rows in which the authors' predictions are most often wrong."""
    data, authors = benchmark(name).load(), benchmark(name).authors_predictions(k).predicted
    wrong = (authors != data.labels).any(axis=1)
    rows = np.arange(40) + np.convolve(wrong, np.ones(40), "valid").argmax()
    model = FastRAkEL(k=k, m=10)
    assert_array_equal(model.assign(model.leave_one_out(data.features, data.labels, rows)), authors[rows])
