"""A run's folder: claimed by one run, locked while it is written, and resumed by the same command."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..formats.files import write_text
from .journal import Journal

FORMAT_VERSION = 1
RECORD, METRICS, PREDICTIONS, REPORT = "run.json", "metrics.json", "predictions.tsv", "report.html"

_OUTPUTS = (
    METRICS,
    PREDICTIONS,
    REPORT,
    "*.arff",
    "commands.*",
    "folds.tsv",
    "donors.tsv",
    "journal",
    "plots",
    "tables",
)


def default_folder(name: str, identity: Any) -> Path:
    """``runs/NAME-HASH``, so that the same command finds its folder again."""
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
    return Path("runs", f"{folder_name(name)}-{digest[:8]}")


def folder_name(name: str) -> str:
    """A short, safe name. A long one keeps its end too, where the runs of one study differ."""
    short = name if len(name) <= 60 else name[:40] + name[-20:]
    return re.sub(r"\W", "-", short).strip("-") or "run"


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False) + "\n")


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError.at(path, None, f"cannot be read: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise InputError.at(path, getattr(error, "lineno", None), "is damaged: it is not JSON") from error
    if not isinstance(content, dict):
        raise InputError.at(path, None, "is damaged: it is not a JSON object")
    return content


def read_record(folder: Path) -> dict[str, Any]:
    """The folder's ``run.json``."""
    record = read_json(folder / RECORD)
    if not all(isinstance(record.get(key), dict) for key in ("options", "inputs")):
        raise InputError.at(folder / RECORD, None, "does not describe a run of pmpsl")
    if record.get("format_version") != FORMAT_VERSION:
        cause = f"has format version {record.get('format_version')}, and this release reads {FORMAT_VERSION}"
        raise InputError.at(folder / RECORD, None, f"{cause}: upgrade pmpsl-meka")
    return record


class RunFolder:
    """A folder that :func:`claim` has given to one run. ``record`` is its ``run.json``."""

    def __init__(self, path: Path, record: dict[str, Any]) -> None:
        self.path = path
        self.record = {"format_version": FORMAT_VERSION, **record}

    def journal(self, name: str) -> Journal:
        return Journal(self.path / "journal" / f"{folder_name(name)}.log")

    def update(self, **facts: Any) -> None:
        self.record |= facts
        write_json(self.path / RECORD, self.record)


@contextmanager
def claim(path: Path, record: dict[str, Any]) -> Iterator[RunFolder]:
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
        folder = RunFolder(path, (read_record(path) if (path / RECORD).exists() else {}) | record)
        folder.update()
        try:
            yield folder
        finally:
            # A run that failed before its first fold leaves the folder free for the mended command.
            if not _outputs(path) and not any(path.glob(f"*/{RECORD}")):
                (path / RECORD).unlink()
    finally:
        lock.release()


def _outputs(path: Path) -> list[Path]:
    return [found for pattern in _OUTPUTS for found in path.glob(pattern)]


def require_free(path: Path, record: dict[str, Any]) -> None:
    """Refuse a folder that holds another run, or files that this one would overwrite."""
    if not (path / RECORD).exists():
        if found := _outputs(path):
            raise InputError.at(path, None, f"holds {found[0].name}, which is not of this run: change --out")
        return
    held, wanted = read_record(path), json.loads(json.dumps(record))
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
