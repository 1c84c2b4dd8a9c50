"""Downloading entries from UniProt's REST service, as a table that ``read_proteins`` reads."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ..core import limits
from ..core.errors import InputError
from ..formats.files import PathArg
from ..formats.identifiers import examples, is_uniprot, quote, split_accession
from . import http
from .downloads import save
from .uniprot_api import COLUMNS, Service

# UniProt takes 1,000, but that many make an address longer than the 8 kB that proxies often allow.
_BATCH = 500
_LISTED = 20


def fetch_organism(
    taxon_id: int | str, out: PathArg, *, refresh: bool = False, progress: http.Progress | None = None
) -> list[str]:
    """Save the reviewed entries of a taxon and of those below it as ``out``, and return notes."""
    taxon = re.fullmatch(r"0*([1-9][0-9]{0,9})", str(taxon_id).strip())
    if not taxon:
        raise InputError(f"an organism is an NCBI taxonomy id, such as 9606, not {quote(str(taxon_id))}")
    with http.session() as session:
        service = Service(session, refresh)
        # `organism_id` would leave out the strains, which hold most entries of a species of bacteria.
        rows = service.search(f"(taxonomy_id:{taxon[1]}) AND (reviewed:true)", progress)
    if not rows:
        raise InputError(f"UniProt has no reviewed entry for the taxon {taxon[1]} or any below it")
    _save_table(out, COLUMNS.values(), rows.values())
    return service.notes(len(rows))


def fetch_accessions(
    accessions: Iterable[str], out: PathArg, *, refresh: bool = False, progress: http.Progress | None = None
) -> list[str]:
    """Save these entries as ``out``, in their order, and return notes on those that moved or are missing."""
    remarks: defaultdict[str, list[str]] = defaultdict(list)
    wanted = _valid_accessions(accessions, remarks)
    ordered = sorted(wanted)
    rows: dict[str, str] = {}
    successors: dict[str, list[str]] = {}
    with http.session() as session:
        service = Service(session, refresh)
        for start in range(0, len(ordered), _BATCH):
            answer = service.batch(ordered[start : start + _BATCH])
            rows |= answer.rows
            successors |= answer.successors
            if progress:
                progress(min(start + _BATCH, len(ordered)), len(ordered))
    requested = defaultdict(list)
    for accession in wanted:
        match successors.get(accession, [accession]):
            case []:
                remarks["Left out, deleted from UniProt or unknown to it"].append(accession)
            case [current]:
                requested[current].append(accession)
                if current != accession:
                    remarks["Merged into another entry, and saved under its accession"].append(
                        f"{accession} -> {current}"
                    )
            case several:
                remarks["Left out, split into several entries"].append(f"{accession} ({examples(several)})")
    notes = [f"{what}: {len(names):,} ({examples(names, _LISTED)})." for what, names in remarks.items()]
    if not requested:
        raise InputError(" ".join(["UniProt has none of these accessions.", *notes]))
    table = (f"{rows[current]}\t{'; '.join(names)}" for current, names in requested.items())
    _save_table(out, [*COLUMNS.values(), "Requested as"], table)
    return service.notes(len(requested)) + notes


def _valid_accessions(names: Iterable[str], remarks: defaultdict[str, list[str]]) -> list[str]:
    """Each accession once. One that is malformed could fail its whole batch, so it is never sent."""
    wanted: dict[str, None] = {}
    for name in filter(str.strip, [names] if isinstance(names, str) else names):
        accession, is_isoform = split_accession(name)
        if not is_uniprot(accession):
            remarks["Left out, not UniProt accessions"].append(quote(name))
            continue
        if is_isoform:
            remarks["Isoforms and chains, fetched as their entry"].append(name.strip())
        elif accession in wanted:
            remarks["Repeated, fetched once"].append(accession)
        wanted[accession] = None
        if len(wanted) > limits.MAX_ROWS:
            raise InputError(f"over the limit of {limits.MAX_ROWS:,} accessions")
    if not wanted:
        given = examples(remarks["Left out, not UniProt accessions"]) or "none"
        raise InputError(f"expected UniProt accessions, such as P04637, but found {given}")
    return list(wanted)


def _save_table(out: PathArg, header: Iterable[str], rows: Iterable[str]) -> None:
    save(out, "\n".join(["\t".join(header), *rows, ""]).encode())
