"""A forest's vote, which is known as soon as the leading class cannot be caught."""

import numpy as np

from ...core.jit import unsigned
from .arrays import Array
from .compiling import kernel, step

#: Far more than the rounding error in a sum of 100,000 shares.
_SAFE_LEAD = 1e-3


@step
def _trees_to_go(sums: Array, remaining: int) -> int:
    """The fewest further trees after which the leader may be out of reach: 0 if it is, or none remains."""
    first = second = 0.0
    for share in sums:
        first, second = max(first, share), max(second, min(first, share))
    shortfall = remaining + _SAFE_LEAD - (first - second)
    return 0 if shortfall <= 0 else min(remaining, int(shortfall / 2) + 1)


@step
def _winner(sums: Array) -> int:
    """The first largest class after normalizing, which can turn a tiny lead into a tie."""
    total = 0.0
    for share in sums:
        total += share
    best = 0
    for label in range(len(sums)):
        if sums[label] / total > sums[best] / total:
            best = label
    return best


@kernel
def settle(sums: Array, rows: Array, due: Array, remaining: int, winners: Array) -> int:
    """Give a winner to each of ``rows`` that has one, keep the others in front, and return their number.

    A row is looked at only once no more than ``due[row]`` trees remain.
    """
    count = 0
    for row in rows:
        if remaining <= due[row]:
            wait = _trees_to_go(sums[row], remaining)
            if not wait:
                winners[row] = _winner(sums[row])
                continue
            due[row] = remaining - wait
        rows[count] = row
        count += 1
    return count


@kernel
def add_leaves(
    features: Array, values: Array, skips: Array, root: int, X: Array, rows: Array, work: Array, sums: Array
) -> None:
    """Add the leaf that each of ``rows`` reaches in one stored tree to the row's sums.

    All rows go down one level at a time and without branching, so that the processor overlaps their steps.
    """
    moving, nodes = work[0], work[1]
    for i in range(len(rows)):
        moving[i], nodes[rows[i]] = rows[i], root
    count = len(rows) if features[root] >= 0 else 0
    while count:
        still = 0
        for i in range(count):
            row = moving[i]
            node = nodes[row]
            upper = X[row, unsigned(features[node])] >= values[node]
            nodes[row] = node + 1 + upper * (skips[node] - 1)
            moving[unsigned(still)] = row
            still += features[nodes[row]] >= 0
        count = still
    for row in rows:
        for slot in range(nodes[row], nodes[row] + skips[nodes[row]] + 1):
            sums[row, -1 - features[slot]] += values[slot]


class Ballot:
    """The sums of a forest's trees for some rows. ``open`` lists the rows that need the next tree."""

    def __init__(self, rows: int, classes: int, trees: int) -> None:
        self.sums = np.zeros((rows, classes))
        self.open = np.arange(rows)
        self.winners = np.zeros(rows, np.intp)
        self._due = np.full(rows, trees // 2)
        self._remaining = trees

    def count_tree(self) -> None:
        """Close the rows that the tree just added has decided."""
        self._remaining -= 1
        self.open = self.open[: settle(self.sums, self.open, self._due, self._remaining, self.winners)]
