"""The search for a node's split, as Weka's RandomTree makes it.

A split's cost is the entropy left after it, times the node's weight. Costs are quick to update but are not
rounded as Weka's gains are, so splits whose costs are too close to call are settled by Weka's own sums.
"""

import math

from ..java_rules import SMALLEST_GAIN, next_below
from .arrays import COST_UNIT, LEAF, NEVER, Array, Record, Scratch, Table, Tree
from .compiling import step, unsigned
from .entries import class_of, code_of, list_entries, tag_rows, weight_of

_LN2 = math.log(2)


@step
def rounding_slack(table: Table, weight: int, classes: int) -> int:
    """A generous bound, in cost units, on the rounding errors in our cost and in Weka's gain."""
    return (classes + 2) * (8 + (table.costs[weight] >> 48))


@step
def smallest_saving(weight: int) -> int:
    """The saving in cost that amounts to Weka's smallest gain."""
    return int(weight * (SMALLEST_GAIN * _LN2 / COST_UNIT))


@step
def find_split(table: Table, tree: Tree, scratch: Scratch, turn: int) -> None:
    """Draw features for the gathered node and choose its split. ``search.slot`` is LEAF if there is none."""
    search, features = scratch.search[0], len(table.codes)
    before, window = tree.windows[turn], tree.windows[-1]
    for i in range(features):
        window[i] = before[i]
    tag_rows(tree, scratch)
    search.base_cost = table.costs[search.weight]
    for label in range(search.classes):
        search.base_cost -= table.costs[scratch.totals[label]]
    state, slots = tree.turns[turn].state, len(scratch.tried)
    search.draws, search.slot = 0, LEAF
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
def _try_feature(table: Table, scratch: Scratch, feature: int, slot: int) -> None:
    """Move the entries to the lower side one by one, noting the cost wherever the next value differs."""
    search, tried, f = scratch.search[0], scratch.tried[slot], table.costs
    entries, costs = scratch.entries[slot], scratch.costs[slot]
    count = list_entries(table, scratch, feature, entries)
    clear_lower(scratch)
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
def clear_lower(scratch: Scratch) -> None:
    for label in range(scratch.search[0].classes):
        scratch.lower[label] = 0


@step
def _choose(table: Table, scratch: Scratch, slots: int) -> None:
    """Pick Weka's split among the tried features, if one gains enough."""
    search = scratch.search[0]
    least = NEVER
    for slot in range(slots):
        least = min(least, scratch.tried[slot].cost)
    slack = rounding_slack(table, search.weight, search.classes)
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
def _judge_exactly(table: Table, scratch: Scratch, slot: int, limit: int) -> None:
    """Let a feature's splits that cost at most ``limit`` compete. Ties go to the first feature and value."""
    search, tried, entries = scratch.search[0], scratch.tried[slot], scratch.entries[slot]
    clear_lower(scratch)
    for i in range(tried.entries - 1):
        scratch.lower[class_of(entries[i])] += weight_of(entries[i])
        if scratch.costs[slot, i] <= limit:
            gain = _weka_gain(table.xlogx, scratch, search)
            tied = gain == search.gain and search.slot != LEAF
            if gain > search.gain or (tied and tried.feature < scratch.tried[search.slot].feature):
                search.slot, search.entry, search.gain = slot, i, gain


@step
def _weka_gain(xlogx: Array, scratch: Scratch, search: Record) -> float:
    """The gain in bits of the split in ``scratch.lower``, with every sum in Weka's order."""
    before = after = 0.0
    lower_total = 0
    for label in range(search.classes):
        before -= xlogx[scratch.totals[label]]
        after += xlogx[scratch.lower[label]]
        lower_total += scratch.lower[label]
    after -= xlogx[lower_total]
    for label in range(search.classes):
        after += xlogx[scratch.totals[label] - scratch.lower[label]]
    after -= xlogx[search.weight - lower_total]
    scale = search.weight * _LN2
    return (before + xlogx[search.weight]) / scale - -after / scale


@step
def place_split(table: Table, scratch: Scratch) -> tuple[int, float, int]:
    """The chosen split's feature, its threshold, and the first code that is not below the threshold."""
    search = scratch.search[0]
    feature, entries = scratch.tried[search.slot].feature, scratch.entries[search.slot]
    low, high = code_of(entries[search.entry]), code_of(entries[search.entry + 1])
    start = table.starts[feature]
    threshold = (table.values[start + low] + table.values[start + high]) / 2
    if threshold <= table.values[start + low]:
        threshold = table.values[start + high]
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if table.values[start + middle] < threshold else (low, middle)
    return feature, threshold, high
