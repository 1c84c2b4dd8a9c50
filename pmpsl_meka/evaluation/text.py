"""The second paper's experiment: three treatments of abstracts in stratified folds, and their t-tests."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from ..core.datasets import Floats
from ..core.errors import InputError
from ..core.options import Cv, Reading, Source
from ..core.results import Run, Study, TTest
from ..features.corpus import MIN_ABSTRACTS
from ..features.sources import Sources
from ..features.text import TREATMENTS, TermCounter, Texts, count_treatments
from ..models.abstracts import Abstracts
from .cases import Cases
from .experiment import Experiment
from .folds import Folding, assigned_folds, parse_cv
from .loading import new_cases
from .stratify import stratified_assignment
from .study import Conduct

SIGNIFICANCE = 0.05


def text_cases(data: Source, reading: Reading, weighting: str) -> Cases:
    reading.knowledge.refuse("to text", "using", "features", "sequences")
    if reading.test is not None or reading.folds is not None:
        raise InputError("text is evaluated in stratified folds, not with --test or --folds")
    sources = Sources(reading, Abstracts.reads)
    corpus, ontology = sources.corpus(data), sources.context.ontology
    evidence = Abstracts(TermCounter.of(reading.text.treatment, ontology).treatment, weighting)
    ids, rows = (
        tuple(p.accession for p in corpus.proteins),
        evidence.prepare(corpus.proteins, sources.context),
    )
    least = MIN_ABSTRACTS if reading.text.min_abstracts is None else reading.text.min_abstracts
    settings = {"treatment": evidence.treatment, "weighting": weighting, "min_abstracts": least}
    cases = new_cases(data, reading, ids, corpus.classes, corpus.labels, evidence, rows)
    return replace(cases, settings=settings, notes=sources.notes, proteins=corpus.proteins, ontology=ontology)


def treatments(
    data: Source, reading: Reading, cv: Cv, kind: type[Abstracts] = Abstracts
) -> tuple[dict[str, Cases], Folding]:
    """The corpus in each treatment, as evidence of this ``kind``, and its folds."""
    if reading.knowledge.ontology is None:
        raise InputError("the treatments need --ontology; `pmpsl fetch --ontology` downloads it")
    if not isinstance(count := parse_cv(10 if cv is None else cv), int):
        raise InputError("text is evaluated in stratified folds: give --cv a number")
    weighting, seed = reading.text.weighting or "paper", reading.seed or 0
    words = text_cases(data, replace(reading, text=replace(reading.text, treatment="words")), weighting)
    texts, found = np.array([protein.text for protein in words.proteins], dtype=object), {}
    for name, counts in count_treatments(texts, words.ontology, TREATMENTS).items():
        rows = Texts(texts, counts, TermCounter(name, words.ontology))
        # The paper's rule needs no confidences, which would take ten times as long.
        evidence, settings = (
            kind(name, weighting, calibrated=weighting != "paper"),
            {**words.settings, "treatment": name},
        )
        found[name] = replace(words, evidence=evidence, rows=rows, queries={"": rows}, settings=settings)
    folds = assigned_folds(stratified_assignment(words.labels, count, seed))
    return found, Folding(folds, {"cv": count, "seed": seed})


class TextConduct(Conduct):
    def annotate(self, experiment: Experiment, run: Run) -> None:
        rows = experiment.cases.rows
        assert isinstance(rows, Texts)
        run.mean_features = rows.counts.matrix.nnz / len(rows)

    def conclude(self, study: Study, experiments: Sequence[Experiment]) -> None:
        """For each pair of treatments, a test of F over the folds: overall, then for each class."""
        by_fold = {run.name: _f_by_fold(run) for run in study.runs}
        study.t_tests = [
            _t_test(a, b, location, gains)
            for a, b in combinations(by_fold, 2)
            for location, gains in zip(
                [None, *study.runs[0].metrics.labels], (by_fold[b] - by_fold[a]).T, strict=True
            )
        ]


def _f_by_fold(run: Run) -> Floats:
    """Of the shape (folds, 1 + classes)."""
    return np.array(
        [
            [fold.to_dict()["f"], *(label.to_dict()["f"] for label in fold.labels.values())]
            for fold in run.by_fold
        ]
    )


def _t_test(a: str, b: str, location: str | None, gains: Floats) -> TTest:
    from scipy.special import stdtr

    error = gains.std(ddof=1) / np.sqrt(len(gains))
    # With the same gain in every fold there is no spread, and so no t.
    t = float(gains.mean() / error) if error > 1e-12 else None
    p = None if t is None else 2 * float(stdtr(len(gains) - 1, -abs(t)))
    return TTest(
        a=a,
        b=b,
        location=location,
        gain=float(gains.mean()),
        t=t,
        p=p,
        significant=p is not None and p < SIGNIFICANCE,
    )
