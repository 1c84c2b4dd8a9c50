"""Abstracts as JSON Lines: on each line an object with ``pmid``, ``title`` and ``abstract``."""

import json
from collections.abc import Iterable, Iterator

from ..core.errors import InputError
from .article import Article
from .files import PathArg, read_lines, writing


def read_jsonl(path: PathArg) -> Iterator[Article]:
    for number, line in enumerate(read_lines(path), 1):
        # Files that were joined end to end can each begin with a byte-order mark.
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        try:
            record = json.loads(line, strict=False, parse_int=str, parse_float=str)
        except (json.JSONDecodeError, RecursionError) as error:
            detail = getattr(error, "msg", "nested too deeply")
            cause = f"is not one whole JSON object, as each line of JSON Lines must be ({detail})"
            raise InputError.at(path, number, cause) from None
        yield Article.at(path, number, *_fields(path, number, record))


def _fields(path: PathArg, number: int, record: object) -> list[str]:
    fields = {key.strip().lower(): value for key, value in record.items()} if isinstance(record, dict) else {}
    if "pmid" not in fields or ("abstract" not in fields and "title" not in fields):
        raise InputError.at(path, number, "needs a JSON object with the keys pmid, title and abstract")
    for key in Article._fields:
        if not isinstance(fields.get(key), str | None):
            raise InputError.at(path, number, f"the value of {key} must be a string or null")
    return [fields.get(key) or "" for key in Article._fields]


def write_jsonl(path: PathArg, articles: Iterable[Article]) -> None:
    """Write the file whole or not at all, compressed if its name says so."""
    with writing(path) as stream:
        for article in articles:
            stream.write(f"{json.dumps(article._asdict())}\n".encode())
