"""Tables of proteins: a tool's, UniProt's exports, a user's own with a header or none, and bare lists."""

import re
from collections.abc import Callable, Iterator

from ..core import limits
from ..core.errors import InputError
from ..core.memory import without_collection
from ..core.proteins import ProteinFile
from . import identifiers as ids
from .collector import Collector
from .columns import SPELLINGS, Columns
from .files import PathArg, blaming
from .headless import below_title, is_data_row, listed, read_headless, words
from .layout import Choices, Layout, counts_rows, mostly
from .rows import RowReader, clean
from .sheet import REMARKS, Row, Sheet, Shortcut, open_sheet
from .source import Opened
from .tools import ANY_TABLE, TOOLS, Tool


@without_collection()
def read_table(collector: Collector, source: Opened, choices: Choices) -> ProteinFile:
    tool = _shaped(source.top)
    given = {"id": choices.id_column or "", "go": choices.go_column or ""}
    spellings = SPELLINGS | {
        option: [ids.squeeze(name) for name in (names, *names.split(",")) if not name.strip().isdecimal()]
        for option, names in given.items()
        if names
    }
    sheet = open_sheet(source, spellings, separator=tool.separator if tool else "")
    collector.notes = sheet.notes
    tool = tool or _shaped(["\t".join(cells) for _, cells in sheet.top[:200]])
    if tool and _goes_by_position(sheet, tool, choices):
        return _read_tools_rows(collector, sheet, tool, choices)
    if sheet.header:
        _skip_row_names(sheet)
    if len(sheet.header) < 2:
        if choices.folds_column:
            raise InputError.at(source.path, None, "is no table with a header, so --folds can name no column")
        return read_headless(collector, sheet, choices)
    rows = [cells for _, cells in sheet.head if cells != sheet.header]
    tool = next((tool for tool in TOOLS if _has_marks(tool, sheet.header, rows)), ANY_TABLE)
    with blaming(source.path):
        layout = Columns(sheet.header, rows, tool).layout(choices)
    reader = RowReader(collector, layout, choices.min_score)
    shortcut = reader.by_columns(sheet.separator, len(sheet.header)) if sheet.header[-1] else None
    reader.read(_full_rows(sheet, layout, shortcut) if tool is ANY_TABLE else _uncut(sheet, shortcut))
    return reader.finish(f"{tool.name} ({sheet.form}): {layout.describe()}")


def read_identifiers(path: PathArg) -> list[str]:
    """The ids of a bare list, or of a table's PubMed id column or else its accession column, each once."""
    sheet = open_sheet(path, SPELLINGS)
    if sheet.header:
        _skip_row_names(sheet)
    named = listed(sheet)
    if len(sheet.header) > 1:
        column = sheet.columns.get("pmids")
        with blaming(path):
            columns = Columns(sheet.header, [cells for _, cells in sheet.head])
            layout = columns.found if column is not None else columns.layout(Choices(is_query=True))
        at = layout.ids[0] if column is None else column
        rows = (row for row in _full_rows(sheet, layout) if not row[1][0].startswith(REMARKS))
        cells = ((line, clean(cells[at])) for line, cells in rows if at < len(cells))
        named = ((line, name) for line, cell in cells if cell != sheet.header[at] for name in words(cell))
    found: dict[str, None] = {}
    for line, name in named:
        found[name] = None
        if len(found) > limits.MAX_ROWS:
            raise InputError.at(path, line, f"over the limit of {limits.MAX_ROWS:,} ids")
    if not found:
        raise InputError.at(path, None, "holds no ids")
    return list(found)


def _shaped(lines: list[str]) -> Tool | None:
    """The tool that writes such lines with no header."""
    return next((tool for tool in TOOLS if tool.header and _has_shape(tool, lines)), None)


def _has_shape(tool: Tool, lines: list[str]) -> bool:
    return any(map(re.compile(tool.shape, re.IGNORECASE * (tool.separator == "\t")).match, lines))


def _has_marks(tool: Tool, header: list[str], rows: list[list[str]]) -> bool:
    columns = Columns(header, [])
    return (
        bool(tool.marks)
        and all(map(columns.named, tool.marks.split()))
        and (not tool.shape or _has_shape(tool, ["\t".join(cells) for cells in rows]))
    )


def _goes_by_position(sheet: Sheet, tool: Tool, choices: Choices) -> bool:
    """Whether rows of a tool's shape are as it wrote them, under any header that a user has added."""
    if len(sheet.columns) < 2 or _has_shape(tool, ["\t".join(sheet.header)]):
        return True
    columns = Columns(tool.header.split(), [cells for _, cells in sheet.head])
    is_changed = (
        choices.id_column or choices.go_column or choices.folds_column or "locations" in sheet.columns
    )
    return not is_changed and any(
        mostly(ids.has_term, columns.filled[at]) for at in columns.named(tool.terms)
    )


