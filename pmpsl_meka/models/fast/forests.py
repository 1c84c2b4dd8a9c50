"""A fitted ensemble as plain arrays, which is also how model files hold it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.datasets import Features, Floats, Indices
from ...core.errors import InputError
from ...core.parallel import parallel_map, stop_if_cancelled
from .checks import query_features

#: A thread predicts this many rows at once, or fewer if their features or sums would exceed the cells.
_BLOCK_ROWS, _BLOCK_CELLS = 2048, 2**22
#: Each array's type and number of dimensions.
_LAYOUT = {
    "features": ("int32", 1),
    "values": ("float64", 1),
    "skips": ("int32", 1),
    "roots": ("int64", 2),
    "class_labels": ("bool", 3),
    "repeats": ("int64", 1),
    "feature_count": ("int64", 0),
}


@dataclass(frozen=True, eq=False)
class Forests:
    """One forest for each distinct label subset, with all trees end to end in depth-first order.

    A split has its feature in ``features`` and its threshold in ``values``. A smaller value goes on to the
    next slot, any other ``skips`` slots ahead. A leaf takes a slot for each of its classes, with -1 - class
    in ``features``, the class's share in ``values`` and the leaf's further slots in ``skips``. A split by
    categories is stored as splits that halve their positions.

    :param roots: the first slot of each tree, of shape (forests, trees)
    :param class_labels: the labels that each class votes for, of shape (forests, most classes, labels)
    :param repeats: how often RAkEL drew each forest's subset
    """

    features: NDArray[np.int32]
    values: Floats
    skips: NDArray[np.int32]
    roots: NDArray[np.int64]
    class_labels: NDArray[np.bool_]
    repeats: NDArray[np.int64]
    feature_count: int

    def votes(self, X: object) -> Floats:
        """Meka's vote counts, of shape (rows, labels)."""
        rows = query_features(X)
        if rows.shape[1] != self.feature_count:
            raise InputError(
                f"the model has {self.feature_count} features, but the rows have {rows.shape[1]}"
            )
        size = min(_BLOCK_ROWS, _BLOCK_CELLS // max(self.class_labels.shape[1], self.feature_count) + 1)
        blocks = np.array_split(np.arange(len(rows)), len(rows) // size + 1)
        voted = [np.flatnonzero(labels.any(axis=0)) for labels in self.class_labels]
        return np.concatenate(parallel_map(lambda block: self._block_votes(rows[block], voted), blocks))

    def _block_votes(self, block: Features, voted: list[Indices]) -> Floats:
        """``voted`` is the labels that each forest has, which are few of many."""
        from .voting import Ballot, add_leaves

        rows = block.dense()
        _, classes, labels = self.class_labels.shape
        votes, work = np.zeros((len(rows), labels)), np.empty((2, len(rows)), np.uint64)
        for forest, (roots, own) in enumerate(zip(self.roots, voted, strict=True)):
            ballot = Ballot(len(rows), classes, len(roots))
            for root in roots.tolist():
                if not len(ballot.open):
                    break
                stop_if_cancelled()
                add_leaves(self.features, self.values, self.skips, root, rows, ballot.open, work, ballot.sums)
                ballot.count_tree()
            votes[:, own] += self.repeats[forest] * self.class_labels[forest][:, own][ballot.winners]
        return votes

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Forests":
        """The ensemble that ``to_arrays`` gave. Raises ValueError for arrays that a kernel cannot trust."""
        parts: dict[str, Any] = {}
        for name, (kind, dimensions) in _LAYOUT.items():
            _require(name in arrays, f"the array {name} is missing")
            part = np.asarray(arrays[name])
            fits = part.dtype.name == kind and part.ndim == dimensions and part.size > 0
            _require(fits, f"the array {name} is empty or has the wrong type or shape")
            parts[name] = np.array(part, dtype=kind, order="C") if dimensions else int(part)
        forests = cls(**parts)
        forests._check_shapes()
        forests._check_slots()
        return forests

    def _check_shapes(self) -> None:
        _require(
            len(self.features) == len(self.values) == len(self.skips), "the trees' arrays differ in length"
        )
        _require(
            len(self.roots) == len(self.class_labels) == len(self.repeats), "the forests differ in number"
        )
        _require(self.feature_count > 0 and self.repeats.min() > 0, "a count is not positive")
        _require(self.roots.min() >= 0 and self.roots.max() < len(self.features), "a root is out of range")

    def _check_slots(self) -> None:
        """Every step must lead forward and stay inside, and a leaf's further slots must be a leaf's too."""
        splits = self.features >= 0
        known = (
            self.features.min() >= -self.class_labels.shape[1] and self.features.max() < self.feature_count
        )
        _require(known, "a node has an unknown feature or class")
        ends = np.arange(len(splits)) + self.skips
        _require((self.skips >= 2 * splits).all() and ends.max() < len(splits), "a node leads nowhere")
        splits_so_far = np.cumsum(splits)
        _require((splits | (splits_so_far[ends] == splits_so_far)).all(), "a leaf runs into a split")
        shares = self.values[~splits]
        sound = np.isfinite(self.values).all() and (shares > 0).all() and (shares <= 1).all()
        _require(sound, "a threshold or a share is out of range")


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(f"the forests are damaged: {fault}")
