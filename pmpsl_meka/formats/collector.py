"""Gathering a file's rows into proteins, each once, with a count of what was merged."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from ..core import limits
from ..core.errors import InputError
from ..core.proteins import Annotation, Protein, ProteinFile
from .files import PathArg
from .identifiers import accession_of, as_given, examples, quote, split_accession, stem
from .locations import LocationMapper, location_key

#: Lists such as "Nucleus, Cytoplasm" are split only at the end, so there may be more of them than locations.
_LISTS_PER_LOCATION = 20
_COULD_BE_ACCESSION = re.compile(r"[A-Za-z] ?\d")


@dataclass(slots=True)
class Entry:
    """What a file says under one id. The readers add to its annotations themselves."""

    id: str
    name: str = ""
    aliases: tuple[str, ...] = ()
    sequence: str = ""
    text: str = ""
    annotations: list[Annotation] = field(default_factory=list)
    # Most entries of a large file have neither, so they get no empty lists.
    locations: tuple[str, ...] = ()
    pmids: list[str] | None = None


class Collector:
    """What every format's reader fills. ``only`` and ``isoforms`` are those of ``read_proteins``."""

    def __init__(
        self,
        path: PathArg,
        mapper: LocationMapper,
        only: Collection[str] | None = None,
        isoforms: bool = False,
    ) -> None:
        self.path = path
        self.mapper = mapper
        self.isoforms = isoforms
        self.notes: list[str] = []
        #: Whether the format gives a protein many rows, so that repeats are not worth a note.
        self.expects_repeats = False
        self._only = None if only is None else frozenset(only)
        self._wanted = {key for name in only or () for key in (name, split_accession(name)[0], stem(name))}
        self._entries: dict[str, Entry] = {}
        self._shared: dict[Annotation, Annotation] = {}
        self._spellings: Counter[str] = Counter()
        self._location_keys: set[str] = set()
        self._single_locations = 0
        # Dicts serve as ordered sets.
        self._repeats: dict[str, None] = {}
        self._conflicts: dict[str, None] = {}
        self._unwanted: dict[str, None] = {}

    def annotation(self, term: str, aspect: str = "", evidence: str = "") -> Annotation:
        """One object for all equal annotations, since a large file repeats each many times."""
        return self._shared.setdefault(new := Annotation(term, aspect, evidence), new)

    def admit(self, written: str, name: str = "", aliases: Sequence[str] = ()) -> Entry | None:
        """The entry to fill for an id, or None if that protein is not wanted."""
        given = as_given(written)
        if entry := self._entries.get(given):
            if not self.expects_repeats:
                self._repeats[given] = None
        elif not given:
            raise InputError("the accession is missing")
        elif self._only is not None and not self._is_wanted(given, aliases, self._only):
            if len(self._unwanted) < limits.MAX_ROWS:
                self._unwanted[given[:500]] = None
            return None
        elif len(given) > 500 or not given.isprintable():
            raise InputError(f"{quote(given)} cannot be an accession")
        elif len(self._entries) == limits.MAX_ROWS:
            raise InputError(f"over the limit of {limits.MAX_ROWS:,} proteins")
        else:
            entry = self._entries[given] = Entry(given)
        if name and not entry.name:
            entry.name = " ".join(name[:300].split())
        if aliases and len(entry.aliases) < 100:
            entry.aliases = tuple(dict.fromkeys(filter(None, chain(entry.aliases, aliases))))
        return entry

    def _is_wanted(self, given: str, aliases: Sequence[str], only: frozenset[str]) -> bool:
        return stem(given) in only or not self._wanted.isdisjoint(
            (given, split_accession(given)[0], *aliases)
        )

    def add_locations(self, entry: Entry, names: Sequence[str]) -> None:
        for name in names:
            if name not in self._spellings and (key := location_key(name)) not in self._location_keys:
                self._location_keys.add(key)
                self._single_locations += ", " not in key
                if (
                    max(self._single_locations, len(self._spellings) // _LISTS_PER_LOCATION)
                    > limits.MAX_LABELS
                ):
                    raise InputError(f"over the limit of {limits.MAX_LABELS:,} locations")
            self._spellings[name] += 1
            if name not in entry.locations:
                entry.locations += (name,)

    def add_pmids(self, entry: Entry, pmids: Iterable[str]) -> None:
        entry.pmids = entry.pmids or []
        entry.pmids += pmids

    def add_sequence(self, entry: Entry, sequence: str) -> None:
        """Keep a protein's first sequence."""
        entry.sequence = entry.sequence or sequence
        if sequence and sequence != entry.sequence:
            self._conflicts[entry.id] = None

    def note(self, what: str, names: Collection[str]) -> None:
        if names:
            self.notes.append(f"{what}: {len(names):,} ({examples(names, 3)}).")

    def finish(self, how: str, provides: Iterable[str]) -> ProteinFile:
        """The proteins. ``how`` ends the sentence "Read as ..."."""
        if not self._entries and not self._unwanted and self._only is None:
            raise InputError.at(self.path, None, "holds no proteins")
        shown = self._shown_locations()
        entries = self._entries if self.isoforms else self._merged()
        proteins = [
            Protein(
                accession,
                entry.locations
                and tuple(dict.fromkeys(at for name in entry.locations for at in shown[name])),
                tuple(dict.fromkeys(entry.annotations)),
                tuple(dict.fromkeys(entry.pmids)) if entry.pmids else (),
                entry.sequence,
                entry.name,
                entry.text,
            )
            for accession, entry in entries.items()
        ]
        proteins = self.mapper.settle(proteins) if shown else proteins
        self.note("Repeated accessions, each merged into one protein", self._repeats)
        self.note("Accessions with differing sequences, of which the first was kept", self._conflicts)
        left_out = tuple(name for name in self._unwanted if name not in self._entries)
        if left_out:
            count = f"{len(left_out):,}" + (" or more" if len(left_out) == limits.MAX_ROWS else "")
            self.notes.append(f"Proteins that only this file has, left out: {count}.")
        self._entries = {}
        return ProteinFile(
            proteins,
            frozenset(provides),
            [f"Read as {how}.", *self.notes, *self.mapper.notes()],
            {accession: entry.aliases for accession, entry in entries.items() if entry.aliases},
            left_out,
        )

    def _merged(self) -> dict[str, Entry]:
        """The entries by accession, with a protein's isoforms, chains and other spellings in one."""
        accessions = _accessions(self._entries)
        if all(map(str.__eq__, accessions, accessions.values(), strict=True)):
            return self._entries
        families = defaultdict(list)
        for given, entry in self._entries.items():
            families[accessions.get(given, given)].append(entry)
        isoforms = dict.fromkeys(given for given in accessions if split_accession(given)[1])
        merged = {}
        for accession, family in families.items():
            # The protein's own sequence and name come before an isoform's.
            first, *others = sorted(family, key=lambda entry: entry.id in isoforms)
            for other in others:
                first.annotations += other.annotations
                first.locations += other.locations
                self.add_pmids(first, other.pmids or ())
                first.text = first.text or other.text
                first.name, first.aliases = first.name or other.name, first.aliases + other.aliases
                if other.id not in isoforms or not first.sequence:
                    self.add_sequence(first, other.sequence)
                if other.id not in isoforms and not self.expects_repeats:
                    self._repeats[accession] = None
            merged[accession] = first
        self.note("Isoforms and chains, merged into the accession without the suffix", isoforms)
        return merged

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
                respelled += [quote(name)] if commonest[parts[0]] != name else []
            shown[name] = [commonest[part] for part in parts]
        if len({place for places in shown.values() for place in places}) > limits.MAX_LABELS:
            raise InputError.at(self.path, None, f"over the limit of {limits.MAX_LABELS:,} locations")
        self.note("Location names merged with a commoner spelling", respelled)
        self.note("Location names read as lists, since each part is a location elsewhere in the file", split)
        return shown


def _accessions(ids: Collection[str]) -> dict[str, str]:
    """The UniProt accession of each id that stands for one.

    A user's own ids can have an accession's shape, as ``C4orf9`` and ``p12345.1`` do. So an id in lower case
    or with a version counts only if the file spells that accession plainly too, or holds nothing but
    accessions, none of them in two versions.
    """
    shaped = {
        given: found for given in filter(_COULD_BE_ACCESSION.match, ids) if (found := accession_of(given))
    }
    odd = {given for given in shaped if "." in given or not given.isupper()}
    plain = {shaped[given] for given in shaped.keys() - odd}
    versions = Counter(stem(given) for given in odd if "." in given)
    own = (
        len(shaped) < len(ids)
        or max(versions.values(), default=0) > 1
        or any(re.search(r"^C\dorf|[a-z].*\.\d", given) for given in odd)
    )
    return {given: found for given, found in shaped.items() if not own or given not in odd or found in plain}
