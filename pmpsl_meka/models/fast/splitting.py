"""The search for a node's split, as Weka's RandomTree makes it.

A split's cost is the entropy left after it, times the node's weight. Costs are quick to update but are not
rounded as Weka's gains are, so splits whose costs are too close to call are settled by Weka's own sums.
"""

import math

from ...core.jit import unsigned
from ..java_rules import SMALLEST_GAIN, next_below
from .arrays import COST_UNIT, LEAF, NEVER, Array, Scratch, Tree
from .compiling import signed, step
from .entries import class_of, code_of, list_entries, tag_rows, weight_of
from .table import CodedTable

_LN2 = math.log(2)


@step
def rounding_slack(table: CodedTable, weight: int, classes: int) -> int:
    """A generous bound, in cost units, on the rounding errors in our cost and in Weka's gain."""
    return (classes + 2) * (8 + (table.costs[weight] >> 48))


@step
def smallest_saving(weight: int) -> int:
    """The saving in cost that amounts to Weka's smallest gain."""
    return int(weight * (SMALLEST_GAIN * _LN2 / COST_UNIT))


@step
def find_split(table: CodedTable, tree: Tree, scratch: Scratch, turn: int) -> None:
    """Draw features for the gathered node and choose its split. ``search.slot`` is LEAF if there is none."""
    search, features = scratch.search[0], len(table.codes)
    window = tree.windows[-1]
    copy_window(tree, turn, -1)
    tag_rows(table, tree, scratch)
    search.base_cost = table.costs[search.weight]
    for label in range(search.classes):
        search.base_cost -= table.costs[scratch.totals[label]]
    state, slots = tree.turns[turn].state, len(scratch.tried)
    search.draws, search.branches, search.slot = 0, 0, LEAF
    while search.slot == LEAF and search.draws < features:
        for slot in range(slots):
            last = features - 1 - search.draws
            position, state = next_below(state, last + 1)
            window[position], window[last] = window[last], window[position]
            search.draws += 1
            _try_feature(table, scratch, window[last], slot)
        _choose(table, scratch, slots)
        slots = 1  # The features so far gain nothing, so each further one is judged alone.
    tree.turns[-1].state = state


@step
def copy_window(tree: Tree, source: int, target: int) -> None:
    if len(tree.windows) > 1:
        before, after = tree.windows[source], tree.windows[target]
        for i in range(len(after)):
            after[i] = before[i]


@step
def _try_feature(table: CodedTable, scratch: Scratch, feature: int, slot: int) -> None:
    """Move the entries to the lower side one by one, noting the cost wherever the next value differs."""
    search, tried, f = scratch.search[0], scratch.tried[slot], table.costs
    entries, costs = scratch.entries[slot], scratch.costs[slot]
    count = list_entries(table, scratch, feature, entries)
    clear_lower(scratch)
    if table.branches[feature]:
        search.branches = max(search.branches, table.branches[feature])
        tried.feature, tried.entries, tried.cost = (
            feature,
            count,
            _try_categories(table, scratch, slot, count),
        )
        return
    total = search.weight
    class_terms, lower_total, least = f[total] - search.base_cost, 0, NEVER
    for i in range(count - 1):
        label, weight = class_of(entries[i]), weight_of(entries[i])
        lower = scratch.lower[label]
        upper = scratch.totals[label] - lower
        scratch.lower[label] = lower + weight
        class_terms += f[unsigned(lower + weight)] - f[lower] + f[unsigned(upper - weight)] - f[upper]
        lower_total += weight
        cost = f[unsigned(lower_total)] + f[unsigned(total - lower_total)] - class_terms
        costs[i] = cost | NEVER * (code_of(entries[i]) == code_of(entries[i + 1]))
        least = min(least, costs[i])
    tried.feature, tried.entries, tried.cost = feature, count, least


@step
def _try_categories(table: CodedTable, scratch: Scratch, slot: int, count: int) -> int:
    """The cost of a nominal feature's only split, which is noted as that after the first entry."""
    entries, f = scratch.entries[slot], table.costs
    cost = first = total = 0
    for i in range(count):
        scratch.costs[slot, i] = NEVER
        label, weight = class_of(entries[i]), weight_of(entries[i])
        cost += f[total + weight] - f[total] - f[scratch.lower[label] + weight] + f[scratch.lower[label]]
        scratch.lower[label] += weight
        total += weight
        if _ends_value(entries, i, count):
            for j in range(first, i + 1):
                scratch.lower[class_of(entries[j])] = 0
            first, total = i + 1, 0
    scratch.costs[slot, 0] = cost
    return cost


