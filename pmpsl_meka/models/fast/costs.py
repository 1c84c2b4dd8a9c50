"""The costs of a grid's splits, from a rough logarithm with a known error.

A split's cost is the entropy left after it, in bits, times the node's weight.
"""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from ...core.jit import unsigned
from ..java_rules import SMALLEST_GAIN
from .arrays import Record, Scratch
from .compiling import signed, step
from .gains import both_branches
from .lanes import (
    LANES,
    Lanes,
    exponent,
    if_below,
    least,
    lesser,
    load,
    mantissa,
    multiply_add,
    spread,
    store,
)
from .table import CodedTable

if TYPE_CHECKING:
    from .grid import Grid

#: A cubic's coefficients that give the base-2 logarithm of a mantissa, but for a constant.
_LOG = tuple(Chebyshev.interpolate(np.log2, 3, [1, 2]).convert(kind=Polynomial).coef[1:].tolist())
#: By how much the error of ``rough_log`` may differ between two weights.
LOG_SPREAD = 1.7e-3
#: The most that one rounding adds to x times ``rough_log(x)``, or to a sum of those, for each unit of x.
_ROUNDING = 150 * 2.0**-24


@step
def rough_log(x: Lanes) -> Lanes:
    """Roughly log2 x plus a constant of about 129, which adds the same to every split's cost. Finite at 0."""
    m = mantissa(x)
    return multiply_add(multiply_add(multiply_add(_LOG[2], m, _LOG[1]), m, _LOG[0]), m, exponent(x))


@step
def _terms(part: Lanes, whole: Lanes, others: Lanes) -> Lanes:
    """x log x of a part and of the rest of the whole, added to ``others``."""
    rest = whole - part
    return multiply_add(part, rough_log(part), multiply_add(rest, rough_log(rest), others))


@step
def _rise(x: Lanes, change: Lanes) -> Lanes:
    """The change in x log x. In a sum of these, all roundings but the first and last cancel."""
    return (x + change) * rough_log(x + change) - x * rough_log(x)


@step
def slack(search: Record) -> float:
    """By how much errors may reverse the order of two costs, with Weka's smallest gain to spare."""
    return search.weight * (2 * LOG_SPREAD + 8 * _ROUNDING + 2 * SMALLEST_GAIN) + search.drift


@step
def weigh_splits(grid: "Grid", scratch: Scratch, width: int) -> Lanes:
    """Fill ``sides`` and ``costs``, and return the least cost."""
    classes, weight = scratch.search[0].classes, spread(scratch.search[0].weight)
    for place in range(classes):
        grid.totals[place] = scratch.totals[place]
    scratch.search[0].drift = _ROUNDING * (4 * classes + 8) * scratch.search[0].weight
    best = spread(math.inf)
    for cell in range(0, width, LANES):
        side = terms = spread(0)
        for place in range(classes):
            lower = load(grid.lower, place * width + cell)
            side = side + lower
            terms = _terms(lower, grid.totals[place], terms)
        cost = _terms(side, weight, 0) - terms
        store(grid.sides, cell, side)
        store(grid.costs, cell, cost)
        best = lesser(best, cost)
    return least(best)


@step
def apply_change(
    grid: "Grid", table: CodedTable, scratch: Scratch, change: Record, place: int, width: int
) -> None:
    """Let a row of the class at ``place`` join or leave every split."""
    search = scratch.search[0]
    moved, whole, total = spread(change.weight), spread(search.weight), spread(scratch.totals[place])
    scratch.totals[place] += change.weight
    search.weight += change.weight
    search.drift += _ROUNDING * (search.weight / 2 + 8 * abs(change.weight))
    for slot in range(len(scratch.tried)):
        first, code = signed(grid.firsts[slot]), spread(table.codes[scratch.tried[slot], change.row])
        for cell in range(first, signed(grid.firsts[slot + 1]), LANES):
            cuts = load(grid.cuts, cell)
            side, lower = load(grid.sides, cell), load(grid.lower, place * width + cell)
            below = if_below(cuts, code, 0, moved)
            store(grid.sides, cell, side + below)
            store(grid.lower, place * width + cell, lower + below)
            side, same = if_below(cuts, code, whole - side, side), if_below(cuts, code, total - lower, lower)
            store(grid.costs, cell, load(grid.costs, cell) + (_rise(side, moved) - _rise(same, moved)))


@step
def cell_terms(grid: "Grid", table: CodedTable, scratch: Scratch, cell: int, width: int) -> float:
    """Weka's sum for a cell's split, which is minus its cost in nats."""
    for place in range(scratch.search[0].classes):
        scratch.lower[place] = int(grid.lower[unsigned(place * width + cell)])
    return both_branches(table.xlogx, scratch)
