"""The features that each search of a tree tries.

Weka's searches take turns with one generator and one array of feature indices, which is never reset. What a
turn draws thus depends only on how many features the turns before it drew, and is kept from fold to fold.
"""

from ...core.jit import unsigned
from ..java_rules import next_below
from .arrays import NO_STAMP, Tree
from .compiling import step


@step
def new_stamp(tree: Tree) -> int:
    tree.progress[0].stamp += 1
    return tree.progress[0].stamp


@step
def begin_turn(tree: Tree, turn: int, state: int) -> None:
    """Start a turn with no draws, which voids all later turns."""
    record = tree.turns[unsigned(turn)]
    record.state, record.draws, record.stamp = state, 0, NO_STAMP
    tree.progress[0].turns = turn


@step
def _window(tree: Tree, turn: int) -> int:
    return unsigned(min(turn, len(tree.windows) - 1))


@step
def drawn(tree: Tree, turn: int, number: int) -> int:
    """A turn's feature of this number, of those that it has drawn."""
    window = tree.windows[_window(tree, turn + 1)]
    return window[unsigned(len(window) - 1 - number)]


@step
def draw(tree: Tree, turn: int, count: int) -> None:
    """See that a turn has drawn at least ``count`` features."""
    record = tree.turns[unsigned(turn)]
    if record.draws >= count:
        return
    before, window = tree.windows[_window(tree, turn)], tree.windows[_window(tree, turn + 1)]
    if not record.draws and len(tree.windows) > 1:
        for i in range(len(window)):
            window[i] = before[i]
    state = tree.turns[unsigned(turn + 1)].state if record.draws else record.state
    for left in range(len(window) - record.draws, len(window) - count, -1):
        position, state = next_below(state, left)
        chosen, last = unsigned(position), unsigned(left - 1)
        window[chosen], window[last] = window[last], window[chosen]
    record.draws, record.stamp = count, new_stamp(tree)
    begin_turn(tree, turn + 1, state)


@step
def end_turn(tree: Tree, turn: int, count: int) -> int:
    """See that a turn has drawn exactly ``count`` features, and return its stamp."""
    record = tree.turns[unsigned(turn)]
    if record.draws > count:
        record.draws = 0
        draw(tree, turn, count)
    return record.stamp
