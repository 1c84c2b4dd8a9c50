"""What the GO encoders make of the ontology: roots, ancestors, old ids, reasons and stored states."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from conftest import ANNOTATIONS, LOCATIONS, ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

import pmpsl_meka
from pmpsl_meka import LinearEncoder, RatioEncoder
from pmpsl_meka.core.errors import InputError
from pmpsl_meka.core.ontology import ROOTS, Ontology, Term, shipped_ontology
from pmpsl_meka.core.proteins import Annotation, Protein
from pmpsl_meka.core.state import part_of
from pmpsl_meka.features.annotations import select_annotations
from pmpsl_meka.features.encoder import WITH_COMPONENT, WITHOUT_COMPONENT
from pmpsl_meka.features.evidence import Context, Remark
from pmpsl_meka.formats.model_file import read_model, write_model
from pmpsl_meka.models.baselines import ComponentRule

CASES, FIRST = ROOT / "tests/cases/proteins", ROOT / "tests/stored/1"
NUCLEUS, NUCLEOLUS, CYTOPLASM, CYTOSOL = "GO:0005634", "GO:0005730", "GO:0005737", "GO:0005829"
MATRIX, TRANSCRIPTION = "GO:0005759", "GO:0006355"
ENCODERS = pytest.mark.parametrize("make", [LinearEncoder, RatioEncoder])


def case(name):
    return {protein.accession: protein for protein in pmpsl_meka.read_proteins(CASES / name).proteins}


def with_ancestors(terms):
    return sorted(set(terms).union(*(shipped_ontology().ancestors(term, part_of=True) for term in terms)))


def ids(protein):
    return [annotation.term for annotation in protein.annotations]


def stored(encoder, folder):
    write_model(folder / "state", encoder.to_state())
    return type(encoder)().restore(read_model(folder / "state"), len(encoder.shares_))


@pytest.fixture(scope="module")
def example():
    return pmpsl_meka.load_proteins(LOCATIONS, ANNOTATIONS)


@pytest.fixture(scope="module")
def fitted(example):
    return {make: make().fit(*example[:2]) for make in (LinearEncoder, RatioEncoder)}


@ENCODERS
def test_roots_and_nd_are_no_evidence(fitted, make):
    proteins, encoder = case("nd.tsv"), fitted[make]
    unknown = Protein("p", annotations=(Annotation(NUCLEUS, "C", "ND"), Annotation("GO:0008372")))
    X = [proteins["TF_plain"], proteins["TF_with_ND"], proteins["Only_ND"], unknown, sorted(ROOTS)]
    plain, marked = encoder.transform(X)[:2]
    assert (plain == marked).all()
    assert (
        encoder.remarks(X) == [Remark("GO terms", WITHOUT_COMPONENT)] * 2 + [Remark(excuse="no GO terms")] * 3
    )
    assert encoder.supported(X).any(axis=1).tolist() == [True, True, False, False, False]


def test_roots_in_training_change_nothing(example, fitted):
    X, Y, _ = example
    marked = LinearEncoder().fit([[*protein.annotations, *ROOTS] for protein in X], Y)
    assert (marked.probabilities(X) == fitted[LinearEncoder].probabilities(X)).all()


def test_bare_ids_have_their_aspects(fitted):
    encoder = fitted[LinearEncoder]
    rows = encoder.prepare([[NUCLEUS, TRANSCRIPTION], ["GO:9999999"], ["GO:0110165"]])
    unknown = Remark(excuse="none of its GO terms is known to the model")
    assert encoder.remarks(rows) == [Remark("GO terms", WITH_COMPONENT), unknown, unknown]
    poorer = encoder.views(rows)[WITHOUT_COMPONENT]
    assert (encoder.probabilities(poorer)[0] == encoder.probabilities([[TRANSCRIPTION]])).all()
    assert encoder.views(poorer) == {}


@ENCODERS
def test_an_unseen_term_counts_through_its_ancestors(make):
    encoder = make().fit([[NUCLEUS], [CYTOPLASM]] * 10, [[1, 0], [0, 1]] * 10)
    X = [[NUCLEOLUS], [CYTOSOL]]
    assert encoder.transform(X).tolist() == encoder.supported(X).tolist() == [[1, 0], [0, 1]]
    assert encoder.explain(X, np.ones((2, 2), bool)) == [
        {0: [f"nucleolus ({NUCLEOLUS})"], 1: []},
        {0: [], 1: [f"cytosol ({CYTOSOL})"]},
    ]


def test_only_the_default_reads_an_unseen_process_by_its_ancestors():
    X, Y, narrower = [[TRANSCRIPTION], ["GO:0006810"]] * 10, [[1, 0], [0, 1]] * 10, [["GO:0006357"]]
    assert LinearEncoder().fit(X, Y).transform(narrower).tolist() == [[1, 0]]
    assert RatioEncoder().fit(X, Y).transform(narrower).tolist() == [[0, 0]]


def test_the_papers_encoding_knows_no_ancestors():
    encoder = RatioEncoder(leave_own_out=False).fit([[NUCLEUS], [CYTOPLASM]], [[1, 0], [0, 1]])
    assert encoder.transform([[NUCLEOLUS], [NUCLEUS]]).tolist() == [[0, 0], [1, 0]]


def test_a_term_that_every_protein_has_is_no_reason():
    encoder = LinearEncoder().fit([["GO:0005515"]] * 100, [[1, 0], [1, 0], [1, 0], [0, 1]] * 25)
    assert not encoder.supported([["GO:0005515"]]).any()


@ENCODERS
def test_a_location_is_supported_where_it_has_a_reason(example, fitted, make):
    X, Y, _ = example
    reasons = fitted[make].explain(X[:50], np.ones_like(Y[:50]))
    assert [[bool(found) for found in row.values()] for row in reasons] == fitted[make].supported(
        X[:50]
    ).tolist()
    for protein, row in zip(X, reasons, strict=False):
        assert all(
            len(found) <= 3 and {text[-11:-1] for text in found} <= set(ids(protein))
            for found in row.values()
        )


def test_few_terms_in_a_bacterium(shared):
    X, Y, names = pmpsl_meka.load_proteins(
        shared / "go/benchmarks/gram_negative_locations.tsv",
        shared / "go/annotations/gram_negative_go_2014.tsv",
    )
    encoder, proteins = LinearEncoder().fit(X, Y), case("few_terms.tsv")
    query = [proteins[name] for name in ("only_cytosol", "cytosol_TF", "ribosome")]
    assert {names[best] for best in encoder.probabilities(query).argmax(axis=1)} == {"Cytoplasm"}
    assert not encoder.supported(query)[:, names.index("Inner membrane")].any()


def test_spelling_out_ancestors_makes_no_protein_surer(fitted):
    chances = fitted[LinearEncoder].probabilities(case("with_ancestors.tsv").values())
    np.testing.assert_allclose(chances[::2], chances[1::2])


@settings(max_examples=25)
@given(st.data())
def test_any_term_alone_counts_as_it_does_with_its_ancestors(fitted, data):
    encoder = fitted[LinearEncoder]
    term = data.draw(st.sampled_from(encoder.vocabulary_.terms))
    plain, spelled = encoder.probabilities([[term], with_ancestors([term])])
    np.testing.assert_allclose(plain, spelled)


def test_a_model_of_spelled_out_lists_reads_both_forms_alike(example):
    X, Y, _ = example
    spelled = [with_ancestors(ids(protein)) for protein in X]
    encoder = LinearEncoder().fit(spelled[100:], Y[100:])
    plain = encoder.transform(X[:100])
    assert (plain == encoder.transform(spelled[:100])).all(axis=1).mean() > 0.95
    assert (plain.round() == Y[:100]).all(axis=1).mean() > 0.6


def test_certainty_is_the_share_right(shared):
    X, Y, _ = pmpsl_meka.load_proteins(
        shared / "go/benchmarks/eukaryotic_locations.tsv", shared / "go/annotations/eukaryotic_go_2014.tsv"
    )
    table, held = LinearEncoder().prepare(X), np.arange(len(Y)) % 2 == 0
    encoder = LinearEncoder().fit(table[~held], Y[~held])
    for view in (table[held], table[held].without_component()):
        called = encoder.transform(view) > 0.5
        certainty, right = encoder.certainty(view, called), (called == Y[held]).all(axis=1)
        fifths = [
            rows for n in range(5) if (rows := np.minimum(certainty * 5, 4).astype(int) == n).sum() > 150
        ]
        assert len(fifths) >= 4
        assert max(abs(certainty[rows].mean() - right[rows].mean()) for rows in fifths) < 0.07
    assert not encoder.certainty(table[:3], np.ones_like(Y[:3])).any()


def test_twins_do_not_see_each_others_labels():
    Y = np.repeat(np.random.default_rng(0).permutation(np.eye(2, dtype=bool).repeat(30, axis=0)), 2, axis=0)
    strangers = [Protein(f"p{n}", annotations=(Annotation(f"own {n // 2}"),)) for n in range(len(Y))]
    twins = [replace(protein, sequence="M" * (1 + n // 2)) for n, protein in enumerate(strangers)]
    chances = LinearEncoder().cross_fitted_chances
    assert chances(strangers, Y)[Y].mean() > 0.7
    assert chances(twins, Y)[Y].mean() < 0.55
    assert chances(strangers, Y, np.arange(len(Y)) // 2 % 5)[Y].mean() < 0.55
    with pytest.raises(InputError, match="from 0 to 4"):
        chances(twins, Y, np.arange(len(Y)))


@ENCODERS
def test_a_model_outlives_the_ontology_that_it_was_trained_with(make, tmp_path):
    new, shipped = "GO:9999999", shipped_ontology()
    terms = {term: shipped.terms[term] for term in with_ancestors([NUCLEUS, CYTOPLASM])}
    newer = Context(
        Ontology(terms | {new: Term("new place", "C", (CYTOPLASM,))}, {CYTOSOL: (new,), MATRIX: ()})
    )
    Y, called = [[1, 0, 0], [0, 1, 0], [0, 0, 1]] * 10, np.array([[False, True, False]] * 2)
    ahead = stored(make().fit(make().prepare([[NUCLEUS], [new], [CYTOPLASM]] * 10, newer), Y), tmp_path)
    assert ahead.transform([[new], [CYTOSOL]]).tolist() == called.tolist()
    assert ahead.explain([[new]], called[:1]) == [{1: [f"new place ({new})"]}]

    behind = stored(make().fit([[MATRIX], [CYTOSOL], [CYTOPLASM]] * 10, Y), tmp_path)
    query = [Protein("p", annotations=(Annotation(term),)) for term in (new, CYTOSOL, MATRIX)]
    rows = behind.prepare(select_annotations(query, "query", ontology=newer.ontology)[0], newer)
    assert behind.transform(rows).tolist() == [[0, 1, 0], [0, 1, 0], [1, 0, 0]]


def test_a_cycle_in_an_ontology_is_survived():
    ontology = Ontology({"a": Term("a", "C", ("b",)), "b": Term("b", "C", ("a",))})
    rows = LinearEncoder().prepare([["a"], ["b"]] * 10, Context(ontology))
    assert LinearEncoder().fit_transform(rows, [[1, 0], [0, 1]] * 10)[:2].tolist() == [[1, 0], [0, 1]]


@ENCODERS
def test_a_restored_encoder_is_the_same_and_damage_is_refused(example, fitted, make, tmp_path):
    X, Y, _ = example
    encoder, restored = fitted[make], stored(fitted[make], tmp_path)
    assert (restored.transform(X) == encoder.transform(X)).all()
    assert restored.explain(X, Y) == encoder.explain(X, Y)
    assert np.array_equal(restored.certainty(X, Y), encoder.certainty(X, Y))
    state = encoder.to_state()
    damage = [{part: None} for part in state] + [{"ancestors": state["ancestors"] + 10**6}]
    for change in [*damage, {"successors": {"old": ["unheard of"]}}]:
        with pytest.raises(InputError, match="missing or damaged"):
            make().restore({**state, **change}, Y.shape[1])


def test_a_model_of_version_1_keeps_its_confidences():
    state = read_model(FIRST / "linear.model")
    encoder = LinearEncoder().restore(part_of("evidence", state), len(state["locations"]))
    proteins, _ = select_annotations(pmpsl_meka.read_proteins(FIRST / "annotations.tsv").proteins, "query")
    with (FIRST / "linear.tsv").open() as stream:
        then = np.array(
            [[row[n] for n in state["locations"]] for row in csv.DictReader(stream, delimiter="\t")]
        )
    rootless = [
        ROOTS.isdisjoint(ids(p)) for p in pmpsl_meka.read_proteins(FIRST / "annotations.tsv").proteins
    ]
    assert sum(rootless) > 70
    np.testing.assert_allclose(
        encoder.probabilities(proteins)[rootless], then[rootless].astype(float), atol=5e-4
    )
    marked = [[*ids(protein), *ROOTS] for protein in proteins]
    assert (encoder.probabilities(marked) == encoder.probabilities(proteins)).all()


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ([NUCLEOLUS, CYTOSOL], ["nucleus", "Cytoplasm"]),
        ([MATRIX], ["Mitochondrion"]),
        ([MATRIX, CYTOPLASM], ["Cytoplasm", "Mitochondrion"]),
        (with_ancestors([MATRIX]), ["Mitochondrion"]),
        (["GO:0005887"], ["Inner membrane"]),
        (["GO:0005615", "GO:0005792"], ["Extracell", "Microsome"]),
        (["GO:0005811"], ["Lipid_droplet"]),
        ([TRANSCRIPTION, "GO:0005575"], []),
    ],
)
def test_the_rule_reads_the_nearest_location(terms, expected):
    names = (
        "nucleus",
        "Cytoplasm",
        "Mitochondrion",
        "Inner membrane",
        "Extracell",
        "Microsome",
        "Lipid_droplet",
        "?",
    )
    (called,) = ComponentRule(names).predict([terms])
    assert np.array(names)[called > 0].tolist() == expected


def test_the_rule_knows_the_usual_names():
    for path, column in ("formats/location_classes.tsv", "class"), ("paper/locations.tsv", "location"):
        with (ROOT / "pmpsl_meka" / path).open() as stream:
            names = {row[column] for row in csv.DictReader(stream, delimiter="\t")}
        assert [name for name in names if not ComponentRule((name,)).applies()] == []
    assert not ComponentRule(("Nucleus", "class 2", "class 3")).applies()