def _read_tools_rows(collector: Collector, sheet: Sheet, tool: Tool, choices: Choices) -> ProteinFile:
    sheet.start = 1
    below_title(sheet, lambda cells: is_data_row(cells) or _has_shape(tool, ["\t".join(cells)]))
    rows = [cells for _, cells in sheet.head]
    with blaming(collector.path):
        layout = Columns(tool.header.split(), rows, tool).layout(choices)
    reader = RowReader(collector, layout, choices.min_score)
    # Some exports leave out the last columns in every row.
    fewest = tool.fewest if rows and len(rows[0]) >= tool.fewest else 0
    terms = [cell for row in rows for cell in row if ids.has_term(cell)]
    is_as_written = sheet.is_plain and fewest and terms and all(cell[:3] == "GO:" for cell in terms)
    if tool.sparse and is_as_written and not (choices.id_column or choices.go_column):
        shortcut: Shortcut | None = reader.by_runs(fewest)
    else:
        shortcut = reader.by_columns(sheet.separator, max(reader.width, fewest), or_more=True)
    reader.read(sheet.raw(max(reader.width, fewest), shortcut), fewest)
    if tool.without_terms and not reader.has_terms and not terms:
        raise InputError.at(collector.path, None, tool.without_terms)
    layout.header = [""] * len(layout.header)
    return reader.finish(f"{tool.name}: {layout.describe()}")


def _skip_row_names(sheet: Sheet) -> None:
    """R writes a name before each row but none above them, so that the header stands too far left."""
    rows = [cells for _, cells in sheet.head]
    if not rows or any(len(cells) != len(sheet.header) + 1 for cells in rows):
        return

    def fits(role: str, test: Callable[[str], bool], shift: int) -> bool:
        column = [cells[sheet.columns[role] + shift] for cells in rows] if role in sheet.columns else []
        return mostly(test, list(filter(None, column)))

    first = [cells[0] for cells in rows]
    if fits("terms", ids.has_term, 0) or len(set(first)) < len(first):
        return
    is_shifted = fits("accession", ids.looks_like_id, 1) and not any(ids.has_term(cells[1]) for cells in rows)
    has_last = any(cells[-1] for cells in rows)
    if fits("terms", ids.has_term, 1) or (has_last and (is_shifted or counts_rows(first))):
        sheet.header = ["", *sheet.header]
        sheet.columns = {role: column + 1 for role, column in sheet.columns.items()}


def _full_rows(sheet: Sheet, layout: Layout, shortcut: Shortcut | None = None) -> Iterator[Row]:
    """The rows of a user's table, in which a cell beyond the header means that a list was not quoted."""
    used = {*layout.terms, *layout.roles.values(), *layout.ids}
    width = max(at + 1 for at, name in enumerate(sheet.header) if name or at in used)
    role = next((role for role, at in layout.roles.items() if at == width - 1), "")
    # The last column's list may run on, unless its separator could be part of a location's name.
    runs_on = width - 1 in layout.terms or role in ("pmids", "sequence")
    runs_on = runs_on or (role in ("locations", "comments") and sheet.separator in (";", " "))
    for line, cells in _uncut(sheet, shortcut):
        if len(cells) > width and any(map(clean, cells[width:])) and not cells[0].startswith(REMARKS):
            if not runs_on:
                cause = f"has {len(cells)} cells under {width} columns; join lists with ; and quote the cell"
                raise InputError.at(sheet.source.path, line, cause)
            cells[width - 1 :] = [(sheet.separator or ";").join(filter(None, map(clean, cells[width - 1 :])))]
        yield line, cells


def _uncut(sheet: Sheet, shortcut: Shortcut | None) -> Iterator[Row]:
    """The rows, unless the last alone lacks columns."""
    width = max(at + 1 for at, name in enumerate(sheet.header) if name)
    short = short_line = 0

    def take(lines: list[str]) -> bool:
        nonlocal short_line
        if taken := shortcut is not None and shortcut(lines):
            short_line = 0
        return taken

    for line, cells in sheet.raw(shortcut=take):
        if len(cells) >= width:
            short_line = 0
        elif "".join(cells).strip() and not cells[0].startswith(REMARKS):
            short, short_line = short + 1, line * (cells[0].lower() != "total")
        yield line, cells
    if short_line and short == 1 and sum(any(cells[width - 1 :]) for _, cells in sheet.head) >= 10:
        raise InputError.at(
            sheet.source.path, short_line, "the last row alone lacks columns: the file looks cut off"
        )
