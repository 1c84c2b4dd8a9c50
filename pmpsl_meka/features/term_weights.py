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

# By case, the length of each part of a row, so that a long list of processes does not drown the components.
_ALL_COMPONENTS = np.array([0, 1.5, 1.0])
_OWN_COMPONENTS = np.array([0, 0.7, 1.5])
_OTHER_TERMS = np.array([1.1, 0.7, 0.7])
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
        implied = stated @ self.vocabulary.above
        cases = np.minimum(_cases(self.vocabulary, stated, implied), self.cases - 1)
        return Inputs(self._weighted(stated, implied, cases, cases == STATED), cases)

    def lessons(self, stated: csr_array) -> list[csr_array]:
        """For each case, all training rows as they would be if they were of that case."""
        implied, component = stated @ self.vocabulary.above, self.vocabulary.component
        own = _cases(self.vocabulary, stated, implied)
        return [
            self._weighted(stated, implied, case * (stated @ component), (own == STATED) & (case == STATED))
            for case in range(self.cases)
        ]

    def few_terms(self, stated: csr_array, seed: int) -> csr_array:
        """Each row with just a few of its narrowest terms, as InterProScan would annotate a new protein."""
        narrowest = tidy(stated > stated @ self.vocabulary.above)
        draws = np.random.RandomState(seed).random_sample(narrowest.nnz)
        return only(narrowest, draws * by_cell(narrowest, sizes(narrowest)).clip(2 * _FEW_TERMS) < _FEW_TERMS)

    def _weighted(self, stated: csr_array, implied: csr_array, cases: Indices, as_stated: Bools) -> csr_array:
        component, everything = self.vocabulary.component, tidy(stated + implied)
        own = tidy((stated > only(implied, by_cell(implied, ~as_stated)))[:, component])
        others = only(everything, ~component[everything.indices]).astype(float)
        others.data[:] = np.where(by_cell(others, cases != NO_COMPONENT), self.rarity[others.indices], 1)
        others = _scaled(others, _OTHER_TERMS[cases])
        components = _scaled(only(everything, component[everything.indices]), _ALL_COMPONENTS[cases])
        return hstack([others + components, _scaled(own, _OWN_COMPONENTS[cases])], format="csr")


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


def _scaled(part: csr_array, length: Floats) -> csr_array:
    """Each row brought to its length. One of less than a whole term's weight stays shorter."""
    part = part.astype(float)
    squares = np.bincount(by_cell(part, np.arange(part.shape[0])), part.data**2, part.shape[0])
    part.data *= by_cell(part, length / np.sqrt(np.maximum(squares, 1)))
    return part
