"""Finding the proteins of one file in another, whose ids may be spelled differently."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from ..core.errors import InputError
from ..core.options import Source, name_of
from ..core.proteins import Protein, ProteinFile
from .files import PathArg
from .identifiers import examples, is_uniprot, quote, split_accession, stem
from .proteins import read_proteins

#: Two files are about other proteins if no more than this share of the smaller one is in the larger.
_FEW = 0.1


def add_from(
    proteins: Sequence[Protein],
    path: PathArg,
    source: Source,
    field: Literal["annotations", "sequence"],
    *,
    insist: bool = True,
    aliases: Mapping[str, Sequence[str]] | None = None,
    min_score: float | None = None,
    id_column: str | None = None,
    go_column: str | None = None,
) -> tuple[list[Protein], list[str]]:
    """Give the proteins of ``path`` the GO terms or the sequence, and any missing name, from ``source``.

    Returns them with the notes on ``source``. One that is not found there has no terms, and keeps its
    sequence. Finding few of them is an error if ``insist`` is set. ``aliases`` are those of their own file.
    """
    ids = [protein.accession for protein in proteins]
    only = {*ids, *(alias for name in ids for alias in (aliases or {}).get(name, ()))}
    found = read_proteins(
        source, only=only, isoforms=True, min_score=min_score, id_column=id_column, go_column=go_column
    )
    if field not in found.provides:
        lacking = "GO terms" if field == "annotations" else "sequences"
        raise InputError.at(name_of(source), None, f"has no {lacking}. {found.notes[0]}")
    matches, notes = match_ids(ids, found, aliases)
    if insist:
        require_overlap(ids, path, found, name_of(source), matches)
    joined = []
    for protein in proteins:
        entries = matches.get(protein.accession, [])
        name = protein.name or next((entry.name for entry in entries if entry.name), "")
        if field == "annotations":
            terms = tuple(dict.fromkeys(term for entry in entries for term in entry.annotations))
            joined.append(replace(protein, annotations=terms, name=name))
        else:
            sequence = next((entry.sequence for entry in entries if entry.sequence), protein.sequence)
            joined.append(replace(protein, sequence=sequence, name=name))
    return joined, found.notes + notes


def require_overlap(
    ids: Collection[str],
    path: PathArg,
    found: ProteinFile,
    found_path: PathArg,
    matches: Mapping[str, Sequence[Protein]],
) -> None:
    """Stop if few ids match, measured against the smaller file, since either may be a part of the other."""
    theirs = [*found.left_out, *(protein.accession for protein in found.proteins)]
    if not theirs:
        raise InputError.at(found_path, None, "holds no proteins")
    if ids and len(matches) <= _FEW * min(len(ids), len(theirs)):
        ours = next(name for name in ids if name not in matches)
        raise InputError.at(
            found_path,
            None,
            f"has {len(matches):,} of the {len(ids):,} proteins of {path}. Its ids look like "
            f"{quote(theirs[0])}, and those of {path} like {quote(ours)}: name the proteins alike in both",
        )


def match_ids(
    ids: Collection[str], found: ProteinFile, aliases: Mapping[str, Sequence[str]] | None = None
) -> tuple[dict[str, list[Protein]], list[str]]:
    """For each id that ``found`` has, the entries that stand for it, the closest first; and notes.

    An id is looked for as it is, then as a UniProt accession, then among the file's aliases, then with or
    without a suffix, and last by its own ``aliases``. What could mean several proteins means none.
    """
    index = _Index(ids, found)
    shared = Counter(alias for name in ids for alias in (aliases or {}).get(name, ()))
    matches: dict[str, list[Protein]] = {}
    indirect, unclear = [], []
    for name in ids:
        if entries := index.by_accession(name):
            matches[name] = entries
        else:
            own = (alias for alias in (aliases or {}).get(name, ()) if shared[alias] == 1)
            entries = (
                index.by_alias(name)
                or index.by_suffix(name)
                or next(filter(None, map(index.by_accession, own)), [])
            )
            if len({(entry.annotations, entry.sequence) for entry in entries}) > 1:
                unclear.append(name)
            elif entries:
                matches[name] = entries
        if name in matches and entries[0].accession != name:
            indirect.append(f"{name} as {entries[0].accession}")
    told = {
        "Proteins found under another id": indirect,
        "Ids that could mean several of its proteins, and were given none (see --id-column)": unclear,
    }
    return matches, [
        f"{what}: {len(names):,} ({examples(names, 3)})." for what, names in told.items() if names
    ]


class _Index:
    """A file's proteins, by each kind of name."""

    def __init__(self, ids: Collection[str], found: ProteinFile) -> None:
        self._asked = frozenset(ids)
        self._asked_stems = Counter(map(stem, ids))
        self._exact = {protein.accession: protein for protein in found.proteins}
        self._families, self._stems, self._symbols, self._synonyms = (
            defaultdict[str, list[Protein]](list) for _ in range(4)
        )
        for name, protein in self._exact.items():
            if is_uniprot(name):
                self._families[split_accession(name)[0]].append(protein)
            if name not in self._asked and stem(name) != name:
                self._stems[stem(name)].append(protein)
            for rank, alias in enumerate(found.aliases.get(name, ())):
                (self._synonyms if rank else self._symbols)[alias].append(protein)

    def by_accession(self, name: str) -> list[Protein]:
        """A protein has what its isoforms have. An isoform has what is its own, or else its parent's."""
        accession, is_isoform = split_accession(name)
        family = self._families.get(accession, [])
        if name in self._exact:
            isoforms = (entry for entry in family if split_accession(entry.accession)[1])
            return [self._exact[name], *(isoforms if name == accession else ())]
        # Two versions that are both asked for are two proteins, with ids that only look like accessions.
        family = [e for e in family if stem(e.accession) == e.accession or e.accession not in self._asked]
        parents = [entry for entry in family if not split_accession(entry.accession)[1]]
        if is_isoform:
            return [e for e in family if stem(e.accession).upper() == stem(name).upper()] or parents
        return parents + [entry for entry in family if split_accession(entry.accession)[1]]

    def by_alias(self, name: str) -> list[Protein]:
        return self._symbols.get(name) or self._synonyms.get(name, [])

    def by_suffix(self, name: str) -> list[Protein]:
        """Two suffixes never match each other: ``AT1G01010.1`` and ``AT1G01010.2`` are two proteins."""
        bare = stem(name)
        if bare == name:
            return self._stems.get(name, [])
        # A gene's terms hold for each of its isoforms, but a transcript's for only one of its reading frames.
        is_one_of_many_frames = name[len(bare) + 1] == "p" and self._asked_stems[bare] > 1
        return [self._exact[bare]] if bare in self._exact and not is_one_of_many_frames else []
