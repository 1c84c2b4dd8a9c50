"""From UniProt's location text, or a table's own names, to location classes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..core import limits
from ..core.errors import InputError
from ..core.proteins import Protein
from .files import PathArg
from .identifiers import examples, quote, tidy
from .sheet import open_sheet

DEFAULT_MAP = Path(__file__).with_name("location_classes.tsv")
TOPIC = re.compile(r"SUBCELLULAR LOCATION:", re.IGNORECASE)

_EVIDENCE = re.compile(r"\{[^{}]*\}|\((?:by similarity|probable|potential)\)", re.IGNORECASE)
_MAP_COLUMNS = {
    "location": ("swissprotlocation", "uniprotlocation", "subcellularlocation", "location", "from"),
    "class": ("class", "classes", "label", "to"),
}

# Names of classes, as `location_key` gives them.
_INNER_MEMBRANE = "cell inner membrane"
_CELL_MEMBRANE = {"plasma membrane", "cell membrane"}
_GRAM_NEGATIVE = {_INNER_MEMBRANE, "cell outer membrane", "periplasm"}
_EUKARYOTIC = {
    *("acrosome", "centrosome", "chloroplast", "cyanelle", "endoplasmic reticulum", "endosome"),
    *("golgi apparatus", "hydrogenosome", "lysosome", "melanosome", "microsome", "mitochondrion"),
    *("nucleus", "peroxisome", "spindle pole body", "synapse", "vacuole"),
}


def location_key(name: str) -> str:
    """What the spellings of one location have in common."""
    return " ".join(name.replace(",", ", ").split()).replace(" ,", ",").casefold()


def read_location_map(path: PathArg) -> dict[str, str]:
    """Each location's class, by :func:`location_key`. An empty class means that the location is ignored."""
    sheet = open_sheet(path, _MAP_COLUMNS)
    named = len(sheet.columns) == 2
    source, target = (sheet.columns["location"], sheet.columns["class"]) if named else (0, 1)
    classes: dict[str, str] = {}
    for line, cells in sheet.rows:
        if any(cells[len(sheet.header) if named else 2 :]):
            raise InputError.at(path, line, "expected a location and its class, with a tab between them")
        cells += [""] * (max(source, target) + 1 - len(cells))
        key, name = location_key(tidy(cells[source])), tidy(cells[target])
        if not key:
            raise InputError.at(path, line, f"the class {quote(name)} has no location before it")
        if ";" in name:
            raise InputError.at(path, line, f"{quote(name)} is more than one class")
        if location_key(classes.setdefault(key, name)) != location_key(name):
            raise InputError.at(path, line, f"{quote(cells[source])} was given another class above")
        if len(classes) > limits.MAX_ROWS:
            raise InputError.at(path, line, f"over the limit of {limits.MAX_ROWS:,} rows")
    if not any(classes.values()):
        raise InputError.at(path, None, "names no class: expected two columns, a location and its class")
    return classes


