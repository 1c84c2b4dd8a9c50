"""The paper's five metrics and its four for each location. Every figure is a fraction, or None if unknown."""

import math
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from .datasets import Bools, Indices, as_labels
from .errors import InputError
from .meka_metrics import MekaMetrics
from .predictions import Predictions, numbered, unnamed_locations
from .table import Table, Tabular, percent, title

METRICS = ("aiming", "coverage", "accuracy", "absolute_true", "absolute_false")
LABEL_METRICS = ("sn", "sp", "acc", "mcc")


@dataclass(frozen=True)
class Retrieval:
    """Precision, recall and F, as the second paper reports them; 0 where nothing was there to count."""

    precision: float
    recall: float
    f: float

    @classmethod
    def of(cls, true: Bools, predicted: Bools) -> "Retrieval":
        """Pooled over all cells, which for several locations is the micro average."""
        hits, called, present = int((true & predicted).sum()), int(predicted.sum()), int(true.sum())
        return cls(hits / max(called, 1), hits / max(present, 1), 2 * hits / max(called + present, 1))


@dataclass(frozen=True)
class LabelMetrics:
    """One location's sensitivity, specificity, accuracy and Matthews correlation.

    MCC is 0 where its denominator is, as in scikit-learn; the authors' script gives -1.
    """

    sn: float | None = None
    sp: float | None = None
    acc: float | None = None
    mcc: float | None = None
    retrieval: Retrieval | None = None

    @classmethod
    def of(cls, true: Bools, predicted: Bools, retrieval: bool = False) -> "LabelMetrics":
        tn, fp, fn, tp = np.bincount(2 * true + predicted, minlength=4).tolist()
        spread = math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
        return cls(
            sn=tp / (tp + fn) if tp + fn else None,
            sp=tn / (tn + fp) if tn + fp else None,
            acc=(tp + tn) / len(true),
            mcc=(tp * tn - fp * fn) / spread if spread else 0.0,
            retrieval=Retrieval.of(true, predicted) if retrieval else None,
        )

    def to_dict(self) -> dict[str, float | None]:
        return _figures(self, LABEL_METRICS)


@dataclass(frozen=True, repr=False)
class Metrics(Tabular):
    """The five metrics, averaged over ``rows`` proteins, and ``labels``, each location's own.

    ``meka`` holds every measure that Meka prints.

    >>> metrics = Metrics.from_labels([[1, 0], [1, 1]], [[1, 0], [0, 1]])
    >>> metrics.to_dict()
    {'aiming': 1.0, 'coverage': 0.75, 'accuracy': 0.75, 'absolute_true': 0.5, 'absolute_false': 0.25}
    """

    rows: int | None
    aiming: float | None = None
    coverage: float | None = None
    accuracy: float | None = None
    absolute_true: float | None = None
    absolute_false: float | None = None
    labels: dict[str, LabelMetrics] = field(default_factory=dict)
    retrieval: Retrieval | None = None
    meka: MekaMetrics = field(default_factory=MekaMetrics, compare=False)

    @classmethod
    def of(cls, predictions: Predictions, retrieval: bool = False) -> "Metrics":
        """Score predictions; with ``retrieval``, also by precision, recall and F."""
        true, predicted = predictions.true, predictions.predicted
        both, either = (true & predicted).sum(axis=1), (true | predicted).sum(axis=1)
        return cls(
            rows=len(true),
            aiming=_mean_ratio(both, predicted.sum(axis=1), empty=0),
            coverage=_mean_ratio(both, true.sum(axis=1), empty=0),
            accuracy=_mean_ratio(both, either, empty=1),  # two empty sets agree, as in Meka
            absolute_true=float(predictions.correct().mean()),
            absolute_false=float((true != predicted).mean()),
            labels={
                name: LabelMetrics.of(true[:, i], predicted[:, i], retrieval)
                for i, name in enumerate(predictions.locations)
            },
            retrieval=Retrieval.of(true, predicted) if retrieval else None,
            meka=MekaMetrics(predictions),
        )

    @classmethod
    def from_labels(
        cls, true: Any, predicted: Any, locations: tuple[str, ...] | None = None, scores: Any = None
    ) -> "Metrics":
        """Score two 0/1 arrays of shape (rows, locations). Meka's measures of ranking need ``scores`` too."""
        # Copies, because Meka's measures are computed later, when the caller may have reused its arrays.
        true, predicted = (as_labels(labels, len(true)).copy() for labels in (true, predicted))
        if scores is not None and (scores := np.array(scores, dtype=float)).shape != true.shape:
            raise InputError(f"the scores have the shape {scores.shape}, and the labels {true.shape}")
        names = locations or unnamed_locations(true.shape[1])
        if not true.shape[1] == predicted.shape[1] == len(names):
            raise InputError(
                f"{true.shape[1]} true labels, {predicted.shape[1]} predicted and {len(names)} names"
            )
        return cls.of(Predictions(numbered(len(true)), names, true, predicted, scores))

    def to_dict(self) -> dict[str, float | None]:
        return _figures(self, METRICS)

    def table(self) -> Table:
        return Table(("metric", "value"), [(title(key), value) for key, value in self.to_dict().items()])

    def label_table(self) -> Table:
        keys = next(iter(self.labels.values()), LabelMetrics()).to_dict()
        return Table(
            ("location", *keys), [(name, *label.to_dict().values()) for name, label in self.labels.items()]
        )

    def __repr__(self) -> str:
        figures = ", ".join(
            f"{title(key)} {percent(v)}%" for key, v in self.to_dict().items() if v is not None
        )
        return f"<Metrics of {self.rows} rows: {figures}>"

    def __str__(self) -> str:
        return f"{self.table()}\n\n{self.label_table()}" if self.labels else str(self.table())


def _figures(metrics: Metrics | LabelMetrics, keys: tuple[str, ...]) -> dict[str, float | None]:
    return {key: getattr(metrics, key) for key in keys} | (
        asdict(metrics.retrieval) if metrics.retrieval else {}
    )


def _mean_ratio(top: Indices, bottom: Indices, empty: int) -> float:
    return float(np.where(bottom > 0, top / np.maximum(bottom, 1), empty).mean())
