"""The page of ``predict --report``: what it says, its diagrams, and its table in a real browser."""

import csv
import io
import json
import re
import sys
from html import unescape
from pathlib import Path

import pytest
from browser import probe
from conftest import ROOT, run_process
from hypothesis import given, settings
from hypothesis import strategies as st

from pmpsl_meka.core.calls import Call, Calls
from pmpsl_meka.evaluation.enrichment import enrichment
from pmpsl_meka.formats.tsv import unguard
from pmpsl_meka.report.calls import write_calls_report
from pmpsl_meka.report.calls.cells import TITLES, diagram, kind_of_cell, parts_named

HOSTILE = (
    "</script><script>document.title='ran'</script>",
    '"><img src=x onerror=alert(1)>',
    "<!--<script>",
    "=1+1",
    " @SUM(A1)",
    "'-1",
    'tab\t=2+2\n"=3',
    "细胞核 & {{ 7 * 7 }}",
    "W" * 300,
)
PLACES = ("Nucleus", "Cytoplasm", "Cell membrane", "Plasma membrane", HOSTILE[1])
TEN = (
    *("Cytoplasm", "Nucleus", "Plasma membrane", "Extracellular", "Mitochondrion", "Endoplasmic reticulum"),
    *("Golgi apparatus", "Plastid", "Lysosome/Vacuole", "Peroxisome"),
)
FILLERS = [f"p{number}" for number in range(40, 0, -1)]


def call(name, places, sure, /, evidence="go", **fields):
    return Call(name, places, dict.fromkeys(PLACES, 0.8), evidence=evidence, call_confidence=sure, **fields)


def sample():
    borrowed = {"donor": "Q99", "identity": 0.57, "coverage": 0.9, "in_training": True, "note": "a note"}
    why = {"Nucleus": ["nucleus (GO:0005634)"]}
    calls = [
        call("tor", PLACES[:1], 0.996, name="A kinase", known=("Nucleus",), reasons=why, **borrowed),
        call("both", PLACES[:2], 0.9, known=("Elsewhere",), reasons=why),
        call("edge", PLACES[2:4], 0.2, name="Another kinase", known=("nucleus",)),
        call("odd", PLACES[3:], 0.0, evidence="go,sequence", reasons={PLACES[4]: list(HOSTILE[1:])}),
        *(Call(text, name=text, note=text, known=(text[::-1],), donor=text) for text in HOSTILE),
        *(call(name, PLACES[1:2], 0.6, name="filler") for name in FILLERS),
    ]
    return Calls(PLACES, calls, list(HOSTILE[1:]))


def page_of(folder, calls, facts=(), organism=None):
    write_calls_report(folder / "page.html", calls, dict(facts), organism)
    return (folder / "page.html").read_text(encoding="utf-8")


def words_of(page):
    body = page.partition("<body>")[2].partition("<script")[0]
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", body)).split())


def packaged(path):
    return list(csv.DictReader((ROOT / "pmpsl_meka" / path).read_text().splitlines(), delimiter="\t"))


def test_the_summary_counts_locations_confidence_and_evidence(tmp_path):
    calls = sample()
    rest = [Call(f"other {number}", PLACES[:1]) for number in range(100)]
    calls.enrichment, _ = enrichment(calls, Calls(PLACES, rest))
    words = words_of(page_of(tmp_path, calls, {"Query": "new.fasta (SHA-256 12ab)", "Model": "animal"}))
    for expected in (
        "new.fasta 53 proteins · 44 with a location · 3 with more than one",
        "Cell membrane 2 Cytoplasm 41 Nucleus 2 A eukaryotic cell",  # a protein in both membranes counts once
        f"Cytoplasm 41 Nucleus 2 Plasma membrane 2 Cell membrane 1 {HOSTILE[1]} not drawn 1 No call 9",
        "Cytoplasm enriched 41 of 44 41 of 144 3.27",
        "Nucleus 2 of 44 102 of 144 0.06 1 1",
        "90% or more 2 70% to 90% 0 50% to 70% 40 Under 50% 2",
        "GO terms median 60% 42 GO terms, borrowed median 99% 1 GO terms + sequence median 0% 1",
        "Query new.fasta (SHA-256 12ab) Model animal",
    ):
        assert expected in words


