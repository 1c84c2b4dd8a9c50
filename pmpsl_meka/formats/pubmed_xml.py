"""PubMed's XML, as efetch and the baseline files have it, read as a stream.

Expat reads no DTD and no external entity unless it is given a handler for them, and it gets none here. A
document that brings declarations of its own is refused, so no entity can be defined.
"""

import html
from collections import defaultdict
from collections.abc import Iterator
from typing import BinaryIO
from xml.parsers import expat

from ..core import limits
from ..core.errors import InputError
from .article import Article
from .files import PathArg, open_bytes
from .identifiers import quote

#: Elements within elements. Real records reach about 20, in MathML.
MAX_DEPTH = 200

_BLOCK = 2**20
_RECORDS = {"MedlineCitation", "BookDocument"}
_ROOTS = {"PubmedArticleSet", "PubmedBookArticleSet", "PubmedArticle", "PubmedBookArticle", "eFetchResult"}
# The parent matters: a record also has the PMIDs of comments on it, and abstracts in other languages.
_FIELDS = {
    ("MedlineCitation", "PMID"): "pmid",
    ("BookDocument", "PMID"): "pmid",
    ("Article", "ArticleTitle"): "title",
    ("BookDocument", "ArticleTitle"): "title",
    ("Book", "BookTitle"): "book",
    ("Abstract", "AbstractText"): "abstract",
    ("eFetchResult", "ERROR"): "error",
}


def read_pubmed_xml(path: PathArg) -> Iterator[Article]:
    with open_bytes(path) as stream:
        yield from parse_pubmed_xml(stream, path)


def parse_pubmed_xml(stream: BinaryIO, source: PathArg) -> Iterator[Article]:
    """The records in ``stream``; messages name it ``source``."""
    reader = _Reader(source)
    while block := stream.read(_BLOCK):
        yield from reader.feed(block)
    yield from reader.feed(b"")


class _Reader:
    def __init__(self, source: PathArg) -> None:
        self.source = source
        self.open_tags: list[str] = []
        self.parts: defaultdict[str, list[str]] = defaultdict(list)
        self.field, self.field_depth = "", 0
        self.line = self.size = self.field_start = 0
        self.finished: list[Article] = []
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartDoctypeDeclHandler = self.doctype
        self.parser.StartElementHandler = self.start
        self.parser.EndElementHandler = self.end
        self.parser.SkippedEntityHandler = self.entity

    def feed(self, block: bytes) -> list[Article]:
        """The records that this block completes. An empty block ends the document."""
        try:
            self.parser.Parse(block, not block)
        except expat.ExpatError as error:
            cause = f"is not valid XML: {expat.ErrorString(error.code)}" if block else "the XML is cut off"
            raise self.fault(cause) from None
        except InputError:
            raise
        except LookupError, ValueError:
            raise self.fault("declares an encoding that cannot be read: save it as UTF-8") from None
        self.check_sizes(len(block))
        finished, self.finished = self.finished, []
        return finished

    def check_sizes(self, added: int) -> None:
        self.size += added
        if self.size > limits.MAX_STREAM_BYTES:
            raise self.fault(f"over the limit of {limits.MAX_STREAM_BYTES // 2**20:,} MB, decompressed")
        held_from = self.field_start if self.parts else self.parser.CurrentByteIndex
        if added and self.size - held_from > limits.MAX_LINE_LENGTH:
            raise self.fault(f"a record or a tag is over {limits.MAX_LINE_LENGTH:,} bytes long")

    def fault(self, cause: str) -> InputError:
        return InputError.at(self.source, self.parser.CurrentLineNumber, cause)

    def doctype(self, name: str, system: str | None, public: str | None, has_declarations: bool) -> None:
        if has_declarations:
            raise self.fault("declares entities or a DTD of its own, which PubMed's XML never does")

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self.open_tags:
            if tag not in _ROOTS:
                raise self.fault(f"is not PubMed's XML: it begins with {quote(tag)}, not PubmedArticleSet")
        elif len(self.open_tags) >= MAX_DEPTH:
            raise self.fault(f"elements are nested more than {MAX_DEPTH} deep")
        elif tag in _RECORDS:
            self.line = self.parser.CurrentLineNumber
        elif not self.field and (field := _FIELDS.get((self.open_tags[-1], tag))):
            self.start_field(field, attributes.get("Label", ""))
        self.open_tags.append(tag)

    def start_field(self, field: str, label: str) -> None:
        if not self.parts:
            self.field_start = self.parser.CurrentByteIndex
        self.field, self.field_depth = field, len(self.open_tags)
        # MEDLINE text spells out a section's label in this way, so both formats give the same words.
        self.parts[field].append(f" {label}: " if label not in ("", "UNLABELLED") else " ")
        self.parser.CharacterDataHandler = self.text

    def text(self, text: str) -> None:
        in_formula = self.open_tags[-1].startswith("mml:")
        self.parts[self.field].append(text.strip() if in_formula else text)

    def entity(self, name: str, is_parameter: bool) -> None:
        """Keep a character such as ``&alpha;``, which only the unread DTD defines."""
        if self.field:
            self.text(html.unescape(f"&{name};"))

    def end(self, tag: str) -> None:
        self.open_tags.pop()
        if self.field and len(self.open_tags) == self.field_depth:
            if self.field == "error":
                raise self.fault(f"holds an error from PubMed: {quote(self.joined('error'))}")
            self.field = ""
            self.parser.CharacterDataHandler = None
        elif tag in _RECORDS and not self.field:
            title = self.joined("title") or self.joined("book")
            self.finished.append(
                Article.at(self.source, self.line, self.joined("pmid"), title, self.joined("abstract"))
            )
            self.parts.clear()

    def joined(self, field: str) -> str:
        return "".join(self.parts.get(field, ())).strip()
