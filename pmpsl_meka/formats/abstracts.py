"""Titles and abstracts from a file in any of the formats that PubMed's records come in."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from ..core import limits
from ..core.errors import InputError
from .article import Article
from .files import PathArg, open_bytes, read_lines
from .jsonl import read_jsonl
from .medline import RECORD_START, read_medline
from .pubmed_xml import read_pubmed_xml

_OPENING_LINES = 100
_BYTES_BESIDE_EACH_TEXT = 150
_MARKS_AND_SPACES = b"\xef\xbb\xbf\xfe\xff\x00 \t\r\n"


def read_abstracts(path: PathArg, only: Iterable[str] | None = None) -> dict[str, str]:
    """Each PubMed id's title and abstract, on one line, from JSON Lines, PubMed XML or MEDLINE text.

    With ``only``, just those ids are held in memory. A record without an abstract gives its title, and one
    with neither is left out. Of an id's several records the last counts, as in PubMed's update files.
    """
    wanted = None if only is None else set(only)
    texts: dict[str, str] = {}
    empty, size = True, 0
    for article in _reader(path)(path):
        empty = False
        if (wanted is None or article.pmid in wanted) and (text := article.text):
            texts[article.pmid] = text
            size += len(text) + _BYTES_BESIDE_EACH_TEXT
            if size > limits.MAX_WHOLE_BYTES:
                cause = f"its abstracts are over the limit of {limits.MAX_WHOLE_BYTES // 2**20:,} MB"
                raise InputError.at(path, None, cause)
    if empty:
        raise InputError.at(path, None, "holds no PubMed record")
    return texts


def _reader(path: PathArg) -> Callable[[PathArg], Iterator[Article]]:
    # XML is told by its bytes, since efetch can put all of it on one very long line.
    with open_bytes(path) as stream:
        if stream.read(1024).lstrip(_MARKS_AND_SPACES).startswith(b"<"):
            return read_pubmed_xml
    for line in islice(read_lines(path), _OPENING_LINES):
        if line.lstrip().startswith(("{", "[{")):
            return read_jsonl
        if RECORD_START.match(line):
            return read_medline
    raise InputError.at(
        path,
        None,
        "is not a file of abstracts: give JSON Lines (one object on each line, with pmid, title and "
        "abstract), PubMed XML, or MEDLINE text (in PubMed: Save, then the format PubMed)",
    )
