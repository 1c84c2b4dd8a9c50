"""The diagram of a cell: which kind to draw, and which locations each of its parts stands for.

``parts.tsv`` gives each part the names that it goes by, as a pattern over their letters alone.
``cells.tsv`` lists each cell's parts from back to front, and places their shapes from ``shapes.svg``.
"""

import csv
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...core.calls import Calls

TITLES = {
    "cell": "A cell",
    "gram-positive": "A Gram-positive bacterium",
    "gram-negative": "A Gram-negative bacterium",
    "eukaryote": "A eukaryotic cell",
    "animal": "An animal cell",
    "plant": "A plant cell",
    "fungus": "A fungal cell",
}
_KINGDOMS = {"animal": {"lysosome", "centrosome"}, "plant": {"plastid"}, "fungus": {"spindle-pole"}}
_STAND_INS = {"membrane": "inner-membrane"}  # in a cell with two
_LONGEST_LABEL = 12


class Part(NamedTuple):
    """A shape of the diagram: its row of ``cells.tsv``, and the numbers of the locations that it shows."""

    name: str
    label: str
    place: dict[str, str]
    locations: tuple[int, ...]
    proteins: int


class Diagram(NamedTuple):
    title: str
    parts: list[Part]


def diagram(calls: Calls, organism: str | None) -> Diagram | None:
    """The cell with each part's count, or None if it has a part for none of the locations."""
    kind = organism or kind_of_cell(calls.locations)
    layout = _layouts()[kind]
    homes = [_home(name, kind) for name in calls.locations]
    if not any(homes):
        return None
    parts = []
    for part, place in layout.items():
        numbers = tuple(number for number, home in enumerate(homes) if home == part)
        names = [calls.locations[number] for number in numbers]
        label = names[0] if len(names) == 1 and len(names[0]) <= _LONGEST_LABEL else _parts()[part]["label"]
        if names or place["always"] == "yes":
            here = set(names)
            proteins = sum(not here.isdisjoint(call.predicted) for call in calls.calls)
            parts.append(Part(part, label, place, numbers, proteins))
    return Diagram(TITLES[kind], parts)


def kind_of_cell(locations: Sequence[str]) -> str:
    """The plainest kind that the names allow.

    >>> kind_of_cell(["Nucleus", "Chloroplast"]), kind_of_cell(["Nucleus", "Golgi"])
    ('plant', 'eukaryote')
    """
    named, cells = {part for name in locations for part in parts_named(name)}, _layouts()
    if organelles := named & (cells["eukaryote"].keys() - cells["gram-positive"].keys()):
        fits = (kind for kind, marks in _KINGDOMS.items() if marks & named and organelles <= set(cells[kind]))
        return next(fits, "eukaryote")
    # Two membranes alone may be a mitochondrion's.
    if "periplasm" in named or (named & {"inner-membrane", "outer-membrane"} and named & set(cells["cell"])):
        return "gram-negative"
    return "gram-positive" if "wall" in named else "cell"


def parts_named(location: str) -> list[str]:
    """The parts that a location's name means: several for a name like "Lysosome/Vacuole"."""
    names = [re.sub(r"[\W_]", "", name) for name in location.casefold().split("/")]
    return [part for name in names for part, row in _parts().items() if re.fullmatch(row["names"], name)]


def _home(location: str, kind: str) -> str | None:
    named = parts_named(location)
    return next((part for part in (*named, *map(_STAND_INS.get, named)) if part in _layouts()[kind]), None)


def _read(name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(name).open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


@cache
def _parts() -> dict[str, dict[str, str]]:
    return {row["part"]: row for row in _read("parts.tsv")}


@cache
def _layouts() -> dict[str, dict[str, dict[str, str]]]:
    rows = _read("cells.tsv")
    return {kind: {row["part"]: row for row in rows if row["cell"] == kind} for kind in TITLES}
