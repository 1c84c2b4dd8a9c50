"""Grouping related sequences, so that a test fold holds no relative of a training protein."""

from collections.abc import Sequence

import numpy as np

from ...core.datasets import Indices
from .residues import plain
from .search import MIN_COVERAGE, MIN_IDENTITY, Query, search

#: An alignment that covers this much of both sequences is more than a shared domain.
_WHOLE = 0.8
#: Shared domains chain unrelated families together. They may not make a group larger than both of these.
_LARGEST_SHARE, _LARGEST_COUNT = 0.05, 50


def relatives(sequences: Sequence[str]) -> Indices:
    """A group number for each sequence, counted from 0 in order of appearance.

    Two sequences are relatives if they align with 30% identity over half of the shorter, and a group is all
    that such links join. Only links through a part of a sequence are ever passed over, the weakest first, so
    that no group swallows the rest. The groups do not depend on the order of the sequences.
    """
    from scipy.cluster.hierarchy import DisjointSet

    letters = [plain(sequence) for sequence in sequences]
    # Each sequence seeks the longer ones, so a pair is aligned once, and its coverage is the shorter one's.
    distinct = sorted(set(letters) - {""}, key=lambda sequence: (-len(sequence), sequence))
    queries = [Query(sequence, number) for number, sequence in enumerate(distinct)]
    links = []
    for number, matches in enumerate(search(queries, distinct, MIN_IDENTITY, MIN_COVERAGE)):
        for match in matches:
            is_partial = min(match.coverage, match.target_coverage) < _WHOLE
            links.append((is_partial, -match.identity * match.coverage, number, match.target))
    groups, largest = DisjointSet(range(len(distinct))), max(_LARGEST_SHARE * len(distinct), _LARGEST_COUNT)
    for is_partial, _, first, second in sorted(links):
        if not is_partial or groups.subset_size(first) + groups.subset_size(second) <= largest:
            groups.merge(first, second)
    roots = {sequence: groups[number] for number, sequence in enumerate(distinct)}
    numbers: dict[int, int] = {}
    keys = (roots.get(sequence, -1 - row) for row, sequence in enumerate(letters))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
