"""ARFF files and ``java`` commands with which Meka's own command line repeats an experiment."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError
from ..core.listener import Listener
from ..core.parallel import as_finished
from ..core.table import Table, Tabular
from ..formats.arff import write_arff
from ..formats.files import write_text
from ..formats.tsv import write_tsv
from ..java.runtime import as_script, as_shell_line, java_command, versions
from ..models.learners import Learner
from .experiment import Experiment
from .folds import JACKKNIFE, Fold
from .run_folder import claim

#: Each pair of files holds every row, so a jackknife's pairs would grow with the square of the rows.
MAX_PAIRS = 200


class MekaJob(NamedTuple):
    """One command: with a ``test`` file it runs ``fold``, and without, it cross-validates ``train``."""

    train: Path
    test: Path | None
    fold: Fold
    words: list[str]

    @property
    def command(self) -> str:
        return as_shell_line(self.words)


@dataclass(eq=False)
class Export(Tabular):
    """The files that were written, each with the ``java`` command that runs it."""

    folder: Path
    jobs: list[MekaJob]
    notes: list[str]

    def table(self) -> Table:
        return Table(
            ("train", "test", "command"),
            [(str(j.train), j.test and str(j.test), j.command) for j in self.jobs],
        )

    def to_dict(self) -> dict[str, object]:
        return {"folder": str(self.folder), "files": self.table().records(), "notes": self.notes}


def export_files(parts: Mapping[str, Experiment], folder: Path, command: str, listener: Listener) -> Export:
    """Write the files of each experiment into the subfolder that it is listed under."""
    first = next(iter(parts.values()))
    jobs = {part: _export_jobs(experiment, folder / part) for part, experiment in parts.items()}
    tasks = [(parts[part], job) for part in parts for job in jobs[part]]
    record = {**first.identity(), "command": command}
    record["options"] = {"kind": "export", **record["options"]}
    with claim(folder, record) as claimed:
        # ARFF rows have no ids, so this table says which protein each row of each test file is.
        rows = (
            (first.cases.ids[row], fold.number + 1, at)
            for fold in first.folding.folds
            for at, row in enumerate(fold.test, 1)
        )
        write_tsv(folder / "folds.tsv", ("id", "fold", "row"), rows)
        for done, _ in enumerate(as_finished(lambda task: write_files(*task), tasks), 1):
            listener.progress("writing ARFF", done, len(tasks))
        for part in parts:
            name, script = as_script(job.words for job in jobs[part])
            write_text(folder / part / name, script)
        claimed.update(versions=versions(), java_command=tasks[0][1].command)
    return Export(folder, [job for _, job in tasks], first.notes())


def whole_job(experiment: Experiment, folder: Path) -> MekaJob | None:
    """One command for it all, if Meka has one: its ``-x`` encodes nothing, and takes only one threshold."""
    folds, settings, cases = experiment.folding.folds, experiment.folding.settings, experiment.cases
    if len(folds) == 1 and "rows" not in settings:
        return fold_job(experiment, folder, folds[0])
    mekas_folds = cases.groups is None and cases.given_folds is None and not folds[-1].repeat
    if not (mekas_folds and experiment.shares_features and isinstance(_threshold(experiment), float)):
        return None
    path, count = folder.absolute() / "data.arff", len(cases) if settings["cv"] == JACKKNIFE else len(folds)
    return MekaJob(path, None, folds[0], _command(experiment, ["-t", path, "-x", count]))


def fold_job(experiment: Experiment, folder: Path, fold: Fold) -> MekaJob:
    prefix = f"fold-{fold.number + 1:02}-" if len(experiment.folding.folds) > 1 else ""
    train, test = (folder.absolute() / f"{prefix}{part}.arff" for part in ("train", "test"))
    return MekaJob(train, test, fold, _command(experiment, ["-t", train, "-T", test]))


def _export_jobs(experiment: Experiment, folder: Path) -> list[MekaJob]:
    """One file for the paper's features or a jackknife of fixed features, else a pair for each fold."""
    as_authors = bool(experiment.cases.proteins) or experiment.folding.settings["cv"] == JACKKNIFE
    if as_authors and (job := whole_job(experiment, folder)):
        return [job]
    if (count := len(experiment.folding.folds)) > MAX_PAIRS:
        raise InputError(f"{count:,} pairs of files are more than the limit of {MAX_PAIRS}: lower --cv")
    return [fold_job(experiment, folder, fold) for fold in experiment.folding.folds]


def write_files(experiment: Experiment, job: MekaJob) -> None:
    cases = experiment.cases
    rows = job.fold.order if job.test is None else job.fold.train
    encoder, features, labels = experiment.model.encode(cases.rows[rows], cases.labels[rows])
    write_arff(job.train, cases.dataset(features, labels))
    if job.test is not None:
        tested = encoder.transform(cases.queries[""][job.fold.test])
        write_arff(job.test, cases.dataset(tested, cases.labels[job.fold.test]))


def _threshold(experiment: Experiment) -> float | str:
    """Meka's default threshold for a test file is set from the test scores, so one is always given."""
    assert isinstance(experiment.classifier, Learner)
    chosen = experiment.threshold
    if chosen is None:
        chosen = tuple(experiment.classifier.thresholds(len(experiment.cases.locations)).tolist())
    if isinstance(chosen, float | str):
        return chosen
    return chosen[0] if len(set(chosen)) == 1 else f"[{','.join(map(str, chosen))}]"


def _command(experiment: Experiment, data: list[object]) -> list[str]:
    assert isinstance(experiment.classifier, Learner)
    name, *options = experiment.classifier.meka_words(len(experiment.cases.locations))
    return java_command([name, *data, "-threshold", _threshold(experiment), "-verbosity", 5, *options])
