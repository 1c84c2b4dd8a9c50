"""``evaluate`` reports what ``train`` and ``predict`` would really achieve."""

from dataclasses import replace

import numpy as np
import pytest
from conftest import ANNOTATIONS, LOCATIONS, noisy_table
from hypothesis import given, settings
from hypothesis import strategies as st

import pmpsl_meka
from pmpsl_meka import Annotation, Protein
from pmpsl_meka.core.options import Reading, Splitting
from pmpsl_meka.evaluation.folds import fold_cases
from pmpsl_meka.evaluation.loading import load_cases

pytestmark = pytest.mark.usefixtures("no_report", "pmpsl")

QUICK = {"engine": "fast", "verify": 0, "trees": 5}
PROTEINS = pmpsl_meka.load_proteins(LOCATIONS, ANNOTATIONS)[0]


def with_sequences(proteins):
    """Unrelated sequences, so that no protein has a homologue but itself."""
    random = np.random.default_rng(0)
    return [replace(p, sequence="".join(random.choice(list("ACDEFGHIKLMNPQRSTVWY"), 80))) for p in proteins]


def test_a_held_out_protein_is_never_its_own_donor():
    annotated = with_sequences(PROTEINS[:120])
    data = annotated[:40] + [replace(protein, annotations=()) for protein in annotated[40:]]
    renamed = [replace(protein, accession=f"copy{n}") for n, protein in enumerate(annotated)]
    for reference in (annotated, renamed):
        (run,) = pmpsl_meka.evaluate(data, reference=reference, cv=3, **QUICK).runs
        called = {
            name
            for name, row in zip(run.predictions.ids, run.predictions.predicted, strict=True)
            if row.any()
        }
        assert called
        assert called <= {protein.accession for protein in annotated[:40]}


def test_one_sequence_under_two_ids_is_not_learned_by_heart():
    places = np.random.default_rng(0).choice(["Nucleus", "Cytoplasm", "Extracellular"], 150)
    proteins = with_sequences(
        replace(p, locations=(str(at),)) for p, at in zip(PROTEINS, places, strict=False)
    )
    twins = [replace(protein, accession=f"twin{n}") for n, protein in enumerate(proteins)]
    study = pmpsl_meka.evaluate(proteins + twins, cv=5, **QUICK)
    assert study.runs[0].metrics.absolute_true < 0.45  # the labels are random
    assert "of the same sequence: 300." in " ".join(study.notes)
    assert pmpsl_meka.evaluate(proteins[:100], test=twins, **QUICK).runs[0].metrics.rows == 50


@settings(max_examples=40)
@given(
    st.lists(st.integers(0, 25), min_size=12, max_size=50).filter(lambda kinds: len(set(kinds)) > 4),
    st.sampled_from([{"cv": 4}, {"cv": "jackknife"}, {"split": 60}, {"cv": 2, "repeats": 2}]),
)
def test_folds_test_each_row_once_and_never_part_twins(kinds, how):
    proteins = [replace(p, sequence="M" + "A" * kind) for p, kind in zip(PROTEINS, kinds, strict=False)]
    folds = fold_cases(load_cases(proteins, Reading()), Splitting(**how)).folds
    for fold in folds:
        assert sorted([*fold.train, *fold.test]) == list(range(len(kinds)))
        assert len(fold.train) and len(fold.test)
        assert not {kinds[row] for row in fold.train} & {kinds[row] for row in fold.test}
    if "cv" in how:
        assert set(np.bincount(np.concatenate([fold.test for fold in folds]))) == {how.get("repeats", 1)}


@pytest.mark.parametrize("features", ["linear", "ratio"])
def test_the_calls_are_those_of_train_and_predict(features):
    unknown = (Annotation("GO:9999999"),)
    tested = [
        replace(p, annotations=(p.annotations[:1], p.annotations, (), unknown)[n % 4])
        for n, p in enumerate(PROTEINS[:200])
    ]
    (run,) = pmpsl_meka.evaluate(PROTEINS[200:], test=tested, features=features, **QUICK).runs
    calls = pmpsl_meka.train(PROTEINS[200:], features=features, **QUICK).model.predict(tested)
    assert run.predictions.predicted.tolist() == [
        [name in call.predicted for name in calls.locations] for call in calls.calls
    ]
    assert run.voted.predicted[2::4].any()
    assert max(found.absolute_true for _, found in run.lines()) <= 0.5


def test_a_search_gives_a_figure_free_of_its_choice():
    table = noisy_table(200, 6)
    table = replace(table, labels=np.random.default_rng(1).permutation(table.labels))  # nothing to learn
    study = pmpsl_meka.evaluate(table, k="2-6", trees=[1, 2, 3], cv=5, engine="fast", verify=0)
    right = np.array([run.predictions.correct().reshape(5, -1).sum(axis=1) for run in study.runs])
    picked = [right[np.delete(right, fold, axis=1).sum(axis=1).argmax(), fold] for fold in range(5)]
    assert len(study.runs) == 15
    assert study.free_of_choice["data"].absolute_true == sum(picked) / 200 < right.sum(axis=1).max() / 200
    assert study.to_dict()["best_trees"] == {"data": study.runs[right.sum(axis=1).argmax()].trees}


def test_salmonella_with_no_options(shared):
    (run,) = pmpsl_meka.evaluate(shared / "go/formats/uniprot_salmonella_2024.tsv.gz", engine="fast").runs
    assert run.metrics.absolute_true >= 0.95
    assert 0.4 < run.without_component.absolute_true < run.baselines["component term"].absolute_true


def test_folds_from_a_column():
    import pandas

    frame = pandas.read_csv(LOCATIONS, sep="\t").assign(Part=["a", "b", "c"] * 200)
    (run,) = pmpsl_meka.evaluate(frame, go=ANNOTATIONS, folds="part", **QUICK).runs
    assert list(run.predictions.ids) == list(frame.sort_values("Part", kind="stable")["accession"])
    assert run.fold_sizes == (200, 200, 200)


def test_balance_repeats_only_training_rows_of_rare_locations():
    common = [p for p in PROTEINS if p.locations != ("Centrosome",)]
    rare = [Protein(f"rare{n}", ("Rare",), PROTEINS[n].annotations) for n in range(9)]
    job, _ = pmpsl_meka.export(common + rare, cv=2, balance=True, out="files").jobs
    train, test = map(pmpsl_meka.read_arff, (job.train, job.test))
    column = train.locations.index("Rare")
    assert len(test) == -(-len(common + rare) // 2)
    assert train.labels[:, column].sum() >= 3 * (9 - test.labels[:, column].sum()) > 0
