"""Accessions, GO ids and the other small values of protein files, each in one spelling.

A value that cannot be read raises an :class:`InputError` with no place; the format's reader adds the line.
"""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from itertools import islice

from ..core.errors import InputError
from ..core.proteins import COMPONENT, FUNCTION, PROCESS

#: https://geneontology.org/docs/guide-go-evidence-codes/, and the retired NR.
EVIDENCE_CODES = frozenset(
    {"EXP", "IDA", "IPI", "IMP", "IGI", "IEP", "HTP", "HDA", "HMP", "HGI", "HEP", "IBA", "IBD", "IKR"}
    | {"IRD", "ISS", "ISO", "ISA", "ISM", "IGC", "RCA", "TAS", "NAS", "IC", "ND", "IEA", "NR"}
)

# The pattern of https://www.uniprot.org/help/accession_numbers
_ACCESSION = r"[OPQ][0-9][A-Z0-9]{3}[0-9]|[A-NR-Z][0-9](?:[A-Z][A-Z0-9]{2}[0-9]){1,2}"
_UNIPROT = re.compile(
    rf"(?:(?:SP|TR)\||UNIPROT(?:KB)?:)?({_ACCESSION})(?:\.\d+)?(-\d+|[-:]PRO_\d+)?(?:\.\d+)?(?:\|\S*)?",
    re.ASCII,
)
_TERM = re.compile(r"\bGO ?[:_] ?(\w*)|\b(\d{7})\b", re.IGNORECASE)
_PMID_SEPARATOR = re.compile(r"(?:pmid|pubmed) ?[:=]?|[\s;,|]", re.IGNORECASE)
_PMID = re.compile(r"0*([1-9]\d{0,8})(?:\.0+)?", re.ASCII)
_NOT = re.compile(r"(?<![a-z])not(?![a-z])", re.IGNORECASE)
_ASPECTS = {
    spelling: aspect
    for aspect, spellings in {
        PROCESS: "p bp process biologicalprocess",
        FUNCTION: "f mf function molecularfunction",
        COMPONENT: "c cc component cellularcomponent",
    }.items()
    for spelling in spellings.split()
}


def squeeze(text: str) -> str:
    """Only the letters and digits, in lower case, so that ``GO_ID`` and ``Go id`` compare equal."""
    return re.sub(r"[\W_]+", "", text).casefold()


def tidy(word: str) -> str:
    """A typed name without a closing period, doubled spaces or full-width letters."""
    return " ".join(unicodedata.normalize("NFKC", word).split()).rstrip(". ")


def quote(text: str) -> str:
    """A user's text, short enough for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def examples(names: Collection[str], most: int = 5) -> str:
    """The first few of ``names``, for a note."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(islice(names, most)) + more


def split_accession(text: str) -> tuple[str, bool]:
    """The accession, and whether ``text`` named an isoform or chain of it. Other ids are only trimmed."""
    if match := _UNIPROT.fullmatch("".join(text.split()).upper()):
        return match[1], bool(match[2])
    return " ".join(text.split()), False


def is_uniprot(text: str) -> bool:
    return _UNIPROT.fullmatch(text.strip().upper()) is not None


def looks_like_id(text: str) -> bool:
    """Whether this is one word with a digit in it, as ids are and the words of a title are not."""
    return re.fullmatch(r"\w[\w.|:/-]*", text) is not None and re.search(r"\d", text) is not None


def has_term(text: str) -> bool:
    return re.search(r"\bGO ?[:_] ?\d", text, re.IGNORECASE) is not None


def parse_terms(text: str) -> list[str]:
    """The GO ids in a cell, which may hold their names too, as in ``cytosol [GO:0005829]``."""
    terms = []
    for digits, bare in _TERM.findall(text):
        if len(digits) != 7 or not (digits.isascii() and digits.isdigit()):
            raise InputError(f"{quote(bare or 'GO:' + digits)} is not a GO id, which is GO: and seven digits")
        terms.append(f"GO:{digits}")
    if text and not terms:
        raise InputError(f"{quote(text)} is not a GO id, which is GO: and seven digits")
    return terms


def find_aspect(text: str) -> str | None:
    """P, F or C for any usual spelling of an aspect."""
    return _ASPECTS.get(squeeze(text))


@lru_cache(maxsize=64)
def parse_aspect(text: str) -> str:
    aspect = find_aspect(text) if text else ""
    if aspect is None:
        raise InputError(f"{quote(text)} is not a GO aspect: P, F or C")
    return aspect


@lru_cache(maxsize=1024)
def parse_evidence_codes(text: str) -> tuple[str, ...]:
    """The codes in a cell, without the source that UniProt adds, as in ``IEA:InterPro``."""
    words = re.findall(r"[^\s,;|]+", tidy(text).upper())
    return tuple(word if word.startswith("ECO:") else word.partition(":")[0] for word in words) or ("",)


def is_negated(qualifier: str) -> bool:
    """Whether a qualifier, such as ``NOT|enables``, says that the protein lacks the term."""
    return _NOT.search(qualifier) is not None


def parse_pmids(text: str) -> list[str]:
    pmids = []
    for word in filter(None, _PMID_SEPARATOR.split(text)):
        if not (match := _PMID.fullmatch(word)):
            raise InputError(f"{quote(word)} is not a PubMed id")
        pmids.append(match[1])
    return pmids


def parse_sequence(text: str) -> str:
    """Residues in upper case, without spaces, position numbers, alignment gaps or a closing stop."""
    if not (text.isascii() and text.isalpha()):
        text = re.sub(r"[\s\d.-]+", "", text).rstrip("*")
        if odd := re.search(r"[^A-Za-z*]", text):
            raise InputError(f"{odd[0]!r} cannot be part of a protein sequence")
    return text.upper()
