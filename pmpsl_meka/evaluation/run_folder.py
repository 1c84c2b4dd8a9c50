"""A run's folder: claimed by one run, locked while it is written, and resumed by the same command."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import __version__
from ..core.errors import InputError
from ..core.state import State
from ..formats.files import write_text
from .journal import Journal

FORMAT_VERSION = 2
RECORD, METRICS, PREDICTIONS, REPORT = "run.json", "metrics.json", "predictions.tsv", "report.html"
VOTED = "voted.tsv"

_OUTPUTS = (
    METRICS,
    PREDICTIONS,
    VOTED,
    REPORT,
    "*.arff",
    "commands.*",
    "folds.tsv",
    "donors.tsv",
    "journal",
    "plots",
    "tables",
)


def default_folder(name: str, identity: object) -> Path:
    """``runs/NAME-HASH``, so that the same command finds its folder again."""
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
    return Path("runs", f"{folder_name(name)}-{digest[:8]}")


def folder_name(name: str) -> str:
    """A short, safe name. A long one keeps its end too, where the runs of one study differ."""
    short = name if len(name) <= 60 else name[:40] + name[-20:]
    return re.sub(r"\W", "-", short).strip("-") or "run"


def write_json(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False) + "\n")


def read_json(path: Path) -> State:
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError.at(path, None, f"cannot be read: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise InputError.at(path, getattr(error, "lineno", None), "is damaged: it is not JSON") from error
    if not isinstance(content, dict):
        raise InputError.at(path, None, "is damaged: it is not a JSON object")
    return content


def read_record(folder: Path) -> State:
    """The folder's ``run.json``."""
    record = read_json(folder / RECORD)
    if not all(isinstance(record.get(key), dict) for key in ("options", "inputs")):
        raise InputError.at(folder / RECORD, None, "does not describe a run of pmpsl")
    if record.get("format_version") not in range(1, FORMAT_VERSION + 1):
        cause = f"has format version {record.get('format_version')}, not one up to {FORMAT_VERSION}"
        raise InputError.at(folder / RECORD, None, f"{cause}: upgrade pmpsl-meka")
    return record


class RunFolder:
    """A folder that :func:`claim` has given to one run. ``record`` is its ``run.json``."""

    def __init__(self, path: Path, record: State) -> None:
        self.path = path
        self.record = {**record, "format_version": FORMAT_VERSION, "package_version": __version__}

    def journal(self, name: str) -> Journal:
        return Journal(self.path / "journal" / f"{folder_name(name)}.log")

    def update(self, **facts: object) -> None:
        self.record |= facts
        write_json(self.path / RECORD, self.record)


@contextmanager
def claim(path: Path, record: State) -> Iterator[RunFolder]:
    """Lock ``path`` for the run that the ``options`` and ``inputs`` of ``record`` identify."""
    from filelock import FileLock, Timeout

    require_free(path, record)
    lock = FileLock(path / ".lock", blocking=False)
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError.at(
            path, None, "another run is using this folder: wait for it, or change --out"
        ) from None
    except OSError as error:
        raise InputError.at(path, None, f"cannot be used as a run folder: {error.strerror}") from error
    try:
        require_free(path, record)
        folder = RunFolder(path, {**(read_record(path) if (path / RECORD).exists() else {}), **record})
        folder.update()
        try:
            yield folder
        finally:
            # A run that failed before its first fold leaves the folder free for the mended command.
            if not _outputs(path) and not any(path.glob(f"*/{RECORD}")):
                (path / RECORD).unlink()
    finally:
        lock.release()


def is_part_of_run(path: Path) -> bool:
    return (path.parent / RECORD).exists() and any(map(path.match, (RECORD, *_OUTPUTS)))


def _outputs(path: Path) -> list[Path]:
    return [found for pattern in _OUTPUTS for found in path.glob(pattern)]


def require_free(path: Path, record: State) -> None:
    """Refuse a folder that holds another run, or files that this one would overwrite."""
    if not (path / RECORD).exists():
        if found := _outputs(path):
            raise InputError.at(path, None, f"holds {found[0].name}, which is not of this run: change --out")
        return
    held, wanted = read_record(path), json.loads(json.dumps(record))
    if "runs" in wanted and (
        lost := {found.parent.name for found in path.glob(f"*/{RECORD}")} - set(wanted["runs"])
    ):
        cause = f"holds a different run ({min(lost)}), whose report would be lost"
        raise InputError.at(path, None, f"{cause}: change --out, or delete it")
    if (
        held["options"].get("method") != wanted["options"].get("method")
        and held["inputs"] == wanted["inputs"]
    ):
        cause = (
            "holds a run by another release, whose folds would differ; `score` and `compare` still read it"
        )
        raise InputError.at(path, None, f"{cause}. To run again, change --out, or delete it")
    for part in ("options", "inputs"):
        for key in sorted(held[part].keys() | wanted[part].keys()):
            was, now = held[part].get(key), wanted[part].get(key)
            if was != now:
                change = (
                    f"{key} was {was}, and is now {now}" if part == "options" else f"the {key} file differs"
                )
                raise InputError.at(
                    path, None, f"holds a different run ({change}): change --out, or delete it"
                )
