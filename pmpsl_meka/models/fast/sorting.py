"""The search among any features, which goes through a node's rows in order of value.

A split's cost is the entropy left after it, times the node's weight. Costs are quick to update but are not
rounded as Weka's gains are, so every split that may be the best is then judged by Weka's own sums.
"""

from typing import NamedTuple

import numpy as np

from ...core.jit import unsigned
from .arrays import NEVER, Array, Scratch
from .columns import is_sparse, plainly_zero
from .compiling import method, signed, step
from .entries import CELLS, CLASS_SHIFT, class_of, code_of, list_entries, weight_of
from .gains import add_branch, both_branches, compete, weigh_node
from .gathering import item_place, item_row, item_weight, weigh_classes
from .table import CodedTable


class Sorter(NamedTuple):
    """Each tried feature has a slot: its ``entries``, their ``counts``, and each split's ``costs``.

    ``least`` is each slot's least cost. ``rows`` are the node's rows in the bag, and ``tags`` their entries
    without a code. ``cells`` is all zero between uses.
    """

    entries: Array
    costs: Array
    counts: Array
    least: Array
    rows: Array
    tags: Array
    searched: Array
    spare: Array
    cells: Array

    @classmethod
    def sized(cls, scratch: Scratch, rows: int) -> "Sorter":
        slots = len(scratch.tried)
        by_entry, by_slot = np.zeros((2, slots, rows), np.int64), np.zeros((2, slots), np.int64)
        return cls._make([*by_entry, *by_slot, *np.zeros((4, rows), np.int64), np.zeros(CELLS, np.uint32)])

    @method
    def choose(self, table: CodedTable, scratch: Scratch, items: Array, slots: int) -> None:
        """Let the splits on the features in ``scratch.tried`` compete."""
        search = scratch.search[0]
        if not search.draws:
            _tag_rows(self, scratch, items)
            weigh_node(table.xlogx, scratch)
        least, branches = NEVER, 0
        for slot in range(slots):
            feature = signed(scratch.tried[slot])
            self.least[slot] = NEVER
            if not (is_sparse(table) and plainly_zero(table, search, self.searched, feature)):
                self.counts[slot] = list_entries(self, table, scratch, feature, self.entries[slot])
                _clear_lower(scratch)
                if table.branches[feature]:
                    self.least[slot] = _try_categories(self, table, scratch, slot)
                else:
                    self.least[slot] = _try_values(self, table, scratch, slot)
                least, branches = min(least, self.least[slot]), max(branches, table.branches[feature])
        # A generous bound on the rounding errors in our costs and in Weka's gains.
        bar = least + (search.classes * (1 + branches) + 2) * (8 + (table.costs[search.weight] >> 48))
        for slot in range(slots):
            if self.least[slot] < min(bar, NEVER):
                _judge(self, table, scratch, slot, min(bar, NEVER))

    @method
    def outlast(self, table: CodedTable, scratch: Scratch, count: int) -> int:
        """The first change's fold. Among fine values, few splits outlast a change."""
        return scratch.changes[0].fold


@step
def _tag_rows(sorter: Sorter, scratch: Scratch, items: Array) -> None:
    """Look up each row's class and weight once, for all the features to come."""
    search, count = scratch.search[0], 0
    weigh_classes(scratch, items)
    search.number += 1
    for i in range(len(items)):
        if item_weight(items[i]):
            sorter.rows[unsigned(count)], sorter.searched[item_row(items[i])] = (
                item_row(items[i]),
                search.number,
            )
            sorter.tags[unsigned(count)] = item_place(scratch, items[i]) << CLASS_SHIFT | item_weight(
                items[i]
            )
            count += 1
    search.rows = count


@step
def _clear_lower(scratch: Scratch) -> None:
    for label in range(scratch.search[0].classes):
        scratch.lower[label] = 0


@step
def _try_values(sorter: Sorter, table: CodedTable, scratch: Scratch, slot: int) -> int:
    """Move the entries to the lower side one by one, noting the cost wherever the next value differs."""
    entries, costs, f = sorter.entries[slot], sorter.costs[slot], table.costs
    total, class_terms, lower_total, least = scratch.search[0].weight, 0, 0, NEVER
    for label in range(scratch.search[0].classes):
        class_terms += f[scratch.totals[label]]
    for i in range(sorter.counts[slot] - 1):
        label, weight = class_of(entries[i]), weight_of(entries[i])
        lower = scratch.lower[label]
        upper = scratch.totals[label] - lower
        scratch.lower[label] = lower + weight
        class_terms += f[unsigned(lower + weight)] - f[lower] + f[unsigned(upper - weight)] - f[upper]
        lower_total += weight
        cost = f[unsigned(lower_total)] + f[unsigned(total - lower_total)] - class_terms
        costs[i] = cost | NEVER * (code_of(entries[i]) == code_of(entries[i + 1]))
        least = min(least, costs[i])
    return least


@step
def _try_categories(sorter: Sorter, table: CodedTable, scratch: Scratch, slot: int) -> int:
    """The cost of a nominal feature's only split."""
    entries, count, f = sorter.entries[slot], sorter.counts[slot], table.costs
    cost = first = total = 0
    for i in range(count):
        label, weight = class_of(entries[i]), weight_of(entries[i])
        cost += f[total + weight] - f[total] - f[scratch.lower[label] + weight] + f[scratch.lower[label]]
        scratch.lower[label] += weight
        total += weight
        if _ends_value(entries, i, count):
            for j in range(first, i + 1):
                scratch.lower[class_of(entries[j])] = 0
            first, total = i + 1, 0
    return cost


@step
def _ends_value(entries: Array, i: int, count: int) -> bool:
    return i + 1 == count or code_of(entries[i]) != code_of(entries[i + 1])


@step
def _judge(sorter: Sorter, table: CodedTable, scratch: Scratch, slot: int, bar: int) -> None:
    """Let a feature's split by categories compete, or those between values that cost less than ``bar``."""
    search, feature = scratch.search[0], signed(scratch.tried[slot])
    entries, count, after = sorter.entries[slot], sorter.counts[slot], 0.0
    _clear_lower(scratch)
    for i in range(count):
        scratch.lower[class_of(entries[i])] += weight_of(entries[i])
        if table.branches[feature]:
            if _ends_value(entries, i, count):
                after = add_branch(table.xlogx, scratch, False, after)
                _clear_lower(scratch)
        elif i + 1 < count and sorter.costs[slot, i] < bar:
            better = compete(search, both_branches(table.xlogx, scratch), feature, code_of(entries[i]))
            search.high = code_of(entries[i + 1]) if better else search.high
    if table.branches[feature]:
        compete(search, after, feature, 0)
