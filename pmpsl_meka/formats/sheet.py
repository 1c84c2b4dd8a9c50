"""Tables as people save them: any usual separator or Excel, quotes, a title, empty rows, header spellings."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice, tee

from ..core import limits
from ..core.errors import InputError
from .files import PathArg
from .identifiers import has_term, looks_like_id, squeeze
from .source import SAMPLE, Opened, open_source

#: A line number and the cells there.
Row = tuple[int, list[str]]
#: For each role that a column can have, its spellings after ``squeeze``, the surest first.
Spellings = Mapping[str, Sequence[str]]
#: Reads many lines at once, or says False and leaves them to be read as rows.
Shortcut = Callable[[list[str]], bool]

REMARKS = ("#", "!", "```")
MISSING = frozenset(
    {"NA", "N/A", "n/a", "na", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None", "-", "."}
)

_SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons", " ": "spaces"}
#: Rows within which the header or the first data must come.
_HEAD = 200
#: A quote that opens a cell, but not as in InterPro's ``"Winged helix" DNA-binding domain``.
_QUOTED = re.compile(r'\t"(?![^"\t]*"[^"\t])')


@dataclass
class Sheet:
    """An open table, whose rows can be gone through once. With no header, ``columns`` is empty."""

    source: Opened
    #: The first rows, trimmed, from the very top.
    top: list[Row]
    missing: frozenset[str]
    separator: str = ""
    #: The rows of a workbook's sheet or a data frame.
    cells: Iterator[Row] | None = None
    header: list[str] = field(default_factory=list)
    columns: dict[str, int] = field(default_factory=dict)
    #: The line at which the rows start.
    start: int = 1
    notes: list[str] = field(default_factory=list)

    @property
    def form(self) -> str:
        """For the note on how it was read."""
        return f"text split at {_SEPARATORS[self.separator]}" if self.separator else self.source.kind

    @property
    def head(self) -> list[Row]:
        """A copy of the first of ``rows``."""
        return [row for row in self.top if row[0] >= self.start and not row[1][0].startswith(REMARKS)]

    @cached_property
    def rows(self) -> Iterator[Row]:
        """The rows with their cells trimmed, but for remarks and empty ones."""
        return (row for row in _tidy(self.raw(), self.missing) if not row[1][0].startswith(REMARKS))

    @property
    def is_plain(self) -> bool:
        """Whether it is text split at tabs, with no early cell in quotes."""
        return self.separator == "\t" and not any(_QUOTED.search(f"\t{line}") for line in self.source.top)

    def raw(self, columns: int | None = None, shortcut: Shortcut | None = None) -> Iterator[Row]:
        """All rows as they are, but for those that the ``shortcut`` takes.

        Given how many ``columns`` matter, a plain table is split more quickly.
        """
        if self.cells is not None:
            return islice(self.cells, self.start - 1, None)
        if columns is not None and self.is_plain:
            return ((number, line.split("\t", columns)) for number, line in self._lines(shortcut, False))
        return _split(self._lines(shortcut, True), self.separator, self.source.path, len(self.header))

    def _lines(self, shortcut: Shortcut | None, heeds_quotes: bool) -> Iterator[tuple[int, str]]:
        start, ends = self.start, f"{self.separator}\n"
        needless_quotes = re.compile(f'(?:(?:"[^"{ends}]*+"|[^"{ends}]*+)[{ends}])*+')
        for batch in chain([next(self.source.batches)[start - 1 :]], self.source.batches):
            if heeds_quotes and '"' in (text := "\n".join(batch)):
                if self.separator != " " and needless_quotes.fullmatch(f"{text}\n"):  # as R writes them
                    batch = text.replace('"', "").split("\n")
                else:  # A quoted cell may run on into any later batch, so these all stay as they are.
                    shortcut, heeds_quotes = None, False
            if not (shortcut and batch and shortcut(batch)):
                yield from enumerate(batch, start)
            start += len(batch)

    def find_header(self, spellings: Spellings) -> "Sheet":
        position, self.columns = _find_header(self.top[:_HEAD], spellings)
        if self.columns:
            line, self.header = self.top[position]
            self.start = line + 1 + sum(cell.count("\n") for cell in self.header if self.separator)
        return self


def open_sheet(
    path: PathArg | Opened, spellings: Spellings, missing: frozenset[str] = MISSING, separator: str = ""
) -> Sheet:
    """Open a table at its header, the early row that names the most roles. ``missing`` cells are empty."""
    source = path if isinstance(path, Opened) else open_source(path)
    if source.sheets:
        return _open_workbook(source, spellings, missing)
    separator = separator or _find_separator(source.top[:_HEAD], spellings)
    top = list(_tidy(_split(enumerate(source.top, 1), separator), missing))
    return Sheet(source, top, missing, separator).find_header(spellings)


def _open_workbook(source: Opened, spellings: Spellings, missing: frozenset[str]) -> Sheet:
    sheets = {}
    for name, cells in source.sheets.items():
        rows = enumerate(cells, 1)
        top = list(islice(rows, SAMPLE))
        sheet = Sheet(source, list(_tidy(top, missing)), missing, cells=chain(top, rows))
        sheets[name] = sheet.find_header(spellings)
    name = max(sheets, key=lambda name: len(sheets[name].columns))
    if len(sheets) > 1:
        sheets[name].notes.append(f"Of the workbook's {len(sheets)} sheets, only {name!r} was read.")
    return sheets[name]


def _find_separator(lines: list[str], spellings: Spellings) -> str:
    def merit(separator: str) -> tuple[bool, int]:
        # A separator must split the data too, or a title such as "Protein locations" would be a header.
        rows = list(_tidy(_split(enumerate(lines, 1), separator), MISSING))
        position, columns = _find_header(rows, spellings)
        if separator == " " and columns and 2 * len(columns) <= len(rows[position][1]):
            return False, 0
        below = rows[position + 1 :] if len(columns) > 1 else rows
        data = [cells for _, cells in below if not cells[0].startswith(REMARKS)]
        split = sum(len(cells) > 1 and "\t" not in "".join(cells) for cells in data)
        return split > 0 if len(columns) > 1 and data else 2 * split >= len(data), len(columns)

    merits = {separator: merit(separator) for separator in _SEPARATORS}
    best = max(merits, key=merits.__getitem__)
    return best if merits[best][0] else "\t"


def _find_header(rows: list[Row], spellings: Spellings) -> tuple[int, dict[str, int]]:
    best: tuple[int, dict[str, int]] = (-1, {})
    known = {name for choices in spellings.values() for name in choices}
    in_data = False
    for position, (_, cells) in enumerate(rows):
        if has_term(" ".join(cells)):
            in_data = True
            continue
        names = [squeeze(cell) if len(cell) < 80 else "" for cell in cells[: limits.MAX_LABELS]]
        columns = {}
        if not (known.isdisjoint(names) or cells[0].startswith("!")):
            for role, choices in spellings.items():
                if found := [name for name in choices if name in names]:
                    columns[role] = names.index(found[0])
        # Above the first id the lowest of equal rows is the header; below it, one fitting cell is chance.
        if len(columns) >= (max(2, len(best[1]) + 1) if in_data else max(1, len(best[1]))):
            best = position, columns
        else:
            in_data = in_data or looks_like_id(cells[0])
    return best


def _split(
    lines: Iterator[tuple[int, str]], separator: str, path: PathArg | None = None, width: int = 0
) -> Iterator[Row]:
    """Cut lines into cells. A quote that is not closed is a fault if ``path`` is given."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_LENGTH))
    padding = re.compile(f'" +(?={separator}|$)')

    def ended(text: str) -> str:
        text = text.replace("\t", " ").strip() if separator == " " else text
        return (padding.sub('"', text) if '" ' in text else text) + "\n"

    while row := next(lines, None):
        number, line = row
        cells = None
        if '"' in line:
            lines, ahead = tee(lines)
            following = map(ended, chain([line], (text for _, text in ahead)))
            reader = csv.reader(following, delimiter=separator, skipinitialspace=True, strict=True)
            try:
                cells = next(reader)
            except csv.Error as error:
                # Between tabs, tools write a quote as a plain character. Only the file's end looks cut off.
                is_plain = separator == "\t" and (reader.line_num > 1 or "end of data" not in str(error))
                if path is not None and not is_plain and not line.startswith(REMARKS):
                    raise InputError.at(
                        path, number, f"a quoted cell is not closed properly ({error})"
                    ) from error
            if cells and separator == "\t" and _has_stray_quotes(line, cells, width):
                cells = None
            for _ in range(reader.line_num - 1 if cells else 0):
                next(lines)
            del ahead, following, reader  # or they would keep every later line
        yield number, cells or line.split(separator.strip(" ") or None)


def _has_stray_quotes(line: str, cells: list[str], width: int) -> bool:
    """Whether two quotes have taken whole rows between them, or cells that the row needs."""
    return any("\t" in cell and "\n" in cell for cell in cells) or len(cells) < line.count("\t") + 1 == width


def _tidy(rows: Iterable[Row], missing: frozenset[str]) -> Iterator[Row]:
    """Trim cells, empty those that say NA, and leave out empty rows."""
    for line, cells in rows:
        cells = list(map(str.strip, cells))
        if not missing.isdisjoint(cells):
            cells = ["" if cell in missing else cell for cell in cells]
        if any(cells):
            yield line, cells
