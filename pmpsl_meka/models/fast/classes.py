"""A label subset's classes, numbered as Meka numbers them."""

from dataclasses import dataclass

import numpy as np

from ...core.datasets import Bools, Indices
from ...core.errors import InputError
from ..java_rules import UnrepeatableOrder, hash_map_order, polynomial_hash
from .checks import refusal


@dataclass(frozen=True, eq=False)
class Classes:
    """The label sets that rows have within ``subset``.

    ``members[c]`` lists the positions in the subset of class c's labels, and ``of_rows`` is each row's class.
    """

    subset: Indices
    members: list[list[int]]
    of_rows: Indices

    @classmethod
    def of(cls, Y: Bools, subset: Indices) -> "Classes":
        """The classes of these rows, in no particular order."""
        packed = np.ascontiguousarray(np.packbits(Y[:, subset], axis=1))
        keys = packed.view(f"V{packed.shape[1]}").ravel()
        _, firsts, of_rows = np.unique(keys, return_index=True, return_inverse=True)
        return cls(subset, [np.flatnonzero(Y[row, subset]).tolist() for row in firsts], of_rows)

    def first_rows(self, held_out: int | None = None) -> Indices:
        """The first row of each class, or the number of rows for a class that only the held-out row has."""
        rows = np.arange(len(self.of_rows))
        if held_out is not None:
            rows[held_out] = len(rows)
        firsts = np.full(len(self.members), len(rows))
        np.minimum.at(firsts, self.of_rows, rows)
        return firsts

    def meka_order(self, held_out: int | None = None) -> list[int]:
        """The training rows' classes in Meka's order."""
        firsts = self.first_rows(held_out)
        met = np.argsort(firsts)[: np.count_nonzero(firsts < len(self.of_rows))].tolist()
        where = f"the subset of labels {', '.join(str(label + 1) for label in self.subset)}"
        if len(met) < 2:
            rows = "all training rows" if held_out is None else f"all rows but row {held_out + 1}"
            raise InputError(
                f"{rows} have the same labels in {where}, and Meka's forest cannot handle a unary class: "
                "use a larger k, or leave out labels that (almost) never vary"
            )
        try:
            return [met[key] for key in hash_map_order([polynomial_hash(self.members[c], 1) for c in met])]
        except UnrepeatableOrder:
            raise refusal(f"Java orders the classes of {where} differently from run to run") from None

    def renumbered(self, order: list[int]) -> "Classes":
        """The same classes, with those in ``order`` first."""
        order = order + sorted(set(range(len(self.members))) - set(order))
        return Classes(self.subset, [self.members[c] for c in order], np.argsort(order)[self.of_rows])

    def labels(self, count: int) -> Bools:
        """The labels of each class, of shape (classes, count)."""
        labels = np.zeros((len(self.members), count), bool)
        for label_row, members in zip(labels, self.members, strict=True):
            label_row[self.subset[members]] = True
        return labels
