"""The features as the kernels read them: each value replaced by its code."""

from typing import NamedTuple

import numpy as np

from ...core.datasets import Features, Floats
from ...core.parallel import stop_if_cancelled
from ..java_rules import whole_logs
from .arrays import COST_UNIT, Array

#: A coarse table has fewer features than this, and none with more values: a code fits in a byte.
COARSE = 256


class CodedTable(NamedTuple):
    """A value's code is its rank among feature f's values, which are ``values[starts[f]:starts[f + 1]]``.

    A dense table has ``codes[f, row]``, and no ``firsts``. A sparse one has no ``codes``: the places from
    ``firsts[f]`` to ``firsts[f + 1]`` of ``listed`` and ``listed_codes`` hold the ascending rows in which f
    is not 0, and the other rows have the code ``zeros[f]``.

    ``branches[f]`` is the number of f's categories, or 0 if it splits in two, as two categories do just like
    numbers. A last 0 stands for a leaf. ``xlogx`` is Weka's x ln x; ``costs`` is that in cost units.
    """

    codes: Array
    firsts: Array
    listed: Array
    listed_codes: Array
    zeros: Array
    values: Floats
    starts: Array
    branches: Array
    xlogx: Floats
    costs: Array

    @property
    def coarse(self) -> bool:
        """Whether it is dense, and its features are not many, split in two and have few values."""
        return self.codes.dtype == np.uint8

    @classmethod
    def of(cls, features: Features) -> "CodedTable":
        branches = np.array([len(column.categories or ()) for column in features.columns] + [0])
        branches[branches <= 2] = 0
        logs = whole_logs(len(features) // 1024 * 1024 + 2048)  # A row may join before another leaves.
        xlogx = np.arange(len(logs)) * logs
        coded = (_sparse if features.sparse else _dense)(features.values, branches[:-1])
        return cls._make([*coded, branches, xlogx, np.rint(xlogx / COST_UNIT).astype(np.int64)])


def _dense(X: Floats, branches: Array) -> tuple[Array, ...]:
    codes = np.empty(X.T.shape, np.uint32)
    values = []
    for feature, column in enumerate(X.T):
        stop_if_cancelled()
        distinct, ranks = np.unique(np.r_[column, : branches[feature]], return_inverse=True)
        codes[feature] = ranks[: len(X)]
        values.append(distinct)
    no_numbers, no_codes = np.zeros(0, np.int64), np.zeros(0, np.uint32)
    starts = np.cumsum([0, *map(len, values)])
    if len(values) < COARSE and max(map(len, values)) <= COARSE and not branches.any():
        codes = codes.astype(np.uint8)
    return codes, no_numbers, no_codes, no_codes, no_codes, np.concatenate(values), starts


def _sparse(X: Array, branches: Array) -> tuple[Array, ...]:
    columns, features = X.tocsc(), np.arange(len(branches))
    # Complex numbers sort as pairs of feature and value. Each feature also has 0, and all of its categories.
    listed = np.repeat(features, np.diff(columns.indptr)) + 1j * columns.data
    categories = [feature + 1j * np.arange(branches[feature]) for feature in np.flatnonzero(branches)]
    pairs, ranks = np.unique(np.concatenate([features + 0j, listed, *categories]), return_inverse=True)
    starts = np.searchsorted(pairs.real, np.arange(len(features) + 1))
    codes = (ranks - starts[pairs.real[ranks].astype(np.intp)]).astype(np.uint32)
    zeros, listed_codes = np.split(codes[: len(features) + len(listed)], [len(features)])
    places = columns.indptr.astype(np.int64), columns.indices.astype(np.uint32)
    return np.zeros((len(features), 0), np.uint32), *places, listed_codes, zeros, pairs.imag.copy(), starts
