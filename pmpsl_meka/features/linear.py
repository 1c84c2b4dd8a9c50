"""The default GO encoding: cross-fitted chances from logistic regression over sets of locations."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
from scipy.sparse import csr_array, vstack

from ..core.datasets import Bools, Floats, Indices
from ..core.errors import InputError
from ..core.parallel import parallel_map
from ..core.state import State, numbers, require
from .encoder import GOEncoder
from .glossary import sizes
from .set_calibration import KNOTS, HeldOut, best_sharpness, shares_right
from .set_regression import SetModel, fit_set_model
from .term_weights import STATED, FirstWeights, Inputs, TermWeights
from .terms import TermTable
from .vocabulary import Vocabulary

_CROSS_FITS = 5
# This share of the proteins is learned again with few terms, so that no term leans on its usual company.
_SHORTENED = 0.25
# Fully grown trees learn the noise in fine-grained chances, so these are sharpened and put on a coarse grid.
_SHARPNESS = 25.0
_GRID = 4
_BLOCK = 4000  # rows that are read at once, since their ancestors take much room
_CALIBRATION_ROWS = 800  # of each fifth
_FIRST_CALIBRATION = 0.85  # of every model of format version 1
# A term is a reason for a location if it alone multiplies the location's odds by this much.
_LEAST_ODDS_RATIO = 1.1

#: Some rows, their case, its regression, and their sums in it.
_Part = tuple[Indices, int, SetModel, Floats]


@dataclass(eq=False, repr=False)
class LinearEncoder(GOEncoder):
    """Feature i is the chance of location i. :class:`Evidence` explains the risk of leaking labels.

    A term counts with its ancestors. Proteins with no cellular-component term have a regression of their own,
    trained without such terms. ``fit_transform`` encodes each fifth of the proteins with a fit on the other
    four; ``transform`` uses the mean of the five fits. Proteins with one sequence share a fifth.

    :param seed: decides the fifths, and the order in which proteins are learned
    """

    seed: int = 0

    def fit_transform(self, X: object, y: object) -> Floats:
        return _on_grid(_marginals(self._cross_fit(X, y), np.full(len(self.models_), _SHARPNESS)))

    def cross_fitted_chances(self, X: object, y: object, folds: Indices | None = None) -> Floats:
        """Fit, and give what :meth:`probabilities` would if each protein's fifth had been left out.

        ``folds`` has each protein's fifth, from 0 to 4, in place of random ones.
        """
        return _marginals(self._cross_fit(X, y, folds), self.calibration_)

    def transform(self, X: object) -> Floats:
        return _on_grid(_marginals(self._judged(X), np.full(len(self.models_), _SHARPNESS)))

    def probabilities(self, X: object) -> Floats:
        return _marginals(self._judged(X), self.calibration_)

    def certainty(self, X: object, called: Bools) -> Floats:
        """A set of locations that no training protein has gets 0."""
        parts, sets = self._judged(X), self.models_[0].sets
        if np.shape(called) != (shape := (sum(len(rows) for rows, *_ in parts), sets.shape[1])):
            raise InputError(f"the calls must have the shape {shape}, not {np.shape(called)}")
        position = {key: at for at, key in enumerate(_set_keys(sets).tolist())}
        chosen = np.array([position.get(key, -1) for key in _set_keys(called).tolist()], dtype=np.intp)
        chances = np.empty(len(chosen))
        for rows, case, model, sums in parts:
            found = model.chances(sums, self.calibration_[case], chosen[rows])
            chances[rows] = np.interp(found, KNOTS, self.right_[case])
        return chances * (chosen >= 0)

    def _judged(self, X: object) -> list[_Part]:
        self.require_fitted()
        return self._judged_by(self.term_weights_, self.prepare(X))

    @lru_cache(maxsize=2)  # noqa: B019 (a call needs the same rows' features, chances and certainty)
    def _judged_by(self, weights: TermWeights | FirstWeights, table: TermTable) -> list[_Part]:
        stated = weights.vocabulary.read(table)

        def block(start: int) -> list[_Part]:
            parts = self._parts(weights.inputs(stated[start : start + _BLOCK]))
            return [(start + rows, case, model, sums) for rows, case, model, sums in parts]

        return [part for parts in parallel_map(block, range(0, max(len(table), 1), _BLOCK)) for part in parts]

    def _parts(self, inputs: Inputs) -> list[_Part]:
        return [
            (rows := np.flatnonzero(inputs.cases == case), case, model, inputs.values[rows] @ model.weights)
            for case, model in enumerate(self.models_)
        ]

    def _cross_fit(self, X: object, y: object, folds: Indices | None = None) -> list[_Part]:
        """Fit, and give each row to the regression of its case that did not see it."""
        table = self.prepare(X)
        stated, labels = self._start_fit(table, y, Vocabulary.of(table, ancestors=True))
        weights = TermWeights.of(self.vocabulary_, stated)
        short = weights.few_terms(stated, self.seed % 2**32)
        lessons, case_of_row = weights.lessons(vstack([stated, short], format="csr"))
        _, first, set_of_row = np.unique(_set_keys(labels), return_index=True, return_inverse=True)
        part_of_row = _fifths(table.twins, self.seed) if folds is None else np.asarray(folds)
        if part_of_row.shape != (len(table),) or not np.isin(part_of_row, range(_CROSS_FITS)).all():
            raise InputError(f"folds must have a number from 0 to {_CROSS_FITS - 1} for each protein")

        def fit(task: tuple[int, int]) -> tuple[HeldOut, _Part]:
            case, part = task
            rows, seed = np.flatnonzero(part_of_row != part), (self.seed + part) % 2**32
            if case != STATED:
                again = rows[np.random.RandomState(seed).random_sample(len(rows)) < _SHORTENED]
                rows = np.concatenate([rows, len(table) + again[sizes(short)[again] > 0]])
            model = fit_set_model(lessons[case], labels[first], np.tile(set_of_row, 2), rows, seed)
            rows = np.flatnonzero(part_of_row == part)
            sums, own = lessons[case][rows] @ model.weights, case_of_row[rows] == case
            sample = slice(None, None, len(rows) // _CALIBRATION_ROWS + 1)
            return HeldOut(model, sums[sample], set_of_row[rows[sample]]), (rows[own], case, model, sums[own])

        held, parts = zip(
            *parallel_map(fit, list(product(range(weights.cases), range(_CROSS_FITS)))), strict=True
        )
        by_case = [held[start : start + _CROSS_FITS] for start in range(0, len(held), _CROSS_FITS)]
        self.term_weights_: TermWeights | FirstWeights = weights
        self.models_ = [_mean([each.model for each in fifths]) for fifths in by_case]
        self.calibration_ = np.array(parallel_map(best_sharpness, by_case))
        self.right_ = np.array(list(map(shares_right, by_case, self.calibration_, strict=True)))
        return list(parts)

    def _support(self, stated: csr_array) -> Floats:
        inputs, count = self.term_weights_.inputs(stated), len(self.models_)
        no_terms = Inputs(csr_array((count, inputs.values.shape[1])), np.arange(count))
        prior = np.maximum(_marginals(self._parts(no_terms), self.calibration_), self.shares_)
        least = _LEAST_ODDS_RATIO * prior / (_LEAST_ODDS_RATIO * prior + 1 - prior)
        chances = _marginals(self._parts(inputs), self.calibration_)
        return chances * (chances >= least[inputs.cases])

    def _learned(self) -> State:
        sets, bias, weights = zip(*self.models_, strict=True)
        state = {"sets": sets[0], "bias": np.stack(bias), "weights": np.stack(weights)}
        if isinstance(self.term_weights_, TermWeights):
            state |= {
                "rarity": self.term_weights_.rarity,
                "calibration": self.calibration_,
                "right": self.right_,
            }
        return state

    def _restore(self, state: State, labels: int) -> None:
        vocabulary, width = self.vocabulary_, len(self.vocabulary_.terms)
        if vocabulary.literal:
            self.calibration_ = np.full(1 + int(vocabulary.component.any()), _FIRST_CALIBRATION)
            self.term_weights_ = FirstWeights(vocabulary)
            self.right_ = np.tile(KNOTS, (len(self.calibration_), 1))
        else:
            self.calibration_ = numbers(state, "calibration", -1)
            require(len(self.calibration_) <= STATED + 1 and self.calibration_.min() > 0, "calibration")
            self.term_weights_ = TermWeights(
                vocabulary, numbers(state, "rarity", width), len(self.calibration_)
            )
            self.right_ = numbers(state, "right", len(self.calibration_), len(KNOTS)).clip(0, 1)
            width = self.term_weights_.width
        sets, cases = numbers(state, "sets", -1, labels) > 0, len(self.calibration_)
        bias, weights = (
            numbers(state, "bias", cases, len(sets)),
            numbers(state, "weights", cases, width, labels),
        )
        self.models_ = [SetModel(sets, bias[case], weights[case]) for case in range(cases)]


def _fifths(twins: Indices, seed: int) -> Indices:
    families, family_of_row = np.unique(twins, return_inverse=True)
    return np.random.RandomState(seed % 2**32).permutation(len(families))[family_of_row] % _CROSS_FITS


def _set_keys(labels: Bools) -> np.ndarray:
    packed = np.ascontiguousarray(np.packbits(np.asarray(labels, dtype=bool), axis=1))
    return packed.view(f"S{packed.shape[1]}").ravel()


def _mean(models: Sequence[SetModel]) -> SetModel:
    sets, bias, weights = zip(*models, strict=True)
    return SetModel(sets[0], np.mean(bias, axis=0), np.mean(weights, axis=0))


def _marginals(parts: list[_Part], sharpness: Floats) -> Floats:
    chances = np.empty((sum(len(rows) for rows, *_ in parts), parts[0][2].sets.shape[1]))
    for rows, case, model, sums in parts:
        chances[rows] = model.marginals(sums, sharpness[case])
    return np.minimum(chances, 1)  # a sum of rounded shares can pass 1


def _on_grid(chances: Floats) -> Floats:
    return np.round(chances * _GRID) / _GRID
