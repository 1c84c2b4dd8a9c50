"""Growing a tree depth first, keeping every node of an earlier walk that is still right.

All of a tree's searches share one generator, so a node depends on how many features each search before it
drew. A node is kept if its parent's split still stands, its draws are the same, and it has not expired.
"""

from ...core.jit import unsigned
from ..java_rules import next_bag_row
from .arrays import HORIZON, LEAF, Array, Record, Scratch, Tree
from .columns import code_at, load
from .compiling import kernel, step
from .entries import gather
from .expiry import find_expiry
from .splitting import copy_window, find_split, halving, place_split
from .table import CodedTable

#: Rows handled before a kernel gives Python a turn: about a tenth of a second.
_WORK_BETWEEN_PAUSES = 10_000_000
_PAUSED = -1
_NO_STAMP = -1


@kernel
def draw_bag(state: int, positions: int, bag: Array) -> None:
    """Count how often each position of the training set is drawn."""
    for position in range(len(bag)):
        bag[position] = 0
    for _ in range(positions):
        position, state = next_bag_row(state, positions)
        bag[position] += 1


@kernel
def plant(tree: Tree, first_fold: int, last_fold: int) -> None:
    """Start a tree with each row that its bag has in any of these folds."""
    count = 0
    for row in range(len(tree.labels)):
        tree.weights[row] = _weight_in_fold(tree, row, first_fold)
        tree.order[count] = row
        count += (tree.weights[row] > 0) | (first_fold <= row < last_fold and tree.bag[row] > 0)
    tree.progress[0].fold = first_fold
    above_root = tree.nodes[-1]
    above_root.middle, above_root.feature, above_root.lower = count, LEAF, _NO_STAMP
    for feature in range(tree.windows.shape[1]):
        tree.windows[0, feature] = feature


@step
def _weight_in_fold(tree: Tree, row: int, fold: int) -> int:
    return tree.bag[unsigned(row - (row > fold))] * (row != fold)


@kernel
def grow(
    table: CodedTable, tree: Tree, scratch: Scratch, state: int, folds: Array, sum_rows: Array, sums: Array
) -> int:
    """Grow the tree for each fold as far as the held-out row's leaf, and add that leaf to the row's sums.

    ``state`` is the generator's at the root. A fold past the last row holds out none.
    Returns the number of folds done when it is time to pause; a call with the rest goes on.
    """
    progress, ahead = tree.progress[0], 0
    progress.work = 0
    if tree.turns[0].state != state:
        _begin_turn(tree.turns[0], state)
    for i in range(len(folds)):
        fold = folds[i]
        for row in range(progress.fold, min(fold + 1, len(tree.labels))):
            tree.weights[row] = _weight_in_fold(tree, row, fold)
        progress.fold = fold
        while ahead + 1 < len(folds) and folds[ahead + 1] < fold + HORIZON:
            ahead += 1
        leaf = _walk(table, tree, scratch, folds[ahead] + 1)
        if leaf == _PAUSED:
            return i
        if fold < len(tree.labels):
            _weigh_leaf(tree, scratch, tree.nodes[leaf])
            for place in range(scratch.search[0].classes):
                sums[sum_rows[i], scratch.labels[place]] += scratch.totals[place] / scratch.search[0].weight
        progress.work += leaf + tree.nodes[leaf].end - tree.nodes[leaf].start
        if progress.work > _WORK_BETWEEN_PAUSES:
            return i + 1
    return len(folds)


@step
def _weigh_leaf(tree: Tree, scratch: Scratch, leaf: Record) -> None:
    """Put a leaf's classes and their weights in ``scratch``. A category with no rows takes its parent's."""
    if leaf.turn or leaf.high:
        gather(tree, scratch, leaf)
        if not scratch.search[0].weight:
            parent = leaf.parent
            while not tree.nodes[parent].turn:
                parent = tree.nodes[parent].parent
            gather(tree, scratch, tree.nodes[parent])
    else:
        scratch.labels[0] = leaf.label
        scratch.totals[0] = scratch.search[0].weight = scratch.search[0].classes = 1


