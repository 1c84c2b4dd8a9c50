"""What a model said of each row, beside the truth."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from .datasets import Bools, Floats


@dataclass(frozen=True, eq=False)
class Predictions:
    """``true``, ``predicted`` and ``scores`` have the shape (rows, locations). Scores may be lacking."""

    ids: tuple[str, ...]
    locations: tuple[str, ...]
    true: Bools
    predicted: Bools
    scores: Floats | None = None

    def __len__(self) -> int:
        return len(self.ids)

    def correct(self) -> Bools:
        """For each row, whether all of its locations are right."""
        return (self.true == self.predicted).all(axis=1)

    def first_turns(self) -> "Predictions":
        """Each row once. Repeats test it again, under ids such as ``P04637 (2)``."""
        known = set(self.ids)
        stems = (re.sub(r" \(\d+\)$", "", row_id) for row_id in self.ids)
        return self.select([at for at, stem in enumerate(stems) if stem == self.ids[at] or stem not in known])

    def select(self, rows: Sequence[int], columns: Sequence[int] | None = None) -> "Predictions":
        """These rows and locations, in the order given."""
        columns = range(len(self.locations)) if columns is None else columns
        cells = np.ix_(np.asarray(rows, dtype=int), np.asarray(columns, dtype=int))
        return Predictions(
            tuple(self.ids[row] for row in rows),
            tuple(self.locations[column] for column in columns),
            self.true[cells],
            self.predicted[cells],
            None if self.scores is None else self.scores[cells],
        )


def join_names(locations: Sequence[str], chosen: Sequence[bool] | Bools) -> str:
    """One row's locations as they stand in a table."""
    return ";".join(compress(locations, chosen))


def numbered(count: int) -> tuple[str, ...]:
    """Ids for rows that have no accession."""
    return tuple(str(row) for row in range(1, count + 1))


def unnamed_locations(count: int) -> tuple[str, ...]:
    """Names for labels known only by position: Meka's indices, from 0."""
    return tuple(str(label) for label in range(count))
