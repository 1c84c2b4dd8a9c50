"""The arithmetic of Meka's measures, quirks included.

Terms are added in Meka's order, so that a figure halfway between two printed digits falls on the same side.
What Meka leaves undefined is NaN, and the caller silences NumPy's warnings of it.
"""

import math
from functools import cache, cached_property
from typing import Any

import numpy as np

from .datasets import Bools, Floats, Indices

#: Weka takes two numbers that are closer than this for equal.
_SMALL = 1e-6


def total(values: Any) -> Any:
    """The sum along the last axis, from left to right. NumPy's own adds in pairs."""
    return np.cumsum(values, axis=-1, dtype=float)[..., -1]


def mean(values: Any) -> float:
    return float(total(values) / len(values)) if len(values) else math.nan


def _share(part: Any, whole: Any, empty: float = 0.0) -> Any:
    return np.where(whole > 0, part / whole, empty)


class Counts:
    """Agreement between label sets: in each row (axis 1), for each label (axis 0) or over all (None)."""

    def __init__(self, true: Bools, predicted: Bools, axis: int | None) -> None:
        self.size = true.size if axis is None else true.shape[axis]
        self.hits = (true & predicted).sum(axis=axis)
        self.true, self.predicted = true.sum(axis=axis), predicted.sum(axis=axis)
        self.wrong = self.true + self.predicted - 2 * self.hits

    def jaccard(self) -> Any:
        return _share(self.hits, self.hits + self.wrong, empty=1.0)

    def precision(self) -> Any:
        return _share(self.hits, self.predicted)

    def recall(self) -> Any:
        return _share(self.hits, self.true)

    def f1(self) -> Any:
        precision, recall = self.precision(), self.recall()
        return _share(2 * precision * recall, precision + recall)

    def harmonic(self) -> Any:
        """The harmonic mean of sensitivity and specificity; NaN where either is."""
        specificity = (self.size - self.hits - self.wrong) / (self.size - self.true)
        return 2 / (1 / specificity + 1 / (self.hits / self.true))


class Tally:
    """Predictions, with the counts that several measures share."""

    def __init__(self, true: Bools, predicted: Bools, scores: Floats) -> None:
        self.true, self.predicted, self.scores = true, predicted, scores
        self.rows, self.labels, self.cells = (Counts(true, predicted, axis) for axis in (1, 0, None))

    @cached_property
    def _usable(self) -> tuple[Bools, Floats]:
        """Meka drops a score of NaN or -1, and fills up the row's end with absent labels that score 0."""
        dropped = np.isnan(self.scores) | (self.scores == -1)
        return self.true & ~dropped, np.where(dropped, 0.0, self.scores)

    def harmonic_score(self) -> float:
        values = self.rows.harmonic()
        return mean(values[~np.isnan(values)])

    def one_error(self) -> float:
        """The first of the highest scores counts. Nothing beats a NaN in the first place."""
        top = np.where(np.isnan(self.scores), -np.inf, self.scores).argmax(axis=1)
        top[np.isnan(self.scores[:, 0])] = 0
        return mean(~self.true[np.arange(len(top)), top])

    def rank_loss(self) -> float:
        """Tied scores count in whichever order Weka's quicksort leaves them."""
        true, scores = self._usable
        if (dropped := scores != self.scores).any():
            true, scores = _in_order(true, scores, np.argsort(dropped, axis=1, kind="stable"))
        ranked, rising = _in_order(true, scores, np.argsort(scores, axis=1))
        tie_matters = (rising[:, 1:] == rising[:, :-1]) & (ranked[:, 1:] != ranked[:, :-1])
        weka_order = cache(_weka_order)
        for row in np.flatnonzero(tie_matters.any(axis=1)):
            ranked[row] = true[row, weka_order(tuple(scores[row].tolist()))]
        present = true.sum(axis=1)
        inverted = (ranked.cumsum(axis=1) * ~ranked).sum(axis=1)
        return mean(_share(inverted, present * (true.shape[1] - present)))

    def average_precision(self) -> float:
        """Tied labels all take the last of their ranks, and a row with no true label scores 1."""
        true, scores = self._usable
        order = np.argsort(-scores, axis=1)
        ranked, falling = _in_order(true, scores, order)
        places = np.where(_last_of_ties(falling), np.arange(true.shape[1]), true.shape[1])
        last = np.minimum.accumulate(places[:, ::-1], axis=1)[:, ::-1]
        precision = np.empty(true.shape)
        np.put_along_axis(
            precision, order, np.take_along_axis(ranked.cumsum(axis=1), last, 1) / (last + 1), 1
        )
        return mean(_share(total(precision * true), true.sum(axis=1), empty=1.0))

    def log_loss(self, limit: int) -> float:
        """No cell costs more than the logarithm of ``limit``. One with two votes or more costs nothing."""
        true, scores = self.true.astype(float), self.scores
        loss = np.minimum(-(true * np.log(scores) + (1 - true) * np.log(1 - scores)), math.log(limit))
        return mean(np.where(np.isnan(loss) | (np.abs(true - scores) < _SMALL), 0.0, loss).ravel())

    @cached_property
    def areas(self) -> tuple[float, float]:
        """The mean areas under the labels' precision-recall curves, and under their ROC curves."""
        true, scores = self._usable
        prc, roc = zip(*map(_areas, true.T, scores.T, strict=True), strict=True)
        return mean(prc), mean(roc)

    def levenshtein(self) -> float:
        """The edit distance between rows as strings of 0 and 1, which up to 2 is the number of mistakes."""
        distance = np.array(self.rows.wrong)
        far = distance > 2
        distance[far] = _edit_distance(self.true[far], self.predicted[far])
        return mean(distance / self.rows.size)


