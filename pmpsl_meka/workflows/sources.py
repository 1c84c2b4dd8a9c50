"""From a user's files to proteins with locations and GO terms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..core import limits
from ..core.datasets import Bools
from ..core.errors import InputError
from ..core.ontology import Ontology
from ..core.options import HOMOLOGY, Options
from ..core.proteins import Protein, ProteinFile
from ..features.annotations import select_annotations
from ..formats.files import PathArg
from ..formats.identifiers import examples
from ..formats.locations import location_key
from ..formats.proteins import read_proteins

if TYPE_CHECKING:
    from ..features.homology import Donor

_LACKS = {
    "locations": "has no locations: it needs the columns accession and locations, or UniProt's location text",
    "annotations": "has no GO terms",
    "sequence": "has no sequences",
    "pmids": "has no PubMed ids: it needs a column pmids, or UniProt's PubMed ID",
}


@dataclass(eq=False)
class Sources:
    """Reads the files that ``options`` names, and keeps a note of all that was left out or borrowed."""

    options: Options
    notes: list[str] = field(default_factory=list)
    donors: dict[str, "Donor"] = field(default_factory=dict)

    @cached_property
    def ontology(self) -> Ontology | None:
        if self.options.ontology is None:
            return None
        from ..formats.obo import read_ontology

        return read_ontology(self.options.ontology, synonyms=self.options.abstracts is not None)

    def read(
        self, path: PathArg, *needs: str, only: set[str] | None = None, words: int | None = None
    ) -> ProteinFile:
        """A file of proteins, which must have a place for each field in ``needs``."""
        found = read_proteins(
            path, location_map=self.options.location_map, only=only, max_location_words=words
        )
        for need in needs:
            if need not in found.provides:
                raise InputError.at(path, None, _LACKS[need])
        self.note(path, found.notes)
        return found

    def note(self, path: PathArg, notes: Iterable[str]) -> None:
        self.notes += [text for note in notes if (text := f"{path}: {note}") not in self.notes]

    def located(self, path: PathArg, go: PathArg | None, fallback_go: PathArg | None = None) -> list[Protein]:
        """The located proteins of ``path``, with terms from ``go``, ``path`` or ``fallback_go``."""
        found = self.read(path, "locations")
        go = go or (None if "annotations" in found.provides else fallback_go)
        proteins = [protein for protein in found.proteins if protein.locations]
        if not proteins:
            raise InputError.at(path, None, " ".join(["no protein has a location.", *found.notes]))
        if len(proteins) < len(found.proteins):
            self.note(
                path, [f"Proteins with no location, left out: {len(found.proteins) - len(proteins):,}."]
            )
        if go is None and "annotations" not in found.provides and self.options.reference is None:
            raise InputError.at(path, None, "has no GO terms: give them with --go")
        proteins = self.annotate(proteins, path, go)
        bare = [protein.accession for protein in proteins if not protein.annotations]
        if len(bare) == len(proteins):
            raise InputError.at(
                go or path, None, f"gives no GO term for any protein of {path}, such as {bare[0]}"
            )
        if bare:
            self.note(
                path, [f"Proteins with no GO terms, which still count: {len(bare):,} ({examples(bare, 3)})."]
            )
        return proteins

    def annotate(self, proteins: Sequence[Protein], path: PathArg, go: PathArg | None) -> list[Protein]:
        """Give the proteins their terms: from ``go`` if given, filtered, and borrowed if none is left."""
        if self.options.reference is None:
            self.options.refuse(HOMOLOGY, "without --reference")
            return self._with_terms(proteins, path, go)
        return self._borrow(self._with_terms(proteins, path, go), path, self.options.reference)

    def _with_terms(self, proteins: Sequence[Protein], path: PathArg, go: PathArg | None) -> list[Protein]:
        if go is not None:
            found = self.read(go, "annotations", only={protein.accession for protein in proteins})
            terms = {protein.accession: protein.annotations for protein in found.proteins}
            proteins = [
                replace(protein, annotations=terms.get(protein.accession, ())) for protein in proteins
            ]
        selected, notes = select_annotations(
            proteins,
            go or path,
            ontology=self.ontology,
            aspects=self.options.aspects,
            evidence=self.options.evidence,
        )
        self.note(go or path, notes)
        return selected

    @cached_property
    def sequences(self) -> dict[str, str]:
        """Those of ``--sequences``, by accession."""
        found = self.read(self.options.sequences, "sequence").proteins if self.options.sequences else []
        return {protein.accession: protein.sequence for protein in found}

    def _borrow(self, proteins: list[Protein], path: PathArg, reference_path: PathArg) -> list[Protein]:
        from ..features.homology import find_donors

        if not self.sequences and not any(protein.sequence for protein in proteins):
            raise InputError.at(path, None, "has no sequences to search the reference with: give --sequences")
        reference = self._reference(reference_path)
        bare = {
            p.accession: self.sequences.get(p.accession, p.sequence) for p in proteins if not p.annotations
        }
        donors = find_donors(
            {accession: sequence for accession, sequence in bare.items() if sequence},
            {accession: protein.sequence for accession, protein in reference.items()},
            min_identity=self.options.min_identity,
            min_coverage=self.options.min_coverage,
        )
        self.donors |= donors
        self.note(
            path,
            [f"Proteins that borrow a homologue's terms: {len(donors):,} of {len(bare):,} with none."],
        )
        return [
            replace(p, annotations=reference[donors[p.accession].accession].annotations)
            if p.accession in donors
            else p
            for p in proteins
        ]

    def _reference(self, path: PathArg) -> dict[str, Protein]:
        found, go = self.read(path, "sequence"), self.options.reference_go
        if go is None and "annotations" not in found.provides and (go := self.options.go) is None:
            raise InputError.at(path, None, "has no GO terms to lend: give them with --reference-go")
        usable = {
            p.accession: p for p in self._with_terms(found.proteins, path, go) if p.annotations and p.sequence
        }
        if not usable:
            raise InputError.at(go or path, None, f"gives no GO term for any protein of {path}")
        return usable


def label_matrix(proteins: Sequence[Protein]) -> tuple[tuple[str, ...], Bools]:
    """The proteins' locations by case-folded name, and which protein has which."""
    spellings: dict[str, str] = {}
    key_of = {name: location_key(name) for protein in proteins for name in protein.locations}
    for name, key in key_of.items():
        spellings.setdefault(key, name)
    if len(spellings) > limits.MAX_LABELS:
        raise InputError(f"{len(spellings):,} locations are more than the limit of {limits.MAX_LABELS:,}")
    names = tuple(sorted(spellings.values(), key=str.casefold))
    column = {location_key(name): position for position, name in enumerate(names)}
    labels = np.zeros((len(proteins), len(names)), dtype=bool)
    for row, protein in enumerate(proteins):
        labels[row, [column[key_of[name]] for name in protein.locations]] = True
    return names, labels


def load_proteins(data: PathArg, go: PathArg | None = None) -> tuple[list[Protein], Bools, tuple[str, ...]]:
    """Proteins, their labels and the location names, from tables of locations and annotations."""
    proteins = Sources(Options()).located(data, go)
    names, labels = label_matrix(proteins)
    return proteins, labels, names
