"""Logistic regression over whole sets of locations, with one weight for each term and location.

A set's score is its own bias plus, for each of its locations, the weighted sum of the protein's terms. A
softmax over the sets seen in training then learns which locations occur together, with no more weights than
one regression for each location has. scikit-learn has no such model, and its solvers take seconds where
this takes hundredths, which matters inside every fold of a jackknife.
"""

from typing import Any, NamedTuple

import numpy as np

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

    def marginals(self, X: Any, sharpness: float = 1.0) -> Floats:
        """Each location's chance for the rows of a CSR array. Sharpness above 1 favours the likeliest set."""
        return _marginals(_parts(X), _members(self.sets), self.bias, self.weights, sharpness)


def fit_set_model(X: Any, sets: Bools, set_of_row: Indices, rows: Indices, seed: int) -> SetModel:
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


def _parts(X: Any) -> _Sparse:
    return X.indptr.astype(np.uintp), X.indices.astype(np.uintp), X.data


def _members(sets: Bools) -> _Members:
    """Each (set, location) pair of the table."""
    owners, locations = np.nonzero(sets)
    return owners.astype(np.uintp), locations.astype(np.uintp)


@compiled
def _set_chances(
    X: _Sparse,
    row: int,
    members: _Members,
    bias: Floats,
    weights: Floats,
    sharpness: float,
    sums: Floats,
    out: Floats,
) -> None:
    starts, terms, values = X
    sums[:] = 0.0
    for cell in range(starts[row], starts[row + 1]):
        for location in range(len(sums)):
            sums[location] += values[cell] * weights[terms[cell], location]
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
def _marginals(X: _Sparse, members: _Members, bias: Floats, weights: Floats, sharpness: float) -> Floats:
    marginals, chances = np.empty((len(X[0]) - 1, weights.shape[1])), np.empty(len(bias))
    for row in range(len(marginals)):
        _set_chances(X, row, members, bias, weights, sharpness, marginals[row], chances)
        _sum_by_location(chances, members, marginals[row])
    return marginals


@compiled
def _descend(
    X: _Sparse, members: _Members, bias: Floats, weights: Floats, set_of_row: Indices, order: Indices
) -> None:
    starts, terms, values = X
    term_history, bias_history = np.ones(len(weights)), np.ones(len(bias))
    errors, gradient = np.empty(len(bias)), np.empty(weights.shape[1])
    for row in order:
        _set_chances(X, row, members, bias, weights, 1.0, gradient, errors)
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
