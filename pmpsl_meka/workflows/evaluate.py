"""``evaluate`` and ``demo``: how well a classifier does on a user's data."""

from pathlib import Path
from typing import Any

from ..core.options import Options
from ..core.parallel import limit_cores
from ..core.results import Study
from ..formats.files import PathArg
from .learners import learners, time_notes, vote_for
from .problem import Problem, holds_features, table_problem
from .study import run_study
from .trial import trials_of

EXAMPLE = Path(__file__).resolve().parents[1] / "example"

_SELECTED = (
    "The best k was selected on the same folds that score it, so its figures are optimistic: "
    "confirm them with --test or another --seed."
)


def evaluate(data: PathArg, **options: Any) -> Study:
    """Cross-validate, or train and test, on an ARFF file or on proteins with GO terms.

    The keyword arguments are the command's options, as in ``evaluate("p.tsv", go="go.tsv", k=4)``.
    """
    chosen = Options.of("evaluate", options)
    return _evaluate(data, chosen, chosen.command_line("evaluate", data))


def demo(**options: Any) -> Study:
    """The whole chain on the bundled example: 600 human proteins with their GO terms."""
    chosen = Options.of("demo", options)
    rerun = chosen.command_line("demo")
    chosen.go = EXAMPLE / "annotations.tsv"
    return _evaluate(EXAMPLE / "locations.tsv", chosen, rerun, name="example")


def load_problem(data: PathArg, options: Options) -> Problem:
    """Whatever DATA is, with the folds that the options ask for."""
    if holds_features(data):
        return table_problem(data, options)
    from .protein_problem import protein_problem

    with limit_cores(options.jobs):
        return protein_problem(data, options)


def _evaluate(data: PathArg, options: Options, rerun: str, name: str | None = None) -> Study:
    problem = load_problem(data, options)
    problem.name = name or problem.name
    models = learners(options, len(problem.locations), vote_for(problem.settings.get("features")))
    trials = trials_of(data, problem, models, options)
    notes = [note for trial in trials for note in trial.notes()]
    plans = [trial.plan() for trial in trials]
    for note in time_notes([(problem, model) for model in models]):
        options.listener.note(note)
    return run_study(plans, options, rerun, notes, _warn_of_selection)


def _warn_of_selection(study: Study) -> None:
    if study.searches():
        study.notes.append(_SELECTED)