class LocationMapper:
    """Gives the classes of one file's proteins, and counts what it drops."""

    def __init__(self, location_map: PathArg | None = None, max_words: int | None = None) -> None:
        if max_words is not None and max_words < 1:
            raise InputError(f"the most words of a location must be at least 1, not {max_words}")
        self._is_custom = location_map is not None
        self._classes = read_location_map(DEFAULT_MAP if location_map is None else location_map)
        self._own_names = {location_key(name): name for name in self._classes.values()}
        self._max_words = max_words
        self._found: dict[str, str] = {}
        self._dropped: Counter[str] = Counter()
        self._too_long = self._classless = 0
        self._renamed: Counter[str] = Counter()

    def from_comments(self, text: str) -> list[str]:
        """The classes in an entry's SUBCELLULAR LOCATION comments, those of its isoforms included."""
        if text.count("{") > text.count("}"):
            raise InputError("the location text ends inside an evidence tag: the file looks cut off")
        # A flat file's lines may break after a hyphen.
        comments = TOPIC.split(re.sub(r"(?<=\w)- ", "-", _EVIDENCE.sub("", text)))
        words = len(re.findall(r"\w[\w'/-]*", " ".join(comments)))
        if self._max_words is not None and words > self._max_words:
            self._too_long += 1
            return []
        return self._classify([name for comment in comments for name in _places(comment)])

    def from_names(self, text: str) -> list[str]:
        """The locations in a table's cell. They are classes already, unless the user gave a map."""
        names = list(filter(None, map(tidy, re.split(r"[;|\n]", text))))
        if not "".join(names).isprintable():
            raise InputError(f"the locations {quote(text)} hold an invisible character")
        return self._classify(names) if self._is_custom else names

    def settle(self, proteins: list[Protein]) -> list[Protein]:
        """A whole file's proteins, with one class for the cell membrane of bacteria."""
        if self._is_custom:
            return proteins
        in_file = _membrane_renames(name for protein in proteins for name in protein.locations)
        settled = []
        for protein in proteins:
            # Among eukaryotes, only a protein's own locations can show that it is a bacterium's.
            renames = in_file or (_membrane_renames(protein.locations) if protein.locations[1:] else {})
            self._renamed.update(
                f"{quote(name)} as {quote(renames[name])}" for name in protein.locations if name in renames
            )
            settled.append(_renamed(protein, renames))
        return settled

    def notes(self) -> list[str]:
        notes = [
            f"A bacterium has one cell membrane, so read {what}: {count:,}."
            for what, count in self._renamed.items()
        ]
        if self._too_long:
            notes.append(
                f"Location texts of over {self._max_words} words, which give no location: {self._too_long:,}."
            )
        if self._dropped:
            counts = [f"{quote(name)} ({count:,})" for name, count in self._dropped.most_common()]
            notes.append(
                f"Locations dropped because the location map has no class for them: {examples(counts)}."
            )
        if self._classless:
            notes.append(f"Proteins left with no location by the location map: {self._classless:,}.")
        return notes

    def _classify(self, names: list[str]) -> list[str]:
        classes = []
        for name in dict.fromkeys(names):
            if name not in self._found:
                key = location_key(name)
                known = (self._classes[wider] for wider in _wider_names(key) if wider in self._classes)
                self._found[name] = next(known, self._own_names.get(key, ""))
            if self._found[name]:
                classes.append(self._found[name])
            else:
                self._dropped[name] += 1
        self._classless += bool(names) and not classes
        return classes


def named_as(proteins: Sequence[Protein], known: Iterable[str]) -> list[Protein]:
    """Test proteins, with the cell membrane under the name that it has among the training locations."""
    theirs = _membrane_names(known)
    if len(theirs) != 1:
        return list(proteins)
    ours = _membrane_names(name for protein in proteins for name in protein.locations)
    renames = dict.fromkeys(ours, theirs[0])
    return [_renamed(protein, renames) for protein in proteins]


def _membrane_names(names: Iterable[str]) -> list[str]:
    keys = {_INNER_MEMBRANE, *_CELL_MEMBRANE}
    return [name for name in sorted(set(names)) if location_key(name) in keys]


def _membrane_renames(names: Iterable[str]) -> dict[str, str]:
    """What makes the cell membrane one class, if these locations, with their repeats, are of bacteria."""
    counts = Counter(names)
    membranes = _membrane_names(counts)
    inner = [name for name in membranes if location_key(name) == _INNER_MEMBRANE]
    plain = [name for name in membranes if name not in inner]
    if not (inner and plain):
        return {}

    def total(keys: set[str]) -> int:
        return sum(count for name, count in counts.items() if location_key(name) in keys)

    # Shares, because UniProt's automatic rules give some entries the locations of another kind of organism.
    if 20 * total(_EUKARYOTIC) > total(_GRAM_NEGATIVE | _CELL_MEMBRANE):
        return {}
    kept = inner[0] if 5 * total(_GRAM_NEGATIVE) >= total(_CELL_MEMBRANE) else plain[0]
    return {name: kept for name in membranes if name != kept}


def _renamed(protein: Protein, renames: dict[str, str]) -> Protein:
    if renames.keys().isdisjoint(protein.locations):
        return protein
    names = (renames.get(name, name) for name in protein.locations)
    return replace(protein, locations=tuple(dict.fromkeys(names)))


def _places(comment: str) -> Iterator[str]:
    """The locations of ``[Isoform 2]: Location; topology; side. Location. Note=Free text.``"""
    statements = re.split(r"\bnote=", comment, maxsplit=1, flags=re.IGNORECASE)[0].rpartition(":")[2]
    for statement in statements.split("."):
        if name := " ".join(statement.partition(";")[0].split()):
            yield name


def _wider_names(key: str) -> Iterator[str]:
    """Names that cover a location, narrowest first. For "a, b c": "a, b c", "b c", "a, b", "b", "a"."""
    parts = key[:300].split(", ")
    while parts:
        words = parts.pop().split()
        while words:
            yield ", ".join([*parts, " ".join(words)])
            yield " ".join(words)
            words.pop()
