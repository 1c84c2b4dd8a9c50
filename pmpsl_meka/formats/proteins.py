"""Reading proteins from a file of any format, told by its content."""

import math
from collections.abc import Collection

from ..core.errors import InputError
from ..core.proteins import ProteinFile
from .collector import Collector
from .fasta import is_fasta, read_fasta
from .files import PathArg
from .genomes import is_genbank, read_genbank
from .gff import is_gff, read_gff
from .layout import Choices
from .locations import LocationMapper
from .protein_table import read_identifiers, read_table
from .source import Frame, Source, open_source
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
    path: PathArg | Frame,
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

    :param path: a plain or compressed file, a pipe, ``-`` for standard input, or a data frame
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
    source = open_source(path)
    collector = Collector(source.path, mapper, only, isoforms)
    if not source.sheets:
        top = [line[:20_000] for line in source.top if line.strip()]
        _refuse_other_formats(source, top)
        for fits, reader in _READERS:
            if fits(top):
                return reader(collector, source)
    return read_table(collector, source, Choices(id_column, go_column, min_score, is_query=isoforms))


def _refuse_other_formats(source: Source, top: list[str]) -> None:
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
