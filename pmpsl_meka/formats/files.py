"""Reading text as users save it, and writing files whole or not at all."""

import io
import math
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from ..core import limits
from ..core.checksums import require_regular_file
from ..core.errors import InputError

PathArg = str | os.PathLike[str]

# UTF-16 and UTF-32 count only with a byte-order mark. Windows-1252 fits nearly any bytes, so it comes last.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_NOT_TEXT = "is not a text file in UTF-8, Windows-1252, or UTF-16 with a byte-order mark"
_SAMPLE_BYTES = 8 * 2**20
_BLOCK = 2**20


@contextmanager
def open_bytes(path: PathArg) -> Iterator[BinaryIO]:
    """Open a plain or compressed file. A fault met while reading it becomes an :class:`InputError`."""
    import lzma
    import zlib

    from isal import isal_zlib
    from xopen import xopen

    require_regular_file(path)
    try:
        with xopen(path, "rb", threads=0) as stream:
            yield cast(BinaryIO, stream)
    except EOFError as error:
        raise InputError.at(path, None, "the compressed file is cut off") from error
    except (OSError, lzma.LZMAError, zlib.error, cast(type[Exception], isal_zlib.error)) as error:
        raise InputError.at(
            path, None, f"cannot be read: {getattr(error, 'strerror', None) or error}"
        ) from error


def read_lines(path: PathArg, max_bytes: int = limits.MAX_STREAM_BYTES) -> Iterator[str]:
    """Stream a text file's lines without their ends, whatever its compression, encoding and line ends."""
    with open_bytes(path) as stream:
        text = io.TextIOWrapper(stream, encoding=_encoding(path), errors="replace")
        size, count, unfinished = 0, 0, ""
        while block := text.read(_BLOCK):
            *lines, rest = (unfinished + block if size else block.removeprefix("\ufeff")).split("\n")
            size += len(block)
            if "\0" in block:
                raise InputError.at(path, None, _NOT_TEXT)
            if len(lines[0] if lines else rest) > limits.MAX_LINE_LENGTH:
                raise InputError.at(
                    path, count + 1, f"over the limit of {limits.MAX_LINE_LENGTH:,} characters"
                )
            count, unfinished = count + len(lines), rest
            if size > max_bytes:
                raise InputError.at(path, None, f"over the limit of {max_bytes // 2**20:,} MB, decompressed")
            if count > limits.MAX_LINES:
                raise InputError.at(path, None, f"over the limit of {limits.MAX_LINES:,} lines")
            yield from lines
        if unfinished:
            yield unfinished


def _encoding(path: PathArg) -> str:
    from charset_normalizer import from_bytes

    with open_bytes(path) as stream:
        # The sample ends between two characters: after a line, and on an even byte for UTF-16.
        sample = stream.read(_SAMPLE_BYTES) + stream.readline(_BLOCK)
        sample += stream.read(len(sample) % 2)
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    if not matches:
        raise InputError.at(path, None, _NOT_TEXT)
    return min((name for match in matches for name in match.could_be_from_charset), key=_ENCODINGS.index)


@contextmanager
def replacing(path: PathArg) -> Iterator[BinaryIO]:
    """Write a file that takes the place of ``path`` only once it is complete and on disk."""
    target = Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    if target.exists() and not target.is_file():
        raise InputError.at(path, None, "cannot be written: it is not a regular file")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError.at(path, None, f"cannot be written: {error.strerror or error}") from error


def write_text(path: PathArg, text: str) -> None:
    """Write UTF-8 text, whole or not at all."""
    with replacing(path) as stream:
        stream.write(text.encode(errors="backslashreplace"))  # a quoted file name may not be UTF-8
