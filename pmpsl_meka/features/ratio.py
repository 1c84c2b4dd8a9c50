"""The paper's GO encoding."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.datasets import Bools, Floats
from ..core.state import State, numbers
from .encoder import GOEncoder
from .terms import TermTable


@dataclass(eq=False)
class RatioEncoder(GOEncoder):
    """Feature i is the largest N(g, i) / N(g) over a protein's terms g.

    N(g) counts the training proteins that carry g, and N(g, i) those of them in location i.
    :class:`GOEncoder` explains the risk of leaking labels.

    :param leave_own_out: in ``fit_transform``, count without the protein itself. The paper does not.
    :param decimals: the published files have two

    >>> encoder = RatioEncoder().fit([["GO:1"], ["GO:1", "GO:2"]], [[1, 0], [0, 1]])
    >>> encoder.transform([["GO:1"], ["GO:1", "GO:2"], ["GO:3"]]).tolist()
    [[0.5, 0.5], [0.5, 1.0], [0.0, 0.0]]
    """

    leave_own_out: bool = True
    decimals: int = 2

    def _learn(self, table: TermTable, labels: Bools) -> Floats:
        located, carriers = table.matrix.T @ labels.astype(float), table.carriers()[:, np.newaxis]
        self.ratios_ = located / carriers
        if not self.leave_own_out:
            return self._encode(table)
        terms = table.matrix.indices
        return self._largest(
            table, (located[terms] - labels[table.owners()]) / np.maximum(carriers[terms] - 1, 1)
        )

    def _encode(self, table: TermTable) -> Floats:
        return self._largest(table, self._support(table))

    def _support(self, table: TermTable) -> Floats:
        return self.ratios_[table.matrix.indices]

    def _largest(self, table: TermTable, ratios: Floats) -> Floats:
        features = np.zeros((len(table), ratios.shape[1]))
        annotated = table.sizes() > 0
        features[annotated] = np.maximum.reduceat(ratios, table.matrix.indptr[:-1][annotated])
        return features.round(self.decimals)

    def _learned(self) -> dict[str, Any]:
        return {"ratios": self.ratios_}

    def _restore(self, state: State, terms: int, labels: int) -> None:
        self.ratios_ = numbers(state, "ratios", terms, labels)
