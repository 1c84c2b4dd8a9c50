"""Downloading entries from UniProt's REST service, as a table that ``read_proteins`` reads."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode, urljoin, urlsplit

from ..core import limits
from ..core.errors import InputError, ServiceError
from ..formats.files import PathArg, open_bytes
from ..formats.identifiers import examples, is_uniprot, quote, split_accession
from . import http
from .downloads import Progress, base_url, cache_file, cache_note, save

if TYPE_CHECKING:
    import requests

UNIPROT_URL = "https://rest.uniprot.org"
#: The fields that we ask for, and their headers. A column for each aspect tells every term's aspect.
COLUMNS = {
    "accession": "Entry",
    "go_p": "Gene Ontology (biological process)",
    "go_f": "Gene Ontology (molecular function)",
    "go_c": "Gene Ontology (cellular component)",
    "cc_subcellular_location": "Subcellular location [CC]",
    "lit_pubmed_id": "PubMed ID",
    "sequence": "Sequence",
}

_PAGE = 500
# UniProt takes 1,000, but that many make an address longer than the 8 kB that proxies often allow.
_BATCH = 500
_LISTED = 20


def fetch_organism(
    taxon_id: int | str, out: PathArg, *, refresh: bool = False, progress: Progress | None = None
) -> list[str]:
    """Save the reviewed entries of one organism, such as 9606, as ``out``, and return notes."""
    taxon = re.fullmatch(r"0*([1-9][0-9]{0,9})", str(taxon_id).strip())
    if not taxon:
        raise InputError(f"an organism is an NCBI taxonomy id, such as 9606, not {quote(str(taxon_id))}")
    with http.session() as session:
        service = _Service(session, refresh)
        query = f"(organism_id:{taxon[1]}) AND (reviewed:true)"
        rows = service.entries("search", {"query": query, "size": _PAGE}, progress)
    if not rows:
        raise InputError(
            f"UniProt has no reviewed entry for organism {taxon[1]}; a strain has an id of its own"
        )
    _save_table(out, COLUMNS.values(), rows.values())
    return service.notes(len(rows))


def fetch_accessions(
    accessions: Iterable[str], out: PathArg, *, refresh: bool = False, progress: Progress | None = None
) -> list[str]:
    """Save these entries as ``out``, in their order, and return notes on those that moved or are missing."""
    remarks: defaultdict[str, list[str]] = defaultdict(list)
    wanted = _valid_accessions(accessions, remarks)
    with http.session() as session:
        service = _Service(session, refresh)
        rows = service.batches(wanted, progress)
        moved = {}
        for accession in (name for name in wanted if name not in rows):
            successors = service.successors(accession)
            if len(successors) > 1:
                remarks["Left out, split into several entries"] += [f"{accession} ({examples(successors)})"]
            else:
                moved[accession] = successors[0] if successors else ""
            if progress:
                progress(min(len(rows) + len(moved), len(wanted)), len(wanted))
        rows |= service.batches([name for name in moved.values() if name and name not in rows], None)
    for old, new in moved.items():
        if new in rows:
            remarks["Merged into another entry, and saved under its accession"] += [f"{old} -> {new}"]
        else:
            remarks["Left out, deleted from UniProt or unknown to it"] += [old]
    requested = defaultdict(list)
    for accession in wanted:
        if (current := moved.get(accession, accession)) in rows:
            requested[current].append(accession)
    notes = [f"{what}: {len(names):,} ({examples(names, _LISTED)})." for what, names in remarks.items()]
    if not requested:
        raise InputError(" ".join(["UniProt has none of these accessions.", *notes]))
    table = (f"{rows[current]}\t{'; '.join(names)}" for current, names in requested.items())
    _save_table(out, [*COLUMNS.values(), "Requested as"], table)
    if progress:
        progress(len(wanted), len(wanted))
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


class _Service:
    """The requests of one download. Each finished answer is cached, so an interrupted list resumes."""

    def __init__(self, session: "requests.Session", refresh: bool) -> None:
        self._session, self._refresh = session, refresh
        self._base = base_url("PMPSL_UNIPROT_URL", UNIPROT_URL)
        self._releases: set[str] = set()
        self._cache_notes: set[str] = set()

    def notes(self, count: int) -> list[str]:
        release = " and ".join(sorted(self._releases)) or "not stated"
        return [f"Entries saved: {count:,} (UniProt release {release}).", *sorted(self._cache_notes)[:1]]

    def batches(self, accessions: list[str], progress: Progress | None) -> dict[str, str]:
        rows: dict[str, str] = {}
        ordered = sorted(set(accessions))
        for start in range(0, len(ordered), _BATCH):
            rows |= self.entries("accessions", {"accessions": ",".join(ordered[start : start + _BATCH])})
            if progress:
                progress(min(len(rows), len(ordered)), len(ordered))
        return rows

    def entries(
        self, endpoint: str, options: dict[str, Any], progress: Progress | None = None
    ) -> dict[str, str]:
        """Each current entry's row by accession. An obsolete entry, if listed at all, has no sequence."""
        query = urlencode({**options, "format": "tsv", "fields": ",".join(COLUMNS)})
        url = f"{self._base}/uniprotkb/{endpoint}?{query}"
        answer = self._cached(url, lambda: self._pages(url, endpoint == "search", progress))
        self._releases.update(answer["releases"])
        return {row.partition("\t")[0]: row for row in answer["rows"] if not row.endswith("\t")}

    def successors(self, accession: str) -> list[str]:
        """The entries that took the place of an accession that a batch did not return."""
        url = f"{self._base}/uniprotkb/{accession}?format=json&fields=accession"
        return self._cached(url, lambda: {"successors": self._ask_successors(url, accession)})["successors"]

    def _ask_successors(self, url: str, accession: str) -> list[str]:
        response = self._get(url, (404, 410))
        if response.is_redirect:
            names = [urlsplit(response.headers["Location"]).path.rpartition("/")[2].partition(".")[0]]
        elif not response.ok:
            names = list(self.entries("search", {"query": f"sec_acc:{accession}", "size": _PAGE}))
        else:
            try:
                entry = response.json()
                if entry.get("entryType") == "Inactive":
                    names = list(entry.get("inactiveReason", {}).get("mergeDemergeTo", []))
                else:
                    names = [entry["primaryAccession"]]
            except (ValueError, LookupError, AttributeError, TypeError) as error:
                raise ServiceError(f"UniProt's answer for {accession} is not an entry") from error
        return [split_accession(name)[0] for name in map(str, names) if is_uniprot(name)]

    def _cached(self, url: str, download: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        path = cache_file("uniprot", url, ".json.gz")
        if not self._refresh:
            try:
                with open_bytes(path) as stream:
                    answer = json.load(stream)
                self._cache_notes.add(cache_note(path))
                return answer
            except ValueError:  # Missing or damaged.
                pass
        answer = download()
        save(path, json.dumps(answer).encode())
        return answer

    def _pages(self, url: str, is_search: bool, progress: Progress | None) -> dict[str, Any]:
        rows: list[str] = []
        releases, visited = set(), set()
        total = 0
        while url:
            if url in visited or urlsplit(url)[:2] != urlsplit(self._base)[:2] or len(rows) > limits.MAX_ROWS:
                raise ServiceError("UniProt's links to the next page have no end, or lead to another server")
            visited.add(url)
            response = self._get(url)
            rows += _rows(response)
            releases.add(response.headers.get("x-uniprot-release", "not stated"))
            stated = response.headers.get("x-total-results", "")
            total = int(stated) if stated.isdecimal() else total
            if progress:
                progress(len(rows), total)
            url = urljoin(url, response.links["next"]["url"]) if "next" in response.links else ""
        if is_search and len(rows) < total:
            raise ServiceError(f"UniProt sent {len(rows):,} of {total:,} entries: try again")
        return {"rows": rows, "releases": sorted(releases)}

    def _get(self, url: str, accept: tuple[int, ...] = ()) -> "requests.Response":
        response = http.request(self._session, "GET", url, accept=(400, *accept), allow_redirects=False)
        if response.status_code == 400:
            try:
                reason = "; ".join(response.json()["messages"])
            except (ValueError, LookupError, TypeError):
                reason = "no reason given"
            raise ServiceError(f"UniProt refused the request: {reason[:500]}")
        return response


def _rows(response: "requests.Response") -> list[str]:
    """A page's rows. Every page repeats the header, and a page of no entries may be empty."""
    header, *rows = re.split(r"\r?\n", response.content.decode(errors="replace"))
    is_table = not response.content or (
        header.startswith("Entry\t") and header.count("\t") == len(COLUMNS) - 1
    )
    if response.status_code != 200 or not is_table:
        raise ServiceError("UniProt's answer is not the table that was asked for")
    # An obsolete entry's row may stop early, but it still has its line end.
    if rows and rows[-1]:
        raise ServiceError("UniProt's answer is cut off: try again")
    return [row for row in rows if row.count("\t") == len(COLUMNS) - 1]
