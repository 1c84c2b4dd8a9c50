"""Carrying out experiments in their run folders: what every evaluating command has in common."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..core.datasets import Floats
from ..core.errors import MekaError
from ..core.listener import Listener
from ..core.metrics import Metrics
from ..core.options import Running
from ..core.parallel import cores
from ..core.results import Run, Study
from ..core.state import State
from ..formats.predictions_table import write_predictions
from ..formats.tsv import write_tsv
from ..java.runtime import versions
from ..models.abstracts import TextRule
from ..models.fast import FastRAkEL
from ..models.learners import Learner, require_same_votes
from ..models.rakel import RAkELBase
from . import run_folder
from .experiment import Experiment
from .folds import JACKKNIFE
from .handover import fold_job, whole_job, write_files
from .journal import Journal
from .planning import time_notes
from .run_folder import RunFolder, claim, default_folder, folder_name, require_free, write_json
from .runner import Job, Runner
from .selection import free_of_choice


@dataclass
class Conduct:
    """Runs experiments for one ``command``. A subclass adds what is peculiar to its command.

    :ivar export_command: gives the command that writes an experiment's files for Meka into a folder
    :ivar write_report: draws a study's page in a folder
    :ivar measure: by which several classifiers are ranked
    """

    running: Running
    command: str
    export_command: Callable[[Experiment, Path], str]
    write_report: Callable[[Study, Path], None]
    measure: str | None = None

    def annotate(self, experiment: Experiment, run: Run) -> None:
        """Add to a finished run, before it is written."""

    def conclude(self, study: Study, experiments: Sequence[Experiment]) -> None:
        """Add what needs all the runs, before the study is written."""
        free_of_choice(study, experiments)
        datasets = {run.dataset for run in study.runs}
        if self.measure is not None and (len(datasets) > 1 or not study.searches()):
            from .ranking import rank_methods

            study.ranking = rank_methods(study.runs, self.measure)

    def study(self, experiments: Sequence[Experiment]) -> Study:
        """Run one experiment in the folder, or several in folders inside it."""
        identities = [experiment.identity() for experiment in experiments]
        names = "-".join(dict.fromkeys(experiment.cases.name for experiment in experiments))
        top = Path(self.running.out or default_folder(names, identities))
        paths = [top / name for name in _subfolders(experiments)] if len(experiments) > 1 else [top]
        for path, identity in zip(paths, identities, strict=True):
            require_free(path, identity)
        listener = self.running.listener or Listener()
        study = Study([], top, list(dict.fromkeys(note for each in experiments for note in each.notes())))
        for note in (*time_notes(experiments), *study.notes):
            listener.note(note)
        with self._runner(listener) as runner, self._whole(top, paths):
            placed = list(zip(experiments, paths, strict=True))
            for group in [placed] if _can_share_cores(experiments) else ([each] for each in placed):
                study.runs += self._run(group, runner)
            study.notes = list(dict.fromkeys(note for run in study.runs for note in run.notes))
            if len(experiments) > 1:
                self.conclude(study, experiments)
                self._publish(study, top)
        return study

    @contextmanager
    def _whole(self, top: Path, paths: list[Path]) -> Iterator[None]:
        record: State = {"options": {"kind": "several runs"}, "inputs": {}, "command": self.command}
        with (
            claim(top, {**record, "runs": [path.name for path in paths]}) if len(paths) > 1 else nullcontext()
        ):
            yield

    @contextmanager
    def _runner(self, listener: Listener) -> Iterator[Runner]:
        if self.running.scheduler is None:
            yield Runner(listener)
            return
        from .cluster import dask_executor

        with dask_executor(self.running.scheduler) as executor:
            yield Runner(listener, executor)

    def _run(self, placed: Sequence[tuple[Experiment, Path]], runner: Runner) -> list[Run]:
        with ExitStack() as stack:
            claimed = [
                (
                    experiment,
                    stack.enter_context(claim(path, {**experiment.identity(), "command": self.command})),
                )
                for experiment, path in placed
            ]
            jobs = [
                _job(experiment, experiment.name, folder.journal("scores")) for experiment, folder in claimed
            ]
            results = stack.enter_context(closing(runner.run_together(jobs)))
            return [
                self._finish(experiment, _measure(experiment, found, runner, folder), folder)
                for (experiment, folder), found in zip(claimed, results, strict=True)
            ]

    def _finish(self, experiment: Experiment, run: Run, folder: RunFolder) -> Run:
        path = folder.path
        self.annotate(experiment, run)
        if isinstance(experiment.classifier, Learner):
            self.hand_over(experiment, folder)
        for name, predictions in (
            (run_folder.VOTED, run.voted),
            (run_folder.PREDICTIONS, run.predictions),
        ):
            if predictions is not None:
                write_predictions(path / name, predictions)
        if donors := experiment.cases.donors:
            rows = ((accession, *donor) for accession, donor in donors.items())
            write_tsv(path / "donors.tsv", ("id", "donor", "identity", "coverage"), rows)
        folder.update(name=run.name, rows=run.metrics.rows, notes=run.notes)
        run.folder, run.record = path, folder.record
        self._publish(Study([run], path, run.notes), path)
        return run

    def hand_over(self, experiment: Experiment, folder: RunFolder) -> None:
        """Leave what Meka's command line needs to repeat the run, or the command that writes it."""
        if job := whole_job(experiment, folder.path):
            write_files(experiment, job)
        else:
            job = fold_job(experiment, folder.path / "export", experiment.folding.folds[0])
            folder.update(export_command=self.export_command(experiment, folder.path / "export"))
        folder.update(versions=versions(), java_command=job.command)

    def _publish(self, study: Study, path: Path) -> None:
        write_json(path / run_folder.METRICS, study.to_dict())
        self.write_report(study, path)


