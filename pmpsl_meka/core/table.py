"""Tables of results, for a terminal, a notebook and pandas."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, NamedTuple

from .errors import SetupError

if TYPE_CHECKING:
    from pandas import DataFrame

_TITLES = {key: key.upper() for key in ("sn", "sp", "acc", "mcc", "f")} | {
    key: key.replace("_", " ") for key in ("absolute_true", "absolute_false", "mean_features")
}
_NOTEBOOK_ROWS = 60


def percent(value: float | None) -> str:
    return "-" if value is None else f"{100 * value:.2f}"


def title(key: str) -> str:
    """A metric's key as a column heading. Any other name stays as it is."""
    return _TITLES.get(key, key)


class Table(NamedTuple):
    """A table whose fractions print in percent."""

    header: tuple[str, ...]
    rows: Sequence[tuple[object, ...]]

    def cells(self) -> list[list[str]]:
        """The rows as text, fractions in percent."""
        return [
            [percent(c) if c is None or isinstance(c, float) else str(c) for c in row] for row in self.rows
        ]

    def records(self) -> list[dict[str, object]]:
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]

    def to_frame(self) -> "DataFrame":
        """The table as a pandas data frame, with figures as fractions."""
        try:
            from pandas import DataFrame
        except ImportError as error:
            raise SetupError("to_frame needs pandas: pip install pandas") from error
        return DataFrame(self.rows, columns=list(self.header))

    def __str__(self) -> str:
        lines = [[title(key) for key in self.header], *self.cells()]
        first, *widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join(
            "  ".join([name.ljust(first), *map(str.rjust, rest, widths, strict=True)])
            for name, *rest in lines
        )

    def _repr_html_(self) -> str:
        shown = self._replace(rows=self.rows[:_NOTEBOOK_ROWS]).cells()
        lines = [("th", list(map(title, self.header))), *(("td", row) for row in shown)]
        body = "".join(
            f"<tr>{''.join(f'<{tag}>{escape(c)}</{tag}>' for c in row)}</tr>" for tag, row in lines
        )
        caption = f"Figures in percent; {len(shown):,} of {len(self.rows):,} rows"
        return f"<table><caption>{caption}</caption>{body}</table>"


class Tabular(ABC):
    """A result that is a table at heart."""

    @abstractmethod
    def table(self) -> Table: ...

    def to_frame(self) -> "DataFrame":
        """:meth:`table` as a pandas data frame, with figures as fractions."""
        return self.table().to_frame()

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()
