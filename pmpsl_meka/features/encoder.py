"""What the GO encodings share."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np

from ..core.datasets import Bools, Floats, as_labels
from ..core.errors import InputError
from ..core.estimator import Estimator
from ..core.state import State, numbers, require, strings
from .terms import TermTable


class GOEncoder(Estimator, ABC):
    """Turns a protein's GO terms into one number for each location.

    An encoder learns from labels, so fitting it on proteins that are later tested leaks their locations.
    For the same reason ``fit_transform(X, Y)`` is not ``fit(X, Y).transform(X)``: it encodes each training
    protein without its own label, so that training features look like those of a new protein.

    ``X`` is a list of proteins, each a :class:`Protein` or a list of GO ids, and ``Y`` their 0/1 labels of
    the shape (proteins, locations). After a fit, ``vocabulary_`` holds the training proteins' terms; other
    terms add nothing.
    """

    def fit(self, X: Any, Y: Any) -> Self:
        self.fit_transform(X, Y)
        return self

    def fit_transform(self, X: Any, Y: Any) -> Floats:
        table = TermTable.of(X)
        labels = as_labels(Y, len(table))
        self.vocabulary_ = table.vocabulary()
        if not self.vocabulary_.terms:
            raise InputError("no training protein has a GO term")
        return self._learn(table.within(self.vocabulary_), labels)

    def transform(self, X: Any) -> Floats:
        """Features of the shape (proteins, locations). No protein's depend on the others."""
        return self._encode(self.known_terms(X))

    def known_terms(self, X: Any) -> TermTable:
        self.require_fitted()
        return TermTable.of(X).within(self.vocabulary_)

    def probabilities(self, X: Any) -> Floats | None:
        """Each location's chance, from an encoder that estimates it."""
        return None

    def explain(self, X: Any, predicted: Bools, top: int = 3) -> list[dict[int, list[str]]]:
        """For each protein and predicted label index, the GO terms that speak most for it."""
        table = self.known_terms(X)
        starts, columns, support = table.matrix.indptr, table.matrix.indices, self._support(table)
        reasons: list[dict[int, list[str]]] = [{} for _ in range(len(table))]
        for row, label in np.argwhere(predicted).tolist():
            gains = support[starts[row] : starts[row + 1], label]
            best = np.argsort(-gains, kind="stable")[:top]
            reasons[row][label] = [
                table.terms[c] for c in columns[starts[row] + best[gains[best] > 0]].tolist()
            ]
        return reasons

    def to_state(self) -> dict[str, Any]:
        self.require_fitted()
        return {
            "terms": list(self.vocabulary_.terms),
            "component": self.vocabulary_.component,
            **self._learned(),
        }

    def restore(self, state: State, labels: int) -> Self:
        """Take on the fit that :meth:`to_state` described."""
        terms = strings(state.get("terms"), "terms")
        require(list(terms) == sorted(set(terms)), "terms")
        self.vocabulary_ = TermTable.empty(terms, numbers(state, "component", len(terms)) > 0)
        self._restore(state, len(terms), labels)
        return self

    @abstractmethod
    def _learn(self, table: TermTable, labels: Bools) -> Floats:
        """Fit, and return the training proteins' features."""

    @abstractmethod
    def _encode(self, table: TermTable) -> Floats: ...

    @abstractmethod
    def _support(self, table: TermTable) -> Floats:
        """For each stored cell of the table, how much that term speaks for each location."""

    @abstractmethod
    def _learned(self) -> dict[str, Any]: ...

    @abstractmethod
    def _restore(self, state: State, terms: int, labels: int) -> None: ...
