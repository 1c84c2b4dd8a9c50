"""GO annotation files, GAF 2.1 and 2.2, read as a stream.

Biopython's reader builds a dict of 17 fields for each line, which makes it several times slower.
"""

from ..core.errors import InputError
from ..core.proteins import Annotation, ProteinFile
from .collector import Collector
from .files import read_lines
from .identifiers import has_term, is_negated, parse_aspect, parse_terms

# The last two of the 17 columns are optional, and editors strip the tabs before them.
_REQUIRED_COLUMNS = 15


def is_gaf(top: list[str]) -> bool:
    rows = (line.split("\t") for line in top)
    return any(line.lstrip('"! ').lower().startswith("gaf-version") for line in top) or any(
        len(cells) >= _REQUIRED_COLUMNS and has_term(cells[4]) and len(cells[8].strip()) == 1
        for cells in rows
    )


def read_gaf(collector: Collector) -> ProteinFile:
    collector.expects_repeats = True
    # Each distinct spelling is checked once; after that a line costs one split and a few look-ups.
    known: dict[tuple[str, str, str], Annotation] = {}
    negated: dict[str, bool] = {}
    targets: dict[str, list[Annotation]] = {}
    name, target = None, None
    for number, line in enumerate(read_lines(collector.path), 1):
        cells = line.split("\t", _REQUIRED_COLUMNS - 1)
        if "!" in cells[0] and cells[0].lstrip('" ').startswith("!"):
            continue
        try:
            if len(cells) < _REQUIRED_COLUMNS or not cells[1]:
                _require_blank(line, len(cells))
                continue
            if cells[1] != name:
                name = cells[1]
                target = targets.get(name)
                if target is None and (accession := collector.admit(_bare(name))) is not None:
                    target = targets[name] = collector.annotations_of(accession)
            if target is None:
                continue
            if (qualifier := cells[3]) not in negated:
                negated[qualifier] = is_negated(qualifier)
            if negated[qualifier]:
                collector.negated += 1
                continue
            key = (cells[4], cells[8], cells[6])
            target.append(known.get(key) or known.setdefault(key, _annotation(collector, *key)))
        except InputError as error:
            raise InputError.at(collector.path, number, str(error)) from None
    return collector.finish({"annotations"})


def _require_blank(line: str, columns: int) -> None:
    if line.strip() and columns < _REQUIRED_COLUMNS:
        raise InputError(f"a GAF row has 15 to 17 columns between tabs, not {columns}; is the file cut off?")
    if line.strip():
        raise InputError("the accession is missing")


def _annotation(collector: Collector, term: str, aspect: str, evidence: str) -> Annotation:
    terms = parse_terms(_bare(term))
    if len(terms) != 1:
        raise InputError("the fifth column must hold one GO id")
    return collector.annotation(terms[0], parse_aspect(_bare(aspect)), _bare(evidence).upper())


def _bare(cell: str) -> str:
    return cell.strip('" ')
