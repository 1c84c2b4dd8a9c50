"""The search for a node's split, as Weka's RandomTree makes it."""

from ..java_rules import SMALLEST_GAIN
from .arrays import LEAF, Array, Record, Scratch, Tree
from .compiling import step
from .draws import draw, drawn, end_turn
from .grid import Grid
from .sorting import Sorter
from .table import CodedTable

#: Either finds Weka's split. The grid is quicker, but needs coarse features.
Searcher = Grid | Sorter


@step
def find_split(
    searcher: Searcher, table: CodedTable, tree: Tree, scratch: Scratch, items: Array, turn: int
) -> int:
    """Draw features for the gathered node and choose a split that gains enough. Return the turn's stamp."""
    search, slots = scratch.search[0], len(scratch.tried)
    search.draws, search.feature, search.gain = 0, LEAF, SMALLEST_GAIN
    while search.feature == LEAF and search.draws < len(table.codes):
        draw(tree, turn, search.draws + slots)
        for slot in range(slots):
            scratch.tried[slot] = drawn(tree, turn, search.draws + slot)
        searcher.choose(table, scratch, items, slots)
        search.draws += slots
        slots = 1  # The features so far gain nothing, so each further one is judged alone.
    return end_turn(tree, turn, search.draws)


@step
def place_split(table: CodedTable, search: Record) -> tuple[int, float, int]:
    """The chosen split's feature, its threshold, and the first code after those on its lower side."""
    if table.branches[search.feature]:
        return halving(search.feature, 0, table.branches[search.feature])
    start = table.starts[search.feature]
    low, high = table.values[start + search.low], table.values[start + search.high]
    middle = (low + high) / 2
    return search.feature, middle if middle > low else high, search.low + 1


@step
def halving(feature: int, low: int, high: int) -> tuple[int, float, int]:
    """The split in the middle of a nominal feature's categories from ``low`` up to ``high``."""
    cut = (low + high) >> 1
    return feature, cut - 0.5, cut
