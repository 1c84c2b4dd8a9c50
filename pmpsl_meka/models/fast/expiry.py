"""For how many jackknife folds a node stays right.

Bags are drawn by position, so they are the same in every fold. Row r stands at position r - 1 until fold r
holds it out, and at position r from fold r + 1 on. Every change to a node's rows is therefore known in
advance, and a node that has just been searched can play the coming changes against all its candidate splits.
An expiry that is too early costs a search; it is never too late.
"""

from ...core.jit import unsigned
from .arrays import HORIZON, LEAF, NEVER, Array, Record, Scratch, Tree
from .compiling import signed, step, trailing_zeros
from .gathering import item_row
from .splitting import Searcher
from .table import CodedTable

#: A node with fewer rows is searched again at its first change.
_ROWS_WORTH_PLAYING = 16
#: Most new nodes are soon replaced, so they play fewer folds than those that have lasted.
_FOLDS_FOR_A_NEW_NODE, _FOLDS_PER_FOLD_LASTED = 48, 2


@step
def weight_in_fold(tree: Tree, row: int, fold: int) -> int:
    return signed(tree.bag[unsigned(row - (row > fold))]) * (row != fold)


@step
def find_expiry(
    searcher: Searcher,
    table: CodedTable,
    tree: Tree,
    scratch: Scratch,
    items: Array,
    node: Record,
    limit: int,
) -> int:
    """The first fold, up to ``limit``, in which the node just searched may turn out otherwise."""
    search, changes, now = scratch.search[0], scratch.changes, tree.progress[0].fold
    pure = search.classes == 1 and node.feature == LEAF
    playable = node.feature != LEAF and node.turn != 0 and search.draws == len(scratch.tried)
    playable &= len(items) >= _ROWS_WORTH_PLAYING
    if playable:
        limit = min(limit, now + max(_FOLDS_FOR_A_NEW_NODE, _FOLDS_PER_FOLD_LASTED * (now - node.born)))
    for first in range(now, limit - 1, HORIZON):
        count = _list_changes(tree, scratch, items, first, min(first + HORIZON, limit - 1))
        for i in range(count if pure else 0):
            if changes[i].label != node.label:
                return changes[i].fold
        if count and not pure:
            expiry = searcher.outlast(table, scratch, count) if playable else changes[0].fold
            if expiry != NEVER:
                return expiry
    return limit


@step
def _list_changes(tree: Tree, scratch: Scratch, items: Array, first: int, last: int) -> int:
    """List the changes to these items from fold ``first`` to fold ``last``, in order. Return their number."""
    upcoming = count = 0
    for i in range(len(items)):
        ahead = signed(item_row(items[i])) - first
        upcoming |= (unsigned(ahead) <= unsigned(last - first)) << (ahead & 63)
    while upcoming:
        row = first + trailing_zeros(upcoming)
        upcoming &= upcoming - 1
        for fold in range(max(row, first + 1), min(row + 1, last) + 1):
            weight = weight_in_fold(tree, row, fold) - weight_in_fold(tree, row, fold - 1)
            if weight:
                change = scratch.changes[count]
                change.fold, change.row, change.label, change.weight = fold, row, tree.labels[row], weight
                count += 1
    return count
