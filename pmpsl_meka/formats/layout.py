"""Which columns of a table are read, and the tests of a column's cells that tell them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from . import identifiers as ids
from .tools import Tool

#: What a column for one location may hold.
FLAGS = {"": False, "0": False, "0.0": False, "false": False, "no": False}
FLAGS |= {"1": True, "1.0": True, "true": True, "yes": True}


@dataclass(frozen=True)
class Choices:
    """What the user settled. ``is_query`` says that the locations are not needed."""

    id_column: str | None = None
    go_column: str | None = None
    min_score: float | None = None
    is_query: bool = False
    #: The column of ``--folds``, which is read as each protein's name.
    folds_column: str | None = None


@dataclass
class Layout:
    """The columns that are read, by position."""

    tool: Tool
    header: Sequence[str]
    #: In each row, the first that is filled names the protein.
    ids: list[int] = field(default_factory=list)
    #: With the aspect that each one's header tells, if any.
    terms: dict[int, str] = field(default_factory=dict)
    #: Those of ``terms`` that are meant for GO ids alone.
    strict: set[int] = field(default_factory=set)
    bare: bool = False
    #: The columns of aspect, evidence, qualifier, score, comments, locations, pmids and sequence.
    roles: dict[str, int] = field(default_factory=dict)
    #: Columns of 0 and 1, each for a location.
    flags: list[int] = field(default_factory=list)
    names: list[int] = field(default_factory=list)
    aliases: list[int] = field(default_factory=list)
    skip: list[tuple[int, re.Pattern[str]]] = field(default_factory=list)
    #: A role that only some rows give, with the column that tells which, and what it says there.
    keyed: dict[str, tuple[int, re.Pattern[str]]] = field(default_factory=dict)
    repeats: bool = False
    notes: list[str] = field(default_factory=list)

    def label(self, columns: Iterable[int], joint: str = ", ") -> str:
        names = [ids.quote(self.header[at]) if self.header[at] else f"column {at + 1}" for at in columns]
        return joint.join(names[:12]) + (" and more" if len(names) > 12 else "")

    def describe(self) -> str:
        roles = {"locations" if role == "comments" else role: [at] for role, at in self.roles.items()}
        parts = {"GO terms": list(self.terms), "locations": self.flags, **roles}
        told = [f"{role} from {self.label(columns)}" for role, columns in parts.items() if columns]
        return "; ".join([f"proteins from {self.label(self.ids, ', else ')}", *told])


def number(text: str) -> float | None:
    """A cell's number, also with a decimal comma."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None


def mostly(test: Callable[[str], object], cells: Sequence[str]) -> bool:
    return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)


def counts_rows(cells: Sequence[str]) -> bool:
    """Whether these are row numbers, as R and pandas write them."""
    return all(cell.isdecimal() and len(cell) < 9 for cell in cells) and len(set(cells)) == len(cells)


def splits(narrow: Iterable[str], wide: Iterable[str]) -> bool:
    """Whether the first column tells apart rows that the second would merge, as transcripts do a gene's."""
    found = defaultdict(set)
    for name, group in zip(narrow, wide, strict=True):
        if name and group:
            found[group].add(name)
    return any(len(names) > 1 for names in found.values())


def is_one_term_a_row(rows: Iterable[Sequence[str]]) -> bool:
    return all(len(re.findall(r"(?i)GO ?[:_] ?\d", " ".join(row))) <= 1 for row in rows)
