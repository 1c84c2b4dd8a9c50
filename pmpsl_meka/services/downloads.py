"""What the UniProt and ontology downloads share: their place in the cache, and saving the result."""

import gzip
import hashlib
import os
from collections.abc import Callable
from datetime import date
from pathlib import Path

from ..core.folders import cache_folder
from ..formats.files import PathArg, replacing

#: Told how much is done and the total, which is 0 while it is unknown.
Progress = Callable[[int, int], None]


def base_url(variable: str, default: str) -> str:
    return (os.environ.get(variable, "").strip() or default).rstrip("/")


def cache_file(folder: str, url: str, suffix: str) -> Path:
    """Named after the whole address, so that one server's answers never stand in for another's."""
    return cache_folder() / folder / (hashlib.sha256(url.encode()).hexdigest()[:32] + suffix)


def cache_note(path: Path) -> str:
    day = date.fromtimestamp(path.stat().st_mtime)
    return f"Used the copy cached on {day}; refresh to download it again."


def save(path: PathArg, content: bytes) -> None:
    """Write whole or not at all, compressed if the name ends in ``.gz``."""
    if os.fspath(path).lower().endswith(".gz"):
        content = gzip.compress(content, compresslevel=3, mtime=0)
    with replacing(path) as stream:
        stream.write(content)
