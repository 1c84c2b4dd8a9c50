"""Checks on where a command is about to write."""

from collections.abc import Iterable
from pathlib import Path

from ..core.errors import InputError
from ..formats.files import PathArg


def protect_inputs(outputs: Iterable[PathArg | None], inputs: Iterable[PathArg | None]) -> None:
    """Refuse, before any work, an output that would replace an input, another output or a folder."""
    taken = {Path(path).resolve() for path in inputs if path is not None}
    for path in filter(None, outputs):
        if Path(path).resolve() in taken:
            raise InputError.at(
                path, None, "is also another file of this command, which would be lost: write elsewhere"
            )
        if Path(path).is_dir():
            raise InputError.at(path, None, "is a folder: name a file to write")
        taken.add(Path(path).resolve())
