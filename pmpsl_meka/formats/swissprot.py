"""Swiss-Prot and TrEMBL flat files."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..core import limits
from ..core.errors import InputError
from ..core.proteins import ProteinFile
from .collector import Collector
from .files import blaming
from .identifiers import parse_aspect, parse_evidence_codes, parse_pmids, parse_sequence, parse_terms
from .locations import TOPIC
from .records import read_records
from .source import Opened

if TYPE_CHECKING:
    from Bio.SwissProt import Record

# Biopython sees only the lines that we use, which spares it most of its work.
_USED = ("ID", "AC   ", "GN   ", "RN   ", "RX   ", "CC   ", "DR   GO;", "SQ   ", "     ", "//")


def is_swissprot(top: list[str]) -> bool:
    return any(line.startswith("ID   ") for line in top[:20]) and any(re.match(r"AC   \w+;", x) for x in top)


def read_swissprot(collector: Collector, source: Opened) -> ProteinFile:
    from Bio import SwissProt

    lines = (row for row in enumerate(source.lines, 1) if row[1].startswith(_USED) and not row[1].isspace())
    for number, record in read_records(source.path, lines, SwissProt.parse, "ID", limits.MAX_LINE_LENGTH):
        with blaming(source.path, number, "in the entry that starts here, "):
            _add(collector, record)
    return collector.finish("a Swiss-Prot flat file", {"locations", "annotations", "pmids", "sequence"})


def _genes(record: "Record") -> Iterator[str]:
    """The gene's symbol, synonyms and locus tags, without their evidence."""
    for gene in record.gene_name:
        for names in gene.values():
            yield from re.findall(
                r"[^\s,;]+", re.sub(r"\{[^}]*\}?", "", names if isinstance(names, str) else ",".join(names))
            )


def _add(collector: Collector, record: "Record") -> None:
    accession, *secondary = record.accessions or [""]
    genes = list(_genes(record))
    entry = collector.admit(
        accession, genes[0] if genes else "", [*genes, record.entry_name or "", *secondary]
    )
    if entry is None:
        return
    if len(record.sequence) != record.sequence_length and record.sequence:
        raise InputError(f"the sequence has {len(record.sequence)} of its {record.sequence_length} residues")
    collector.add_sequence(entry, parse_sequence(record.sequence))
    for reference in record.cross_references:
        if len(reference) < 4:
            raise InputError("a DR GO line lacks its id, aspect or evidence")
        # As in "GO; GO:0005737; C:cytoplasm; IDA:UniProtKB."; the name may hold "; " itself.
        aspect, evidence = parse_aspect(reference[2][:1]), parse_evidence_codes(reference[-1])[0]
        entry.annotations += [
            collector.annotation(term, aspect, evidence) for term, _ in parse_terms(reference[1])
        ]
    cited = (value for paper in record.references for kind, value in paper.references if kind == "PubMed")
    collector.add_pmids(entry, parse_pmids(" ".join(cited)))
    comments = " ".join(filter(TOPIC.match, record.comments))
    collector.add_locations(entry, collector.mapper.from_comments(comments))
