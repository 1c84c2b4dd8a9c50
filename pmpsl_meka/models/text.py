"""Locations from text: a classifier for counted features, and one for the texts themselves."""

from abc import ABC
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ..core.blas import one_blas_thread
from ..core.datasets import Bools, Floats, as_labels
from ..core.errors import InputError
from ..core.estimator import Classifier
from ..core.ontology import Ontology
from ..core.state import State
from ..features.text import ANCESTOR_PREFIX, TermCounter, Texts
from ..features.tfidf import TfIdf
from ..features.words import Stems, words
from .one_against_rest import calibrate, fit_ridge, fit_svm
from .text_state import TextState

#: The probability from which ``balanced`` assigns a class. F is highest at about half of its own value.
THRESHOLD = 1 / 3

# Each weighting's learner, and the least slope of its calibration. At a slope of 4 a ridge score near 1/2
# is its own probability; the scale of an SVM's scores is not known beforehand.
_LEARNERS = {"paper": (fit_svm, 0.1), "balanced": (fit_ridge, 4.0)}


def assign_classes(weighting: str, scores: Floats) -> Bools:
    if weighting == "paper":
        return scores > 0
    best = scores == scores.max(axis=1, keepdims=True)
    return (scores >= THRESHOLD) | (best & (scores > 0))


class _WeightedClassifier(Classifier, ABC):
    """What the two classifiers share: everything from the counts on."""

    weighting: str

    def assign(self, scores: Floats) -> Bools:
        return assign_classes(self.weighting, scores)

    def _learn(self, counts: object, y: object, *, calibrated: bool) -> None:
        tfidf = TfIdf(self.weighting)
        X = tfidf.fit_transform(counts)
        labels = as_labels(y, X.shape[0])
        if len(labels) < 2:
            raise InputError("training needs the texts of at least two proteins")
        learner, least_slope = _LEARNERS[self.weighting]
        with one_blas_thread():
            self.tfidf_, self.linear_ = tfidf, learner(X, labels)
            if calibrated:
                self.sigmoid_ = calibrate(learner, X, labels, least_slope)
        self.remember_label_count(labels.shape[1])

    def _scores(self, X: csr_array) -> Floats:
        return self.linear_.scores(X) if self.weighting == "paper" else self._probabilities(X)

    def _probabilities(self, X: csr_array) -> Floats:
        return self.sigmoid_.probabilities(self.linear_.scores(X)) * _has_features(X)[:, None]


@dataclass(eq=False)
class CountsClassifier(_WeightedClassifier):
    """TF-IDF and one linear model for each class, on the matrix of a :class:`TermCounter`.

    :param weighting: ``paper`` is libSVM on raw TF-IDF, and assigns the classes that score above 0.
        ``balanced`` is ridge regression on normalized TF-IDF. Its scores are probabilities, and it assigns
        the best class and all from 1/3 up; a row with no known feature scores 0 and gets none.
    """

    weighting: str = "paper"

    def fit(self, X: object, y: object) -> Self:
        self._learn(X, y, calibrated=self.weighting != "paper")
        return self

    def decision_function(self, X: object) -> Floats:
        self.require_fitted()
        return self._scores(self.tfidf_.transform(X))


