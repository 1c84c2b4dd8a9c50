"""Growing a tree depth first, keeping every node of an earlier walk that is still right.

All of a tree's searches share one generator, so a node depends on how many features each search before it
drew. A node is kept if its parent's split still stands, its draws are the same, and it has not expired. A
subtree in which that holds for every node is passed over at once.
"""

from ...core.jit import unsigned
from ..java_rules import next_bag_row
from .arrays import LEAF, NO_STAMP, Array, Record, Scratch, Tree
from .columns import code_at, load
from .compiling import kernel, signed, step, trailing_zeros
from .draws import begin_turn, new_stamp
from .expiry import find_expiry, weight_in_fold
from .gathering import gather, item_row, make_item, weigh_classes
from .splitting import Searcher, find_split, halving, place_split
from .table import CodedTable

#: Rows handled before a kernel gives Python a turn: about a tenth of a second.
_WORK_BETWEEN_PAUSES = 10_000_000
_PAUSED = -1
#: Nodes look no further than a gap of this many folds, whose changes cost as much to play as a new search.
_LONGEST_GAP = 40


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
        weight = weight_in_fold(tree, row, first_fold)
        tree.order[unsigned(count)] = make_item(row, tree.labels[row], weight)
        count += (weight > 0) | (first_fold <= row < last_fold and tree.bag[row] > 0)
    tree.progress[0].fold = first_fold
    tree.turns[0].state = NO_STAMP
    above_root = tree.nodes[-1]
    above_root.middle, above_root.feature, above_root.lower = count, LEAF, NO_STAMP
    for feature in range(tree.windows.shape[1]):
        tree.windows[0, feature] = feature


@step
def _advance(tree: Tree, fold: int) -> None:
    """Go on to a later fold, giving each row that was held out on the way its new weight."""
    before, tree.progress[0].fold = tree.progress[0].fold, fold
    for first in range(0, tree.nodes[-1].middle if fold > before else 0, 64):
        items, found = tree.order[unsigned(first) :], 0
        for i in range(64):
            found |= (unsigned(signed(item_row(items[i])) - before) <= unsigned(fold - before)) << i
        while found:
            i = trailing_zeros(found)
            found &= found - 1
            row = signed(item_row(items[i]))
            items[i] = make_item(row, tree.labels[row], weight_in_fold(tree, row, fold))


@kernel
def grow(
    searcher: Searcher,
    table: CodedTable,
    tree: Tree,
    scratch: Scratch,
    state: int,
    folds: Array,
    sum_rows: Array,
    sums: Array,
) -> int:
    """Grow the tree for each fold as far as the held-out row's leaf, and add that leaf to the row's sums.

    ``state`` is the generator's at the root. A fold past the last row holds out none.
    Returns the number of folds done when it is time to pause; a call with the rest goes on.
    """
    progress, ahead = tree.progress[0], 0
    progress.work = 0
    if tree.turns[0].state != state:
        begin_turn(tree, 0, state)
    for i in range(len(folds)):
        fold = folds[i]
        _advance(tree, fold)
        ahead = max(ahead, i)
        while ahead + 1 < len(folds) and folds[ahead + 1] < folds[ahead] + _LONGEST_GAP:
            ahead += 1
        leaf = _walk(searcher, table, tree, scratch, folds[ahead] + 1)
        if leaf == _PAUSED:
            return i
        if fold < len(tree.labels):
            _weigh_leaf(tree, scratch, tree.nodes[leaf])
            for place in range(scratch.search[0].classes):
                sums[sum_rows[i], scratch.labels[place]] += scratch.totals[place] / scratch.search[0].weight
        progress.work += 100 + tree.nodes[leaf].end - tree.nodes[leaf].start
        if progress.work > _WORK_BETWEEN_PAUSES:
            return i + 1
    return len(folds)


@step
def _weigh_leaf(tree: Tree, scratch: Scratch, leaf: Record) -> None:
    """Put a leaf's classes and their weights in ``scratch``. A category with no rows takes its parent's."""
    if leaf.turn or leaf.high:
        items = tree.order[leaf.start : leaf.end]
        gather(scratch, items)
        if not scratch.search[0].classes:
            parent = leaf.parent
            while not tree.nodes[parent].turn:
                parent = tree.nodes[parent].parent
            items = tree.order[tree.nodes[parent].start : tree.nodes[parent].end]
            gather(scratch, items)
        weigh_classes(scratch, items)
    else:
        scratch.labels[0] = leaf.label
        scratch.totals[0] = scratch.search[0].weight = scratch.search[0].classes = 1


