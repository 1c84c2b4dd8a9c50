"""``reproduce``: the paper's experiments, beside what it published."""

from dataclasses import dataclass
from typing import Any

from ..core.errors import InputError
from ..core.metrics import Metrics
from ..core.options import Options
from ..core.predictions import Predictions
from ..core.results import Run, Study
from ..evaluation.folds import tested_rows
from ..evaluation.run_folder import RunFolder
from ..evaluation.runner import Runner
from ..paper.benchmarks import BENCHMARKS, Benchmark, benchmark
from .learners import learners, time_notes
from .problem import JACKKNIFE, parse_numbers, table_problem
from .study import run_study
from .trial import Trial, trials_of


def reproduce(*datasets: str, **options: Any) -> Study:
    """Run the paper's jackknife on any of ``gneg``, ``human``, ``animal`` and ``euk``; by default on all.

    The keyword arguments are the command's options, as in ``reproduce("gneg", engine="fast", k="all")``.
    """
    chosen = Options.of("reproduce", options)
    sets = list(dict.fromkeys(map(benchmark, datasets or BENCHMARKS)))
    trials = [trial for paper_set in sets for trial in _trials(paper_set, chosen)]
    plans = [trial.plan() for trial in trials]
    for note in time_notes([(trial.problem, trial.learner) for trial in trials]):
        chosen.listener.note(note)
    notes = [note for trial in trials for note in trial.notes()]
    return run_study(plans, chosen, chosen.command_line("reproduce", *datasets), notes)


@dataclass(eq=False)
class _Reproduction(Trial):
    """A trial set beside the authors' result, which is fetched first so that it cannot fail last."""

    paper_set: Benchmark
    authors: Predictions | None

    def execute(self, runner: Runner, folder: RunFolder) -> Run:
        run = super().execute(runner, folder)
        assert run.predictions is not None
        published, rows = self.paper_set.published(), tested_rows(self.problem.folds).tolist()
        run.published_curve = {k: metrics.absolute_true or 0.0 for k, metrics in published.items()}
        if self.authors is not None:
            theirs = self.authors.select(rows)
            run.published = Metrics.of(theirs)
            run.identical_rows = int((theirs.predicted == run.predictions.predicted).all(axis=1).sum())
        elif len(rows) == self.paper_set.rows and run.k is not None:
            run.published = published.get(run.k)
        return run

    def notes(self) -> list[str]:
        as_published = (
            self.problem.settings["cv"] == JACKKNIFE and getattr(self.learner, "base", "") == "forest"
        )
        return super().notes() + (
            [] if as_published else ["The published figures are the forest's, by the jackknife."]
        )


def _trials(paper_set: Benchmark, options: Options) -> list[_Reproduction]:
    problem = table_problem(paper_set.name, options, default_cv=JACKKNIFE)
    jackknife = problem.settings["cv"] == JACKKNIFE
    if options.rows is not None:
        if not jackknife:
            raise InputError("--rows picks folds of the jackknife, so it does not go with --cv")
        rows = problem.settings["rows"] = parse_numbers(options.rows, "--rows", paper_set.rows)
        problem.folds = [problem.folds[row - 1] for row in rows]
    models = learners(options, len(problem.locations), "any", paper_set.k)
    return [
        _Reproduction(
            **vars(trial),
            paper_set=paper_set,
            authors=paper_set.authors_predictions(trial.learner.get_params()["k"]) if jackknife else None,
        )
        for trial in trials_of(paper_set.name, problem, models, options)
    ]
