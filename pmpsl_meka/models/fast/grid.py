"""The search among coarse features, which weighs eight splits at a time.

The tried features lie end to end in a line of cells, and each cell is the split after one code. Costs are
rough, so every split that may be the best is then judged by Weka's own sums.
"""

from typing import NamedTuple

import numpy as np

from ...core.jit import unsigned
from ..java_rules import SMALLEST_GAIN, features_per_node
from .arrays import LEAF, NEVER, Array, Record, Scratch
from .cells import FEW_ROWS, NO_CODE, fill, whole_lanes
from .compiling import method, signed, step, trailing_zeros
from .costs import apply_change, cell_terms, slack, weigh_splits
from .gains import compete, weigh_node
from .gathering import item_row
from .lanes import LANES, Lanes, bits_below, first_lane, if_below, least, lesser, load, spread, store
from .table import CodedTable

#: Cells for all classes. A subset that would need more is searched by sorting.
_MOST_CELLS = 2**22


class Grid(NamedTuple):
    """Each tried feature has the cells from its ``firsts`` to the next one's, with their codes in ``cuts``.

    ``lower`` has a line for each class with its weight on the lower side of each split, ``sides`` is their
    sum, and ``costs`` the cost. ``counts`` has the weights before they are summed along the lines, which
    start again where ``carries`` is 0. ``counts`` and ``met`` are all 0 between uses, and ``carries`` all 1.
    """

    firsts: Array
    counts: Array
    lower: Array
    sides: Array
    costs: Array
    cuts: Array
    totals: Array
    close: Array
    spots: Array
    met: Array
    moved: Array
    carries: Array

    @classmethod
    def sized(cls, table: CodedTable, classes: int) -> "Grid | None":
        """None unless the features are coarse, and the classes not too many."""
        slots = features_per_node(len(table.codes))
        longest = whole_lanes(max(int(np.diff(table.starts).max()), FEW_ROWS))
        width = slots * longest
        if not table.coarse or classes * width > _MOST_CELLS:
            return None
        return cls(
            firsts=np.zeros(slots + 1, np.uint64),
            counts=_aligned(classes * width, np.int32),
            lower=_aligned(classes * width, np.float32),
            sides=_aligned(width, np.float32),
            costs=_aligned(width, np.float32),
            cuts=_aligned(width + LANES, np.float32),
            totals=np.zeros(classes, np.float32),
            close=np.zeros(width // LANES + 1, np.int64),
            spots=np.zeros((slots, table.codes.shape[1]), np.uint16),
            met=_aligned(width + 64, np.float32),
            moved=np.zeros(width, np.uint16),
            carries=np.ones(width, np.float32),
        )

    @method
    def choose(self, table: CodedTable, scratch: Scratch, items: Array, slots: int) -> None:
        """Let the splits on the first ``slots`` features in ``scratch.tried`` compete."""
        if slots > 1 or _varies(table.codes[scratch.tried[0]], items):
            self.firsts[slots] = width = fill(self, table, scratch, items, slots)
            weigh_node(table.xlogx, scratch)
            best = weigh_splits(self, scratch, width)
            _judge(self, table, scratch, width, best + slack(scratch.search[0]))

    @method
    def outlast(self, table: CodedTable, scratch: Scratch, count: int) -> int:
        """Play changes against all splits. Return the first fold in which another may win or tie."""
        search, changes = scratch.search[0], scratch.changes
        width = signed(self.firsts[len(scratch.tried)])
        for i in range(count):
            change = changes[i]
            if search.low < table.codes[search.feature, change.row] < search.high:
                return change.fold
            place = signed(scratch.places[change.label])
            if place >= search.classes or scratch.labels[place] != change.label:
                place = scratch.places[change.label] = search.classes
                scratch.labels[place], scratch.totals[place] = change.label, 0
                for cell in range(0, width, LANES):
                    store(self.lower, place * width + cell, 0)
                search.classes += 1
            apply_change(self, table, scratch, change, place, width)
            # No fold sees the rows between two changes that come together.
            seen = i + 1 == count or changes[i + 1].fold != change.fold
            if seen and _has_rival(self, table, scratch, width):
                return change.fold
        return NEVER


def _aligned(size: int, kind: type) -> Array:
    """Zeros of four bytes each that start at a cache line."""
    room: Array = np.zeros(size + 16, kind)
    return room[-room.ctypes.data % 64 // 4 :][:size]


@step
def _varies(codes: Array, items: Array) -> bool:
    """Whether a feature has several values in the node. Once the first ones have failed, few have."""
    for i in range(1, len(items)):  # noqa: SIM110 (Numba has no generator expressions)
        if codes[item_row(items[i])] != codes[item_row(items[0])]:
            return True
    return False


@step
def _judge(grid: Grid, table: CodedTable, scratch: Scratch, width: int, bar: Lanes) -> None:
    """Let the splits that cost less than ``bar`` compete, if they have an upper side."""
    search = scratch.search[0]
    weight, count = spread(search.weight), 0
    for cell in range(0, width, LANES):
        bits = bits_below(load(grid.costs, cell), bar) & bits_below(load(grid.sides, cell), weight)
        grid.close[unsigned(count)] = cell << LANES | bits
        count += bits != 0
    slot = best_slot = 0
    for i in range(count):
        first, bits = grid.close[i] >> LANES, grid.close[i] & (2**LANES - 1)
        while signed(grid.firsts[unsigned(slot + 1)]) <= first:
            slot += 1
        while bits:
            cell = first + trailing_zeros(bits)
            bits &= bits - 1
            feature, code = signed(scratch.tried[slot]), signed(grid.cuts[unsigned(cell)])
            better = compete(search, cell_terms(grid, table, scratch, cell, width), feature, code)
            search.cell, best_slot = (cell, slot) if better else (search.cell, best_slot)
    if search.feature != LEAF:
        search.first, search.last = grid.firsts[best_slot], grid.firsts[best_slot + 1]
        search.high = _next_code(grid, search)


@step
def _next_code(grid: Grid, search: Record) -> int:
    """The least code on the upper side of the chosen split."""
    side, above = spread(grid.sides[unsigned(search.cell)]), spread(NO_CODE)
    for cell in range(search.first, search.last, LANES):
        above = lesser(above, if_below(side, load(grid.sides, cell), load(grid.cuts, cell), NO_CODE))
    return int(first_lane(least(above)))


@step
def _has_rival(grid: Grid, table: CodedTable, scratch: Scratch, width: int) -> bool:
    """Whether another split is about as good as the chosen one. A feature's last cell is no split at all."""
    search, chosen = scratch.search[0], 0.0
    bar = spread(grid.costs[search.cell] + slack(search))
    for first in range(0, width, LANES):
        bits = bits_below(load(grid.costs, first), bar)
        while bits:
            cell = first + trailing_zeros(bits)
            bits &= bits - 1
            if search.first <= cell < search.last and search.low <= grid.cuts[cell] < search.high:
                continue  # The cells in its gap are that very split.
            chosen = chosen or cell_terms(grid, table, scratch, search.cell, width)
            if cell_terms(grid, table, scratch, cell, width) >= chosen - search.weight * SMALLEST_GAIN:
                return True
    return False
