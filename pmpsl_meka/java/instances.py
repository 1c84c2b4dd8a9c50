"""Feature tables as Weka's ``Instances``. Callers are marked ``calls_java``."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ..core.datasets import Column, Dataset, Floats
from .jvm import java_class, require_heap

_ROW_BYTES = 48  # an Instance and its array, without the values


def to_instances(data: Dataset) -> Any:
    """A new copy of ``data`` as Meka wants it: the labels first, and their number as the class index."""
    features, cells = data.features, data.cells()
    require_heap(_ROW_BYTES * len(data) + 8 * cells.size)
    instances = java_class("weka.core.Instances")(data.relation, _attributes(data.columns), len(data))
    for instance in (_sparse_rows if features.sparse else _dense_rows)(cells, features.row_weights()):
        instances.add(instance)
    instances.setClassIndex(len(data.locations))
    return instances


def _attributes(columns: Sequence[Column]) -> Any:
    attribute, array_list = java_class("weka.core.Attribute"), java_class("java.util.ArrayList")
    attributes = array_list()
    for name, categories in columns:
        attributes.add(
            attribute(name) if categories is None else attribute(name, array_list(list(categories)))
        )
    return attributes


def _dense_rows(cells: Floats, weights: Floats) -> Iterator[Any]:
    from jpype import JDouble

    # Row by row, because JArray.of does not stop when the heap is full.
    dense, doubles = java_class("weka.core.DenseInstance"), JDouble[:]
    for weight, row in zip(weights.tolist(), np.ascontiguousarray(cells), strict=True):
        yield dense(weight, doubles(row))


def _sparse_rows(cells: Any, weights: Floats) -> Iterator[Any]:
    from jpype import JDouble, JInt

    sparse, positions = java_class("weka.core.SparseInstance"), cells.indices.astype(np.int32)
    for weight, (start, end) in zip(weights.tolist(), pairwise(cells.indptr), strict=True):
        yield sparse(weight, JDouble[:](cells.data[start:end]), JInt[:](positions[start:end]), cells.shape[1])
