"""What Java does that decides Meka's votes."""

from functools import lru_cache

import numpy as np

from ..table import Indices


@lru_cache(maxsize=64)
def label_subsets(labels: int, k: int, m: int, seed: int) -> Indices:
    """RAkEL's m subsets: the first k labels, sorted, after each of m shuffles by one ``java.util.Random``."""
    state = (int(seed) ^ 0x5DEECE66D) & (2**48 - 1)
    subsets = []
    for _ in range(m):
        order = list(range(labels))
        for i in range(labels - 1, 0, -1):
            bound = i + 1
            while True:
                state = (state * 0x5DEECE66D + 11) & (2**48 - 1)
                bits = state >> 17
                j = (bound * bits) >> 31 if bound & i == 0 else bits % bound
                if bound & i == 0 or bits - j + i < 2**31:
                    break
            order[i], order[j] = order[j], order[i]
        subsets.append(sorted(order[:k]))
    return np.array(subsets, dtype=np.intp)
