"""Estimators that run real Meka through the bridge."""

import contextlib
import threading
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..core.datasets import Bools, Dataset, Features, Floats, as_labels
from ..core.errors import InputError, MekaError
from ..core.estimator import FeatureClassifier
from ..core.parallel import stop_if_cancelled
from ..core.state import State
from ..formats.files import PathArg, writing
from ..java import serial
from ..java.instances import to_instances
from ..java.jvm import calls_java, java_class
from ..java.training import train
from ..java.words import (
    as_text,
    base_words,
    build,
    full_name,
    join_words,
    refuse_file_options,
    split_words,
    with_seed,
)
from .meka_state import rows_from_state, rows_to_state
from .rakel import RAkELBase

_reviving = threading.Lock()


class BridgedClassifier(FeatureClassifier, ABC):
    """A classifier that Meka builds. After ``fit``, ``classifier_`` is the Java object.

    Some of Meka's classifiers alter the rows that they are given, so every call makes its own copy,
    and rows to be predicted carry no labels.

    :ivar header_: the labels and features, with no rows
    :ivar training_: the rows that it learnt from; None if it was loaded from a file of Meka's
    """

    classifier_: Any
    training_: Dataset | None

    @abstractmethod
    def meka_words(self, labels: int) -> list[str]:
        """The class and options that make Meka's command line build this classifier."""

    @property
    def needs_test_rows(self) -> bool:
        """Whether it also learns from the rows that it is to predict: see :meth:`fit_with_unlabelled`."""
        return False

    def _fit(self, features: Features, labels: Bools) -> None:
        self.fit_dataset(_unnamed(features, labels))

    def fit_with_unlabelled(self, X: object, y: object, unlabelled: object) -> Self:
        """Fit, and let a semi-supervised classifier see the features of further rows."""
        features = self._checked(X, reset=True)
        return self.fit_dataset(
            _unnamed(features, as_labels(y, len(features))), self._checked(unlabelled, reset=False)
        )

    @calls_java
    def fit_dataset(self, data: Dataset, unlabelled: Features | None = None, carry: bool = False) -> Self:
        """Fit on a table with names, which :meth:`save_meka_model` then keeps.

        :param carry: train the Java object of the last fit again, as Meka's ``-x`` does from fold to fold
        """
        carried = getattr(self, "classifier_", None) if carry else None
        classifier = build(self.meka_words(len(data.locations))) if carried is None else carried
        if _semi_supervised(classifier):
            rows = _without_labels(data, data.features[:0] if unlabelled is None else unlabelled)
            classifier.introduceUnlabelledData(to_instances(replace(rows, unknown=~rows.labels)))
        train(classifier, to_instances(data))
        stop_if_cancelled()  # a fit that Ctrl-C left behind must not replace a later one
        self.take(classifier, data)
        self.training_, self.unlabelled_ = data, unlabelled if _semi_supervised(classifier) else None
        return self

    def take(self, classifier: Any, header: Dataset) -> Self:
        """Take on a Java classifier that was built on a table like ``header``."""
        self.classifier_, self.header_ = classifier, header[np.arange(0)]
        self.training_ = self.unlabelled_ = None
        self.n_features_in_ = header.features.shape[1]
        self.remember_label_count(len(header.locations))
        return self

    def _java(self) -> Any:
        """The Java object, which a restored or unpickled estimator makes when it is first needed."""
        if self.classifier_ is None or isinstance(self.classifier_, bytes):
            with _reviving:
                if isinstance(self.classifier_, bytes):
                    (self.classifier_,) = serial.from_bytes(self.classifier_, 1, trusted=True)
                elif self.classifier_ is None and self.training_ is not None:
                    self.fit_dataset(self.training_, self.unlabelled_)
        return self.classifier_

    @calls_java
    def _scores(self, features: Features) -> Floats:
        """Meka's scores at full precision, of shape (rows, labels)."""
        rows = _without_labels(self.header_, features)
        scores = np.zeros(rows.labels.shape)
        if len(rows):
            classifier = self._java()
            for row, instance in enumerate(to_instances(rows)):
                stop_if_cancelled()
                scores[row] = classifier.distributionForInstance(instance)
        return scores

    def to_state(self) -> State:
        """The training rows: plain data, from which :meth:`restore` has Meka build the model again."""
        self.require_fitted()
        if self.training_ is None or self.unlabelled_ is not None:
            raise InputError("this classifier can be saved only as Meka's own model file")
        self.require_storable(len(self.classes_))
        return rows_to_state(self.training_)

    def restore(self, state: State, labels: int) -> Self:
        """Take on the fit that :meth:`to_state` described. Meka trains when scores are first asked for."""
        self.require_storable(labels)
        data = rows_from_state(state, labels)
        self.take(None, data).training_ = data
        return self

    def require_storable(self, labels: int) -> None:
        """Refuse options that a model file may not hold, since opening it must run no code."""
        refuse_file_options(self.meka_words(labels))

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if state.get("classifier_") is not None and not isinstance(self.classifier_, bytes):
            state["classifier_"] = None
            with contextlib.suppress(MekaError):  # a few cannot be serialized, and are trained again
                state["classifier_"] = calls_java(serial.to_bytes)([self.classifier_])
        return state

    @calls_java
    def save_meka_model(self, path: PathArg) -> None:
        """Write Meka's own model file, as its ``-d`` option does. It is Java serialization."""
        self.require_fitted()
        content = serial.to_bytes([self._java(), to_instances(self.header_)])
        with writing(path) as stream:
            stream.write(content)


