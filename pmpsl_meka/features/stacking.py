"""Turning held-out chances into calibrated chances of whole sets of locations, and those into features."""

import threading
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np
from scipy.special import logit, softmax

from ..core import limits
from ..core.blas import one_blas_thread
from ..core.datasets import Bools, Floats, Indices
from ..core.errors import InputError
from ..core.state import State, numbers, require
from .evidence import Evidence
from .homology import relatives

CROSS_FITS = 5

# Chances nearer to 0 or 1 than this say no more than it does.
_SUREST = 1e-3
# How many proteins' worth of belief holds a stack to its start.
_PULL = 4.0
# Fully grown trees learn the noise in fine chances, so features are sharpened and put on a coarse grid.
_SHARPNESS, _GRID = 100.0, 4
# A call is worth more for a rare location, by this power of its share, or those would seldom be called.
_RARITY, _RAREST = 0.4, 0.01
# Yet a call must hold a location this near to the likeliest, since a much likelier one would be added to it.
_MARGIN = 0.09

_searching = threading.Lock()


class Stack(NamedTuple):
    """A softmax over sets of locations, each scored by its ``bias`` and by a sum for each of its locations.

    ``weights`` takes the log odds and the chances from one or more sources to those sums.
    """

    weights: Floats
    bias: Floats

    @classmethod
    def start(cls, sources: int, sets: Bools) -> "Stack":
        """Before any learning, it takes the mean of its sources' log odds."""
        own = np.tile(np.eye(sets.shape[1]) / sources, (sources, 1))
        return cls(np.vstack([own, np.zeros_like(own)]), np.zeros(len(sets)))

    @classmethod
    def fit(cls, chances: Sequence[Floats], sets: Bools, set_of_row: Indices) -> "Stack":
        from scipy.optimize import minimize

        start, rows = cls.start(len(chances), sets), np.flatnonzero(set_of_row >= 0)
        X, members = _inputs(chances)[rows].astype(np.float32), sets.astype(np.float32)
        right = np.arange(len(rows)), set_of_row[rows]
        # Steps of like effect for all parameters spare the solver most of its iterations.
        scale = 1 / np.sqrt(_PULL + 0.1 * np.r_[np.outer(X.var(axis=0), members[right[1]].sum(0)).ravel(),
                                                np.bincount(right[1], minlength=len(sets)) * 10])  # fmt: skip
        middle = X.mean(axis=0)
        X -= middle
        first = start.bias + middle @ start.weights @ members.T

        def moved(steps: Floats) -> "Stack":
            weights, bias = np.split(steps * scale, [start.weights.size])
            return cls(start.weights + weights.reshape(start.weights.shape), first + bias)

        def loss(steps: Floats) -> tuple[float, Floats]:
            weights, bias = (part.astype(np.float32) for part in moved(steps))
            errors = softmax(X @ weights @ members.T + bias, axis=1)
            value = -np.log(errors[right] + 1e-30).sum(dtype=float) + _PULL / 2 * ((steps * scale) ** 2).sum()
            errors[right] -= 1
            slope = np.r_[(X.T @ (errors @ members)).ravel(), errors.sum(axis=0, dtype=float)]
            return value, (slope + _PULL * steps * scale) * scale

        with one_blas_thread():
            found = minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options={"ftol": 1e-5})
        weights, bias = moved(found.x)
        return cls(weights, bias - middle @ weights @ members.T)

    def set_chances(self, chances: Sequence[Floats], sets: Bools) -> Floats:
        return softmax(_inputs(chances) @ self.weights @ sets.T + self.bias, axis=1)

    @classmethod
    def from_state(cls, state: State, sources: int, sets: Bools) -> "Stack":
        labels = sets.shape[1]
        return cls(numbers(state, "weights", 2 * sources * labels, labels), numbers(state, "bias", len(sets)))


def log_odds(chances: Floats) -> Floats:
    return logit(np.clip(chances, _SUREST, 1 - _SUREST))


def _inputs(chances: Sequence[Floats]) -> Floats:
    return np.hstack([*map(log_odds, chances), *chances])


def sets_of(labels: Bools) -> tuple[Bools, Indices]:
    """The sets of locations that occur, and each row's. Past the limit, the rarest are left out, as -1."""
    sets, set_of_row, counts = np.unique(labels, axis=0, return_inverse=True, return_counts=True)
    kept = np.sort(np.argsort(-counts, kind="stable")[: limits.MAX_LABELS])
    places = np.full(len(sets), -1)
    places[kept] = np.arange(len(kept))
    return sets[kept], places[set_of_row]


