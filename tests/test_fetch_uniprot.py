import gzip
import hashlib
import json
import lzma

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from replies import CUTS, DROPPED
from uniprot_server import BROKEN_STREAMS, RELEASE, rows_from_tables, serve

from pmpsl_meka.core.errors import InputError, ServiceError
from pmpsl_meka.core.proteins import Annotation, Protein
from pmpsl_meka.formats.proteins import read_proteins
from pmpsl_meka.paper.benchmarks import BENCHMARKS
from pmpsl_meka.services import http
from pmpsl_meka.services.gene_ontology import fetch_ontology
from pmpsl_meka.services.uniprot import fetch_accessions, fetch_organism

ENTRY = {
    "go_p": "transport [GO:0006810]",
    "go_c": "cytosol [GO:0005829]; nucleus [GO:0005634]",
    "cc_subcellular_location": "SUBCELLULAR LOCATION: Nucleus {ECO:0000305}.",
    "lit_pubmed_id": "11; 12",
    "sequence": "MKV",
}
HUMAN = [f"P{number:05}" for number in range(1203)]
ROWS = [{"accession": name, **ENTRY} for name in HUMAN] + [
    {"accession": "Q00001", **ENTRY, "organism_id": 10090, "sec_acc": "O00004"},
    {"accession": "Q00002", **ENTRY, "reviewed": False},
    {"accession": "Q00003", **ENTRY, "organism_id": 562},
    {"accession": "Q00004", **ENTRY, "organism_id": 83333, "lineage": 562},
]
INACTIVE = {"O00001": ["P00007"], "O00002": ["P00001", "P00002"], "O00003": []}
INACTIVE |= {"O00006": ["O00001"], "O00007": ["O00003"], "O00009": ["O00002"]}
OBO = "format-version: 1.2\ndata-version: releases/2026-01-01\n\n[Term]\nid: GO:0005634\nname: nucleus\n"
BUSY = (503, "", {})
SIGN_IN = (200, "<html>Sign in</html>\n", {})
PASSING = [*CUTS, DROPPED, *BROKEN_STREAMS, BUSY, SIGN_IN, (200, "", {}), (302, "", {"Location": "/login"})]
TRIES = len(http.WAITS) + 1


class Site:
    def __init__(self, folder):
        self.faults, self.log, self.out, self.cache = [], [], folder / "out.tsv", folder / "cache"

    def saved(self):
        return [protein.accession for protein in read_proteins(self.out).proteins]


@pytest.fixture
def site(tmp_path, monkeypatch):
    site = Site(tmp_path)
    with serve(ROWS, OBO, inactive=INACTIVE, faults=site.faults, log=site.log) as site.url:
        monkeypatch.setenv("PMPSL_UNIPROT_URL", site.url)
        monkeypatch.setenv("PMPSL_ONTOLOGY_URL", site.url + "/")
        monkeypatch.setenv("PMPSL_CACHE", str(site.cache))
        monkeypatch.setattr(http, "WAITS", [0] * len(http.WAITS))
        yield site


def test_an_organism_comes_in_pages_with_every_field(site):
    steps = []
    notes = fetch_organism(9606, site.out, progress=lambda *step: steps.append(step))
    terms = (Annotation("GO:0006810", "P"), Annotation("GO:0005829", "C"), Annotation("GO:0005634", "C"))
    expected = [Protein(name, ("Nucleus",), terms, ("11", "12"), "MKV") for name in HUMAN]
    assert read_proteins(site.out).proteins == expected
    assert steps == [(500, 1203), (1000, 1203), (1203, 1203)]
    assert notes == [f"Entries saved: 1,203 (UniProt release {RELEASE})."]


@pytest.mark.parametrize(
    "fetch",
    [
        lambda out, **options: fetch_organism("10090", out, **options),
        lambda out, **options: fetch_accessions(["P00001"], out, **options),
        fetch_ontology,
    ],
)
def test_the_cache_answers_until_refreshed_or_damaged(site, fetch):
    fetch(site.out)
    packed = site.out.with_suffix(".gz")
    assert "cached" in fetch(packed)[-1]
    assert gzip.decompress(packed.read_bytes()) == site.out.read_bytes()
    assert len(site.log) == 1
    fetch(site.out, refresh=True)
    assert len(site.log) == 2
    for path in site.cache.rglob("*.gz"):
        path.write_bytes(path.read_bytes()[:-20])
    fetch(site.out)
    assert len(site.log) == 3


