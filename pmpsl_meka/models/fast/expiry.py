"""For how many jackknife folds a node stays right.

Bags are drawn by position, so they are the same in every fold. Row r stands at position r - 1 until fold r
holds it out, and at position r from fold r + 1 on. Every change to a node's rows is therefore known in
advance, and a node that has just been searched can play the coming changes against all its candidate splits.
An expiry that is too early costs a search; it is never too late.
"""

from ...core.jit import unsigned
from .arrays import LEAF, NEVER, Record, Scratch, Tree
from .columns import code_at
from .compiling import signed, step, trailing_zeros
from .entries import class_of, code_of, weight_of
from .splitting import rounding_slack, smallest_saving
from .table import CodedTable

#: A node with fewer rows is searched again at its first change, which costs less than playing changes.
_ROWS_WORTH_PLAYING = 60
#: Most new nodes are soon replaced, so they play fewer folds than those that have lasted.
_FOLDS_FOR_A_NEW_NODE = 24


@step
def find_expiry(table: CodedTable, tree: Tree, scratch: Scratch, node: Record, limit: int) -> int:
    """The first fold, up to ``limit``, in which the node just searched may turn out otherwise."""
    search, changes = scratch.search[0], scratch.changes
    count = _list_changes(tree, scratch, limit)
    if search.classes == 1 and node.feature == LEAF:
        for i in range(count):
            if changes[i].label != node.label:
                return changes[i].fold
        return limit
    if not count:
        return limit
    playable = (
        node.feature != LEAF and node.turn != 0 and search.draws <= len(scratch.tried) and not search.branches
    )
    if not playable or search.rows < _ROWS_WORTH_PLAYING:
        return changes[0].fold
    if not node.expiry:
        limit = min(limit, tree.progress[0].fold + _FOLDS_FOR_A_NEW_NODE)
    return _play(table, scratch, _before(scratch, count, limit), limit)


@step
def _before(scratch: Scratch, count: int, fold: int) -> int:
    """How many of the first ``count`` changes come before ``fold``."""
    while count and scratch.changes[count - 1].fold >= fold:
        count -= 1
    return count


@step
def _list_changes(tree: Tree, scratch: Scratch, limit: int) -> int:
    """List the changes to the node's rows before fold ``limit``, in order, and return their number."""
    now, count = tree.progress[0].fold, 0
    upcoming = scratch.search[0].upcoming & ((1 << (limit - now)) - 1)
    while upcoming:
        row = now + trailing_zeros(upcoming)
        upcoming &= upcoming - 1
        for fold in range(row, min(row + 2, limit)):
            weight = -signed(tree.weights[row]) if fold == row else signed(tree.bag[row])
            if weight:
                change = scratch.changes[count]
                change.fold, change.row, change.label, change.weight = fold, row, tree.labels[row], weight
                count += 1
    return count


@step
def _play(table: CodedTable, scratch: Scratch, count: int, limit: int) -> int:
    """The first fold in which another split, or none, may be as good as the chosen one."""
    search = scratch.search[0]
    classes = _weigh_changes(scratch, count)
    limit, reach = _set_bars(table, scratch, count, classes, limit)
    for slot in range(len(scratch.tried)):
        count = _before(scratch, count, limit)
        if count and min(scratch.tried[slot].cost, search.base_cost) <= reach:
            limit = _play_feature(table, scratch, slot, count, classes, reach, limit)
    return limit


@step
def _weigh_changes(scratch: Scratch, count: int) -> int:
    """Renumber the changes' classes as the node does, note the weights they meet, and count the classes."""
    classes, node_weight = scratch.search[0].classes, scratch.search[0].weight
    for i in range(count):
        change = scratch.changes[i]
        place = signed(scratch.places[change.label])
        if place >= classes or scratch.labels[place] != change.label:
            place = scratch.places[change.label] = classes
            scratch.labels[place], scratch.totals[place] = change.label, 0
            classes += 1
        change.label, change.class_weight, change.node_weight = place, scratch.totals[place], node_weight
        scratch.totals[place] += change.weight
        node_weight += change.weight
    return classes


