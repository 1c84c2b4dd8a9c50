"""The Gene Ontology as plain data, and the release of it that comes with the package."""

import gzip
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

#: The top term of each aspect. An annotation to one says that nothing is known.
ROOTS = frozenset({"GO:0008150", "GO:0003674", "GO:0005575"})
SHIPPED_TABLE = Path(__file__).with_name("gene_ontology.txt.gz")


class Term(NamedTuple):
    """A GO term. ``parents`` are its ``is_a`` parents and ``wholes`` what it is ``part_of``."""

    name: str
    aspect: str
    parents: tuple[str, ...] = ()
    wholes: tuple[str, ...] = ()
    exact_synonyms: tuple[str, ...] = ()


@dataclass
class Ontology:
    """The current terms by id, and what became of the other ids.

    ``successors`` maps an alternative id to its main id, and an obsolete id to its ``replaced_by`` terms,
    which may be none. ``obsolete`` has the names and aspects of the obsolete ids.
    """

    terms: Mapping[str, Term]
    successors: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    obsolete: Mapping[str, Term] = field(default_factory=dict)

    def current(self, term: str) -> list[str]:
        """The current terms that an id stands for, through any chain of replacements."""
        met = [term]
        for name in met:
            if name not in self.terms:
                met += [successor for successor in self.successors.get(name, ()) if successor not in met]
        return [name for name in met if name in self.terms]

    def describe(self, term: str) -> Term | None:
        """The entry of an id, or that of the first current term that it stands for."""
        if found := self.terms.get(term):
            return found
        current = self.current(term)
        return self.terms[current[0]] if current else self.obsolete.get(term)

    def is_root(self, term: str) -> bool:
        """Whether this is a root, or an old id of one, such as that of "cellular component unknown"."""
        return term in ROOTS or (term in self.successors and not ROOTS.isdisjoint(self.current(term)))

    def ancestors(self, term: str, *, part_of: bool = False) -> set[str]:
        """Every term above ``term``, through all of its parents."""
        found: set[str] = set()
        waiting = [term]
        while waiting:
            if (current := self.terms.get(waiting.pop())) is not None:
                new = set(current.parents + current.wholes if part_of else current.parents) - found
                found |= new
                waiting.extend(new)
        return found


class _Rows(Mapping[str, Term]):
    """Terms that are parsed when asked for, since most commands need few of the 44,000."""

    def __init__(self, rows: dict[str, str]) -> None:
        self._rows = rows

    def __getitem__(self, term: str) -> Term:
        aspect, parents, wholes, name = self._rows[term].split("\t")
        return Term(name, aspect, tuple(parents.split()), tuple(wholes.split()))

    def __contains__(self, term: object) -> bool:
        return term in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)


@cache
def shipped_ontology() -> Ontology:
    """The ontology that is used when none is given. It has no synonyms. ``scripts/go_table.py`` writes it."""
    _credit, *parts = gzip.decompress(SHIPPED_TABLE.read_bytes()).decode().split("\n\n")
    terms, obsolete, successors = ({row[:10]: row[11:] for row in part.split("\n")} for part in parts)
    return Ontology(
        _Rows(terms), {old: tuple(new.split()) for old, new in successors.items()}, _Rows(obsolete)
    )
