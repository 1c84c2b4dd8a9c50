"""GFF3 files: a genome's coding sequences, or InterProScan's matches, with the sequences at the end."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote

from ..core import limits
from ..core.errors import InputError
from ..core.proteins import ProteinFile
from .collector import Collector
from .fasta import fasta_records
from .files import blaming
from .genomes import Gene, collect_genes
from .identifiers import parse_sequence
from .source import Opened

_ROW = re.compile(r"(?:[^\t]+\t){3}\d+\t\d+\t[^\t]+\t[-+.?]\t[012.]\t")
_PARENTS = ("gene", "mRNA", "transcript")


class _Piece(NamedTuple):
    start: int
    end: int
    phase: int


@dataclass(slots=True)
class _Coding:
    """A protein's rows: its pieces on a contig, or none if the contig is the protein itself."""

    gene: Gene
    contig: str
    is_reversed: bool = False
    table: str = "11"
    pieces: list[_Piece] = field(default_factory=list)


def is_gff(top: list[str]) -> bool:
    return any(line.startswith("##gff-version") or _ROW.match(line) for line in top[:200])


def read_gff(collector: Collector, source: Opened) -> ProteinFile:
    lines = enumerate(source.lines, 1)
    features = _Features()
    for number, line in lines:
        if line.startswith(("##FASTA", ">")):
            features.add_sequences(collector, chain([(number, line)], lines))
        elif line.strip() and not line.startswith("#"):
            with blaming(source.path, number):
                features.add(number, line.split("\t"))
    return collect_genes(collector, features.genes(), "a GFF3 file")


class _Features:
    def __init__(self) -> None:
        #: By the id of the transcript, else of the CDS.
        self._coding: dict[str, _Coding] = {}
        #: Genes and transcripts by id, each with its type and parent.
        self._parents: dict[str, tuple[Gene, str, str]] = {}

    def add(self, number: int, cells: list[str]) -> None:
        if len(cells) < 9:
            raise InputError(f"a GFF3 row has 9 columns between tabs, not {len(cells)}; is the file cut off?")
        contig, _, kind, start, end, _, strand, phase, text = cells[:9]
        is_match = (kind == "protein_match" and "ID=match$" in text) or (
            kind == "polypeptide" and "md5=" in text
        )
        if not (is_match or kind == "CDS" or kind in _PARENTS):
            return
        pairs = (item.partition("=") for item in text.split(";"))
        values = {
            key.strip(): unquote(value).strip().split(",", -(key != "product")) for key, _, value in pairs
        }
        if "=" not in text and '"' in text:
            raise InputError("this is GTF, which holds no GO terms: give the GFF3 file")
        own, parents, contig = values.get("ID", [""])[0], values.get("Parent", []), unquote(contig)
        if is_match:
            # In a nucleotide sequence, a protein is an open reading frame with an id of its own.
            name = own if kind == "polypeptide" else values.get("Target", [contig])[0].partition(" ")[0]
            coding = self._coding.setdefault(name, _Coding(Gene(number, name), name))
            coding.gene.add({"Ontology_term": values.get("Ontology_term", [])})
        elif kind in _PARENTS:
            self._parents[own] = Gene(number, own), kind, next(iter(parents), "")
            self._parents[own][0].add(values)
        elif not (start.isdecimal() and end.isdecimal() and len(start + end) < 30):
            raise InputError("the start and the end must be numbers")
        else:
            for parent in parents or [own or f"line {number}"]:
                coding = self._coding.setdefault(parent, _Coding(Gene(number, own), contig, strand == "-"))
                coding.gene.add(values)
                coding.table = values.get("transl_table", [coding.table])[0]
                coding.pieces.append(_Piece(int(start), int(end), int(phase) if phase in ("1", "2") else 0))
        if len(self._coding) > limits.MAX_ROWS or len(self._parents) > 2 * limits.MAX_ROWS:
            raise InputError(f"over the limit of {limits.MAX_ROWS:,} proteins")

    def add_sequences(self, collector: Collector, lines: Iterator[tuple[int, str]]) -> None:
        on_contig, broken = defaultdict(list), []
        for name, coding in self._coding.items():
            on_contig[coding.contig].append((name, coding))
        for number, contig, _, letters in fasta_records(collector.path, lines, limits.MAX_WHOLE_BYTES):
            with blaming(collector.path, number):
                for name, coding in on_contig.get(contig, ()):
                    if not coding.gene.sequence:
                        coding.gene.sequence = (
                            _translate(coding, letters) if coding.pieces else parse_sequence(letters)
                        )
                        broken += [name] if not coding.gene.sequence else []
        collector.note("Coding sequences that do not translate to a whole protein, left with none", broken)

    def genes(self) -> Iterator[Gene]:
        """A protein goes by its transcript's id. It has that one's terms too, or failing all, its gene's."""
        has_transcripts = self._coding or any(kind == "mRNA" for _, kind, _ in self._parents.values())
        for name, (gene, kind, _) in self._parents.items():
            # Where no CDS is given, a transcript stands for its protein, or else a gene.
            stands_in = kind == ("mRNA" if has_transcripts else "gene") and name not in self._coding
            if stands_in and (gene.terms or not self._coding):
                yield gene
        for name, coding in self._coding.items():
            gene = coding.gene
            for _ in range(2):
                if name in self._parents:
                    parent, kind, name = self._parents[name]
                    if kind != "gene" or not gene.id:
                        gene.id = parent.id.removeprefix("transcript:")
                    if kind == "gene":
                        gene.parent = parent.id
                    gene.terms += parent.terms if kind != "gene" or not gene.terms else []
                    gene.names = parent.names | gene.names
            yield gene


def _translate(coding: _Coding, contig: str) -> str:
    """The protein, or nothing if there is a stop inside it."""
    from Bio.Data import CodonTable
    from Bio.Seq import reverse_complement, translate

    pieces = sorted(coding.pieces)
    # A gene that crosses the origin of a circular contig ends beyond the contig's length.
    dna = "".join(
        contig[start - 1 : end] + contig[: max(0, end - len(contig))] for start, end, _ in pieces
    ).upper()
    phase = pieces[-1 if coding.is_reversed else 0].phase
    dna = (reverse_complement(dna) if coding.is_reversed else dna)[phase:]
    try:
        table = CodonTable.ambiguous_dna_by_id[int(coding.table)]
        with warnings.catch_warnings(action="ignore"):
            protein = translate(dna, table).removesuffix("*")
    except CodonTable.TranslationError, KeyError, ValueError:
        return ""
    if not phase and dna[:3] in ("GTG", "TTG") and dna[:3] in table.start_codons:
        protein = "M" + protein[1:]
    return "" if "*" in protein else protein
