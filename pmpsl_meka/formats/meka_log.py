"""One result in Meka's text output: at any verbosity, in any number format, and in the layout of 2015."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NoReturn

import numpy as np

from ..core import limits
from ..core.errors import InputError
from ..core.meka_metrics import MEASURES, Figure, MekaMetrics, figure
from ..core.metrics import LabelMetrics, Metrics
from ..core.predictions import Predictions, numbered, unnamed_locations
from .files import PathArg, read_lines
from .label_lists import from_index_rows, parse_index_row

_MODEL, _MEASURES, _LAST = "== Model info", "== Predictive Performance", "== Additional Measurements"
_HEADINGS = ("== Individual Errors", _MODEL, "== Evaluation Info", _MEASURES, _LAST)
_ROWS = re.compile(r"\|=+ PREDICTIONS \(N=(\d{1,7})\.0\)")
_ROW = re.compile(r"\| *\d+ (.*)")
_SCORE_ROW = re.compile(r"\[([-01 ]*)\] \[([^\]]*)\]")
_OLD_START = re.compile(r"Classifier_name +:")
_KEY_WIDTH = 31
#: Names in the layout of 2015, some of which Meka still prints under -Thr.
_OLD_NAMES = {
    "Classifier_name": "Classifier",
    "Classifier_ops": "Options",
    "Dataset_name": "Dataset",
    "L": "Number of labels (L)",
    "N_train": "Number of training instances",
    "N_test": "Number of test instances",
    "LCard_test": "Label cardinality (test set)",
    "Total_time": "Total Time",
    "Total time": "Total Time",
    "Jaccard dist": "Jaccard distance",
    "Log Loss (max L)": "Log Loss (lim. L)",
    "Log Loss (max D)": "Log Loss (lim. D)",
    "F1 micro avg": "F1 (micro averaged)",
    "F1 macro avg, by ex.": "F1 (macro averaged by example)",
    "F1 macro avg, by lbl": "F1 (macro averaged by label)",
    "Percent no-labels": "Empty labelvectors (predicted)",
    "LCard_pred": "Label cardinality (predicted)",
    "LCard_diff": "Label cardinality (difference)",
}
_OLD_LABEL_NAMES = {
    **{name: f"{name} (per label)" for name in ("Accuracy", "Harmonic", "Precision", "Recall")},
    "LCard_diff": "avg. relevance (difference)",
}


def starts_result(line: str) -> bool:
    return line.startswith(_HEADINGS) or bool(_ROWS.match(line) or _OLD_START.match(line))


@dataclass
class Log:
    """The text of one result: its rows and its ``key  value`` fields, each with its line number."""

    path: PathArg
    stated_rows: int | None = None
    rows: list[tuple[int, str]] = field(default_factory=list)
    fields: dict[str, tuple[int, str]] = field(default_factory=dict)

    def add(self, line: int, key: str, value: str) -> None:
        stem, bracket, _ = key.partition("[")
        if bracket and stem in _OLD_LABEL_NAMES:  # a line for each label, as in Recall[2]
            key = _OLD_LABEL_NAMES[stem]
            value = f"{self.text(key)} {value.partition('+/-')[0]}"
        key = _OLD_NAMES.get(key, key)
        # The classifier's own text follows these two and comes before all others. It may hold anything.
        if key not in ("Classifier", "Options") or key not in self.fields:
            self.fields[key] = line, value

    def text(self, key: str) -> str:
        return self.fields.get(key, (0, ""))[1]

    def numbers(self, key: str) -> list[float]:
        """A field's number or list of numbers; none if it is absent or blank. A spread is left out."""
        line, text = self.fields.get(key, (0, ""))
        return self._numbers(line, text.partition("+/-")[0].strip("[] "))

    def number(self, key: str) -> float | None:
        return next((found for found in self.numbers(key)[:1] if math.isfinite(found)), None)

    def is_whole_run(self) -> bool:
        return self.text("Type").endswith("CV")

    def printed(self) -> Metrics:
        """What the printed figures tell, without the rows."""
        if self.text("Type").startswith("MT"):
            raise InputError.at(
                self.path, self.fields["Type"][0], "is a multi-target result, not a multi-label one"
            )
        count = self.number("Number of labels (L)") or len(self.numbers("Accuracy (per label)"))
        if not 0 <= count <= limits.MAX_LABELS or not (self.text("Type") and self.text("Hamming score")):
            raise InputError.at(self.path, None, "is cut off or damaged: its labels or metrics are missing")
        figures = {
            name: figure(found if measure.per_label else found[0])
            for name, measure in MEASURES.items()
            if (found := self.numbers(name))
        }
        rows = self.number("Number of test instances") or self.number("N(test)")
        if rows and self.text("Type") == "CV":  # until 2015, the mean size of a fold
            rows += self.number("Number of training instances") or 0
        return from_printed(round(rows) if rows else self.stated_rows, int(count), figures)

    def predictions(self, count: int) -> Predictions | None:
        """The rows, if any were printed. Labels that are missing count as absent."""
        if self.stated_rows is None:
            if (self.number("Verbosity") or 0) >= 5 and self.text("Type") != "CV":
                raise InputError.at(self.path, None, "is cut off: the rows at its start are missing")
            return None
        if len(self.rows) != self.stated_rows or not self.rows:
            raise InputError.at(
                self.path, None, f"is cut off: it has {len(self.rows)} of {self.stated_rows} rows"
            )
        if self.number("Verbosity") == 5:
            indices = [parse_index_row(text) or self._bad_row(line) for line, text in self.rows]
            return from_index_rows(self.path, indices, count)
        cells = []
        for line, text in self.rows:
            match = _SCORE_ROW.fullmatch(text) or self._bad_row(line)
            cells.append([self._numbers(line, part) for part in match.groups()])
            if not count or {len(part) for part in cells[-1]} != {count}:
                self._bad_row(line)
        true, scores = np.array(cells).transpose(1, 0, 2)
        threshold = np.array(self.numbers("Threshold"))
        if len(threshold) not in (1, count):
            raise InputError.at(self.path, None, "is cut off or damaged: it does not give the threshold")
        return Predictions(
            numbered(len(true)), unnamed_locations(count), true == 1, scores >= threshold, scores
        )

    def has_votes(self) -> bool:
        """Whether the scores are vote counts, which are printed exactly."""
        return "RAkEL" in self.text("Classifier")

    def borderline(self, predictions: Predictions) -> int:
        """How many scores may have been rounded across the threshold."""
        if predictions.scores is None or self.has_votes():
            return 0
        decimals = min(max((self.number("Verbosity") or 6) - 5, 1), 17)
        return int((np.abs(predictions.scores - self.numbers("Threshold")) <= 0.5 * 10.0**-decimals).sum())

    def lacks_labels(self) -> bool:
        """Whether some true labels are missing. Meka adds -1 for each to one of its two cardinalities."""
        keys = [f"Label cardinality ({kind})" for kind in ("predicted", "difference", "test set")]
        predicted, difference, true = (self.number(key) or 0 for key in keys)
        return keys[1] in self.fields and predicted + difference < true - 0.002

    def _numbers(self, line: int, text: str) -> list[float]:
        """Numbers with a decimal point or comma, separated by spaces or, in a Java list, by ``", "``."""
        # Java 8 writes NaN as U+FFFD, which most consoles turn into a question mark.
        words = re.sub("[\ufffd?]", "NaN", text).replace("∞", "inf").split()
        try:
            return [float(word.rstrip(",").replace(",", ".")) for word in words]
        except ValueError:
            raise InputError.at(self.path, line, f"is damaged: expected numbers, not {text[:40]!r}") from None

    def _bad_row(self, line: int) -> NoReturn:
        raise InputError.at(
            self.path, line, "is cut off or damaged: expected a row's true and predicted labels"
        )