@step
def _ends_value(entries: Array, i: int, count: int) -> bool:
    return i + 1 == count or code_of(entries[i]) != code_of(entries[i + 1])


@step
def clear_lower(scratch: Scratch) -> None:
    for label in range(scratch.search[0].classes):
        scratch.lower[label] = 0


@step
def _choose(table: CodedTable, scratch: Scratch, slots: int) -> None:
    """Pick Weka's split among the tried features, if one gains enough."""
    search = scratch.search[0]
    least = NEVER
    for slot in range(slots):
        least = min(least, scratch.tried[slot].cost)
    slack = rounding_slack(table, search.weight, search.classes * (1 + search.branches))
    surplus = search.base_cost - least - smallest_saving(search.weight)
    if surplus < -slack:
        return
    close = 0
    for slot in range(slots):
        if scratch.tried[slot].cost <= least + slack:
            for entry in range(scratch.tried[slot].entries - 1):
                if scratch.costs[slot, entry] <= least + slack:
                    search.slot, search.entry = slot, entry
                    close += 1
    if close > 1 or surplus <= slack:
        search.slot, search.gain = LEAF, SMALLEST_GAIN
        for slot in range(slots):
            if scratch.tried[slot].cost <= least + slack:
                _judge_exactly(table, scratch, slot, least + slack)


@step
def _judge_exactly(table: CodedTable, scratch: Scratch, slot: int, limit: int) -> None:
    """Let a feature's splits that cost at most ``limit`` compete. Ties go to the first feature and value."""
    search, tried, entries = scratch.search[0], scratch.tried[slot], scratch.entries[slot]
    clear_lower(scratch)
    for i in range(tried.entries - 1):
        scratch.lower[class_of(entries[i])] += weight_of(entries[i])
        if scratch.costs[slot, i] <= limit:
            gain = _weka_gain(table, scratch, slot)
            tied = gain == search.gain and search.slot != LEAF
            if gain > search.gain or (tied and tried.feature < scratch.tried[search.slot].feature):
                search.slot, search.entry, search.gain = slot, i, gain


@step
def _weka_gain(table: CodedTable, scratch: Scratch, slot: int) -> float:
    """The gain in bits of the split in ``scratch.lower``, or by categories, summed in Weka's order."""
    search, tried, entries, xlogx = scratch.search[0], scratch.tried[slot], scratch.entries[slot], table.xlogx
    before = after = 0.0
    for label in range(search.classes):
        before -= xlogx[scratch.totals[label]]
    if table.branches[tried.feature]:
        clear_lower(scratch)
        for i in range(tried.entries):
            scratch.lower[class_of(entries[i])] += weight_of(entries[i])
            if _ends_value(entries, i, tried.entries):
                after = _add_branch(xlogx, scratch, False, after)
                clear_lower(scratch)
    else:
        after = _add_branch(xlogx, scratch, True, _add_branch(xlogx, scratch, False, after))
    scale = search.weight * _LN2
    return (before + xlogx[search.weight]) / scale - -after / scale


@step
def _add_branch(xlogx: Array, scratch: Scratch, rest: bool, after: float) -> float:
    """Add the terms of the weights in ``scratch.lower``, or of the rest of the node's."""
    total = 0
    for label in range(scratch.search[0].classes):
        weight = scratch.totals[label] - scratch.lower[label] if rest else scratch.lower[label]
        after += xlogx[weight]
        total += signed(weight)
    return after - xlogx[total]


@step
def place_split(table: CodedTable, scratch: Scratch) -> tuple[int, float, int]:
    """The chosen split's feature, its threshold, and the first code that is not below the threshold."""
    search = scratch.search[0]
    feature, entries = scratch.tried[search.slot].feature, scratch.entries[search.slot]
    if table.branches[feature]:
        return halving(feature, 0, table.branches[feature])
    low, high = code_of(entries[search.entry]), code_of(entries[search.entry + 1])
    start = table.starts[feature]
    threshold = (table.values[start + low] + table.values[start + high]) / 2
    if threshold <= table.values[start + low]:
        threshold = table.values[start + high]
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if table.values[start + middle] < threshold else (low, middle)
    return feature, threshold, high


@step
def halving(feature: int, low: int, high: int) -> tuple[int, float, int]:
    """The split in the middle of a nominal feature's categories from ``low`` up to ``high``."""
    cut = (low + high) >> 1
    return feature, cut - 0.5, cut
