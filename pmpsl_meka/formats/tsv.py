"""Tab-separated tables that stay text when a spreadsheet opens them."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from .files import PathArg, write_text

_FORMULA = re.compile(r"'*\s*[=+\-@]")


def write_tsv(path: PathArg, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table whole or not at all. Text that could run as a formula gets a leading apostrophe."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(map(_guard, header))
    writer.writerows(map(_guard, row) for row in rows)
    write_text(path, text.getvalue())


def _guard(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    """The text that :func:`write_tsv` was given for this cell."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
