"""Feature tables as Weka's ``Instances``. Callers are marked ``calls_java``."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ..core.datasets import Column, Dataset, Floats
from ..core.parallel import stop_if_cancelled
from .jvm import java_class, require_heap

_ROW_BYTES = 48  # an Instance and its array, without the values
_STEP_BYTES = 2**17


def to_instances(data: Dataset) -> Any:
    """A new copy of ``data`` as Meka wants it: the labels first, and their number as the class index."""
    features, cells = data.features, data.cells()
    size = _ROW_BYTES * len(data) + 8 * cells.size
    require_heap(size)
    rows_in_step = max(1, len(data) * _STEP_BYTES // max(size, 1))
    instances = java_class("weka.core.Instances")(data.relation, _attributes(data.columns), len(data))
    rows = (_sparse_rows if features.sparse else _dense_rows)(cells, features.row_weights())
    for count, instance in enumerate(rows, 1):
        instances.add(instance)
        if count % rows_in_step == 0:  # other threads may be filling the heap too
            stop_if_cancelled()
            require_heap(_STEP_BYTES)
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
