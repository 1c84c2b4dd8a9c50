"""``export``: ARFF files for Meka's command line and GUI."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .. import __version__
from ..core.errors import InputError
from ..core.options import TERMS, TEXT, Options
from ..core.parallel import as_finished, limit_cores
from ..evaluation.run_folder import claim
from ..formats.files import PathArg, write_text
from ..formats.tsv import write_tsv
from ..java.runtime import versions
from .evaluate import load_problem
from .handover import MekaJob, export_jobs, write_files
from .learners import coverage_notes, one_learner, vote_for
from .problem import Problem


@dataclass(eq=False)
class Export:
    """The files that were written, each with the ``java`` command that runs it."""

    folder: Path
    jobs: list[MekaJob]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        files = [
            {"train": str(job.train), "test": job.test and str(job.test), "command": job.command}
            for job in self.jobs
        ]
        return {"folder": str(self.folder), "files": files, "notes": self.notes}


def export(data: PathArg, **options: Any) -> Export:
    """Write the ARFF files that ``evaluate`` would give Meka into the folder ``out``.

    With ``abstracts``, write those of the three text treatments instead.
    """
    chosen = Options.of("export", options)
    if chosen.out is None:
        raise InputError("give the folder to write to with --out")
    folder, problems = Path(chosen.out), _problems(data, chosen)
    first = next(iter(problems.values()))
    vote = "any" if chosen.abstracts else vote_for(first.settings.get("features"))
    learner = one_learner(chosen, len(first.locations), vote)
    tasks = [
        (problem, job)
        for part, problem in problems.items()
        for job in export_jobs(problem, learner, folder / part)
    ]
    jobs = [job for _, job in tasks]
    settings = {"kind": "export", **first.settings, "seed": chosen.seed, **learner.get_params()}
    record = {"options": settings, "inputs": first.inputs, "command": chosen.command_line("export", data)}
    with limit_cores(chosen.jobs), claim(folder, record) as claimed:
        _write_folds(folder / "folds.tsv", first)
        for done, _ in enumerate(as_finished(lambda task: write_files(*task), tasks), 1):
            chosen.listener.progress("writing ARFF", done, len(tasks))
        for part in problems:
            commands = "".join(
                f"{job.command}\n" for job in jobs if job.train.parent == (folder / part).absolute()
            )
            write_text(folder / part / ("commands.cmd" if os.name == "nt" else "commands.sh"), commands)
        claimed.update(package_version=__version__, versions=versions(), java_command=jobs[0].command)
    return Export(folder, jobs, first.notes + coverage_notes(learner, first.locations, first.name))


def _problems(data: PathArg, options: Options) -> dict[str, Problem]:
    """What to export, by the subfolder that it goes to."""
    if options.abstracts is None:
        options.refuse(TEXT, "without --abstracts")
        problem = load_problem(data, options)
        if problem.benchmark and options.test is None:
            problem.locations = problem.benchmark.locations  # the authors' files say cat1, cat2, ...
        return {"": problem}
    from ..features.named_tfidf import NamedTfIdf
    from .text import text_problem

    options.refuse(("go", "features", "labels", "test", "test_go", *TERMS), "to text")
    problem, counts = text_problem(data, options)
    return {
        name: replace(
            problem, name=name, X=found.matrix, encoder=NamedTfIdf(problem.settings["weighting"], found.names)
        )
        for name, found in counts.items()
    }


def _write_folds(path: Path, problem: Problem) -> None:
    """ARFF rows have no ids, so this table says which protein each row of each test file is."""
    rows = (
        (problem.ids[row], fold.number + 1, at)
        for fold in problem.folds
        for at, row in enumerate(fold.test, 1)
    )
    write_tsv(path, ("id", "fold", "row"), rows)
