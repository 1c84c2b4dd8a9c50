"""Driving the kernels: whole forests for a fit, and parts of trees for a jackknife."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ...core.datasets import Bools, Features, Floats, Indices
from ...core.parallel import cores, parallel_map, stop_if_cancelled
from ..java_rules import (
    features_text,
    joined_hash,
    next_below,
    next_int,
    random_state,
    row_text_start,
    signed_int,
    string_hash,
)
from .arrays import NEVER, Array, Scratch, Tree
from .classes import Classes
from .forests import Forests
from .grid import Grid
from .growing import draw_bag, export, grow, plant
from .sorting import Sorter
from .table import CodedTable
from .voting import Ballot


class Bagging:
    """What the forests of all subsets share: the features, and each tree's bag and seed.

    :param positions: the size of the training set, which in a jackknife is one less than ``len(X)``
    :param seed: the forest's ``-S``
    """

    def __init__(self, X: Features, positions: int, trees: int, seed: int) -> None:
        self.X, self.positions, self.trees, self.seed = X, positions, trees, seed
        self.table = CodedTable.of(X)
        self._texts: dict[tuple[int, bool], tuple[int, int]] = {}
        self.tree_seeds, self.seed_positions = [], []
        state, bag = random_state(seed), np.zeros(positions, np.uint32)
        for number in range(trees):
            stop_if_cancelled()
            tree_seed, state = next_int(state)
            self.fill_bag(number, bag)
            drawn = np.flatnonzero(bag)
            self.tree_seeds.append(tree_seed)
            self.seed_positions.append(int(drawn[next_below(random_state(tree_seed), len(drawn))[0]]))

    def fill_bag(self, number: int, bag: Array) -> None:
        draw_bag(random_state(signed_int(self.seed + number)), self.positions, bag)

    def first_state(self, number: int, classes: Classes, row: int) -> int:
        """A tree's generator, which Weka seeds with the hash of the text of one row in the bag."""
        label = int(classes.of_rows[row])
        start = row_text_start(classes.members[label], label, self.X.sparse)
        key = row, start == "{"
        if key not in self._texts:
            text = features_text(self.X, row)
            self._texts[key] = string_hash(text.removeprefix(",") if start == "{" else text)
        return random_state(self.tree_seeds[number] + joined_hash(string_hash(start)[0], *self._texts[key]))


class Grower:
    """Grows one subset's trees, one after another, in one thread."""

    def __init__(self, bagging: Bagging, classes: Classes) -> None:
        self.bagging, self.classes = bagging, classes
        self.tree = Tree.sized(bagging.table, classes.of_rows, jackknife=bagging.positions < len(bagging.X))
        self.scratch = Scratch.sized(bagging.table, len(bagging.X), len(classes.members))
        self.searcher = Grid.sized(bagging.table, len(classes.members)) or Sorter.sized(
            self.scratch, len(bagging.X)
        )

    def trees(self, numbers: range, folds: Indices) -> list[list[Array]]:
        """The features, values and skips of each tree in the last of ``folds``, as ``Forests`` holds them.

        A fold past the last row holds out none.
        """
        self.tree.progress["whole"] = folds[-1]
        slots = [np.empty(1024, kind) for kind in (np.int32, np.float64, np.int32)]
        sums = np.zeros((len(folds), len(self.classes.members)))
        trees = []
        for number in numbers:
            self._grow(number, folds, np.arange(len(folds)), sums)
            while not (length := export(self.tree, self.scratch, *slots)):
                slots = [np.empty(4 * len(array), array.dtype) for array in slots]
            trees.append([array[:length].copy() for array in slots])
        return trees

    def held_out_classes(self, folds: Indices) -> Indices:
        """The class that each fold's forest gives its held-out row. ``folds`` ascend."""
        self.tree.progress["whole"] = NEVER
        ballot = Ballot(len(folds), len(self.classes.members), self.bagging.trees)
        for number in range(self.bagging.trees):
            if not len(ballot.open):
                break
            self._grow(number, folds[ballot.open], ballot.open, ballot.sums)
            ballot.count_tree()
        return ballot.winners

    def _grow(self, number: int, folds: Indices, sum_rows: Indices, sums: Floats) -> None:
        self.bagging.fill_bag(number, self.tree.bag)
        plant(self.tree, folds[0], folds[-1])
        # The seed row's position holds the next row in the folds that hold out an earlier one.
        position = self.bagging.seed_positions[number]
        shifted = int(folds.searchsorted(position, side="right"))
        for row, done, end in ((position + 1, 0, shifted), (position, shifted, len(folds))):
            while done < end:
                stop_if_cancelled()
                state = self.bagging.first_state(number, self.classes, row)
                rest = folds[done:end], sum_rows[done:end]
                done += grow(self.searcher, self.bagging.table, self.tree, self.scratch, state, *rest, sums)


