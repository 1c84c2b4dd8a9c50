"""Which GO terms each protein has, as a sparse table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from ..core.datasets import Bools, Indices
from ..core.errors import InputError
from ..core.proteins import COMPONENT, Annotation, Protein


@dataclass(frozen=True, eq=False)
class TermTable:
    """A 0/1 CSR array of the shape (proteins, terms). Indexing selects proteins.

    ``terms`` are sorted, and ``component`` marks those known to be cellular components.
    """

    matrix: Any
    terms: tuple[str, ...]
    component: Bools

    @classmethod
    def of(cls, X: Any) -> "TermTable":
        """``X`` itself, or the table of a list of proteins, each a :class:`Protein` or a list of GO ids."""
        if isinstance(X, TermTable):
            return X
        rows = [_annotations(row) for row in X]
        cells = [annotation.term for row in rows for annotation in row]
        components = {annotation.term for row in rows for annotation in row if annotation.aspect == COMPONENT}
        terms = tuple(sorted(set(cells)))
        column = {term: position for position, term in enumerate(terms)}
        columns = np.fromiter(map(column.__getitem__, cells), np.int32, len(cells))
        starts = np.array([0, *accumulate(map(len, rows))], dtype=np.int32)
        matrix = csr_array((np.ones(len(cells)), columns, starts), shape=(len(rows), len(terms)))
        matrix.sum_duplicates()
        matrix.data[:] = 1  # a term may come with several evidence codes
        return cls(matrix, terms, np.array([term in components for term in terms], dtype=bool))

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def __getitem__(self, rows: Any) -> "TermTable":
        return replace(self, matrix=self.matrix[rows])

    def sizes(self) -> Indices:
        """The number of terms of each protein."""
        return np.diff(self.matrix.indptr)

    def owners(self) -> Indices:
        """The protein of each stored cell."""
        return np.repeat(np.arange(len(self)), self.sizes())

    def carriers(self) -> Indices:
        """The number of proteins of each term."""
        return np.bincount(self.matrix.indices, minlength=len(self.terms))

    def has_component(self) -> Bools:
        return self.matrix @ self.component.astype(float) > 0

    def without_component(self) -> "TermTable":
        """The same proteins as they would be with no cellular-component terms."""
        return self._renumbered(
            np.where(self.component, -1, np.arange(len(self.terms))), self.terms, self.component
        )

    def then_without_component(self) -> "TermTable":
        """These proteins, and after them the same again with no cellular-component terms."""
        return replace(self, matrix=vstack([self.matrix, self.without_component().matrix], format="csr"))

    def vocabulary(self) -> "TermTable":
        """An empty table of just the terms that some protein here has."""
        used = np.flatnonzero(self.carriers())
        return TermTable.empty([self.terms[position] for position in used.tolist()], self.component[used])

    @classmethod
    def empty(cls, terms: Sequence[str], component: Bools) -> "TermTable":
        return cls(csr_array((0, len(terms))), tuple(terms), component)

    def within(self, vocabulary: "TermTable") -> "TermTable":
        """These proteins with the terms and aspects of ``vocabulary``, less the terms that it lacks."""
        column = {term: position for position, term in enumerate(vocabulary.terms)}
        moves = np.array([column.get(term, -1) for term in self.terms], dtype=np.intp)
        return self._renumbered(moves, vocabulary.terms, vocabulary.component)

    def _renumbered(self, moves: Indices, terms: tuple[str, ...], component: Bools) -> "TermTable":
        columns = moves[self.matrix.indices].astype(np.int32)
        starts = np.concatenate([[0], np.cumsum(columns >= 0)]).astype(np.int32)[self.matrix.indptr]
        kept = columns[columns >= 0]
        return TermTable(
            csr_array((np.ones(len(kept)), kept, starts), shape=(len(self), len(terms))), terms, component
        )


def _annotations(row: Protein | Iterable[Annotation | str]) -> Sequence[Annotation]:
    if isinstance(row, Protein):
        return row.annotations
    if not isinstance(row, str) and isinstance(row, Iterable):
        annotations = [Annotation(item) if isinstance(item, str) else item for item in row]
        if all(isinstance(item, Annotation) for item in annotations):
            return annotations
    raise InputError(f"each protein must be a Protein or a list of GO ids, not {str(row)[:40]!r}")
