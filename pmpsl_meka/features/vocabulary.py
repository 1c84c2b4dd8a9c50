"""The GO terms that a model knows, and how it reads the terms of any protein through them."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, pairwise

import numpy as np
from scipy.sparse import csr_array

from ..core.errors import InputError
from ..core.state import State, numbers, require, strings
from .glossary import Glossary, TermList, by_cell, marks, only, sizes, tidy
from .terms import TermTable

# Cellular anatomical entity, cell and cell part: every location is one, so they say no more than the root.
_VAGUE = ("GO:0110165", "GO:0005623", "GO:0044464")


@dataclass(frozen=True, eq=False)
class Vocabulary(TermList):
    """It keeps its terms' names, ancestors and old ids, so it reads them alike under any later ontology.

    ``successors`` maps old ids to its terms. A ``literal`` one holds ids as they were written and makes
    nothing of ancestors, as the paper and models of format version 1 do. A ``wary`` one takes the word of
    ancestors only for component terms: an unseen process or function says too little by them.
    """

    successors: dict[str, tuple[str, ...]]
    literal: bool
    wary: bool = False

    @classmethod
    def of(cls, table: TermTable, *, literal: bool = False, ancestors: bool = False) -> "Vocabulary":
        """The terms that some protein here has, and with ``ancestors`` those above them."""
        glossary = table.glossary
        used = np.bincount(table.matrix.indices, minlength=len(glossary.terms)) > 0
        if not literal:
            used = used @ glossary.current
            if ancestors:
                used |= used @ glossary.above
            used[[glossary.column[term] for term in _VAGUE if term in glossary.column]] = False
        if not used.any():
            raise InputError("no training protein has a GO term")
        terms, current = tuple(compress(glossary.terms, used.tolist())), glossary.current[:, used]
        starts, columns = current.indptr.tolist(), current.indices.tolist()
        successors = {
            glossary.terms[old]: tuple(terms[new] for new in columns[starts[old] : starts[old + 1]])
            for old in np.flatnonzero(~used & (sizes(current) > 0)).tolist()
        }
        names = tuple(compress(glossary.names, used.tolist()))
        above = glossary.above[used][:, used]
        return cls(terms, names, glossary.component[used], above, successors, literal, wary=not ancestors)

    def read(self, table: TermTable) -> csr_array:
        """The proteins as a 0/1 array of the shape (proteins, terms of this vocabulary)."""
        return tidy(table.matrix @ self.meanings(table.glossary))

    @lru_cache(maxsize=4)  # noqa: B019 (every block of a query has the same glossary)
    def meanings(self, glossary: Glossary) -> csr_array:
        """For each term of the glossary, those here that it counts as.

        That is itself, or else its newer or older id, or else its nearest ancestors.
        """
        column, successors = self.column, self.successors
        own = (((term,) if term in column else ()) + successors.get(term, ()) for term in glossary.terms)
        same = marks(list(own), column)
        if self.literal and glossary.shipped:
            return same
        found = _or_else(same, glossary.current @ same)
        if self.literal:
            return found
        found = _or_else(found, glossary.current @ (glossary.current.T @ same).tocsr())
        heirs = (sizes(found) == 0) & (glossary.component | (not self.wary))
        inherited = only(glossary.current, by_cell(glossary.current, heirs)) @ glossary.above @ same
        return found + (inherited > inherited @ self.above)

    def to_state(self) -> State:
        return {
            "terms": list(self.terms),
            "component": self.component,
            "term_names": dict(zip(self.terms, self.names, strict=True)),
            "successors": {old: list(new) for old, new in self.successors.items()},
            "literal": self.literal,
            **({"wary": True} if self.wary else {}),
            "ancestor_counts": sizes(self.above),
            "ancestors": self.above.indices,
        }

    @classmethod
    def from_state(cls, state: State) -> "Vocabulary":
        terms = strings(state.get("terms"), "terms")
        require(all(before < after for before, after in pairwise(terms)), "terms")
        for part in ("term_names", "successors"):
            require(isinstance(state.get(part), dict), part)
        names = strings([state["term_names"].get(term, "") for term in terms], "term_names")
        successors = {old: strings(new, "successors") for old, new in state["successors"].items()}
        require(set().union(*successors.values()) <= set(terms), "successors")
        component, shape = numbers(state, "component", len(terms)) > 0, (len(terms), len(terms))
        if "literal" not in state:  # format version 1
            return cls(terms, names, component, csr_array(shape, dtype=bool), successors, True)
        literal, wary = state["literal"], state.get("wary", False)
        require(isinstance(literal, bool) and isinstance(wary, bool), "literal")
        counts, columns = (_positions(state, part, len(terms)) for part in ("ancestor_counts", "ancestors"))
        require(len(counts) == len(terms) and counts.sum() == len(columns), "ancestors")
        above = csr_array(
            (np.ones(len(columns), dtype=bool), columns, np.r_[0, counts.cumsum()]), shape=shape
        )
        return cls(terms, names, component, above, successors, literal, wary)


def _or_else(first: csr_array, second: csr_array) -> csr_array:
    """The rows of ``first``, with the empty ones taken from ``second``."""
    return first + only(second, by_cell(second, sizes(first) == 0))


def _positions(state: State, part: str, limit: int) -> np.ndarray:
    value = state.get(part)
    require(isinstance(value, np.ndarray) and value.dtype.kind == "i" and value.ndim == 1, part)
    found = np.asarray(value)
    require(bool(((found >= 0) & (found < limit)).all()), part)
    return found
