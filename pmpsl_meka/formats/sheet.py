"""Tables as people save them: any usual separator or Excel, quotes, a title, empty rows, header spellings."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from ..core import limits
from ..core.errors import InputError
from .files import PathArg, read_lines
from .identifiers import has_term, looks_like_id, squeeze
from .workbook import is_workbook, read_sheets

#: A line number and the cells there, trimmed.
Row = tuple[int, list[str]]
#: For each role that a column can have, its spellings after ``squeeze``, the surest first.
Spellings = Mapping[str, Sequence[str]]

_SEPARATORS = "\t,; "
#: Rows within which the header or the first data must come.
_HEAD = 200
_REMARKS = ("#", "```")
_MISSING = frozenset({"NA", "N/A", "n/a", "na", "#N/A", "NaN", "nan", "NULL", "null", "None", "-"})


@dataclass
class Sheet:
    """An open table. With no header, ``columns`` is empty and ``rows`` starts at the top of the file."""

    rows: Iterator[Row]
    #: A copy of the first of ``rows``.
    head: list[Row]
    separator: str = "\t"
    header: list[str] = field(default_factory=list)
    columns: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def open_sheet(path: PathArg, spellings: Spellings, missing: frozenset[str] = _MISSING) -> Sheet:
    """Open a table at its header, the early row that names the most roles. ``missing`` cells are empty."""
    if is_workbook(path):
        return _open_workbook(path, spellings)
    lines = read_lines(path)
    top = list(islice(lines, _HEAD))
    trials = {separator: _try_separator(top, separator) for separator in _SEPARATORS}

    def merit(separator: str) -> tuple[bool, int]:
        # A separator must split the data too, or a title such as "Protein locations" would be a header.
        rows = trials[separator]
        position, columns = _find_header(rows, spellings)
        if separator == " " and columns and 2 * len(columns) <= len(rows[position][1]):
            return False, 0
        data = rows[position + 1 :] if len(columns) > 1 else rows
        split = sum(len(cells) > 1 and "\t" not in "".join(cells) for _, cells in data)
        return split > 0 if len(columns) > 1 and data else 2 * split >= len(data), len(columns)

    separator = max(_SEPARATORS, key=merit)
    if not merit(separator)[0]:
        separator = "\t"
    sheet = _start(_tidy(_split(path, chain(top, lines), separator), missing), spellings)
    sheet.separator = separator
    return sheet


def _open_workbook(path: PathArg, spellings: Spellings) -> Sheet:
    sheets = {name: _start(_tidy(enumerate(rows, 1)), spellings) for name, rows in read_sheets(path).items()}
    if not sheets:
        raise InputError.at(path, None, "is empty")
    name = max(sheets, key=lambda name: len(sheets[name].columns))
    if len(sheets) > 1:
        sheets[name].notes.append(f"Of the workbook's {len(sheets)} sheets, only {name!r} was read.")
    return sheets[name]


def _start(rows: Iterator[Row], spellings: Spellings) -> Sheet:
    head = list(islice(rows, _HEAD))
    position, columns = _find_header(head, spellings)
    header = head[position][1] if columns else []
    head = [row for row in head[position + 1 :] if not row[1][0].startswith(_REMARKS)]
    rest = (row for row in rows if not row[1][0].startswith(_REMARKS))
    return Sheet(chain(head, rest), head, header=header, columns=columns)


def _find_header(rows: list[Row], spellings: Spellings) -> tuple[int, dict[str, int]]:
    best: tuple[int, dict[str, int]] = (-1, {})
    in_data = False
    for position, (_, cells) in enumerate(rows):
        names = [squeeze(cell) if len(cell) < 80 else "" for cell in cells[: limits.MAX_LABELS]]
        columns = {}
        for role, choices in spellings.items():
            if found := [name for name in choices if name in names]:
                columns[role] = names.index(found[0])
        # Above the first id the lowest of equal rows is the header; below it, one fitting cell is chance.
        needed = max(2, len(best[1]) + 1) if in_data else max(1, len(best[1]))
        if len(columns) >= needed and not any(map(has_term, cells)):
            best = position, columns
        else:
            in_data = in_data or looks_like_id(cells[0])
    return best


def _try_separator(lines: list[str], separator: str) -> list[Row]:
    """The first rows as this separator gives them, leaving faults for the real reading to report."""
    starts = [line[:20_000].strip(" ") for line in lines]
    cells = (next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in starts)
    return list(_tidy(enumerate(cells, 1)))


def _split(path: PathArg, lines: Iterable[str], separator: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_LENGTH))
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    padding = re.compile(f'" +(?={separator}|$)')
    ended = ((padding.sub('"', line) if '" ' in line else line) + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError.at(path, line, f"a quoted cell is not closed properly ({error})") from error


def _tidy(rows: Iterable[Row], missing: frozenset[str] = _MISSING) -> Iterator[Row]:
    """Trim cells, empty those that say NA, and leave out empty rows."""
    for line, cells in rows:
        cells = list(map(str.strip, cells))
        if not missing.isdisjoint(cells):
            cells = ["" if cell in missing else cell for cell in cells]
        if any(cells):
            yield line, cells
