"""Reading proteins from a file of any format, told by its content."""

from collections.abc import Callable, Collection
from itertools import islice

from ..core.errors import InputError
from ..core.proteins import ProteinFile
from .collector import Collector
from .fasta import is_fasta, read_fasta
from .files import PathArg, read_lines
from .gaf import is_gaf, read_gaf
from .locations import LocationMapper
from .protein_table import read_identifiers, read_table
from .swissprot import is_swissprot, read_swissprot
from .workbook import is_workbook

__all__ = ["read_identifiers", "read_proteins"]

_OTHER_FORMATS = {
    "@relation": "an ARFF file, which holds features and not proteins",
    "format-version:": "an ontology",
    "<": "XML or a web page",
    "{": "JSON",
    "%pdf": "a PDF",
    "!gpa": "a GPAD file",
}


def read_proteins(
    path: PathArg,
    *,
    location_map: PathArg | None = None,
    only: Collection[str] | None = None,
    max_location_words: int | None = None,
) -> ProteinFile:
    """Read a table, a UniProt export, a Swiss-Prot flat file, a GAF, FASTA or a list, plain or compressed.

    ``location_map`` is a table of locations and their classes to use in place of the default one. ``only``
    names the accessions to keep. An entry whose UniProt location text has more than ``max_location_words``
    words gets no location.
    """
    collector = Collector(path, LocationMapper(location_map, max_location_words), only)
    return _reader(path)(collector)


def _reader(path: PathArg) -> Callable[[Collector], ProteinFile]:
    if is_workbook(path):
        return read_table
    top = [line[:20_000] for line in islice(filter(str.strip, read_lines(path)), 200)]
    if not top:
        raise InputError.at(path, None, "is empty")
    first = next((line for line in top if not line.lstrip().startswith("%")), "")
    for start, kind in _OTHER_FORMATS.items():
        if any(line.lstrip().lower().startswith(start) for line in (top[0], first)):
            raise InputError.at(path, None, f"is {kind}; expected a table, a UniProt file, a GAF or FASTA")
    for fits, reader in ((is_gaf, read_gaf), (is_swissprot, read_swissprot), (is_fasta, read_fasta)):
        if fits(top):
            return reader
    return read_table
