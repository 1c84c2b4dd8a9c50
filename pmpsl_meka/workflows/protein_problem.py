"""Proteins with GO terms, laid out for the runner."""

from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.options import Options
from ..core.proteins import Protein
from ..evaluation.folds import train_test_fold
from ..features.encodings import DEFAULT_FEATURES, make_encoder
from ..features.terms import TermTable
from ..formats.files import PathArg
from .problem import JACKKNIFE, Problem, data_name, folds_for, input_checksums, parse_cv, score_columns
from .sources import Sources, label_matrix

_LEAK = (
    "These figures are inflated by a leak: --features paper encodes once from all labels, "
    "each held-out protein's own among them."
)
_NO_ASPECTS = (
    "The GO terms come with no aspects, so proteins that lack cellular-component terms get no model or "
    "figure of their own, and will fare much worse: give --ontology."
)


def term_settings(options: Options) -> dict[str, Any]:
    """The options that decide a protein's features."""
    filters = options.changed(("aspects", "evidence", "min_identity", "min_coverage"))
    return {"features": options.features or DEFAULT_FEATURES, **filters}


def aspect_notes(proteins: list[Protein]) -> list[str]:
    return [] if any(a.aspect for protein in proteins for a in protein.annotations) else [_NO_ASPECTS]


def protein_problem(data: PathArg, options: Options) -> Problem:
    options.refuse(["labels"], "to a file of proteins")
    sources = Sources(options)
    proteins = sources.located(data, options.go)
    if options.test is None:
        options.refuse(["test_go"], "without --test")
        cv = parse_cv(options.cv)
        folds = folds_for(len(proteins), cv, data)
        if cv != JACKKNIFE:
            order = np.random.RandomState(options.seed % 2**32).permutation(len(proteins))
            proteins = [proteins[row] for row in order]
    else:
        options.refuse(["cv"], "with --test")
        tested = _test_proteins(sources, options.test, proteins)
        cv, folds = "test", train_test_fold(len(proteins), len(tested))
        proteins += tested
    locations, labels = label_matrix(proteins)
    terms = TermTable.of(proteins)
    problem = Problem(
        name=data_name(data),
        ids=tuple(protein.accession for protein in proteins),
        locations=locations,
        X=terms,
        Y=labels,
        folds=folds,
        settings={"cv": cv, **term_settings(options)},
        inputs=input_checksums(data, options),
        terms=terms,
        notes=sources.notes,
        donors=sources.donors,
    )
    if unseen := [locations[at] for at in np.flatnonzero(~labels[: folds[0].pool].any(axis=0))]:
        problem.notes.append(f"No training protein is in {', '.join(unseen)}, so it cannot be predicted.")
    encoder = make_encoder(problem.settings["features"], options.seed)
    if options.features == "paper":
        problem.X = score_columns(encoder.fit_transform(terms, labels), locations)
        problem.notes.append(_LEAK)
    else:
        problem.encoder = encoder
        problem.notes += aspect_notes(proteins)
    return problem


def _test_proteins(sources: Sources, path: PathArg, training: list[Protein]) -> list[Protein]:
    """The test proteins, less those that the model is trained on, whose labels it would know."""
    proteins = sources.located(path, sources.options.test_go, fallback_go=sources.options.go)
    known = {protein.accession for protein in training}
    new = [protein for protein in proteins if protein.accession not in known]
    if not new:
        raise InputError.at(
            path, None, "every test protein is also a training protein, so nothing would be tested"
        )
    if len(new) < len(proteins):
        sources.note(
            path, [f"Test proteins that are also training proteins, left out: {len(proteins) - len(new):,}."]
        )
    return new
