"""The search that donors and groups share: seeds pick candidates, and those are aligned."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...core.errors import InputError
from ...core.parallel import parallel_map
from .residues import UNGAPPED_LAMBDA, Text

MIN_IDENTITY = 0.3
MIN_COVERAGE = 0.5
#: Residues in the reference. All of Swiss-Prot has under half as many.
MAX_REFERENCE_RESIDUES = 500_000_000

#: The residues that are indexed at a time, at some 60 bytes each.
_BLOCK = 8_000_000
_CANDIDATES = 32
#: BLAST's lambda and K for BLOSUM62, and the matches that a query may expect by chance.
_CANDIDATE_ODDS, _MATCH_ODDS = (UNGAPPED_LAMBDA, 0.134, 3), (0.267, 0.041, 1e-3)


class Query(NamedTuple):
    """A plain sequence, to compare with the first ``before`` of the reference but for those ``barred``."""

    sequence: str
    before: int
    barred: Sequence[int] = ()


class Match(NamedTuple):
    """An alignment with the sequence at ``target``. ``coverage`` is the query's aligned share."""

    target: int
    score: float
    identity: float
    coverage: float
    target_coverage: float


def search(
    queries: Sequence[Query], reference: Sequence[str], min_identity: float, min_coverage: float
) -> list[list[Match]]:
    """Each query's alignments that are close enough, long enough and unlikely to be chance."""
    from .alignment import align

    size = sum(map(len, reference))
    if size > MAX_REFERENCE_RESIDUES:
        raise InputError(f"the reference is over the limit of {MAX_REFERENCE_RESIDUES:,} residues")
    text = Text.of(reference)
    hits = [np.zeros((0, 4), np.int64)] * len(queries)
    bounds = np.searchsorted(text.starts[:-1], range(0, len(text.codes), _BLOCK)).tolist()
    for first, end in pairwise(sorted({*bounds, len(reference)})):
        hits = _add_hits(hits, queries, reference[first:end], first, size)

    def matches(number: int) -> list[Match]:
        sequence, candidates = queries[number].sequence, hits[number]
        if not len(candidates):
            return []
        least = _least_score(len(sequence) * size, *_MATCH_ODDS)
        found = map(
            Match, candidates[:, 0].tolist(), *align(sequence, text, candidates).T.tolist(), strict=True
        )
        return [
            m for m in found if m.score >= least and m.identity >= min_identity and m.coverage >= min_coverage
        ]

    return parallel_map(matches, range(len(queries)))


def _add_hits(
    hits: list[np.ndarray], queries: Sequence[Query], block: Sequence[str], first: int, size: int
) -> list[np.ndarray]:
    """Each query's best ungapped matches, once those in the block that starts at ``first`` have competed."""
    from .seeds import SeedIndex

    index = SeedIndex(block)

    def best(number: int) -> np.ndarray:
        sequence, before, barred = queries[number]
        if before <= first or not sequence:
            return hits[number]
        found = index.hits(sequence, before - first)
        found[:, 0] += first
        found = found[found[:, 1] >= _least_score(len(sequence) * size, *_CANDIDATE_ODDS)]
        for target in barred:
            found = found[found[:, 0] != target]
        found = np.concatenate([hits[number], found])
        return found[np.lexsort((found[:, 0], -found[:, 1]))[:_CANDIDATES]]

    return parallel_map(best, range(len(queries)))


def _least_score(pairs: int, scale: float, factor: float, expected: float) -> float:
    """The score that chance reaches ``expected`` times among so many pairs of residues."""
    return math.log(factor * max(pairs, 1) / expected) / scale
