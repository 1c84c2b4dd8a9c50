"""One PubMed record, whichever format it came in."""

from typing import NamedTuple

from ..core.errors import InputError
from .files import PathArg
from .identifiers import parse_pmids, quote


class Article(NamedTuple):
    """The title and the abstract are one line each, and either may be empty."""

    pmid: str
    title: str
    abstract: str

    @classmethod
    def at(cls, path: PathArg, line: int, pmid: str, title: str, abstract: str) -> "Article":
        """The record that starts on this line of a file, its id checked and its spaces tidied."""
        try:
            (pmid,) = parse_pmids(pmid)
        except ValueError:
            cause = f"{quote(pmid)} is not a PubMed id" if pmid.strip() else "the record has no PubMed id"
            raise InputError.at(path, line, cause) from None
        return cls(pmid, " ".join(title.split()), " ".join(abstract.split()))

    @property
    def text(self) -> str:
        return f"{self.title} {self.abstract}".strip()
