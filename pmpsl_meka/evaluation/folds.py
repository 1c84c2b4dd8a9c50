"""Which rows each model is trained and tested on."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.datasets import Indices
from ..core.errors import InputError


class Fold(NamedTuple):
    """A model trained on the first ``pool`` rows, less those in ``test``, predicts the rows in ``test``.

    Rows past the pool, such as those of a test file, are never trained on. ``number`` counts from 0.
    """

    number: int
    pool: int
    test: Indices

    @property
    def train(self) -> Indices:
        return np.delete(np.arange(self.pool), self.test[self.test < self.pool])

    @property
    def leaves_one_out(self) -> bool:
        return len(self.test) == 1 and self.test[0] < self.pool


def require_enough_rows(rows: int, folds: int) -> None:
    if rows < max(folds, 2):
        raise InputError(
            f"{folds} folds need at least {max(folds, 2)} rows, but there are {rows}: lower --cv"
        )


def contiguous_folds(rows: int, folds: int) -> list[Fold]:
    """Meka's cross-validation: blocks in row order, the first ones a row longer where need be."""
    require_enough_rows(rows, folds)
    size, longer = divmod(rows, folds)
    starts = [number * size + min(number, longer) for number in range(folds + 1)]
    return [Fold(number, rows, np.arange(start, end)) for number, (start, end) in enumerate(pairwise(starts))]


def train_test_fold(train_rows: int, test_rows: int) -> list[Fold]:
    """One fold, for a table that has the test rows after the training rows."""
    return [Fold(0, train_rows, np.arange(train_rows, train_rows + test_rows))]


def tested_rows(folds: Iterable[Fold]) -> Indices:
    """The rows that the folds predict, in the order of the runner's scores."""
    return np.concatenate([fold.test for fold in folds])
