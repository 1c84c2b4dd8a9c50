"""Which GO terms each protein has, as a sparse table."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, count

import numpy as np
from scipy.sparse import csr_array

from ..core.datasets import Bools, Indices
from ..core.errors import InputError
from ..core.ontology import Ontology, shipped_ontology
from ..core.proteins import Annotation, Protein
from .annotations import says_nothing
from .glossary import Glossary, only, tidy


@dataclass(frozen=True, eq=False)
class TermTable:
    """A 0/1 array of the shape (proteins, terms of the glossary), with ids as written. Indexing selects rows.

    Proteins that have one sequence have one number in ``twins``.
    """

    matrix: csr_array
    glossary: Glossary
    twins: Indices

    @classmethod
    def of(cls, X: object, ontology: Ontology | None = None) -> "TermTable":
        """``X`` itself, or the table of a list of proteins, each a :class:`Protein` or a list of GO ids.

        Roots and ND rows are left out. ``ontology`` is None for the shipped one.
        """
        if isinstance(X, TermTable):
            return X
        if not isinstance(X, Iterable):
            raise InputError(f"give a list of proteins, not {str(X)[:40]!r}")
        proteins = list(X)
        rows = [_annotations(protein) for protein in proteins]
        starts = np.array([0, *accumulate(map(len, rows))], dtype=np.int32)
        distinct, known = defaultdict[Annotation, int](count().__next__), ontology or shipped_ontology()
        numbers = np.fromiter(map(distinct.__getitem__, chain.from_iterable(rows)), np.int32, starts[-1])
        telling = sorted(annotation for annotation in distinct if not says_nothing(annotation, known))
        glossary = Glossary.of({term: aspect for term, aspect, _ in telling}, ontology)
        column = dict.fromkeys(distinct, -1) | {each: glossary.column[each.term] for each in telling}
        columns = np.fromiter(column.values(), np.int32)[numbers]
        cells = csr_array((columns >= 0, columns.clip(0), starts), shape=(len(rows), len(glossary.terms)))
        first = dict[str | int, int]()
        twins = [first.setdefault(getattr(p, "sequence", "") or row, row) for row, p in enumerate(proteins)]
        return cls(tidy(only(cells, cells.data)), glossary, np.array(twins, dtype=np.intp))

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def __getitem__(self, rows: Indices | Bools | slice) -> "TermTable":
        return TermTable(self.matrix[rows], self.glossary, self.twins[rows])

    def has_component(self) -> Bools:
        return self.matrix @ self.glossary.component

    def without_component(self) -> "TermTable":
        """The same proteins as they would be with no cellular-component terms."""
        # An obsolete function may have a component among its successors.
        component = self.glossary.component | (self.glossary.current @ self.glossary.component)
        return replace(self, matrix=only(self.matrix, ~component[self.matrix.indices]))


def _annotations(row: object) -> Sequence[Annotation]:
    if isinstance(row, Protein):
        return row.annotations
    if not isinstance(row, str) and isinstance(row, Iterable):
        annotations = [Annotation(item) if isinstance(item, str) else item for item in row]
        if all(isinstance(item, Annotation) for item in annotations):
            return annotations
    raise InputError(f"each protein must be a Protein or a list of GO ids, not {str(row)[:40]!r}")