@dataclass(eq=False, repr=False)
class MekaRAkEL(RAkELBase, BridgedClassifier):
    """Meka's RAkEL over one of Weka's learners. :class:`RAkELBase` describes the parameters.

    >>> X, Y = [[0.1], [0.2], [0.8], [0.9]], [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> MekaRAkEL(k=2).fit(X, Y).predict([[0.15], [0.85]]).tolist()
    [[1, 0], [0, 1]]
    """


@dataclass(eq=False, repr=False)
class MekaClassifier(BridgedClassifier):
    """Any of Meka's multi-label classifiers, in Meka's own words.

    :param words: a class and its options; the class may be short, as ``BR`` or ``meta.BaggingML``
    :param threshold: the score from which a label is assigned
    :param base: a base learner in place of a ``-W`` among the words: a classifier of python-weka-wrapper3,
        which is kept as its class and options, or those as text

    >>> X, Y = [[0.1], [0.2], [0.8], [0.9]], [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> MekaClassifier("BR -W weka.classifiers.lazy.IBk").fit(X, Y).predict([[0.85]]).tolist()
    [[0, 1]]
    """

    words: str = "BR"
    threshold: float = 0.5
    base: str | None = None

    def __post_init__(self) -> None:
        self.words, self.base = as_text(self.words), as_text(self.base)

    def _words(self) -> list[str]:
        name, *options = split_words(as_text(self.words)) or [""]
        if self.base is not None:
            if {"-W", "--"} & set(options):
                raise InputError(f"{self.words} has a base learner already: leave out -W or base")
            options += base_words(as_text(self.base))
        return [full_name(name), *options]

    @calls_java
    def meka_words(self, labels: int) -> list[str]:
        build(words := self._words())
        return words

    def require_storable(self, labels: int) -> None:
        refuse_file_options(self._words())  # some classes open their files as soon as they are built

    @property
    @calls_java
    def needs_test_rows(self) -> bool:
        return _semi_supervised(build(self._words()))

    def seeded(self, seed: int) -> "MekaClassifier":
        """An unfitted twin with this seed. Raises InputError if it takes none, or the words give one."""
        return MekaClassifier(join_words(with_seed(self._words(), seed)), self.threshold)

    @calls_java
    def uncovered(self, labels: int) -> list[int]:
        """The labels that no subset holds, if the words describe RAkEL."""
        classifier = build(self._words())
        if classifier.getClass().getSimpleName() != "RAkEL":
            return []
        k = min(classifier.getK(), labels)
        return MekaRAkEL(k, classifier.getM(), seed=classifier.getSeed()).uncovered(labels)

    def thresholds(self, labels: int) -> Floats:
        return np.full(labels, self.threshold)

    def assign(self, scores: Floats) -> Bools:
        return scores >= self.threshold


def _semi_supervised(classifier: Any) -> bool:
    return isinstance(classifier, java_class("meka.classifiers.multilabel.SemisupervisedClassifier"))


def _unnamed(features: Features, labels: Bools) -> Dataset:
    return Dataset("data", features, labels, tuple(f"label{i + 1}" for i in range(labels.shape[1])))


def _without_labels(header: Dataset, features: Features) -> Dataset:
    """These rows under the model's header. A nominal cell is a position, so the categories must agree."""
    columns = header.features.columns
    if features.shape[1] != len(columns):
        raise InputError(f"the model has {len(columns)} features, not {features.shape[1]}")
    if any(column.categories for column in features.columns):
        for ours, theirs in zip(columns, features.columns, strict=True):
            if ours.categories != theirs.categories:
                raise InputError(
                    f"the feature {theirs.name!r} is not declared as in the model's training rows"
                )
    labels = np.zeros((len(features), len(header.locations)), dtype=bool)
    return Dataset(header.name, replace(features, columns=columns), labels, header.locations)
