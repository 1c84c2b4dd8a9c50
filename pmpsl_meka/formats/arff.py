"""Meka's ARFF files: read by Weka's own reader, written with liac-arff."""

import functools
import importlib.metadata
import importlib.util
import math
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..core import limits
from ..core.datasets import Column, Dataset
from ..core.errors import InputError, SetupError
from ..core.weka_table import Origin, WekaTable
from ..java.jvm import calls_java, java_class
from .files import PathArg, read_blocks, read_lines, writing
from .mulan import read_label_names
from .workbook import is_workbook

# A comment, a row's weight, a quoted value or a plain one.
_TOKEN = re.compile(r"""%.*|\{.*|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\s,%{]+""")
# liac-arff leaves the categories "{", "}" and "?" bare. This suffix has it quote them, and is then removed.
_FORCE_QUOTES = " \ufdd0"


def is_arff(path: PathArg) -> bool:
    """Whether the file is named as ARFF or starts as ARFF does."""
    if ".arff" in Path(path).name.lower():
        return True
    if is_workbook(path, next(read_blocks(path), b"")):
        return False
    content = (line.strip() for line in read_lines(path))
    return next((line for line in content if line and line[0] != "%"), "").lower().startswith("@relation")


def read_arff(path: PathArg, labels: int | PathArg | None = None, *, labelled: bool = True) -> Dataset:
    """Read a Meka ARFF file, dense or sparse, with its labels first (``-C n``) or last (``-C -n``).

    :param labels: for Mulan's files, their XML list of labels, or the number of labels, which come last.
        The list or a negative number overrules a ``-C`` in the file.
    :param labelled: False lets labels be missing, for rows that are yet to be predicted
    """
    chosen: int | Sequence[str] | None
    if isinstance(labels, str) and re.fullmatch(r"-?[0-9]{1,9}", labels):
        chosen = int(labels)
    else:
        chosen = read_label_names(labels) if isinstance(labels, str | os.PathLike) else labels
    table = read_table(path)
    return table.dataset(table.label_columns(chosen), labelled)


def read_query(path: PathArg, features: Sequence[str], locations: Sequence[str]) -> Dataset:
    """Rows for a model with these ``features``. Labels are never read, so they may be ``?`` or absent."""
    table = read_table(path)
    wanted = set(features)
    others = [at for at, column in enumerate(table.columns) if column.name not in wanted]
    found = table.features(without=others)
    if [column.name for column in found.columns] != list(features) or len(others) not in (0, len(locations)):
        raise InputError.at(path, None, "its header differs from that of the model's training file")
    unknown = np.ones((len(found), len(locations)), dtype=bool)
    return Dataset(table.relation.partition(":")[0], found, ~unknown, tuple(locations), table.ids, unknown)


def read_table(path: PathArg) -> WekaTable:
    """An ARFF file's columns, before any are taken as labels."""
    return _parse(_Source(path))


