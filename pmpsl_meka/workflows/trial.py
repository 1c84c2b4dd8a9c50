"""One run of a Meka classifier, by either engine, with its check in Meka and its baselines."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..core.datasets import Features, Floats
from ..core.estimator import Classifier
from ..core.metrics import Metrics
from ..core.options import Options
from ..core.results import Run
from ..evaluation.folds import Fold
from ..evaluation.run_folder import RunFolder
from ..evaluation.runner import Runner, Work
from ..formats.files import PathArg
from ..formats.tsv import write_tsv
from ..java.runtime import versions
from ..models.meka import BridgedClassifier
from ..models.rakel import RAkELBase
from .handover import fits_one_file, fold_job, whole_job, write_files
from .learners import Learner, check_features, coverage_notes, judge
from .problem import JACKKNIFE, Problem
from .study import Plan, as_predictions


@dataclass(eq=False)
class Trial:
    """``learner`` on ``problem``, whose DATA argument was ``source``."""

    name: str
    source: PathArg
    problem: Problem
    learner: Learner
    options: Options

    def plan(self) -> Plan:
        check_features(self.learner, self.problem.X)
        settings = {"engine": self.options.engine, "seed": self.options.seed, **self.learner.get_params()}
        return Plan(self.name, self.problem, settings, self.execute, variant_name(self.problem, self.learner))

    def notes(self) -> list[str]:
        return self.problem.notes + coverage_notes(self.learner, self.problem.locations, self.name)

    def execute(self, runner: Runner, folder: RunFolder) -> Run:
        problem, folds = self.problem, self._folds
        folder.update(versions=versions())
        scores = runner.run(self.name, self._work(self.learner), folds, folder.journal("scores"))
        if not isinstance(self.learner, BridgedClassifier):
            self._verify(runner, folder, scores)
        predictions = as_predictions(problem, self.learner, problem.folds, self._first_view(scores))
        run = Run(self.name, Metrics.of(predictions), predictions, dataset=problem.name, notes=self.notes())
        if isinstance(self.learner, RAkELBase):
            run.k, run.base = self.learner.k, self.learner.base
        if self._two_views:
            run.without_component = self._without_component(scores)
        for name, work in self._baselines().items():
            # A baseline's parameters do not identify the run, so they go into its journal's name.
            journal = folder.journal(f"{name} {zlib.crc32(repr(work.model).encode()):08x}")
            found = runner.run(f"{self.name}: {name}", work, problem.folds, journal)
            run.baselines[name] = Metrics.of(as_predictions(problem, work.model, problem.folds, found))
        self._hand_over(folder)
        return run

    @cached_property
    def _two_views(self) -> bool:
        """Whether each fold's model also predicts its test proteins stripped of cellular-component terms."""
        return self.problem.encoder is not None and bool(self.problem.X.component.any())

    @property
    def _folds(self) -> list[Fold]:
        if not self._two_views:
            return self.problem.folds
        rows = len(self.problem.ids)
        return [
            fold._replace(test=np.concatenate([fold.test, fold.test + rows])) for fold in self.problem.folds
        ]

    def _work(self, classifier: Classifier) -> Work:
        problem = self.problem
        if problem.encoder is None:
            return Work(classifier, problem.X, problem.Y)
        from ..models.encoded import Encoded

        X, Y = problem.X, problem.Y
        if self._two_views:
            X, Y = X.then_without_component(), np.vstack([Y, Y])
        return Work(Encoded(problem.encoder, classifier), X, Y)

    def _first_view(self, scores: Sequence[Floats]) -> list[Floats]:
        return [found[: len(fold.test)] for fold, found in zip(self.problem.folds, scores, strict=True)]

    def _without_component(self, scores: Sequence[Floats]) -> Metrics:
        """As in ``predict``, a protein left with no term that the model knows gets no location."""
        problem, stripped, second_view = self.problem, self.problem.X.without_component(), []
        for fold, found in zip(problem.folds, scores, strict=True):
            known_terms = stripped.matrix[fold.test] @ stripped[fold.train].carriers()
            second_view.append(found[len(fold.test) :] * (known_terms > 0)[:, np.newaxis])
        return Metrics.of(as_predictions(problem, self.learner, problem.folds, second_view))

    def _verify(self, runner: Runner, folder: RunFolder, scores: list[Floats]) -> None:
        count = self.options.verify
        if count is None:
            count = 3 if self.problem.settings["cv"] == JACKKNIFE else 1
        task, work = f"{self.name}: checking in Meka", self._work(judge(self.learner))
        folder.update(
            verified_folds=runner.verify(task, work, self._folds, scores, count, folder.journal("meka"))
        )

    def _baselines(self) -> dict[str, Work]:
        problem, works = self.problem, {}
        if problem.terms is None and not self.options.baselines:
            return {}
        from ..models.baselines import MLGKR, LargestFeature, TermLogistic

        if problem.terms is not None:
            works["logistic regression"] = Work(TermLogistic(), problem.terms, problem.Y)
        if self.options.baselines:
            usual = problem.benchmark.theta if problem.benchmark else MLGKR.theta
            works["ML-GKR"] = self._work(MLGKR(usual if self.options.theta is None else self.options.theta))
            if not isinstance(problem.X, Features) or problem.X.shape[1] == len(problem.locations):
                works["largest feature"] = self._work(LargestFeature())
        return works

    def _hand_over(self, folder: RunFolder) -> None:
        """Leave what Meka's command line needs to repeat the run, or the command that writes it."""
        problem, facts = self.problem, dict[str, Any]()
        if fits_one_file(problem, self.learner):
            job = whole_job(problem, self.learner, folder.path)
            write_files(problem, job)
        elif problem.settings["cv"] == "test":
            job = fold_job(problem, self.learner, folder.path, problem.folds[0])
            write_files(problem, job)
        else:
            exported = folder.path / "export"
            job = fold_job(problem, self.learner, exported, problem.folds[0])
            chosen = {
                name: value
                for name, value in self.learner.get_params().items()
                if name in ("k", "base", "vote")
            }
            options = replace(self.options, out=exported, cv=problem.settings["cv"], **chosen)
            facts["export_command"] = options.command_line("export", self.source)
        folder.update(java_command=job.command, **facts)
        if problem.donors:
            rows = ((accession, *donor) for accession, donor in problem.donors.items())
            write_tsv(folder.path / "donors.tsv", ("id", "donor", "identity", "coverage"), rows)


def variant_name(problem: Problem, learner: Learner) -> str:
    if not isinstance(learner, RAkELBase):
        return problem.name
    return f"{problem.name}{'' if learner.base == 'forest' else f'-{learner.base}'}-k{learner.k}"


def trials_of(
    source: PathArg, problem: Problem, learners: Sequence[Learner], options: Options
) -> list[Trial]:
    """A trial for each learner, named after the data alone where there is only one."""
    names = [variant_name(problem, learner) for learner in learners] if len(learners) > 1 else [problem.name]
    return [
        Trial(name, source, problem, learner, options) for name, learner in zip(names, learners, strict=True)
    ]
