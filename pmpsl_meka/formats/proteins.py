"""Reading proteins from a file of any format, told by its content."""

import math
from collections.abc import Collection, Sequence
from operator import attrgetter

from ..core.errors import InputError
from ..core.options import Source, name_of
from ..core.proteins import Protein, ProteinFile
from .collector import Collector
from .fasta import is_fasta, read_fasta
from .files import PathArg, blaming
from .genomes import is_genbank, read_genbank
from .gff import is_gff, read_gff
from .identifiers import parse_sequence
from .layout import Choices
from .locations import LocationMapper
from .protein_table import read_identifiers, read_table
from .source import Opened, open_source
from .swissprot import is_swissprot, read_swissprot

__all__ = ["read_identifiers", "read_proteins"]

_READERS = (
    (is_gff, read_gff),
    (is_genbank, read_genbank),
    (is_swissprot, read_swissprot),
    (is_fasta, read_fasta),
)
_OTHER_FORMATS = {
    "@relation": "an ARFF file, which holds features and not proteins",
    "format-version:": "an ontology",
    "<": "XML or a web page",
    "{": "JSON",
    "[{": "JSON",
    "%pdf": "a PDF",
}


def read_proteins(
    path: Source,
    *,
    location_map: PathArg | None = None,
    only: Collection[str] | None = None,
    max_location_words: int | None = None,
    isoforms: bool = False,
    min_score: float | None = None,
    id_column: str | None = None,
    go_column: str | None = None,
) -> ProteinFile:
    """Read a table, an annotation tool's output, a UniProt file, a GAF, FASTA, GFF3, GenBank or a list.

    The first of the result's notes says how it was read.

    :param path: a file, perhaps compressed, ``-`` for standard input, a data frame, or a list of proteins
    :param location_map: a table of locations and their classes to use in place of the default one
    :param only: the proteins to keep, by accession or by another id that the file gives them
    :param max_location_words: an entry whose UniProt location text has more words gets no location
    :param isoforms: keep each id as it is given, as for a query, instead of merging isoforms
    :param min_score: the score from which a scored term counts; by default 0.5
    :param id_column: the name or number of a table's column that names the proteins
    :param go_column: the same for its GO terms; commas join several
    """
    if min_score is not None and not math.isfinite(min_score):
        raise InputError(f"--min-score must be a number, not {min_score}")
    mapper = LocationMapper(location_map, max_location_words)
    collector = Collector(name_of(path), mapper, only, isoforms)
    if isinstance(path, Sequence) and not isinstance(path, str):
        return _take(collector, path)
    source = open_source(path)
    if not source.sheets:
        top = [line[:20_000] for line in source.top if line.strip()]
        _refuse_other_formats(source, top)
        for fits, reader in _READERS:
            if fits(top):
                return reader(collector, source)
    return read_table(collector, source, Choices(id_column, go_column, min_score, is_query=isoforms))


def read_column(path: Source, name: str) -> dict[str, str]:
    """Each protein's first value in the column that ``--folds`` names, by accession."""
    source = open_source(path)
    choices = Choices(is_query=True, folds_column=name)
    found = read_table(Collector(source.path, LocationMapper()), source, choices)
    return {protein.accession: protein.name for protein in found.proteins}


def _take(collector: Collector, proteins: Sequence[Protein]) -> ProteinFile:
    """Proteins in memory, checked and merged as those of a file are."""
    for position, protein in enumerate(proteins):
        with blaming(collector.path, None, f"in item {position}, "):
            if not isinstance(protein, Protein):
                raise InputError(f"expected a Protein, not {type(protein).__name__}")
            if str in map(type, (protein.locations, protein.pmids, *protein.annotations)):
                raise InputError("locations and pmids must be tuples, and annotations a tuple of Annotation")
            if entry := collector.admit(protein.accession, protein.name):
                entry.annotations += protein.annotations
                collector.add_pmids(entry, protein.pmids)
                entry.text = entry.text or protein.text
                collector.add_sequence(entry, parse_sequence(protein.sequence))
                collector.add_locations(entry, collector.mapper.from_names(";".join(protein.locations)))
    fields = ("locations", "annotations", "pmids", "sequence", "text")
    return collector.finish("proteins", (name for name in fields if any(map(attrgetter(name), proteins))))


def _refuse_other_formats(source: Opened, top: list[str]) -> None:
    if not top:
        raise InputError.at(source.path, None, "is empty")
    first = next((line for line in top if not line.lstrip().startswith("%")), "")
    for start, kind in _OTHER_FORMATS.items():
        if any(line.lstrip().lower().startswith(start) for line in (top[0], first)):
            if any(mark in line for line in top[:20] for mark in ("<protein-matches", "interproscan")):
                cause = "is InterProScan's XML or JSON: give its TSV or GFF3 instead (-f tsv --goterms)"
            else:
                cause = f"is {kind}; expected a table, a UniProt file, a GAF, FASTA, GFF3 or GenBank"
            raise InputError.at(source.path, None, cause)
