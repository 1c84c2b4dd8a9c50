"""Showing that the fast engine grew Meka's trees.

Equal votes show little: encoded features are so coarse that forests vote alike whatever their seeds. So every
node of every tree is compared.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.datasets import Bools, Features, Floats, Indices
from ..core.errors import VerificationError
from ..core.parallel import parallel_map, stop_if_cancelled
from ..java.jvm import calls_java
from .fast import FastRAkEL, Forests
from .meka import MekaRAkEL
from .weka_trees import Level, read_field

#: The folds that run before a checked one, so that it inherits nodes from them as in a whole jackknife.
_FOLDS_BEFORE = 20
#: The trees of each forest that Meka grows for a jackknife's check.
_MEKA_TREES = 2


@calls_java
def check_fit(fast: FastRAkEL, meka: MekaRAkEL, features: Features, where: str) -> None:
    """Raise VerificationError unless two fits on ``features`` have the same subsets, classes and trees."""
    forests, rakel = fast.forests_, meka.classifier_
    subsets = np.array([list(subset) for subset in read_field(rakel, "kMap")])
    _, places, repeats = np.unique(subsets, axis=0, return_inverse=True, return_counts=True)
    if not np.array_equal(repeats, forests.repeats) or forests.feature_count != features.shape[1]:
        raise _differs(where, "the subsets or the features")
    templates, java_forests = read_field(rakel, "m_InstancesTemplates"), read_field(rakel, "m_Classifiers")
    categories = np.array([len(column.categories or ()) for column in features.columns])

    def check(number: int) -> None:
        place = places.ravel()[number]
        labels = np.zeros_like(forests.class_labels[place])
        names = [str(name) for name in templates[number].classAttribute().enumerateValues()]
        for row, name in zip(labels, names, strict=False):
            row[subsets[number][np.array(name.strip("[]").replace(",", " ").split(), int)]] = True
        if len(names) > len(labels) or not np.array_equal(labels, forests.class_labels[place]):
            raise _differs(where, f"the classes of subset {number + 1}")
        java_trees = read_field(java_forests[number], "m_Classifiers")
        if not _same_trees(forests, forests.roots[place], java_trees, categories):
            raise _differs(where, f"the trees of subset {number + 1}")

    parallel_map(check, range(len(subsets)))


def check_jackknife(
    fast: FastRAkEL, features: Features, labels: Bools, rows: Iterable[int], where: str
) -> None:
    """Raise VerificationError unless the jackknife grows Meka's trees when it holds out each of ``rows``.

    All its trees are compared with those of a fit without the row, which :func:`check_fit` can compare with
    Meka's. Here that is done for the first trees of each forest only, because Meka is slow.
    """
    for count, row in enumerate(rows):
        others = np.delete(np.arange(len(features)), row)
        training = features[others], labels[others]
        if not count:
            small = replace(fast, trees=min(fast.trees, _MEKA_TREES)).fit(*training)
            check_fit(small, MekaRAkEL(**small.get_params()).fit(*training), training[0], where)
        forests = replace(fast).fit(*training).forests_
        folds = fast.jackknife(features, labels, np.arange(max(row - _FOLDS_BEFORE, 0), row + 1))
        for place, (class_labels, trees) in enumerate(folds.last_trees()):
            for root, (nodes, values, skips) in zip(forests.roots[place], trees, strict=True):
                slots = slice(root, root + len(nodes))
                fitted, leaves = forests.features[slots], nodes < 0
                if not (
                    np.array_equal(values, forests.values[slots])
                    and np.array_equal(skips, forests.skips[slots])
                    and np.array_equal(nodes.clip(-1), fitted.clip(-1))
                    and np.array_equal(
                        class_labels[-1 - nodes[leaves]], forests.class_labels[place, -1 - fitted[leaves]]
                    )
                ):
                    raise _differs(where, f"the trees that hold out row {row + 1}")


def _differs(where: str, what: str) -> VerificationError:
    return VerificationError(
        f"the fast engine differs from Meka in {where}: {what} are not the same. "
        "No result was written. Use --engine meka, and report this."
    )


def _same_trees(forests: Forests, slots: Indices, java_trees: Any, categories: Indices) -> bool:
    """Go down all of a forest's trees together, one level at a time."""
    level = Level.roots(java_trees)
    while len(slots):
        stop_if_cancelled()
        features = forests.features[slots]
        if not np.array_equal(level.features(), features.clip(-1)):
            return False
        splits, counts = slots[features >= 0], categories[features[features >= 0]]
        if not np.array_equal(
            level.thresholds()[features >= 0][counts == 0], forests.values[splits[counts == 0]]
        ):
            return False
        if (features < 0).any() and not _same_leaves(forests, slots[features < 0], level.leaf_weights()):
            return False
        slots, level = _children(forests, splits, counts), level.children()
    return True


def _children(forests: Forests, splits: Indices, categories: Indices) -> Indices:
    """The slots of Weka's children: two for a numeric split, and where each category ends up for another."""
    counts = np.where(categories, categories, 2)
    parents, branches = np.repeat(splits, counts), _positions(counts)
    nominal = np.repeat(categories > 0, counts)
    slots = np.where(nominal, parents, parents + np.where(branches, forests.skips[parents], 1))
    while (halving := nominal & (forests.features[slots] == forests.features[parents])).any():
        slots += halving * np.where(branches < forests.values[slots], 1, forests.skips[slots])
    return slots


def _same_leaves(forests: Forests, leaves: Indices, weights: Floats) -> bool:
    rows, classes = np.nonzero(weights)
    sizes = forests.skips[leaves].astype(np.intp) + 1
    slots = np.repeat(leaves, sizes) + _positions(sizes)
    return np.array_equal(classes, -1 - forests.features[slots]) and np.array_equal(
        weights[rows, classes] / weights.sum(axis=1)[rows], forests.values[slots]
    )


def _positions(counts: Indices) -> Indices:
    """0, 1, 2 and so on, as far as each count in turn."""
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
