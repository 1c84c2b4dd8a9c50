"""Keeping the annotations that are evidence, and of those the aspects and codes that the user wants."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import chain

from ..core.errors import InputError
from ..core.ontology import Ontology, shipped_ontology
from ..core.proteins import Annotation, Protein
from ..formats.files import PathArg
from ..formats.identifiers import EVIDENCE_CODES, examples, find_aspect, quote

#: What each distinct annotation of the file has become. Working on these spares a pass for each step.
_Fates = dict[Annotation, tuple[Annotation, ...]]


def says_nothing(annotation: Annotation, ontology: Ontology) -> bool:
    """GO records that nothing is known with a root term and the code ND, for "no data"."""
    return annotation.evidence in ("ND", "ECO:0000307") or ontology.is_root(annotation.term)


def select_annotations(
    proteins: Sequence[Protein],
    source: PathArg,
    *,
    ontology: Ontology | None = None,
    aspects: str | None = None,
    evidence: str | None = None,
) -> tuple[list[Protein], list[str]]:
    """The proteins with their annotations filtered and given aspects, and notes on what changed.

    Roots and ND rows are dropped. Old ids stay as written, since a model may know them: an encoder reads them
    as their successors. ``ontology`` is None for the shipped one.

    ``aspects`` is like ``"P,F"`` or ``"PF"``. ``evidence`` lists the codes to keep, as in ``"EXP,IDA"``, or
    to drop, as in ``"not:IEA"``. ``source`` names the proteins' file in errors.
    """
    kept_aspects = None if aspects is None else parse_aspects(aspects)
    wanted_code = None if evidence is None else parse_evidence(evidence)
    counts = Counter(chain.from_iterable(protein.annotations for protein in proteins))
    fates: _Fates = {annotation: (annotation,) for annotation in counts}
    notes = (
        _resolve(fates, counts, ontology or shipped_ontology(), kept_aspects is not None) if counts else []
    )
    if kept_aspects is not None:
        advice = "give a newer ontology, or a file with aspects"
        notes += _filter(fates, counts, "aspect", kept_aspects.__contains__, source, advice)
    if wanted_code is not None:
        if eco := next((a.evidence for a in counts if a.evidence.startswith("ECO:")), None):
            raise InputError.at(source, None, f"gives evidence as {quote(eco)}, not as codes such as IEA")
        advice = "use a GAF, a Swiss-Prot flat file or a table with an 'evidence' column"
        notes += _filter(fates, counts, "evidence", wanted_code, source, advice)
    changed = {annotation for annotation, fate in fates.items() if fate != (annotation,)}
    selected, emptied = list(proteins), 0
    for row, protein in enumerate(proteins if changed else ()):
        if not changed.isdisjoint(protein.annotations):
            kept = tuple(dict.fromkeys(chain.from_iterable(map(fates.__getitem__, protein.annotations))))
            emptied += not kept
            selected[row] = replace(protein, annotations=kept)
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


def _resolve(fates: _Fates, counts: Counter[Annotation], ontology: Ontology, by_aspect: bool) -> list[str]:
    replaced, obsolete, unknown, empty = set[str](), set[str](), set[str](), 0
    for annotation in fates:
        term, _, evidence = annotation
        if says_nothing(annotation, ontology):
            fates[annotation] = ()
            empty += counts[annotation]
            continue
        current = ontology.current(term)
        if current != [term]:
            (replaced if current else obsolete if term in ontology.successors else unknown).add(term)
        # An id that was split between aspects would take a dropped aspect past the filter.
        split = by_aspect and len({ontology.terms[new].aspect for new in current}) > 1
        entries = {name: ontology.describe(name) for name in (current if split else [term])}
        fates[annotation] = tuple(
            Annotation(name, (entry and entry.aspect) or annotation.aspect, evidence)
            for name, entry in entries.items()
        )
    groups: dict[str, Collection[str]] = {
        "Old GO ids that the ontology replaces with current ones": replaced,
        "Obsolete GO ids with no replacement, kept as they are": obsolete,
        "GO ids that the ontology lacks, kept as they are": unknown,
    }
    notes = [f"{what}: {len(ids):,} ({examples(sorted(ids), 3)})." for what, ids in groups.items() if ids]
    dropped = f"Annotations dropped because they say that nothing is known (a root term, or ND): {empty:,}."
    return [*notes, dropped] if empty else notes


def _filter(
    fates: _Fates,
    counts: Counter[Annotation],
    field: str,
    wanted: Callable[[str], bool],
    source: PathArg,
    advice: str,
) -> list[str]:
    values = [getattr(annotation, field) for annotation in chain(fates, *fates.values())]
    if any(fates.values()) and not any(values):
        raise InputError.at(source, None, f"gives no {field} for its GO terms to filter on: {advice}")
    dropped = unstated = 0
    for original, current in fates.items():
        stated = [annotation for annotation in current if getattr(annotation, field)]
        # What does not say its aspect or evidence could be the very thing that the user wants out.
        fates[original] = tuple(annotation for annotation in stated if wanted(getattr(annotation, field)))
        unstated += counts[original] * (len(current) - len(stated))
        dropped += counts[original] * (len(stated) - len(fates[original]))
    notes = [f"Annotations dropped by the {field} filter: {dropped:,}."]
    if unstated:
        notes.append(f"Annotations dropped because they give no {field}: {unstated:,}.")
    return notes
