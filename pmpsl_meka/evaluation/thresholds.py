"""Meka's ways to turn scores into labels. A label is predicted where its score reaches its threshold."""

import math
from collections.abc import Iterable
from typing import Literal

import numpy as np

from ..core.datasets import Bools, Floats
from ..core.errors import InputError

Threshold = Literal["PCut1", "PCutL"] | float | tuple[float, ...]

_CUTS: dict[str, Threshold] = {"pcut1": "PCut1", "pcutl": "PCutL"}
_MEKAS_SHORT_NAMES = {"c": "pcut1", "C": "pcutl"}
_LOWEST_CUT = 0.00001


def parse_threshold(given: str | float | Iterable[float]) -> Threshold:
    """``PCut1``, ``PCutL``, a number, or a number for each label. ``str`` of a list is Meka's form of it.

    >>> parse_threshold("pcutl"), parse_threshold("0.4"), parse_threshold("[0.1, 0.5]")
    ('PCutL', 0.4, (0.1, 0.5))
    """
    try:
        if not isinstance(given, str):
            return tuple(map(_number, given)) if isinstance(given, Iterable) else _number(given)
        text = given.strip()
        if text.startswith("[") and text.endswith("]"):
            return tuple(map(_number, text[1:-1].split(",")))
        return _CUTS.get(_MEKAS_SHORT_NAMES.get(text, text.lower())) or _number(text)
    except TypeError, ValueError:
        raise InputError(
            f"the threshold must be PCut1, PCutL, a number or a list such as [0.3,0.5], not {given!r}"
        ) from None


def _number(given: str | float) -> float:
    if isinstance(given, bool) or not math.isfinite(number := float(given)):
        raise ValueError(given)
    return number


def calibrate(threshold: Threshold, scores: Floats, train_labels: Bools) -> Floats:
    """One threshold for each label, as Meka sets it from the test rows' ``scores``.

    The proportional cuts aim to predict as many labels as the training rows have: ``PCut1`` in all, and
    ``PCutL`` of each label. They never see the test rows' labels.
    """
    labels = scores.shape[1]
    if threshold == "PCut1":
        return np.full(labels, _cut(scores, train_labels))
    if threshold == "PCutL":
        return np.array([_cut(scores[:, [at]], train_labels[:, [at]]) for at in range(labels)])
    if isinstance(threshold, tuple) and len(threshold) != labels:
        raise InputError(f"the list of thresholds has {len(threshold)} numbers, for {labels} labels")
    return np.full(labels, threshold, dtype=float)


def _cut(scores: Floats, train_labels: Bools) -> float:
    rows, rising = len(scores), np.sort(scores, axis=None)
    if not rows:
        return 0.5
    first = len(rising) - math.floor(train_labels.sum() / len(train_labels) * rows + 0.5)
    if scores.shape[1] > 1:
        # Meka pairs the cut with the next score, but with none below the ``rows`` lowest. Where it would
        # read past the end and throw, the highest score stands in.
        pair = np.minimum([first, max(first + 1, rows - 1)], len(rising) - 1)
    elif first == rows:
        return 1.0
    elif first == rows - 1:
        # Meka halves only the second of the two. With a single row it throws; that row's score stands in.
        return float(rising[-2] + rising[-1] / 2) if rows > 1 else max(float(rising[0]), _LOWEST_CUT)
    else:
        pair = np.array([first, first + 1])
    return float(np.maximum(rising[pair].sum() / 2, _LOWEST_CUT))
