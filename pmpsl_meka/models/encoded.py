"""Evidence and a classifier as one model, so that the evidence sees only training labels."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone

from ..core.datasets import Bools, Features, Floats, Rows, as_labels
from ..core.estimator import Classifier
from ..features.evidence import Context, Evidence
from .adapted import adapted

#: No location is called while another that is this much more confident is not.
_MARGIN = 0.1 - 1e-9
_MOST_COPIES = 10
_FEW_ROWS = 100


class Assessment(NamedTuple):
    """What a fitted model says of some rows, before any threshold. Each part is (rows, locations).

    :ivar scores: the classifier's own, which for RAkEL are its votes
    :ivar confidence: from 0 to 1, at the three decimals that a reader sees
    :ivar supported: where the evidence gives a reason
    """

    scores: Floats
    confidence: Floats
    supported: Bools

    def calls(self, voted: Bools) -> Bools:
        """The classifier's choice, less what has no reason, and settled where confidences contradict it."""
        called = voted & self.supported
        unsettled = (called != voted) | (called & self._outweighed(called))
        likely = self.confidence >= self.confidence.max(axis=1, keepdims=True).clip(max=0.5)
        called |= likely & self.supported & unsettled.any(axis=1, keepdims=True)
        return called & ~self._outweighed(called)

    def _outweighed(self, called: Bools) -> Bools:
        return np.where(called, 0, self.confidence).max(axis=1, keepdims=True) - self.confidence > _MARGIN


@dataclass(eq=False, repr=False)
class Encoded(Classifier):
    """A whole model: what ``evaluate`` scores and ``train`` saves. It takes proteins as its evidence does.

    ``decision_function`` gives the classifier's own scores. ``predict`` gives its choice as ``pmpsl predict``
    calls it: only locations that have a reason, and none while a much more confident one is left out.
    The fitted parts are ``encoder_`` and ``classifier_``.

    :param encoder: a kind of :class:`Evidence`, such as :class:`LinearEncoder`
    :param classifier: one of ours, or any of scikit-learn's
    :param balance: repeat the training rows of rare locations, after they are encoded

    >>> from sklearn.linear_model import LogisticRegression
    >>> from pmpsl_meka import RatioEncoder
    >>> proteins, Y = [["GO:0005634"], ["GO:0005576"]] * 5, [[1, 0], [0, 1]] * 5
    >>> Encoded(RatioEncoder(), LogisticRegression()).fit(proteins, Y).predict([["GO:0005576"], []]).tolist()
    [[0, 1], [0, 0]]
    """

    encoder: Evidence
    classifier: BaseEstimator
    balance: bool = False

    def fit(self, X: object, y: object) -> Self:
        encoder, features, labels = self.encode(X, y)
        return self.take(encoder, clone(adapted(self.classifier)).fit(features, labels))

    def encode(self, X: object, y: object) -> tuple[Evidence, Floats | Features, Bools]:
        """A fitted copy of the evidence, and the rows and labels from which the classifier then learns."""
        encoder = clone(self.encoder)
        features = encoder.fit_transform(X, y)
        labels = as_labels(y, len(features))
        if not self.balance:
            return encoder, features, labels
        rows = np.repeat(np.arange(len(labels)), _copies(labels))
        return encoder, features[rows], labels[rows]

    def take(self, encoder: Evidence, classifier: Classifier) -> Self:
        """Become the model of these fitted parts."""
        self.encoder_, self.classifier_, self.classes_ = encoder, classifier, classifier.classes_
        return self

    def prepare(self, X: object, context: Context | None = None) -> Rows:
        self.require_fitted()
        return self.encoder_.prepare(X, context)

    def assess(self, X: object) -> Assessment:
        rows = self.prepare(X)
        scores = self.decision_function(rows)
        return self.assessment(scores, self.encoder_.probabilities(rows), self.encoder_.supported(rows))

    def assessment(
        self, scores: Floats, chances: Floats | None = None, supported: Bools | None = None
    ) -> Assessment:
        """With no chances from the evidence, the classifier's scores stand in. It needs no fit."""
        confidence = self.shares(scores) if chances is None else chances
        return Assessment(
            scores, confidence.round(3), np.ones(scores.shape, bool) if supported is None else supported
        )

    def decision_function(self, X: object) -> Floats:
        self.require_fitted()
        features = self.encoder_.transform(X)
        if not isinstance(features, np.ndarray) or len(features) < _FEW_ROWS:
            return self.classifier_.decision_function(features)
        # The default encoding's grid is coarse, so that many proteins share each row, and its vote.
        keys = np.ascontiguousarray(features).view(f"V{features[0].nbytes}").ravel()
        _, first, twin = np.unique(keys, return_index=True, return_inverse=True)
        return self.classifier_.decision_function(features[first])[twin]

    def assign(self, scores: Floats) -> Bools:
        return adapted(self.classifier).assign(scores)

    def shares(self, scores: Floats) -> Floats:
        return adapted(self.classifier).shares(scores)

    def predict(self, X: object) -> NDArray[np.int_]:
        found = self.assess(X)
        return found.calls(self.assign(found.scores)).astype(int)

    def predict_proba(self, X: object) -> Floats:
        return self.assess(X).confidence


def _copies(labels: Bools) -> NDArray[np.int_]:
    """How often each row counts: as often as brings its rarest location to half of the average size."""
    sizes = labels.sum(axis=0)
    wanted = np.round(sizes.mean() / 2 / np.maximum(sizes, 1))
    return (labels * wanted).max(axis=1).clip(1, _MOST_COPIES).astype(int)