def test_a_score_is_not_passed_off_as_a_chance(tmp_path):
    calls = Calls(("a", "b"), [Call("x", ("a", "b"), {"a": 0.95, "b": 0.6})])
    words = words_of(page := page_of(tmp_path, calls))
    assert "0.90 or more 0 0.70 to 0.90 0 0.50 to 0.70 1" in words
    assert "%" not in words
    assert 'class="cell"' not in page


@pytest.mark.parametrize("calls", [[], [Call("x", note="no GO terms")]], ids=["no protein", "no call"])
def test_a_page_with_nothing_called(tmp_path, calls):
    words = words_of(page_of(tmp_path, Calls(TEN, calls)))
    assert "0 with a location" in words
    assert "How sure" not in words


@pytest.mark.parametrize("folder", ["/home/ann/", "~/ann/", "../ann/", "C:\\Users\\ann\\"])
def test_no_folder_reaches_the_page(tmp_path, folder):
    calls = Calls(TEN, [], [f"{folder}new.tsv: 3 of Lysosome/Vacuole, not in '{folder}go.obo'."])
    words = words_of(page_of(tmp_path, calls, {"Query": f"{folder}new.tsv"}))
    assert "Query new.tsv new.tsv: 3 of Lysosome/Vacuole, not in 'go.obo'." in words
    assert not re.search(r"\bann\b", words)


@settings(max_examples=25)
@given(st.lists(st.text(st.characters()) | st.sampled_from(HOSTILE), min_size=1, max_size=3, unique=True))
def test_any_text_comes_back_from_the_page_as_it_went_in(tmp_path, texts):
    calls = Calls(tuple(texts), [Call(text, (text,), name=text, evidence=text) for text in texts], texts)
    page = page_of(tmp_path, calls, zip(texts, texts, strict=True))
    data, _ = re.findall(r"<script[^>]*>(.*?)</script>", page, re.DOTALL)
    assert "<" not in data
    assert [row[:2] for row in json.loads(data)["rows"]] == [[text, text] for text in texts]


@pytest.mark.parametrize(
    ("names", "kind"),
    [
        (TEN, "eukaryote"),
        (["Nucleus", "Lysosome/Vacuole"], "eukaryote"),
        (["nuclear", "cytoskeleton"], "eukaryote"),
        (["Cell.membrane", "chloroplast stroma", "Cell wall"], "plant"),
        (["ER", "Vacuole", "Spindle pole body"], "fungus"),
        (["Cytoplasmic", "CytoplasmicMembrane", "OuterMembrane"], "gram-negative"),
        (["Cytoplasm", "Plasma membrane", "Extracellular", "Cell wall"], "gram-positive"),
        (["Cytosol", "Secreted", "Flagellum"], "cell"),
        (["Inner membrane", "Outer membrane", "Matrix"], "cell"),
        (["non-nuclear", "Membrane", "Other"], "cell"),
    ],
)
def test_the_kind_of_cell_is_told_from_the_names(names, kind):
    assert kind_of_cell(names) == kind


def test_the_names_that_we_ship_have_their_parts():
    rows, classes = packaged("paper/locations.tsv"), packaged("formats/location_classes.tsv")
    kinds = {"gneg": "gram-negative", "human": "animal", "animal": "animal", "euk": "eukaryote"}
    for dataset, kind in kinds.items():
        assert kind_of_cell([row["location"] for row in rows if row["dataset"] == dataset]) == kind
    names = {row["location"] for row in rows} | {row["class"] for row in classes}
    undrawn = {"Acrosome", "Cell cortex", "Cyanelle", "Hydrogenosome", "Melanosome", "Microsome"}
    assert {name for name in names if not parts_named(name)} == undrawn | {"Spindle", "Synapse"}
    assert all(parts_named(row["location"]) in ([], parts_named(row["class"])) for row in classes)


