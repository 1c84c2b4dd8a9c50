"""Finished runs, read back from their folders."""

from dataclasses import replace
from pathlib import Path

from ..core.errors import InputError
from ..core.metrics import Metrics
from ..core.predictions import Predictions
from ..core.results import Run
from ..formats.predictions_table import read_predictions
from .run_folder import PREDICTIONS, RECORD, VOTED, read_record


def folder_runs(folder: Path) -> list[Run]:
    """The run of a folder, or those of the folders inside it."""
    if not (folder / RECORD).exists():
        raise InputError.at(folder, None, f"is not a run folder: it has no {RECORD}")
    if isinstance(names := read_record(folder).get("runs"), list) and names:
        return [_run(folder / Path(str(name)).name) for name in names]
    return [_run(folder)]


def _run(folder: Path) -> Run:
    record = read_record(folder) if (folder / RECORD).exists() else {}
    if "rows" not in record:
        maker = f" It was made by: {record['command']}" if "command" in record else ""
        raise InputError.at(folder, None, f"holds no finished run.{maker}")
    predictions = _whole(folder / PREDICTIONS, record["rows"])
    metrics = Metrics.of(predictions, retrieval="treatment" in record["options"])
    voted = _whole(folder / VOTED, record["rows"]) if (folder / VOTED).exists() else None
    notes = [str(note) for note in record.get("notes") or ()]
    return Run(str(record.get("name")), metrics, predictions, folder, voted, notes=notes, record=record)


def _whole(path: Path, rows: int) -> Predictions:
    predictions = read_predictions(path)
    if len(predictions) != rows:
        raise InputError.at(path, None, f"is cut off: it has {len(predictions)} of {rows} rows")
    return predictions


def on_equal_terms(a: Run, b: Run) -> tuple[Run, Run]:
    """Beside a result that has only Meka's own choices, a run of ours shows those too, and not its calls."""
    return (a, b) if (a.voted is None) == (b.voted is None) else (_as_voted(a), _as_voted(b))


def _as_voted(run: Run) -> Run:
    if run.voted is None:
        return run
    note = (
        f"{run.name} is compared by Meka's own choices, in its {VOTED}, since the other side has only those."
    )
    return replace(run, metrics=Metrics.of(run.voted), predictions=run.voted, notes=[*run.notes, note])
