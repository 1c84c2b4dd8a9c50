"""RAkEL's options, label subsets and voting rule, which both engines share."""

from abc import ABC
from dataclasses import dataclass
from numbers import Integral
from typing import Literal

import numpy as np

from ..core.datasets import Bools, Floats, Indices
from ..core.errors import InputError
from ..core.estimator import FeatureClassifier
from ..java.words import as_text, base_words
from .java_rules import label_subsets

Base = Literal["forest", "j48", "smo"]
Vote = Literal["any", "majority"]

DEFAULT_K = 8
DEFAULT_M = 10

_BASE_LEARNERS = {
    "forest": "weka.classifiers.trees.RandomForest",
    "j48": "weka.classifiers.trees.J48",
    "smo": "weka.classifiers.functions.SMO",
}
_RANGES = {"k": (1, 2**31 - 1), "m": (1, 10_000), "trees": (1, 100_000), "seed": (-(2**31), 2**31 - 2)}


@dataclass(eq=False, repr=False)
class RAkELBase(FeatureClassifier, ABC):
    """Random k-labelsets: ``m`` base learners, each of which votes on ``k`` of the labels.

    Scores are vote counts, from 0 to the number of subsets that hold the label.

    :param k: labels in a subset; by default the smaller of 8 and the number of labels
    :param m: subsets; by default 10, and with the default ``k`` as many more as leave no label out
    :param trees: trees in each forest
    :param seed: RAkEL's ``-S``; the forest's ``-S`` is one more
    :param base: the base learner: ``forest``, ``j48``, ``smo``, a Weka class with its options, or a
        classifier of python-weka-wrapper3, which is kept as its class and options
    :param vote: ``any``, Meka's rule, assigns a label on one vote; ``majority`` on over half of its subsets
    """

    k: int | None = None
    m: int | None = None
    trees: int = 100
    seed: int = 0
    base: Base | str = "forest"
    vote: Vote = "any"

    def __post_init__(self) -> None:
        self.base = as_text(self.base)

    def subsets(self, labels: int) -> Indices:
        """The label subsets that Meka draws, of shape (m, k). Checks the parameters."""
        self._check(labels)
        k = self.k or min(DEFAULT_K, labels)
        return label_subsets(
            labels, k, self.m or DEFAULT_M, self.seed, cover=self.k is None and self.m is None
        )

    def possible_votes(self, labels: int) -> Indices:
        """For each label, the number of subsets that hold it."""
        return np.bincount(self.subsets(labels).ravel(), minlength=labels)

    def uncovered(self, labels: int) -> list[int]:
        """The labels that no subset holds, which can never be predicted."""
        return np.flatnonzero(self.possible_votes(labels) == 0).tolist()

    def thresholds(self, labels: int) -> Floats:
        """For each label, the score from which it is assigned."""
        too_few = self.possible_votes(labels) // 2 if self.vote == "majority" else np.zeros(labels)
        return too_few.astype(float) + 0.5

    def assign(self, scores: Floats) -> Bools:
        return scores >= self.thresholds(scores.shape[1])

    def shares(self, scores: Floats) -> Floats:
        """Each label's share of its possible votes."""
        return scores / np.maximum(self.possible_votes(scores.shape[1]), 1)

    def meka_words(self, labels: int) -> list[str]:
        """The class and options that make Meka's command line build this classifier."""
        m, k = self.subsets(labels).shape
        words = f"meka.classifiers.multilabel.RAkEL -M {m} -k {k} -P 0 -N 0 -S {self.seed}"
        if (base := as_text(self.base)) not in _BASE_LEARNERS:
            return [*words.split(), *base_words(base)]
        words += f" -W {_BASE_LEARNERS[self.base]}"
        if self.base == "forest":
            words += f" -- -P 100 -I {self.trees} -num-slots 1 -K 0 -M 1.0 -V 0.001 -S {self.seed + 1}"
        return words.split()

    def _check(self, labels: int) -> None:
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if value is None and name in ("k", "m"):
                continue
            if not isinstance(value, Integral) or not low <= int(value) <= high:
                raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value}")
        if self.k is not None and self.k > labels:
            raise InputError(
                f"k is {self.k}, but there are only {labels} labels: k must be from 1 to {labels}"
            )
        if (base := as_text(self.base)) not in _BASE_LEARNERS and "." not in str(base):
            raise InputError(
                f"base must be one of {', '.join(_BASE_LEARNERS)} or a Weka classifier, not {self.base!r}"
            )
        if self.vote not in ("any", "majority"):
            raise InputError(f"vote must be any or majority, not {self.vote!r}")
