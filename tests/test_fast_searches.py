"""The grid's rough costs never change a split: it grows the very trees that sorting grows."""

from unittest.mock import patch

import numpy as np
import pytest
from fast_tables import make_table
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit
from numpy.testing import assert_array_equal

from pmpsl_meka.core import limits
from pmpsl_meka.core.datasets import Features
from pmpsl_meka.models.fast import FastRAkEL
from pmpsl_meka.models.fast.costs import LOG_SPREAD, rough_log
from pmpsl_meka.models.fast.grid import Grid
from pmpsl_meka.models.fast.lanes import LANES, load, store
from pmpsl_meka.models.fast.table import CodedTable


def by_sorting():
    return patch.object(Grid, "sized", return_value=None)


def test_the_rough_logarithm_keeps_its_bound_for_every_weight():
    @njit
    def fill(weights, logs):
        for start in range(0, len(weights), LANES):
            store(logs, start, rough_log(load(weights, start)))

    weights = np.arange(limits.MAX_ROWS + 2048, dtype=np.int32)
    logs = np.empty(len(weights), np.float32)
    fill(weights, logs)
    assert LOG_SPREAD / 2 < np.ptp(logs[1:] - np.log2(weights[1:])) < LOG_SPREAD
    assert 0 <= logs.min() < logs.max() < 150


@st.composite
def coarse_problems(draw):
    """Up to all the values and features that a grid takes, and to several hundred classes."""
    rows, labels = draw(st.sampled_from([30, 300, 3000])), draw(st.sampled_from([1, 3, 10]))
    columns = ["continuous"] * draw(st.sampled_from([1, 2, 7, 20, 255]))
    noise, repeats = draw(st.sampled_from([0.2, 5.0])), draw(st.sampled_from([0, rows]))
    X, Y = make_table(draw(st.integers(0, 2**32)), rows, labels, columns, noise=noise, repeats=repeats)
    Y[2], Y[3] = True, False
    values = draw(st.sampled_from([2, 5, 60, 256]))
    X = np.floor((X - X.min()) / np.ptp(X) * values).clip(0, values - 1)
    assert Grid.sized(CodedTable.of(Features.of(X)), 2**labels)
    return X, Y, FastRAkEL(k=labels, m=1, trees=2, seed=draw(st.integers(0, 1000)))


@settings(max_examples=60)
@given(coarse_problems())
def test_a_fit_has_the_trees_of_sorting(problem):
    X, Y, model = problem
    found = model.fit(X, Y).to_state()
    with by_sorting():
        for name, expected in model.fit(X, Y).to_state().items():
            assert_array_equal(found[name], expected)


@settings(max_examples=40)
@given(coarse_problems(), st.sampled_from([1, 1, 7]), st.integers(2, 200))
def test_a_node_that_outlasts_many_folds_is_that_of_a_fresh_tree(problem, stride, count):
    X, Y, model = problem
    rows = np.arange(len(X) // 3, len(X), stride)[:count]
    ((_, lasted),), ((_, fresh),) = (model.jackknife(X, Y, folds).last_trees() for folds in (rows, rows[-1:]))
    for one, other in zip(lasted, fresh, strict=True):
        assert_array_equal(np.concatenate(one), np.concatenate(other))


@pytest.mark.parametrize(("features", "values"), [(256, 2), (1, 257)])
def test_more_features_or_values_than_a_byte_holds_are_sorted(features, values):
    table = CodedTable.of(Features.of(np.tile(np.arange(values, dtype=float)[:, None], features)))
    assert Grid.sized(table, 2) is None