@step
def _walk(searcher: Searcher, table: CodedTable, tree: Tree, scratch: Scratch, limit: int) -> int:
    """Visit the nodes in order, renewing those that need it. Return the held-out row's leaf, or the last."""
    progress, top = tree.progress[0], len(tree.nodes) - 1
    index = turn = 0
    parent, upper = top, False
    wanted_parent, wanted_side = parent, progress.fold == progress.whole
    while True:
        node, above = tree.nodes[unsigned(index)], tree.nodes[unsigned(parent)]
        if node.stamp != (above.upper if upper else above.lower):
            _adopt(table, tree, node, parent, upper)
        on_path = parent == wanted_parent and upper == wanted_side
        if on_path or not _stands(tree, node, turn):
            node.soonest = 0
            redrawn = (node.turn != 0) & (node.turn != tree.turns[unsigned(turn)].stamp)
            if node.expiry <= progress.fold or redrawn:
                if progress.work > _WORK_BETWEEN_PAUSES:
                    return _PAUSED
                _renew(searcher, table, tree, scratch, node, turn, limit)
            if node.feature != LEAF:
                if on_path:
                    code = code_at(table, node.feature, progress.fold)
                    wanted_parent = index
                    wanted_side = table.values[table.starts[node.feature] + code] >= node.threshold
                parent, upper, index, turn = index, False, index + 1, turn + (node.turn != 0)
                continue
            node.soonest, node.size, node.turns, node.last_turn = node.expiry, 1, node.turn != 0, node.turn
            if on_path:
                return index
        index, turn = index + node.size, turn + node.turns
        while upper:
            upper = tree.nodes[unsigned(parent)].parent != (parent - 1 if parent else top)
            node = _complete(tree, parent, node, turn)
            parent = node.parent
        if parent == top:
            progress.nodes = index
            return index - 1
        upper = True


@step
def _stands(tree: Tree, node: Record, turn: int) -> bool:
    """Whether a node and all below it are still right, if their searches start at ``turn``."""
    progress, end = tree.progress[0], turn + node.turns
    return node.soonest > progress.fold and (
        not node.turns or (end <= progress.turns and tree.turns[unsigned(end - 1)].stamp == node.last_turn)
    )


@step
def _complete(tree: Tree, index: int, upper: Record, turn: int) -> Record:
    """Sum up and return the node at ``index``, whose upper side has just ended, before ``turn``."""
    node, lower = tree.nodes[unsigned(index)], tree.nodes[unsigned(index + 1)]
    node.soonest = min(node.expiry, lower.soonest, upper.soonest)
    node.size, node.turns = 1 + lower.size + upper.size, (node.turn != 0) + lower.turns + upper.turns
    node.last_turn = tree.turns[unsigned(turn - 1)].stamp
    return node


@step
def _adopt(table: CodedTable, tree: Tree, node: Record, parent: int, upper: bool) -> None:
    """Make ``node`` a new child of ``parent``, yet to be searched."""
    above = tree.nodes[parent]
    node.stamp, node.parent, node.feature = new_stamp(tree), parent, LEAF
    node.expiry, node.soonest, node.born = 0, 0, tree.progress[0].fold
    if upper:
        node.start, node.end, above.upper = above.middle, above.end, node.stamp
    else:
        node.start, node.end, above.lower = above.start, above.middle, node.stamp
    node.low = node.high = 0
    if table.branches[above.feature]:
        low, high = (above.low, above.high) if above.turn == 0 else (0, table.branches[above.feature])
        node.low, node.high = (above.cut, high) if upper else (low, above.cut)


@step
def _renew(
    searcher: Searcher, table: CodedTable, tree: Tree, scratch: Scratch, node: Record, turn: int, limit: int
) -> None:
    """Search a node in the present fold. It keeps its children if its split comes out the same."""
    search, items = scratch.search[0], tree.order[unsigned(node.start) : unsigned(node.end)]
    gather(scratch, items)
    feature, cut, node.turn, node.label = LEAF, 0, 0, scratch.labels[0]
    if node.high - node.low > 1 and search.classes:
        feature, node.threshold, cut = halving(tree.nodes[node.parent].feature, node.low, node.high)
    elif search.classes > 1:
        node.turn = find_split(searcher, table, tree, scratch, items, turn)
        tree.progress[0].work += (len(items) + 16) * search.draws + tree.windows.shape[1]
        if search.feature != LEAF:
            feature, node.threshold, cut = place_split(table, search)
    if feature != LEAF and (feature != node.feature or cut != node.cut):
        codes = scratch.codes[load(table, scratch, feature, items)]
        node.middle = node.start + _partition(items, codes, cut)
        node.lower = node.upper = NO_STAMP
    node.feature, node.cut = feature, cut
    node.expiry = find_expiry(searcher, table, tree, scratch, items, node, limit)


@step
def _partition(items: Array, codes: Array, cut: int) -> int:
    """Move the rows with codes below ``cut`` to the front, without branching, and return where they end."""
    middle = 0
    for position in range(len(items)):
        item = items[position]
        items[position], items[unsigned(middle)] = items[unsigned(middle)], item
        middle += codes[item_row(item)] < cut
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
