"""Running one of Biopython's parsers on a file's lines, within our limits and with our errors."""

import io
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from ..core.errors import InputError
from .files import PathArg

_CUT_OFF = "the entry that starts here has no closing //: it is cut off"


class _Lines(io.TextIOBase):
    """Numbered lines as the file that a parser reads. It knows where the records in hand started."""

    def __init__(self, path: PathArg, lines: Iterable[tuple[int, str]], opening: str, most: int) -> None:
        self.starts: deque[int] = deque()
        self._lines = self._counted(path, lines, opening, most)

    def _counted(
        self, path: PathArg, lines: Iterable[tuple[int, str]], opening: str, most: int
    ) -> Iterator[str]:
        size = 0
        for number, line in lines:
            if line.startswith(opening):
                self.starts.append(number)
                size = 0
            if (size := size + len(line) + 1) > most:
                raise InputError.at(path, number, f"a record is over the limit of {most:,} characters")
            yield line + "\n"

    def __iter__(self) -> Iterator[str]:  # type: ignore[override]
        # Unlike a bare generator, this survives a parser that iterates over the file more than once.
        return iter(self._lines.__next__, None)

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        return next(self._lines, "")

    def read(self, size: int | None = -1, /) -> str:
        """Biopython reads nothing, to learn whether a file is text."""
        return ""


def read_records[Record](
    path: PathArg,
    lines: Iterable[tuple[int, str]],
    parse: Callable[[io.TextIOBase], Iterator[Record]],
    opening: str,
    most: int,
) -> Iterator[tuple[int, Record]]:
    """Each record with its first line, which starts with ``opening``. It may have ``most`` characters."""
    file = _Lines(path, lines, opening, most)
    records = parse(file)
    # A FASTA record ends only where the next one starts.
    in_hand = 2 if opening == ">" else 1
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):
                record = next(records, None)
        except InputError:
            raise
        except Exception as error:  # Biopython meets damage with assertions and index errors too.
            cause = f"the entry that starts here is damaged or cut off ({str(error).strip()[:200]!r})"
            raise InputError.at(path, file.starts[0] if file.starts else None, cause) from error
        if len(file.starts) > (0 if record is None else in_hand):
            raise InputError.at(path, file.starts[0], _CUT_OFF)
        if record is None:
            return
        if not file.starts:
            raise InputError.at(path, None, f"has an entry that does not start with {opening.strip()}")
        yield file.starts.popleft(), record
