"""Rows of true and predicted label indices, as Meka prints them and as the authors' CSV files hold them."""

import re
from collections.abc import Sequence

import numpy as np

from ..core import limits
from ..core.errors import InputError
from ..core.predictions import Predictions, numbered, unnamed_locations
from .files import PathArg, read_lines

_LIST = r"\[((?: *\d{1,9} *(?:[,;] *\d{1,9} *)*+)| *)\]"
_ROW = re.compile(rf"[^][]*{_LIST}[^][]*{_LIST}[^][]*", re.ASCII)
_PREDICTED_FIRST = re.compile(r"predict\w*\W*[,;\t]\W*(true|actual)", re.IGNORECASE)

IndexRow = tuple[list[int], list[int]]


def parse_index_row(text: str) -> IndexRow | None:
    """The two lists in ``[0, 2] [2]`` or ``"[0,2]",[2]``, or None for anything else."""
    if (match := _ROW.fullmatch(text)) is None:
        return None
    true, predicted = ([int(index) for index in re.findall(r"\d+", part)] for part in match.groups())
    return true, predicted


def from_index_rows(path: PathArg, rows: Sequence[IndexRow], label_count: int | None) -> Predictions:
    """Without ``label_count``, the highest index tells how many labels there are."""
    highest = max((index for row in rows for indices in row for index in indices), default=0)
    count = label_count or highest + 1
    if not highest < count <= limits.MAX_LABELS:
        allowed = min(count, limits.MAX_LABELS)
        raise InputError.at(
            path, None, f"has label index {highest}, with {count} labels; the limit is {allowed}"
        )
    cells = np.zeros((2, len(rows), count), dtype=bool)
    for at, (true, predicted) in enumerate(rows):
        cells[0, at, true] = cells[1, at, predicted] = True
    return Predictions(numbered(len(rows)), unnamed_locations(count), cells[0], cells[1])


def read_authors_csv(path: PathArg, label_count: int | None = None) -> Predictions:
    """Read one of the authors' result files. Their names end in the number of rows, which shows a cut.

    The true labels come first, unless a header of the user's says otherwise.
    """
    rows: list[IndexRow] = []
    swapped = False
    for number, line in enumerate(read_lines(path, limits.MAX_WHOLE_BYTES), 1):
        if row := parse_index_row(line):
            rows.append((row[1], row[0]) if swapped else row)
        elif "[" in line or (rows and line.strip(' \t,;"')):
            raise InputError.at(path, number, "is cut off or damaged: expected two lists, as in [0],[0,2]")
        elif _PREDICTED_FIRST.search(line[:1000]):
            swapped = True
        if len(rows) > limits.MAX_ROWS:
            raise InputError.at(path, number, f"has more rows than the limit of {limits.MAX_ROWS:,}")
    if not rows:
        raise InputError.at(
            path,
            None,
            "is not Meka's output or predictions, one of the authors' result files or predictions.tsv",
        )
    if (named := re.search(r"_rakel_k_\d+_x_(\d+)\.csv$", str(path))) and len(rows) < int(named[1]):
        raise InputError.at(path, None, f"is cut off: it has {len(rows)} of the {named[1]} rows in its name")
    return from_index_rows(path, rows, label_count)
