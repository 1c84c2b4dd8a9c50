"""Training rows as the plain data of a model file. Meka's own models can be had only as Java objects."""

from typing import Any

import numpy as np

from ..core.datasets import Column, Dataset, Features
from ..core.state import State, numbers, require, strings


def rows_to_state(data: Dataset) -> dict[str, Any]:
    values = data.features.values
    state = {
        "columns": [name for name, _ in data.features.columns],
        "categories": [kinds and list(kinds) for _, kinds in data.features.columns],
        "locations": list(data.locations),
        "labels": data.labels,
        "weights": data.features.row_weights(),
    }
    if data.features.sparse:
        return state | {"values": values.data, "positions": values.indices, "starts": values.indptr}
    return state | {"values": values}


def rows_from_state(state: State, labels: int) -> Dataset:
    names: Any = strings(state.get("columns"), "columns")
    categories: Any = state.get("categories")
    require(isinstance(categories, list) and len(categories) == len(names) > 0, "categories")
    columns = tuple(
        Column(name, None if kinds is None else strings(kinds, "categories"))
        for name, kinds in zip(names, categories, strict=True)
    )
    locations = strings(state.get("locations"), "locations")
    require(len(set(locations)) == len(locations) == labels, "locations")
    true = numbers(state, "labels", -1, labels) == 1
    weights = numbers(state, "weights", len(true))
    require(bool((weights >= 0).all()), "weights")
    features = Features(
        _values(state, len(true), columns), columns, None if (weights == 1).all() else weights
    )
    return Dataset("data", features, true, locations)


def _values(state: State, rows: int, columns: tuple[Column, ...]) -> Any:
    values: Any = state.get("values")
    require(isinstance(values, np.ndarray) and values.dtype.kind in "fiub", "values")
    if "starts" not in state:
        require(values.shape == (rows, len(columns)), "values")
        return values.astype(float, copy=False)
    from scipy.sparse import csr_array

    try:
        table = csr_array((values, state["positions"], state["starts"]), (rows, len(columns)), dtype=float)
        table.check_format()
    except KeyError, TypeError, ValueError:
        require(False, "positions")
    return table
