"""Checksums of files."""

import hashlib
import os
from os import PathLike
from pathlib import Path

from .errors import InputError


def require_regular_file(path: str | PathLike[str]) -> None:
    """Inputs are read more than once, for their checksum and their format, which a pipe would not survive."""
    if os.path.exists(path) and not os.path.isfile(path):  # noqa: PTH110, PTH113 (Path's tests can raise)
        raise InputError.at(path, None, "is a folder, a pipe or a device, not a file")


def sha256(path: str | PathLike[str]) -> str:
    require_regular_file(path)
    try:
        with Path(path).open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise InputError.at(path, None, f"cannot be read: {error.strerror}") from error
