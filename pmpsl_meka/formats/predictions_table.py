"""A run folder's ``predictions.tsv``."""

import re
from functools import cache, lru_cache, partial

import numpy as np

from ..core import limits
from ..core.datasets import Bools
from ..core.errors import InputError
from ..core.predictions import Predictions, join_names
from .files import PathArg
from .sheet import Sheet, open_sheet
from .tsv import unguard, write_tsv

_COLUMNS = {name: [name] for name in ("id", "true", "predicted")}
_NUMBER = re.compile(r"-?[\d.,]+(e[-+]?\d+)?", re.IGNORECASE)


def write_predictions(path: PathArg, predictions: Predictions) -> None:
    names = predictions.locations
    scores = np.asarray(predictions.predicted if predictions.scores is None else predictions.scores, float)
    cells, whole = scores.astype(object), (scores == scores.round()) & (abs(scores) < 2**53)
    cells[whole] = scores[whole].astype(np.int64)
    sets = (
        [join_names(names, row) for row in part.tolist()]
        for part in (predictions.true, predictions.predicted)
    )
    write_tsv(path, (*_COLUMNS, *names), zip(predictions.ids, *sets, *cells.T.tolist(), strict=True))


def is_predictions_table(path: PathArg) -> bool:
    return len(open_sheet(path, _COLUMNS).columns) == len(_COLUMNS)


def read_predictions(path: PathArg) -> Predictions:
    """Read the table, also as a spreadsheet saved it again. Every column of numbers is a location."""
    sheet = open_sheet(path, _COLUMNS, missing=frozenset())  # a label may be named None
    if len(sheet.columns) < len(_COLUMNS):
        raise InputError.at(path, None, "expected the columns id, true, predicted and one for each location")
    if not sheet.head:
        raise InputError.at(path, None, "is cut off: it has no rows")
    columns = _score_columns(sheet)
    if not 0 < len(columns) <= limits.MAX_LABELS:
        raise InputError.at(path, None, f"needs from 1 to {limits.MAX_LABELS:,} columns of scores")
    locations = tuple(unguard(sheet.header[column]) for column in columns)
    position = {name.casefold(): at for at, name in enumerate(locations)}
    position |= {name: at for at, name in enumerate(locations)}
    label_row = cache(partial(_label_row, position=position, count=len(locations)))
    number = lru_cache(1024)(lambda text: float(text.replace(",", ".")))  # votes take few values
    ids, sets, scores = [], [], []
    for line, cells in sheet.rows:
        if len(cells) <= max(*columns, *sheet.columns.values()):
            raise InputError.at(path, line, f"is cut off or damaged: it has only {len(cells)} cells")
        row_id, *names = (unguard(cells[sheet.columns[role]]) for role in _COLUMNS)
        if row_id.casefold() in ("total", "sum") and not any(names):
            continue
        try:
            sets.append([label_row(text) for text in names])
            scores.append([number(cells[column]) for column in columns])
        except KeyError as error:
            raise InputError.at(path, line, f"the location {error} has no column of scores") from None
        except ValueError:
            raise InputError.at(path, line, "a score is not a number") from None
        ids.append(row_id)
        if len(ids) > limits.MAX_ROWS:
            raise InputError.at(path, line, f"has more rows than the limit of {limits.MAX_ROWS:,}")
    if not ids:
        raise InputError.at(path, None, "is cut off: it has no rows")
    true, predicted = np.array(sets).swapaxes(0, 1)
    return Predictions(tuple(ids), locations, true, predicted, np.array(scores))


def _score_columns(sheet: Sheet) -> list[int]:
    named = [at for at, name in enumerate(sheet.header) if name and at not in sheet.columns.values()]
    return [at for at in named if any(at < len(row) and _NUMBER.fullmatch(row[at]) for _, row in sheet.head)]


def _label_row(text: str, position: dict[str, int], count: int) -> Bools:
    """An ARFF file's labels may differ only in case, so a name as written is looked up first."""
    row = np.zeros(count, dtype=bool)
    for name in filter(None, map(str.strip, text.split(";"))):
        row[position[name if name in position else name.casefold()]] = True
    return row
