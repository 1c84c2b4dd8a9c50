"""Checks, before any work, on the files that a command is about to write."""

import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from ..core.errors import InputError
from ..core.options import File, is_file
from ..formats.files import is_standard_output, open_bytes
from .run_folder import is_part_of_run

Content = Literal["a model", "a page", "data"]

_JAVA_OBJECTS = b"\xac\xed\x00\x05"


def protect(outputs: Iterable[tuple[File | None, Content]], inputs: Iterable[object]) -> None:
    """Refuse an output that would replace an input, another output, a run's file, or another kind of file."""
    taken = [Path(source) for source in inputs if is_file(source)]
    for name, content in outputs:
        if name is None or is_standard_output(name):
            continue
        path = Path(name)
        if path.is_dir():
            raise InputError.at(name, None, "is a folder: name a file to write")
        if any(_same_file(path, other) for other in taken):
            cause = "is also another file of this command"
        elif path.exists() and is_part_of_run(path):
            cause = "is a result of the run in its folder"
        elif path.is_file() and (held := _content(path)) not in (None, content):
            cause = f"holds {held}"
        else:
            taken.append(path)
            continue
        raise InputError.at(name, None, f"{cause}, which would be lost: write elsewhere, or delete it")


def _same_file(a: Path, b: Path) -> bool:
    return a.resolve() == b.resolve() or (a.is_file() and b.is_file() and a.samefile(b))


def _content(path: Path) -> Content | None:
    """None for a file that is empty, damaged or of no kind that we know."""
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                return "a model" if "header.npy" in archive.namelist() else "data"
        with open_bytes(path) as stream:
            start = stream.read(1000).lstrip().lower()
    except InputError, OSError, zipfile.BadZipFile:
        return None
    if start.startswith(_JAVA_OBJECTS):
        return "a model"
    if start.startswith(b"<!doctype html"):
        return "a page"
    return (
        "data"
        if b"\0" not in start and (start.startswith((b">", b"@", b"%", b"!")) or {*b"\t,"} & {*start})
        else None
    )
