"""Checksums of files."""

import hashlib
from os import PathLike
from pathlib import Path

from .errors import InputError


def sha256(path: str | PathLike[str]) -> str:
    try:
        with Path(path).open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise InputError.at(path, None, f"cannot be read: {error.strerror}") from error
