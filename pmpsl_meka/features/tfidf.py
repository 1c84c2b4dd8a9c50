"""TF-IDF weights, learned from the training rows alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import TransformerMixin

from ..core.datasets import Floats
from ..core.errors import InputError
from ..core.estimator import Estimator

WEIGHTINGS = ("paper", "balanced")


@dataclass(eq=False)
class TfIdf(TransformerMixin, Estimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Weigh a matrix of counts, keeping only the columns that some training row has.

    With f a count, n the training rows and D those that have the feature, ``paper`` is f ln(n / D).
    ``balanced`` is (1 + ln f) ln(n / D) with each row scaled to length 1, so that long texts and repeated
    words weigh no more than others. scikit-learn's transformer gives neither: it adds 1 to the IDF.

    After ``fit``, ``columns_`` holds the positions of the kept columns and ``idf_`` their ln(n / D).
    """

    weighting: str = "paper"

    @classmethod
    def with_idf(cls, weighting: str, idf: Floats) -> Self:
        """The transformer that a fit with these values, and every column kept, would give."""
        fitted = cls(weighting)
        fitted.n_features_in_, fitted.columns_, fitted.idf_ = len(idf), np.arange(len(idf)), idf
        return fitted

    def fit(self, X: object, y: object = None) -> Self:
        if self.weighting not in WEIGHTINGS:
            raise InputError(f"weighting must be one of {', '.join(WEIGHTINGS)}, not {self.weighting!r}")
        counts = _as_counts(X)
        rows, self.n_features_in_ = counts.shape
        documents = np.bincount(counts.indices, minlength=self.n_features_in_)
        self.columns_ = np.flatnonzero(documents)
        if not self.columns_.size:
            raise InputError("the training texts hold no word")
        self.idf_ = np.log(rows / documents[self.columns_])
        return self

    def transform(self, X: object) -> csr_array:
        """A CSR array of the shape (rows, kept columns)."""
        self.require_fitted()
        counts = _as_counts(X)
        if counts.shape[1] != self.n_features_in_:
            raise InputError(f"the counts have {counts.shape[1]:,} columns, not {self.n_features_in_:,}")
        weights = counts[:, self.columns_]
        if self.weighting == "balanced":
            weights.data = 1 + np.log(weights.data)
        weights.data *= self.idf_[weights.indices]
        weights.eliminate_zeros()
        if self.weighting == "balanced":
            lengths = np.sqrt(weights.power(2).sum(axis=1))
            weights.data /= np.repeat(lengths, np.diff(weights.indptr))
        return weights


def _as_counts(X: object) -> csr_array:
    try:
        counts = csr_array(X, dtype=float, copy=True)
    except (TypeError, ValueError) as error:
        raise InputError(f"counts must be a matrix of numbers: {error}") from error
    counts.sum_duplicates()
    counts.eliminate_zeros()
    if counts.ndim != 2 or not (np.isfinite(counts.data) & (counts.data >= 1)).all():
        raise InputError("counts must have the shape (rows, features), and each be 0 or at least 1")
    return counts
