"""Tables with no header, from no tool that we know: maps of GO terms, scored predictions and bare lists."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

from ..core.errors import InputError
from ..core.proteins import ProteinFile
from . import identifiers as ids
from .collector import Collector
from .columns import Columns
from .files import blaming
from .layout import Choices, Layout, counts_rows, is_one_term_a_row, mostly, number, splits
from .rows import RowReader
from .sheet import Row, Sheet
from .tools import ANY_TABLE

_UNKNOWN = (
    "is not a protein file that can be read: expected a table with an 'accession' column, an annotation "
    "tool's table, a UniProt file, a GAF, FASTA, GFF3, GenBank or a list of accessions"
)
_DATABASES = re.compile(
    r"uniprot(kb)?|mgi|rgd|sgd|fb|wb|zfin|tair|pombase|dictybase|xenbase|refseq|ncbi|db", re.I
)
_NOT = re.compile(r"not([|_ ](enables|[a-z]+_\w+))?", re.IGNORECASE)


def read_headless(collector: Collector, sheet: Sheet, choices: Choices) -> ProteinFile:
    if any(ids.has_term(" ".join(cells)) for _, cells in sheet.head):
        return _read_terms(collector, sheet, choices)
    rows = [cells for _, cells in sheet.head if any(cells[1:])]
    located = sum(ids.is_uniprot(cells[0]) and not re.search(r"\d", "".join(cells[1:])) for cells in rows)
    if not sheet.header and 2 * located > len(rows):
        below_title(sheet, _starts_with_id)
        layout = Layout(ANY_TABLE, ["", ""], ids=[0], roles={"locations": 1})
        reader = RowReader(collector, layout, None)
        reader.read(_pairs(sheet))
        return reader.finish(f"a table with no header ({sheet.form}): {layout.describe()}")
    for line, name in listed(sheet):
        with blaming(collector.path, line):
            collector.admit(name)
    return collector.finish("a list of ids", ())


def words(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", re.sub(r"(?i)\bpmid:? *", "", text))


def below_title(sheet: Sheet, is_data: Callable[[list[str]], bool]) -> None:
    """Start the sheet at its first row of data."""
    head = sheet.head
    if skipped := next((position for position, (_, cells) in enumerate(head) if is_data(cells)), 0):
        text = ids.quote(" ".join(head[0][1]).strip())
        sheet.notes.append(f"Rows skipped as a title or header: {skipped} (from {text}).")
        sheet.start = head[skipped][0]


def listed(sheet: Sheet) -> Iterator[tuple[int, str]]:
    """The ids of a bare list, one or several to a line."""
    path, firsts = sheet.source.path, [cells[0] for _, cells in sheet.head]
    is_symbols = len(firsts) > 1 and all(
        re.fullmatch(r"[A-Z]+", " ".join(cells).strip()) for _, cells in sheet.head
    )
    if not (sheet.header or is_symbols or any(_starts_with_id([cell]) for cell in firsts)):
        raise InputError.at(path, None, _UNKNOWN if firsts else "is empty")
    below_title(
        sheet,
        lambda cells: _starts_with_id(cells) or bool(re.fullmatch(r"\S*[^\s:]", " ".join(cells).strip())),
    )
    for line, cells in sheet.rows:
        names = words(" ".join(cells))
        if len(names) > 1 and not all(map(ids.looks_like_id, names)):
            cause = (
                f"{ids.quote(' '.join(names))} is not a list of ids; a table needs a header with 'accession'"
            )
            raise InputError.at(path, line, cause)
        yield from ((line, name) for name in names)


def _starts_with_id(cells: list[str]) -> bool:
    return ids.looks_like_id(words(cells[0] + " ?")[0])


def _pairs(sheet: Sheet) -> Iterator[Row]:
    for line, (name, *locations) in sheet.rows:
        if any(locations[1:]) and sheet.separator not in (";", " "):
            raise InputError.at(
                sheet.source.path, line, "has more than an id and locations: give the table a header"
            )
        yield line, [name, sheet.separator.join(locations)]


def _cells(row: list[str]) -> list[str]:
    """A row's cells, even if spaces stand for the tab after its id."""
    return words(row[0]) + row[1:] if ids.has_term(row[0]) else row


def is_data_row(cells: list[str]) -> bool:
    """Whether a row is no title or header. R calls unnamed columns V1, V2 and so on, and pandas 0, 1."""
    if all(re.fullmatch(r"[VX]?\d{0,2}", cell) for cell in cells):
        return False
    is_bare = len(cells) > 1 and bool(cells[1]) and " " not in cells[0] and ids.says_no_terms(cells[1])
    return (
        _starts_with_id(cells)
        or ids.has_term(" ".join(cells[1:]) or cells[0])
        or is_bare
        or sum(map(ids.looks_like_id, cells)) > 2
    )


