"""A row of ``predict`` never contradicts itself, and rests on evidence."""

from pathlib import Path

import numpy as np
import pytest
from conftest import ANNOTATIONS, LOCATIONS, ROOT, read_tsv
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import pmpsl_meka
from pmpsl_meka import Annotation, Protein
from pmpsl_meka.models import trained
from pmpsl_meka.models.encoded import Assessment

CASES = ROOT / "tests/cases/proteins"
QUICK = {"engine": "fast", "verify": 0, "trees": 10}
ROW = (20, 5)


@pytest.fixture(scope="module")
def human():
    return pmpsl_meka.train(LOCATIONS, go=ANNOTATIONS, **QUICK).model


@pytest.fixture(scope="module")
def gneg(shared):
    go = shared / "go/annotations/gram_negative_go_2014.tsv"
    return pmpsl_meka.train(shared / "go/benchmarks/gram_negative_locations.tsv", go=go, **QUICK).model


def by_id(calls):
    return {call.id: call for call in calls.calls}


def assert_consistent(call):
    left_out = [sure for name, sure in call.confidence.items() if name not in call.predicted]
    for name in call.predicted:
        assert max(left_out, default=0) <= call.confidence[name] + 0.1, call
        assert call.reasons[name], call
    assert call.predicted or call.note, call


@given(arrays(int, ROW, elements=st.integers(0, 1000)), arrays(bool, ROW), arrays(bool, ROW))
def test_settling_leaves_no_contradiction_and_no_sound_vote_changed(thousandths, supported, voted):
    confidence = thousandths / 1000
    called = Assessment(voted * 1.0, confidence, supported).calls(voted)
    assert not (called & ~supported).any()
    for sure, calls, votes, reasons in zip(confidence, called, voted, supported, strict=True):
        assert sure[~calls].max(initial=0) - sure[calls].min(initial=1) <= 0.1
        if reasons[votes].all() and sure[~votes].max(initial=0) - sure[votes].min(initial=1) < 0.099:
            assert (calls == votes).all()


def test_no_single_term_gives_a_contradiction(gneg, shared):
    proteins = pmpsl_meka.read_proteins(shared / "go/formats/uniprot_salmonella_2024.tsv.gz").proteins
    terms = sorted({annotation.term for protein in proteins for annotation in protein.annotations})
    calls = gneg.predict(proteins + [Protein(term, annotations=(Annotation(term),)) for term in terms])
    for call in calls.calls:
        assert_consistent(call)
    assert "Fimbrium" not in by_id(calls)["GO:0009295"].predicted  # nucleoid
    assert any("nothing but the prior" in call.note and not call.predicted for call in calls.calls)


def test_terms_that_the_model_never_saw_count_through_their_ancestors(gneg):
    calls = by_id(pmpsl_meka.predict(gneg, CASES / "few_terms.tsv"))
    assert [calls[name].predicted for name in ("only_cytosol", "cytosol_TF", "ribosome")] == [
        ("Cytoplasm",)
    ] * 3
    assert calls["root_only"].predicted == ()


@pytest.mark.parametrize("stored", [None, "linear.model", "ratio.model"])
def test_location_unknown_is_no_evidence(human, stored):
    model = ROOT / "tests/stored/1" / stored if stored else human
    calls = by_id(pmpsl_meka.predict(model, CASES / "nd.tsv"))
    assert vars(calls["TF_with_ND"]) | {"id": ""} == vars(calls["TF_plain"]) | {"id": ""}
    assert calls["TF_plain"].confidence
    assert not calls["Only_ND"].predicted
    assert not any(call.predicted for call in pmpsl_meka.predict(model, CASES / "nd_only.gaf").calls)


def test_isoforms_keep_their_rows(human):
    listed = [row["accession"] for row in read_tsv(CASES / "isoforms.tsv")]
    assert [call.id for call in pmpsl_meka.predict(human, CASES / "isoforms.tsv").calls] == listed


def test_a_training_protein_is_known_by_its_sequence(pmpsl):
    rows = [f"p{n}\t{'AB'[n % 2]}\tGO:{['0005634', '0005576'][n % 2]}\tMK{'L' * n}" for n in range(20)]
    Path("train.tsv").write_text("\n".join(["accession\tlocations\tgo_id\tsequence", *rows]))
    Path("new.tsv").write_text("accession\tgo_id\tsequence\nsame\tGO:0005634\tmkll\nother\tGO:0005634\tMW\n")
    pmpsl("train", "train.tsv", "--trees", "2", "--out", "model")
    assert [call["in_training"] for call in pmpsl.json("predict", "model", "new.tsv")["predictions"]] == [
        True,
        False,
    ]


def test_unsure_calls_are_withheld(human):
    every, sure = (
        pmpsl_meka.predict(human, ANNOTATIONS, aspects="P,F", min_confidence=x).calls for x in (None, 0.6)
    )
    kept = [bool(call.predicted) for call in sure]
    assert kept == [bool(call.predicted) and call.call_confidence >= 0.6 for call in every]
    assert 0 < np.mean(kept) < 0.9
    assert any(call.note.startswith("withheld") for call in sure)


def test_a_model_with_only_votes_claims_no_chance():
    model = ROOT / "tests/stored/1/ratio.model"
    assert {call.call_confidence for call in pmpsl_meka.predict(model, ANNOTATIONS).calls} == {None}
    with pytest.raises(pmpsl_meka.InputError, match="no chances"):
        pmpsl_meka.predict(model, ANNOTATIONS, min_confidence=0.5)


def test_blocks_change_nothing(human, monkeypatch):
    whole = pmpsl_meka.predict(human, ANNOTATIONS).calls
    monkeypatch.setattr(trained, "_BLOCK_ROWS", 77)
    assert pmpsl_meka.predict(human, ANNOTATIONS).calls == whole


def test_proteins_with_equal_features_get_the_votes_that_each_would_get(human):
    model, proteins = human.model, pmpsl_meka.read_proteins(ANNOTATIONS).proteins * 2
    each = model.classifier_.decision_function(model.encoder_.transform(proteins))
    assert (model.decision_function(proteins) == each).all()
