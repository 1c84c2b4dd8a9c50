"""The inputs of the linear encoding: which regression reads a protein, and what each of its terms weighs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from ..core.datasets import Bools, Floats, Indices
from .glossary import by_cell, only, sizes, spelled_out, tidy
from .vocabulary import Vocabulary

# The cases, each with a regression of its own. That a curator states "cytoplasm" beside "mitochondrion" says
# much, so STATED reads component terms as they stand. It says nothing in a list that has every ancestor, or
# none. IMPLIED reads those, by what they imply alone, and so gives both forms of a list the same answer.
NO_COMPONENT, IMPLIED, STATED = range(3)

# By case, the length of each part of a row: its other terms, all its components, and its own components.
# So a long list of processes does not drown the components.
_LENGTHS = np.array([[1.1, 0, 0], [0.7, 1.5, 0.7], [0.7, 1.0, 1.5]])
_FEW_TERMS = 3


class Inputs(NamedTuple):
    values: csr_array
    cases: Indices


@dataclass(frozen=True, eq=False)
class TermWeights:
    """A column for each term, stated or implied; then one for each component term, stated or narrowest.

    ``rarity`` is each term's inverse frequency in training, from 0 to 1. ``cases`` counts the cases in use.
    """

    vocabulary: Vocabulary
    rarity: Floats
    cases: int

    @classmethod
    def of(cls, vocabulary: Vocabulary, stated: csr_array) -> "TermWeights":
        implied, rows = stated @ vocabulary.above, stated.shape[0] + 1
        carriers = np.bincount((stated + implied).indices, minlength=stated.shape[1])
        found = np.bincount(_cases(vocabulary, stated, implied), minlength=STATED + 1)
        # What a stated ancestor means can be learned only from a file that states some.
        last = STATED if 2 * found[STATED] > found[IMPLIED] else IMPLIED if found[IMPLIED] else NO_COMPONENT
        return cls(vocabulary, np.log(rows / carriers) / np.log(rows), last + 1)

    @property
    def width(self) -> int:
        return len(self.rarity) + int(self.vocabulary.component.sum())

    def inputs(self, stated: csr_array) -> Inputs:
        """The rows, each weighted for its own case."""
        cells, cases = self._cells(stated)
        return Inputs(self._weighted(cells, cases, cases == STATED), cases)

    def lessons(self, stated: csr_array) -> tuple[list[csr_array], Indices]:
        """For each case, all training rows as they would be if they were of that case; and each one's own."""
        cells, own = self._cells(stated)
        return [
            self._weighted(
                cells, case * (stated @ self.vocabulary.component), (own == STATED) & (case == STATED)
            )
            for case in range(self.cases)
        ], own

    def few_terms(self, stated: csr_array, seed: int) -> csr_array:
        """Each row with just a few of its narrowest terms, as InterProScan would annotate a new protein."""
        narrowest = tidy(stated > stated @ self.vocabulary.above)
        draws = np.random.RandomState(seed).random_sample(narrowest.nnz)
        return only(narrowest, draws * by_cell(narrowest, sizes(narrowest)).clip(2 * _FEW_TERMS) < _FEW_TERMS)

    def _cells(self, stated: csr_array) -> tuple[csr_array, Indices]:
        """Each row's columns and its case. A cell is 2 if it counts only where terms are read as stated."""
        implied, component = tidy(stated @ self.vocabulary.above), self.vocabulary.component
        own = stated[:, component].astype(np.int8)
        cells = hstack([stated + implied, own + own.multiply(implied[:, component])], format="csr")
        return tidy(cells), np.minimum(_cases(self.vocabulary, stated, implied), self.cases - 1)

    def _weighted(self, cells: csr_array, cases: Indices, as_stated: Bools) -> csr_array:
        """Each part of a row brought to its length. One of less than a whole term's weight stays shorter."""
        component, lengths = self.vocabulary.component, _LENGTHS[cases]
        parts = np.r_[component, np.full(component.sum(), 2)][cells.indices]
        values = np.r_[np.where(component, 1, self.rarity), np.ones(component.sum())][cells.indices]
        values[by_cell(cells, cases == NO_COMPONENT)] = 1
        values[(cells.data > 1) & by_cell(cells, ~as_stated)] = 0
        parts += by_cell(cells, np.arange(0, lengths.size, 3))
        squares = np.bincount(parts, values**2, lengths.size)
        values *= (lengths.ravel() / np.sqrt(np.maximum(squares, 1)))[parts]
        weighted = csr_array((values, cells.indices.copy(), cells.indptr.copy()), shape=cells.shape)
        weighted.eliminate_zeros()
        return weighted


@dataclass(frozen=True, eq=False)
class FirstWeights:
    """As models of format version 1 were trained: a column for each stated term, and no ancestors."""

    vocabulary: Vocabulary

    def inputs(self, stated: csr_array) -> Inputs:
        component, with_component = (
            self.vocabulary.component[stated.indices],
            stated @ self.vocabulary.component,
        )
        others = np.maximum(sizes(only(stated, ~component)), 1)
        scale = np.where(with_component, 0.7 / np.sqrt(others), others**-0.25)
        values = np.where(component, 1.0, by_cell(stated, scale))
        matrix = csr_array((values, stated.indices, stated.indptr), shape=stated.shape)
        return Inputs(matrix, with_component.astype(np.intp))


def _cases(vocabulary: Vocabulary, stated: csr_array, implied: csr_array) -> Indices:
    selective = (sizes(stated.multiply(implied)) > 0) & ~spelled_out(stated, implied)
    return np.where(stated @ vocabulary.component, np.where(selective, STATED, IMPLIED), NO_COMPONENT)
