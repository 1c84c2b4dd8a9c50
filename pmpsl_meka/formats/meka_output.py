"""Meka's text output, at any verbosity and in any number format.

A file may hold several results, as one command for each fold gives. They are pooled.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, NoReturn

import numpy as np

from ..core import limits
from ..core.datasets import Floats
from ..core.errors import InputError
from ..core.metrics import LabelMetrics, Metrics
from ..core.predictions import Predictions, numbered, unnamed_locations
from .files import PathArg, read_lines
from .label_lists import from_index_rows, parse_index_row

#: Meka prints its metrics with three decimals.
PRINTED_PRECISION = 0.0005 + 1e-9

_HEADINGS = ("== Individual Errors", "== Model info", "== Evaluation Info", "== Predictive Performance")
_LAST_HEADING = "== Additional Measurements"
_KEY_WIDTH = 31
_SCORE_ROW = re.compile(r"\[([01 ]*)\] \[([^\]]*)\]")


class MekaOutput(NamedTuple):
    """``predictions`` is None where the output has no rows, or too few decimals to tell them."""

    metrics: Metrics
    predictions: Predictions | None
    notes: list[str]


def is_meka_output(path: PathArg) -> bool:
    starts = (*_HEADINGS, "|==== PREDICTIONS", "Evaluation Options:")
    return any(line.lstrip().startswith(starts) for line in read_lines(path, limits.MAX_WHOLE_BYTES))


def read_meka_output(path: PathArg) -> MekaOutput:
    """Read what Meka's command line or Explorer printed."""
    results = [result.interpret() for result in _results(path)]
    if not results:
        raise InputError.at(
            path, None, "holds no result of Meka's: the command failed, or its output is cut off"
        )
    if len({len(result.metrics.labels) for result in results}) > 1:
        raise InputError.at(
            path, None, "holds results with different numbers of labels: keep one in the file"
        )
    if len(results) == 1:
        return results[0]
    notes = [f"{path} holds {len(results)} results, which are pooled as the folds of one run."]
    notes += dict.fromkeys(note for result in results for note in result.notes)
    parts = [result.predictions for result in results if result.predictions is not None]
    if len(parts) < len(results):
        return MekaOutput(_pool_printed([result.metrics for result in results]), None, notes)
    true, predicted = np.vstack([part.true for part in parts]), np.vstack([part.predicted for part in parts])
    scores = [part.scores for part in parts if part.scores is not None]
    pooled = Predictions(
        numbered(len(true)),
        parts[0].locations,
        true,
        predicted,
        np.vstack(scores) if len(scores) == len(parts) else None,
    )
    return MekaOutput(Metrics.of(pooled), pooled, notes)


def _pool_printed(parts: list[Metrics]) -> Metrics:
    sizes = [part.rows or 0 for part in parts]

    def mean(key: str) -> float | None:
        values = [getattr(part, key) for part in parts]
        return None if None in values or not sum(sizes) else float(np.average(values, weights=sizes))

    figures = {key: mean(key) for key in ("accuracy", "absolute_true", "absolute_false")}
    return replace(Metrics(sum(sizes), labels=dict.fromkeys(parts[0].labels, LabelMetrics())), **figures)  # type: ignore[arg-type]


