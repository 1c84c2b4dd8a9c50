"""scikit-learn's estimator protocol for dataclasses.

Inheriting from ``sklearn.base`` would add its import, most of a second, to every command.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .datasets import Bools, Floats
from .errors import InputError


@dataclass(eq=False)
class Estimator:
    """An estimator's fields are its parameters; what ``fit`` learns ends in an underscore."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise InputError(f"{type(self).__name__} has no parameter {min(unknown)}")
        vars(self).update(params)
        return self

    def clone(self) -> Self:
        """An unfitted estimator with the same parameters."""
        nested = {
            name: part.clone() for name, part in self.get_params().items() if isinstance(part, Estimator)
        }
        return replace(self, **nested)

    def require_fitted(self) -> None:
        if not any(name.endswith("_") for name in vars(self)):
            raise InputError(f"this {type(self).__name__} is not fitted yet: call fit first")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags, TransformerTags

        target = TargetTags(required=True, multi_output=True, single_output=False)
        if isinstance(self, Classifier):
            return Tags("classifier", target, classifier_tags=ClassifierTags(multi_label=True))
        return Tags(None, target, transformer_tags=TransformerTags())


class Classifier(Estimator, ABC):
    """A multi-label classifier. Labels and scores have the shape (rows, locations).

    A classifier that can run jackknife folds faster than by refitting also has
    ``leave_one_out(X, Y, rows)``, which returns the scores of those rows, and ``jackknife_batch``, the number
    of neighbouring rows that the runner should hand it at once.
    """

    @abstractmethod
    def fit(self, X: Any, Y: Any) -> Self:
        """Learn from ``X`` and its 0/1 labels, forgetting any earlier fit."""

    @abstractmethod
    def decision_function(self, X: Any) -> Floats:
        """A score for each row and location. No row's scores depend on the other rows."""

    @abstractmethod
    def assign(self, scores: Floats) -> Bools:
        """The locations that these scores call for. It needs no fit."""

    def predict(self, X: Any) -> NDArray[np.int_]:
        """1 for each predicted location and 0 for the others."""
        return self.assign(self.decision_function(X)).astype(int)

    def score(self, X: Any, Y: Any) -> float:
        """Absolute true: the share of rows whose locations are all right."""
        return float((self.predict(X) == np.asarray(Y)).all(axis=1).mean())

    def remember_label_count(self, count: int) -> None:
        """Set ``classes_``, from which scikit-learn's scorers learn the number of labels."""
        self.classes_ = np.arange(count)
