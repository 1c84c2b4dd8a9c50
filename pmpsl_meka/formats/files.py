"""Reading text as users save it, from files or pipes, and writing files whole or not at all."""

import codecs
import io
import json
import os
import secrets
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import BinaryIO, cast

from ..core import limits
from ..core.checksums import require_regular_file
from ..core.errors import InputError

PathArg = str | os.PathLike[str]

#: The endings of a name that ask for a compressed file.
COMPRESSED = (".gz", ".bz2", ".xz")

_NOT_TEXT = "is not a text file in UTF-8, Windows-1252, or UTF-16 with a byte-order mark"
_BLOCK = 2**18


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError) or error.encoding != "utf-8":
        raise error
    return error.object[error.start : error.end].decode("cp1252"), error.end


codecs.register_error("pmpsl-windows-1252", _as_windows_1252)


@dataclass(frozen=True)
class _Copy:
    """A temporary file that goes by its origin's name in messages."""

    name: str
    file: Path

    def __fspath__(self) -> str:
        return str(self.file)

    def __str__(self) -> str:
        return self.name


@contextmanager
def spooled(path: PathArg) -> Iterator[PathArg]:
    """A path that can be read many times: ``path`` itself, or a copy of a pipe or of ``-`` (stdin)."""
    is_stdin = os.fspath(path) == "-"
    if not (is_stdin or stat.S_ISFIFO(mode := _mode(path)) or stat.S_ISSOCK(mode)):
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="pmpsl-") as folder:
        name = "standard input" if is_stdin else str(path)
        copy = _Copy(name, Path(folder, Path(name).name))
        try:
            with (
                open(0 if is_stdin else path, "rb", closefd=not is_stdin) as pipe,
                copy.file.open("xb") as file,
            ):
                while block := pipe.read(_BLOCK):
                    file.write(block)
                    check_size(copy, file.tell(), limits.MAX_STREAM_BYTES)
        except OSError as error:
            raise InputError.at(
                copy, None, f"cannot be copied to a temporary file: {error.strerror}"
            ) from error
        yield copy


@contextmanager
def open_bytes(path: PathArg) -> Iterator[BinaryIO]:
    """Open a plain or compressed file, or a pipe. A fault in reading becomes an :class:`InputError`."""
    import lzma
    import zlib

    from isal import isal_zlib
    from xopen import xopen

    with spooled(path) as path:
        require_regular_file(path)
        try:
            # Opened by its number, the file has no name, so that its content tells its compression.
            number = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
            with os.fdopen(number, "rb") as file, xopen(file, "rb", threads=0) as stream:
                yield cast(BinaryIO, stream)
        except EOFError as error:
            raise InputError.at(path, None, "the compressed file is cut off") from error
        except (
            OSError,
            ImportError,
            lzma.LZMAError,
            zlib.error,
            cast(type[OSError], isal_zlib.error),
        ) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError.at(path, None, f"cannot be read: {cause}") from error


def read_blocks(path: PathArg, max_bytes: int = limits.MAX_STREAM_BYTES) -> Iterator[bytes]:
    """Stream a file's decompressed bytes."""
    with open_bytes(path) as stream:
        size = 0
        while block := stream.read(_BLOCK):
            check_size(path, size := size + len(block), max_bytes)
            yield block


def read_lines(path: PathArg, max_bytes: int = limits.MAX_STREAM_BYTES) -> Iterator[str]:
    """Stream a text file's lines without their ends, whatever its compression, encoding and line ends."""
    return chain.from_iterable(split_lines(path, read_blocks(path, max_bytes)))


def split_lines(path: PathArg, blocks: Iterator[bytes]) -> Iterator[list[str]]:
    """The lines that end in each of a file's blocks."""
    first = next(blocks, b"")
    # Three bytes hold a byte-order mark, and are too few for the library to guess by anything else.
    codec = codecs.getincrementaldecoder(json.detect_encoding(first[:3].ljust(3)))("pmpsl-windows-1252")
    decoder = io.IncrementalNewlineDecoder(codec, translate=True)
    count, unfinished = 0, ""
    for block in chain([first], blocks, [b""]):
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeError:
            raise InputError.at(path, None, _NOT_TEXT) from None
        if "\0" in text:
            raise InputError.at(path, None, _NOT_TEXT)
        lines = text.split("\n")
        lines[0] = unfinished + lines[0]
        if len(lines[0]) > limits.MAX_LINE_LENGTH:
            raise InputError.at(path, count + 1, f"over the limit of {limits.MAX_LINE_LENGTH:,} characters")
        unfinished = lines.pop()
        if (count := count + len(lines)) > limits.MAX_LINES:
            raise InputError.at(path, None, f"over the limit of {limits.MAX_LINES:,} lines")
        yield lines
    if unfinished:
        yield [unfinished]


@contextmanager
def blaming(path: PathArg, line: int | None = None, context: str = "") -> Iterator[None]:
    """Give a place to the faults of values, which are raised without one."""
    try:
        yield
    except InputError as error:
        raise InputError.at(path, line, f"{context}{error}") from None


def check_size(path: PathArg, size: int, most: int) -> None:
    if size > most:
        raise InputError.at(path, None, f"over the limit of {most // 2**20:,} MB, decompressed")


def _mode(path: PathArg) -> int:
    with suppress(OSError, ValueError):
        return Path(path).stat().st_mode
    return 0


def is_standard_output(path: PathArg) -> bool:
    """Whether what is written to ``path`` goes to standard output, so that notes must go elsewhere."""
    return os.fspath(path) in ("-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")


@contextmanager
def replacing(path: PathArg) -> Iterator[BinaryIO]:
    """Write a file that takes the place of ``path`` only once it is complete and on disk.

    A pipe, a device and ``-``, standard output, have no place to take, and get the bytes as they come.
    """
    try:
        if is_standard_output(path):
            sys.stdout.flush()
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif stat.S_IFMT(_mode(path)) not in (0, stat.S_IFREG) or Path(path).parent == Path("/dev/fd"):
            if stat.S_ISBLK(_mode(path)):
                raise InputError.at(path, None, "cannot be written: it is a disk")
            with Path(path).open("ab") as stream:
                yield stream
        else:
            with _draft(Path(path).resolve()) as stream:
                yield stream
    except OSError as error:
        if isinstance(error, BrokenPipeError) and is_standard_output(path):
            raise  # A reader such as head has had enough, which is no fault to report.
        raise InputError.at(path, None, f"cannot be written: {error.strerror or error}") from error


@contextmanager
def _draft(target: Path) -> Iterator[BinaryIO]:
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def writing(path: PathArg) -> Iterator[BinaryIO]:
    """As :func:`replacing`, and compressed if the name says so. Equal content gives equal bytes."""
    from xopen import xopen

    ending = Path(path).suffix.lower()
    with (
        replacing(path) as file,
        xopen(file, "wb", threads=0, format=ending[1:])
        if ending in COMPRESSED
        else nullcontext(file) as stream,
    ):
        yield stream


def encode(text: str) -> bytes:
    return text.encode(errors="backslashreplace")  # a quoted file name may not be UTF-8


def write_text(path: PathArg, text: str) -> None:
    """Write UTF-8 text, whole or not at all, and compressed if the name says so."""
    with writing(path) as stream:
        stream.write(encode(text))
