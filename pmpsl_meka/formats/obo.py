"""The Gene Ontology's OBO files."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ..core import limits
from ..core.errors import InputError
from ..core.ontology import Ontology, Term
from ..core.parallel import cores
from ..core.proteins import COMPONENT, FUNCTION, PROCESS
from .files import PathArg, read_lines

_ASPECTS = {"biological_process": PROCESS, "molecular_function": FUNCTION, "cellular_component": COMPONENT}
_UNUSED_TAGS = ("def:", "xref:", "comment:", "subset:")
_TAG = re.compile(r"([A-Za-z_-]+):")
_USED_TAGS = {"id", "name", "namespace", "alt_id", "is_a", "relationship", "is_obsolete", "replaced_by"}
_INEXACT_SYNONYM = re.compile(r'synonym:\s*"(?:[^"\\]|\\.)*+"\s*(?:RELATED|NARROW|BROAD|\[)')
_EXACT_SYNONYM = re.compile(r'synonym:\s*"(?:[^"\\]|\\.)*+"\s*EXACT\b')
_QUALIFIERS = re.compile(r"\s\{.*")


def read_ontology(path: PathArg, *, synonyms: bool = True) -> Ontology:
    """Read an OBO file such as ``go-basic.obo``. Leaving the synonyms out saves a third of the time."""
    terms, obsolete, successors = dict[str, Term](), dict[str, Term](), dict[str, tuple[str, ...]]()
    for frame in _frames(path, synonyms):
        identifier, clauses = str(frame.id), defaultdict(list)
        for clause in frame:
            clauses[clause.raw_tag()].append(clause)
        successors |= {str(clause.alt_id): (identifier,) for clause in clauses["alt_id"]}
        if any(clause.obsolete for clause in clauses["is_obsolete"]):
            successors[identifier] = tuple(str(clause.term) for clause in clauses["replaced_by"])
            obsolete[identifier] = _term(identifier, clauses)
        else:
            terms[identifier] = _term(identifier, clauses)
    if not terms:
        raise InputError.at(path, None, "has no current [Term]: give an OBO file such as go-basic.obo")
    return Ontology(terms, successors, obsolete)


def _frames(path: PathArg, synonyms: bool) -> Iterator[Any]:
    import fastobo

    numbers, lines = [], []
    for number, line in _used_lines(path, synonyms):
        numbers.append(number)
        lines.append(line)
    try:
        yield from fastobo.iter(io.BytesIO("\n".join([*lines, ""]).encode()), threads=cores())
    except SyntaxError as error:
        position = min(error.lineno or 1, len(lines)) - 1
        cause = f"{lines[position][:80]!r} is not valid OBO here ({error.msg})"
        raise InputError.at(path, numbers[position], cause) from error


def _used_lines(path: PathArg, synonyms: bool) -> Iterator[tuple[int, str]]:
    """The numbered lines of [Term] stanzas that we use, and those that are no ``tag: value`` at all.

    The others would double the parser's time, and it rejects some references of real GO releases, such as
    ``[Rhea: 36507]``. So the lines that we use lose their references too.
    """
    in_term = False
    for number, line in enumerate(map(str.strip, read_lines(path, limits.MAX_WHOLE_BYTES)), 1):
        if not line or line.startswith(_UNUSED_TAGS):
            continue
        if line[0] == "[":
            in_term = not line.startswith(("[Typedef]", "[Instance]"))
        if not in_term:
            continue
        tag = line.partition(":")[0]
        if tag == "synonym":
            if synonyms and not _INEXACT_SYNONYM.match(line):
                exact = _EXACT_SYNONYM.match(line)
                yield number, f"{exact[0]} []" if exact else line
        elif tag in ("is_a", "relationship"):
            yield number, _QUALIFIERS.sub("", line)
        elif tag.lower() in _USED_TAGS or not (line[0] == "!" or _TAG.match(line)):
            yield number, line


def _term(identifier: str, clauses: dict[str, list[Any]]) -> Term:
    return Term(
        name=clauses["name"][0].name.strip() if clauses["name"] else identifier,
        aspect=_ASPECTS.get(str(clauses["namespace"][0].namespace), "") if clauses["namespace"] else "",
        parents=tuple([str(clause.term) for clause in clauses["is_a"]]),
        wholes=tuple([str(link.term) for link in clauses["relationship"] if str(link.typedef) == "part_of"]),
        exact_synonyms=tuple([c.synonym.desc for c in clauses["synonym"] if c.synonym.scope == "EXACT"]),
    )
