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

#: An entry is one number that holds a value's code, a class and a weight, and sorts by the code.
CODE_SHIFT, CLASS_SHIFT, FIELD_MASK = 40, 20, 2**20 - 1
#: Costs are whole multiples of this many nats, so that updating one step by step adds no rounding error.
COST_UNIT = 2.0**-32
NEVER = 2**62
#: Counters in the table of values by classes. A node that would need more is sorted instead.
CELLS = 2**15
#: Folds that a node looks ahead, at most: each needs a bit of ``upcoming``.
HORIZON = 62
LEAF = -1


def _record(whole: str, real: str = "") -> np.dtype[Any]:
    return np.dtype([(name, "i8") for name in whole.split()] + [(name, "f8") for name in real.split()])


#: A node holds ``order[start:end]``, and sends the codes below ``cut`` to its lower side. It is right for all
#: folds before ``expiry``. ``stamp`` is its identity, ``lower`` and ``upper`` are its children's, and
#: ``turn`` is that of the random draws it was made with, or 0 for a pure leaf, which makes none.
#: A split by categories is a tree of halvings, whose nodes have those from ``low`` up to ``high``.
NODE = _record(
    "start middle end feature cut expiry stamp lower upper turn parent label slot low high", "threshold"
)
#: The t-th search of a tree: the generator's state before it, how many features it drew, and its identity.
TURN = _record("state draws stamp")
#: A row that leaves a node (a negative weight) or joins it in a coming fold, and the weights of its class and
#: of the node just before. ``bar`` is the cost that other splits must exceed just after.
CHANGE = _record("fold row label weight class_weight node_weight bar code")
#: The node being searched, and its best split so far: after entry ``entry`` of the feature in ``slot``.
#: ``number`` counts the searches, and ``branches`` is the most that any of the tried features has.
SEARCH = _record("number branches rows classes weight upcoming draws slot entry cost base_cost", "gain")
#: A feature that the node has drawn: its number of entries, and the least cost of a split on it.
TRIED = _record("feature entries cost")
#: The tree's fold, the nodes last walked, the last stamp given out, and the work done since the last pause.
#: In fold ``whole``, the walk does not stop at the held-out row's leaf.
PROGRESS = _record("fold whole nodes stamp work")


class Tree(NamedTuple):
    """One tree at a time, with its nodes in depth-first order.

    ``bag`` holds the draws of each position in the training set, and ``weights`` those of each row in the
    present fold. ``windows[t]`` is Weka's array of feature indices before the t-th search. The last
    window and turn hold what the latest search left, and the last node stands above the root. A fit goes back
    to no search, so it has only one window.
    """

    labels: Array
    bag: Array
    weights: Array
    order: Array
    nodes: Array
    stack: Array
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
            weights=np.zeros(rows + 1, np.uint32),
            order=np.zeros(rows + 1, np.uint32),
            nodes=np.zeros(nodes, NODE),
            stack=np.zeros(nodes, np.int64),
            turns=np.zeros(rows + 2, TURN),
            windows=np.empty((rows + 2 if jackknife else 1, len(table.codes)), np.uint32),
            progress=np.zeros(1, PROGRESS),
        )


class Scratch(NamedTuple):
    """What is known of the node being searched.

    ``rows`` are its rows in the bag, and ``tags`` their entries without a code. Its classes are renumbered
    from 0 in Meka's order: ``labels`` maps back, ``places`` forth, and ``totals`` are their weights. Each
    tried feature has a slot in ``entries``, and in ``costs`` for the split after each entry. ``lower`` is
    the class weights below a split. ``tally`` (weights by the subset's class numbers), ``marks`` (a bit for
    each of those in use) and ``cells`` are all zero between uses.

    ``codes`` is a dense table's own, or one line for a sparse feature. With a sparse table, ``searched`` is
    the number of the last search that had each row.
    """

    codes: Array
    searched: Array
    rows: Array
    tags: Array
    labels: Array
    places: Array
    totals: Array
    lower: Array
    tally: Array
    cells: Array
    marks: Array
    spare: Array
    entries: Array
    costs: Array
    tried: Array
    changes: Array
    search: Array

    @classmethod
    def sized(cls, table: "CodedTable", rows: int, classes: int) -> "Scratch":
        slots = features_per_node(len(table.codes))
        labels, places, totals, lower, tally = np.zeros((5, classes + 1), np.uint32)
        return cls(
            codes=table.codes if table.codes.size else np.zeros((1, rows), np.uint32),
            searched=np.zeros(rows, np.int64),
            rows=np.zeros(rows + 1, np.uint32),
            tags=np.zeros(rows + 1, np.int64),
            labels=labels,
            places=places,
            totals=totals,
            lower=lower,
            tally=tally,
            cells=np.zeros(CELLS, np.uint32),
            marks=np.zeros(classes // 64 + 2, np.uint64),
            spare=np.zeros(rows + 1, np.int64),
            entries=np.zeros((slots, rows + 1), np.int64),
            costs=np.zeros((slots, rows + 1), np.int64),
            tried=np.zeros(slots, TRIED),
            changes=np.zeros(2 * HORIZON + 2, CHANGE),
            search=np.zeros(1, SEARCH),
        )
