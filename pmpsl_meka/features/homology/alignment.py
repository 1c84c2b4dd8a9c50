"""Local alignment with gaps, outward from a pair of residues, for as long as it stays near its best score.

A cell is one number that holds the score, then the identical residues, then minus the columns with a gap. The
best path thus brings its own counts along, and needs no tracing back.
"""

from functools import cache

import numpy as np

from ...core.jit import compiled, unsigned
from .residues import ALPHABET, PADDING, UNGAPPED_LAMBDA, Text, blosum62

#: The lowest field of a cell is left free for its position in the row.
_BITS = 14
_FIELD = 2**_BITS - 1
_GAP, _MATCH, _POINT = 1 << _BITS, 1 << 2 * _BITS, 1 << 3 * _BITS
#: BLAST's defaults: 11 + n for a gap of n, and how far below the best score its last pass gives up.
_OPEN, _EXTEND, _DROP = 12 * _POINT + _GAP, _POINT + _GAP, 65 * _POINT
_DEAD = -(2**61)
#: True relatives share a composition too. Without this, small toxins that are rich in cysteine find none.
_LENIENCE = 1.6


def align(query: str, reference: Text, hits: np.ndarray) -> np.ndarray:
    """Align from each of the seed search's ``hits``.

    A row holds the score, the identity, and the aligned shares of the query and of the other sequence.
    """
    return _align(Text.of([query]).codes[PADDING:-PADDING], *reference, hits, _steps())


@cache
def _steps() -> np.ndarray:
    """What each pair of residues adds to a cell. Two unknown residues are not identical."""
    return blosum62() * _POINT + np.diag([residue != "X" for residue in ALPHABET]) * _MATCH


@compiled
def _align(
    query: np.ndarray, text: np.ndarray, starts: np.ndarray, hits: np.ndarray, steps: np.ndarray
) -> np.ndarray:
    found = np.zeros((len(hits), 4))
    for hit in range(len(hits)):
        target = text[starts[hits[hit, 0]] : starts[hits[hit, 0] + 1] - PADDING]
        here, there = hits[hit, 2], hits[hit, 3]
        right, down, across = _extend(query[here:].copy(), target[there:].copy(), steps)
        left, up, back = _extend(query[:here][::-1].copy(), target[:there][::-1].copy(), steps)
        gaps = -(left + right >> _BITS) & _FIELD
        cell = left + right + gaps * _GAP
        if cell > 0:
            scale = _bias(query[here - up : here + down], target[there - back : there + across], steps)
            found[hit] = (
                cell // _POINT * scale,
                (cell // _MATCH & _FIELD) / ((up + down + back + across + gaps) // 2),
                (up + down) / len(query),
                (back + across) / len(target),
            )
    return found


@compiled
def _extend(query: np.ndarray, target: np.ndarray, steps: np.ndarray) -> tuple[int, int, int]:
    """The best cell of an alignment of the two sequences' starts, and the residues that it takes of each."""
    cells, gapped = np.empty(len(target) + 2, np.int64), np.empty(len(target) + 2, np.int64)
    cells[0], gapped[0] = 0, _DEAD
    best = best_row = best_column = low = 0
    high, sideways = 1, -_OPEN
    for row in range(len(query)):
        floor = best - _DROP
        while sideways > floor and high <= len(target):
            cells[high], gapped[high] = sideways, _DEAD
            sideways -= _EXTEND
            high += 1
        while low < high and cells[low] <= floor:
            low += 1
        if low == high:
            break
        while cells[high - 1] <= floor:
            high -= 1
        cells[high] = gapped[high] = _DEAD
        high = min(high, len(target)) + 1
        step, above = steps[query[row]], cells[low]
        cells[low] = gapped[low] = max(gapped[low] - _EXTEND, above - _OPEN)
        sideways, top = cells[low] - _OPEN, _DEAD
        for before in range(unsigned(low), unsigned(high - 1)):
            column = before + unsigned(1)
            paired, above = above + step[target[before]], cells[column]
            gapped[column] = downward = max(gapped[column] - _EXTEND, above - _OPEN)
            cell = max(paired, downward)
            cells[column] = max(cell, sideways)
            sideways = max(sideways - _EXTEND, cell - _OPEN)
            top = max(top, paired | np.int64(column))
        if top & ~_FIELD > best:
            best, best_row, best_column = top & ~_FIELD, row + 1, top & _FIELD
    return best, best_row, best_column


@compiled
def _bias(query: np.ndarray, target: np.ndarray, steps: np.ndarray) -> float:
    """What a point of score is worth between stretches of these compositions, from 0 to 1.

    Stretches that are rich in the same few residues align well by chance. As in BLAST's composition-based
    statistics, their scale is the lambda at which the mean of exp(lambda * score) over all pairs is 1.
    """
    counts = np.zeros((2, len(steps)))
    for residue in query:
        counts[0, residue] += 1
    for residue in target:
        counts[1, residue] += 1
    pairs = np.zeros(16)  # By score, from 11 down to -4.
    for first in range(len(steps) - 1):
        for second in range(len(steps) - 1):
            pairs[11 - steps[first, second] // _POINT] += counts[0, first] * counts[1, second]
    low, high = 0.0, 1.0
    for _ in range(8):
        middle = (low + high) / 2
        base, total = np.exp(UNGAPPED_LAMBDA * middle), 0.0
        for count in pairs:
            total = total * base + count
        low, high = (middle, high) if total < base**4 * len(query) * len(target) else (low, middle)
    return min(1.0, _LENIENCE * high)