def test_a_species_includes_its_strains(site):
    fetch_organism(562, site.out)
    assert site.saved() == ["Q00003", "Q00004"]


@pytest.mark.parametrize("fault", PASSING)
@pytest.mark.parametrize(
    "fetch", [lambda out: fetch_organism(9606, out), lambda out: fetch_accessions(HUMAN[:520], out)]
)
def test_a_broken_page_or_batch_changes_nothing(site, tmp_path, monkeypatch, fetch, fault):
    site.faults += [None, fault]
    notes = fetch(site.out)
    monkeypatch.setenv("PMPSL_CACHE", str(tmp_path / "other"))
    assert fetch(tmp_path / "whole.tsv") == notes
    assert site.out.read_bytes() == (tmp_path / "whole.tsv").read_bytes()


@settings(max_examples=40)
@given(faults=st.lists(st.sampled_from([None, None, *PASSING]), max_size=20))
def test_whatever_breaks_a_download_is_right_or_fails_and_the_cache_stays_right(site, faults):
    asked = ["P00001", "O00001", "O00002", "O00003", "O00004", "P00002"]
    expected = fetch_accessions(asked, site.out, refresh=True), site.out.read_bytes()
    site.faults[:] = faults
    try:
        assert (fetch_accessions(asked, site.out, refresh=True), site.out.read_bytes()) == expected
    except ServiceError:
        assert len(faults) >= TRIES
    site.faults.clear()
    fetch_accessions(asked, site.out)
    assert site.out.read_bytes() == expected[1]


def test_a_live_entry_that_is_never_sent_is_not_called_deleted(site):
    site.faults += ["stream stops", None] + [(200, "", {})] * TRIES
    with pytest.raises(ServiceError, match="has P00002 but did not send it"):
        fetch_accessions(["P00001", "P00002"], site.out)
    assert not site.cache.exists()


def test_what_version_1_cached_is_not_used(site):
    fetch_accessions(["P00001"], site.out)
    (kept,) = site.cache.rglob("*.gz")
    kept.unlink()
    name = hashlib.sha256((site.url + site.log[0]).encode()).hexdigest()[:32]
    empty = json.dumps({"rows": [], "releases": [RELEASE]})
    kept.with_name(f"{name}.json.gz").write_bytes(gzip.compress(empty.encode()))
    assert len(fetch_accessions(["P00001"], site.out)) == 1
    assert site.log[1:] == site.log[:1]


def test_successors_are_followed_to_the_end(site):
    notes = " ".join(fetch_accessions(["O00006", "O00007", "O00009"], site.out))
    assert site.saved() == ["P00007"]
    for remark in ("O00006 -> P00007", "unknown to it: 1 (O00007)", "O00009 (P00001, P00002)"):
        assert remark in notes


def test_a_busy_server_is_asked_again(site):
    site.faults += [None, BUSY, None, (429, "", {"Retry-After": 0})]
    fetch_organism(9606, site.out)
    assert site.saved() == HUMAN


def test_accessions_that_moved_or_never_were_are_named(site):
    asked = ["p00009 ", "O00001", "O00002", "O00003", "O00004", "O00005", "P00003-2", "P00009", "a&size=1"]
    notes = " ".join(fetch_accessions(asked, site.out))
    assert site.saved() == ["P00009", "P00007", "Q00001", "P00003"]
    for remark in ("O00001 -> P00007", "O00004 -> Q00001", "O00002 (P00001, P00002)", "2 (O00003, O00005)"):
        assert remark in notes
    assert "not UniProt accessions: 1 ('a&size=1')" in notes
    assert site.out.read_text().splitlines()[2].endswith("\tO00001")


def test_an_obsolete_entry_listed_with_empty_cells_is_followed(site):
    site.faults.append((200, "Entry" + "\tx" * 6 + "\nO00001" + "\t" * 6 + "\n", {}))
    fetch_accessions(["O00001"], site.out)
    assert site.saved() == ["P00007"]


