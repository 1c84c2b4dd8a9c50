"""Protein sequences in FASTA."""

import re
from collections.abc import Iterable, Iterator

from ..core import limits
from ..core.errors import InputError
from ..core.proteins import ProteinFile
from .collector import Collector
from .files import PathArg, blaming
from .identifiers import is_dna, parse_sequence, quote
from .records import read_records
from .source import Opened

#: The ids in the headers of UniProt, NCBI and Ensembl.
_ALIASES = re.compile(
    r"(?:\bGN=|\[(?:gene|locus_tag|protein_id)=|\b(?:gene_symbol|gene|transcript):)([^\s\]]+)"
)


def is_fasta(top: list[str]) -> bool:
    return any(line.lstrip().startswith(">") for line in top[:20])


def fasta_records(
    path: PathArg, lines: Iterable[tuple[int, str]], most: int
) -> Iterator[tuple[int, str, str, str]]:
    """Each record's line, id, description and letters."""
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    kept = (
        (number, text) for number, line in lines if (text := line.strip()) and not text.startswith((";", "#"))
    )
    for number, (title, letters) in read_records(path, kept, SimpleFastaParser, ">", most):
        name, _, description = " ".join(title.split()).partition(" ")
        yield number, name, description, letters


def read_fasta(collector: Collector, source: Opened) -> ProteinFile:
    """A header's first word names the protein: ``sp|P12345|NAME``, or any id."""
    stops = []
    records = fasta_records(source.path, enumerate(source.lines, 1), limits.MAX_LINE_LENGTH)
    for number, name, description, letters in records:
        with blaming(source.path, number, f"in the record {quote(name)}, "):
            # Prodigal's description is the gene's coordinates, and UniProt's ends with its organism and more.
            shown = "" if description.startswith("#") else description.partition(" OS=")[0]
            if entry := collector.admit(name, shown, _ALIASES.findall(description) + name.split("|")[2:]):
                if not letters:
                    raise InputError("it has no sequence; is the file cut off?")
                if is_dna(sequence := parse_sequence(letters)):
                    raise InputError("the sequence is DNA or RNA: translate it first")
                collector.add_sequence(entry, sequence)
                stops += [entry.id] if not sequence else []
    collector.note("Records with only a stop, which have no sequence", stops)
    return collector.finish("FASTA: proteins from the first word of each header", {"sequence"})
