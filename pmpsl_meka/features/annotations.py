"""Bringing proteins' GO terms up to date, and keeping the aspects and evidence that the user wants."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import chain

from ..core.errors import InputError
from ..core.ontology import Ontology
from ..core.proteins import Annotation, Protein
from ..formats.files import PathArg
from ..formats.identifiers import EVIDENCE_CODES, examples, find_aspect, quote

#: What each distinct annotation of the file has become. Working on these spares a pass for each step.
_Fates = dict[Annotation, tuple[Annotation, ...]]


def select_annotations(
    proteins: Sequence[Protein],
    source: PathArg,
    *,
    ontology: Ontology | None = None,
    aspects: str | None = None,
    evidence: str | None = None,
) -> tuple[list[Protein], list[str]]:
    """The proteins with their terms resolved and filtered, and notes on what changed.

    ``aspects`` is like ``"P,F"`` or ``"PF"``. ``evidence`` lists the codes to keep, as in ``"EXP,IDA"``, or
    to drop, as in ``"not:IEA"``. ``source`` names the proteins' file in errors.
    """
    kept_aspects = None if aspects is None else parse_aspects(aspects)
    wanted_code = None if evidence is None else parse_evidence(evidence)
    if ontology is None and kept_aspects is None and wanted_code is None:
        return list(proteins), []
    counts = Counter(chain.from_iterable(protein.annotations for protein in proteins))
    fates: _Fates = {annotation: (annotation,) for annotation in counts}
    notes = [] if ontology is None else _resolve(fates, ontology)
    if kept_aspects is not None:
        advice = "give an ontology, or a file with aspects"
        notes += _filter(fates, counts, "aspect", kept_aspects.__contains__, source, advice)
    if wanted_code is not None:
        if eco := next((a.evidence for a in counts if a.evidence.startswith("ECO:")), None):
            raise InputError.at(source, None, f"gives evidence as {quote(eco)}, not as codes such as IEA")
        advice = "use a GAF, a Swiss-Prot flat file or a table with an 'evidence' column"
        notes += _filter(fates, counts, "evidence", wanted_code, source, advice)
    selected, emptied = [], 0
    for protein in proteins:
        kept = tuple(dict.fromkeys(chain.from_iterable(map(fates.__getitem__, protein.annotations))))
        emptied += bool(protein.annotations) and not kept
        selected.append(replace(protein, annotations=kept))
    if emptied:
        notes.append(f"Proteins left with no GO terms: {emptied:,}.")
    return selected, notes


def parse_aspects(text: str) -> frozenset[str]:
    """The aspects in ``"P,F"``, ``"PF"``, ``"BP MF"`` or ``"process,function"``."""
    words = _words(re.sub(r"(?i)\b(biological|molecular|cellular) ", "", text))
    found = [find_aspect(part) for word in words for part in ([word] if find_aspect(word) else word)]
    if not found or None in found:
        raise InputError(
            f"aspects are P (process), F (function) and C (component), as in P,F; not {quote(text)}"
        )
    return frozenset(filter(None, found))


def parse_evidence(text: str) -> Callable[[str], bool]:
    """A test of whether an evidence code is wanted. A leading negation covers the whole list."""
    words = _words(re.sub(r"(?:\bNOT\b\s*:?|(?<!\w)[-!])\s*", "!", text.upper()))
    dropping = bool(words) and words[0].startswith("!")
    codes = {word.removeprefix("!") if dropping else word for word in words}
    if any(code.startswith("!") for code in codes):
        raise InputError(f"evidence lists codes to keep or codes to drop, not both: {quote(text)}")
    if not codes or not codes <= EVIDENCE_CODES:
        unknown = quote(min(codes - EVIDENCE_CODES, default=""))
        raise InputError(f"{unknown} is not a GO evidence code; they are {', '.join(sorted(EVIDENCE_CODES))}")
    return lambda code: (code in codes) != dropping


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,;+]+", text)


def _resolve(fates: _Fates, ontology: Ontology) -> list[str]:
    replaced, obsolete, unknown = set[str](), set[str](), set[str]()
    for annotation in fates:
        term = annotation.term
        if term not in ontology.terms and term not in ontology.successors:
            unknown.add(term)
            continue
        current = ontology.current(term)
        if current != [term]:
            (replaced if current else obsolete).add(term)
        fates[annotation] = tuple(
            Annotation(t, ontology.terms[t].aspect, annotation.evidence) for t in current
        )
    groups: dict[str, Collection[str]] = {
        "Alternative or obsolete GO ids replaced by current ones": replaced,
        "Obsolete GO ids dropped, having no replacement": obsolete,
        "GO ids that the ontology lacks, kept as they are": unknown,
    }
    return [f"{what}: {len(ids):,} ({examples(sorted(ids), 3)})." for what, ids in groups.items() if ids]


def _filter(
    fates: _Fates,
    counts: Counter[Annotation],
    field: str,
    wanted: Callable[[str], bool],
    source: PathArg,
    advice: str,
) -> list[str]:
    values = [getattr(annotation, field) for annotation in chain(fates, *fates.values())]
    if fates and not any(values):
        raise InputError.at(source, None, f"gives no {field} for its GO terms to filter on: {advice}")
    dropped = unstated = 0
    for original, current in fates.items():
        stated = [annotation for annotation in current if getattr(annotation, field)]
        # What does not say its aspect or evidence could be the very thing that the user wants out.
        fates[original] = tuple(annotation for annotation in stated if wanted(getattr(annotation, field)))
        unstated += counts[original] * (len(current) - len(stated))
        dropped += counts[original] * (len(stated) - len(fates[original]))
    notes = [f"Annotations dropped by the {field} filter: {dropped:,}."]
    return notes + [f"Annotations dropped because they give no {field}: {unstated:,}."] * bool(unstated)
