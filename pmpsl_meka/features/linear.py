"""The default GO encoding: cross-fitted chances from logistic regression over sets of locations."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.datasets import Bools, Floats, Indices
from ..core.parallel import parallel_map
from ..core.state import State, numbers
from .encoder import GOEncoder
from .set_regression import SetModel, fit_set_model
from .terms import TermTable

_CROSS_FITS = 5
# Fully grown trees learn the noise in fine-grained chances, so these are sharpened and put on a coarse grid.
_SHARPNESS = 25.0
_GRID = 4
# The regression is a little too sure of itself; this gave the lowest Brier score on gneg and euk.
_CALIBRATION = 0.85
# A protein's process and function terms share this weight, so that a long list does not drown its components.
_OTHER_TERMS_WEIGHT = 0.7


@dataclass(eq=False)
class LinearEncoder(GOEncoder):
    """Feature i is the chance of location i. :class:`GOEncoder` explains the risk of leaking labels.

    There are two regressions: one for proteins that have a cellular-component term, and one trained without
    such terms for the rest. ``fit_transform`` encodes each fifth of the proteins with a fit on the other
    four; ``transform`` uses the mean of the five fits.

    :param seed: decides the fifths, and the order in which proteins are learned
    """

    seed: int = 0

    def probabilities(self, X: Any) -> Floats:
        return _chances(self.models_, self.known_terms(X), _CALIBRATION)

    def _learn(self, table: TermTable, labels: Bools) -> Floats:
        _, first, set_of_row = np.unique(_set_keys(labels), return_index=True, return_inverse=True)
        cases = [table.without_component(), table] if table.component.any() else [table]
        inputs = [_weighted(case) for case in cases]
        part_of_row = np.random.RandomState(self.seed % 2**32).permutation(len(table)) % _CROSS_FITS

        def fit(task: tuple[int, int]) -> SetModel:
            part, case = task
            rows = np.flatnonzero(part_of_row != part)
            return fit_set_model(inputs[case], labels[first], set_of_row, rows, (self.seed + part) % 2**32)

        fits = parallel_map(fit, [(part, case) for part in range(_CROSS_FITS) for case in range(len(cases))])
        self.models_ = [_mean(fits[case :: len(cases)]) for case in range(len(cases))]
        features = np.empty(labels.shape)
        for part in range(_CROSS_FITS):
            held_out, models = np.flatnonzero(part_of_row == part), fits[part * len(cases) :][: len(cases)]
            features[held_out] = _features(models, table[held_out])
        return features

    def _encode(self, table: TermTable) -> Floats:
        return _features(self.models_, table)

    def _support(self, table: TermTable) -> Floats:
        weights = np.stack([model.weights for model in self.models_])
        return (
            weights[_cases(table)[table.owners()], table.matrix.indices]
            * _weighted(table).data[:, np.newaxis]
        )

    def _learned(self) -> dict[str, Any]:
        sets, bias, weights = zip(*self.models_, strict=True)
        return {"sets": sets[0], "bias": np.stack(bias), "weights": np.stack(weights)}

    def _restore(self, state: State, terms: int, labels: int) -> None:
        sets, cases = numbers(state, "sets", -1, labels) > 0, 1 + int(self.vocabulary_.component.any())
        bias, weights = (
            numbers(state, "bias", cases, len(sets)),
            numbers(state, "weights", cases, terms, labels),
        )
        self.models_ = [SetModel(sets, bias[case], weights[case]) for case in range(cases)]


def _set_keys(labels: Bools) -> Any:
    packed = np.ascontiguousarray(np.packbits(labels, axis=1))
    return packed.view(f"S{packed.shape[1]}").ravel()


def _cases(table: TermTable) -> Indices:
    """The model of each protein: 1 if it has a cellular-component term, else 0."""
    return table.has_component().astype(np.intp)


def _weighted(table: TermTable) -> Any:
    is_component, owners = table.component[table.matrix.indices], table.owners()
    others = np.maximum(np.bincount(owners[~is_component], minlength=len(table)), 1)
    matrix = table.matrix.copy()
    scale = np.where(table.has_component(), _OTHER_TERMS_WEIGHT / np.sqrt(others), others**-0.25)
    matrix.data = np.where(is_component, 1.0, scale[owners])
    return matrix


def _mean(models: list[SetModel]) -> SetModel:
    sets, bias, weights = zip(*models, strict=True)
    return SetModel(sets[0], np.mean(bias, axis=0), np.mean(weights, axis=0))


def _chances(models: list[SetModel], table: TermTable, sharpness: float) -> Floats:
    X, cases = _weighted(table), _cases(table)
    chances = np.empty((len(table), models[0].sets.shape[1]))
    for case, model in enumerate(models):
        rows = np.flatnonzero(cases == case)
        chances[rows] = model.marginals(X[rows], sharpness)
    return chances


def _features(models: list[SetModel], table: TermTable) -> Floats:
    return np.round(_chances(models, table, _SHARPNESS) * _GRID) / _GRID
