"""Enrichment, against SciPy and against sums made by hand."""

import json
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control, fisher_exact

from pmpsl_meka.core.calls import Call, Calls
from pmpsl_meka.evaluation.enrichment import enrichment, enrichment_rows, enrichment_text

PLACES = ("Cytoplasm", "Nucleus", "Golgi")


def calls_of(places):
    return Calls(PLACES, [Call(str(name), tuple(found)) for name, found in places])


def by_location(listed, background):
    table, notes = enrichment(calls_of(listed), calls_of(background))
    return {row.location: row for row in enrichment_rows(table)}, notes


def test_a_worked_example_equals_scipy():
    genome = list(enumerate([["Nucleus"]] * 20 + [["Cytoplasm"]] * 80))
    result = calls_of(genome[12:22])
    result.enrichment, notes = enrichment(result, calls_of(genome))
    tables = [[8, 2], [12, 78]], [[2, 8], [78, 12]], [[0, 10], [0, 90]]
    p = [fisher_exact(table, alternative="greater").pvalue for table in tables]
    rows = json.loads(json.dumps(result.to_dict(), allow_nan=False))["enrichment"]
    assert rows[0] == {
        "location": "Nucleus",
        "in_list": 8,
        "list_size": 10,
        "in_background": 20,
        "background_size": 100,
        "fold_enrichment": 4.0,
        "p_value": p[0],
        "fdr": pytest.approx(3 * p[0]),
    }
    assert [row["p_value"] for row in rows] == p
    assert [row["fdr"] for row in rows] == list(false_discovery_control(p))
    assert notes == []
    assert [" ".join(line.split()) for line in enrichment_text(result.enrichment).splitlines()] == [
        "location in list in background fold p FDR",
        "Nucleus 8 of 10 20 of 100 4.00 2.38e-05 7.13e-05",
        "Cytoplasm 2 of 10 80 of 100 0.25 1 1",
        "Golgi 0 of 10 0 of 100 - 1 1",
    ]


def test_who_is_counted():
    listed = [("twice", ["Golgi"]), ("twice", ["Golgi"]), ("new", PLACES[1:]), ("blank", [])]
    background = [("twice", ["Nucleus"]), ("blank", []), ("other", ["Nucleus"]), ("x", []), ("y", [])]
    rows, notes = by_location(listed, background)
    assert (rows["Golgi"][1:5], rows["Nucleus"][1:5]) == ((2, 2, 2, 3), (1, 2, 2, 3))
    assert [note.rpartition(": ")[2] for note in notes] == ["1.", "2.", "1.", "1."]


def test_a_background_within_the_list_enriches_nothing_and_says_so():
    rows, notes = by_location([(1, ["Golgi"]), (2, ["Nucleus"])], [(1, ["Golgi"])])
    assert {row.p_value for row in rows.values()} == {1}
    assert "nothing can be enriched" in notes[-1]


def test_a_p_too_small_for_a_float_is_not_printed_as_zero():
    genome = list(enumerate([["Nucleus"]] * 1000 + [["Golgi"]] * 1000))
    assert by_location(genome[:1000], genome)[0]["Nucleus"].cells()[-2:] == ("<1e-300", "<1e-300")


@given(st.lists(st.sets(st.sampled_from(PLACES)), max_size=30), st.integers(0, 30))
def test_p_is_the_hypergeometric_tail_whether_or_not_the_background_holds_the_list(places, cut):
    genome = list(enumerate(places))
    rows, _ = by_location(genome[:cut], genome)
    assert rows == by_location(genome[:cut], genome[cut:])[0]
    size, total = sum(map(bool, places[:cut])), sum(map(bool, places))
    for name, row in rows.items():
        hits, marked = (sum(name in found for found in group) for group in (places[:cut], places))
        ways = sum(comb(marked, k) * comb(total - marked, size - k) for k in range(hits, size + 1))
        assert row.p_value == pytest.approx(ways / comb(total, size))
        assert row.p_value - 1e-12 <= row.fdr <= 1
