"""The Gene Ontology as plain data."""

from dataclasses import dataclass, field
from typing import NamedTuple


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
    which may be none.
    """

    terms: dict[str, Term]
    successors: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def current(self, term: str) -> list[str]:
        """The current terms that an id stands for, through any chain of replacements."""
        met = [term]
        for name in met:
            if name not in self.terms:
                met += [successor for successor in self.successors.get(name, ()) if successor not in met]
        return [name for name in met if name in self.terms]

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