def _subfolders(experiments: Sequence[Experiment]) -> list[str]:
    names = [folder_name(each.subfolder or each.name) for each in experiments]
    folded = [name.casefold() for name in names]
    return [
        name if folded.index(name.casefold()) == at else f"{name}-{at + 1}" for at, name in enumerate(names)
    ]


def _can_share_cores(experiments: Sequence[Experiment]) -> bool:
    """Checks in Meka and baselines follow a run's folds and take every core, so such runs go one by one."""
    return cores() > 1 and not any(
        each.baselines or (isinstance(each.classifier, FastRAkEL) and each.verify != 0)
        for each in experiments
    )


def _job(experiment: Experiment, task: str, journal: Journal) -> Job:
    return Job(task, experiment.score, experiment.folding.folds, journal, experiment.batch_size)


def _measure(experiment: Experiment, found: list[Floats], runner: Runner, folder: RunFolder) -> Run:
    classifier, cases, folds = experiment.classifier, experiment.cases, experiment.folding.folds
    if isinstance(classifier, FastRAkEL):
        folder.update(verified_folds=_verify(experiment, found, runner, folder))
    predictions = experiment.predictions(found)
    metrics = Metrics.of(predictions, retrieval=isinstance(classifier, TextRule))
    run = Run(
        experiment.name,
        metrics,
        predictions,
        dataset=cases.name,
        method=experiment.method,
        notes=experiment.notes(),
    )
    run.fold_sizes = tuple(len(fold.held) for fold in folds)
    if isinstance(classifier, RAkELBase):
        run.k, run.trees, run.base = classifier.k, classifier.trees, classifier.base
    if cases.evidence.learns and isinstance(classifier, Learner):
        run.voted = experiment.predictions(found, voted=True)
    for view, caption in list(enumerate(cases.queries))[1:]:
        run.views[caption] = Metrics.of(experiment.predictions(found, view))
    for name, baseline in experiment.baselines.items():
        # A baseline's parameters do not identify the run, so they go into its journal's name.
        journal = f"{name} {zlib.crc32(repr(baseline.classifier).encode()):08x}"
        results = runner.run(_job(baseline, f"{run.name}: {name}", folder.journal(journal)))
        said = baseline.predictions(results, voted=True)
        run.baselines[name] = Metrics.of(
            replace(said, predicted=said.predicted & experiment.answerable(found))
        )
    if not predictions.predicted.any():
        run.notes.append(
            f"{run.name}: no location was predicted for any row. {_why_none(predictions.scores)}"
        )
    return run


def _why_none(scores: Floats | None) -> str:
    highest = 0.0 if scores is None else float(scores.max())
    return f"The highest score is {highest:.3g}" + (": try --threshold PCut1." if highest > 0 else ".")


def _verify(experiment: Experiment, results: list[Floats], runner: Runner, folder: RunFolder) -> int:
    """Run some folds again in Meka, fail on any difference, and return how many were run."""
    folds, count = experiment.folding.folds, experiment.verify
    if count is None:
        count = 3 if experiment.folding.settings["cv"] == JACKKNIFE else 1
    # Folds with a mistake are preferred, since their votes are closest.
    owner = np.repeat(np.arange(len(folds)), [len(fold.held) for fold in folds])
    candidates = np.unique(owner[~experiment.predictions(results).correct()])
    if len(candidates) < count:
        candidates = np.arange(len(folds))
    count = min(count, len(candidates))
    chosen = [int(candidates[(2 * i + 1) * len(candidates) // (2 * count)]) for i in range(count)]
    try:
        task = f"{experiment.name}: checking in Meka"
        verdicts = runner.run(
            Job(task, experiment.score_in_meka, [folds[at] for at in chosen], folder.journal("meka"))
        )
    except MekaError as error:
        raise MekaError(f"while checking the fast engine: {error}") from error
    for at, verdict in zip(chosen, verdicts, strict=True):
        require_same_votes(results[at], verdict, f"fold {folds[at].number + 1}")
    return count
