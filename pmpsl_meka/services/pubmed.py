"""Titles and abstracts from NCBI's efetch, within its rules."""

import hashlib
import io
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress

from ..core.errors import InputError, ServiceError
from ..core.folders import cache_folder
from ..formats.article import Article
from ..formats.files import PathArg
from ..formats.identifiers import examples, parse_pmids
from ..formats.jsonl import write_jsonl
from ..formats.pubmed_xml import parse_pubmed_xml
from . import http
from .downloads import base_url

EFETCH = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/efetch.fcgi"
BATCH = 200
#: Requests a second that NCBI allows, without an API key and with one.
RATE, RATE_WITH_KEY = 3, 10


def fetch_abstracts(
    pmids: Iterable[str],
    out: PathArg,
    *,
    email: str | None = None,
    api_key: str | None = None,
    progress: http.Progress | None = None,
) -> list[str]:
    """Write the records of these ids to ``out`` as JSON Lines, and return notes on what is lacking.

    Each answer is cached as it arrives, so a stopped download goes on where it was. ``NCBI_EMAIL`` and
    ``NCBI_API_KEY`` give the defaults, and ``PMPSL_PUBMED_URL`` another address.
    """
    wanted = list(dict.fromkeys(parse_pmids(pmids if isinstance(pmids, str) else " ".join(map(str, pmids)))))
    if not wanted:
        raise InputError("there is no PubMed id to fetch")
    efetch = _Efetch(email, api_key)
    report = progress or (lambda done, total: None)
    with _cache(efetch.url) as cache, efetch.client:
        new = [pmid for pmid in wanted if _cached(cache, pmid) is None]
        report(len(wanted) - len(new), len(wanted))
        for start in range(0, len(new), BATCH):
            articles = efetch.get(new[start : start + BATCH])
            with cache:
                cache.executemany("INSERT OR REPLACE INTO articles VALUES (?, ?, ?)", articles)
            report(len(wanted) - len(new[start + BATCH :]), len(wanted))
        found = {pmid: article for pmid in wanted if (article := _cached(cache, pmid))}
    if not found:
        raise ServiceError(f"PubMed returned no record for any of the ids: {examples(wanted)}")
    write_jsonl(out, found.values())
    return _notes(wanted, found, anonymous=bool(new) and not efetch.email)


def _notes(wanted: list[str], found: dict[str, Article], *, anonymous: bool) -> list[str]:
    lacking = {
        "Ids that PubMed did not return": [pmid for pmid in wanted if pmid not in found],
        "Records with no abstract": [pmid for pmid, article in found.items() if not article.abstract],
    }
    notes = [f"{what}: {len(ids):,} ({examples(ids)})." for what, ids in lacking.items() if ids]
    if anonymous:
        notes.append("NCBI asks for an email address with each request: set NCBI_EMAIL.")
    return notes


class _Efetch:
    def __init__(self, email: str | None, api_key: str | None) -> None:
        self.url = base_url("PMPSL_PUBMED_URL", EFETCH)
        self.email = (email or os.environ.get("NCBI_EMAIL", "")).strip() or None
        self.api_key = (api_key or os.environ.get("NCBI_API_KEY", "")).strip() or None
        self.pause = 1 / (RATE_WITH_KEY if self.api_key else RATE)
        self.client = http.session()

    def get(self, pmids: list[str]) -> list[Article]:
        from filelock import FileLock

        # NCBI's limit is for the whole machine, so downloads that run at once take turns.
        with FileLock(cache_folder() / "pubmed" / "turn.lock"):
            return http.retried(lambda: self._ask(pmids))

    def _ask(self, pmids: list[str]) -> list[Article]:
        """One request, by POST, which takes long lists and keeps the key out of the address."""
        form = {"db": "pubmed", "retmode": "xml", "id": ",".join(pmids), "tool": "pmpsl-meka"}
        sender = {"email": self.email, "api_key": self.api_key}
        time.sleep(self.pause)
        reply = http.request(self.client, self.url, form=form | sender, accept=(400,))
        if reply.status == 400:
            advice = ": check the API key" if self.api_key else ""
            raise ServiceError(f"PubMed refused the request with HTTP status 400{advice}")
        # An error may follow some records. No abstract can hold this tag, since its text is escaped.
        if b"<ERROR>" not in reply.body:
            with suppress(InputError):
                return list(parse_pubmed_xml(io.BytesIO(reply.body), "PubMed's answer"))
        # The answer is not quoted, because NCBI's error messages repeat the API key.
        cause = "PubMed sent an error or a damaged answer instead of records"
        raise http.PassingError(f"{cause}: try again later, and the download will resume")


@contextmanager
def _cache(url: str) -> Iterator[sqlite3.Connection]:
    """The records that came from this address. An id that was not returned is asked for again next time."""
    path = cache_folder() / "pubmed" / f"{hashlib.sha256(url.encode()).hexdigest()[:16]}.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS articles (pmid TEXT PRIMARY KEY, title, abstract)")
            yield cache
    except (OSError, sqlite3.Error) as error:
        cause = f"the cache cannot be used ({error}): delete it, or set PMPSL_CACHE to another folder"
        raise InputError.at(path, None, cause) from error


def _cached(cache: sqlite3.Connection, pmid: str) -> Article | None:
    row = cache.execute("SELECT * FROM articles WHERE pmid = ?", [pmid]).fetchone()
    return Article(*row) if row else None
