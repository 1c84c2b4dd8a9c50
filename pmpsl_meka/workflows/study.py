"""Carrying out runs in their folders: what every evaluating command has in common."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .. import __version__
from ..core.datasets import Floats
from ..core.estimator import Classifier
from ..core.options import Options
from ..core.parallel import limit_cores
from ..core.predictions import Predictions
from ..core.results import Run, Study
from ..evaluation import run_folder
from ..evaluation.folds import Fold, tested_rows
from ..evaluation.run_folder import RunFolder, claim, default_folder, folder_name, require_free, write_json
from ..evaluation.runner import Runner
from ..formats.predictions_table import write_predictions
from .problem import Problem


@dataclass(eq=False)
class Plan:
    """A run before it starts: ``settings`` and the problem identify it, and ``execute`` carries it out."""

    name: str
    problem: Problem
    settings: dict[str, Any]
    execute: Callable[[Runner, RunFolder], Run]
    subfolder: str

    def record(self) -> dict[str, Any]:
        return {"options": self.problem.settings | self.settings, "inputs": self.problem.inputs}


def as_predictions(
    problem: Problem, model: Classifier, folds: Sequence[Fold], scores: Sequence[Floats]
) -> Predictions:
    rows, stacked = tested_rows(folds), np.vstack(scores)
    ids = tuple(problem.ids[row] for row in rows)
    return Predictions(ids, problem.locations, problem.Y[rows], model.assign(stacked), stacked)


def run_study(
    plans: Sequence[Plan],
    options: Options,
    rerun: str,
    notes: list[str],
    conclude: Callable[[Study], None] = lambda study: None,
) -> Study:
    """Run one plan in the folder, or several in folders inside it. ``conclude`` adds what needs them all."""
    records = [plan.record() | {"package_version": __version__, "command": rerun} for plan in plans]
    names = "-".join(dict.fromkeys(plan.problem.name for plan in plans))
    top = Path(options.out or default_folder(names, [plan.record() for plan in plans]))
    paths = [top / folder_name(plan.subfolder) for plan in plans] if len(plans) > 1 else [top]
    for path, record in zip(paths, records, strict=True):
        require_free(path, record)
    study = Study([], top, list(dict.fromkeys(notes)))
    for note in study.notes:
        options.listener.note(note)
    with limit_cores(options.jobs), _runner(options) as runner:
        if len(plans) == 1:
            study.runs.append(_carry_out(plans[0], runner, top, records[0]))
            conclude(study)
            return study
        whole = {"options": {"kind": "several runs"}, "inputs": {}, "command": rerun}
        with claim(top, whole) as folder:
            study.runs += map(_carry_out, plans, [runner] * len(plans), paths, records)
            conclude(study)
            folder.update(runs=[path.name for path in paths])
            _publish(study, top)
    return study


def _carry_out(plan: Plan, runner: Runner, path: Path, record: dict[str, Any]) -> Run:
    with claim(path, record) as folder:
        run = plan.execute(runner, folder)
        assert run.predictions is not None
        write_predictions(path / run_folder.PREDICTIONS, run.predictions)
        folder.update(name=run.name, rows=len(run.predictions), notes=run.notes)
        run.folder, run.record = path, folder.record
        _publish(Study([run], path, run.notes), path)
    return run


def _publish(study: Study, path: Path) -> None:
    from ..report.page import write_report

    write_json(path / run_folder.METRICS, study.to_dict())
    write_report(study, path)


@contextmanager
def _runner(options: Options) -> Iterator[Runner]:
    if options.scheduler is None:
        yield Runner(options.listener)
        return
    from ..evaluation.cluster import dask_executor

    with dask_executor(options.scheduler) as executor:
        yield Runner(options.listener, executor)
