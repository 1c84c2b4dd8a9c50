"""``predict``: locations for new proteins, from a model file."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from ..core.calls import Call, Calls
from ..core.datasets import Bools, Floats
from ..core.errors import InputError
from ..core.ontology import Ontology, Term
from ..core.options import TERMS, Options
from ..core.parallel import limit_cores
from ..core.predictions import numbered
from ..core.proteins import COMPONENT, Annotation, Protein
from ..formats.files import PathArg
from ..formats.tsv import write_tsv
from ..models.trained import TrainedModel, Voter
from .outputs import protect_inputs
from .sources import Sources

WITH_COMPONENT, WITHOUT_COMPONENT = "with component terms", "without component terms"


def predict(model: PathArg | TrainedModel, query: PathArg, **options: Any) -> Calls:
    """Predict for every protein of ``query``, and write the table to ``out`` if that is given.

    The keyword arguments are the command's options, as in ``predict("p.model", "new.gaf", out="new.tsv")``.
    """
    chosen = Options.of("predict", options)
    loaded = model if isinstance(model, TrainedModel) else TrainedModel.load(model)
    files = [query, *chosen.input_files().values(), None if isinstance(model, TrainedModel) else model]
    protect_inputs([chosen.out], files)
    sources = Sources(chosen)
    with limit_cores(chosen.jobs):
        calls = (_from_text if loaded.text else _from_terms if loaded.encoder else _from_table)(
            loaded, query, sources
        )
    trained_on = set(loaded.trained_on)
    for call in calls:
        call.in_training = call.id in trained_on
    result = Calls(loaded.locations, calls, sources.notes + _summary(calls))
    if chosen.out is not None:
        write_tsv(chosen.out, result.header(), result.rows())
    return result


def _summary(calls: list[Call]) -> list[str]:
    counts = {
        "Proteins with no prediction; the column note says why": sum(not call.predicted for call in calls),
        "Proteins with no cellular-component term, whose calls are less sure": sum(
            c.case == WITHOUT_COMPONENT for c in calls
        ),
        "Proteins that the model was trained on, whose calls prove nothing": sum(
            call.in_training for call in calls
        ),
    }
    return [f"{what}: {count:,}." for what, count in counts.items() if count]


def _calls(
    model: TrainedModel,
    ids: Sequence[str],
    predicted: Bools,
    confidence: Floats,
    reasons: Sequence[dict[int, list[str]]],
    excuses: Sequence[str],
) -> list[Call]:
    """A call for each row; one with an excuse gets no prediction."""
    names, calls = model.locations, []
    for name, chosen, sure, why, excuse in zip(
        ids, predicted.tolist(), confidence.round(3).tolist(), reasons, excuses, strict=True
    ):
        if excuse:
            calls.append(Call(name, note=excuse))
            continue
        call = Call(
            name,
            tuple(compress(names, chosen)),
            dict(zip(names, sure, strict=True)),
            {names[i]: why[i] for i in why},
        )
        call.note = (
            ""
            if call.predicted
            else f"no location won the vote; the likeliest is {names[sure.index(max(sure))]}"
        )
        calls.append(call)
    return calls


def _vote(voter: Voter | None, features: Any) -> tuple[Bools, Floats]:
    """The locations that Meka would predict, and each one's share of its possible votes."""
    assert voter is not None
    votes = voter.forests.votes(features)
    return votes >= voter.thresholds, votes / np.maximum(voter.possible, 1)


def _from_table(model: TrainedModel, query: PathArg, sources: Sources) -> list[Call]:
    from ..formats.arff import is_arff, read_arff

    sources.options.refuse(("go", "ontology", "abstracts", *TERMS), "to a model of an ARFF file")
    if not is_arff(query):
        raise InputError.at(
            query, None, "the model was trained on an ARFF file, so it needs one with that header"
        )
    table = read_arff(query, len(model.locations), labelled=False)
    if tuple(column.name for column in table.features.columns) != model.columns:
        raise InputError.at(query, None, "its header differs from that of the model's training file")
    try:
        predicted, shares = _vote(model.voter, table.features)
    except InputError as error:
        raise InputError.at(query, None, str(error)) from None
    return _calls(model, numbered(len(table)), predicted, shares, [{}] * len(table), [""] * len(table))


