"""ARFF files and ``java`` commands with which Meka's own command line repeats a run."""

from pathlib import Path
from typing import NamedTuple

from sklearn.base import clone

from ..core.errors import InputError
from ..evaluation.folds import Fold
from ..formats.arff import write_arff
from ..java.runtime import as_shell_line, java_command
from .learners import Learner
from .problem import JACKKNIFE, Problem

#: Each pair of files holds every row, so a jackknife's pairs would grow with the square of the rows.
MAX_PAIRS = 200


class MekaJob(NamedTuple):
    """One command: with a ``test`` file it runs ``fold``, and without, it cross-validates ``train``."""

    train: Path
    test: Path | None
    fold: Fold | None
    command: str


def fits_one_file(problem: Problem, learner: Learner) -> bool:
    """Whether Meka's ``-x`` can run it: that encodes nothing, and takes one threshold for all labels."""
    one_threshold = len(set(learner.thresholds(len(problem.locations)))) == 1
    return problem.encoder is None and problem.settings["cv"] != "test" and one_threshold


def whole_job(problem: Problem, learner: Learner, folder: Path) -> MekaJob:
    path, cv = folder.absolute() / "data.arff", problem.settings["cv"]
    folds = len(problem.ids) if cv == JACKKNIFE else cv
    return MekaJob(path, None, None, _command(problem, learner, ["-t", path, "-x", folds]))


def fold_job(problem: Problem, learner: Learner, folder: Path, fold: Fold) -> MekaJob:
    prefix = "" if problem.settings["cv"] == "test" else f"fold-{fold.number + 1:02}-"
    train, test = (folder.absolute() / f"{prefix}{part}.arff" for part in ("train", "test"))
    return MekaJob(train, test, fold, _command(problem, learner, ["-t", train, "-T", test]))


def export_jobs(problem: Problem, learner: Learner, folder: Path) -> list[MekaJob]:
    """One file for the paper's features or a jackknife of fixed features, else a pair for each fold."""
    as_authors = problem.settings.get("features") == "paper" or problem.settings["cv"] == JACKKNIFE
    if as_authors and fits_one_file(problem, learner):
        return [whole_job(problem, learner, folder)]
    if len(problem.folds) > MAX_PAIRS:
        raise InputError(
            f"{len(problem.folds):,} pairs of files are more than the limit of {MAX_PAIRS}: lower --cv"
        )
    return [fold_job(problem, learner, folder, fold) for fold in problem.folds]


def write_files(problem: Problem, job: MekaJob) -> None:
    if job.fold is None or job.test is None:
        write_arff(job.train, problem.dataset(problem.X))
        return
    train, test = job.fold.train, job.fold.test
    tables = problem.X[train], problem.X[test]
    if problem.encoder is not None:
        encoder = clone(problem.encoder)
        tables = encoder.fit_transform(tables[0], problem.Y[train]), encoder.transform(tables[1])
    write_arff(job.train, problem.dataset(tables[0], train))
    write_arff(job.test, problem.dataset(tables[1], test))


def _command(problem: Problem, learner: Learner, data: list[object]) -> str:
    name, *options = learner.meka_words(len(problem.locations))
    thresholds = learner.thresholds(len(problem.locations)).tolist()
    # Meka's default threshold for a test file is set from the test scores, so one is always given.
    threshold = thresholds[0] if len(set(thresholds)) == 1 else f"[{','.join(map(str, thresholds))}]"
    return as_shell_line(java_command([name, *data, "-threshold", threshold, "-verbosity", 5, *options]))
