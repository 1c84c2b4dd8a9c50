"""The rows of an Excel workbook, in and out."""

import io
import math
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from numbers import Real

from ..core import limits
from ..core.errors import InputError
from .files import PathArg, check_size, encode

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
# The parser holds a sheet as a full rectangle, at 32 bytes a cell, however few of them are filled.
_MAX_CELLS = limits.MAX_CELLS // 10


def is_workbook(path: PathArg, start: bytes) -> bool:
    if start.startswith(_OLD_EXCEL):
        raise InputError.at(path, None, "is an .xls or password-protected workbook: save it as plain .xlsx")
    return start.startswith(b"PK\x03\x04")


def read_sheets(path: PathArg, blocks: Iterable[bytes]) -> dict[str, Iterator[list[str]]]:
    """The rows of each sheet that is not empty, as text."""
    from python_calamine import CalamineWorkbook

    content = io.BytesIO()
    for block in blocks:
        content.write(block)
        check_size(path, content.tell(), limits.MAX_WHOLE_BYTES)
    try:
        _check_sheets(path, content)
        content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except InputError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:  # A panic of the parser's Rust code is no Exception.
        raise InputError.at(path, None, f"is not an Excel workbook, or is damaged: {error}") from error
    return {
        name: ([cell_text(cell) for cell in row] for row in rows) for name, rows in sheets.items() if rows
    }


def _check_sheets(path: PathArg, content: io.BytesIO) -> None:
    with zipfile.ZipFile(content) as archive:
        archive.getinfo("xl/workbook.xml")
        check_size(path, sum(member.file_size for member in archive.infolist()), limits.MAX_WHOLE_BYTES)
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


def cell_text(cell: object) -> str:
    if cell is None:
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def write_workbook(path: PathArg, rows: Iterable[Sequence[object]]) -> bytes:
    """A workbook of one sheet, whose first row stays in view. Text is stored as text, whatever it says."""
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with (
        tempfile.TemporaryDirectory(prefix="pmpsl-") as folder,
        Workbook(content, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book,
    ):
        sheet, plain = book.add_worksheet(), book.add_format()
        sheet.freeze_panes(1, 0)
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                text = "" if cell is None else encode(str(cell)).decode()
                if isinstance(cell, Real) and not isinstance(cell, bool) and math.isfinite(cell):
                    failed = sheet.write_number(row, column, float(text))
                elif text.startswith("<r>"):
                    # XlsxWriter would copy such a text into the sheet as markup, but escapes its pieces.
                    failed = sheet.write_rich_string(row, column, text[0], plain, text[1:])
                else:
                    failed = text and sheet.write_string(row, column, text)
                if failed:
                    raise InputError.at(path, None, f"row {row + 1:,} is too much for Excel: write .tsv")
    return content.getvalue()
