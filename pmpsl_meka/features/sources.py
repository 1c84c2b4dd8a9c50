"""From a user's files, data frames or lists to proteins that have what a model reads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..core import limits
from ..core.calls import Call
from ..core.datasets import Bools
from ..core.errors import InputError
from ..core.listener import Listener
from ..core.options import Reading, Source, name_of
from ..core.proteins import Protein, ProteinFile
from ..core.state import State
from ..formats.abstracts import read_abstracts
from ..formats.identifiers import examples, split_accession
from ..formats.locations import location_key
from ..formats.matching import add_from, match_ids
from ..formats.obo import read_ontology
from ..formats.proteins import read_proteins
from .annotations import select_annotations
from .corpus import Corpus, build_corpus, with_text
from .evidence import Context
from .homology import Donor, find_donors

#: The paper on abstracts keeps proteins whose location text is no longer: long sentences give wrong labels.
MAX_LOCATION_WORDS = 4

_LACKS = {
    "locations": "no locations: it needs the columns accession and locations, or UniProt's location text",
    "annotations": "no GO terms: give them with --go, get them with `pmpsl fetch --accessions`, "
    "or borrow them with --reference",
    "sequence": "no sequences: give them with --sequences",
    "text": "no PubMed ids: it needs a column pmids, or UniProt's PubMed ID",
}


@dataclass(eq=False)
class Sources:
    """Gives proteins the fields that a model ``reads``, with notes on all that was left out or borrowed."""

    reading: Reading
    reads: Sequence[str]
    notes: list[str] = field(default_factory=list)
    donors: dict[str, Donor] = field(default_factory=dict)
    _searched: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        terms, text = self.reading.terms, self.reading.text
        if "annotations" not in self.reads:
            terms.refuse("to a model that reads no GO terms")
        if "sequence" not in self.reads:
            self.reading.knowledge.refuse("to a model that reads no sequences", "language_model")
        if "text" not in self.reads:
            text.refuse("to a model that reads no abstracts")
        if terms.reference is None:
            terms.refuse("without --reference", "reference_go", "min_identity", "min_coverage")

    @cached_property
    def context(self) -> Context:
        path, listener = self.reading.knowledge.ontology, self.reading.listener or Listener()
        return Context(None if path is None else read_ontology(path, synonyms="text" in self.reads), listener)

    def note(self, source: Source, notes: Iterable[str]) -> None:
        self.notes += [text for note in notes if (text := f"{name_of(source)}: {note}") not in self.notes]

    def count(self, source: Source, what: str, count: int) -> None:
        self.note(source, [f"{what}: {count:,}."] if count else [])

    def located(self, source: Source, go: Source | None, fallback_go: Source | None = None) -> list[Protein]:
        """The located proteins of ``source``, with terms from ``go``, ``source`` or ``fallback_go``."""
        found = self._read(source, with_terms=go is None and fallback_go is None)
        go = fallback_go if go is None and "annotations" not in found.provides else go
        self._require(found, source, go, ["locations"], *([need] for need in self.reads))
        proteins = [protein for protein in found.proteins if protein.locations]
        if not proteins:
            raise InputError.at(name_of(source), None, " ".join(["no protein has a location.", *found.notes]))
        self.count(source, "Proteins with no location, left out", len(found.proteins) - len(proteins))
        return self._equip(proteins, found, source, go)

    def listed(self, source: Source) -> ProteinFile:
        """A query as it is written."""
        return self._read(source, with_terms=self.reading.terms.go is None, isoforms=True)

    def queries(self, found: ProteinFile, source: Source, whole_genome: bool = True) -> list[Protein]:
        """The listed proteins, and for a ``whole_genome``'s terms, those that only ``--sequences`` has."""
        go, sequences = self.reading.terms.go, self.reading.knowledge.sequences
        self._require(found, source, go, self.reads)
        proteins = found.proteins
        if sequences is not None and whole_genome and "annotations" in found.provides:
            listed = self._read(sequences, isoforms=True)
            matches, _ = match_ids([protein.accession for protein in proteins], listed)
            met = {entry.accession for entries in matches.values() for entry in entries}
            more = [Protein(protein.accession) for protein in listed.proteins if protein.accession not in met]
            self.count(source, "Proteins added because only --sequences has them", len(more))
            proteins = proteins + more
        return self.borrowing(self._equip(proteins, found, source, go), source)

    def corpus(self, source: Source) -> Corpus:
        """The proteins of ``source`` with the text of their own abstracts."""
        found, least = self._read(source, words=MAX_LOCATION_WORDS), self.reading.text.given("min_abstracts")
        self._require(found, source, None, ["locations"], ["text"])
        abstracts = self._cited(found.proteins)
        try:
            corpus = build_corpus(found.proteins, abstracts, **least)
        except InputError as error:
            raise InputError.at(name_of(source), None, str(error)) from None
        self.notes += corpus.notes
        return corpus

    def borrowing(self, proteins: list[Protein], source: Source, held_out: bool = False) -> list[Protein]:
        """The proteins, those with no terms having their donors'.

        One ``held_out`` stands for a new protein, which the reference lacks, so it is never its own donor.
        """
        terms = self.reading.terms
        if terms.reference is None:
            return proteins
        if not any(protein.sequence for protein in proteins):
            raise InputError.at(
                name_of(source), None, "has no sequences to search the reference with: give --sequences"
            )
        bare = {protein.accession: protein.sequence for protein in proteins if not protein.annotations}
        lenders = {accession: protein.sequence for accession, protein in self._reference.items()}
        # An earlier search stands, unless it found the protein itself.
        own = {
            name
            for name, donor in self.donors.items()
            if donor.identity == 1 or split_accession(name)[0] == donor.accession
        }
        sought = {
            name: sequence for name, sequence in bare.items() if name in own or name not in self._searched
        }
        found = find_donors(
            sought, lenders, exclude_own=held_out, **terms.given("min_identity", "min_coverage")
        )
        self.donors = {name: donor for name, donor in self.donors.items() if name not in sought} | found
        self._searched |= sought.keys()
        donors = {name: donor for name, donor in self.donors.items() if name in bare}
        which = "When held out, and not their own donors, proteins" if held_out else "Proteins"
        self.note(
            source, [f"{which} that borrow a homologue's terms: {len(donors):,} of {len(bare):,} with none."]
        )
        lent = {name: self._reference[donor.accession].annotations for name, donor in donors.items()}
        return [replace(p, annotations=lent[p.accession]) if p.accession in lent else p for p in proteins]

    def require_evidence(self, proteins: Sequence[Protein], source: Source) -> None:
        """Refuse training proteins that all lack something that the model reads; count those that lack it."""
        for need in self.reads:
            what = _LACKS[need].partition(":")[0]
            bare = [protein.accession for protein in proteins if not getattr(protein, need)]
            if len(bare) == len(proteins):
                raise InputError.at(
                    name_of(source), None, f"{what} for any of its proteins, such as {bare[0]}"
                )
            if bare:
                self.note(
                    source, [f"Proteins with {what}, which still count: {len(bare):,} ({examples(bare, 3)})."]
                )

    def account_for(self, call: Call, protein: Protein) -> None:
        """Add to a call what only the reading knows: its donor, or why it has nothing to go on."""
        terms = self.reading.terms
        if donor := self.donors.get(call.id):
            call.donor = donor.accession
            call.identity, call.coverage = round(donor.identity, 3), round(donor.coverage, 3)
        elif not call.confidence and "text" in self.reads and not protein.pmids:
            call.note = "no PubMed id"
        elif not call.confidence and "annotations" in self.reads and not protein.annotations:
            if terms.given("aspects", "evidence"):
                call.note = call.note.replace("GO terms", "GO terms that pass the filters")
            if terms.reference is not None:
                call.note += (
                    f", and no {'homologue close enough' if protein.sequence else 'sequence to search with'}"
                )

    def _read(
        self, source: Source, with_terms: bool = False, isoforms: bool = False, words: int | None = None
    ) -> ProteinFile:
        found = read_proteins(
            source,
            location_map=self.reading.knowledge.location_map,
            max_location_words=words,
            isoforms=isoforms,
            **(self._columns if with_terms else {}),
        )
        self.note(source, found.notes)
        return found

    @property
    def _columns(self) -> State:
        return self.reading.terms.given("min_score", "id_column", "go_column")

    def _require(self, found: ProteinFile, source: Source, go: Source | None, *needs: Sequence[str]) -> None:
        """Each of ``needs`` lists fields, of which the file or an option must give one."""
        given = {
            "annotations": go is not None or self.reading.terms.reference is not None,
            "sequence": self.reading.knowledge.sequences is not None,
            "text": "pmids" in found.provides,
        }
        for choices in needs:
            if not any(need in found.provides or given.get(need) for need in choices):
                raise InputError.at(
                    name_of(source), None, f"has {'; and '.join(map(_LACKS.__getitem__, choices))}"
                )

    def _equip(
        self, proteins: list[Protein], found: ProteinFile, source: Source, go: Source | None
    ) -> list[Protein]:
        terms, sequences = self.reading.terms, self.reading.knowledge.sequences
        if sequences is not None:
            proteins, notes = add_from(
                proteins, name_of(source), sequences, "sequence", aliases=found.aliases
            )
            self.note(sequences, notes)
        if "annotations" in self.reads:
            proteins = self._with_terms(proteins, found, source, go, insist=terms.reference is None)
        if "text" in self.reads:
            abstracts = self._cited(proteins)
            proteins = [with_text(protein, abstracts) for protein in proteins]
        return proteins

    def _with_terms(
        self, proteins: list[Protein], found: ProteinFile, source: Source, go: Source | None, insist: bool
    ) -> list[Protein]:
        if go is not None:
            proteins, notes = add_from(
                proteins,
                name_of(source),
                go,
                "annotations",
                insist=insist,
                aliases=found.aliases,
                **self._columns,
            )
            self.note(go, notes)
        origin, filters = source if go is None else go, self.reading.terms.given("aspects", "evidence")
        selected, notes = select_annotations(
            proteins, name_of(origin), ontology=self.context.ontology, **filters
        )
        self.note(origin, notes)
        return selected

    def _cited(self, proteins: Sequence[Protein]) -> dict[str, str]:
        if (path := self.reading.text.abstracts) is None:
            raise InputError("give the abstracts with --abstracts; `pmpsl fetch --pmids` downloads them")
        return read_abstracts(path, only={pmid for protein in proteins for pmid in protein.pmids})

    @cached_property
    def _reference(self) -> dict[str, Protein]:
        terms = self.reading.terms
        assert terms.reference is not None
        found, go, name = self._read(terms.reference), terms.reference_go, name_of(terms.reference)
        if "sequence" not in found.provides:
            raise InputError.at(name, None, "has no sequences")
        if go is None and "annotations" not in found.provides and (go := terms.go) is None:
            raise InputError.at(name, None, "has no GO terms to lend: give them with --reference-go")
        annotated = self._with_terms(found.proteins, found, terms.reference, go, insist=False)
        if not (usable := {p.accession: p for p in annotated if p.annotations and p.sequence}):
            raise InputError.at(
                name if go is None else name_of(go), None, f"gives no GO term for any protein of {name}"
            )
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


def load_proteins(data: Source, go: Source | None = None) -> tuple[list[Protein], Bools, tuple[str, ...]]:
    """Proteins, their labels and the location names, from tables of locations and annotations."""
    proteins = Sources(Reading(), ["annotations"]).located(data, go)
    names, labels = label_matrix(proteins)
    return proteins, labels, names
