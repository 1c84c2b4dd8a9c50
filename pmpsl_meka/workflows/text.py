"""``text``: the second paper's experiment, from abstracts to locations in three treatments."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.metrics import Metrics, Retrieval
from ..core.options import Options
from ..core.proteins import Protein
from ..core.results import Run, Study
from ..evaluation.folds import Fold
from ..evaluation.run_folder import RunFolder
from ..evaluation.runner import Runner, Work
from ..evaluation.stratify import stratified_assignment
from ..features.corpus import Corpus, build_corpus
from ..features.text import TREATMENTS, Counts, count_treatments
from ..formats.abstracts import read_abstracts
from ..formats.files import PathArg
from ..models.text import CountsClassifier
from .problem import Problem, data_name, input_checksums, parse_cv
from .sources import Sources
from .study import Plan, as_predictions, run_study

#: The paper keeps proteins whose location text is no longer, since long sentences give wrong labels.
MAX_LOCATION_WORDS = 4
SIGNIFICANCE = 0.05


def text(proteins: PathArg, **options: Any) -> Study:
    """Cross-validate the three treatments, and compare them by paired t-tests.

    The keyword arguments are the command's options: ``text("p.tsv", abstracts="a.xml", ontology="go.obo")``.
    """
    chosen = Options.of("text", options)
    problem, counts = text_problem(proteins, chosen)
    model = CountsClassifier(problem.settings["weighting"])
    plans = [
        Plan(name, problem, {"treatment": name}, partial(_run_treatment, name, problem, model, found), name)
        for name, found in counts.items()
    ]

    def add_t_tests(study: Study) -> None:
        study.t_tests = _t_tests(study.runs, problem.folds)

    return run_study(plans, chosen, chosen.command_line("text", proteins), problem.notes, add_t_tests)


def read_cited(proteins: Sequence[Protein], options: Options) -> dict[str, str]:
    """Those of ``--abstracts`` that the proteins cite."""
    if options.abstracts is None:
        raise InputError("give the abstracts with --abstracts; `pmpsl fetch --pmids` downloads them")
    return read_abstracts(options.abstracts, only={pmid for protein in proteins for pmid in protein.pmids})


def load_corpus(path: PathArg, sources: Sources) -> Corpus:
    """The proteins of ``path`` with the text of their own abstracts."""
    options = sources.options
    proteins = sources.read(path, "locations", "pmids", words=MAX_LOCATION_WORDS).proteins
    abstracts = read_cited(proteins, options)
    try:
        corpus = build_corpus(proteins, abstracts, min_abstracts=options.min_abstracts)
    except InputError as error:
        raise InputError.at(path, None, str(error)) from None
    sources.notes += corpus.notes
    return corpus


def text_problem(path: PathArg, options: Options) -> tuple[Problem, dict[str, Counts]]:
    """The corpus in stratified folds, and its counts for each treatment."""
    if options.ontology is None:
        raise InputError("the treatments need --ontology; `pmpsl fetch --ontology` downloads it")
    if not isinstance(cv := parse_cv(options.cv), int):
        raise InputError("text is evaluated in stratified folds: give --cv a number")
    sources = Sources(options)
    corpus = load_corpus(path, sources)
    labels = corpus.labels
    fold_of_row = stratified_assignment(labels, cv, options.seed)
    problem = Problem(
        name=data_name(path),
        ids=tuple(protein.accession for protein in corpus.proteins),
        locations=corpus.classes,
        X=None,
        Y=labels,
        folds=[Fold(number, len(labels), np.flatnonzero(fold_of_row == number)) for number in range(cv)],
        settings={
            "cv": cv,
            "seed": options.seed,
            "weighting": options.weighting or "paper",
            "min_abstracts": options.min_abstracts,
        },
        inputs=input_checksums(path, options),
        notes=sources.notes,
    )
    return problem, count_treatments(corpus.texts, sources.ontology, TREATMENTS)


def _run_treatment(
    name: str, problem: Problem, model: CountsClassifier, counts: Counts, runner: Runner, folder: RunFolder
) -> Run:
    scores = runner.run(name, Work(model, counts.matrix, problem.Y), problem.folds, folder.journal("scores"))
    predictions = as_predictions(problem, model, problem.folds, scores)
    return Run(
        name,
        Metrics.of(predictions, retrieval=True),
        predictions,
        dataset=problem.name,
        mean_features=counts.matrix.nnz / len(problem.ids),
        notes=problem.notes,
    )


def _t_tests(runs: Sequence[Run], folds: Sequence[Fold]) -> list[dict[str, Any]]:
    """For each pair of treatments, a test of F over the folds: overall, then for each class."""
    from scipy.special import stdtr

    by_fold = {run.name: _f_by_fold(run, folds) for run in runs}
    tests = []
    for a, b in combinations(by_fold, 2):
        gains = by_fold[b] - by_fold[a]
        for location, gain in zip([None, *runs[0].metrics.labels], gains.T, strict=True):
            error = gain.std(ddof=1) / np.sqrt(len(gain))
            # With the same gain in every fold there is no spread, and so no t.
            t = float(gain.mean() / error) if error > 1e-12 else None
            p = None if t is None else 2 * float(stdtr(len(gain) - 1, -abs(t)))
            significant = p is not None and p < SIGNIFICANCE
            tests.append(
                {
                    "a": a,
                    "b": b,
                    "location": location,
                    "gain": float(gain.mean()),
                    "t": t,
                    "p": p,
                    "significant": significant,
                }
            )
    return tests


def _f_by_fold(run: Run, folds: Sequence[Fold]) -> Any:
    """An array of the shape (folds, 1 + classes)."""
    assert run.predictions is not None
    ends = np.cumsum([len(fold.test) for fold in folds])[:-1]
    blocks = zip(np.split(run.predictions.true, ends), np.split(run.predictions.predicted, ends), strict=True)
    return np.array(
        [
            [
                Retrieval.of(true, said).f,
                *(Retrieval.of(*pair).f for pair in zip(true.T, said.T, strict=True)),
            ]
            for true, said in blocks
        ]
    )
