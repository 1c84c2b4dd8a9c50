"""Logistic regression over whole sets of locations, with one weight for each term and location.

A set's score is its own bias plus, for each of its locations, the weighted sum of the protein's terms. A
softmax over the sets seen in training then learns which locations occur together, with no more weights than
one regression for each location has. scikit-learn has no such model, and its solvers take seconds where
this takes hundredths, which matters inside every fold of a jackknife.
"""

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


class SetModel(NamedTuple):
    """``sets`` is (sets, locations), ``bias`` (sets,) and ``weights`` (terms, locations)."""

    sets: Bools
    bias: Floats
    weights: Floats

    def marginals(self, sums: Floats, sharpness: float) -> Floats:
        """Each location's chance, where ``sums`` is ``X @ weights``. Sharpness favours the likeliest set."""
        return _marginals(sums, _members(self.sets), self.bias, sharpness)

    def chances(self, sums: Floats, sharpness: float, set_of_row: Indices) -> Floats:
        """The chance of one set for each row."""
        return _chances(sums, _members(self.sets), self.bias, sharpness, set_of_row)


def fit_set_model(X: csr_array, sets: Bools, set_of_row: Indices, rows: Indices, seed: int) -> SetModel:
    """Fit on these ``rows`` of a CSR array."""
    shuffler = np.random.RandomState(seed)  # unlike Generator's, its stream never changes
    epochs = min(max(_STEPS // max(len(rows), 1), _FEWEST_EPOCHS), _MOST_EPOCHS)
    order = np.concatenate([shuffler.permutation(rows) for _ in range(epochs)])
    bias = np.log(np.bincount(set_of_row[rows], minlength=len(sets)) + 0.1)
    weights = np.zeros((X.shape[1], sets.shape[1]))
    _descend(_parts(X), _members(sets), bias, weights, set_of_row, order)
    return SetModel(sets, bias, weights)


_Sparse = tuple[Indices, Indices, Floats]
_Members = tuple[Indices, Indices]


def _parts(X: csr_array) -> _Sparse:
    return X.indptr.astype(np.uintp), X.indices.astype(np.uintp), X.data


def _members(sets: Bools) -> _Members:
    """Each (set, location) pair of the table."""
    owners, locations = np.nonzero(sets)
    return owners.astype(np.uintp), locations.astype(np.uintp)


@compiled
def _set_chances(sums: Floats, members: _Members, bias: Floats, sharpness: float, out: Floats) -> None:
    for group in range(len(out)):
        out[group] = bias[group]
    for pair in range(len(members[0])):
        out[members[0][pair]] += sums[members[1][pair]]
    best, total = out.max(), 0.0
    for group in range(len(out)):
        gap = (out[group] - best) * sharpness
        out[group] = np.exp(gap) if gap > _NEGLIGIBLE else 0.0
        total += out[group]
    for group in range(len(out)):
        out[group] /= total


@compiled
def _sum_by_location(by_set: Floats, members: _Members, out: Floats) -> None:
    out[:] = 0.0
    for pair in range(len(members[0])):
        out[members[1][pair]] += by_set[members[0][pair]]


@compiled
def _marginals(sums: Floats, members: _Members, bias: Floats, sharpness: float) -> Floats:
    marginals, chances = np.empty(sums.shape), np.empty(len(bias))
    for row in range(len(sums)):
        _set_chances(sums[row], members, bias, sharpness, chances)
        _sum_by_location(chances, members, marginals[row])
    return marginals


@compiled
def _chances(sums: Floats, members: _Members, bias: Floats, sharpness: float, set_of_row: Indices) -> Floats:
    found, chances = np.empty(len(sums)), np.empty(len(bias))
    for row in range(len(sums)):
        _set_chances(sums[row], members, bias, sharpness, chances)
        found[row] = chances[set_of_row[row]]
    return found


@compiled
def _descend(
    X: _Sparse, members: _Members, bias: Floats, weights: Floats, set_of_row: Indices, order: Indices
) -> None:
    starts, terms, values = X
    term_history, bias_history = np.ones(len(weights)), np.ones(len(bias))
    errors, sums, gradient = np.empty(len(bias)), np.empty(weights.shape[1]), np.empty(weights.shape[1])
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
        _sum_by_location(errors, members, gradient)
        size = 0.0
        for location in range(len(gradient)):
            size += gradient[location] ** 2
        for cell in range(starts[row], starts[row + 1]):
            term = terms[cell]
            term_history[term] += size * values[cell] ** 2
            step = _TERM_RATE * values[cell] / np.sqrt(term_history[term])
            for location in range(len(gradient)):
                weights[term, location] -= step * gradient[location]
