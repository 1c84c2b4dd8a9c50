"""Filling a grid: for each split and class, the weight on the split's lower side."""

from typing import TYPE_CHECKING

import numpy as np

from ...core.jit import unsigned
from ..java_rules import features_per_node
from .arrays import Array, Scratch
from .compiling import signed, step, trailing_zeros
from .gathering import item_label, item_place, item_row, item_weight, weigh_classes
from .lanes import LANES, bits_below, if_below, last, load, multiply_add, running_sums, spread, store
from .table import COARSE, CodedTable

if TYPE_CHECKING:
    from .grid import Grid

#: Up to here, comparing all rows with all is quicker than counting them by value.
FEW_ROWS = 24
#: The code of the cells that fill up a feature's last lanes.
NO_CODE = 1e9
#: With more rows than this for each value, too few values are missing to be worth closing up.
_ROWS_PER_VALUE = 4
_MOST_SLOTS = features_per_node(COARSE - 1)
#: Looking a code up is quicker than converting it.
_FLOATS = np.arange(COARSE, dtype=np.float32)


@step
def whole_lanes(count: int) -> int:
    return (count + LANES - 1) & -LANES


@step
def fill(grid: "Grid", table: CodedTable, scratch: Scratch, items: Array, slots: int) -> int:
    """Lay out the cells of the tried features, weigh the node's classes, and return the number of cells."""
    if len(items) <= FEW_ROWS:
        weigh_classes(scratch, items)
        return _compare_rows(grid, table, scratch, items, slots)
    width = _list_values(grid, table, scratch, items, slots)
    _count_values(grid, items, slots, width)
    _sum_counts(grid, scratch, slots, width)
    return width


@step
def _compare_rows(grid: "Grid", table: CodedTable, scratch: Scratch, items: Array, slots: int) -> int:
    """Fill ``lower`` for the split after each row's code, by comparing all with all. Return the width."""
    length = whole_lanes(len(items))
    width = slots * length
    for slot in range(slots):
        grid.firsts[slot], codes = slot * length, table.codes[scratch.tried[slot]]
        store(grid.cuts, (slot + 1) * length - LANES, NO_CODE)
        for i in range(len(items)):
            grid.cuts[unsigned(slot * length + i)] = _FLOATS[codes[item_row(items[i])]]
    for cell in range(0, scratch.search[0].classes * width, LANES):
        store(grid.lower, cell, 0)
    for i in range(len(items)):
        line, weight = item_place(scratch, items[i]) * width, spread(item_weight(items[i]))
        for offset in range(0, length, LANES):
            first = 0
            while first < width:
                cell = first + offset
                added = if_below(load(grid.cuts, cell), grid.cuts[unsigned(first + i)], 0, weight)
                store(grid.lower, line + cell, load(grid.lower, line + cell) + added)
                first += length
    return width


@step
def _list_values(grid: "Grid", table: CodedTable, scratch: Scratch, items: Array, slots: int) -> int:
    """Give a feature a cell for each value, ascending, and each row its ``spots``. Return the width.

    Each loop does one thing: a processor stalls where the address to write to takes two reads to find.
    """
    width = 0
    for slot in range(slots):
        feature, spots = signed(scratch.tried[slot]), grid.spots[slot]
        codes, values = table.codes[feature], table.starts[feature + 1] - table.starts[feature]
        grid.firsts[slot] = width
        for i in range(len(items)):
            spots[i] = width + codes[item_row(items[i])]
        if len(items) < _ROWS_PER_VALUE * values:
            width = _drop_unmet(grid, spots[: len(items)], width, values)
        else:
            for code in range(0, values, LANES):
                store(grid.cuts, width + code, load(_FLOATS, code))
            width += values
        store(grid.cuts, width, NO_CODE)
        width = whole_lanes(width)
    return width


@step
def _drop_unmet(grid: "Grid", spots: Array, first: int, values: int) -> int:
    """Close up the cells of a feature's values that no row has, and return where the others end."""
    for i in range(len(spots)):
        grid.met[spots[i]] = 1
    end = first
    for start in range(first, first + values, 64):
        bits = 0
        for i in range(0, 64, LANES):
            bits |= bits_below(0, load(grid.met, start + i)) << i
            store(grid.met, start + i, 0)
        while bits:
            cell = start + trailing_zeros(bits)
            bits &= bits - 1
            grid.moved[unsigned(cell)], grid.cuts[unsigned(end)] = end, _FLOATS[unsigned(cell - first)]
            end += 1
    for i in range(len(spots)):
        spots[i] = grid.moved[spots[i]]
    return end


@step
def _count_values(grid: "Grid", items: Array, slots: int, width: int) -> None:
    """Add each row's weight to the cell of its class and value, for each feature."""
    for i in range(len(items)):
        line, weight = unsigned(item_label(items[i]) * width), item_weight(items[i])
        for slot in range(_MOST_SLOTS):  # A loop of known length is unrolled.
            if slot == slots:
                break
            grid.counts[line + grid.spots[slot, i]] += weight


@step
def _sum_counts(grid: "Grid", scratch: Scratch, slots: int, width: int) -> None:
    """Fill ``lower`` and the classes' totals by summing ``counts`` along each feature's cells."""
    for slot in range(slots):
        grid.carries[grid.firsts[slot]] = 0
    scratch.search[0].weight = 0
    for place in range(scratch.search[0].classes):
        source, line, carried = scratch.labels[place] * width, place * width, spread(0)
        for cell in range(0, width, LANES):
            sums, carry = running_sums(load(grid.counts, source + cell)), spread(grid.carries[unsigned(cell)])
            store(grid.counts, source + cell, 0)
            store(grid.lower, line + cell, multiply_add(carried, carry, sums))
            carried = multiply_add(carried, carry, last(sums))
        scratch.totals[place] = int(grid.lower[unsigned(line + width - 1)])
        scratch.search[0].weight += scratch.totals[place]
    for slot in range(slots):
        grid.carries[grid.firsts[slot]] = 1
