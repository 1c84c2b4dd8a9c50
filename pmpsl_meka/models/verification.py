"""Showing that the fast engine grew Meka's trees.

Equal votes show little: encoded features are so coarse that forests vote alike whatever their seeds. So every
node of every tree is compared.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from ..core.datasets import Bools, Features, Indices
from ..core.errors import VerificationError
from ..core.parallel import stop_if_cancelled
from ..java.jvm import calls_java, java_class
from .fast import FastRAkEL, Forests
from .meka import MekaRAkEL

#: The folds that run before a checked one, so that it inherits nodes from them as in a whole jackknife.
_FOLDS_BEFORE = 20
#: The trees of each forest that Meka grows for a jackknife's check.
_MEKA_TREES = 2


@calls_java
def check_fit(fast: FastRAkEL, meka: MekaRAkEL, features: Features, where: str) -> None:
    """Raise VerificationError unless two fits on ``features`` have the same subsets, classes and trees."""
    forests, rakel = fast.forests_, meka.classifier_
    subsets = np.array([list(subset) for subset in _read(rakel, "kMap")])
    _, places, repeats = np.unique(subsets, axis=0, return_inverse=True, return_counts=True)
    if not np.array_equal(repeats, forests.repeats) or forests.feature_count != features.shape[1]:
        raise _differs(where, "the subsets or the features")
    templates, java_forests = _read(rakel, "m_InstancesTemplates"), _read(rakel, "m_Classifiers")
    for number, place in enumerate(places.ravel()):
        labels = np.zeros_like(forests.class_labels[place])
        names = [str(name) for name in templates[number].classAttribute().enumerateValues()]
        for row, name in zip(labels, names, strict=False):
            row[subsets[number][np.array(name.strip("[]").replace(",", " ").split(), int)]] = True
        if len(names) > len(labels) or not np.array_equal(labels, forests.class_labels[place]):
            raise _differs(where, f"the classes of subset {number + 1}")
        if not _same_trees(forests, forests.roots[place], _read(java_forests[number], "m_Classifiers")):
            raise _differs(where, f"the trees of subset {number + 1}")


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


def _same_trees(forests: Forests, slots: Indices, java_trees: Any) -> bool:
    """Go down all of a forest's trees together, one level at a time.

    Java's streams read each level's fields, since a call from Python for each node would outlast the fit.
    """
    stream = java_class("java.util.Arrays").stream
    nodes = java_class("java.lang.Object")[:]([_read(tree, "m_Tree") for tree in java_trees])
    attribute, threshold, children, weights = _node_readers(nodes[0].getClass())
    while len(slots):
        stop_if_cancelled()
        features = forests.features[slots]
        # Weka's first attribute is the class, and a leaf's is -1.
        expected = np.where(features < 0, -1, features + 1)
        if not np.array_equal(stream(nodes).mapToInt(attribute).toArray(), expected):
            return False
        splits, leaves = slots[features >= 0], slots[features < 0]
        thresholds = np.asarray(stream(nodes).mapToDouble(threshold).toArray())
        if not np.array_equal(thresholds[features >= 0], forests.values[splits]):
            return False
        if len(leaves) and not _same_leaves(forests, leaves, weights(stream(nodes))):
            return False
        slots = np.column_stack([splits + 1, splits + forests.skips[splits]]).ravel()
        nodes = children(stream(nodes))
    return True


def _same_leaves(forests: Forests, leaves: Indices, java_weights: Any) -> bool:
    weights = np.asarray(java_weights).reshape(len(leaves), -1)
    rows, classes = np.nonzero(weights)
    sizes = forests.skips[leaves] + 1
    slots = np.repeat(leaves - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
    return np.array_equal(classes, -1 - forests.features[slots]) and np.array_equal(
        weights[rows, classes] / weights.sum(axis=1)[rows], forests.values[slots]
    )


@cache
def _node_readers(node_class: Any) -> tuple[Any, Any, Callable[[Any], Any], Callable[[Any], Any]]:
    """Java functions for a node's attribute and threshold, and readers of a stream's children and weights."""
    handles = java_class("java.lang.invoke.MethodHandles")
    lookup = handles.publicLookup()

    def function(kind: str, handle: Any) -> Any:
        interface = java_class(f"java.util.function.{kind}")
        return java_class("java.lang.invoke.MethodHandleProxies").asInterfaceInstance(interface, handle)

    def getter(name: str) -> Any:
        return lookup.unreflectGetter(_field(node_class, name))

    def method(owner: str, name: str, argument: str) -> Any:
        return lookup.unreflect(java_class(owner).class_.getMethod(name, java_class(argument)))

    def piped(kind: str, name: str, then: Any) -> Any:
        field = getter(name)
        field = field.asType(field.type().changeReturnType(then.type().parameterType(0)))
        return function(kind, handles.filterReturnValue(field, then))

    is_leaf = piped("Predicate", "m_Successors", method("java.util.Objects", "isNull", "java.lang.Object"))
    children = piped("Function", "m_Successors", method("java.util.Arrays", "stream", "[Ljava.lang.Object;"))
    weights = piped("Function", "m_ClassDistribution", method("java.util.Arrays", "stream", "[D"))
    return (
        function("ToIntFunction", getter("m_Attribute")),
        function("ToDoubleFunction", getter("m_SplitPoint")),
        lambda nodes: nodes.filter(is_leaf.negate()).flatMap(children).toArray(),
        lambda nodes: nodes.filter(is_leaf).flatMapToDouble(weights).toArray(),
    )


def _read(java_object: Any, name: str) -> Any:
    return _field(java_object.getClass(), name).get(java_object)


@cache
def _field(owner: Any, name: str) -> Any:
    """A field of a class or its ancestors. Meka and Weka have no public way to their trees."""
    for field in owner.getDeclaredFields():
        if field.getName() == name:
            field.setAccessible(True)
            return field
    return _field(owner.getSuperclass(), name)
