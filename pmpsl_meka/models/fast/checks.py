"""What the fast engine refuses, because it could not promise Meka's votes for it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...core import limits
from ...core.datasets import Bools, Features, Floats
from ...core.errors import InputError
from ..java_rules import PRINTABLE_LIMIT


def refusal(reason: str) -> InputError:
    return InputError(f"the fast engine cannot give Meka's exact votes: {reason}. Use --engine meka")


def query_features(X: object) -> Features:
    """Rows to predict, with no value missing. Sparse rows come back in order and without zeros, as Weka's."""
    features = Features.of(X)
    if features.sparse:
        values = features.values.tocsr().astype(float, copy=True)
        values.sum_duplicates()
        values.eliminate_zeros()
    else:
        values = np.ascontiguousarray(features.values, dtype=float)
    features = replace(features, values=values)
    _refuse_cells(features, np.isnan, "is missing")
    return features


def training_features(X: object) -> Features:
    """Rows to learn from, which must also have weight 1 and print as in Java."""
    features = query_features(X)
    if not features.columns:
        raise refusal("there are no features")
    if len(features) > limits.MAX_ROWS:
        raise InputError(f"{len(features):,} rows are more than the limit of {limits.MAX_ROWS:,}")
    if features.weights is not None and (odd := np.flatnonzero(features.weights != 1)).size:
        raise refusal(f"row {odd[0] + 1} has a weight of {features.weights[odd[0]]:g}")
    fault = f"is infinite or beyond ±{PRINTABLE_LIMIT:.0e}"
    _refuse_cells(features, lambda values: (values >= PRINTABLE_LIMIT) | (values <= -PRINTABLE_LIMIT), fault)
    nominal = [number for number, column in enumerate(features.columns) if column.categories is not None]
    if nominal:
        part = Features(features.values[:, nominal], tuple(features.columns[number] for number in nominal))
        counts = np.array([len(column.categories or ()) for column in part.columns])
        counts = counts[part.values.indices] if part.sparse else counts
        _refuse_cells(part, lambda v: (v < 0) | (v >= counts) | (v % 1 != 0), "is none of its categories")
    return features


def _refuse_cells(features: Features, is_faulty: Callable[[Floats], Bools], fault: str) -> None:
    values = features.values
    faulty = is_faulty(values.data if features.sparse else values)
    if faulty.any():
        first = int(faulty.argmax())
        if features.sparse:
            row, column = values.indptr.searchsorted(first, side="right") - 1, values.indices[first]
        else:
            row, column = divmod(first, values.shape[1])
        raise refusal(f"the value of {features.columns[column].name} in row {row + 1} {fault}")
