"""Protein sequences in FASTA."""

from collections.abc import Iterator

from ..core import limits
from ..core.errors import InputError
from ..core.proteins import ProteinFile
from .collector import Collector
from .files import read_lines
from .identifiers import parse_sequence, quote


def is_fasta(top: list[str]) -> bool:
    return any(line.lstrip().startswith(">") for line in top[:20])


def read_fasta(collector: Collector) -> ProteinFile:
    """A header's first word names the protein: ``sp|P12345|NAME``, or any id."""
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    starts: list[int] = []

    def lines() -> Iterator[str]:
        size = 0
        for number, line in enumerate(map(str.strip, read_lines(collector.path)), 1):
            if line.startswith(">"):
                starts.append(number)
                size = 0
            if (size := size + len(line)) > limits.MAX_LINE_LENGTH:
                cause = f"a record is over the limit of {limits.MAX_LINE_LENGTH:,} characters"
                raise InputError.at(collector.path, number, cause)
            if line and not line.startswith((";", "#")):
                yield line

    for title, residues in SimpleFastaParser(lines()):
        number, name = starts.pop(0), next(iter(title.split()), "")
        try:
            if collector.admit(name) is not None:
                if not (sequence := parse_sequence(residues)):
                    raise InputError("it has no sequence; is the file cut off?")
                if len(sequence) >= 100 and not sequence.strip("ACGTUN") and set("ACG") <= set(sequence):
                    raise InputError("the sequence is DNA or RNA: translate it first")
                collector.add_sequence(name, sequence)
        except InputError as error:
            raise InputError.at(collector.path, number, f"in the record {quote(name)}, {error}") from None
    return collector.finish({"sequence"})
