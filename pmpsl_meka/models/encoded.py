"""A GO encoding and a classifier, fitted together so that the encoding sees only training labels."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from ..core.datasets import Bools, Floats
from ..core.estimator import Classifier
from ..features.encoder import GOEncoder


@dataclass(eq=False)
class Encoded(Classifier):
    """Takes proteins as :class:`GOEncoder` does. The fitted parts are ``encoder_`` and ``classifier_``."""

    encoder: GOEncoder
    classifier: Classifier

    def fit(self, X: Any, Y: Any) -> Self:
        encoder = clone(self.encoder)
        self.classifier_ = clone(self.classifier).fit(encoder.fit_transform(X, Y), Y)
        self.encoder_ = encoder
        self.remember_label_count(np.shape(Y)[1])
        return self

    def decision_function(self, X: Any) -> Floats:
        self.require_fitted()
        return self.classifier_.decision_function(self.encoder_.transform(X))

    def assign(self, scores: Floats) -> Bools:
        return self.classifier.assign(scores)
