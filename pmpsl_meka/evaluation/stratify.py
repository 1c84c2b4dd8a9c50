"""Stratified folds for rows that have several labels."""

import numpy as np
from numpy.typing import NDArray

from ..core.datasets import Indices, as_labels
from ..core.errors import InputError


def stratified_assignment(Y: NDArray[np.generic], folds: int, seed: int) -> Indices:
    """Each row's fold, from 0, with every label set and the rarest label spread as evenly as can be.

    Shuffled rows are sorted by their labels, rarest first, and dealt out in turn. scikit-learn's
    ``StratifiedKFold`` deals in the same way, but warns of rare label sets, and fails if all are rare.
    """
    labels = as_labels(Y, len(Y))
    if not 2 <= folds <= len(labels):
        raise InputError(f"{len(labels):,} rows cannot be split into {folds:,} folds")
    shuffle = np.random.default_rng(seed % 2**32).permutation(len(labels))
    rarest_first = labels[:, np.argsort(labels.sum(axis=0), kind="stable")]
    # In Gray code order a label's rows form half as many runs, and each run can upset its balance by one.
    gray = np.logical_xor.accumulate(rarest_first, axis=1)
    assignment = np.empty(len(labels), dtype=np.intp)
    assignment[np.lexsort([shuffle, *gray.T[::-1]])] = np.arange(len(labels)) % folds
    return assignment
