"""Finding the most similar annotated protein, from which a protein with no GO terms can borrow them."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..core.datasets import Indices
from ..core.errors import InputError
from ..core.parallel import parallel_map

MIN_IDENTITY = 0.3
MIN_COVERAGE = 0.5
#: Only this much of a sequence is compared, because an alignment's memory grows with the square of it.
MAX_RESIDUES = 5_000
#: Residues in the reference. All of Swiss-Prot has under half as many.
MAX_REFERENCE_RESIDUES = 500_000_000

_CANDIDATES = 32
# BLAST's defaults: BLOSUM62, 11 + n for a gap of n, and the constants of the E-value that go with them.
_GAP_OPEN, _GAP_EXTEND = 12, 1
_LAMBDA, _K = 0.267, 0.041
_MAX_EVALUE = 1e-3


class Donor(NamedTuple):
    """``identity`` is the share of aligned columns that match, ``coverage`` the query's aligned share."""

    accession: str
    identity: float
    coverage: float


def find_donors(
    queries: Mapping[str, str],
    reference: Mapping[str, str],
    *,
    min_identity: float = MIN_IDENTITY,
    min_coverage: float = MIN_COVERAGE,
    exclude_own: bool = False,
) -> dict[str, Donor]:
    """For each query that has one, the reference protein of highest identity in a local alignment.

    Both mappings go from accession to sequence. Ties go to the higher score, then to the first accession in
    sorted order. A query's donor depends on neither the other queries nor the number of cores.
    """
    for name, value in (("identity", min_identity), ("coverage", min_coverage)):
        if not 0 <= value <= 1:
            raise InputError(f"the minimum {name} must be a fraction from 0 to 1, not {value}")
    if not queries or not reference:
        return {}
    search = _Search(reference, min_identity, min_coverage)
    donors = parallel_map(
        lambda item: search.donor(item[1], item[0] if exclude_own else None), list(queries.items())
    )
    return {accession: donor for accession, donor in zip(queries, donors, strict=True) if donor}


def relatives(sequences: Sequence[str]) -> Indices:
    """A group number for each sequence, which it shares with its relatives."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    named = {str(number): sequence for number, sequence in enumerate(sequences)}
    pairs = [(number, number) for number in range(len(sequences))]
    for own in (False, True):
        pairs += [(int(q), int(d.accession)) for q, d in find_donors(named, named, exclude_own=own).items()]
    ends = np.array(pairs, np.intp).reshape(-1, 2).T
    links = coo_array((np.ones(len(pairs)), tuple(ends)), shape=(len(sequences),) * 2)
    return connected_components(links, directed=False)[1].astype(np.intp)


def _residues(sequence: str) -> str:
    """Upper case, with selenocysteine and pyrrolysine as their parents and other odd letters as X."""
    letters = re.sub(r"[^A-Z]+", "", sequence.upper())[:MAX_RESIDUES]
    return letters.replace("U", "C").replace("O", "K").replace("J", "X")


class _Search:
    def __init__(self, reference: Mapping[str, str], min_identity: float, min_coverage: float) -> None:
        from pyopal import Aligner

        from .seeds import SeedIndex

        self._min_identity, self._min_coverage = min_identity, min_coverage
        self._accessions = sorted(reference)
        self._sequences = [_residues(reference[accession]) for accession in self._accessions]
        self._size = sum(map(len, self._sequences))
        if self._size > MAX_REFERENCE_RESIDUES:
            raise InputError(f"the reference is over the limit of {MAX_REFERENCE_RESIDUES:,} residues")
        self._same = dict(zip(reversed(self._sequences), reversed(self._accessions), strict=True))
        self._aligner = Aligner("BLOSUM62", gap_open=_GAP_OPEN, gap_extend=_GAP_EXTEND)
        self._index = SeedIndex(self._sequences, np.array(self._aligner.scoring_matrix))

    def donor(self, sequence: str, own: str | None) -> Donor | None:
        from pyopal import Database

        query = _residues(sequence)
        if not query.strip("X"):
            return None
        if own is None and query in self._same:
            return Donor(self._same[query], 1.0, 1.0)
        candidates = self._index.candidates(query, _CANDIDATES)
        if own is not None:
            entry = re.sub(r"-\d+$", "", own)
            others = (n for n in candidates if re.sub(r"-\d+$", "", self._accessions[n]) != entry)
            candidates = [n for n in others if self._sequences[n] != query]
        if not candidates:
            return None
        database = Database([self._sequences[target] for target in candidates])
        scored = self._aligner.align(query, database, overflow="simple")
        significant = math.log(_K * len(query) * self._size / _MAX_EVALUE) / _LAMBDA
        best = None
        for hit in sorted(scored, key=lambda hit: (-hit.score, candidates[hit.target_index])):
            to_beat = best.identity if best else self._min_identity
            if hit.score < max(significant, _least_score(to_beat, self._min_coverage * len(query))):
                break
            donor = self._align(query, candidates[hit.target_index])
            is_closer = donor.identity > to_beat if best else donor.identity >= to_beat
            if is_closer and donor.coverage >= self._min_coverage:
                best = donor
        return best

    def _align(self, query: str, target: int) -> Donor:
        from pyopal import Database

        (hit,) = self._aligner.align(query, Database([self._sequences[target]]), mode="full")
        columns = hit.alignment
        covered = hit.query_end - hit.query_start + 1
        return Donor(self._accessions[target], columns.count("M") / len(columns), covered / len(query))


def _least_score(identity: float, length: float) -> float:
    """A low estimate of what an alignment this close and long scores: 4.5 for a match, -1.1 for the rest."""
    return length * (4.5 * identity - 1.1 * (1 - identity))
