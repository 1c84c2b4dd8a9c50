"""Any file of results, told apart by its content."""

from dataclasses import replace
from pathlib import Path

from ..core.datasets import Dataset
from ..core.errors import InputError
from ..core.metrics import Metrics
from .arff import is_arff, read_arff
from .files import PathArg
from .label_lists import read_authors_csv
from .meka_output import PLACEHOLDERS, Result, is_meka_output, read_meka_output
from .meka_predictions import is_meka_csv, read_meka_predictions
from .predictions_table import is_predictions_table, read_predictions
from .source import open_source

_NO_TRUTH = "a file that Meka's -predictions saved holds no true labels. Give the test file with --test"


def read_results(path: PathArg, labels: int | None = None, truth: PathArg | None = None) -> list[Result]:
    """Read Meka's output, its saved predictions, a ``predictions.tsv`` or one of the authors' result files.

    :param labels: how many labels there are, for a file that does not say
    :param truth: the ARFF file of the test rows, for results that lack their true labels
    """
    if truth is None:
        return _read(path, labels)
    test = read_arff(truth, labels)
    return [_against(result, test) for result in _read(path, len(test.locations))]


def _read(path: PathArg, labels: int | None) -> list[Result]:
    notes, reason, text = [], PLACEHOLDERS, not open_source(path).sheets
    if text and is_meka_output(path):
        return read_meka_output(path)
    if not text or (not is_arff(path) and is_predictions_table(path)):
        predictions = read_predictions(path)
    elif is_arff(path) or is_meka_csv(path):
        predictions = read_meka_predictions(path, labels)
        if predictions.scores is None:
            reason = _NO_TRUTH
        else:
            notes = [f"{path} does not hold its threshold: 0.5 is used, as in Meka's cross-validation."]
    else:
        predictions = read_authors_csv(path, labels)
        if labels is None:
            notes = [
                f"{path}: its indices show {len(predictions.locations)} labels; for more, give --labels."
            ]
    result = Result(Path(path).name, Metrics.of(predictions), predictions, notes)
    return [result if predictions.true.any() else result.without_metrics(reason)]


def _against(result: Result, test: Dataset) -> Result:
    rows = result.predictions
    if rows is None or rows.true.any():
        return replace(result, notes=[*result.notes, f"{result.name} is scored without the test file."])
    if rows.true.shape != test.labels.shape:
        sizes = ["{:,} rows of {:,} labels".format(*cells.shape) for cells in (rows.true, test.labels)]
        raise InputError(f"{result.name} has {sizes[0]}, but the test file has {sizes[1]}")
    rows = replace(rows, true=test.labels, locations=test.locations)
    result = replace(result, metrics=Metrics.of(rows), predictions=rows, notes=[])
    return result if rows.true.any() else result.without_metrics(PLACEHOLDERS)
