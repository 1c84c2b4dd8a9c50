"""Meka's text output as results: one for each classifier and data set, with its folds pooled."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np

from ..core import limits
from ..core.errors import InputError
from ..core.meka_metrics import MEASURES, Figure, MekaMetrics, figure
from ..core.metrics import LabelMetrics, Metrics
from ..core.predictions import Predictions, numbered
from .files import PathArg, read_lines
from .meka_log import Log, from_printed, read_logs, starts_result

#: Meka prints its metrics with three decimals.
_PRINTED_PRECISION = 0.0005 + 1e-9
PLACEHOLDERS = "every true label set is empty, so the test rows' labels are placeholders or missing"


@dataclass(frozen=True)
class Result:
    """What a file tells of one method on one data set.

    :ivar predictions: None where the file has no rows, or too few decimals to tell them
    :ivar by_fold: each fold's own metrics, where the file holds the folds one by one
    """

    name: str
    metrics: Metrics
    predictions: Predictions | None = None
    notes: list[str] = field(default_factory=list)
    dataset: str = ""
    method: str = ""
    by_fold: list[Metrics] = field(default_factory=list)

    def without_metrics(self, reason: str) -> "Result":
        metrics = Metrics(self.metrics.rows, labels=dict.fromkeys(self.metrics.labels, LabelMetrics()))
        return replace(self, metrics=metrics, notes=[f"{self.name} has no metrics: {reason}."], by_fold=[])


def is_meka_output(path: PathArg) -> bool:
    lines = map(str.lstrip, islice(read_lines(path, limits.MAX_WHOLE_BYTES), limits.MAX_ROWS))
    return any(starts_result(line) or line.startswith("Evaluation Options:") for line in lines)


def read_meka_output(path: PathArg) -> list[Result]:
    """Read what Meka's command line or Explorer printed."""
    methods = _grouped(read_logs(path), lambda log: (_method(log), log.text("Number of labels (L)")))
    if not methods:
        raise InputError.at(
            path, None, "holds no result of Meka's: the command failed, or its output is cut off"
        )
    runs = [run for logs in methods for run in _runs(logs)]
    return list(map(_result, _names(path, [logs[0] for logs in runs]), runs, strict=True))


def _grouped(logs: Iterable[Log], key: Callable[[Log], Hashable]) -> list[list[Log]]:
    groups: dict[Hashable, list[Log]] = {}
    for log in logs:
        groups.setdefault(key(log), []).append(log)
    return list(groups.values())


def _runs(logs: list[Log]) -> list[list[Log]]:
    """One method's results, with those together that are the folds of one run."""
    parts = [log for log in logs if not log.is_whole_run()]
    # The files of folds may each have a name of their own.
    datasets = [parts] if _cover_all_rows(parts) else _grouped(parts, lambda log: log.text("Dataset"))
    runs = [[log] for log in logs if log.is_whole_run()]
    for found in datasets:
        runs += [[log] for log in found] if _same_test_set(found) else [found]
    return runs


def _cover_all_rows(logs: list[Log]) -> bool:
    tested = [log.number("Number of test instances") or 0 for log in logs]
    trained = [log.number("Number of training instances") or 0 for log in logs]
    return any(tested) and {a + b for a, b in zip(tested, trained, strict=True)} == {sum(tested)}


def _same_test_set(logs: list[Log]) -> bool:
    """As when one split is run under several thresholds."""
    keys = ("Number of test instances", "Label cardinality (test set)")
    tests = {(*map(log.text, keys), *(text.partition("]")[0] for _, text in log.rows)) for log in logs}
    return len(tests) == 1 and not _cover_all_rows(logs) and (logs[0].number(keys[0]) or 2) > 1


def _method(log: Log) -> str:
    options = log.text("Options").removeprefix("[").removesuffix("]").replace(", ", " ")
    return f"{log.text('Classifier')} {options}".strip().replace("meka.classifiers.multilabel.", "")


def _names(path: PathArg, logs: Sequence[Log]) -> list[str]:
    """The file's name, and as little more as tells its results apart."""
    details: list[list[str]] = [[] for _ in logs]
    for describe in (
        lambda log: log.text("Classifier").rpartition(".")[2],
        lambda log: log.text("Dataset"),
        lambda log: _method(log).rpartition("-W weka.")[2].partition(" ")[0].rpartition(".")[2],
    ):
        longer = [[*words, describe(log)] for words, log in zip(details, logs, strict=True)]
        if len(set(map(tuple, longer))) > len(set(map(tuple, details))):
            details = longer
    names = [" ".join(words).strip() for words in details]
    counts = Counter(names)
    names = [name if counts[name] == 1 else f"{name} result {at}".strip() for at, name in enumerate(names, 1)]
    return [f"{Path(path).name}: {name}" if name else Path(path).name for name in names]


