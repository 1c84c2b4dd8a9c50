"""Bringing a regression's chances in line with how often it is right on proteins that it did not see."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.datasets import Floats, Indices
from .set_regression import SetModel

KNOTS = np.linspace(0, 1, 11)

_SHARPNESSES = (0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2)
_LEAST_CHANCE = 1e-3  # so that a few wrong labels do not decide the loss
_REACH = 0.15  # a protein bears on the knots that are this near to its chance
_TRUST = 10  # a chance is taken to be right as firmly as if this many proteins had shown it


class HeldOut(NamedTuple):
    """A regression, and the sums and true sets of rows that it did not see."""

    model: SetModel
    sums: Floats
    truth: Indices


def best_sharpness(parts: Sequence[HeldOut]) -> float:
    def loss(sharpness: float) -> float:
        chances = np.concatenate([model.chances(sums, sharpness, truth) for model, sums, truth in parts])
        return -np.log(chances + _LEAST_CHANCE).sum()

    return min(_SHARPNESSES, key=loss)


def shares_right(parts: Sequence[HeldOut], sharpness: float) -> Floats:
    """How often the likeliest set is right when its chance is at each of ``KNOTS``.

    No one sharpness suits all chances: the middling ones stay too high when the highest are right.
    """
    chances, right = [], []
    for model, sums, truth in parts:
        likeliest = (sums @ model.sets.T + model.bias).argmax(axis=1)
        chances.append(model.chances(sums, sharpness, likeliest))
        right.append(likeliest == truth)
    chance = np.concatenate(chances)
    nearness = np.maximum(1 - abs(chance - KNOTS[:, np.newaxis]) / _REACH, 0)
    shares = KNOTS + nearness @ (np.concatenate(right) - chance) / (nearness.sum(axis=1) + _TRUST)
    shares[0] = 0
    return np.maximum.accumulate(shares.clip(0, 1))
