"""The tables of predictions that Meka saves.

``-predictions`` saves the test rows with the labels first, and each rounded score in the place of its true
label. ``-x-out-dir`` saves, for each fold, the true labels Y0, Y1, ... and then the scores P0, P1, ...
"""

import csv
import re
from collections.abc import Sequence
from itertools import islice

import numpy as np

from ..core import limits
from ..core.datasets import Floats
from ..core.errors import InputError
from ..core.predictions import Predictions, numbered, unnamed_locations
from .arff import is_arff, read_table
from .files import PathArg, read_lines

#: What Meka's cross-validation uses unless it is given a number.
_FOLD_THRESHOLD = 0.5


def is_meka_csv(path: PathArg) -> bool:
    top = list(islice(read_lines(path), 2))
    return len(top) == 2 and re.fullmatch(r"[01],[^][]*", top[1]) is not None


def read_meka_predictions(path: PathArg, label_count: int | None) -> Predictions:
    """Read one of either kind. Where the file has no true labels, the sets of them are empty."""
    names, cells, with_scores = (_read_arff if is_arff(path) else _read_csv)(path, label_count)
    if not len(cells):
        raise InputError.at(path, None, "is cut off: it has no rows")
    labels, scores = np.hsplit(cells, 2) if with_scores else (cells, None)
    if (odd := np.argwhere((labels != 0) & (labels != 1))).size:
        row, column = odd[0]
        raise InputError.at(path, None, f"in row {row + 1}, the label {names[column]!r} is not 0 or 1")
    ids = numbered(len(cells))
    if scores is None:
        return Predictions(ids, tuple(names), np.zeros(cells.shape, dtype=bool), labels == 1)
    return Predictions(
        ids, unnamed_locations(len(names) // 2), labels == 1, scores >= _FOLD_THRESHOLD, scores
    )


def _label_names(path: PathArg, columns: Sequence[str], count: int | None) -> list[str]:
    if not count:
        raise InputError.at(
            path, None, "if this is what Meka's -predictions saved, give its number of labels with --labels"
        )
    if abs(count) > min(len(columns) - 1, limits.MAX_LABELS):
        raise InputError.at(path, None, f"has {len(columns)} columns, so it cannot hold {abs(count)} labels")
    names = list(columns[: abs(count)])
    # Meka adds a hyphen to the labels that it moves to the front, and still calls them the last columns.
    return [name[:-1] for name in names] if all(name.endswith("-") for name in names) else names


def _read_csv(path: PathArg, count: int | None) -> tuple[list[str], Floats, bool]:
    reader = csv.reader(read_lines(path, limits.MAX_WHOLE_BYTES), quotechar="'", escapechar="\\")
    rows: list[list[int]] = []
    try:
        header = next(reader)
        names = _label_names(path, header, count)
        for cells in filter(None, reader):
            if len(cells) != len(header) or len(rows) == limits.MAX_ROWS:
                cause = f"expected {len(header)} cells, in at most {limits.MAX_ROWS:,} rows"
                raise InputError.at(path, reader.line_num, f"is cut off or damaged: {cause}")
            rows.append([{"0": 0, "1": 1}.get(cell.strip(), -1) for cell in cells[: len(names)]])
    except csv.Error as error:
        raise InputError.at(path, reader.line_num, f"is damaged: {error}") from None
    return names, np.array(rows, dtype=float), False


def _read_arff(path: PathArg, count: int | None) -> tuple[list[str], Floats, bool]:
    table = read_table(path)
    names = [column.name for column in table.columns]
    with_scores = names == [f"{kind}{at}" for kind in "YP" for at in range(len(names) // 2)]
    if not with_scores:
        names = _label_names(path, names, count or table.stated)
    cells = table.cells[:, : len(names)]
    return names, cells if isinstance(cells, np.ndarray) else cells.toarray(), with_scores
