"""What our estimators add to scikit-learn's base classes. Each is a dataclass of its parameters."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse
from sklearn import exceptions
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from .datasets import Bools, Dataset, Features, Floats, as_labels
from .errors import InputError
from .weka_table import java_instances


class NotFittedError(InputError, exceptions.NotFittedError):
    """An estimator was used before ``fit``."""


def _labels_of(X: object, y: object) -> object:
    if y is None and not isinstance(X, Dataset) and java_instances(X) is None:
        raise InputError("this estimator requires y to be passed, but the target y is None")
    return X if y is None else y


class Estimator(BaseEstimator):
    def require_fitted(self) -> None:
        if not any(name.endswith("_") for name in vars(self)):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet: call fit first")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags


class Classifier(ClassifierMixin, Estimator, ABC):
    """A multi-label classifier. Labels and scores have the shape (rows, locations).

    A classifier that can run jackknife folds faster than by refitting also has
    ``leave_one_out(X, Y, rows)``, which returns the scores of those rows, and ``jackknife_batch``, the number
    of neighbouring rows that the runner should hand it at once.
    """

    @abstractmethod
    def fit(self, X: object, y: object) -> Self:
        """Learn from ``X`` and its 0/1 labels, forgetting any earlier fit."""

    @abstractmethod
    def decision_function(self, X: object) -> Floats:
        """A score for each row and location. No row's scores depend on the other rows."""

    @abstractmethod
    def assign(self, scores: Floats) -> Bools:
        """The locations that these scores call for. It needs no fit."""

    def shares(self, scores: Floats) -> Floats:
        """The scores on a scale from 0 to 1. It needs no fit."""
        return np.clip(scores, 0, 1)

    def predict(self, X: object) -> NDArray[np.int_]:
        """1 for each predicted location and 0 for the others."""
        return self.assign(self.decision_function(X)).astype(int)

    def predict_proba(self, X: object) -> Floats:
        """For each row and location, a confidence from 0 to 1. A row's need not add up to 1."""
        return self.shares(self.decision_function(X)).clip(0, 1)

    def score(self, X: object, y: object = None, sample_weight: Floats | None = None) -> float:
        """Absolute true: the share of rows whose locations are all right."""
        predicted = self.predict(X)
        true = as_labels(_labels_of(X, y), len(predicted))
        if true.shape != predicted.shape:
            raise InputError(f"the model has {predicted.shape[1]} labels, not {true.shape[1]}")
        return float(np.average((predicted == true).all(axis=1), weights=sample_weight))

    def remember_label_count(self, count: int) -> None:
        """Set ``classes_``, from which scikit-learn's scorers learn the number of labels."""
        self.classes_ = np.arange(count)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label, tags.classifier_tags.multi_class = True, False
        return tags


class FeatureClassifier(Classifier, ABC):
    """A classifier of an array, a data frame, a sparse matrix or :class:`Features`."""

    def fit(self, X: object, y: object = None) -> Self:
        """``y`` may be left out if ``X`` holds its labels, as a :class:`Dataset` does."""
        features = self._checked(X, reset=True)
        labels = as_labels(_labels_of(X, y), len(features))
        self._fit(features, labels)
        self.remember_label_count(labels.shape[1])
        return self

    def decision_function(self, X: object) -> Floats:
        self.require_fitted()
        return self._scores(self._checked(X, reset=False))

    def require_fitted(self) -> None:
        if not hasattr(self, "classes_"):  # a fit that failed has set the columns' names already
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet: call fit first")

    def _checked(self, X: object, reset: bool) -> Features:
        """Refuse other columns than those of the fit, or a data frame that has them in another order."""
        try:
            if isinstance(X, Features | Dataset) or java_instances(X) is not None:
                validate_data(self, (features := Features.of(X)).values, reset=reset, skip_check_array=True)
                return features
            # What a missing or infinite value means is each classifier's own affair.
            checks = {"accept_sparse": "csr", "dtype": float, "ensure_all_finite": False}
            values = validate_data(self, X, reset=reset, ensure_min_samples=int(reset), **checks)
        except ValueError as error:
            raise InputError(str(error)) from None
        return Features.of(csr_array(values) if issparse(values) else values)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @abstractmethod
    def _fit(self, features: Features, labels: Bools) -> None: ...

    @abstractmethod
    def _scores(self, features: Features) -> Floats: ...
