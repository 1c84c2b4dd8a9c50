"""The simple methods that RAkEL is measured against."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import clone

from ..core.blas import one_blas_thread
from ..core.datasets import Bools, Features, Floats, Indices, as_labels
from ..core.errors import InputError
from ..core.estimator import Classifier, FeatureClassifier
from ..core.parallel import parallel_map, stop_if_cancelled
from ..features.glossary import by_cell, marks, only, spelled_out
from ..features.location_terms import location_terms
from ..features.terms import TermTable
from ..features.vocabulary import Vocabulary

_BLOCK_CELLS = 2**18
_ENOUGH_NAMES = 0.75


def _numbers(X: Any, method: str) -> Any:
    features = Features.of(X)
    stored = features.values.data if features.sparse else features.values
    if any(len(column.categories or ()) > 2 for column in features.columns) or not np.isfinite(stored).all():
        raise InputError(f"{method} needs numeric features with no missing values")
    return features.values


@dataclass(eq=False, repr=False)
class MLGKR(FeatureClassifier):
    """Multi-label Gaussian kernel regression, the engine of the pLoc predictors.

    A score is the mean of the training labels, as +1 or -1, weighted by exp(-squared distance / 2 theta^2).
    A location is predicted where it is not negative.
    """

    theta: float = 1 / 6
    jackknife_batch: ClassVar[int] = 4096

    def _fit(self, features: Features, labels: Bools) -> None:
        if not 0 < self.theta < np.inf:
            raise InputError(f"theta must be above 0, not {self.theta}")
        self.rows_ = _numbers(features, "ML-GKR")
        self.signs_ = 2.0 * labels - 1

    def _scores(self, features: Features) -> Floats:
        return self._means(_numbers(features, "ML-GKR"), own=None)

    def leave_one_out(self, X: Any, Y: Any, rows: Indices) -> Floats:
        """The jackknife needs no refitting: a row's own weight is set to 0."""
        fitted = clone(self).fit(X, Y)
        return fitted._means(fitted.rows_[rows], own=rows)

    def assign(self, scores: Floats) -> Bools:
        return scores >= 0

    def shares(self, scores: Floats) -> Floats:
        return (scores + 1) / 2

    def _means(self, queries: Any, own: Indices | None) -> Floats:
        half_lengths = (self.rows_ * self.rows_).sum(axis=1) / 2
        step = max(_BLOCK_CELLS // len(self.signs_), 1)
        scores = np.empty((queries.shape[0], self.signs_.shape[1]))

        def score(block: slice) -> None:
            # The query's own length is a factor of all its weights, so it drops out of their mean.
            closeness = queries[block] @ self.rows_.T - half_lengths
            if own is not None:
                closeness[np.arange(len(closeness)), own[block]] = -np.inf
            closeness -= closeness.max(axis=1, keepdims=True)
            closeness /= self.theta**2
            weights = np.exp(closeness, out=closeness)
            scores[block] = weights @ self.signs_ / weights.sum(axis=1, keepdims=True)

        with one_blas_thread():
            parallel_map(score, [slice(start, start + step) for start in range(0, len(scores), step)])
        return scores


@dataclass(eq=False, repr=False)
class LargestFeature(FeatureClassifier):
    """No learning at all: with one feature for each location, predict those whose feature is largest."""

    jackknife_batch: ClassVar[int] = 2**16

    def _fit(self, features: Features, labels: Bools) -> None:
        if (found := features.shape[1]) != (needed := labels.shape[1]):
            raise InputError(f"the largest-feature rule needs {needed} features, one a label, not {found}")

    def _scores(self, features: Features) -> Floats:
        return Features.of(_numbers(features, "the largest-feature rule")).dense()

    def leave_one_out(self, X: Any, Y: Any, rows: Indices) -> Floats:
        return clone(self).fit(X, Y).decision_function(Features.of(X)[rows])

    def assign(self, scores: Floats) -> Bools:
        return scores == scores.max(axis=1, keepdims=True)


@dataclass(eq=False, repr=False)
class TermLogistic(Classifier):
    """Plain logistic regression for each location, with one column for each GO term.

    It predicts the locations with a chance of at least one half, or else the likeliest.
    """

    def fit(self, X: object, y: object) -> Self:
        from sklearn.linear_model import LogisticRegression

        table = TermTable.of(X)
        labels = as_labels(y, len(table))
        self.vocabulary_ = Vocabulary.of(table, literal=True)
        matrix = self.vocabulary_.read(table).astype(float)
        self.weights_ = np.zeros((matrix.shape[1], labels.shape[1]))
        self.offsets_ = np.where(labels[0], np.inf, -np.inf)  # stands for a location that never varies
        regression = LogisticRegression(tol=3e-4, max_iter=1000)
        with one_blas_thread():
            for at in np.flatnonzero(labels.any(axis=0) & ~labels.all(axis=0)):
                stop_if_cancelled()
                regression.fit(matrix, labels[:, at])
                self.weights_[:, at], self.offsets_[at] = regression.coef_[0], regression.intercept_[0]
        self.remember_label_count(labels.shape[1])
        return self

    def decision_function(self, X: Any) -> Floats:
        from scipy.special import expit

        self.require_fitted()
        return expit(self.vocabulary_.read(TermTable.of(X)) @ self.weights_ + self.offsets_)

    def assign(self, scores: Floats) -> Bools:
        return scores >= np.minimum(scores.max(axis=1, keepdims=True), 0.5)


@dataclass(eq=False, repr=False)
class ComponentRule(Classifier):
    """No learning at all: each cellular-component term names the nearest location at or above it in GO.

    So "nucleolus" gives Nucleus, and "mitochondrial matrix" gives Mitochondrion but not Cytoplasm. Of a list
    that spells out its ancestors, only the narrowest terms are read.

    :param locations: the names of the labels. One that is not known is never predicted.
    """

    locations: tuple[str, ...]

    def applies(self) -> bool:
        """Whether it knows enough of the names to be a fair baseline."""
        known = sum(bool(location_terms(name)) for name in self.locations)
        return known >= max(_ENOUGH_NAMES * len(self.locations), 1)

    def fit(self, X: object, y: object) -> Self:
        if (found := as_labels(y, len(TermTable.of(X))).shape[1]) != len(self.locations):
            raise InputError(f"the rule has {len(self.locations)} locations, but there are {found} labels")
        self.remember_label_count(found)
        return self

    def decision_function(self, X: object) -> Floats:
        table = TermTable.of(X)
        glossary = table.glossary
        ids = [[term for term in location_terms(name) if term in glossary.column] for name in self.locations]
        named = (marks(ids, glossary.column) @ glossary.current).T.tocsr()
        reached = glossary.current + glossary.above
        reached = only(reached, (named.sum(axis=1) > 0)[reached.indices])
        nearest = reached > reached @ glossary.above
        stated = table.matrix @ glossary.current
        implied = stated @ glossary.above
        read = stated > only(implied, by_cell(implied, spelled_out(stated, implied)))
        return (read @ nearest @ named).toarray().astype(float)

    def assign(self, scores: Floats) -> Bools:
        return scores > 0
