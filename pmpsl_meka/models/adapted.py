"""Any scikit-learn classifier as one of ours."""

from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags

from ..core.datasets import Bools, Features, Floats
from ..core.estimator import Classifier, FeatureClassifier


def adapted(classifier: BaseEstimator) -> Classifier:
    return classifier if isinstance(classifier, Classifier) else Adapted(classifier)


@dataclass(eq=False, repr=False)
class Adapted(FeatureClassifier):
    """``estimator_`` is the fitted classifier, or one for each location if it knows only single labels."""

    estimator: BaseEstimator

    def _fit(self, features: Features, labels: Bools) -> None:
        from sklearn.multiclass import OneVsRestClassifier

        tags = get_tags(self.estimator)
        takes_sets = tags.target_tags.multi_output or getattr(tags.classifier_tags, "multi_label", False)
        estimator = clone(self.estimator) if takes_sets else OneVsRestClassifier(self.estimator)
        self.estimator_ = estimator.fit(features.values, labels.astype(int))

    def _scores(self, features: Features) -> Floats:
        estimator = self.estimator_
        if not hasattr(estimator, "predict_proba"):
            return np.reshape(estimator.predict(features.values), (len(features), -1)).astype(float)
        chances = estimator.predict_proba(features.values)
        if isinstance(chances, list):  # a table for each label, with a column for each value seen in training
            return np.column_stack(
                [part @ seen for part, seen in zip(chances, estimator.classes_, strict=True)]
            )
        return chances[:, -len(self.classes_) :]

    def assign(self, scores: Floats) -> Bools:
        return scores > 0.5
