"""Proteins and abstracts to one text for each protein, by the rules of Fyshe and Szafron."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..core.datasets import Bools
from ..core.errors import InputError
from ..core.proteins import Protein
from .words import ABSTRACT_BREAK

MIN_ABSTRACTS = 100


@dataclass(frozen=True, eq=False)
class Corpus:
    """Proteins with the PubMed ids that they kept, and their text.

    ``classes`` are the scored locations, by case-folded name. ``abstract_counts`` has the abstracts of every
    location, scored or not. ``notes`` says what went at each step.
    """

    proteins: list[Protein]
    classes: tuple[str, ...]
    abstract_counts: dict[str, int]
    notes: list[str]

    @property
    def texts(self) -> list[str]:
        return [protein.text for protein in self.proteins]

    @property
    def labels(self) -> Bools:
        """The shape is (proteins, classes). A protein of small classes alone has no label."""
        return np.array([[name in protein.locations for name in self.classes] for protein in self.proteins])


def with_text(protein: Protein, abstracts: Mapping[str, str]) -> Protein:
    """The protein with all the abstracts at hand that it cites, shared or not."""
    return replace(
        protein, text=ABSTRACT_BREAK.join(abstracts[pmid] for pmid in _at_hand(protein, abstracts))
    )


def build_corpus(
    proteins: Iterable[Protein], abstracts: Mapping[str, str], *, min_abstracts: int = MIN_ABSTRACTS
) -> Corpus:
    """Remove abstracts that several proteins cite, so that none is in both training and test data.

    Classes with under ``min_abstracts`` abstracts are not scored, but their proteins stay as negatives.
    """
    notes: list[str] = []
    located = _keep(list(proteins), "locations", "with no location", notes)
    citing = _keep(located, "pmids", "with no PubMed id", notes)
    kept = _drop_shared(_drop_missing(citing, abstracts, notes), abstracts, notes)
    counts = Counter(name for protein in kept for name in protein.locations for _ in protein.pmids)
    sizes = {name: counts[name] for name in sorted(counts, key=str.casefold)}
    classes = _large_classes(kept, sizes, min_abstracts, notes)
    total = sum(len(protein.pmids) for protein in kept)
    notes.append(f"Kept: proteins {len(kept):,}, abstracts {total:,}, scored classes {len(classes):,}.")
    return Corpus([with_text(protein, abstracts) for protein in kept], classes, sizes, notes)


def _at_hand(protein: Protein, abstracts: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(pmid for pmid in dict.fromkeys(protein.pmids) if abstracts.get(pmid))


def _keep(proteins: list[Protein], part: str, lacking: str, notes: list[str]) -> list[Protein]:
    kept = [protein for protein in proteins if getattr(protein, part)]
    if not kept:
        raise InputError(
            f"no protein is left to learn from: the last {len(proteins):,} are proteins {lacking}"
        )
    if len(kept) < len(proteins):
        notes.append(f"Proteins {lacking}, left out: {len(proteins) - len(kept):,}.")
    return kept


def _drop_missing(proteins: list[Protein], abstracts: Mapping[str, str], notes: list[str]) -> list[Protein]:
    if missing := {pmid for protein in proteins for pmid in protein.pmids if not abstracts.get(pmid)}:
        notes.append(
            f"PubMed ids with no text among the abstracts: {len(missing):,}, such as {min(missing)}."
        )
    found = [replace(protein, pmids=_at_hand(protein, abstracts)) for protein in proteins]
    return _keep(found, "pmids", "with none of their PubMed ids among the abstracts", notes)


def _drop_shared(proteins: list[Protein], abstracts: Mapping[str, str], notes: list[str]) -> list[Protein]:
    # Comparing texts rather than ids also catches an article that PubMed holds twice.
    citers = Counter(text for protein in proteins for text in {abstracts[pmid] for pmid in protein.pmids})
    shared = {pmid for protein in proteins for pmid in protein.pmids if citers[abstracts[pmid]] > 1}
    notes.append(f"Abstracts shared by several proteins, removed: {len(shared):,}.")
    own = [replace(p, pmids=tuple(pmid for pmid in p.pmids if pmid not in shared)) for p in proteins]
    return _keep(own, "pmids", "with only shared abstracts", notes)


def _large_classes(
    proteins: list[Protein], sizes: dict[str, int], minimum: int, notes: list[str]
) -> tuple[str, ...]:
    classes = tuple(name for name, size in sizes.items() if size >= minimum)
    if not classes:
        largest = max(sizes, key=sizes.__getitem__)
        raise InputError(
            f"no class has {minimum:,} abstracts; the largest, {largest}, has {sizes[largest]:,}: "
            "lower the minimum number of abstracts, or add proteins"
        )
    if small := [f"{name} ({size:,})" for name, size in sizes.items() if size < minimum]:
        negatives = sum(all(sizes[name] < minimum for name in protein.locations) for protein in proteins)
        notes.append(
            f"Classes with under {minimum:,} abstracts, not scored: {', '.join(small)}. "
            f"Proteins of those classes alone, kept as negatives: {negatives:,}."
        )
    return classes
