"""The arrays that the kernels read and work in."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..java_rules import features_per_node

if TYPE_CHECKING:
    from .table import CodedTable

#: NumPy's type hints take an array indexed by another array's element for a slice.
Array = Any
#: One element of an array with named fields. Assigning to a field changes the array.
Record = Any

#: A sorted search's costs are whole multiples of this many nats, so that updating one adds no error.
COST_UNIT = 2.0**-32
NEVER = 2**62
#: Folds whose changes are listed at a time: each needs a bit of one number.
HORIZON = 62
LEAF = -1
NO_STAMP = -1


def _record(whole: str, real: str = "") -> np.dtype[Any]:
    return np.dtype([(name, "i8") for name in whole.split()] + [(name, "f8") for name in real.split()])


#: A node holds ``order[start:end]``, and sends the codes below ``cut`` to its lower side. It was made in fold
#: ``born``, and is right before fold ``expiry``. ``stamp`` is its identity, ``lower`` and ``upper`` are its
#: children's, and ``turn`` is that of its random draws, or 0 for a pure leaf, which makes none.
#: A split by categories is a tree of halvings, whose nodes have those from ``low`` up to ``high``.
#: Once all nodes below it are right, ``soonest`` is the first expiry among them all, ``size`` and ``turns``
#: are their number and that of their searches, and ``last_turn`` is the last search's ``turn``.
NODE = _record(
    "stamp soonest size turns last_turn born expiry turn feature cut start middle end lower upper parent "
    "label slot low high",
    "threshold",
)
#: The t-th search of a tree: the generator's state before it, how many features it drew, and its identity.
TURN = _record("state draws stamp")
#: A row that leaves a node (a negative weight) or joins it in a coming fold.
CHANGE = _record("fold row label weight")
#: The node being searched, and its best split so far: on ``feature``, between the codes ``low`` and ``high``.
#: ``number`` counts the searches. On a grid, that split has a ``cell``, among its feature's from ``first``
#: up to ``last``, and ``drift`` bounds the rounding errors in the costs so far.
SEARCH = _record("number rows classes weight draws feature low high cell first last", "entropy gain drift")
#: The tree's fold, the nodes last walked, the turns that still hold, the last stamp given out, and the work
#: done since the last pause. In fold ``whole``, the walk does not stop at the held-out row's leaf.
PROGRESS = _record("fold whole nodes turns stamp work")


class Tree(NamedTuple):
    """One tree at a time, with its nodes in depth-first order.

    ``bag`` holds the draws of each position in the training set, and ``order`` the rows' items, node by
    node. ``windows[t]`` is Weka's array of feature indices before the t-th search. A fit goes
    back to no search, so it has only one window. The last node stands above the root.
    """

    labels: Array
    bag: Array
    order: Array
    nodes: Array
    turns: Array
    windows: Array
    progress: Array

    @classmethod
    def sized(cls, table: "CodedTable", labels: Array, jackknife: bool) -> "Tree":
        rows = len(labels)
        nodes = 2 * rows * (1 + 2 * int(table.branches.max()).bit_length()) + 1
        return cls(
            labels=labels.astype(np.uint32),
            bag=np.zeros(rows + 1, np.uint32),
            order=np.zeros(rows + 64, np.int64),
            nodes=np.zeros(nodes, NODE),
            turns=np.zeros(rows + 2, TURN),
            windows=np.empty((rows + 2 if jackknife else 1, len(table.codes)), np.uint32),
            progress=np.zeros(1, PROGRESS),
        )


class Scratch(NamedTuple):
    """What is known of the node being searched.

    Its classes are renumbered from 0 in Meka's order: ``labels`` maps back,
    ``places`` forth, and ``totals`` are their weights. ``tried`` is the features being tried, and ``lower``
    the class weights below a split.

    ``codes`` is a dense table's own, or one line for a sparse feature.
    """

    codes: Array
    labels: Array
    places: Array
    totals: Array
    lower: Array
    tried: Array
    changes: Array
    search: Array

    @classmethod
    def sized(cls, table: "CodedTable", rows: int, classes: int) -> "Scratch":
        labels, places, totals, lower = np.zeros((4, classes), np.uint32)
        return cls(
            codes=table.codes if table.codes.size else np.zeros((1, rows), np.uint32),
            labels=labels,
            places=places,
            totals=totals,
            lower=lower,
            tried=np.zeros(features_per_node(len(table.codes)), np.uint32),
            changes=np.zeros(2 * HORIZON + 2, CHANGE),
            search=np.zeros(1, SEARCH),
        )
