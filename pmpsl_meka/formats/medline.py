"""MEDLINE text, which PubMed also saves as "PubMed format" and ``.nbib``."""

import re
from collections.abc import Iterator
from typing import Any

from ..core import limits
from ..core.errors import InputError
from .article import Article
from .files import PathArg, read_lines

# Word processors turn the hyphen after a tag into a dash.
RECORD_START = re.compile(r"[\s\ufeff]*PMID\s*[-\u2013\u2014]\s*(.*)", re.IGNORECASE)
_FIELD = re.compile(r" {0,3}([A-Z]{2,4})\s*[-\u2013\u2014](?:\s+|$)(.*)")


def read_medline(path: PathArg) -> Iterator[Article]:
    from Bio import Medline

    for number, pmid, lines in _records(path):
        record: dict[str, Any] = next(Medline.parse(lines), {})
        title = record.get("TI") or " ".join(record.get("BTI", ()))
        yield Article.at(path, number, pmid, title, record.get("AB", ""))


def _records(path: PathArg) -> Iterator[tuple[int, str, list[str]]]:
    """Each record's first line number, its id, and its other lines in the columns that Biopython expects.

    Biopython ends a record at an empty line, and so would merge or cut records whose spacing was changed.
    """
    start, pmid, size = 0, "", 0
    lines: list[str] = []
    for number, line in enumerate(read_lines(path), 1):
        if not line.startswith("    ") and (opening := RECORD_START.match(line)):
            if start:
                yield start, pmid, lines
            start, pmid, size, lines = number, opening[1], 0, []
        elif field := _FIELD.match(line):
            if field[1] == "TI" and (not start or any(seen.startswith("TI  -") for seen in lines)):
                raise InputError.at(path, number, "this title's record does not begin with a PMID line")
            lines.append(f"{field[1]:4}- {field[2]}")
        elif lines and line.strip():
            lines.append(f"      {line.strip()}")
        elif start and line.strip():
            raise InputError.at(path, number, "a MEDLINE field such as 'TI  - ' must follow the PMID line")
        size += len(line) + 1
        if size > limits.MAX_LINE_LENGTH:
            raise InputError.at(path, number, f"a record is over {limits.MAX_LINE_LENGTH:,} characters long")
    if start:
        yield start, pmid, lines
