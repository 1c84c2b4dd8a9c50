"""Finding the most similar annotated protein, from which a protein with no GO terms can borrow them."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from ...core.errors import InputError
from ...formats.identifiers import split_accession
from .residues import plain
from .search import MIN_COVERAGE, MIN_IDENTITY, Query, search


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

    :param exclude_own: pass over the proteins with the query's sequence or accession, isoforms included
    """
    for name, value in (("identity", min_identity), ("coverage", min_coverage)):
        if not 0 <= value <= 1:
            raise InputError(f"the minimum {name} must be a fraction from 0 to 1, not {value}")
    known = _Reference(reference)
    donors, sought = {}, {}
    for name, letters in queries.items():
        sequence = plain(letters)
        if not sequence.strip("X"):
            continue
        if exclude_own:
            sought[name] = Query(sequence, len(known.numbers), known.own(name, sequence))
        elif sequence in known.numbers:
            donors[name] = Donor(known.accessions[known.numbers[sequence]][0], 1.0, 1.0)
        else:
            sought[name] = Query(sequence, len(known.numbers))
    if sought and reference:
        found = search(list(sought.values()), list(known.numbers), min_identity, min_coverage)
        for name, matches in zip(sought, found, strict=True):
            if matches:
                best = max(matches, key=lambda match: (match.identity, match.score, -match.target))
                accession = known.others(best.target, name if exclude_own else None)[0]
                donors[name] = Donor(accession, best.identity, best.coverage)
    return {name: donors[name] for name in queries if name in donors}


class _Reference:
    """The distinct sequences, numbered in the order of their first accessions."""

    def __init__(self, sequences: Mapping[str, str]) -> None:
        self.numbers: dict[str, int] = {}
        self.accessions: defaultdict[int, list[str]] = defaultdict(list)
        self._entries: defaultdict[str, list[int]] = defaultdict(list)
        for accession in sorted(sequences):
            number = self.numbers.setdefault(plain(sequences[accession]), len(self.numbers))
            self.accessions[number].append(accession)
            self._entries[_entry(accession)].append(number)

    def others(self, number: int, own: str | None) -> list[str]:
        """A sequence's accessions, without ``own`` and its isoforms."""
        return [name for name in self.accessions[number] if own is None or _entry(name) != _entry(own)]

    def own(self, name: str, sequence: str) -> list[int]:
        """The protein's sequence, and those that only it and its isoforms have."""
        alone = [number for number in self._entries.get(_entry(name), ()) if not self.others(number, name)]
        return [*alone, self.numbers[sequence]] if sequence in self.numbers else alone


def _entry(accession: str) -> str:
    return split_accession(accession)[0]