@pytest.mark.parametrize(
    ("organism", "lytic", "lacks"),
    [("animal", "lysosome", ["Plastid"]), ("plant", "vacuole", []), ("fungus", "vacuole", ["Plastid"])],
)
def test_an_organism_has_its_own_cell(organism, lytic, lacks):
    homes = {TEN[i]: part.name for part in diagram(Calls(TEN, []), organism).parts for i in part.locations}
    assert homes["Lysosome/Vacuole"] == lytic
    assert [name for name in TEN if name not in homes] == lacks


@pytest.mark.parametrize("kind", TITLES)
def test_every_part_of_a_cell_has_a_shape_and_a_colour(tmp_path, kind):
    names = tuple(row["label"] for row in packaged("report/calls/parts.tsv"))
    page = page_of(tmp_path, Calls(names, []), organism=kind)
    drawn = re.findall(r'href="#([\w-]+)"[^>]*class="shape (at-[\w-]+)', page)
    assert len(drawn) == sum(row["cell"] == kind for row in packaged("report/calls/cells.tsv"))
    assert all(f'id="{shape}"' in page and re.search(rf"\.{style}[ ,]", page) for shape, style in drawn)


def test_the_page_needs_no_plotting_library():
    code = "import sys, pmpsl_meka.report.calls; print(*sys.modules)"
    modules = set(run_process(sys.executable, "-c", code).stdout.split())
    assert "pmpsl_meka.report.calls.page" in modules
    assert not modules & {"matplotlib", "scipy"}


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """What a reader finds at each step of ``calls_probe.js``, by the width of the window."""
    folder = tmp_path_factory.mktemp("browser")
    page_of(folder, sample(), {"Query": HOSTILE[1], HOSTILE[0]: HOSTILE[-1]})
    return probe(
        folder,
        f"""<!DOCTYPE html><meta charset="utf-8"><pre id="found"></pre>
        <iframe src="page.html" width="1200"></iframe><iframe src="page.html" width="360"></iframe>
        <script src="{Path(__file__).with_name("calls_probe.js").as_uri()}"></script>
        <script>onload = () => document.getElementById("found").textContent = JSON.stringify(
          Object.fromEntries([...document.querySelectorAll("iframe")].map(each => [each.width, use(each)])))
        </script>""",
    )


@pytest.mark.parametrize("width", ["1200", "360"])
def test_search_sort_and_filters_in_a_browser(seen, width):
    everyone = [each.id for each in sample().calls]
    expected = {
        "opened": everyone[:25],
        "next": everyone[25:50],
        "past the end": everyone[50:],
        "words": ["tor"],
        "donor": ["tor"],
        "nothing": [],
        "two filters": ["both"],
        "missed": ["edge"],
        "shape": ["tor", "both"],
        "pressed": ["Nucleus 2"] * 2,
        "shape twice": everyone[:25],
        "key": ["edge", "odd"],
        "evidence": ["odd"],
        "surest": ["tor", "both", *FILLERS[:23]],
        "least sure": ["odd", "edge", *FILLERS[:23]],
        "by id": FILLERS[::-1][:25],
        "cells": [
            *("tor A kinase in training", "Nucleus", "Nucleus", "99%"),
            "GO terms, borrowed from Q99, 57% identity, 90% coverage",
            "nucleus (GO:0005634) a note",
        ],
        "styled": "table" if width == "1200" else "block",
        "overflow": 0,
    }
    assert {step: seen[width][step] for step in expected} == expected


def test_hostile_text_stays_text_in_a_browser_and_in_its_download(seen):
    found = seen["1200"]
    assert (found["hostile"], found["markup"]) == (list(HOSTILE), [HOSTILE[0]])
    assert set(HOSTILE) < set(found["names"])
    assert (found["title"], found["foreign"]) == (f"{HOSTILE[1]}: predicted locations", 0)
    assert found["refused"] == "TypeError"
    rows = list(csv.DictReader(io.StringIO(found["download"]), delimiter="\t"))
    assert not [cell for row in rows for cell in row.values() if re.match(r"\s*[=+\-@]", cell)]
    for column in ("id", "name", "note", "donor"):
        assert tuple(unguard(row[column]) for row in rows) == HOSTILE