class _Source(Origin):
    """An ARFF file's text, and the line of each of its parts for error messages."""

    def __init__(self, path: PathArg) -> None:
        self.path = path
        self.text: list[str] = []
        self.lines: list[int] = []  # the line number of each item of text
        for number, line in enumerate(read_lines(path, limits.MAX_WHOLE_BYTES), 1):
            if (line := line.strip()) and line[0] != "%":
                self.text.append(line)
                self.lines.append(number)
                if len(self.text) > 2 * limits.MAX_ROWS:
                    raise self.fault(None, f"has more rows than the limit of {limits.MAX_ROWS:,}")
        if not self.text:
            raise self.fault(None, "is empty")
        data = next((i for i, line in enumerate(self.text) if line[:5].lower() == "@data"), len(self.text))
        self.first_row = data + 1
        self.sparse = self._check_rows(self.text[self.first_row :], columns=data - 1)

    def _check_rows(self, rows: list[str], columns: int) -> bool:
        sparse = bool(rows) and rows[0][0] == "{"
        for position, row in enumerate(rows):
            if (row[0] == "{") != sparse:
                raise self.row_fault(position, "dense and sparse rows are mixed: write all rows in one form")
        if len(rows) > limits.MAX_ROWS:
            raise self.fault(None, f"has more rows than the limit of {limits.MAX_ROWS:,}")
        if not sparse and len(rows) * columns > limits.MAX_CELLS:
            raise self.fault(None, f"has more values than the limit of {limits.MAX_CELLS:,}")
        return sparse

    def refuse_surplus_values(self, columns: int) -> None:
        """Weka drops the values past the last column, so it would misread decimal commas without a word."""
        for position, row in enumerate([] if self.sparse else self.text[self.first_row :]):
            if sum(map(row.count, ", \t")) >= columns:
                found = sum(token[0] not in "%{" for token in _TOKEN.findall(row))
                if found > columns:
                    cause = f"has {found} values for {columns} attributes; decimals need a point, not a comma"
                    raise self.row_fault(position, cause)

    def fault(self, item: int | None, cause: str) -> InputError:
        return InputError.at(
            self.path, None if item is None else self.lines[min(item, len(self.lines) - 1)], cause
        )

    def header_fault(self, cause: str) -> InputError:
        return self.fault(0, cause)

    def row_fault(self, row: int, cause: str) -> InputError:
        return self.fault(self.first_row + row, cause)

    def column_fault(self, name: str, cause: str) -> InputError:
        declaration = re.compile(rf"@attribute\s+['\"]?{re.escape(name)}['\"]?[\s{{]", re.IGNORECASE)
        return self.fault(
            next((i for i, line in enumerate(self.text) if declaration.match(line)), None), cause
        )


@calls_java
def _parse(source: _Source) -> WekaTable:
    text = java_class("java.io.StringReader")("\n".join(source.text) + "\n")
    try:
        instances = java_class("weka.core.converters.ArffLoader$ArffReader")(text).getData()
    except java_class("java.lang.Exception") as error:
        raise _weka_fault(source, str(error.getMessage())) from None
    weighted = any("{" in row[1:] for row in source.text[source.first_row :])
    table = WekaTable.of(instances, source, weighted)
    if instances.isEmpty():
        raise source.fault(len(source.text), "there are no rows after @data")
    source.refuse_surplus_values(instances.numAttributes())
    return table


def _weka_fault(source: _Source, message: str) -> InputError:
    if repeated := re.search(r"not unique! Causes: '(.*?)' ", message):
        return source.column_fault(repeated[1], f"two attributes are named {repeated[1]!r}")
    token = re.fullmatch(r"(.*), read Token\[(.*)\], line (\d+)", message, re.DOTALL)
    if token is None:
        return source.fault(None, f"Weka cannot read it: {message[:200]}")
    cause, found, line = token.groups()
    # Having read a line's end, Weka counts itself on the next line.
    item = int(line) - (2 if found == "EOL" else 1)
    return source.fault(
        item, f"Weka cannot read it: {cause}" + ("" if found in ("EOL", "EOF") else f" ({found[:60]})")
    )


def require_same_header(train: Dataset, test: Dataset, train_path: PathArg, test_path: PathArg) -> None:
    """Refuse a test file whose columns are not those of the training file."""
    ours, theirs = train.columns, test.columns
    if len(ours) != len(theirs) or len(train.locations) != len(test.locations):
        sizes = [
            f"{len(data.locations)} labels and {data.features.shape[1]} features" for data in (test, train)
        ]
        cause = " against ".join(sizes)
    elif ours != theirs:
        at = next(i for i, (a, b) in enumerate(zip(ours, theirs, strict=True)) if a != b)
        cause = f"attribute {at + 1} is {_describe(theirs[at])} against {_describe(ours[at])}"
    else:
        return
    raise InputError.at(test_path, None, f"its header differs from that of {train_path}: {cause}")


def _describe(column: Column) -> str:
    return f"{column.name!r} " + (
        "numeric" if column.categories is None else f"{{{','.join(column.categories)}}}"
    )