def _in_order(true: Bools, scores: Floats, order: Indices) -> tuple[Bools, Floats]:
    return np.take_along_axis(true, order, 1), np.take_along_axis(scores, order, 1)


def _last_of_ties(ordered: Floats) -> Bools:
    last = np.ones(ordered.shape, dtype=bool)
    last[..., :-1] = ordered[..., 1:] != ordered[..., :-1]
    return last


def _areas(true: Bools, scores: Floats) -> tuple[float, float]:
    order = np.argsort(-scores)
    steps = np.flatnonzero(_last_of_ties(scores[order]))
    hits = true[order].cumsum()[steps]
    misses = steps + 1 - hits
    prc = total(hits / (steps + 1) * np.diff(hits / hits[-1], prepend=0))
    roc = (np.diff(hits, prepend=0) * (misses[-1] - misses + np.diff(misses, prepend=0) / 2)).sum()
    return prc, roc / (hits[-1] * misses[-1])


def _edit_distance(a: Bools, b: Bools) -> Any:
    """Myers's bit-vector algorithm, on all rows at once."""
    width = a.shape[1]
    kind, ones = np.uint64 if width <= 64 else object, (1 << width) - 1
    pattern = np.array([int.from_bytes(row, "little") for row in np.packbits(a, 1, "little")], dtype=kind)
    inverse, up, down = pattern ^ ones, np.full(len(a), ones, dtype=kind), np.zeros(len(a), dtype=kind)
    for column in b.T:
        match = np.where(column, pattern, inverse) | down
        diagonal = (((match & up) + up) ^ up) | match
        right_up, right_down = (down | ~(diagonal | up)) << 1 | 1, (up & diagonal) << 1
        up, down = (right_down | ~(diagonal | right_up)) & ones, right_up & diagonal & ones
    return [width + x.bit_count() - y.bit_count() for x, y in zip(up.tolist(), down.tolist(), strict=True)]


def _weka_order(values: tuple[float, ...]) -> list[int]:
    """The positions of ``values`` in rising order, by the quicksort of ``weka.core.Utils.sort``."""
    index = list(range(len(values)))

    def swap(i: int, j: int) -> None:
        index[i], index[j] = index[j], index[i]

    pending = [(0, len(values) - 1)]
    while pending:
        left, right = pending.pop()
        middle = (left + right) // 2
        for i, j in ((left, middle), (left, right), (middle, right)):
            if values[index[i]] > values[index[j]]:
                swap(i, j)
        if right - left < 3:
            continue
        swap(middle, right - 1)
        pivot, low, high = values[index[right - 1]], left + 1, right - 2
        while True:
            while values[index[low]] < pivot:
                low += 1
            while values[index[high]] > pivot:
                high -= 1
            if low >= high:
                break
            swap(low, high)
            low, high = low + 1, high - 1
        swap(low, right - 1)
        pending += [(left, low - 1), (low + 1, right)]
    return index
