"""Proteins and what is known of them."""

from dataclasses import dataclass, field
from typing import NamedTuple

PROCESS, FUNCTION, COMPONENT = "P", "F", "C"


class Annotation(NamedTuple):
    """One GO term of a protein. ``aspect`` (P, F or C) and ``evidence`` are empty where the file has none."""

    term: str
    aspect: str = ""
    evidence: str = ""


@dataclass(frozen=True, slots=True)
class Protein:
    """A protein. Every part but the accession may be empty."""

    accession: str
    locations: tuple[str, ...] = ()
    annotations: tuple[Annotation, ...] = ()
    pmids: tuple[str, ...] = ()
    sequence: str = ""
    #: A name for readers, such as a gene symbol or a FASTA header's description.
    name: str = field(default="", compare=False)
    #: The abstracts that it cites, with a blank line between them.
    text: str = ""


@dataclass
class ProteinFile:
    """The proteins of one file, each once, in the file's order.

    ``provides`` names the fields of :class:`Protein` that the file has a place for, filled or not.
    ``notes`` says how the file was read and, with counts, what was merged or dropped and why.
    """

    proteins: list[Protein]
    provides: frozenset[str]
    notes: list[str] = field(default_factory=list)
    #: By accession, the other ids that the file gives a protein, such as its gene symbol, the surest first.
    aliases: dict[str, tuple[str, ...]] = field(default_factory=dict)
    #: The ids of proteins that were not asked for.
    left_out: tuple[str, ...] = ()
