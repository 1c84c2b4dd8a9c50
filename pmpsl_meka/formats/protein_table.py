"""Tables of proteins: a user's own, UniProt's TSV and Excel exports, and bare lists."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import dropwhile

from ..core import limits
from ..core.errors import InputError
from ..core.proteins import COMPONENT, FUNCTION, PROCESS, Annotation, ProteinFile
from . import identifiers as ids
from .collector import Collector
from .files import PathArg
from .locations import TOPIC
from .sheet import Row, Sheet, open_sheet
from .tsv import unguard

_SPELLINGS = {
    role: names.split()
    for role, names in {
        "accession": "accession accessions entry uniprotaccession uniprotkbaccession uniprotid uniprotids "
        "uniprotac uniprot uniprotkb uniprotkbswissprotid proteinaccession accessionnumber accessionid acc "
        "proteinid proteinids geneproductid dbobjectid id ids identifier protein proteins query geneid gene",
        "comments": "subcellularlocationcc ccsubcellularlocation",
        "locations": "locations location subcellularlocations subcellularlocation subcellularlocalization "
        "subcellularlocalisation localizations localization localisations localisation compartments "
        "compartment labels label classes class",
        "terms": "goid goids geneontologyids geneontologyid gotermaccession gotermid goaccession "
        "geneontologygo goterms goterm go gos geneontology goannotations annotations terms term",
        PROCESS: "geneontologybiologicalprocess gop gobp biologicalprocess",
        FUNCTION: "geneontologymolecularfunction gof gomf molecularfunction",
        COMPONENT: "geneontologycellularcomponent goc gocc cellularcomponent",
        "aspect": "aspect aspects goaspect godomain namespace ontology",
        "evidence": "evidence evidencecode evidencecodes goevidencecode gotermevidencecode goevidence",
        "qualifier": "qualifier qualifiers",
        "pmids": "pmids pmid pubmedid pubmedids pubmed litpubmedid",
        "sequence": "sequence sequences proteinsequence seq",
    }.items()
}
_FIELDS = {
    **dict.fromkeys(("comments", "locations"), "locations"),
    **dict.fromkeys(("terms", PROCESS, FUNCTION, COMPONENT), "annotations"),
    "pmids": "pmids",
    "sequence": "sequence",
}
_UNKNOWN = (
    "is not a protein file that can be read: expected a table with an 'accession' column, a UniProt export, "
    "a Swiss-Prot flat file, a GAF, FASTA or a list of accessions"
)


def read_table(collector: Collector) -> ProteinFile:
    sheet = open_sheet(collector.path, _SPELLINGS)
    collector.notes = sheet.notes
    if sheet.header:
        _complete_columns(collector.path, sheet)
    if len(sheet.header) > 1:
        return _read_columns(collector, sheet, _full_rows(collector.path, sheet))
    if any(ids.has_term(cell) for _, cells in sheet.head for cell in cells):
        return _read_columns(collector, sheet, _unnamed_terms(sheet))
    if not sheet.header and _has_unnamed_locations(sheet):
        collector.notes.append("The table has no header; its second column was read as locations.")
        sheet.header, sheet.columns = ["accession", "locations"], {"accession": 0, "locations": 1}
        sheet.rows = _below_title(sheet)
        return _read_columns(collector, sheet, _full_rows(collector.path, sheet))
    for line, name in _listed(collector.path, sheet):
        try:
            collector.admit(name)
        except InputError as error:
            raise InputError.at(collector.path, line, str(error)) from None
    return collector.finish(())


def read_identifiers(path: PathArg) -> list[str]:
    """The ids of a bare list, or of a table's PubMed id column or else its accession column, each once."""
    sheet = open_sheet(path, _SPELLINGS)
    column = sheet.columns.get("pmids", sheet.columns.get("accession"))
    named: Iterator[tuple[int, str]]
    if column is not None and len(sheet.header) > 1:
        named = ((line, name) for line, cells in _full_rows(path, sheet) for name in _words(cells[column]))
    else:
        named = _listed(path, sheet)
    found: dict[str, None] = {}
    for line, name in named:
        found[name] = None
        if len(found) > limits.MAX_ROWS:
            raise InputError.at(path, line, f"over the limit of {limits.MAX_ROWS:,} ids")
    if not found:
        raise InputError.at(path, None, "holds no ids")
    return list(found)