@dataclass(frozen=True, eq=False)
class Families:
    """Which rows are relatives. The search waits for a fit, and then serves all selections of these rows."""

    sequences: Sequence[str]
    rows: Indices
    _found: list[Indices] = field(default_factory=list)

    @classmethod
    def of(cls, sequences: Sequence[str]) -> "Families":
        return cls(sequences, np.arange(len(sequences)))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: Indices | slice, /) -> Self:
        return replace(self, rows=self.rows[rows])

    def folds(self, seed: int) -> Indices:
        """Each row's fold. A protein that was held out beside its relatives would make a stack too sure."""
        from sklearn.model_selection import GroupKFold

        if len(self) < CROSS_FITS:
            raise InputError(f"training needs at least {CROSS_FITS} proteins, not {len(self)}")
        with _searching:
            if not self._found:
                self._found.append(relatives(self.sequences))
        _, first, family, sizes = np.unique(self._found[0][self.rows], True, True, True)
        # With too few families, or one that is most of the rows, some fits would have little to learn from.
        groups = first[family] if len(sizes) >= CROSS_FITS and sizes.max() <= len(self) / 2 else slice(None)
        shuffled = np.random.RandomState(seed % 2**32).permutation(len(self))[groups]
        folds = np.empty(len(self), np.intp)
        for fold, (_, held_out) in enumerate(GroupKFold(CROSS_FITS).split(folds, groups=shuffled)):
            folds[held_out] = fold
        return folds


class Stacked(Evidence):
    """Evidence that gives a chance to each set of locations in ``sets_``, if it has anything to go on."""

    #: A call is worth its overlap with the truth, and this much more if it is exactly right.
    exact_worth: ClassVar[float] = 0.5

    sets_: Bools
    shares_: Floats

    @abstractmethod
    def _learn(self, X: object, y: object, folds: Indices | None) -> Floats:
        """Fit, and return each training row's held-out chance of each set."""

    @abstractmethod
    def _set_chances(self, X: object) -> Floats: ...

    def cross_fitted_chances(self, X: object, y: object, folds: Indices | None = None) -> Floats:
        """Fit, and return each training row's chance of each location from a fit without its fold."""
        return self._learn(X, y, folds) @ self.sets_

    def fit_transform(self, X: object, y: object) -> Floats:
        return self.features(self._learn(X, y, None))

    def transform(self, X: object) -> Floats:
        return self.features(self._set_chances(X))

    def probabilities(self, X: object) -> Floats:
        return np.minimum(self._set_chances(X) @ self.sets_, 1)

    def certainty(self, X: object, called: Bools) -> Floats:
        chances, place = self._set_chances(X), {row.tobytes(): n for n, row in enumerate(self.sets_)}
        places = np.array([place.get(row.tobytes(), -1) for row in np.asarray(called, bool)], np.intp)
        return np.where(places >= 0, chances[np.arange(len(places)), places], 0.0)

    def features(self, set_chances: Floats) -> Floats:
        """Near 1 for the locations of the call that is worth most, and in between where calls are close."""
        members = self.sets_.astype(float)
        shared, sizes = members @ members.T, members.sum(axis=1)
        worth = shared / np.maximum(sizes[:, np.newaxis] + sizes - shared, 1) + self.exact_worth * np.eye(
            len(sizes)
        )
        rarity = np.maximum(self.shares_, _RAREST) ** -_RARITY
        rarity /= max(float(rarity @ self.shares_) / max(float(self.shares_.sum()), _RAREST), _RAREST)
        weights = np.where(sizes > 0, members @ rarity / np.maximum(sizes, 1), 1)
        chances = set_chances @ members
        eligible = ((chances >= chances.max(axis=1, keepdims=True) - _MARGIN) @ members.T > 0) | (sizes == 0)
        features = softmax(np.where(eligible, set_chances * weights @ worth * _SHARPNESS, -np.inf), axis=1)
        features = features @ members
        return np.round(features * _GRID) / _GRID * set_chances.any(axis=1, keepdims=True)

    def _learn_sets(self, labels: Bools) -> Indices:
        """Return each row's set."""
        (self.sets_, set_of_row), self.shares_ = sets_of(labels), labels.mean(axis=0)
        return set_of_row

    def _sets_state(self) -> State:
        return {"sets": self.sets_, "shares": self.shares_}

    def _restore_sets(self, state: State, labels: int) -> None:
        self.shares_ = numbers(state, "shares", labels).clip(0, 1)
        self.sets_ = numbers(state, "sets", -1, labels) > 0
        require(len(self.sets_) <= limits.MAX_LABELS, "sets")
