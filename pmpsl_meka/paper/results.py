"""Earlier results of any origin as runs, with the authors' own files recognised."""

from dataclasses import replace
from pathlib import Path

from ..core.checksums import sha256
from ..core.errors import InputError
from ..core.metrics import Metrics
from ..core.options import File, is_file
from ..core.results import Run, Study
from ..evaluation.stored import folder_runs
from ..formats.results import read_results
from .benchmarks import LEAK_SENTENCE, recognize


def read_runs(source: File | Run | Study, labels: int | None, truth: File | None = None) -> list[Run]:
    if isinstance(source, Run | Study):
        return [source] if isinstance(source, Run) else source.runs
    if Path(source).is_dir():
        return folder_runs(Path(source))
    known, runs = recognize(sha256(source)), []
    for found in read_results(source, len(known.locations) if known else labels, truth):
        run = Run(
            found.name,
            found.metrics,
            found.predictions,
            dataset=found.dataset,
            method=found.method,
            notes=found.notes,
        )
        run.by_fold = found.by_fold
        if known and run.predictions is not None:
            run.predictions = replace(run.predictions, locations=known.locations)
            run.metrics, run.notes = Metrics.of(run.predictions), [LEAK_SENTENCE]
        runs.append(run)
    return runs


def one_run(source: File | Run | Study, labels: int | None) -> Run:
    run, *others = read_runs(source, labels)
    name = str(source) if is_file(source) else run.name
    if others:
        advice = f"name one, such as {run.folder}" if run.folder else "save each in a file of its own"
        raise InputError.at(name, None, f"holds several runs: {advice}")
    return replace(run, name=name, notes=[note for note in run.notes if note != LEAK_SENTENCE])
