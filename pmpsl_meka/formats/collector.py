"""Gathering a file's rows into proteins, each once, with a count of what was merged."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from ..core import limits
from ..core.errors import InputError
from ..core.proteins import Annotation, Protein, ProteinFile
from .files import PathArg
from .identifiers import examples, quote, split_accession
from .locations import LocationMapper, location_key


class Collector:
    """What every format's reader fills. ``only`` names the accessions to keep."""

    def __init__(self, path: PathArg, mapper: LocationMapper, only: Collection[str] | None = None) -> None:
        self.path = path
        self.mapper = mapper
        self.notes: list[str] = []
        #: Rows left out because their qualifier is NOT.
        self.negated = 0
        #: Whether the format gives a protein many rows, so that repeats are not worth a note.
        self.expects_repeats = False
        self._only = None if only is None else {split_accession(name)[0] for name in only}
        self._annotations: dict[str, list[Annotation]] = {}
        self._locations: defaultdict[str, list[str]] = defaultdict(list)
        self._pmids: defaultdict[str, list[str]] = defaultdict(list)
        self._sequences: dict[str, tuple[bool, str]] = {}
        self._shared: dict[tuple[str, str, str], Annotation] = {}
        self._spellings: Counter[str] = Counter()
        # Dicts serve as ordered sets.
        self._isoforms: dict[str, None] = {}
        self._repeats: dict[str, None] = {}
        self._conflicts: dict[str, None] = {}
        self._plain: set[str] = set()
        self._unwanted: set[str] = set()

    def annotation(self, term: str, aspect: str = "", evidence: str = "") -> Annotation:
        """One object for all equal annotations, since a large file repeats each many times."""
        key = (term, aspect, evidence)
        return self._shared.get(key) or self._shared.setdefault(key, Annotation(*key))

    def admit(self, name: str) -> str | None:
        """Enter a protein and give its accession, or None if it is not wanted."""
        accession, is_isoform = split_accession(name)
        if self._only is not None and accession not in self._only:
            if len(self._unwanted) < limits.MAX_ROWS:
                self._unwanted.add(accession)
            return None
        if accession not in self._annotations:
            if not accession:
                raise InputError("the accession is missing")
            if len(accession) > 500 or not accession.isprintable():
                raise InputError(f"{quote(accession)} cannot be an accession")
            if len(self._annotations) == limits.MAX_ROWS:
                raise InputError(f"over the limit of {limits.MAX_ROWS:,} proteins")
            self._annotations[accession] = []
        if is_isoform:
            self._isoforms[name] = None
        elif not self.expects_repeats:
            if accession in self._plain:
                self._repeats[accession] = None
            self._plain.add(accession)
        return accession

    def annotations_of(self, accession: str) -> list[Annotation]:
        """The list to append an admitted protein's annotations to."""
        return self._annotations[accession]

    def add_locations(self, accession: str, names: Sequence[str]) -> None:
        self._locations[accession] += names
        self._spellings.update(names)

    def add_pmids(self, accession: str, pmids: Iterable[str]) -> None:
        self._pmids[accession] += pmids

    def add_sequence(self, name: str, sequence: str) -> None:
        """Keep a protein's first sequence, preferring its own to an isoform's."""
        if sequence:
            accession, is_isoform = split_accession(name)
            was_isoform, kept = self._sequences.setdefault(accession, (is_isoform, sequence))
            if was_isoform and not is_isoform:
                self._sequences[accession] = (False, sequence)
            elif kept != sequence and not is_isoform:
                self._conflicts[accession] = None

    def finish(self, provides: Iterable[str]) -> ProteinFile:
        if not self._annotations and self._only is None:
            raise InputError.at(self.path, None, "holds no proteins")
        shown = self._shown_locations()
        proteins = []
        for accession, annotations in self._annotations.items():
            places = (place for name in self._locations.get(accession, ()) for place in shown[name])
            proteins.append(
                Protein(
                    accession,
                    tuple(dict.fromkeys(places)),
                    tuple(dict.fromkeys(annotations)),
                    tuple(dict.fromkeys(self._pmids.get(accession, ()))),
                    self._sequences.get(accession, (False, ""))[1],
                )
            )
            annotations.clear()
        self._note("Repeated accessions, each merged into one protein", self._repeats)
        self._note("Isoforms and chains, merged into the accession without the suffix", self._isoforms)
        self._note("Accessions with differing sequences, of which the first was kept", self._conflicts)
        if unwanted := len(self._unwanted):
            count = f"{unwanted:,}" + " or more" * (unwanted == limits.MAX_ROWS)
            self.notes.append(f"Proteins that only this file has, left out: {count}.")
        if self.negated:
            self.notes.append(f"Annotations left out because they are qualified NOT: {self.negated:,}.")
        return ProteinFile(proteins, frozenset(provides), self.notes + self.mapper.notes())

    def _shown_locations(self) -> dict[str, list[str]]:
        """What each location name as written stands for: usually one location, in its commonest spelling."""
        commonest: dict[str, str] = {}
        for name in sorted(self._spellings, key=lambda name: (-self._spellings[name], name)):
            commonest.setdefault(location_key(name), name)
        shown, respelled, split = {}, [], []
        for name in self._spellings:
            parts = location_key(name).split(", ")
            if len(parts) > 1 and all(part in commonest for part in parts):
                split.append(quote(name))
            else:
                parts = [location_key(name)]
                respelled += [quote(name)] * (commonest[parts[0]] != name)
            shown[name] = [commonest[part] for part in parts]
        if len({place for places in shown.values() for place in places}) > limits.MAX_LABELS:
            raise InputError.at(self.path, None, f"over the limit of {limits.MAX_LABELS:,} locations")
        self._note("Location names merged with a commoner spelling", respelled)
        self._note("Location names read as lists, since each part is a location elsewhere in the file", split)
        return shown

    def _note(self, what: str, names: Collection[str]) -> None:
        if names:
            self.notes.append(f"{what}: {len(names):,} ({examples(names, 3)}).")
