"""Calls for a user's queries, with all that reading them has shown."""

from copy import copy
from dataclasses import replace
from pathlib import Path

from ..core.calls import Calls
from ..core.datasets import Dataset
from ..core.errors import InputError
from ..core.options import File, Reading, Source, is_file, name_of
from ..core.results import WITHOUT_COMPONENT
from ..features.columns import Columns
from ..features.sources import Sources
from ..formats.arff import is_arff, read_query
from ..models.encoded import Encoded
from ..models.trained import TrainedModel


def open_model(
    model: File | TrainedModel, meka_model: File | None, language_model: File | None
) -> TrainedModel:
    """The model, voting with the classifier in Meka's own file if one is named, which may be ``model``."""
    if meka_model is None:
        return model if isinstance(model, TrainedModel) else TrainedModel.load(model)
    from ..models.meka_file import load_meka_model

    theirs = load_meka_model(meka_model)
    header = theirs.header_
    if is_file(model) and Path(model).resolve() == Path(meka_model).resolve():
        columns = Columns().fit(header.features, header.labels)
        return TrainedModel(Encoded(columns, theirs).take(columns, theirs), header.locations)
    ours = open_model(model, None, language_model)
    if header.locations != ours.locations:
        raise InputError.at(
            meka_model, None, f"has other labels than {name_of(model)}: train writes both at once"
        )
    return replace(ours, model=copy(ours.model).take(ours.model.encoder_, theirs))


def call_queries(
    model: TrainedModel, query: Source, background: Source | None, reading: Reading, least: float | None
) -> Calls:
    """The query's calls, tested for enrichment against those of the ``background``, which is judged alike."""
    calls = _call(model, query, reading, least)
    if background is not None:
        from .enrichment import enrichment

        calls.enrichment, notes = enrichment(calls, _call(model, background, reading, least))
        calls.notes += notes
    return calls


def _query_table(model: TrainedModel, query: Source) -> Dataset:
    if not is_file(query):
        return Dataset.of(query, len(model.locations), labelled=False)
    if not is_arff(query):
        raise InputError.at(
            query, None, "the model was trained on an ARFF file, so it needs one with that header"
        )
    return read_query(query, [name for name, _ in model.model.encoder_.columns_], model.locations)


def _call(model: TrainedModel, query: Source, reading: Reading, least: float | None) -> Calls:
    sources = Sources(reading, model.reads)
    if model.reads:
        proteins = sources.queries(query)
        calls = model.predict(proteins, least, sources.context)
        for call, protein in zip(calls.calls, proteins, strict=True):
            sources.account_for(call, protein)
    else:
        reading.knowledge.refuse("to a model of an ARFF file")
        table = _query_table(model, query)
        try:
            calls = model.predict(table, least)
        except InputError as error:
            raise InputError.at(name_of(query), None, str(error)) from None
    counts = {
        "Proteins with no prediction; the column note says why": sum(not c.predicted for c in calls.calls),
        "Proteins with no cellular-component term, whose calls are less sure": sum(
            WITHOUT_COMPONENT in c.case for c in calls.calls
        ),
        "Proteins that the model was trained on, whose calls prove nothing": sum(
            c.in_training for c in calls.calls
        ),
    }
    calls.notes = sources.notes + [f"{what}: {count:,}." for what, count in counts.items() if count]
    return calls
