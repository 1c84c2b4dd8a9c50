"""A text file, a workbook or a data frame, opened once, with its top at hand to tell its format by."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Protocol, runtime_checkable

from ..core.errors import InputError
from ..core.options import Source, is_file, name_of
from .files import PathArg, read_blocks, split_lines
from .workbook import cell_text, is_workbook, read_sheets

#: The lines or rows by which a format and its columns are told.
SAMPLE = 1_000
_SAMPLE_CHARACTERS = 2_000_000


class _Index(Protocol):
    @property
    def names(self) -> Collection[object]: ...


@runtime_checkable
class Frame(Protocol):
    """A data frame, such as one of pandas."""

    @property
    def columns(self) -> Iterable[object]: ...

    @property
    def index(self) -> _Index: ...

    def itertuples(self, index: bool, name: None) -> Iterable[tuple[object, ...]]: ...


@dataclass
class Opened:
    """Text has ``batches`` of lines, the first of which holds all of ``top``. The others have ``sheets``."""

    path: PathArg
    top: list[str] = field(default_factory=list)
    batches: Iterator[list[str]] = field(default_factory=lambda: iter(()))
    sheets: dict[str, Iterator[list[str]]] = field(default_factory=dict)
    kind: str = "text"

    @property
    def lines(self) -> Iterator[str]:
        return chain.from_iterable(self.batches)


def open_source(source: Source) -> Opened:
    if isinstance(source, Frame):
        return Opened(name_of(source), sheets={"": _frame_rows(source)}, kind="a data frame")
    if not is_file(source):
        raise InputError.at(name_of(source), None, "is no table: expected a file or a data frame of pandas")
    blocks = read_blocks(source)
    first = next(blocks, b"")
    blocks = chain([first], blocks)
    if is_workbook(source, first):
        if not (sheets := read_sheets(source, blocks)):
            raise InputError.at(source, None, "is empty")
        return Opened(source, sheets=sheets, kind="a workbook")
    batches, top = split_lines(source, blocks), []
    for batch in batches:
        top += batch
        if len(top) >= SAMPLE or sum(map(len, top)) > _SAMPLE_CHARACTERS:
            break
    return Opened(source, top[:SAMPLE], chain([top], batches))


def _frame_rows(frame: Frame) -> Iterator[list[str]]:
    """The rows as ``to_csv`` would write them, with the index first, since it may hold the ids."""
    levels = frame.index.names
    yield [cell_text(name) for name in (*levels, *frame.columns)]
    for index, *cells in frame.itertuples(index=True, name=None):
        labels = index if isinstance(index, tuple) and len(levels) > 1 else [index]
        yield [_frame_cell(cell) for cell in (*labels, *cells)]


def _frame_cell(cell: object) -> str:
    if isinstance(cell, Collection) and not isinstance(cell, str | bytes):
        return ";".join(map(cell_text, sorted(cell, key=str) if isinstance(cell, set | frozenset) else cell))
    return cell_text(cell)
