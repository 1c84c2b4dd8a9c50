import pytest

from pmpsl_meka.core.errors import InputError
from pmpsl_meka.core.ontology import Ontology, Term
from pmpsl_meka.core.proteins import Annotation, Protein
from pmpsl_meka.features.annotations import select_annotations

ONTOLOGY = Ontology(
    {"c": Term("nucleus", "C"), "p": Term("transport", "P"), "f": Term("binding", "F")},
    {"alt": ("c",), "split": ("p", "f"), "gone": (), "chain": ("alt",), "loop": ("loop",)},
)
STATED = [("c", "C", "IDA"), ("p", "P", "IEA"), ("f", "F", "EXP")]


def select(annotations, **options):
    protein = Protein("P12345", ("Nucleus",), tuple(Annotation(*parts) for parts in annotations))
    (selected,), notes = select_annotations([protein], "go.tsv", **options)
    assert selected.locations == protein.locations
    return [annotation.term for annotation in selected.annotations], notes


def test_old_ids_are_counted_and_kept_for_models_that_know_them():
    terms, notes = select([(t,) for t in ("chain", "alt", "split", "gone", "loop", "new")], ontology=ONTOLOGY)
    assert terms == ["chain", "alt", "split", "gone", "loop", "new"]
    assert [note.partition(": ")[2] for note in notes] == [
        "3 (alt, chain, split).",
        "2 (gone, loop).",
        "1 (new).",
    ]


def test_the_ontology_gives_aspects_and_a_term_without_one_is_dropped():
    terms, notes = select([("alt",), ("p",), ("new",)], ontology=ONTOLOGY, aspects="PF")
    assert terms == ["p"]
    assert notes[-1] == "Annotations dropped because they give no aspect: 1."


@pytest.mark.parametrize("aspects", ["P,F", "pf", "BP, MF", "biological process, molecular_function"])
def test_aspects(aspects):
    assert select(STATED, aspects=aspects)[0] == ["p", "f"]


@pytest.mark.parametrize("evidence", ["EXP,IDA", "exp ida", "not:IEA", "NOT iea", "-IEA,-ND", "!ND,IEA"])
def test_evidence(evidence):
    assert select(STATED, evidence=evidence, ontology=ONTOLOGY) == (
        ["c", "f"],
        ["Annotations dropped by the evidence filter: 1."],
    )


def test_a_protein_that_loses_every_term_is_counted():
    terms, notes = select(STATED, aspects="P", evidence="IDA")
    assert (terms, notes[-1]) == ([], "Proteins left with no GO terms: 1.")


@pytest.mark.parametrize(
    ("annotations", "options", "cause"),
    [
        (STATED, {"aspects": "PX"}, "aspects are"),
        (STATED, {"aspects": ""}, "aspects are"),
        (STATED, {"evidence": "not:IAE"}, "'IAE' is not"),
        (STATED, {"evidence": "not:"}, "is not a GO evidence code"),
        (STATED, {"evidence": "IDA,-IEA"}, "not both"),
        ([("c",)], {"aspects": "P"}, "go.tsv: gives no aspect"),
        ([("c", "C")], {"evidence": "-IEA", "ontology": ONTOLOGY}, "go.tsv: gives no evidence"),
        ([("c", "C", "ECO:0000501")], {"evidence": "-IEA"}, "not as codes"),
    ],
)
def test_refusals(annotations, options, cause):
    with pytest.raises(InputError, match=cause):
        select(annotations, **options)


def test_roots_and_nd_rows_are_dropped():
    terms, notes = select([("GO:0005575",), ("GO:0000004",), ("GO:0005634", "C", "ND")])
    assert terms == []
    assert [note.partition(": ")[2] for note in notes] == ["3.", "1."]


def test_aspects_are_known_without_an_ontology():
    obsolete, newer = ("GO:0005792",), ("GO:9999999", "C")
    annotations = [("GO:0005634",), ("GO:0006355", "C"), obsolete, newer]
    assert select(annotations, aspects="C")[0] == ["GO:0005634", "GO:0005792", "GO:9999999"]


def test_an_id_that_was_split_takes_no_other_aspect_past_the_filter():
    assert select([("split",)], ontology=ONTOLOGY, aspects="P")[0] == ["p"]
