"""Calls for a user's queries, with all that reading them has shown."""

from copy import copy, deepcopy
from dataclasses import replace
from pathlib import Path

from ..core.calls import Calls
from ..core.datasets import Dataset
from ..core.errors import InputError
from ..core.memory import without_collection
from ..core.options import File, Reading, Source, is_file, name_of
from ..core.proteins import ProteinFile
from ..core.results import WITHOUT_COMPONENT
from ..features.columns import Columns
from ..features.sources import Sources
from ..formats.arff import is_arff, read_query
from ..formats.matching import match_ids
from ..models.encoded import Encoded
from ..models.ready import READY, load_ready, organism_notes
from ..models.trained import TrainedModel
from .enrichment import enrichment


def open_model(model: File | TrainedModel, language_model: File | None = None) -> TrainedModel:
    """A model, a file's, or else the ready one of that name. ``language_model`` says where its own is."""
    if not isinstance(model, TrainedModel):
        name = str(model).lower()
        if not Path(model).exists() and name.replace("-", "").isalpha() and name not in READY:
            raise InputError.at(model, None, f"is no file, and none of the ready models {', '.join(READY)}")
        model = load_ready(name) if name in READY and not Path(model).is_file() else TrainedModel.load(model)
    if language_model is not None:
        model = deepcopy(model)
        for part in getattr(model.model.encoder_, "parts", [model.model.encoder_]):
            if hasattr(part, "language_model"):
                part.language_model = str(language_model)
    return model


def with_meka_model(model: File | TrainedModel, path: File, language_model: File | None) -> TrainedModel:
    """The model, voting with the classifier in Meka's own file. That file may be ``model`` itself."""
    from ..models.meka_file import load_meka_model

    theirs = load_meka_model(path)
    header = theirs.header_
    if is_file(model) and Path(model).resolve() == Path(path).resolve():
        columns = Columns().fit(header.features, header.labels)
        return TrainedModel(Encoded(columns, theirs).take(columns, theirs), header.locations)
    ours = open_model(model, language_model)
    if header.locations != ours.locations:
        raise InputError.at(path, None, f"has other labels than {name_of(model)}: train writes both at once")
    return replace(ours, model=copy(ours.model).take(ours.model.encoder_, theirs))


@without_collection()
def call_queries(
    model: TrainedModel, query: Source, background: Source | None, reading: Reading, least: float | None
) -> Calls:
    """The query's calls, tested for enrichment against those of the ``background``, which is judged alike."""
    sources = Sources(reading, model.reads)
    if not model.reads:
        reading.knowledge.refuse("to a model of an ARFF file")
        calls, others = (
            None if each is None else _call_table(model, each, least) for each in (query, background)
        )
    elif background is None:
        calls, others = _call_proteins(model, sources, sources.listed(query), query, least), None
    else:
        calls, others = _call_both(model, sources, query, background, least)
    assert calls is not None
    calls.notes += _summary(calls)
    if others is not None:
        calls.enrichment, notes = enrichment(calls, others)
        calls.notes += notes
    return calls


def _call_table(model: TrainedModel, query: Source, least: float | None) -> Calls:
    if not is_file(query):
        table = Dataset.of(query, len(model.locations), labelled=False)
    elif is_arff(query):
        table = read_query(query, [name for name, _ in model.model.encoder_.columns_], model.locations)
    else:
        raise InputError.at(
            query, None, "the model was trained on an ARFF file, so it needs one with that header"
        )
    try:
        return model.predict(table, least)
    except InputError as error:
        raise InputError.at(name_of(query), None, str(error)) from None


def _call_proteins(
    model: TrainedModel,
    sources: Sources,
    found: ProteinFile,
    query: Source,
    least: float | None,
    whole: bool = True,
) -> Calls:
    proteins = sources.queries(found, query, whole)
    calls = model.predict(proteins, least, sources.context)
    for call, protein in zip(calls.calls, proteins, strict=True):
        sources.account_for(call, protein)
    calls.notes = sources.notes + organism_notes(model, proteins)
    return calls


def _call_both(
    model: TrainedModel, sources: Sources, query: Source, background: Source, least: float | None
) -> tuple[Calls, Calls]:
    """A list takes from its background the terms and sequences that nothing else gives it."""
    reading, listed, universe = sources.reading, sources.listed(query), sources.listed(background)
    others = _call_proteins(model, Sources(reading, model.reads), universe, background, least)
    sources.notes += [f"In the background: {note}" for note in others.notes]
    lent = (universe.provides - listed.provides) & set(model.reads)
    if "annotations" in lent and reading.terms.go is None:
        reading = replace(reading, terms=replace(reading.terms, go=background))
    if "sequence" in lent and reading.knowledge.sequences is None:
        reading = replace(reading, knowledge=replace(reading.knowledge, sequences=background))
    sources.reading = reading
    calls = _call_proteins(model, sources, listed, query, least, whole=False)
    # A protein that the two files name differently still counts once.
    matches, _ = match_ids([call.id for call in calls.calls], universe)
    renamed = {entries[0].accession: name for name, entries in matches.items()}
    for call in others.calls:
        call.id = renamed.get(call.id, call.id)
    return calls, others


def _summary(calls: Calls) -> list[str]:
    rows = calls.calls
    counts = {
        "with no prediction; the column note says why": sum(not call.predicted for call in rows),
        "with no cellular-component term, whose calls are less sure": sum(
            WITHOUT_COMPONENT in c.case for c in rows
        ),
        "that the model was trained on, whose calls prove nothing": sum(call.in_training for call in rows),
    }
    return [f"Proteins {what}: {count:,}." for what, count in counts.items() if count]
