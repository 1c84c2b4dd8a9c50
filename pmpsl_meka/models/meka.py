"""Estimators that run real Meka through the bridge."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..core.datasets import Bools, Dataset, Features, Floats
from ..core.errors import InputError
from ..core.estimator import FeatureClassifier
from ..core.parallel import stop_if_cancelled
from ..formats.files import PathArg, replacing
from ..java.instances import to_instances
from ..java.jvm import calls_java, explain, java_class
from .rakel import RAkELBase


class BridgedClassifier(FeatureClassifier, ABC):
    """A classifier that Meka builds. After ``fit``, ``classifier_`` is the Java object.

    Some of Meka's classifiers alter the rows that they are given, so every call makes its own copy,
    and rows to be predicted carry no labels.
    """

    @abstractmethod
    def meka_words(self, labels: int) -> list[str]:
        """The class and options that make Meka's command line build this classifier."""

    def _fit(self, features: Features, labels: Bools) -> None:
        self.fit_dataset(
            Dataset("data", features, labels, tuple(f"label{i + 1}" for i in range(labels.shape[1])))
        )

    @calls_java
    def fit_dataset(self, data: Dataset) -> Self:
        """Fit on a table with names, which :meth:`save_meka_model` then keeps."""
        classifier = _build(self.meka_words(len(data.locations)))
        classifier.buildClassifier(to_instances(data))
        stop_if_cancelled()  # a fit that Ctrl-C left behind must not replace a later one
        self.classifier_, self.header_ = classifier, data[[0]]
        self.remember_label_count(len(data.locations))
        return self

    @calls_java
    def _scores(self, features: Features) -> Floats:
        """Meka's scores at full precision, of shape (rows, labels)."""
        header = self.header_
        if features.shape[1] != header.features.shape[1]:
            raise InputError(f"the model has {header.features.shape[1]} features, not {features.shape[1]}")
        scores = np.zeros((len(features), len(header.locations)))
        if len(features):
            rows = Features(features.values, header.features.columns, features.weights)
            for row, instance in enumerate(
                to_instances(Dataset(header.name, rows, scores > 0, header.locations))
            ):
                stop_if_cancelled()
                scores[row] = self.classifier_.distributionForInstance(instance)
        return scores

    @calls_java
    def save_meka_model(self, path: PathArg) -> None:
        """Write Meka's own model file, as its ``-d`` option does. It is Java serialization."""
        self.require_fitted()
        header = java_class("weka.core.Instances")(to_instances(self.header_), 0)
        buffer = java_class("java.io.ByteArrayOutputStream")()
        java_class("weka.core.SerializationHelper").writeAll(buffer, [self.classifier_, header])
        content = memoryview(buffer.toByteArray()).tobytes()
        if str(path).endswith(".gz"):  # Weka decides by the name whether to decompress
            import gzip

            content = gzip.compress(content)
        with replacing(path) as stream:
            stream.write(content)


@dataclass(eq=False)
class MekaRAkEL(RAkELBase, BridgedClassifier):
    """Meka's RAkEL over one of Weka's learners. :class:`RAkELBase` describes the parameters.

    >>> X, Y = [[0.1], [0.2], [0.8], [0.9]], [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> MekaRAkEL(k=2).fit(X, Y).predict([[0.15], [0.85]]).tolist()
    [[1, 0], [0, 1]]
    """


@dataclass(eq=False)
class MekaClassifier(BridgedClassifier):
    """Any of Meka's multi-label classifiers, in Meka's own words.

    :param words: a class and its options; a class of ``meka.classifiers.multilabel`` needs no package
    :param threshold: the score from which a label is assigned

    >>> X, Y = [[0.1], [0.2], [0.8], [0.9]], [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> MekaClassifier("BR -W weka.classifiers.lazy.IBk").fit(X, Y).predict([[0.85]]).tolist()
    [[0, 1]]
    """

    words: str = "BR"
    threshold: float = 0.5

    @calls_java
    def meka_words(self, labels: int) -> list[str]:
        name, *options = [str(word) for word in java_class("weka.core.Utils").splitOptions(self.words)] or [
            ""
        ]
        words = [name if "." in name else f"meka.classifiers.multilabel.{name}", *options]
        _build(words)
        return words

    @calls_java
    def uncovered(self, labels: int) -> list[int]:
        """The labels that no subset holds, if the words describe RAkEL."""
        classifier = _build(self.meka_words(labels))
        if classifier.getClass().getSimpleName() != "RAkEL":
            return []
        return MekaRAkEL(classifier.getK(), classifier.getM(), seed=classifier.getSeed()).uncovered(labels)

    def thresholds(self, labels: int) -> Floats:
        return np.full(labels, self.threshold)

    def assign(self, scores: Floats) -> Bools:
        return scores >= self.threshold


def _build(words: list[str]) -> Any:
    """An unfitted Java classifier. Meka's command line would pass over options that it does not know."""
    from jpype import JString

    name, *options = words
    try:
        kind = java_class(name)
    except (TypeError, ValueError, java_class("java.lang.LinkageError")):
        raise InputError(f"Meka has no class {name}") from None
    single_target = not issubclass(kind, java_class("meka.classifiers.multitarget.MultiTargetClassifier"))
    if not (
        issubclass(kind, java_class("meka.classifiers.multilabel.MultiLabelClassifier")) and single_target
    ):
        raise InputError(f"{name} is not one of Meka's multi-label classifiers")
    unused = JString[:](options)
    try:
        classifier = kind.class_.getConstructor().newInstance()
        classifier.setOptions(unused)
    except java_class("java.lang.Exception") as error:
        raise InputError(f"{' '.join(words)}: {explain(error)}") from None
    if unknown := " ".join(str(word) for word in unused if str(word)):
        raise InputError(f"{name} does not know the options: {unknown}")
    return classifier
