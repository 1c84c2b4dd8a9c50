"""``score`` and ``compare``: results that were made earlier, here or by the Java tooling."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core.checksums import sha256
from ..core.errors import InputError
from ..core.metrics import Metrics
from ..core.options import Options
from ..core.results import Run, Study
from ..evaluation.comparison import Comparison, compare_runs
from ..evaluation.run_folder import PREDICTIONS, RECORD, read_record
from ..formats.files import PathArg
from ..formats.label_lists import read_authors_csv
from ..formats.predictions_table import read_predictions
from ..formats.results import read_results
from ..paper.benchmarks import LEAK_SENTENCE, recognize


def score(*sources: PathArg, **options: Any) -> Study:
    """The metrics of Meka's text output, the authors' result files or run folders."""
    labels = Options.of("score", options).labels
    runs = [run for source in sources for run in _runs(Path(source), labels)]
    return Study(runs, notes=list(dict.fromkeys(note for run in runs for note in run.notes)))


def compare(a: PathArg, b: PathArg, **options: Any) -> Comparison:
    """Any two results that :func:`score` reads, side by side."""
    labels, sides = Options.of("compare", options).labels, []
    for source in (a, b):
        run, *others = _runs(Path(source), labels)
        if others:
            advice = f"name one, such as {run.folder}" if run.folder else "save each in a file of its own"
            raise InputError.at(source, None, f"holds several runs: {advice}")
        sides.append(
            replace(run, name=str(source), notes=[note for note in run.notes if note != LEAK_SENTENCE])
        )
    return compare_runs(*sides)


def _runs(path: Path, labels: int | None) -> list[Run]:
    if path.is_dir():
        return _folder_runs(path)
    if known := recognize(sha256(path)):
        predictions = replace(read_authors_csv(path, len(known.locations)), locations=known.locations)
        return [Run(path.name, Metrics.of(predictions), predictions, notes=[LEAK_SENTENCE])]
    return [
        Run(one.name, one.metrics, one.predictions, notes=one.notes) for one in read_results(path, labels)
    ]


def _folder_runs(folder: Path) -> list[Run]:
    if not (folder / RECORD).exists():
        raise InputError.at(folder, None, f"is not a run folder: it has no {RECORD}")
    record = read_record(folder)
    if isinstance(names := record.get("runs"), list) and names:
        return [_folder_run(folder / Path(str(name)).name) for name in names]
    return [_folder_run(folder)]


def _folder_run(folder: Path) -> Run:
    record = read_record(folder)
    if "rows" not in record:
        raise InputError.at(folder, None, f"holds no finished run. It was made by: {record.get('command')}")
    predictions, options = read_predictions(folder / PREDICTIONS), record["options"]
    if len(predictions) != record["rows"]:
        raise InputError.at(
            folder / PREDICTIONS, None, f"is cut off: it has {len(predictions)} of {record['rows']} rows"
        )
    metrics = Metrics.of(predictions, retrieval="treatment" in options)
    notes = [str(note) for note in record.get("notes") or ()]
    return Run(str(record.get("name")), metrics, predictions, folder, notes=notes, record=record)