@step
def _walk(table: CodedTable, tree: Tree, scratch: Scratch, limit: int) -> int:
    """Visit the nodes in order, renewing those that need it. Return the held-out row's leaf, or the last."""
    progress = tree.progress[0]
    index = turn = depth = 0
    parent, upper = len(tree.nodes) - 1, False
    wanted_parent, wanted_side = parent, progress.fold == progress.whole
    while True:
        node, above = tree.nodes[unsigned(index)], tree.nodes[unsigned(parent)]
        if node.stamp != (above.upper if upper else above.lower):
            _adopt(table, tree, node, parent, upper)
        if node.expiry <= progress.fold or (node.turn != 0) & (node.turn != tree.turns[unsigned(turn)].stamp):
            if progress.work > _WORK_BETWEEN_PAUSES:
                return _PAUSED
            _renew(table, tree, scratch, node, turn, limit)
        turn += node.turn != 0
        on_path = parent == wanted_parent and upper == wanted_side
        if node.feature != LEAF:
            if on_path:
                wanted_parent, wanted_side = index, code_at(table, node.feature, progress.fold) >= node.cut
            tree.stack[unsigned(depth)] = index
            parent, upper, depth = index, False, depth + 1
        elif on_path or not depth:
            progress.nodes = index + 1
            return index
        else:
            depth -= 1
            parent, upper = tree.stack[unsigned(depth)], True
        index += 1


@step
def _new_stamp(tree: Tree) -> int:
    tree.progress[0].stamp += 1
    return tree.progress[0].stamp


@step
def _adopt(table: CodedTable, tree: Tree, node: Record, parent: int, upper: bool) -> None:
    """Make ``node`` a new child of ``parent``, yet to be searched."""
    above = tree.nodes[parent]
    node.stamp, node.parent, node.feature, node.expiry = _new_stamp(tree), parent, LEAF, 0
    if upper:
        node.start, node.end, above.upper = above.middle, above.end, node.stamp
    else:
        node.start, node.end, above.lower = above.start, above.middle, node.stamp
    node.low = node.high = 0
    if table.branches[above.feature]:
        low, high = (above.low, above.high) if above.turn == 0 else (0, table.branches[above.feature])
        node.low, node.high = (above.cut, high) if upper else (low, above.cut)


@step
def _renew(table: CodedTable, tree: Tree, scratch: Scratch, node: Record, turn: int, limit: int) -> None:
    """Search a node in the present fold. It keeps its children if its split comes out the same."""
    search = scratch.search[0]
    gather(tree, scratch, node)
    feature, cut, node.turn, node.label = LEAF, 0, 0, scratch.labels[0]
    if node.high - node.low > 1 and search.classes:
        feature, node.threshold, cut = halving(tree.nodes[node.parent].feature, node.low, node.high)
    elif search.classes > 1:
        find_split(table, tree, scratch, turn)
        node.turn = _end_turn(tree, turn, search.draws)
        tree.progress[0].work += (search.rows + 16) * search.draws + len(table.codes)
        if search.slot != LEAF:
            feature, node.threshold, cut = place_split(table, scratch)
    if feature != LEAF and (feature != node.feature or cut != node.cut):
        codes = scratch.codes[load(table, scratch, feature, tree.order[node.start : node.end])]
        node.middle = _partition(tree.order, codes, cut, node.start, node.end)
        node.lower = node.upper = _NO_STAMP
    node.feature, node.cut = feature, cut
    node.expiry = find_expiry(table, tree, scratch, node, limit)


@step
def _begin_turn(turn: Record, state: int) -> None:
    turn.state, turn.draws, turn.stamp = state, 0, _NO_STAMP


@step
def _end_turn(tree: Tree, turn: int, draws: int) -> int:
    """Record a search's draws and return their stamp. Another number of draws voids all later turns."""
    record = tree.turns[turn]
    if record.draws != draws:
        record.draws, record.stamp = draws, _new_stamp(tree)
        _begin_turn(tree.turns[turn + 1], tree.turns[-1].state)
        copy_window(tree, -1, turn + 1)
    return record.stamp


@step
def _partition(order: Array, codes: Array, cut: int, start: int, end: int) -> int:
    """Move the rows with codes below ``cut`` to the front, without branching, and return where they end."""
    middle = start
    for position in range(start, end):
        row = order[unsigned(position)]
        order[unsigned(position)], order[unsigned(middle)] = order[unsigned(middle)], row
        middle += codes[row] < cut
    return middle


@kernel
def export(tree: Tree, scratch: Scratch, features: Array, values: Array, skips: Array) -> int:
    """Write a whole tree in the layout of ``Forests``, and return its length, or 0 if it does not fit."""
    slot = 0
    for index in range(tree.progress[0].nodes):
        node = tree.nodes[index]
        if slot + len(scratch.labels) > len(features):
            return 0
        node.slot = slot
        if index:  # The upper child comes last, so its distance is the one that stays.
            skips[tree.nodes[node.parent].slot] = slot - tree.nodes[node.parent].slot
        if node.feature != LEAF:
            features[slot], values[slot] = node.feature, node.threshold
            slot += 1
            continue
        _weigh_leaf(tree, scratch, node)
        search = scratch.search[0]
        for place in range(search.classes):
            features[slot], values[slot] = -1 - scratch.labels[place], scratch.totals[place] / search.weight
            skips[slot] = search.classes - 1 - place
            slot += 1
    return slot
