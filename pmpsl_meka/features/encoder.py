"""What the GO encodings share."""

from abc import abstractmethod
from functools import lru_cache
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from ..core.datasets import Bools, Floats, Indices, Rows, as_labels
from ..core.results import WITHOUT_COMPONENT
from ..core.state import State, numbers
from .evidence import Context, Evidence, Reasons, Remark
from .glossary import Glossary, by_cell, sizes, tidy
from .terms import TermTable
from .vocabulary import Vocabulary

WITH_COMPONENT = "with component terms"

_REASONS = 3
_REMARKS = (
    Remark(excuse="no GO terms"),
    Remark(excuse="none of its GO terms is known to the model"),
    Remark("GO terms", WITHOUT_COMPONENT),
    Remark("GO terms", WITH_COMPONENT),
)


class GOEncoder(Evidence):
    """Turns a protein's GO terms into one number for each location.

    ``X`` is a list of proteins, each a :class:`Protein` or a list of GO ids, and ``y`` their 0/1 labels of
    the shape (proteins, locations). Roots and ND rows count for nothing. After a fit, ``vocabulary_`` holds
    the terms that it knows, and ``shares_`` each location's share of the training proteins.
    """

    reads: ClassVar[tuple[str, ...]] = ("annotations",)

    def prepare(self, X: object, context: Context | None = None) -> TermTable:
        return TermTable.of(X, context.ontology if context else None)

    def supported(self, X: object) -> Bools:
        _, cells, strengths = self._strengths(self.prepare(X))
        return cells @ (strengths > 0)

    def explain(self, X: object, called: Bools) -> Reasons:
        """For each protein and called label index, those of its terms that alone speak most for it."""
        table = self.prepare(X)
        used, cells, strengths = self._strengths(table)
        captions = [self._caption(table.glossary, position) for position in used.tolist()]
        reasons: Reasons = [{} for _ in range(len(table))]
        for label, chosen in enumerate(np.transpose(called)):
            rows = np.flatnonzero(chosen)
            for row in rows.tolist():
                reasons[row][label] = []
            owners, terms = _strongest(cells[rows], strengths[:, label])
            for row, term in zip(rows[owners].tolist(), terms.tolist(), strict=True):
                if captions[term] not in reasons[row][label]:  # a protein may have an old id and the new one
                    reasons[row][label].append(captions[term])
        return reasons

    def remarks(self, X: object) -> list[Remark]:
        self.require_fitted()
        table = self.prepare(X)
        meanings = self.vocabulary_.meanings(table.glossary)
        known = sizes(meanings) > 0
        component = (known & table.glossary.component) | (meanings @ self.vocabulary_.component)
        steps = sizes(table.matrix) > 0, table.matrix @ known, table.matrix @ component
        return [_REMARKS[reached] for reached in np.sum(steps, axis=0).tolist()]

    def views(self, rows: Rows) -> dict[str, Rows]:
        table = self.prepare(rows)
        return {WITHOUT_COMPONENT: table.without_component()} if table.has_component().any() else {}

    def to_state(self) -> State:
        self.require_fitted()
        return {**self.vocabulary_.to_state(), "shares": self.shares_, **self._learned()}

    def restore(self, state: State, labels: int) -> Self:
        """Take on the fit that :meth:`to_state` described, in this format version or the first."""
        self.vocabulary_ = Vocabulary.from_state(state)
        self.shares_ = numbers(state, "shares", labels) if "literal" in state else np.zeros(labels)
        self._restore(state, labels)
        return self

    def _start_fit(self, table: TermTable, y: object, vocabulary: Vocabulary) -> tuple[csr_array, Bools]:
        labels = as_labels(y, len(table))
        self.vocabulary_, self.shares_ = vocabulary, labels.mean(axis=0)
        return vocabulary.read(table), labels

    def _strengths(self, table: TermTable) -> tuple[Indices, csr_array, Floats]:
        """The glossary's terms in use, the table of just those, and what each says for each location."""
        self.require_fitted()
        return self._strengths_by(self.vocabulary_, table)

    @lru_cache(maxsize=1)  # noqa: B019 (a call needs them twice, and each fit has a new vocabulary)
    def _strengths_by(self, vocabulary: Vocabulary, table: TermTable) -> tuple[Indices, csr_array, Floats]:
        used = np.flatnonzero(np.bincount(table.matrix.indices))
        alone = tidy(vocabulary.meanings(table.glossary)[used])
        return used, table.matrix[:, used], self._support(alone) * (sizes(alone) > 0)[:, np.newaxis]

    def _caption(self, glossary: Glossary, position: int) -> str:
        """The name and id of a term. An old id that is not the model's own gives way to its successor."""
        vocabulary, term, current = self.vocabulary_, glossary.terms[position], glossary.current
        if term not in vocabulary.column:
            newer = current.indices[current.indptr[position] : current.indptr[position + 1]]
            term = (*vocabulary.successors.get(term, ()), *(glossary.terms[at] for at in newer), term)[0]
        names = (each.names[each.column[term]] for each in (glossary, vocabulary) if term in each.column)
        name = next(filter(None, names), "")
        return f"{name} ({term})" if name else term

    @abstractmethod
    def _support(self, stated: csr_array) -> Floats:
        """How strongly each row speaks for each location: 0 where it says no more than the prior."""

    @abstractmethod
    def _learned(self) -> State: ...

    @abstractmethod
    def _restore(self, state: State, labels: int) -> None: ...


def _strongest(cells: csr_array, strengths: Floats) -> tuple[Indices, Indices]:
    """The row and column of each row's few strongest cells above 0, the strongest first."""
    owners = by_cell(cells, np.arange(cells.shape[0]))
    terms = cells.indices[np.lexsort((cells.indices, -strengths[cells.indices], owners))]
    kept = (np.arange(len(terms)) - cells.indptr[owners] < _REASONS) & (strengths[terms] > 0)
    return owners[kept], terms[kept]