def _complete_columns(path: PathArg, sheet: Sheet) -> None:
    """Tell by their content the columns whose header says too little."""
    columns, names = sheet.columns, [ids.squeeze(name) for name in sheet.header]
    for role, column in columns.items():
        if names.count(names[column]) > 1 and (role in _FIELDS or role == "accession"):
            raise InputError.at(path, None, f"has two columns named {ids.quote(sheet.header[column])}")
    tests = {"accession": ids.is_uniprot, "terms": ids.has_term}
    for role, test in tests.items():
        if role in columns or (role == "terms" and columns.keys() & {PROCESS, FUNCTION, COMPONENT}):
            continue
        for column in range(min(len(names), limits.MAX_LABELS)):
            filled = [cells[column] for _, cells in sheet.head if cells[column : column + 1] > [""]]
            if column not in columns.values() and 2 * sum(map(test, filled)) > len(filled):
                columns[role] = column
                break
    if "accession" not in columns:
        raise InputError.at(path, None, "the header has no column named 'accession' or 'Entry'")


def _full_rows(path: PathArg, sheet: Sheet) -> Iterator[Row]:
    """Rows with one cell for each column, without repeats of the header."""
    width = max(n for n, name in enumerate(sheet.header, 1) if name or n - 1 in sheet.columns.values())
    last = next((role for role, column in sheet.columns.items() if column == width - 1), "")
    # The last column's list may run on, unless its separator could be part of a location's name.
    runs_on = last in _FIELDS and (_FIELDS[last] != "locations" or sheet.separator in "; ")
    full = short = short_line = 0
    for line, cells in sheet.rows:
        short_line = 0
        if len(cells) < width:
            short, short_line = short + 1, line
            cells += [""] * (width - len(cells))
        elif len(cells) > width and any(cells[width:]):
            if not runs_on:
                cause = f"has {len(cells)} cells under {width} columns; join lists with ; and quote the cell"
                raise InputError.at(path, line, cause)
            cells[width - 1 :] = [sheet.separator.join(cells[width - 1 :])]
        elif cells[width - 1]:
            full += 1
        if cells[0].lower() == "total":
            sheet.notes.append(f"Line {line} was skipped as a row of totals.")
        elif cells != sheet.header:
            yield line, cells
    if short_line and short == 1 and full >= 10:
        raise InputError.at(path, short_line, "the last row alone lacks columns: the file looks cut off")


def _below_title(sheet: Sheet, *, is_list: bool = False) -> Iterator[Row]:
    """The rows from the first that starts with an id, in a table with no header that we know."""

    def is_title(row: Row) -> bool:
        first, *others = row[1]
        is_word = is_list and not any(others) and " " not in first and not first.endswith(":")
        return not (is_word or ids.looks_like_id(_words(first + " ?")[0]) or any(map(ids.has_term, others)))

    skipped = len(sheet.head) - len(list(dropwhile(is_title, sheet.head)))
    if skipped:
        text = ids.quote(" ".join(sheet.head[0][1]).strip())
        sheet.notes.append(f"Rows skipped as a title or header: {skipped} (from {text}).")
    return dropwhile(is_title, sheet.rows)


def _unnamed_terms(sheet: Sheet) -> Iterator[Row]:
    """Sort the cells of a table with no header: an id, GO ids, and perhaps aspect, evidence and NOT."""
    roles = ("accession", "terms", "aspect", "evidence", "qualifier")
    rows = _below_title(sheet)
    sheet.columns = {role: column for column, role in enumerate(roles)}

    def sort(line: int, cells: list[str]) -> Row:
        others = _words(cells[0]) + cells[1:] if ids.has_term(cells[0]) else cells
        name = next((cell for cell in others if not ids.has_term(cell)), "")
        others = [cell for cell in others if cell != name]
        terms = " ".join(filter(ids.has_term, others))
        rest = [cell for cell in others if cell and not ids.has_term(cell)]
        aspect = next(filter(ids.find_aspect, rest), "")
        evidence = next((cell for cell in rest if cell.upper() in ids.EVIDENCE_CODES), "")
        qualifier = next((cell for cell in rest if re.fullmatch(r"(?i)not([|_ ]\w+)?", cell)), "")
        return line, [name, terms or " ".join(rest), aspect, evidence, qualifier]

    return (sort(*row) for row in rows)


