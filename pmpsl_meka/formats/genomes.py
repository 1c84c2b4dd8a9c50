"""Annotated genomes: what GenBank and GFF3 files share, and the reader of GenBank and EMBL files."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from ..core import limits
from ..core.errors import InputError
from ..core.proteins import ProteinFile
from .collector import Collector
from .files import blaming
from .identifiers import find_aspect, find_terms, parse_sequence
from .records import read_records
from .source import Opened

_LOCUS = "LOCUS       contig"
_TERM_KEYS = re.compile(r".*ontology.*|db_?xrefs?|notes?|(.*_)?gos?(_.*)?")
_ALIAS_KEYS = (
    "gene",
    "locus_tag",
    "protein_id",
    "transcript_id",
    "old_locus_tag",
    "gene_synonym",
    "alias",
    "name",
)


@dataclass(slots=True)
class Gene:
    """A coding feature. ``id`` is what the file's own structure calls it, if anything."""

    line: int
    id: str = ""
    #: The id of the gene that its isoforms share.
    parent: str = ""
    #: The first value of each key in ``_ALIAS_KEYS``, and the product.
    names: dict[str, str] = field(default_factory=dict)
    terms: list[tuple[str, str]] = field(default_factory=list)
    sequence: str = ""

    def add(self, qualifiers: Mapping[str, Sequence[str]]) -> None:
        for key, values in qualifiers.items():
            key = key.lower()
            if (key in _ALIAS_KEYS or key == "product") and values:
                self.names.setdefault(key, values[0])
            elif key == "translation" and values:
                self.sequence = parse_sequence(values[0])
            elif _TERM_KEYS.fullmatch(key):
                # A long note is wrapped, even inside an id.
                found = find_terms(re.sub(r"GO:(\d{1,6}) (\d+)", r"GO:\1\2", ";".join(values)))
                self.terms += [(term, aspect or find_aspect(key) or "") for term, aspect in found]


def collect_genes(collector: Collector, genes: Iterable[Gene], kind: str) -> ProteinFile:
    """Name the proteins as the tool's own FASTA file does, and keep their other ids as aliases."""
    genes = list(genes)
    # A locus tag names a protein only in a file where no gene has isoforms.
    tags = Counter((gene.parent, gene.names["locus_tag"]) for gene in genes if "locus_tag" in gene.names)
    order = (
        ("locus_tag", "protein_id")
        if max(tags.values(), default=0) == 1
        else ("protein_id", "ID", "locus_tag")
    )
    used: dict[str, None] = {}
    unnamed = 0
    for gene in genes:
        names = {**gene.names, "ID": gene.id, "Parent": gene.parent}
        keys = [*order, "ID", "gene"]
        # Before NCBI gives it an accession, a protein's id is the tool's own, as in gnl|Bakta|TAG_001.
        if own := re.fullmatch(r"(?:gnl\|[^|]*\||ncbi:)(.+)", names.get("protein_id", "")):
            names["protein_id"], keys = own[1], ["protein_id"]
        if not (key := next(filter(names.get, keys), "")):
            unnamed += 1
            continue
        used[key] = None
        aliases = [
            names[other]
            for other in (*_ALIAS_KEYS, "ID", "Parent")
            if names.get(other, "") not in ("", names[key])
        ]
        with blaming(collector.path, gene.line):
            if entry := collector.admit(names[key], names.get("gene") or names.get("product", ""), aliases):
                entry.annotations += [collector.annotation(*term) for term in gene.terms]
                collector.add_sequence(entry, gene.sequence)
    if not used:
        raise InputError.at(collector.path, None, f"is {kind} with no named coding sequence (CDS)")
    if unnamed:
        collector.notes.append(f"Coding sequences with no id, left out: {unnamed:,}.")
    provides = {"annotations"} if any(gene.terms for gene in genes) else set()
    provides |= {"sequence"} if any(gene.sequence for gene in genes) else set()
    return collector.finish(f"{kind}: proteins from {', else '.join(used)}", provides)


def is_genbank(top: list[str]) -> bool:
    return any(re.match(r"LOCUS {2,}\S", line) for line in top[:20]) or _is_embl(top)


def _is_embl(top: list[str]) -> bool:
    return any(re.match(r"ID   .* BP\.", line) for line in top[:20])


def read_genbank(collector: Collector, source: Opened) -> ProteinFile:
    from Bio import SeqIO

    form, opening, kind = (
        ("embl", "ID   ", "an EMBL file") if _is_embl(source.top) else ("genbank", "LOCUS ", "a GenBank file")
    )
    # Prokka lets a long name run into the length, which Biopython refuses. We need nothing of that line.
    lines = enumerate(
        (_LOCUS if line.startswith("LOCUS ") and " bp" in line else line for line in source.lines), 1
    )
    genes: list[Gene] = []
    for number, record in read_records(
        source.path, lines, partial(SeqIO.parse, format=form), opening, limits.MAX_WHOLE_BYTES
    ):
        with blaming(source.path, number, "in the entry that starts here, "):
            features = [feature for feature in record.features if feature.type == "CDS"]
            if record.annotations.get("molecule_type") == "protein":
                genes.append(gene := Gene(number, sequence=parse_sequence(str(record.seq))))
                for qualifiers in (
                    {"protein_id": [record.id]},
                    *(feature.qualifiers for feature in record.features),
                ):
                    gene.add(qualifiers)
                continue
            for feature in features:
                genes.append(gene := Gene(number))
                gene.add(feature.qualifiers)
            if len(genes) > limits.MAX_ROWS:
                raise InputError(f"over the limit of {limits.MAX_ROWS:,} proteins")
    return collect_genes(collector, genes, kind)
