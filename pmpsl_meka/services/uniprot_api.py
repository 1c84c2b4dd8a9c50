"""The requests of UniProt's REST service, and the checks that an answer must pass before it is kept."""

import json
import re
from collections.abc import Callable, Collection
from functools import partial
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlencode, urljoin, urlsplit

from ..core import limits
from ..core.errors import ServiceError
from ..formats.identifiers import examples, is_uniprot, split_accession
from . import http
from .downloads import Cache, base_url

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
_MOST_MERGES = 10
# What UniProt writes when it fails after sending status 200.
_STREAM_ERROR = b"Error encountered when streaming data"


class Answer(NamedTuple):
    """Current entries' rows by accession, and for each obsolete accession the entries that took its place."""

    rows: dict[str, str]
    successors: dict[str, list[str]]
    releases: list[str]


class Service:
    """The requests of one download. Each finished search or batch is cached, so a stopped list resumes."""

    def __init__(self, session: "requests.Session", refresh: bool) -> None:
        self._session, self._cache = session, Cache("uniprot", refresh=refresh)
        self._base = base_url("PMPSL_UNIPROT_URL", UNIPROT_URL)
        self._releases: set[str] = set()

    def notes(self, count: int) -> list[str]:
        release = " and ".join(sorted(self._releases)) or "not stated"
        return [f"Entries saved: {count:,} (UniProt release {release}).", *self._cache.notes()]

    def search(self, query: str, progress: http.Progress | None = None) -> dict[str, str]:
        url = self._table_url("search", query=query, size=_PAGE)
        return self._cached(url, lambda: self._table(url, is_search=True, progress=progress)).rows

    def batch(self, accessions: list[str]) -> Answer:
        """The rows of these accessions, or of the one entry that each was merged into."""
        url = self._table_url("accessions", accessions=",".join(accessions))
        return self._cached(url, lambda: self._completed(self._table(url), accessions))

    def _cached(self, url: str, download: Callable[[], Answer]) -> Answer:
        answer = Answer(*json.loads(self._cache.get(url, lambda: json.dumps(download()).encode())))
        self._releases.update(answer.releases)
        return answer

    def _table_url(self, endpoint: str, **options: str | int) -> str:
        query = urlencode({**options, "format": "tsv", "fields": ",".join(COLUMNS)})
        return f"{self._base}/uniprotkb/{endpoint}?{query}"

    def _completed(self, first: Answer, accessions: list[str]) -> Answer:
        """Absence from a table proves nothing, so each absent accession is asked for alone."""
        successors = {name: self._current(name) for name in accessions if name not in first.rows}
        lacking = sorted({names[0] for names in successors.values() if len(names) == 1} - first.rows.keys())
        if not lacking:
            return first._replace(successors=successors)
        rest = self._table(self._table_url("accessions", accessions=",".join(lacking)), required=lacking)
        return Answer(first.rows | rest.rows, successors, first.releases + rest.releases)

    def _current(self, accession: str) -> list[str]:
        """The live entries that stand for an accession: itself, others, or none."""
        name = accession
        for _ in range(_MOST_MERGES):
            names = http.retried(partial(self._successors, name))
            if len(names) != 1 or names == [name]:
                return names
            (name,) = names
        raise ServiceError(f"UniProt's successors of {accession} have no end")

    def _successors(self, accession: str) -> list[str]:
        reply = self._get(f"{self._base}/uniprotkb/{accession}?format=json&fields=accession", (404, 410))
        if reply.status in (404, 410):
            url = self._table_url("search", query=f"sec_acc:{accession}", size=_PAGE)
            return list(self._table(url, is_search=True).rows)
        try:
            if reply.status != 200:
                names = [urlsplit(reply.headers["Location"]).path.rpartition("/")[2].partition(".")[0]]
            elif (entry := json.loads(reply.body)).get("entryType") == "Inactive":
                names = entry.get("inactiveReason", {}).get("mergeDemergeTo", [])
            else:
                names = [entry["primaryAccession"]]
            if all(map(is_uniprot, names)):
                return [split_accession(name)[0] for name in names]
        except ValueError, LookupError, AttributeError, TypeError:
            pass
        raise http.PassingError(f"UniProt's answer for {accession} is not an entry: try again later")

    def _table(
        self,
        url: str,
        *,
        is_search: bool = False,
        required: Collection[str] = (),
        progress: http.Progress | None = None,
    ) -> Answer:
        """All pages of a table. One that ends early between two rows looks whole, so the rows are counted."""

        def attempt() -> Answer:
            rows, releases, total = self._pages(url, progress)
            if is_search and total is None and not rows:
                raise http.PassingError("UniProt's answer is empty: try again later")
            # A batch's total may count accessions that have no entry.
            if is_search and total and len(rows) < total:
                raise http.PassingError(f"UniProt sent {len(rows):,} of {total:,} entries: try again later")
            current = {name: row for name, row in rows.items() if row}
            if absent := [name for name in required if name not in current]:
                raise http.PassingError(
                    f"UniProt has {examples(absent)} but did not send it: try again later"
                )
            return Answer(current, {}, sorted(releases))

        return http.retried(attempt)

    def _pages(self, url: str, progress: http.Progress | None) -> tuple[dict[str, str], set[str], int | None]:
        """The rows, the releases that they are from, and how many rows UniProt said there would be."""
        rows: dict[str, str] = {}
        releases, visited, total = set(), set(), None
        while url:
            if url in visited or urlsplit(url)[:2] != urlsplit(self._base)[:2] or len(rows) > limits.MAX_ROWS:
                raise ServiceError("UniProt's links to the next page have no end, or lead to another server")
            visited.add(url)
            reply, page = http.retried(partial(self._page, url))
            rows |= page
            releases.add(reply.headers.get("x-uniprot-release", "not stated"))
            stated = reply.headers.get("x-total-results", "")
            total = int(stated) if stated.isdecimal() else total
            if progress:
                progress(len(rows), total or 0)
            url = reply.next_page and urljoin(url, reply.next_page)
        return rows, releases, total

    def _page(self, url: str) -> tuple[http.Reply, dict[str, str]]:
        reply = self._get(url)
        return reply, _rows(reply)

    def _get(self, url: str, accept: tuple[int, ...] = ()) -> http.Reply:
        reply = http.request(self._session, url, accept=(400, *accept), follow_redirects=False)
        if reply.status == 400:
            try:
                reason = "; ".join(json.loads(reply.body)["messages"])
            except ValueError, LookupError, TypeError:
                reason = "no reason given"
            raise ServiceError(f"UniProt refused the request: {reason[:500]}")
        if _STREAM_ERROR in reply.body:
            raise http.PassingError("UniProt met an error while sending its answer: try again later")
        return reply


def _rows(reply: http.Reply) -> dict[str, str]:
    """A page's rows by accession. That of an obsolete entry, which has no sequence, is empty.

    Every page repeats the header, and a page of no entries may be empty.
    """
    header, *lines = re.split(r"\r?\n", reply.body.decode(errors="replace"))
    tabs = len(COLUMNS) - 1
    if reply.status != 200 or (
        reply.body and not (header.startswith("Entry\t") and header.count("\t") == tabs)
    ):
        raise http.PassingError("UniProt's answer is not the table that was asked for")
    if reply.body and not reply.body.endswith(b"\n"):
        raise http.PassingError("UniProt's answer is cut off: try again later")
    rows = {}
    for line in filter(None, lines):
        cells = line.split("\t")
        # An obsolete entry's row may stop early.
        sequence = "".join(cells[tabs:])
        if not is_uniprot(cells[0]) or len(cells) > len(COLUMNS) or not re.fullmatch("[A-Z]*", sequence):
            raise http.PassingError("UniProt's answer has a line that is no entry: try again later")
        rows[cells[0]] = line if sequence else ""
    return rows
