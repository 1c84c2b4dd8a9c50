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
_WRAPPED = re.compile(r"(?:(?:sp|tr)\||uniprot(?:kb)?:)([^|\s]+)(?:\|\S*)?", re.IGNORECASE)
_ID = re.compile(r"(?=\D*+\d)\w[\w.|:/-]*")
_TERM_START = re.compile(r"\bGO ?[:_] ?\d", re.IGNORECASE)
_SUFFIX = re.compile(r"\.p?\d+$")
_TERM = re.compile(
    r"(?:\b([PFC]|GO_(?:process|function|component)): ?)?"  # the aspect, by Blast2GO, funannotate and NCBI
    r"\bGO ?(?:: ?(?!GO:)|_ ?(?=\d))(\w*)"
    r"(?:\^(\w+))?"  # the aspect, by Trinotate
    r"|\|(\d{7})\|[\d,]*\|[A-Z]{2,3}\b",  # NCBI's feature tables write name|number|PubMed id|evidence
    re.IGNORECASE,
)
_DAMAGED_TERM = re.compile(
    r"^[\d,]+(?:\.\d+)?$|(?:^|[;,] ?|\bG[O0][-.]?|\bG0:)\d{7}\b|\bGO \d{7}\b", re.IGNORECASE
)
_NO_TERM = "is not a GO id, which is GO: and seven digits"
_NO_TERMS = re.compile(
    r"\W*(?:|unknown|un(?:annotated|classified)|n\.?[ad]|none|no[ _].*|EC[: ].*|\d+(?:\.[\dn-]+){3})\W*",
    re.IGNORECASE,
)
_PMID_SEPARATOR = re.compile(r"(?:pmid|pubmed) ?[:=]?|[\s;,|]", re.IGNORECASE)
_PMID = re.compile(r"0*([1-9]\d{0,8})(?:\.0+)?", re.ASCII)
_NOT = re.compile(r"(?<![a-z])not(?![a-z])|^(?:true|yes|1)$", re.IGNORECASE)
_ASPECTS = {
    spelling: aspect
    for aspect, spellings in {
        PROCESS: "p bp goprocess process biologicalprocess",
        FUNCTION: "f mf gofunction function molecularfunction",
        COMPONENT: "c cc gocomponent component cellularcomponent",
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


def as_given(text: str) -> str:
    """An id as it was written, but for stray spaces and the wrapping of ``sp|P12345-2|NAME``."""
    text = " ".join(text.split())
    match = ("|" in text or ":" in text) and _WRAPPED.fullmatch(text)
    return match[1] if match and is_uniprot(text) else text


def stem(name: str) -> str:
    """An id without a version, as in ``XP_1.2``, or TransDecoder's number, as in ``i1.p2``."""
    return _SUFFIX.sub("", name)


def accession_of(text: str) -> str | None:
    """The UniProt accession that ``text`` stands for, if any."""
    return match[1] if (match := _UNIPROT.fullmatch("".join(text.split()).upper())) else None


def is_uniprot(text: str) -> bool:
    return accession_of(text) is not None


def looks_like_id(text: str) -> bool:
    """Whether this is one word with a digit in it, as ids are and the words of a title are not."""
    return _ID.fullmatch(text) is not None


def has_term(text: str) -> bool:
    return _TERM_START.search(text) is not None


def find_terms(text: str) -> list[tuple[str, str]]:
    """The GO ids in any text, such as ``cytosol [GO:0005829]``, each with the aspect beside it, if any."""
    terms = []
    for before, digits, after, piped in _TERM.findall(text):
        digits = digits or piped
        if len(digits) != 7 or not (digits.isascii() and digits.isdigit()):
            raise InputError(f"{quote('GO:' + digits)} {_NO_TERM}")
        terms.append((f"GO:{digits}", (before or after) and _ASPECTS.get(squeeze(before or after), "")))
    return terms


def parse_terms(text: str) -> list[tuple[str, str]]:
    """As :func:`find_terms`, for a cell that is meant for GO ids, where a bare number is a damaged one."""
    if damaged := _DAMAGED_TERM.search(text):
        raise InputError(f"{quote(damaged[0].strip(' ,;'))} {_NO_TERM}")
    return find_terms(text)


def says_no_terms(text: str) -> bool:
    """Whether this is what a tool writes for a protein with no terms, or for an enzyme's number."""
    return _NO_TERMS.fullmatch(text) is not None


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
    """Whether a qualifier, such as ``NOT|enables``, or a yes under "negated", denies the term."""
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


def is_dna(sequence: str) -> bool:
    return len(sequence) >= 100 and not sequence.strip("ACGTUN") and set("ACG") <= set(sequence)
