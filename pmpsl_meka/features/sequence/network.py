"""A network with one hidden layer, and a softmax over the sets of locations that were seen in training.

scikit-learn's has no dropout, and cannot score a set by its locations, which is how rare sets are learned.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from ...core.datasets import Bools, Floats, Indices
from ...core.parallel import stop_if_cancelled
from .esm import Singles

Levels = NDArray[np.int8]

#: Inputs are whole numbers, this many to a standard deviation.
LEVELS = 16
# With the first weights on a grid too, the first layer's sums are exact in any order, so that a protein's
# result does not depend on its batch. The weights also compress to a quarter.
_WEIGHT_GRID = 512

_HIDDEN, _EPOCHS, _BATCH, _FEWEST_STEPS = 128, 6, 128, 100
_RATE, _LATER_RATE, _DECAY = 1e-3, 3e-3, 3e-3
_INPUT_DROPOUT, _HIDDEN_DROPOUT = 0.2, 0.3
_MOMENTUM, _MEMORY = 0.9, 0.99


class Network(NamedTuple):
    """``first`` is (inputs, units), ``offsets`` (units,), ``second`` (units, locations), ``bias`` (sets,)."""

    first: Singles
    offsets: Singles
    second: Singles
    bias: Singles

    def sums(self, X: Levels) -> Singles:
        """What comes into the hidden layer."""
        return X.astype(np.float32) @ self.first / LEVELS + self.offsets

    def chances(self, sums: Singles, sets: Bools) -> Floats:
        """Each location's chance, before calibration."""
        scores = np.maximum(sums, 0, dtype=float) @ self.second @ sets.T + self.bias
        return softmax(scores, axis=1) @ sets


def joined(networks: Sequence[Network]) -> Network:
    """One wide network, whose scores are the mean of these networks'."""
    first, offsets, second, bias = zip(*networks, strict=True)
    return Network(
        np.hstack(first), np.hstack(offsets), np.vstack(second) / len(second), np.mean(bias, axis=0)
    )


def fit_network(X: Levels, sets: Bools, set_of_row: Indices, rows: Indices, seed: int) -> Network:
    """Fit on these ``rows`` with Adam, at a rate that rises for a tenth of the steps and then falls."""
    random, members = np.random.RandomState(seed), sets.astype(np.float32)
    start = (
        random.normal(0, 0.5 / X.shape[1] ** 0.5, (X.shape[1], _HIDDEN)),
        np.zeros(_HIDDEN),
        random.normal(0, 0.5 / _HIDDEN**0.5, (_HIDDEN, sets.shape[1])),
        np.log(np.bincount(set_of_row[rows], minlength=len(sets)) + 0.1),
    )
    network = Network(*(part.astype(np.float32) for part in start))
    optimizers = [_Adam(part, _LATER_RATE if n else _RATE) for n, part in enumerate(network)]
    batch = min(_BATCH, len(rows))
    steps = max(_EPOCHS * len(rows) // _BATCH, _FEWEST_STEPS) if batch else 0
    order = np.ravel([random.permutation(rows) for _ in range(steps * batch // max(len(rows), 1) + 1)])
    # Drawing new masks would take longer than the step, so each step takes a slice of these.
    input_masks = _masks(random, X.shape[1], _INPUT_DROPOUT) / LEVELS
    hidden_masks = _masks(random, _HIDDEN, _HIDDEN_DROPOUT)
    for step in range(steps):
        stop_if_cancelled()
        chosen = order[step * batch :][:batch]
        inputs = X[chosen] * input_masks[random.randint(4 * _BATCH) :][:batch]
        sums = inputs @ network.first + network.offsets
        passed = (sums > 0) * hidden_masks[random.randint(4 * _BATCH) :][:batch]
        hidden = sums * passed
        errors = softmax(hidden @ network.second @ members.T + network.bias, axis=1)
        errors[np.arange(batch), set_of_row[chosen]] -= 1
        by_location = errors @ members
        by_unit = by_location @ network.second.T * passed
        slopes = inputs.T @ by_unit, by_unit.sum(axis=0), hidden.T @ by_location, errors.sum(axis=0)
        pace = min((step + 1) / 0.1, (steps - step) / 0.9) / steps
        for optimizer, slope in zip(optimizers, slopes, strict=True):
            optimizer.step(slope, pace)
        network.first[:] *= 1 - _DECAY * pace
    return network._replace(first=(np.rint(network.first * _WEIGHT_GRID) / _WEIGHT_GRID).astype(np.float32))


def _masks(random: np.random.RandomState, width: int, dropout: float) -> Singles:
    return ((random.random_sample((5 * _BATCH, width)) > dropout) / (1 - dropout)).astype(np.float32)


class _Adam:
    def __init__(self, values: Singles, rate: float) -> None:
        self.values, self.rate, self.steps = values, rate, 0
        self.sum, self.squares = np.zeros_like(values), np.zeros_like(values)

    def step(self, slope: Singles, pace: float) -> None:
        """Move the values in place. ``slope`` is used up, since new arrays would double the time."""
        self.steps += 1
        slope += 1e-12  # or a dead unit's sums decay into subnormal numbers, which are slow
        self.sum *= _MOMENTUM
        self.sum += slope
        self.squares *= _MEMORY
        self.squares += np.square(slope, out=slope)
        np.sqrt(self.squares, out=slope)
        slope += 1e-5
        np.divide(self.sum, slope, out=slope)
        mean = (1 - _MOMENTUM) / (1 - _MOMENTUM**self.steps)
        slope *= self.rate * pace * mean * ((1 - _MEMORY**self.steps) / (1 - _MEMORY)) ** 0.5
        self.values -= slope
