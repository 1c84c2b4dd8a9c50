"""Swiss-Prot and TrEMBL flat files."""

import io
import re
import warnings
from collections.abc import Iterator
from typing import Any

from ..core import limits
from ..core.errors import InputError
from ..core.proteins import ProteinFile
from .collector import Collector
from .files import PathArg, read_lines
from .identifiers import parse_aspect, parse_evidence_codes, parse_pmids, parse_sequence, parse_terms
from .locations import TOPIC

# Biopython sees only the lines that we use, which spares it most of its work.
_USED = ("ID   ", "AC   ", "RN   ", "RX   ", "CC   ", "DR   GO;", "SQ   ", "     ")


def is_swissprot(top: list[str]) -> bool:
    return any(line.startswith("ID   ") for line in top[:20]) and any(re.match(r"AC   \w+;", x) for x in top)


def read_swissprot(collector: Collector) -> ProteinFile:
    for number, text in _entries(collector.path):
        try:
            _add(collector, _parse(text))
        except InputError as error:
            raise InputError.at(collector.path, number, f"in the entry that starts here, {error}") from None
    return collector.finish({"locations", "annotations", "pmids", "sequence"})


def _entries(path: PathArg) -> Iterator[tuple[int, str]]:
    start, line = 0, ""
    kept: list[str] = []
    for number, line in enumerate(read_lines(path), 1):
        if line.startswith(_USED):
            if line.startswith("ID"):
                if kept:
                    break
                start = number
            if line.strip():
                kept.append(line)
            if len(kept) > limits.MAX_ROWS:
                raise InputError.at(path, start, f"an entry is over the limit of {limits.MAX_ROWS:,} lines")
        elif line.startswith("//") and kept:
            yield start, "\n".join([*kept, "//\n"])
            kept, start = [], number + 1
    if kept or line.rstrip() in ("I", "ID"):
        raise InputError.at(path, start, "the entry that starts here has no closing //: it is cut off")


def _parse(text: str) -> Any:
    from Bio import SwissProt

    try:
        with warnings.catch_warnings(action="ignore"):
            return SwissProt.read(io.StringIO(text))
    except Exception as error:  # Biopython meets damage with assertions and index errors too.
        raise InputError(f"a line is not in Swiss-Prot's format ({str(error)[:200]})") from error


def _add(collector: Collector, record: Any) -> None:
    name = record.accessions[0] if record.accessions else ""
    if (accession := collector.admit(name)) is None:
        return
    if len(record.sequence) != record.sequence_length and record.sequence:
        raise InputError(f"the sequence has {len(record.sequence)} of its {record.sequence_length} residues")
    collector.add_sequence(name, parse_sequence(record.sequence))
    for reference in record.cross_references:
        if len(reference) < 4:
            raise InputError("a DR GO line lacks its id, aspect or evidence")
        # As in "GO; GO:0005737; C:cytoplasm; IDA:UniProtKB."; the name may hold "; " itself.
        aspect, evidence = parse_aspect(reference[2][:1]), parse_evidence_codes(reference[-1])[0]
        collector.annotations_of(accession).extend(
            collector.annotation(term, aspect, evidence) for term in parse_terms(reference[1])
        )
    cited = (value for paper in record.references for kind, value in paper.references if kind == "PubMed")
    collector.add_pmids(accession, parse_pmids(" ".join(cited)))
    comments = " ".join(filter(TOPIC.match, record.comments))
    collector.add_locations(accession, collector.mapper.from_comments(comments))
