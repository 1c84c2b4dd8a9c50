import gzip
import json
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from pubmed_server import article_set, serve
from replies import CUTS, DROPPED

from pmpsl_meka.core.errors import InputError, ServiceError
from pmpsl_meka.formats.abstracts import read_abstracts
from pmpsl_meka.services import http
from pmpsl_meka.services.pubmed import fetch_abstracts

RECORDS = {str(n): (f"Title {n}.", f"Größe < {n} & more.") for n in range(1, 1001)} | {"2000": ("Bare.", "")}
KEY = "0123secret"
PASSING = [
    *CUTS,
    DROPPED,
    (503, "", {"Retry-After": "soon"}),
    (200, "", {}),
    (200, "<html><body>Busy</body></html>", {}),
    (200, f"<eFetchResult><ERROR>bad key {KEY}</ERROR></eFetchResult>", {}),
    (200, article_set({"201": "Text."}).replace("</PubmedArticle>", "</PubmedArticle><ERROR>x</ERROR>"), {}),
]


@pytest.fixture
def server(monkeypatch, tmp_path):
    with serve(RECORDS) as running:
        monkeypatch.setenv("PMPSL_PUBMED_URL", running.url)
        monkeypatch.setenv("PMPSL_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("NCBI_EMAIL", "user@example.org")
        monkeypatch.setenv("NCBI_API_KEY", KEY)
        monkeypatch.setattr(http, "WAITS", (0, 0))
        yield running


@pytest.fixture
def out(tmp_path):
    return tmp_path / "abstracts.jsonl"


def test_the_server_enforces_the_rate(server):
    form = {"db": "pubmed", "retmode": "xml", "id": "1", "tool": "test"}
    assert server.answer("GET", form)[0] == 200
    server.times += [server.times[0] + 60] * 2
    server.times[0] += 60
    assert requests.get(server.url, params=form, timeout=5).status_code == 429


def test_a_download_keeps_the_rules_retries_included(server, out, monkeypatch):
    monkeypatch.delenv("NCBI_API_KEY")
    server.script = [(500, "", {}), None, (502, "", {})]
    steps = []
    notes = fetch_abstracts(map(str, range(1, 451)), out, progress=lambda *step: steps.append(step))
    assert (notes, server.violations) == ([], [])
    assert steps == [(0, 450), (200, 450), (400, 450), (450, 450)]
    assert read_abstracts(out) == {str(n): " ".join(RECORDS[str(n)]) for n in range(1, 451)}
    assert {(form["email"], form.get("api_key")) for form in server.requests} == {("user@example.org", None)}


def test_downloads_at_once_share_the_rate(server, tmp_path, monkeypatch):
    monkeypatch.delenv("NCBI_API_KEY")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda pmid: fetch_abstracts([pmid], tmp_path / pmid), "1234"))
    assert (len(server.requests), server.violations) == (4, [])


def test_notes_order_and_gzip(server, tmp_path, monkeypatch):
    monkeypatch.delenv("NCBI_EMAIL")
    notes = fetch_abstracts(["2000", "PMID: 007", "7", "5000"], tmp_path / "a.gz", api_key="other")
    assert notes[:2] == ["Ids that PubMed did not return: 1 (5000).", "Records with no abstract: 1 (2000)."]
    assert "NCBI_EMAIL" in notes[2]
    lines = gzip.decompress((tmp_path / "a.gz").read_bytes()).splitlines()
    assert [json.loads(line)["pmid"] for line in lines] == ["2000", "7"]
    assert server.requests[0]["api_key"] == "other"


@pytest.mark.parametrize("fault", PASSING)
def test_a_broken_answer_is_asked_for_again(server, out, fault):
    server.script = [fault]
    assert fetch_abstracts(["201", "202"], out) == []
    assert read_abstracts(out) == {pmid: " ".join(RECORDS[pmid]) for pmid in ("201", "202")}


@pytest.mark.parametrize(
    "answers",
    [
        *([fault] * 3 for fault in PASSING),
        [(400, f'{{"error": "API key invalid", "api-key": "{KEY}"}}', {})],
        [(403, "", {})],
    ],
)
def test_a_failed_download_keeps_the_old_file_hides_the_key_and_resumes(server, out, answers):
    out.write_text("earlier")
    pmids = [str(n) for n in range(1, 203)]
    server.script = [None, *answers]
    with pytest.raises(ServiceError) as caught:
        fetch_abstracts(pmids, out)
    assert KEY not in "".join(traceback.format_exception(caught.value))
    assert out.read_text() == "earlier"
    fetch_abstracts(pmids, out)
    fetch_abstracts(pmids, out)
    assert [form["id"] for form in server.requests[1 + len(answers) :]] == ["201,202"]
    assert list(read_abstracts(out)) == pmids


def test_retry_after_is_obeyed(server, out):
    server.script = [(429, "", {"Retry-After": 1})]
    fetch_abstracts(["1"], out)
    assert server.times[1] - server.times[0] >= 1


@pytest.mark.parametrize("pmids", [[], ["12&db=protein"], ["P12345"]])
def test_bad_ids_are_never_sent(server, out, pmids):
    with pytest.raises(InputError, match="PubMed id"):
        fetch_abstracts(pmids, out)
    assert not server.requests


def test_nothing_returned_writes_nothing(server, out):
    with pytest.raises(ServiceError, match="no record"):
        fetch_abstracts(["5000"], out)
    assert not out.exists()


def test_a_damaged_cache_is_named(server, out, tmp_path):
    fetch_abstracts(["1"], out)
    (cache,) = (tmp_path / "cache").rglob("*.sqlite")
    cache.write_bytes(b"damaged" * 100)
    with pytest.raises(InputError, match=r"sqlite: the cache cannot be used"):
        fetch_abstracts(["1"], out)


def test_retries_end(server, out):
    server.script = [(503, "", {})] * 4
    with pytest.raises(ServiceError, match="status 503: try again later"):
        fetch_abstracts(["1"], out)
    assert len(server.requests) == 3


def test_a_silent_server_fails_without_showing_the_key(server, out, monkeypatch):
    server.shutdown()
    monkeypatch.setenv("PMPSL_PUBMED_URL", f"{server.url}?api_key={KEY}")
    monkeypatch.setattr(http, "TIMEOUT", 0.05)
    with pytest.raises(ServiceError, match=r"^127.0.0.1 (did not answer|could not be reached)") as caught:
        fetch_abstracts(["1"], out)
    assert KEY not in "".join(traceback.format_exception(caught.value))


def test_a_malformed_address(server, out, monkeypatch):
    monkeypatch.setenv("PMPSL_PUBMED_URL", "no address")
    with pytest.raises(ServiceError, match="not a valid"):
        fetch_abstracts(["1"], out)
