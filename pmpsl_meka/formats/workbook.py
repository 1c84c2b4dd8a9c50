"""The rows of an Excel workbook."""

import io
import re
import zipfile
from collections.abc import Iterator

from ..core import limits
from ..core.errors import InputError
from .files import PathArg, open_bytes

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
# The parser holds a sheet as a full rectangle, at 32 bytes a cell, however few of them are filled.
_MAX_CELLS = limits.MAX_CELLS // 10


def is_workbook(path: PathArg) -> bool:
    with open_bytes(path) as stream:
        start = stream.read(4)
    if start == _OLD_EXCEL:
        raise InputError.at(path, None, "is an .xls or password-protected workbook: save it as plain .xlsx")
    return start == b"PK\x03\x04"


def read_sheets(path: PathArg) -> dict[str, Iterator[list[str]]]:
    """The rows of each sheet that is not empty, as text."""
    from python_calamine import CalamineWorkbook

    with open_bytes(path) as stream:
        content = stream.read(limits.MAX_WHOLE_BYTES + 1)
    try:
        _check_size(path, content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic of the parser's Rust code is no Exception.
        raise InputError.at(path, None, f"is not an Excel workbook, or is damaged: {error}") from error
    return {name: ([_text(cell) for cell in row] for row in rows) for name, rows in sheets.items() if rows}


def _check_size(path: PathArg, content: bytes) -> None:
    too_big = InputError.at(path, None, f"over the limit of {limits.MAX_WHOLE_BYTES >> 20} MB, decompressed")
    if len(content) > limits.MAX_WHOLE_BYTES:
        raise too_big
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        archive.getinfo("xl/workbook.xml")
        if sum(member.file_size for member in archive.infolist()) > limits.MAX_WHOLE_BYTES:
            raise too_big
        sheets = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
        if sum(_rectangle(archive.read(name)) for name in sheets) > _MAX_CELLS:
            raise InputError.at(
                path,
                None,
                f"over the limit of {_MAX_CELLS:,} cells; is there a stray cell far from the table?",
            )


def _rectangle(sheet: bytes) -> int:
    """The cells from A1 to the last row and column that hold a value."""
    places = re.findall(rb' r="([A-Z]{1,3})(\d{1,10})"[^<>]*(?<!/)>', sheet)
    columns = 0
    for letter in max({letters for letters, _ in places}, key=lambda name: (len(name), name), default=b""):
        columns = columns * 26 + letter - ord("A") + 1
    return columns * max((int(row) for _, row in places), default=0)


def _text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