def _has_unnamed_locations(sheet: Sheet) -> bool:
    rows = [cells for _, cells in sheet.head if any(cells[1:])]
    fitting = sum(ids.is_uniprot(cells[0]) and not re.search(r"\d", "".join(cells[1:])) for cells in rows)
    return 2 * fitting > len(rows)


def _listed(path: PathArg, sheet: Sheet) -> Iterator[tuple[int, str]]:
    """The ids of a bare list, one or several to a line."""
    if not sheet.header and not any(ids.looks_like_id(w) for _, c in sheet.head for w in _words(c[0])[:1]):
        raise InputError.at(path, None, _UNKNOWN if sheet.head else "is empty")
    for line, cells in _below_title(sheet, is_list=True):
        words = _words(" ".join(cells))
        if len(words) > 1 and not all(map(ids.looks_like_id, words)):
            cause = (
                f"{ids.quote(' '.join(words))} is not a list of ids; a table needs a header with 'accession'"
            )
            raise InputError.at(path, line, cause)
        yield from ((line, word) for word in words)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", re.sub(r"(?i)\bpmid:? *", "", text))


def _read_columns(collector: Collector, sheet: Sheet, rows: Iterator[Row]) -> ProteinFile:
    columns = sheet.columns
    provides = {_FIELDS[role] for role in columns if role in _FIELDS}
    collector.expects_repeats = provides == {"annotations"} and not any(
        len(re.findall(r"(?i)GO ?[:_]", " ".join(cells))) > 1 for _, cells in sheet.head
    )
    term_columns = [(role, columns[role]) for role in (PROCESS, FUNCTION, COMPONENT) if role in columns]

    @lru_cache(maxsize=2**16 if collector.expects_repeats else 2**10)
    def annotations(terms: str, aspect: str, evidence: str) -> list[Annotation]:
        aspect, codes = ids.parse_aspect(aspect), ids.parse_evidence_codes(evidence)
        found = ids.parse_terms(terms)
        if len(found) > 1 and len(set(codes)) > 1:
            raise InputError("a row with several GO ids can have one evidence code only: use one row a term")
        return [collector.annotation(term, aspect, code) for term in found for code in codes]

    # A role with no column reads the empty cell that each row gets at its end.
    name_at, terms_at, aspect_at, evidence_at, qualifier_at = (
        columns.get(role, -1) for role in ("accession", "terms", "aspect", "evidence", "qualifier")
    )
    has_details = bool(provides - {"annotations"})
    name = accession = None
    for line, cells in rows:
        cells.append("")
        try:
            if cells[name_at] != name or not collector.expects_repeats:
                name = cells[name_at]
                accession = collector.admit(unguard(name))
            if accession is None:
                continue
            if has_details:
                _add_details(collector, accession, {role: cells[at] for role, at in columns.items()})
            if cells[qualifier_at] and ids.is_negated(cells[qualifier_at]):
                collector.negated += 1
                continue
            found = annotations(cells[terms_at], cells[aspect_at], cells[evidence_at])
            if term_columns:
                placed = [
                    a for role, at in term_columns for a in annotations(cells[at], role, cells[evidence_at])
                ]
                found = list({annotation.term: annotation for annotation in found + placed}.values())
            collector.annotations_of(accession).extend(found)
        except InputError as error:
            raise InputError.at(collector.path, line, str(error)) from None
    return collector.finish(provides)


def _add_details(collector: Collector, accession: str, cells: dict[str, str]) -> None:
    text = cells.get("locations", cells.get("comments"))
    if text and ("locations" not in cells or TOPIC.match(text)):
        collector.add_locations(accession, collector.mapper.from_comments(text))
    elif text:
        collector.add_locations(accession, collector.mapper.from_names(unguard(text)))
    if "pmids" in cells:
        collector.add_pmids(accession, ids.parse_pmids(cells["pmids"]))
    if "sequence" in cells:
        collector.add_sequence(unguard(cells["accession"]), ids.parse_sequence(cells["sequence"]))
