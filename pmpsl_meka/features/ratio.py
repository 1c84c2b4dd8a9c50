"""The paper's GO encoding."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..core.datasets import Floats
from ..core.state import State, numbers
from .encoder import GOEncoder
from .glossary import by_cell, sizes
from .vocabulary import Vocabulary


@dataclass(eq=False, repr=False)
class RatioEncoder(GOEncoder):
    """Feature i is the largest N(g, i) / N(g) over a protein's terms g.

    N(g) counts the training proteins that carry g, and N(g, i) those of them in location i.
    :class:`Evidence` explains the risk of leaking labels.

    :param leave_own_out: in ``fit_transform``, count without the protein itself. An old id then counts as its
        successor, and an unseen component term as its nearest known ancestors. The paper does none of this.
    :param decimals: the published files have two

    >>> encoder = RatioEncoder().fit([["GO:1"], ["GO:1", "GO:2"]], [[1, 0], [0, 1]])
    >>> encoder.transform([["GO:1"], ["GO:1", "GO:2"], ["GO:3"]]).tolist()
    [[0.5, 0.5], [0.5, 1.0], [0.0, 0.0]]
    """

    leave_own_out: bool = True
    decimals: int = 2

    def fit_transform(self, X: object, y: object) -> Floats:
        table = self.prepare(X)
        stated, labels = self._start_fit(table, y, Vocabulary.of(table, literal=not self.leave_own_out))
        located, carriers = stated.T @ labels.astype(float), np.bincount(stated.indices)
        self.ratios_ = located / carriers[:, np.newaxis]
        if not self.leave_own_out:
            return self._encode(stated)
        others = np.maximum(carriers[stated.indices] - 1, 1)
        pairs = zip(located.T, labels.T, strict=True)
        return self._largest(
            stated, ((n[stated.indices] - by_cell(stated, own)) / others for n, own in pairs)
        )

    def transform(self, X: object) -> Floats:
        self.require_fitted()
        return self._encode(self.vocabulary_.read(self.prepare(X)))

    def _encode(self, stated: csr_array) -> Floats:
        return self._largest(stated, (ratios[stated.indices] for ratios in self.ratios_.T))

    def _support(self, stated: csr_array) -> Floats:
        ratios = self._encode(stated)
        return ratios * (ratios > self.shares_.round(self.decimals))

    def _largest(self, stated: csr_array, by_location: Iterable[Floats]) -> Floats:
        """``by_location`` gives a ratio for each stored cell, one location at a time to spare memory."""
        features, annotated = np.zeros((stated.shape[0], len(self.shares_))), sizes(stated) > 0
        for location, ratios in enumerate(by_location):
            features[annotated, location] = np.maximum.reduceat(ratios, stated.indptr[:-1][annotated])
        return features.round(self.decimals)

    def _learned(self) -> State:
        return {"ratios": self.ratios_}

    def _restore(self, state: State, labels: int) -> None:
        self.ratios_ = numbers(state, "ratios", len(self.vocabulary_.terms), labels)