def _read_terms(collector: Collector, sheet: Sheet, choices: Choices) -> ProteinFile:
    """A row has an id, GO ids in one cell or many, and perhaps an aspect, evidence, NOT and a score."""
    below_title(sheet, is_data_row)
    rows = [_cells(cells) for _, cells in sheet.head]
    columns = Columns([""] * max(map(len, rows)), [row for row in rows if ids.has_term(" ".join(row))])
    with blaming(collector.path):
        holding = [at for at, cells in enumerate(columns.filled) if any(map(ids.has_term, cells))]
        chosen = columns.chosen("--go-column", choices.go_column, several=True) if choices.go_column else []
        if (first := min(chosen or holding, default=None)) is None:
            raise InputError(_UNKNOWN)
        id_at = (
            columns.chosen("--id-column", choices.id_column)[0]
            if choices.id_column
            else _id_column(columns, first)
        )
        is_long = is_one_term_a_row(rows)
        # CAFA and DeepGO write the score last.
        later = range(max(first, id_at) + 1, len(columns.cells) if is_long else 0)
        score_at = max(columns.scores(later, choices.min_score), default=None)

    def sort(line: int, row: list[str]) -> Row:
        cells = _cells(row)
        cells += [""] * (len(columns.cells) - len(cells))
        name = cells[id_at]
        cells[id_at] = name if id_at in (first, score_at, *chosen) else ""
        return line, [name, *roles_of(tuple(cells))]

    @lru_cache(maxsize=2**16 if is_long else 0)
    def roles_of(cells: tuple[str, ...]) -> list[str]:
        rest = [cell for at, cell in enumerate(cells) if cell and at != id_at]
        terms = ";".join([cells[at] for at in chosen] or filter(ids.has_term, rest))
        aspect = next((cell for cell in rest if len(cell) < 20 and ids.find_aspect(cell)), "")
        evidence = next((cell for cell in rest if cell.upper() in ids.EVIDENCE_CODES), "")
        score = "" if score_at is None else cells[score_at]
        symbol = " ".join(
            cell
            for at, cell in enumerate(cells[:first])
            if at > id_at and " " not in cell and not _NOT.match(cell)
        )
        return [
            terms or cells[first],
            aspect,
            evidence,
            next(filter(_NOT.fullmatch, rest), ""),
            score,
            symbol,
        ]

    scored = {} if score_at is None else {"score": score_at}
    roles = {"aspect": 2, "evidence": 3, "qualifier": 4} | dict.fromkeys(scored, 5)
    layout = Layout(
        ANY_TABLE,
        [""] * 7,
        [0],
        {1: ""},
        {1},
        roles=roles,
        aliases=[6],
        repeats=is_long,
        notes=columns.found.notes,
    )
    reader = RowReader(collector, layout, choices.min_score)
    reader.read(sort(*row) for row in sheet.rows)
    told = replace(columns.found, ids=[id_at], terms=dict.fromkeys(chosen or holding, ""), roles=scored)
    return reader.finish(f"a table with no header ({sheet.form}): {told.describe()}")


def _id_column(columns: Columns, terms_at: int) -> int:
    """The first column that is not a database's name, row numbers or a taxon."""
    filled = [at for at, cells in enumerate(columns.filled) if cells and not mostly(ids.has_term, cells)]
    if not (before := [at for at in filled if at < terms_at] or filled[:1]):
        raise InputError("has GO ids but no proteins")

    def is_filler(cells: list[str]) -> bool:
        is_constant = len(set(cells)) == 1 and len(cells) > 1 and not ids.looks_like_id(cells[0])
        return (
            is_constant or mostly(_DATABASES.fullmatch, cells) or (counts_rows(cells) and int(cells[0]) < 2)
        )

    ids_like = [at for at in before if mostly(ids.looks_like_id, columns.filled[at])]
    best = before[0]
    if is_filler(columns.filled[best]) and (later := [at for at in ids_like if at > best]):
        best = later[0]
    for at in ids_like:
        if at > best and splits(columns.cells[at], columns.cells[best]):
            raise columns.doubt(best, at)
    # A row that starts with a term may go on with its name, and then with all its proteins.
    for at in filled[1:] if best > terms_at else ():
        if mostly(ids.looks_like_id, columns.filled[at]) and not mostly(number, columns.filled[at]):
            raise columns.doubt(best, at)
    return best