def test_a_long_list_resumes_after_a_failure(site):
    site.faults += [None] + ["cut"] * TRIES
    with pytest.raises(ServiceError):
        fetch_accessions(HUMAN[::-1], site.out)
    assert not site.out.exists()
    fetch_accessions(HUMAN[::-1], site.out)
    assert site.saved() == HUMAN[::-1]
    assert len(site.log) == 3 + TRIES


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("cut", "cut off"),
        ("stream error", "met an error"),
        (SIGN_IN, "not the table"),
        ("stream stops", "of 1,203"),
        ((400, '{"messages": ["Invalid cursor"]}', {}), "Invalid cursor"),
        ((403, "", {}), "403"),
    ],
)
def test_a_failed_page_leaves_the_old_file_and_no_cache(site, fault, cause):
    site.out.write_text("earlier")
    site.faults += [None] + [fault] * 3 * TRIES
    with pytest.raises(ServiceError, match=cause):
        fetch_organism(9606, site.out)
    assert site.out.read_text() == "earlier"
    assert not site.cache.exists()


def test_a_link_to_another_server_is_not_followed(site):
    visits = []
    with serve([], log=visits) as other, pytest.raises(ServiceError, match="another server"):
        site.faults.append((200, "", {"Link": f'<{other}/uniprotkb/search>; rel="next"'}))
        fetch_organism(9606, site.out)
    assert visits == []


def test_requests_that_can_give_nothing_are_refused(site):
    for taxon in ("human", "9606 OR x", 0, -1):
        with pytest.raises(InputError, match="taxonomy id"):
            fetch_organism(taxon, site.out)
    with pytest.raises(InputError, match="TP53"):
        fetch_accessions(["TP53"], site.out)
    assert site.log == []
    with pytest.raises(InputError, match="no reviewed entry"):
        fetch_organism(4932, site.out)
    with pytest.raises(InputError, match="none of these"):
        fetch_accessions(["O00003"], site.out)


@pytest.mark.parametrize("fault", [*CUTS, SIGN_IN])
def test_the_ontology_is_checked_before_it_is_kept(site, fault):
    site.faults += [fault] * (TRIES + 1)
    with pytest.raises(ServiceError, match=r"cut off|not an ontology"):
        fetch_ontology(site.out)
    assert not site.cache.exists()
    steps = []
    assert "2026-01-01" in fetch_ontology(site.out, progress=lambda *step: steps.append(step))[0]
    assert site.out.read_text() == OBO
    assert steps[-1] == (len(OBO), len(OBO))


def test_a_release_that_stops_between_two_terms_is_refused(site, shared):
    with lzma.open(shared / "go/ontology/go-basic_2021-12-15.obo.xz", "rt") as release:
        start = release.read(20_000).rpartition("[Term]")[0]
    site.faults += [(200, start, {})] * TRIES
    with pytest.raises(ServiceError, match="cut off"):
        fetch_ontology(site.out)


def test_the_authors_files_are_retried_and_a_damaged_copy_is_replaced(site, paper_data, monkeypatch):
    gneg = BENCHMARKS["gneg"]
    content = (paper_data / gneg.arff_name).read_bytes()
    monkeypatch.delenv("PMPSL_DATA")
    monkeypatch.setenv("PMPSL_PAPER_URL", site.url)
    for _ in range(2):
        site.faults += [BUSY, (200, content[:99].decode(), {}), (200, content.decode(), {})]
        assert gneg.arff_path().read_bytes() == content
        gneg.arff_path().write_text("damaged")
    assert len(site.log) == 6


def test_the_example_survives_the_round_trip(site, shared, monkeypatch):
    tables = shared / "example/locations.tsv", shared / "example/annotations.tsv"
    with serve(rows_from_tables(*tables)) as url:
        monkeypatch.setenv("PMPSL_UNIPROT_URL", url)
        fetch_organism(9606, site.out)
    fetched, located, annotated = (read_proteins(path).proteins for path in (site.out, *tables))
    assert [p.locations for p in fetched] == [p.locations for p in located]
    assert [{a[:2] for a in p.annotations} for p in fetched] == [
        {a[:2] for a in p.annotations} for p in annotated
    ]
