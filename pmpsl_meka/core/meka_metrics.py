"""Every measure that Meka prints, under Meka's name for it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from .meka_formulas import Tally, mean
from .predictions import Predictions
from .table import Table, Tabular

PerLabel = tuple[float | None, ...]
Figure = float | PerLabel | None

HIGHER, LOWER, NEITHER = 1, -1, 0


def three_decimals(value: float | None) -> str:
    """As Meka rounds: an exact half goes up."""
    if value is None:
        return "-"
    return (
        f"{value:.3g}" if abs(value) > 1e9 else str(Decimal(value).quantize(Decimal(".001"), ROUND_HALF_UP))
    )


class DecimalTable(Table):
    """A table whose figures print as Meka prints them, since a log loss or a rank is no share."""

    def cells(self) -> list[list[str]]:
        return [
            [three_decimals(c) if c is None or isinstance(c, float) else str(c) for c in row]
            for row in self.rows
        ]

    def _repr_html_(self) -> str:
        return super()._repr_html_().replace("in percent", "to three decimals", 1)


@dataclass(eq=False)
class Measure[Value: (float, PerLabel)]:
    """One of Meka's measures. As an attribute of :class:`MekaMetrics`, it is computed when first read.

    :ivar better: which way is better
    :ivar scored: whether it needs scores
    :ivar row_mean: whether it is a mean over all rows, so that the folds' figures give the whole's
    """

    name: str
    formula: Callable[[Tally], Any]
    better: int = HIGHER
    scored: bool = False
    row_mean: bool = True
    per_label: ClassVar[bool] = False

    def __set_name__(self, owner: type, key: str) -> None:
        self.key = key

    def __get__(self, metrics: "MekaMetrics", owner: type | None = None) -> Value | None:
        return self if metrics is None else metrics[self.name]  # type: ignore[return-value]

    def of(self, tally: Tally) -> Figure:
        with np.errstate(all="ignore"):
            return figure(self.formula(tally))


def figure(values: Any) -> Figure:
    """A number, or one for each label, with None for NaN."""
    if np.ndim(values):
        return tuple(float(value) if math.isfinite(value) else None for value in values)
    return float(values) if math.isfinite(values) else None


class _Each(Measure[PerLabel]):
    per_label = True


_One = Measure[float]


class MekaMetrics(Tabular):
    """Meka's measures of one result. A figure is None where Meka's is NaN, or the input cannot give it.

    >>> from pmpsl_meka import Metrics
    >>> meka = Metrics.from_labels([[1, 0], [1, 1]], [[1, 0], [0, 1]]).meka
    >>> meka.f1_micro, meka["Recall (per label)"], meka.rank_loss
    (0.8, (0.5, 1.0), None)

    :param printed: figures by name, which count in place of any that ``predictions`` give
    """

    accuracy = _One("Accuracy", lambda t: mean(t.rows.jaccard()))
    jaccard_index = _One("Jaccard index", accuracy.formula)
    hamming_score = _One("Hamming score", lambda t: 1 - mean(t.rows.wrong / t.rows.size))
    exact_match = _One("Exact match", lambda t: 1 - mean(t.rows.wrong > 0))
    jaccard_distance = _One("Jaccard distance", lambda t: 1 - mean(t.rows.jaccard()), LOWER)
    hamming_loss = _One("Hamming loss", lambda t: mean(t.rows.wrong / t.rows.size), LOWER)
    zero_one_loss = _One("ZeroOne loss", lambda t: mean(t.rows.wrong > 0), LOWER)
    harmonic_score = _One("Harmonic score", Tally.harmonic_score, row_mean=False)
    one_error = _One("One error", Tally.one_error, LOWER, scored=True)
    rank_loss = _One("Rank loss", Tally.rank_loss, LOWER, scored=True)
    average_precision = _One("Avg precision", Tally.average_precision, scored=True)
    log_loss_l = _One("Log Loss (lim. L)", lambda t: t.log_loss(t.rows.size), LOWER, scored=True)
    log_loss_d = _One(
        "Log Loss (lim. D)", lambda t: t.log_loss(t.labels.size), LOWER, scored=True, row_mean=False
    )
    precision_micro = _One("Micro Precision", lambda t: t.cells.precision(), row_mean=False)
    recall_micro = _One("Micro Recall", lambda t: t.cells.recall(), row_mean=False)
    precision_macro = _One("Macro Precision", lambda t: mean(t.labels.precision()), row_mean=False)
    recall_macro = _One("Macro Recall", lambda t: mean(t.labels.recall()), row_mean=False)
    f1_micro = _One("F1 (micro averaged)", lambda t: t.cells.f1(), row_mean=False)
    f1_example = _One("F1 (macro averaged by example)", lambda t: mean(t.rows.f1()))
    f1_macro = _One("F1 (macro averaged by label)", lambda t: mean(t.labels.f1()), row_mean=False)
    auprc = _One("AUPRC (macro averaged)", lambda t: t.areas[0], scored=True, row_mean=False)
    auroc = _One("AUROC (macro averaged)", lambda t: t.areas[1], scored=True, row_mean=False)
    label_accuracy = _Each("Accuracy (per label)", lambda t: 1 - t.labels.wrong / t.labels.size)
    label_harmonic = _Each("Harmonic (per label)", lambda t: t.labels.harmonic(), row_mean=False)
    label_precision = _Each("Precision (per label)", lambda t: t.labels.precision(), row_mean=False)
    label_recall = _Each("Recall (per label)", lambda t: t.labels.recall(), row_mean=False)
    empty_predicted = _One("Empty labelvectors (predicted)", lambda t: mean(t.rows.predicted == 0), NEITHER)
    cardinality_predicted = _One("Label cardinality (predicted)", lambda t: mean(t.rows.predicted), NEITHER)
    levenshtein_distance = _One("Levenshtein distance", Tally.levenshtein, LOWER)
    cardinality_difference = _One(
        "Label cardinality (difference)", lambda t: mean(t.rows.true) - mean(t.rows.predicted), NEITHER
    )
    relevance_true = _Each("avg. relevance (test set)", lambda t: t.labels.true / t.labels.size, NEITHER)
    relevance_predicted = _Each(
        "avg. relevance (predicted)", lambda t: t.labels.predicted / t.labels.size, NEITHER
    )
    relevance_difference = _Each(
        "avg. relevance (difference)",
        lambda t: t.labels.true / t.labels.size - t.labels.predicted / t.labels.size,
        NEITHER,
    )

    def __init__(
        self, predictions: Predictions | None = None, printed: Mapping[str, Figure] | None = None
    ) -> None:
        self._predictions, self.printed = predictions, dict(printed or {})
        self._figures = dict(self.printed)

    @cached_property
    def _tally(self) -> Tally | None:
        if not (rows := self._predictions):
            return None
        scores = rows.predicted if rows.scores is None else rows.scores
        return Tally(rows.true, rows.predicted, np.asarray(scores, dtype=float))

    def __getitem__(self, name: str) -> Figure:
        """The figure that Meka prints under this name."""
        if name not in self._figures:
            measure, rows = MEASURES[name], self._predictions
            lacks_scores = measure.scored and rows is not None and rows.scores is None
            self._figures[name] = None if lacks_scores or self._tally is None else measure.of(self._tally)
        return self._figures[name]

    def to_dict(self) -> dict[str, float | list[float | None] | None]:
        """All figures in Meka's order, those for each label as lists."""
        figures = {name: self[name] for name in MEASURES}
        return {name: list(found) if isinstance(found, tuple) else found for name, found in figures.items()}

    def table(self) -> Table:
        return side_by_side([("value", self)])

    def label_table(self, locations: Sequence[str]) -> Table:
        """The figures that Meka gives for each label."""
        columns = {name: found for name in MEASURES if isinstance(found := self[name], tuple)}
        return DecimalTable(("location", *columns), list(zip(locations, *columns.values(), strict=False)))

    def __repr__(self) -> str:
        return f"<MekaMetrics: {', '.join(' '.join(row) for row in self.table().cells())}>"

    def __str__(self) -> str:
        return str(self.table())


#: By the name that Meka prints, in its order.
MEASURES: dict[str, Measure[Any]] = {
    entry.name: entry for entry in vars(MekaMetrics).values() if isinstance(entry, Measure)
}


def side_by_side(results: Sequence[tuple[str, MekaMetrics]]) -> Table:
    """A column for each named result, and a row for each overall measure that any of them has."""
    overall = [name for name, measure in MEASURES.items() if not measure.per_label]
    rows = [(name, *(metrics[name] for _, metrics in results)) for name in overall]
    known = [row for row in rows if set(row[1:]) != {None}]
    return DecimalTable(("measure", *(name for name, _ in results)), known)
