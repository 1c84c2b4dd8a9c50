"""``train``: a model file from proteins, from abstracts or from an ARFF file."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..core.datasets import Dataset, Features
from ..core.errors import InputError
from ..core.ontology import Ontology
from ..core.options import ENGINE, LEARNER, TERMS, TEXT, Options
from ..core.parallel import limit_cores, parallel_map
from ..evaluation.runner import require_same_votes
from ..features.encodings import make_encoder
from ..formats.files import PathArg
from ..models.rakel import RAkELBase
from ..models.trained import TrainedModel, Voter
from .learners import Learner, check_features, coverage_notes, judge, one_learner, vote_for
from .outputs import protect_inputs
from .problem import data_name, holds_features, input_checksums, load_dataset, score_columns
from .protein_problem import aspect_notes, term_settings
from .sources import Sources, label_matrix

_PROBED_ROWS = 300


@dataclass(eq=False)
class Training:
    """``model`` is None if only Meka's own file was asked for."""

    model: TrainedModel | None
    rows: int
    locations: tuple[str, ...]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {"rows": self.rows, "locations": list(self.locations), "notes": self.notes}


def train(data: PathArg, **options: Any) -> Training:
    """Train on all of ``data``, and write the model to ``out``, Meka's own to ``meka_model``, or both.

    The keyword arguments are the command's options, as in ``train("p.tsv", go="go.tsv", out="p.model")``.
    """
    chosen = Options.of("train", options)
    if chosen.out is None and chosen.meka_model is None:
        raise InputError("give the model file to write with --out")
    protect_inputs([chosen.out, chosen.meka_model], [data, *chosen.input_files().values()])
    with limit_cores(chosen.jobs):
        if chosen.abstracts is not None:
            training = _train_text(data, chosen)
        else:
            chosen.refuse((*TEXT, "treatment"), "without --abstracts")
            training = (_train_table if holds_features(data) else _train_proteins)(data, chosen)
    if training.model and chosen.out:
        training.model.save(chosen.out)
    return training


def _train_text(data: PathArg, options: Options) -> Training:
    from ..models.text import TextClassifier
    from .text import load_corpus

    options.refuse(("go", "features", "labels", "meka_model", *TERMS, *ENGINE, *LEARNER), "to text")
    sources = Sources(options)
    corpus = load_corpus(data, sources)
    classifier = TextClassifier(options.treatment, options.weighting or "balanced", sources.ontology)
    classifier.fit(corpus.texts, corpus.labels)
    settings = {"treatment": classifier.counter_.treatment, "weighting": classifier.weighting}
    accessions = tuple(protein.accession for protein in corpus.proteins)
    model = TrainedModel(
        corpus.classes, accessions, settings, input_checksums(data, options), text=classifier
    )
    return Training(model, len(accessions), corpus.classes, sources.notes)


def _train_table(data: PathArg, options: Options) -> Training:
    table, path = load_dataset(data, options)
    columns = tuple(column.name for column in table.features.columns)
    return _fit(
        table,
        TrainedModel(table.locations, (), {}, input_checksums(path, options), columns=columns),
        options,
        [],
    )


def _train_proteins(data: PathArg, options: Options) -> Training:
    options.refuse(["labels"], "to a file of proteins")
    sources, settings = Sources(options), term_settings(options)
    proteins = sources.located(data, options.go)
    locations, labels = label_matrix(proteins)
    encoder = make_encoder(settings["features"], options.seed)
    table = Dataset(
        data_name(data), score_columns(encoder.fit_transform(proteins, labels), locations), labels, locations
    )
    accessions = tuple(protein.accession for protein in proteins)
    model = TrainedModel(locations, accessions, settings, input_checksums(data, options), encoder=encoder)
    if sources.ontology is not None:
        _remember_ontology(model, set(encoder.vocabulary_.terms), sources.ontology)
    notes = sources.notes + aspect_notes(proteins)
    notes += [
        f"{name} borrows from {d.accession}, at {d.identity:.0%} identity."
        for name, d in sources.donors.items()
    ]
    if settings["features"] != "linear":
        notes.append(
            f"--features {settings['features']} has no model for proteins without cellular-component terms."
        )
    return _fit(table, model, options, notes)


def _remember_ontology(model: TrainedModel, known: set[str], ontology: Ontology) -> None:
    """Keep enough of the ontology that ``predict`` can do without it."""
    model.term_names = {term: ontology.terms[term].name for term in sorted(known) if term in ontology.terms}
    successors = {
        old: tuple(filter(known.__contains__, ontology.current(old))) for old in ontology.successors
    }
    model.successors = {old: new for old, new in successors.items() if new}


def _fit(table: Dataset, model: TrainedModel, options: Options, notes: list[str]) -> Training:
    """Fit in Meka, in the fast engine, or in both at once.

    Meka's trees can be had only through Java serialization, so a model file holds the fast engine's, which
    are the same. Whenever both ran, their votes are compared.
    """
    learner = one_learner(options, len(table.locations), vote_for(model.settings.get("features")))
    check_features(learner, table.features)
    notes = notes + coverage_notes(learner, table.locations, table.name)
    fast = _fast_twin(learner, table.features) if options.out else None
    meka = judge(learner) if options.engine == "meka" or options.verify != 0 or options.meka_model else None
    fits: list[Callable[[], object]] = [partial(meka.fit_dataset, table)] if meka else []
    fits += [partial(fast.fit, table.features, table.labels)] if fast else []
    options.listener.progress("training", 0, 1)
    parallel_map(lambda fit: fit(), fits)
    if fast and meka:
        probes = _probes(table.features)
        require_same_votes(
            fast.decision_function(probes), meka.decision_function(probes), "the trained model"
        )
    options.listener.progress("training", 1, 1)
    if meka and options.meka_model:
        meka.save_meka_model(options.meka_model)
    if fast:
        labels = len(table.locations)
        voter = Voter(fast.forests_, fast.thresholds(labels), fast.possible_votes(labels).astype(float))
        model = replace(model, voter=voter, settings=model.settings | fast.get_params())
    return Training(model if fast else None, len(table), table.locations, notes)


def _fast_twin(learner: Learner, features: Features) -> Any:
    from ..models.fast import FastRAkEL

    only_meka = "can be saved only as Meka's own model file: give --meka-model in place of --out"
    if not isinstance(learner, RAkELBase) or learner.base != "forest":
        raise InputError(f"a learner other than RAkEL's forest {only_meka}")
    twin = FastRAkEL(**learner.get_params())
    try:
        twin.check(features)
    except InputError as error:
        raise InputError(f"a model of sparse, nominal, missing or weighted values {only_meka}") from error
    return twin


def _probes(features: Features) -> Any:
    """Training rows, and mixtures of two of them, on which the trees disagree and a difference would show."""
    random = np.random.default_rng(0)
    first, second = features.values[random.integers(len(features), size=(2, _PROBED_ROWS))]
    return np.vstack([first, np.where(random.random(first.shape) < 0.5, first, second)])
