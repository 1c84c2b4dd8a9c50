"""The sequence as evidence, alone and with GO terms."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sequence_samples import SMALL, labels, proteins
from sklearn.base import clone

from pmpsl_meka.core.errors import InputError
from pmpsl_meka.features.combined import Combined
from pmpsl_meka.features.linear import LinearEncoder
from pmpsl_meka.features.sequence import SequenceEncoder
from pmpsl_meka.features.sequence.encoder import GENERAL_REASON
from pmpsl_meka.features.sequence.signals import SIGNALS, Reading, signals
from pmpsl_meka.features.stacking import Families, Stack, sets_of
from pmpsl_meka.formats.model_file import read_model, write_model

TRAINING, QUERIES = proteins(90), proteins(9, seed=1)
INSULIN = "MALWMRLLPLLALLALWGPDPAAAFVNQHLCGSHLVEALYLVCGERGFFYTPKTRREAEDLQVGQVELGG"
GLYCOPHORIN = "MHTSTSSSVTKSYISSQTNDTHKRDTYAATPRAHEVSEISVRTVYPPEEETGERVQLAHHFSEPEITLIIFGVMAGVIGTILLISYGI"
UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"


@pytest.fixture(scope="module", autouse=True)
def cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PMPSL_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def both(cache):
    return Combined((LinearEncoder(), SequenceEncoder(SMALL))).fit(TRAINING, labels(TRAINING))


@pytest.fixture(scope="module")
def alone(both):
    return both.parts[1]


@pytest.mark.parametrize(
    ("sequence", "expected"),
    [
        (INSULIN, ["likely signal peptide"]),
        (GLYCOPHORIN, ["likely membrane helix (residues 6"]),
        (UBIQUITIN, []),
        (UBIQUITIN + "KDEL", ["KDEL-like ending (KDEL at 77)"]),
        (UBIQUITIN + "KDELG", []),
        (UBIQUITIN + "SKL", ["SKL-like ending (SKL at 77)"]),
        (UBIQUITIN + "PKKKRKVEDPYC", ["basic stretch like a nuclear signal"]),
    ],
)
def test_findings(sequence, expected):
    found = list(filter(None, Reading(sequence).findings()))
    assert len(found) == len(expected)
    assert all(map(str.startswith, found, expected, strict=True))


@given(st.text("ACDEFGHIKLMNPQRSTVWYLLIVXBUZ*é", min_size=1, max_size=120))
def test_every_sequence_has_finite_signals(sequence):
    values = signals(sequence)
    assert values.shape == (SIGNALS,)
    assert np.isfinite(values).all()


def test_a_sequence_alone_is_called_and_explained(alone):
    right = labels(QUERIES)
    assert np.array_equal(alone.transform(QUERIES) > 0.5, right)
    assert alone.certainty(QUERIES, right).min() > 0.5 > alone.certainty(QUERIES, ~right).max()
    cytoplasm, reticulum, secreted = alone.explain(QUERIES, right)[:3]
    assert cytoplasm == {0: [GENERAL_REASON]}
    assert "KDEL-like ending (KDEL at 33)" in reticulum[1]
    assert secreted[2][0].startswith("likely signal peptide")


def test_a_finding_is_no_reason_for_a_location_that_it_speaks_against(alone):
    assert alone.explain(QUERIES[1:2], np.array([[True, False, True]]))[0][0] == [GENERAL_REASON]


def test_no_row_depends_on_the_others(both):
    rows = both.prepare(QUERIES)
    singly = [both.probabilities(rows[row : row + 1])[0] for row in range(len(rows))]
    assert np.allclose(singly, both.probabilities(rows), rtol=0, atol=1e-12)


def test_training_features_do_not_know_their_own_labels():
    shuffled = np.random.default_rng(0).permutation(labels(TRAINING))
    chances = SequenceEncoder(SMALL).cross_fitted_chances(TRAINING, shuffled)
    assert (chances.argmax(axis=1) == shuffled.argmax(axis=1)).mean() < 0.55


def test_one_fit_serves_terms_a_sequence_or_both(both):
    whole, right = QUERIES[1], labels(QUERIES)[[1, 1, 1, 1]]
    bare = replace(whole, annotations=())
    queries = [whole, bare, replace(whole, sequence=""), replace(bare, sequence="")]
    remarks = both.remarks(queries)
    assert [remark.evidence for remark in remarks] == ["GO terms and sequence", "sequence", "GO terms", ""]
    assert remarks[3].excuse == "no GO terms; no sequence"
    assert (both.transform(queries) > 0.5).tolist() == [*right[:3].tolist(), [False] * 3]
    assert both.supported(queries)[:, 1].tolist() == [True, True, True, False]
    reasons = [" ".join(row[1]) for row in both.explain(queries, right)]
    assert [("GO:0006457" in words, "KDEL" in words) for words in reasons[1:]] == [(0, 1), (1, 0), (0, 0)]
    views = both.views(both.prepare([whole]))
    for caption, row in (("sequence alone", 1), ("GO terms alone", 2)):
        assert np.allclose(both.probabilities(views[caption]), both.probabilities(queries)[row])


def test_a_saved_fit_is_the_same_and_is_checked(both, tmp_path):
    write_model(tmp_path / "model", both.to_state())
    state = read_model(tmp_path / "model")
    assert np.array_equal(clone(both).restore(state, 3).probabilities(QUERIES), both.probabilities(QUERIES))
    for name in set(both.to_state()) - {"part1.named"}:
        if not name.startswith("part0."):
            with pytest.raises(InputError, match="missing or damaged"):
                clone(both).restore(state | {name: np.zeros((1, 1, 1))}, 3)


def test_another_language_model_is_refused(alone):
    other = SequenceEncoder("facebook/esm2_t12_35M_UR50D").restore(alone.to_state(), 3)
    with pytest.raises(InputError, match=f"was trained with {SMALL}"):
        other.transform(QUERIES)


@pytest.mark.parametrize(
    ("rows", "message"), [([""] * 6, "no training protein has a sequence"), (["MKV"] * 3, "at least 5")]
)
def test_too_little_to_learn_from(rows, message):
    with pytest.raises(InputError, match=message):
        SequenceEncoder(SMALL).fit(rows, np.ones((len(rows), 1)))


def test_one_sequence_among_proteins_with_terms_is_enough_to_fit():
    training = [TRAINING[0], *(replace(protein, sequence="") for protein in TRAINING[1:])]
    model = Combined((LinearEncoder(), SequenceEncoder(SMALL))).fit(training, labels(training))
    assert np.array_equal(model.transform(QUERIES) > 0.5, labels(QUERIES))


def test_relatives_share_a_fold():
    random = np.random.default_rng(0)
    founders = ["".join(random.choice(list("ACDEFGHIKLMNPQRSTVWY"), 90)) for _ in range(10)]
    folds = Families.of(founders + [founder[5:] + "W" for founder in founders]).folds(seed=3)
    assert np.array_equal(folds[:10], folds[10:])
    assert np.bincount(folds).tolist() == [4] * 5


def test_a_stack_calibrates_a_source_that_is_too_sure():
    random = np.random.default_rng(0)
    truth = random.uniform(0.05, 0.95, 4000)
    first = random.random(len(truth)) < truth
    sets, set_of_row = sets_of(np.c_[first, ~first])
    boast = truth**3 / (truth**3 + (1 - truth) ** 3)
    sources = [np.c_[boast, 1 - boast], random.random((len(truth), 2))]
    found = Stack.fit(sources, sets, set_of_row).set_chances(sources, sets) @ sets
    assert np.abs(found[:, 0] - truth).mean() < 0.03 < np.abs(boast - truth).mean()
