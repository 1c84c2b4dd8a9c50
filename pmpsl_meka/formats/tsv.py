"""Writing tables that stay text when a spreadsheet opens them."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from .files import COMPRESSED, PathArg, encode, writing
from .workbook import write_workbook

_FORMULA = re.compile(r"'*\s*[=+\-@]")


def write_tsv(path: PathArg, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table, tab-separated unless its name ends in ``.csv`` or ``.xlsx``, and perhaps compressed.

    Outside a workbook, text that could run as a formula gets a leading apostrophe.
    """
    name = Path(Path(path).name.lower())
    kind = Path(name.stem).suffix if name.suffix in COMPRESSED else name.suffix
    table = chain([header], rows)
    text_of = lru_cache(maxsize=2**13, typed=True)(_text)  # Most cells of a large table repeat others.
    with writing(path) as stream:
        if kind == ".xlsx":
            stream.write(write_workbook(path, table))
            return
        while batch := list(islice(table, 1000)):
            text = io.StringIO()
            writer = csv.writer(text, delimiter="," if kind == ".csv" else "\t", lineterminator="\n")
            writer.writerows(map(text_of, row) for row in batch)
            stream.write(encode(text.getvalue()))


def _text(cell: object) -> str:
    if not isinstance(cell, str):
        return "" if cell is None else str(abs(cell) if isinstance(cell, float) and not cell else cell)
    cell = cell.replace("\r", "\n")  # The writer quotes only the line end that it uses itself.
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    """The text that :func:`write_tsv` was given for this cell."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
