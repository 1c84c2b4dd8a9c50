"""Reading the nodes of Weka's random trees, which it keeps in protected fields. Callers are ``calls_java``.

Java's streams read a whole level's fields at once: a call from Python for each node would outlast the fit.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np

from ..core.datasets import Floats, Indices
from ..java.jvm import java_class

#: Static methods, each as its class, its name and its argument's class.
_IS_NULL = "java.util.Objects", "isNull", "java.lang.Object"
_LENGTH = "java.lang.reflect.Array", "getLength", "java.lang.Object"
_OBJECTS = "java.util.Arrays", "stream", "[Ljava.lang.Object;"
_DOUBLES = "java.util.Arrays", "stream", "[D"


def read_field(java_object: Any, name: str) -> Any:
    return _field(java_object.getClass(), name).get(java_object)


@dataclass(frozen=True)
class Level:
    """The nodes at one depth of some trees, and each one's parent, as Java arrays."""

    nodes: Any
    parents: Any

    @classmethod
    def roots(cls, trees: Any) -> Self:
        nodes = java_class("java.lang.Object")[:]([read_field(tree, "m_Tree") for tree in trees])
        return cls(nodes, nodes)

    def features(self) -> Indices:
        """Each node's feature, or -1 for a leaf. Weka's first attribute is the class."""
        return (_whole_numbers(self.nodes, _reader("ToIntFunction", "m_Attribute")) - 1).clip(-1)

    def thresholds(self) -> Floats:
        threshold = _reader("ToDoubleFunction", "m_SplitPoint")
        return np.asarray(_stream(self.nodes).mapToDouble(threshold).toArray())

    def children(self) -> "Level":
        splits = _pick(self.nodes, np.flatnonzero(self.features() >= 0))
        counts = _whole_numbers(splits, _reader("ToIntFunction", "m_Successors", _LENGTH))
        children = _stream(splits).flatMap(_reader("Function", "m_Successors", _OBJECTS)).toArray()
        return Level(children, _pick(splits, np.repeat(np.arange(len(counts)), counts)))

    def leaf_weights(self) -> Floats:
        """The class weights of each leaf. One with no rows has none, and Weka then asks its parent."""
        leaves = np.flatnonzero(self.features() < 0)
        empty = _whole_numbers(self.nodes, _reader("ToIntFunction", "m_ClassDistribution", _IS_NULL))
        both = java_class("java.util.stream.Stream").concat(_stream(self.nodes), _stream(self.parents))
        holders = _stream(_pick(both.toArray(), leaves + empty[leaves] * len(empty)))
        weights = holders.flatMapToDouble(_reader("Function", "m_ClassDistribution", _DOUBLES)).toArray()
        return np.asarray(weights).reshape(len(leaves), -1)


def _stream(array: Any) -> Any:
    return java_class("java.util.Arrays").stream(array)


def _whole_numbers(nodes: Any, reader: Any) -> Indices:
    return np.asarray(_stream(nodes).mapToInt(reader).toArray(), np.intp)


def _pick(nodes: Any, positions: Indices) -> Any:
    from jpype import JInt

    element = _handles().arrayElementGetter(nodes.getClass()).bindTo(nodes)
    return _stream(JInt[:](positions.astype(np.int32))).mapToObj(_function("IntFunction", element)).toArray()


@cache
def _reader(kind: str, name: str, then: tuple[str, str, str] | None = None) -> Any:
    """A Java function that reads a node's field, and ``then`` calls a static method on it."""
    lookup = _handles().publicLookup()
    handle = lookup.unreflectGetter(_field(java_class("weka.classifiers.trees.RandomTree$Tree").class_, name))
    if then:
        owner, method, argument = then
        after = lookup.unreflect(java_class(owner).class_.getMethod(method, java_class(argument)))
        handle = handle.asType(handle.type().changeReturnType(java_class(argument)))
        handle = _handles().filterReturnValue(handle, after)
    if kind == "ToIntFunction":  # Only an explicit cast turns a boolean into a number.
        whole = java_class("java.lang.Integer").TYPE
        handle = _handles().explicitCastArguments(handle, handle.type().changeReturnType(whole))
    return _function(kind, handle)


def _handles() -> Any:
    return java_class("java.lang.invoke.MethodHandles")


def _function(kind: str, handle: Any) -> Any:
    interface = java_class(f"java.util.function.{kind}")
    return java_class("java.lang.invoke.MethodHandleProxies").asInterfaceInstance(interface, handle)


@cache
def _field(owner: Any, name: str) -> Any:
    """A field of a class or of its ancestors."""
    for field in owner.getDeclaredFields():
        if field.getName() == name:
            field.setAccessible(True)
            return field
    return _field(owner.getSuperclass(), name)
