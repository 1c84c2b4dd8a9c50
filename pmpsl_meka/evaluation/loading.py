"""From DATA and the options that say how to read it, to cases."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..core.checksums import sha256
from ..core.datasets import Bools, Dataset, Features, Indices, Rows
from ..core.errors import InputError
from ..core.options import Labels, Reading, Source, is_file, name_of, parse_names
from ..core.predictions import numbered
from ..core.proteins import Protein
from ..core.weka_table import java_instances
from ..features.columns import Columns
from ..features.evidence import Evidence
from ..features.sources import Sources, label_matrix
from ..formats.arff import is_arff, read_arff, require_same_header
from ..formats.locations import named_as
from ..formats.proteins import read_column
from ..models.kinds import USING, make
from .cases import Cases, score_columns

_LEAK = (
    "These figures are inflated by a leak: --features paper encodes once from all labels, "
    "each held-out protein's own among them."
)


def load_cases(data: Source, reading: Reading, tested: bool = True) -> Cases:
    """Whatever DATA is. Cases that will not be ``tested`` are only trained on."""
    if holds_features(data):
        return table_cases(load_table(data, reading.labels), data, reading)
    if reading.labels is not None:
        raise InputError("--labels does not apply to a file of proteins")
    if reading.text.abstracts is not None:
        from .text import text_cases

        return text_cases(data, reading, reading.text.weighting or "balanced")
    return _protein_cases(data, reading, tested)


def holds_features(data: Source) -> bool:
    return isinstance(data, Dataset) or java_instances(data) is not None or (is_file(data) and is_arff(data))


def load_table(data: Source, labels: Labels) -> Dataset:
    if is_file(data):
        return read_arff(data, labels)
    if not holds_features(data):
        raise InputError.at(
            name_of(data), None, "must be a Dataset or an ARFF file, as the training data was"
        )
    return Dataset.of(data, labels if isinstance(labels, int) else None)


def checksums(data: Source, reading: Reading) -> dict[str, str]:
    """Of each input, by its option."""
    inputs = {"data": data, **reading.inputs()}
    if is_file(reading.labels) and Path(reading.labels).is_file():
        inputs["labels"] = reading.labels
    return {role: _checksum(source) for role, source in inputs.items()}


def _checksum(source: Source) -> str:
    from joblib import hash as digest

    return (
        sha256(source)
        if is_file(source)
        else digest(source if java_instances(source) is None else str(source))
    )


def data_name(data: Source) -> str:
    name = os.fsencode(Path(str(data)).name).decode(errors="replace") if is_file(data) else "data"
    return re.sub(r"(\.\w{1,5})?(\.(gz|xz|bz2))?$", "", name, count=1, flags=re.IGNORECASE) or "data"


def new_cases(
    data: Source,
    reading: Reading,
    ids: tuple[str, ...],
    locations: tuple[str, ...],
    labels: Bools,
    evidence: Evidence,
    rows: Rows,
) -> Cases:
    """Cases that may all be trained on, and are tested as they are."""
    name, source, inputs = data_name(data), name_of(data), checksums(data, reading)
    return Cases(name, source, ids, locations, labels, evidence, rows, {"": rows}, len(ids), {}, inputs)


def table_cases(table: Dataset, data: Source, reading: Reading) -> Cases:
    """An ARFF file's rows, in their own order."""
    for group in (reading.terms, reading.text, reading.knowledge):
        group.refuse("to an ARFF file, whose features are encoded already")
    X, Y, ids, folds = table.features, table.labels, table.ids or numbered(len(table)), None
    if reading.folds is not None:
        X, folds = _without_fold_column(X, reading.folds, data)
    if reading.test is not None:
        test = load_table(reading.test, reading.labels)
        require_same_header(table, test, name_of(data), name_of(reading.test))
        X, Y = X.followed_by(test.features), np.vstack([Y, test.labels])
        ids += test.ids or numbered(len(test))
    cases = new_cases(data, reading, ids, table.locations, Y, Columns(), X)
    settings = {"labels": list(table.locations), "folds": reading.folds}
    return replace(cases, training_rows=len(table), settings=settings, given_folds=folds)


def _without_fold_column(X: Features, column: str, data: Source) -> tuple[Features, Indices]:
    is_fold = np.array([name.casefold() == column.casefold() for name, _ in X.columns])
    if is_fold.sum() != 1:
        raise InputError.at(name_of(data), None, f"needs one attribute named {column!r} for --folds")
    kept = np.flatnonzero(~is_fold)
    values = replace(X, values=X.values[:, np.flatnonzero(is_fold)]).dense()[:, 0].tolist()
    rest = replace(X, values=X.values[:, kept], columns=tuple(X.columns[at] for at in kept))
    return rest, _numbered_folds(
        ["" if np.isnan(value) else f"{value:020f}" for value in values], numbered(len(X)), data
    )