def fit_forests(X: Features, Y: Bools, subsets: Indices, trees: int, seed: int) -> Forests:
    """Grow the forest of each distinct subset, on all cores."""
    distinct, repeats = np.unique(subsets, axis=0, return_counts=True)
    all_classes = []
    for subset in distinct:
        stop_if_cancelled()
        classes = Classes.of(Y, subset)
        all_classes.append(classes.renumbered(classes.meka_order()))
    bagging = Bagging(X, len(X), trees, seed)
    shares = min(cores(), trees)
    bounds = [trees * share // shares for share in range(shares + 1)]
    jobs = [(classes, range(*pair)) for classes in all_classes for pair in pairwise(bounds)]
    parts = parallel_map(lambda job: Grower(bagging, job[0]).trees(job[1], np.array([len(X)])), jobs)
    features, values, skips = zip(*(tree for part in parts for tree in part), strict=True)
    roots = np.cumsum([0, *map(len, features[:-1])], dtype=np.int64).reshape(len(distinct), trees)
    class_labels = np.zeros((len(distinct), max(len(c.members) for c in all_classes), Y.shape[1]), bool)
    for labels, classes in zip(class_labels, all_classes, strict=True):
        labels[: len(classes.members)] = classes.labels(Y.shape[1])
    slots = np.concatenate(features), np.concatenate(values), np.concatenate(skips)
    return Forests(*slots, roots, class_labels, repeats.astype(np.int64), X.shape[1])


class Jackknife:
    """Folds that each hold out one row. ``folds`` are those rows, ascending."""

    def __init__(
        self, X: Features, Y: Bools, subsets: Indices, trees: int, seed: int, folds: Indices
    ) -> None:
        self._bagging = Bagging(X, len(X) - 1, trees, seed)
        self._labels, self._subsets, self._folds = Y, subsets, folds

    def votes(self) -> Floats:
        """The votes for each held-out row of the ensemble fitted on all other rows."""
        votes = np.zeros((len(self._folds), self._labels.shape[1]))
        for classes, chosen, repeats in self._forests():
            winners = Grower(self._bagging, classes).held_out_classes(self._folds[chosen])
            votes[chosen] += repeats * classes.labels(votes.shape[1])[winners]
        return votes

    def last_trees(self) -> Iterator[tuple[Bools, list[list[Array]]]]:
        """For each distinct subset, its classes' labels and its whole trees in the last fold."""
        for classes, chosen, _ in self._forests():
            if chosen[-1]:
                trees = Grower(self._bagging, classes).trees(range(self._bagging.trees), self._folds[chosen])
                yield classes.labels(self._labels.shape[1]), trees

    def _forests(self) -> Iterator[tuple[Classes, Bools, int]]:
        for subset, repeats in zip(*np.unique(self._subsets, axis=0, return_counts=True), strict=True):
            for classes, chosen in _by_class_order(Classes.of(self._labels, subset), self._folds):
                yield classes, chosen, repeats


def _by_class_order(classes: Classes, folds: Indices) -> Iterator[tuple[Classes, Bools]]:
    """Group the folds by Meka's order of classes, which only holding out a class's first row changes."""
    firsts = np.isin(folds, classes.first_rows())
    usual = classes.meka_order()
    chosen = np.ones(len(folds), bool)
    for i in np.flatnonzero(firsts):
        stop_if_cancelled()
        order = classes.meka_order(int(folds[i]))
        absent = set(usual[1:]) - set(order)  # A sparse row's text tells the first class from the others.
        if order != [c for c in usual if c not in absent]:
            chosen[i] = False
            yield classes.renumbered(order), folds == folds[i]
    yield classes.renumbered(usual), chosen