@dataclass(eq=False)
class TextClassifier(_WeightedClassifier):
    """Locations from a list of texts, one for each protein, with a blank line between abstracts.

    :param treatment: ``words``, ``synonyms`` or ``generalized``; by default the last if there is an ontology,
        else the first
    :param weighting: as for :class:`CountsClassifier`
    :param ontology: the terms to look for
    :param calibrated: False spares ``paper`` the ten further fits that only its confidences need
    """

    treatment: str | None = None
    weighting: str = "balanced"
    ontology: Ontology | None = field(default=None, repr=False)
    calibrated: bool = True

    def fit(self, X: object, y: object) -> Self:
        texts = TermCounter.of(self.treatment, self.ontology).prepare(X)
        self._learn(texts.counts.matrix, y, calibrated=self.calibrated or self.weighting != "paper")
        # Prepared texts were counted with others, whose words must not reach the model.
        self.counter_, self.names_ = (
            texts.counter,
            tuple(texts.counts.names[at] for at in self.tfidf_.columns_),
        )
        self.tfidf_ = TfIdf.with_idf(self.weighting, self.tfidf_.idf_)
        return self

    def predict_proba(self, X: object) -> Floats:
        return self.confidence(X)

    def supported(self, X: object) -> Bools:
        """For each text and class, whether some feature adds to its score."""
        return self._features(X) @ (self.linear_.weights > 0) > 0

    def decision_function(self, X: object) -> Floats:
        return self._scores(self._features(X))

    def confidence(self, X: object) -> Floats:
        """For each row and class, the estimated chance that it is right; 0 for a text with no known word."""
        return self._probabilities(self._features(X))

    def has_known_words(self, X: object) -> Bools:
        """For each text, whether it has a feature that some training texts had and others lacked."""
        return _has_features(self._features(X))

    def explain(self, X: object, predicted: object, top: int = 5) -> list[dict[int, list[str]]]:
        """For each row and predicted label index, the words and GO terms that add most to its score.

        A word is spelled as in the text, in lower case, and a term is given as ``name (GO:0000000)``.
        """
        texts = self._prepared(X)
        features = self._features(texts)
        calls = as_labels(predicted, len(texts)) if len(texts) else np.empty((0, 0), dtype=bool)
        stems, terms = Stems(), self._term_titles()
        reasons = []
        for row, text in enumerate(texts.texts):
            cells = slice(*features.indptr[row : row + 2])
            columns = features.indices[cells]
            spellings = {stems[word]: word for word in reversed(words(text))}
            titles = [spellings.get(name) or terms[name] for name in map(self.names_.__getitem__, columns)]
            gains = features.data[cells, None] * self.linear_.weights[columns]
            reasons.append({int(i): _strongest(titles, gains[:, i], top) for i in np.flatnonzero(calls[row])})
        return reasons

    def to_state(self) -> State:
        """All that prediction needs, as arrays of numbers and values that JSON can hold."""
        self.require_fitted()
        return TextState(
            self.counter_, self.weighting, self.names_, self.tfidf_.idf_, self.linear_, self.sigmoid_
        ).to_dict()

    @classmethod
    def from_state(cls, state: State) -> Self:
        """The fitted classifier that :meth:`to_state` described. Anything else raises ``ValueError``."""
        saved = TextState.from_dict(state)
        model = cls(saved.counter.treatment, saved.weighting, saved.counter.ontology)
        model.tfidf_ = TfIdf.with_idf(saved.weighting, saved.idf)
        model.linear_, model.sigmoid_ = saved.linear, saved.sigmoid
        model.counter_, model.names_ = saved.counter, saved.names
        model.remember_label_count(len(saved.linear.offsets))
        return model

    def _prepared(self, X: object) -> Texts:
        self.require_fitted()
        return self.counter_.prepare(X)

    def _features(self, X: object) -> csr_array:
        counts = self._prepared(X).counts.select(self.names_)
        return self.tfidf_.transform(counts.matrix)

    def _term_titles(self) -> dict[str, str]:
        terms = self.counter_.terms
        titles = {term.name: f"{term.name} ({identifier})" for identifier, term in terms.items()}
        return titles | {ANCESTOR_PREFIX + name: title for name, title in titles.items()}


def _has_features(X: csr_array) -> Bools:
    return np.diff(X.indptr) > 0


def _strongest(titles: list[str], gains: Floats, top: int) -> list[str]:
    order = np.argsort(-gains, kind="stable")
    return list(dict.fromkeys(titles[position] for position in order[gains[order] > 0]))[:top]