@step
def _start_feature(table: CodedTable, scratch: Scratch, slot: int, count: int, classes: int) -> None:
    for label in range(classes):
        scratch.lower[label] = 0
    for i in range(count):
        scratch.changes[i].code = code_at(table, scratch.tried[slot].feature, scratch.changes[i].row)


@step
def _apply(
    table: CodedTable, scratch: Scratch, change: Record, code: int, lower_total: int
) -> tuple[int, int]:
    """Make a change to the split after ``code``. Return the rise in cost, and the lower side's new weight."""
    f, below = table.costs, change.code <= code
    lower = signed(scratch.lower[unsigned(change.label)])
    side = lower_total if below else change.node_weight - lower_total
    same = lower if below else change.class_weight - lower
    scratch.lower[unsigned(change.label)] = lower + below * change.weight
    rise = f[unsigned(side + change.weight)] - f[unsigned(side)]
    rise -= f[unsigned(same + change.weight)] - f[unsigned(same)]
    return rise, lower_total + below * change.weight


@step
def _set_bars(table: CodedTable, scratch: Scratch, count: int, classes: int, limit: int) -> tuple[int, int]:
    """Follow the chosen split's cost through the changes, and set the bar for the others a little above it.

    Return the fold in which a new value falls into the split's gap, if that is before ``limit``, and the cost
    above which no other split can reach a bar: a new row never lowers a cost, and a row that leaves lowers
    it by at most what it would as the only one of its class.
    """
    search = scratch.search[0]
    entries = scratch.entries[search.slot]
    low, high = code_of(entries[search.entry]), code_of(entries[search.entry + 1])
    _start_feature(table, scratch, search.slot, count, classes)
    lower_total = 0
    for i in range(search.entry + 1):
        scratch.lower[class_of(entries[i])] += weight_of(entries[i])
        lower_total += weight_of(entries[i])
    cost, fall, reach = scratch.costs[search.slot, search.entry], 0, 0
    for i in range(count):
        change = scratch.changes[i]
        if low < change.code < high:
            return change.fold, reach
        rise, lower_total = _apply(table, scratch, change, low, lower_total)
        cost += rise
        weight = change.node_weight + change.weight
        change.bar = cost + 2 * rounding_slack(table, weight, classes) + smallest_saving(weight)
        if i + 1 < count and scratch.changes[i + 1].fold == change.fold:
            change.bar = -NEVER  # No fold sees the rows between two changes that come together.
        fall += max(0, table.costs[change.node_weight] - table.costs[weight])
        reach = max(reach, change.bar + fall)
    return limit, reach


@step
def _play_feature(
    table: CodedTable, scratch: Scratch, slot: int, count: int, classes: int, reach: int, limit: int
) -> int:
    """Play each of a feature's splits that is within reach, with those that new values will make.

    The splits before the first value and after the last stand for not splitting.
    """
    search, entries, size = scratch.search[0], scratch.entries[slot], scratch.tried[slot].entries
    _start_feature(table, scratch, slot, count, classes)
    lower_total, code = 0, -1
    for i in range(-1, size):
        if i >= 0:
            scratch.lower[class_of(entries[i])] += weight_of(entries[i])
            lower_total += weight_of(entries[i])
            code = code_of(entries[i])
        cost = scratch.costs[slot, i] if 0 <= i < size - 1 else search.base_cost
        if cost > reach or (slot == search.slot and i == search.entry):
            continue
        following = code_of(entries[i + 1]) if i < size - 1 else len(table.values)
        while code < following:
            limit, code = _play_split(table, scratch, count, code, cost, lower_total, limit)
            count = _before(scratch, count, limit)
        if not count:
            break
    return limit


@step
def _play_split(
    table: CodedTable, scratch: Scratch, count: int, code: int, cost: int, lower_total: int, limit: int
) -> tuple[int, int]:
    """The first fold in which the split after ``code`` reaches the bar, and the changes' next higher code."""
    higher = len(table.values)
    for i in range(count):
        change = scratch.changes[i]
        rise, lower_total = _apply(table, scratch, change, code, lower_total)
        cost += rise
        limit = min(limit, change.fold if cost <= change.bar else limit)
        higher = min(higher, change.code if change.code > code else higher)
    for i in range(count):
        change = scratch.changes[i]
        scratch.lower[unsigned(change.label)] -= (change.code <= code) * change.weight
    return limit, higher
