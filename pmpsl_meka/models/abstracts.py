"""Abstracts as a kind of evidence, and the second paper's rule in the place of RAkEL."""

from dataclasses import dataclass
from typing import Self

from ..core.datasets import Bools, Column, Features, Floats
from ..core.estimator import Classifier, FeatureClassifier
from ..core.state import State, require
from ..features.evidence import Context, Evidence, Reasons, Remark
from ..features.text import TermCounter, Texts
from ..features.tfidf import TfIdf
from .text import TextClassifier, assign_classes


@dataclass(eq=False, repr=False)
class Abstracts(Evidence):
    """Feature i is :class:`TextClassifier`'s score for location i. The parameters are that class's.

    Training proteins' scores are not cross-fitted, so they suit only :class:`TextRule`, which learns nothing.
    """

    reads = ("text",)

    treatment: str | None = None
    weighting: str = "balanced"
    calibrated: bool = True

    def prepare(self, X: object, context: Context | None = None) -> Texts:
        if hasattr(self, "classifier_"):
            return self.classifier_.counter_.prepare(X)
        return TermCounter.of(self.treatment, context.ontology if context else None).prepare(X)

    def fit_transform(self, X: object, y: object) -> Floats | Features:
        texts = self.prepare(X)
        self.classifier_ = TextClassifier(weighting=self.weighting, calibrated=self.calibrated).fit(texts, y)
        return self.transform(texts)

    def transform(self, X: object) -> Floats | Features:
        return self.classifier_.decision_function(X)

    def probabilities(self, X: object) -> Floats | None:
        return self.classifier_.confidence(X) if self.calibrated else None

    def supported(self, X: object) -> Bools | None:
        return self.classifier_.supported(X) if self.calibrated else None

    def explain(self, X: object, called: Bools) -> Reasons:
        return self.classifier_.explain(X, called)

    def remarks(self, X: object) -> list[Remark]:
        texts = self.prepare(X)
        return [
            Remark("abstracts")
            if known
            else Remark(excuse="no word that the model knows" if text else "no abstract")
            for text, known in zip(texts.texts, self.classifier_.has_known_words(texts), strict=True)
        ]

    def rule(self) -> Classifier:
        return TextRule(self.weighting)

    def to_state(self) -> State:
        return self.classifier_.to_state()

    def restore(self, state: State, labels: int) -> Self:
        self.classifier_ = TextClassifier.from_state(state)
        require(len(self.classifier_.classes_) == labels, "locations")
        return self


class WordColumns(Abstracts):
    """The TF-IDF weights themselves, for Meka. Only the training proteins' own words become columns."""

    def fit_transform(self, X: object, y: object) -> Features:
        self.tfidf_ = TfIdf(self.weighting).fit(self.prepare(X).counts.matrix)
        return self.transform(X)

    def transform(self, X: object) -> Features:
        counts = self.prepare(X).counts
        names = (counts.names[at] for at in self.tfidf_.columns_)
        return Features(self.tfidf_.transform(counts.matrix), tuple(map(Column, names)))


@dataclass(eq=False, repr=False)
class TextRule(FeatureClassifier):
    """Assigns classes by the scores of :class:`Abstracts`, as its ``weighting`` prescribes."""

    weighting: str = "balanced"

    def _fit(self, features: Features, labels: Bools) -> None:
        """There is nothing to learn."""

    def _scores(self, features: Features) -> Floats:
        return features.values

    def assign(self, scores: Floats) -> Bools:
        return assign_classes(self.weighting, scores)

    def to_state(self) -> State:
        return {}

    def restore(self, state: State, labels: int) -> Self:
        self.remember_label_count(labels)
        return self
