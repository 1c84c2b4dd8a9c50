"""Logistic regression over whole sets of locations, with one weight for each term and location.

A set's score is its own bias plus, for each of its locations, the weighted sum of the protein's terms. A
softmax over the sets seen in training then learns which locations occur together, with no more weights than
one regression for each location has. scikit-learn has no such model, and its solvers take seconds where
this takes hundredths, which matters inside every fold of a jackknife.
"""

from functools import partial
from math import factorial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..core.datasets import Bools, Floats, Indices
from ..core.jit import compiled

# AdaGrad's settings, chosen on gneg and euk. Stopping early is the only regularization.
_STEPS, _FEWEST_EPOCHS, _MOST_EPOCHS = 24_000, 4, 16
_TERM_RATE = 0.7
_BIAS_RATE = 0.1
_NEGLIGIBLE = -10.0  # a set this far below the best has a chance under 1 in 20,000
# The series of exp(x / 32), exact to rounding above _NEGLIGIBLE. Unlike exp, it runs on several sets at once.
_SERIES = tuple(32.0**-power / factorial(power) for power in range(11, -1, -1))
_LANES = 8  # rows of weights are padded to whole vectors of the processor

_kernel = partial(compiled, error_model="numpy")  # a test for division by zero would keep loops from vectors
_step = partial(_kernel, inline="always")


class SetModel(NamedTuple):
    """``sets`` is (sets, locations), ``bias`` (sets,) and ``weights`` (terms, locations)."""

    sets: Bools
    bias: Floats
    weights: Floats

    def marginals(self, sums: Floats, sharpness: float) -> Floats:
        """Each location's chance, where ``sums`` is ``X @ weights``. Sharpness favours the likeliest set."""
        return _marginals(sums, _marked(self.sets), _marked(self.sets.T), self.bias, sharpness)

    def chances(self, sums: Floats, sharpness: float, set_of_row: Indices) -> Floats:
        """The chance of one set for each row."""
        return _chances(sums, _marked(self.sets), self.bias, sharpness, set_of_row)


def fit_set_model(X: csr_array, sets: Bools, set_of_row: Indices, rows: Indices, seed: int) -> SetModel:
    """Fit on these ``rows`` of a CSR array."""
    shuffler = np.random.RandomState(seed)  # unlike Generator's, its stream never changes
    epochs = min(max(_STEPS // max(len(rows), 1), _FEWEST_EPOCHS), _MOST_EPOCHS)
    order = np.concatenate([shuffler.permutation(rows) for _ in range(epochs)])
    bias = np.log(np.bincount(set_of_row[rows], minlength=len(sets)) + 0.1)
    weights = np.zeros((X.shape[1], -(-sets.shape[1] // _LANES) * _LANES))
    cells = X.indptr.view(f"u{X.indptr.itemsize}"), X.indices.view(f"u{X.indices.itemsize}"), X.data
    _descend(cells, _marked(sets), _marked(sets.T), bias, weights, set_of_row, order)
    return SetModel(sets, bias, weights[:, : sets.shape[1]].copy())


_Sparse = tuple[Indices, Indices, Floats]
_Marked = tuple[Indices, Indices]


def _marked(table: Bools) -> _Marked:
    """Where each row's marks start, and their columns."""
    return np.r_[0, table.sum(axis=1).cumsum()].astype(np.uintp), np.nonzero(table)[1].astype(np.uintp)


@_step
def _sum_marked(values: Floats, marked: _Marked, out: Floats) -> None:
    starts, columns = marked
    for row in range(len(starts) - 1):
        total = 0.0
        for cell in range(starts[row], starts[row + 1]):
            total += values[columns[cell]]
        out[row] = total


@_step
def _set_chances(sums: Floats, members: _Marked, bias: Floats, sharpness: float, out: Floats) -> None:
    _sum_marked(sums, members, out)
    best, total = -np.inf, 0.0
    for group in range(len(out)):
        out[group] += bias[group]
        best = max(best, out[group])
    for group in range(len(out)):
        gap, odds = (out[group] - best) * sharpness, 0.0
        for factor in _SERIES:
            odds = odds * gap + factor
        out[group] = odds**32 if gap > _NEGLIGIBLE else 0.0
    for group in range(len(out)):
        total += out[group]
    for group in range(len(out)):
        out[group] /= total


@_kernel
def _marginals(sums: Floats, members: _Marked, owners: _Marked, bias: Floats, sharpness: float) -> Floats:
    marginals, chances = np.empty(sums.shape), np.empty(len(bias))
    for row in range(len(sums)):
        _set_chances(sums[row], members, bias, sharpness, chances)
        _sum_marked(chances, owners, marginals[row])
    return marginals


@_kernel
def _chances(sums: Floats, members: _Marked, bias: Floats, sharpness: float, set_of_row: Indices) -> Floats:
    found, chances = np.empty(len(sums)), np.empty(len(bias))
    for row in range(len(sums)):
        _set_chances(sums[row], members, bias, sharpness, chances)
        found[row] = chances[set_of_row[row]]
    return found


@_kernel
def _descend(
    X: _Sparse,
    members: _Marked,
    owners: _Marked,
    bias: Floats,
    weights: Floats,
    set_of_row: Indices,
    order: Indices,
) -> None:
    starts, terms, values = X
    term_history, bias_history = np.ones(len(weights)), np.ones(len(bias))
    errors, sums, gradient = np.empty(len(bias)), np.empty(weights.shape[1]), np.zeros(weights.shape[1])
    for row in order:
        sums[:] = 0.0
        for cell in range(starts[row], starts[row + 1]):
            term, value = terms[cell], values[cell]
            for location in range(len(sums)):
                sums[location] += value * weights[term, location]
        _set_chances(sums, members, bias, 1.0, errors)
        errors[set_of_row[row]] -= 1.0
        for group in range(len(bias)):
            bias_history[group] += errors[group] ** 2
            bias[group] -= _BIAS_RATE * errors[group] / np.sqrt(bias_history[group])
        _sum_marked(errors, owners, gradient)
        size = 0.0
        for location in range(len(gradient)):
            size += gradient[location] ** 2
        for cell in range(starts[row], starts[row + 1]):
            term = terms[cell]
            term_history[term] += size * values[cell] ** 2
            step = _TERM_RATE * values[cell] / np.sqrt(term_history[term])
            for location in range(len(gradient)):
                weights[term, location] -= step * gradient[location]
