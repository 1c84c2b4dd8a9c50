"""What the fast engine refuses, because it could not promise Meka's votes for it."""

from typing import Any

import numpy as np

from ...core import limits
from ...core.datasets import Features, Floats
from ...core.errors import InputError
from ..java_rules import PRINTABLE_LIMIT


def refusal(reason: str) -> InputError:
    return InputError(f"the fast engine cannot give Meka's exact votes: {reason}. Use --engine meka")


def query_values(X: Any) -> Floats:
    """The values of rows to predict: dense, numeric and none missing."""
    features = Features.of(X)
    if features.sparse:
        raise refusal("the rows are sparse, and Meka grows other trees from those than from dense rows")
    for column in features.columns:
        if column.categories is not None:
            raise refusal(f"feature {column.name} is nominal")
    _refuse_cells(features, np.isnan(features.values), "is missing")
    return np.ascontiguousarray(features.values, dtype=float)


def training_values(X: Any) -> Floats:
    """The values of rows to learn from, which must also have weight 1 and print as in Java."""
    features = Features.of(X)
    values = query_values(features)
    if not features.columns:
        raise refusal("there are no features")
    if len(values) > limits.MAX_ROWS:
        raise InputError(f"{len(values):,} rows are more than the limit of {limits.MAX_ROWS:,}")
    if features.weights is not None and (odd := np.flatnonzero(features.weights != 1)).size:
        raise refusal(f"row {odd[0] + 1} has a weight of {features.weights[odd[0]]:g}")
    huge = (values >= PRINTABLE_LIMIT) | (values <= -PRINTABLE_LIMIT)
    _refuse_cells(features, huge, f"is infinite or beyond ±{PRINTABLE_LIMIT:.0e}")
    return values


def _refuse_cells(features: Features, faulty: Any, fault: str) -> None:
    if faulty.any():
        row, column = np.unravel_index(faulty.argmax(), faulty.shape)
        raise refusal(f"the value of {features.columns[column].name} in row {row + 1} {fault}")