@functools.cache
def _liac_arff() -> Any:
    """Loaded from its own file, because other packages and users' scripts are named ``arff`` too."""
    try:
        source = importlib.metadata.distribution("liac-arff").locate_file("arff.py")
        spec = importlib.util.spec_from_file_location("liac_arff", str(source))
        assert spec and spec.loader
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    except (ImportError, OSError) as error:
        raise SetupError("liac-arff is missing: pip install --force-reinstall liac-arff") from error
    return module


def write_arff(path: PathArg, data: Dataset) -> None:
    """Write ``data`` with its labels first, at full precision, whole or not at all.

    Any ids become a last, string attribute, which Meka's own command line does not take.
    """
    if data.ids:
        data = _with_id_column(data, data.ids)
    columns = [Column(name, kinds and tuple(map(_quoted_category, kinds))) for name, kinds in data.columns]
    written, position_of_row = _distinct_rows(data)
    document: dict[str, Any] = {
        "relation": _quotable(data.relation),
        "attributes": [
            (_quotable(name), "NUMERIC" if kinds is None else list(kinds)) for name, kinds in columns
        ],
        "data": list(_rows(written, columns)),
    }
    if data.ids:
        document["attributes"][-1] = (_quotable(columns[-1].name), "STRING")
    lines = (line.replace(_FORCE_QUOTES, "") for line in _liac_arff().ArffEncoder().iter_encode(document))
    weights = data.features.weights
    with writing(path) as stream:
        for line in lines:
            stream.write(f"{line}\n".encode())
            if line == "@DATA":
                break
        texts = list(lines)
        for row, at in enumerate(position_of_row):
            stream.write(
                (f"{texts[at]}\n" if weights is None else f"{texts[at]},{{{weights[row]}}}\n").encode()
            )


def _with_id_column(data: Dataset, ids: tuple[str, ...]) -> Dataset:
    """The ids as the categories of one more feature. None is the first, which a sparse row would omit."""
    values, positions = data.features.values, np.arange(1.0, len(data) + 1)[:, np.newaxis]
    if data.features.sparse:
        from scipy import sparse

        values = sparse.hstack([values, sparse.csr_array(positions)], format="csr")
    else:
        values = np.hstack([values, positions])
    columns = (*data.features.columns, Column("id", ("", *ids)))
    return replace(data, features=replace(data.features, values=values, columns=columns))


def _distinct_rows(data: Dataset) -> tuple[Dataset, Sequence[int]]:
    """The rows to encode, and each row's position among them. Encoded proteins mostly repeat each other."""
    if data.features.sparse:
        return data, range(len(data))
    first: dict[bytes, int] = {}
    twins = [first.setdefault(cells.tobytes(), row) for row, cells in enumerate(data.cells())]
    rows, positions = np.unique(np.array(twins, dtype=int), return_inverse=True)
    return data[rows], positions.tolist()


def _quoted_category(name: str) -> str:
    return name if name.isalnum() else name + _FORCE_QUOTES


def _quotable(name: str) -> str:
    """A name that Weka reads back. liac-arff escapes nothing, and quotes only names with one of `` %{},``."""
    if re.fullmatch(r"[A-Za-z][\w:.-]*", name, re.ASCII):
        return name
    for plain, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("\r", "\\r")):
        name = name.replace(plain, escaped)
    return name if set(name) & set(" %{},") else f'"{name}"'


def _rows(data: Dataset, columns: list[Column]) -> Iterator[Any]:
    cells = data.cells()
    categories = [column.categories for column in columns]
    for row in range(len(data)):
        if data.features.sparse:
            stored = slice(cells.indptr[row], cells.indptr[row + 1])
            pairs = zip(cells.indices[stored].tolist(), cells.data[stored].tolist(), strict=True)
            yield {at: _cell(value, categories[at]) for at, value in pairs}
        else:
            yield list(map(_cell, cells[row].tolist(), categories, strict=True))


def _cell(value: float, categories: tuple[str, ...] | None) -> object:
    if math.isnan(value):
        return None
    if categories is not None:
        return categories[int(value)]
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"  # Weka rejects Python's "inf"
    return value
