"""Linear learners for sparse text features, one class against the rest, and their calibration."""

import threading
from collections.abc import Callable
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..core.datasets import Bools, Floats
from ..core.parallel import parallel_map, stop_if_cancelled

#: The most rows whose Gram matrix, 3.2 GB then, is held. Past it libSVM works out the products as it goes.
MAX_GRAM_ROWS = 20_000
_SMALL_GRAM_ROWS = 5_000
_GRAM_BLOCK = 512
_CALIBRATION_FOLDS = 10

# However many folds run at once, no more than two hold a large matrix.
_large_grams = threading.BoundedSemaphore(2)


class Linear(NamedTuple):
    """``weights`` has the shape (features, labels), and ``offsets`` one number for each label."""

    weights: Floats
    offsets: Floats

    def scores(self, X: csr_array) -> Floats:
        return X @ self.weights + self.offsets


class Sigmoid(NamedTuple):
    """Each label's curve from a score to a probability."""

    slopes: Floats
    shifts: Floats

    def probabilities(self, scores: Floats) -> Floats:
        return (1 + np.tanh((self.slopes * scores + self.shifts) / 2)) / 2


def fit_svm(X: csr_array, labels: Bools) -> Linear:
    """libSVM with a linear kernel and C = 1. Its time goes into row products, which the labels share."""
    rows = X.shape[0]
    with _large_grams if rows > _SMALL_GRAM_ROWS else nullcontext():
        gram = _gram(X) if rows <= MAX_GRAM_ROWS else None
        weights, offsets = zip(*parallel_map(lambda y: _one_svm(X, gram, y), list(labels.T)), strict=True)
    return Linear(np.column_stack(weights), np.array(offsets))


def _gram(X: csr_array) -> Floats:
    """Built in blocks, since the sparse product is larger than the dense one. Sums run in libSVM's order."""
    gram = np.empty((X.shape[0], X.shape[0]))
    transposed = X.T.tocsr()
    for start in range(0, len(gram), _GRAM_BLOCK):
        stop_if_cancelled()
        block = slice(start, start + _GRAM_BLOCK)
        (X[block] @ transposed).toarray(out=gram[block])
    return gram


def _one_svm(X: csr_array, gram: Floats | None, y: Bools) -> tuple[Floats, float]:
    from sklearn.svm import SVC

    if y.all() or not y.any():
        return np.zeros(X.shape[1]), 1.0 if y.any() else -1.0
    if gram is None:
        svm = SVC(kernel="linear", random_state=0).fit(X, y)
        return svm.coef_.toarray()[0], svm.intercept_[0]
    svm = SVC(kernel="precomputed", random_state=0).fit(gram, y)
    return svm.dual_coef_[0] @ X[svm.support_], svm.intercept_[0]


def fit_ridge(X: csr_array, labels: Bools) -> Linear:
    """Ridge regression on the 0/1 labels.

    Unlike liblinear's dual solvers it draws no random numbers, whose one generator all threads would share.
    """
    from sklearn.linear_model import Ridge

    ridge = Ridge(alpha=1.0, solver="lsqr", tol=1e-3).fit(X, labels.astype(float))
    return Linear(ridge.coef_.reshape(labels.shape[1], -1).T, np.atleast_1d(ridge.intercept_))


def calibrate(
    fit: Callable[[csr_array, Bools], Linear], X: csr_array, labels: Bools, least_slope: float
) -> Sigmoid:
    """Platt's scaling, on the scores that each row gets from a model trained without it.

    With few rows those scores can run against the labels; ``least_slope`` keeps the curves rising.
    """
    fold = np.arange(len(labels)) % _CALIBRATION_FOLDS
    scores = np.empty(labels.shape)
    for number in np.unique(fold):
        stop_if_cancelled()
        test = fold == number
        scores[test] = fit(X[~test], labels[~test]).scores(X[test])
    curves = [_platt(column, y, least_slope) for column, y in zip(scores.T, labels.T, strict=True)]
    return Sigmoid(*np.transpose(curves))


def _platt(scores: Floats, y: Bools, least_slope: float) -> Floats:
    from scipy.optimize import minimize
    from scipy.special import expit

    # Platt's targets stop short of 0 and 1, so that a label with few rows or none gets a finite curve.
    targets = np.where(y, 1 - 1 / (y.sum() + 2), 1 / ((~y).sum() + 2))

    def loss(curve: Floats) -> tuple[float, Floats]:
        logits = curve[0] * scores + curve[1]
        errors = expit(logits) - targets
        return (np.logaddexp(0, logits) - targets * logits).sum(), np.array([errors @ scores, errors.sum()])

    return minimize(loss, [least_slope, 0.0], jac=True, bounds=[(least_slope, None), (None, None)]).x