def _numbered_folds(values: Sequence[str], ids: Sequence[str], data: Source) -> Indices:
    if "" in values:
        raise InputError.at(
            name_of(data), None, f"the column of --folds is empty for {ids[values.index('')]}"
        )
    names, folds = np.unique([value.casefold() for value in values], return_inverse=True)
    if len(names) < 2:
        raise InputError.at(name_of(data), None, "the column of --folds needs at least two different values")
    return folds


def choose_evidence(reading: Reading) -> Evidence:
    """The kinds that ``--using`` names, as one."""
    knowledge, known = reading.knowledge, ["go", *USING]
    kinds = parse_names(knowledge.using or "go")
    if not set(kinds) <= set(known):
        raise InputError(
            f"--using takes one or more of {', '.join(known)}, not {min(set(kinds) - set(known))!r}"
        )
    if "go" not in kinds:
        knowledge.refuse("without GO terms as evidence", "features")
    if len(kinds) > 1 and knowledge.features not in (None, "linear"):
        raise InputError(f"--features {knowledge.features} gives no chances to combine with other evidence")
    offered: dict[str, object] = {"seed": reading.seed or 0, "leave_own_out": knowledge.features != "paper"}
    offered |= {name: str(value) for name, value in knowledge.given("language_model").items()}
    encoding = "linear" if knowledge.features in (None, "linear") else "ratio"
    parts = tuple(make(encoding if kind == "go" else kind, **offered) for kind in known if kind in kinds)
    return parts[0] if len(parts) == 1 else make("combined", parts=parts, **offered)


def _protein_cases(data: Source, reading: Reading, tested: bool) -> Cases:
    evidence, terms = choose_evidence(reading), reading.terms
    sources = Sources(reading, evidence.reads)
    own = sources.located(data, terms.go)
    proteins = queries = sources.borrowing(own, data)
    sources.require_evidence(proteins, data)
    if reading.test is not None:
        new = sources.borrowing(_test_proteins(sources, reading.test, own), reading.test, held_out=True)
        proteins = queries = proteins + new
    elif tested:
        terms.refuse("without --test", "test_go")
        queries = sources.borrowing(own, data, held_out=True)
    locations, labels = label_matrix(proteins)
    if unseen := [locations[at] for at in np.flatnonzero(~labels[: len(own)].any(axis=0))]:
        sources.notes.append(f"No training protein is in {', '.join(unseen)}, so it cannot be predicted.")
    ids, folds = tuple(protein.accession for protein in proteins), None
    if reading.folds is not None:
        column = read_column(data, reading.folds)
        folds = _numbered_folds([column.get(name, "") for name in ids], ids, data)
    settings = {
        **({"features": reading.knowledge.features or "linear"} if "annotations" in evidence.reads else {}),
        **{name: str(value) for name, value in reading.knowledge.given("using", "language_model").items()},
        **{name: value for name, value in terms.given().items() if name not in reading.inputs()},
        **({} if reading.folds is None else {"folds": reading.folds}),
    }
    rows = as_tested = evidence.prepare(proteins, sources.context)
    if tested and reading.knowledge.features == "paper":
        sources.notes.append(_LEAK)
        rows = as_tested = score_columns(evidence.fit_transform(rows, labels), locations)
        evidence = Columns()
    elif queries != proteins:
        as_tested = evidence.prepare(queries, sources.context)
    views = {"": as_tested, **(evidence.views(as_tested) if tested else {})}
    return replace(
        new_cases(data, reading, ids, locations, labels, evidence, rows),
        queries=views,
        training_rows=len(own),
        settings=settings,
        notes=sources.notes,
        proteins=queries,
        ontology=sources.context.ontology,
        donors=sources.donors,
        given_folds=folds,
    )


def _test_proteins(sources: Sources, test: Source, training: list[Protein]) -> list[Protein]:
    """The test proteins, less those that the model is trained on under any id, whose labels it would know."""
    proteins = sources.located(test, sources.reading.terms.test_go, fallback_go=sources.reading.terms.go)
    if sources.reading.knowledge.location_map is None:
        proteins = named_as(proteins, {name for protein in training for name in protein.locations})
    accessions, sequences = {p.accession for p in training}, {p.sequence for p in training} - {""}
    new = [p for p in proteins if p.accession not in accessions and p.sequence not in sequences]
    if not new:
        raise InputError.at(
            name_of(test), None, "every test protein is also a training protein, so nothing would be tested"
        )
    sources.count(test, "Test proteins that are also training proteins, left out", len(proteins) - len(new))
    return new