def _result(name: str, logs: list[Log]) -> Result:
    parts = [_part(name, log) for log in logs]
    if len({len(part.metrics.labels) for part in parts}) > 1:
        raise InputError.at(logs[0].path, None, "holds folds with different numbers of labels")
    result = parts[0] if len(parts) == 1 else _pooled(parts, logs[0].has_votes())
    result = replace(result, dataset=logs[0].text("Dataset"), method=_method(logs[0]))
    return result.without_metrics(PLACEHOLDERS) if all(map(_unlabelled, logs, parts, strict=True)) else result


def _unlabelled(log: Log, part: Result) -> bool:
    if part.predictions is not None:
        return not part.predictions.true.any()
    return log.number("Label cardinality (test set)") == 0 or log.number("Hamming score") is None


def _part(name: str, log: Log) -> Result:
    """The rows count only if they give the printed metrics."""
    printed = log.printed()
    if (rows := log.predictions(len(printed.labels))) is None:
        return Result(name, printed, notes=[f"{log.path} has no rows, which need -verbosity 5 or more."])
    metrics, borderline = Metrics.of(rows), log.borderline(rows)
    note = f"{log.path}: {borderline} rounded scores are too near the threshold to tell their side. "
    if printed.absolute_false is None or (agree(metrics, printed) and _labels_agree(metrics, printed)):
        kept = {
            key: printed.meka[key]
            for key, measure in MEASURES.items()
            if (measure.scored and not (log.has_votes() and rows.scores is not None))
            or (not near(metrics.meka[key], printed.meka[key]))
        }
        notes = [note + "Taken as printed, they give Meka's own metrics."] if borderline else []
        return Result(name, replace(metrics, meka=MekaMetrics(rows, kept)), rows, notes)
    if log.lacks_labels():
        note = (
            f"{log.path}: some true labels are missing. Only the printed metrics, which skip them, are used."
        )
    elif borderline:
        note += "Only the printed metrics are used; -verbosity 5 gives the rows."
    elif rows.true.any():
        raise InputError.at(log.path, None, "is damaged: its rows do not give the metrics that it prints")
    return Result(name, printed, notes=[note])


def near(a: Figure, b: Figure) -> bool:
    """False only for two numbers that differ at Meka's three decimals."""
    return not (isinstance(a, float) and isinstance(b, float)) or abs(a - b) <= _PRINTED_PRECISION


def agree(a: Metrics, b: Metrics) -> bool:
    """Whether the metrics that both sides have are the same at Meka's three decimals."""
    return all(map(near, a.to_dict().values(), b.to_dict().values(), strict=False))


def _labels_agree(exact: Metrics, printed: Metrics) -> bool:
    return all(map(near, exact.meka.label_accuracy or (), printed.meka.label_accuracy or (), strict=False))


def _pooled(parts: list[Result], exact_scores: bool) -> Result:
    name, folds = parts[0].name, [part.metrics for part in parts]
    notes = [f"{name} holds {len(parts)} results, which are pooled as the folds of one run."]
    notes += dict.fromkeys(note for part in parts for note in part.notes)
    rows = [part.predictions for part in parts if part.predictions is not None]
    if len(rows) < len(parts):
        total = sum(fold.rows or 0 for fold in folds) or None
        metrics = from_printed(total, len(folds[0].labels), {key: _mean(folds, key) for key in MEASURES})
        return Result(name, metrics, None, notes, by_fold=folds)
    true, predicted = np.vstack([part.true for part in rows]), np.vstack([part.predicted for part in rows])
    scores = [part.scores for part in rows if part.scores is not None]
    all_scores = np.vstack(scores) if len(scores) == len(rows) else None
    pooled = Predictions(numbered(len(true)), rows[0].locations, true, predicted, all_scores)
    printed = {
        key: _mean(folds, key)
        for key, measure in MEASURES.items()
        if measure.scored and not (exact_scores and all_scores is not None)
    }
    metrics = replace(Metrics.of(pooled), meka=MekaMetrics(pooled, printed))
    return Result(name, metrics, pooled, notes, by_fold=folds)


def _mean(folds: Sequence[Metrics], key: str) -> Figure:
    """The whole run's figure, if those of its folds give it."""
    values, sizes = [fold.meka[key] for fold in folds], [fold.rows or 0 for fold in folds]
    if not MEASURES[key].row_mean or None in values or min(sizes) < 1 or len(set(map(np.size, values))) > 1:  # type: ignore[arg-type]
        return None
    return figure(np.average(np.array(values, dtype=float), axis=0, weights=sizes))
