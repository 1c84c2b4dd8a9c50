"""What a page is made of. ``page.html`` lays these out, and ``file`` names a block's copy beside the page."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..core.table import Table
from .plots import Image


class Cell(NamedTuple):
    """``style`` is a class of ``page.css``, and ``shade`` the strength of the background, from 0 to 1."""

    text: str
    style: str = ""
    link: str = ""
    shade: float = 0.0


@dataclass
class Grid:
    """A table as the page shows it, and ``data``, its figures in full for the TSV file.

    :ivar groups: headings above the header, each with the number of columns that it spans
    """

    caption: str
    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    file: str = ""
    data: Table | None = None
    groups: Sequence[tuple[str, int]] = ()
    style: str = ""
    title: str = ""
    latex: str = ""


@dataclass
class Plot:
    title: str
    caption: str
    image: Image
    file: str

    @property
    def address(self) -> str:
        """The plot itself as an address, so that the page needs no other file."""
        return f"data:image/svg+xml;base64,{b64encode(self.image.svg).decode()}"


@dataclass
class Section:
    """``warnings`` stand above the plots, and those above the tables."""

    title: str
    grids: list[Grid] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    text: str = ""