def _from_text(model: TrainedModel, query: PathArg, sources: Sources) -> list[Call]:
    from ..features.corpus import protein_text
    from .text import read_cited

    assert model.text is not None
    sources.options.refuse(("go", *TERMS), "to a model of text")
    proteins = sources.read(query, "pmids").proteins
    abstracts = read_cited(proteins, sources.options)
    texts = [protein_text(protein, abstracts) for protein in proteins]
    predicted = model.text.predict(texts) > 0
    excuses = [
        ""
        if known
        else "no word that the model knows"
        if text
        else "no abstract"
        if protein.pmids
        else "no PubMed id"
        for protein, text, known in zip(proteins, texts, model.text.has_known_words(texts), strict=True)
    ]
    ids = [protein.accession for protein in proteins]
    return _calls(
        model, ids, predicted, model.text.confidence(texts), model.text.explain(texts, predicted), excuses
    )


def _from_terms(model: TrainedModel, query: PathArg, sources: Sources) -> list[Call]:
    encoder = model.encoder
    assert encoder is not None
    sources.options.refuse(["abstracts"], "to a model of GO terms")
    names = model.term_names
    if sources.ontology is not None:
        names = names | {term: entry.name for term, entry in sources.ontology.terms.items()}
        sources.ontology = _keeping(sources.ontology, encoder.vocabulary_)
    proteins = _query_proteins(query, sources)
    table = encoder.known_terms([_with_successors(protein, model.successors) for protein in proteins])
    predicted, shares = _vote(model.voter, encoder.transform(table))
    chances = encoder.probabilities(table)
    reasons = [
        {
            label: [f"{names[term]} ({term})" if term in names else term for term in terms]
            for label, terms in found.items()
        }
        for found in encoder.explain(table, predicted)
    ]
    excuses = [
        "" if known else _excuse(protein, sources)
        for protein, known in zip(proteins, table.sizes(), strict=True)
    ]
    ids = [protein.accession for protein in proteins]
    calls = _calls(model, ids, predicted, shares if chances is None else chances, reasons, excuses)
    aspects_known = encoder.vocabulary_.component.any() or model.settings.get("aspects")
    for call, has_component in zip(calls, table.has_component(), strict=True):
        if call.confidence:
            call.case = (
                WITH_COMPONENT if has_component else WITHOUT_COMPONENT if aspects_known else "aspects unknown"
            )
        if donor := sources.donors.get(call.id):
            call.donor, call.identity = donor.accession, round(donor.identity, 3)
    return calls


def _query_proteins(query: PathArg, sources: Sources) -> list[Protein]:
    """The query's proteins, then those only in ``--sequences``: a table of terms omits one with none."""
    options, found = sources.options, sources.read(query)
    if "annotations" not in found.provides and options.go is None and options.reference is None:
        advice = (
            "give them with --go, get them with `pmpsl fetch --accessions`, or borrow them with --reference"
        )
        raise InputError.at(query, None, f"has no GO terms: {advice}")
    listed = {protein.accession for protein in found.proteins}
    more = [Protein(accession) for accession in sources.sequences if accession not in listed]
    if more:
        sources.note(query, [f"Proteins added because only --sequences has them: {len(more):,}."])
    return sources.annotate(found.proteins + more, query, options.go)


def _keeping(ontology: Ontology, vocabulary: Any) -> Ontology:
    """The ontology with the model's own ids as current ones, so that resolving a query never loses them."""
    old = {
        term: Term(
            term, next((ontology.terms[new].aspect for new in ontology.current(term)), COMPONENT * component)
        )
        for term, component in zip(vocabulary.terms, vocabulary.component.tolist(), strict=True)
        if term in ontology.successors
    }
    return replace(ontology, terms=ontology.terms | old)


def _with_successors(protein: Protein, successors: dict[str, tuple[str, ...]]) -> tuple[Annotation, ...]:
    newer = (
        Annotation(new) for annotation in protein.annotations for new in successors.get(annotation.term, ())
    )
    return (*protein.annotations, *newer) if successors else protein.annotations


def _excuse(protein: Protein, sources: Sources) -> str:
    if protein.annotations:
        return "none of its GO terms is known to the model"
    excuse = "no GO terms" + " that pass the filters" * bool(sources.options.changed(("aspects", "evidence")))
    if sources.options.reference is None:
        return excuse
    has_sequence = protein.sequence or sources.sequences.get(protein.accession)
    return f"{excuse}, and no {'homologue close enough' if has_sequence else 'sequence to search with'}"