@dataclass
class _Result:
    """The text of one result: its rows and its ``key  value`` fields, each with its line number."""

    path: PathArg
    stated_rows: int | None = None
    rows: list[tuple[int, str]] = field(default_factory=list)
    fields: dict[str, tuple[int, str]] = field(default_factory=dict)

    def numbers(self, key: str) -> list[float]:
        """A field's number or list of numbers; none if it is absent or blank."""
        line, text = self.fields.get(key, (0, ""))
        return _numbers(self.path, line, text.strip("[] "))

    def figure(self, key: str, at: int = 0) -> float | None:
        found = self.numbers(key)[at : at + 1]
        return found[0] if found and math.isfinite(found[0]) else None

    def interpret(self) -> MekaOutput:
        printed = self._printed_metrics()
        if self.stated_rows is None:
            if (self.figure("Verbosity") or 0) >= 5:
                raise InputError.at(self.path, None, "is cut off: the rows at its start are missing")
            return MekaOutput(printed, None, [f"{self.path} has no rows, which need -verbosity 5 or more."])
        if len(self.rows) != self.stated_rows or not self.rows:
            raise InputError.at(
                self.path, None, f"is cut off: it has {len(self.rows)} of {self.stated_rows} rows"
            )
        if self.figure("Verbosity") == 5:
            indices = [parse_index_row(text) or self._bad_row(line) for line, text in self.rows]
            predictions, borderline = from_index_rows(self.path, indices, len(printed.labels)), 0
        else:
            predictions, borderline = self._from_scores(len(printed.labels))
        metrics = Metrics.of(predictions)
        agree = _within_precision(metrics, printed)
        if not borderline:
            if not agree:
                raise InputError.at(
                    self.path, None, "is damaged: its rows do not give the metrics that it prints"
                )
            return MekaOutput(metrics, predictions, [])
        note = f"{self.path}: {borderline} rounded scores are too near the threshold to tell their side. "
        if agree:
            return MekaOutput(
                metrics, predictions, [note + "Taken as printed, they give Meka's own metrics."]
            )
        return MekaOutput(
            printed, None, [note + "Only the printed metrics are used; -verbosity 5 gives the rows."]
        )

    def _printed_metrics(self) -> Metrics:
        count, hamming = self.figure("Number of labels (L)"), self.figure("Hamming score")
        if self.fields.get("Type", (0, ""))[1].startswith("MT"):
            raise InputError.at(
                self.path, self.fields["Type"][0], "is a multi-target result, not a multi-label one"
            )
        if count is None and self.figure("N_test") is None:
            raise InputError.at(
                self.path, None, "is cut off or damaged: it does not give the number of labels"
            )
        if (
            not 0 <= (count := count or len(self.numbers("Label indices"))) <= limits.MAX_LABELS
            or hamming is None
        ):
            raise InputError.at(self.path, None, "is cut off or damaged: its labels or metrics are missing")
        rows = self.figure("Number of test instances") or self.figure("N_test")
        return Metrics(
            rows=int(rows) if rows else self.stated_rows,
            accuracy=self.figure("Accuracy"),
            absolute_true=self.figure("Exact match"),
            absolute_false=round(1 - hamming, 3),
            labels={
                name: LabelMetrics(
                    sn=self.figure("Recall (per label)", at), acc=self.figure("Accuracy (per label)", at)
                )
                for at, name in enumerate(unnamed_locations(int(count)))
            },
        )

    def _from_scores(self, count: int) -> tuple[Predictions, int]:
        """The rows of verbosity 6 and up, and how many scores may have been rounded across the threshold."""
        cells = []
        for line, text in self.rows:
            match = _SCORE_ROW.fullmatch(text) or self._bad_row(line)
            cells.append([_numbers(self.path, line, part) for part in match.groups()])
            if {len(part) for part in cells[-1]} != {count}:
                self._bad_row(line)
        true, scores = np.array(cells).transpose(1, 0, 2)
        threshold = np.array(self.numbers("Threshold"))
        if len(threshold) not in (1, count):
            raise InputError.at(self.path, None, "is cut off or damaged: it does not give the threshold")
        predictions = Predictions(
            numbered(len(true)), unnamed_locations(count), true == 1, scores >= threshold, scores
        )
        return predictions, self._borderline(scores, threshold)

    def _borderline(self, scores: Floats, threshold: Floats) -> int:
        if "RAkEL" in self.fields.get("Classifier", (0, ""))[1]:
            return 0  # vote counts are whole numbers, printed exactly
        decimals = min(max((self.figure("Verbosity") or 6) - 5, 1), 17)
        return int((np.abs(scores - threshold) <= 0.5 * 10.0**-decimals).sum())

    def _bad_row(self, line: int) -> NoReturn:
        raise InputError.at(
            self.path, line, "is cut off or damaged: expected a row's true and predicted labels"
        )


def _within_precision(exact: Metrics, printed: Metrics) -> bool:
    pairs = list(zip(exact.to_dict().values(), printed.to_dict().values(), strict=True))
    pairs += [
        (label.acc, printed.labels[name].acc)
        for name, label in exact.labels.items()
        if name in printed.labels
    ]
    return all(abs(a - b) <= PRINTED_PRECISION for a, b in pairs if a is not None and b is not None)


def _numbers(path: PathArg, line: int, text: str) -> list[float]:
    """Numbers with a decimal point or comma, separated by spaces or, in a Java list, by ``", "``."""
    try:
        return [float(word.rstrip(",").replace(",", ".")) for word in text.split()]
    except ValueError:
        raise InputError.at(path, line, f"is damaged: expected numbers, not {text[:40]!r}") from None


def _results(path: PathArg) -> Iterator[_Result]:
    result, section, number = None, "", 0
    for number, raw in enumerate(read_lines(path, limits.MAX_WHOLE_BYTES), 1):
        line = raw.strip()
        if line.startswith((*_HEADINGS, _LAST_HEADING)):
            if result is not None and section.startswith(_LAST_HEADING):
                break
            result, section = result or _Result(path), line
        elif result is None or section == "== Model info":
            continue
        elif stated := re.match(r"\|=+ PREDICTIONS \(N=(\d{1,7})\.0\)", line):
            result.stated_rows = int(stated[1])
        elif row := re.fullmatch(r"\| *\d+ (.*)", line):
            result.rows.append((number, row[1]))
        elif line:
            key, value = line[:_KEY_WIDTH].strip(), line[_KEY_WIDTH:].strip()
            result.fields.setdefault(key, (number, value))
            if key in ("Total Time", "Total_time") and value:  # the last line of a result
                yield result
                result, section = None, ""
    if result is not None:
        raise InputError.at(path, number, "is cut off before the line Total Time, or is no whole evaluation")