def from_printed(rows: int | None, count: int, figures: dict[str, Figure]) -> Metrics:
    """Those of the paper's metrics that are among Meka's."""
    meka = MekaMetrics(printed=figures)
    recall, accuracy = (dict(enumerate(found or ())) for found in (meka.label_recall, meka.label_accuracy))
    labels = {
        name: LabelMetrics(sn=recall.get(at), acc=accuracy.get(at))
        for at, name in enumerate(unnamed_locations(count))
    }
    metrics = Metrics(rows, accuracy=meka.accuracy, absolute_true=meka.exact_match, labels=labels, meka=meka)
    right = meka.hamming_score
    return replace(metrics, absolute_false=None if right is None else round(1 - right, 12))


def read_logs(path: PathArg) -> Iterator[Log]:
    """Each result in the file, without the text around them."""
    log, section, number, in_rows = None, "", 0, False
    for number, raw in enumerate(read_lines(path, limits.MAX_WHOLE_BYTES), 1):
        line = raw.strip()
        if starts_result(line):
            if log is not None and section == _LAST:
                yield _loaded(log, number)
                log = None
            log = log or Log(path)
            section = next((heading for heading in _HEADINGS if line.startswith(heading)), "")
        if log is None or section == _MODEL:
            continue
        if stated := _ROWS.match(line):
            log.stated_rows, in_rows = int(stated[1]), True
        elif in_rows and (row := _ROW.fullmatch(line)):
            log.rows.append((number, row[1]))
        elif line:
            in_rows = in_rows and not section and not line.startswith("|=")
            key, value = (line[:_KEY_WIDTH], line[_KEY_WIDTH:]) if section else line.partition(":")[::2]
            # An incremental evaluation prints these two among its measures as well.
            if section != _MEASURES or key.strip() not in ("Threshold", "Total time"):
                log.add(number, key.strip(), value.strip())
            if log.text("Total Time"):  # the last line of a result
                yield log
                log, section = None, ""
    if log is not None:
        yield _loaded(log, number, section == _LAST)


def _loaded(log: Log, line: int, at_its_end: bool = True) -> Log:
    """The result of a model that was only tested names no classifier, and has no times."""
    if not at_its_end or "Classifier" in log.fields:
        raise InputError.at(
            log.path, line, "is cut off before the line Total Time, or is no whole evaluation"
        )
    return log
