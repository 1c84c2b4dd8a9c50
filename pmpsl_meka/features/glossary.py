"""The part of the ontology that some proteins need, as sparse arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain

import numpy as np
from scipy.sparse import csr_array

from ..core.datasets import Bools
from ..core.ontology import ROOTS, Ontology, Term, shipped_ontology
from ..core.proteins import COMPONENT

# Curated lists state about a tenth of the terms that they imply, and eggNOG-mapper's nearly all.
_SPELLED_OUT = 0.5


@dataclass(frozen=True, eq=False)
class TermList:
    """Sorted GO ids. ``above`` is a 0/1 array of the shape (terms, terms), whose rows mark ancestors."""

    terms: tuple[str, ...]
    names: tuple[str, ...]
    component: Bools
    above: csr_array

    @cached_property
    def column(self) -> dict[str, int]:
        return {term: position for position, term in enumerate(self.terms)}


@dataclass(frozen=True, eq=False)
class Glossary(TermList):
    """Some ids, the current terms that they stand for, the ancestors of those, and the old ids of all these.

    Ancestors are by ``is_a`` and ``part_of`` within one aspect, less the roots. A row of ``current`` marks
    what an id stands for: itself, unless it was replaced. ``shipped`` tells which ontology said so.
    """

    current: csr_array
    shipped: bool

    @classmethod
    def of(cls, aspects: Mapping[str, str], given: Ontology | None) -> "Glossary":
        """``aspects`` has the ids, each with the aspect that holds if the ontology does not know it."""
        ontology = given or shipped_ontology()
        replaced = {old: new for old in ontology.successors if (new := ontology.current(old))}
        entries, waiting = dict[str, Term](), list(aspects)
        while waiting:
            if (term := waiting.pop()) not in entries and term not in ROOTS:
                entry = entries[term] = ontology.describe(term) or Term("", "")
                waiting += replaced.get(term) or entry.parents + entry.wholes
        for old, new in replaced.items():
            if heir := next((term for term in new if term in entries), None):
                entries.setdefault(old, entries[heir])
        terms = tuple(sorted(entries))
        column = {term: position for position, term in enumerate(terms)}

        def parents(entry: Term) -> list[str]:
            return [
                t for t in entry.parents + entry.wholes if t in entries and entries[t].aspect == entry.aspect
            ]

        return cls(
            terms,
            tuple(entries[term].name for term in terms),
            np.array(
                [(entries[term].aspect or aspects.get(term)) == COMPONENT for term in terms], dtype=bool
            ),
            _ancestors(marks([() if t in replaced else parents(entries[t]) for t in terms], column)),
            marks([[new for new in replaced.get(term, [term]) if new in column] for term in terms], column),
            given is None,
        )


def marks(rows: Sequence[Sequence[str]], column: Mapping[str, int]) -> csr_array:
    """A 0/1 array with a row for each list of ids."""
    starts = np.array([0, *accumulate(map(len, rows))], dtype=np.int32)
    columns = np.fromiter(map(column.__getitem__, chain.from_iterable(rows)), np.int32, starts[-1])
    return tidy(
        csr_array((np.ones(len(columns), dtype=bool), columns, starts), shape=(len(rows), len(column)))
    )


def tidy(matrix: csr_array) -> csr_array:
    """With each row's cells in order and once, so that sums over a row never depend on how it was made."""
    matrix.sum_duplicates()
    return matrix


def only(matrix: csr_array, cells: Bools) -> csr_array:
    """``matrix`` with just these of its stored cells."""
    starts = np.concatenate([[0], np.cumsum(cells)]).astype(matrix.indptr.dtype)[matrix.indptr]
    return csr_array((matrix.data[cells], matrix.indices[cells], starts), shape=matrix.shape)


def by_cell(matrix: csr_array, of_rows: np.ndarray) -> np.ndarray:
    """Each row's value, once for each of its stored cells."""
    return np.repeat(of_rows, sizes(matrix), axis=0)


def sizes(matrix: csr_array) -> np.ndarray:
    """The number of stored cells in each row."""
    return np.diff(matrix.indptr)


def spelled_out(stated: csr_array, implied: csr_array) -> Bools:
    """The rows that list their terms' ancestors as a matter of course, by this ontology or a like one."""
    return sizes(stated.multiply(implied)) > _SPELLED_OUT * sizes(implied)


def _ancestors(parents: csr_array) -> csr_array:
    above, found = parents, -1
    while above.nnz > found:
        above, found = above + above @ above, above.nnz
    # A faulty ontology may have a cycle, whose terms would each imply all the others.
    return tidy(above > above.T)
