"""Where the calls fall, how sure they are, and from what evidence."""

import re
from collections import Counter
from statistics import median
from typing import NamedTuple

from ...core.calls import Call, Calls

_BANDS = (0.9, 0.7, 0.5, 0.0)


class Sureness(NamedTuple):
    """A figure for each call: if ``calibrated`` its chance of being right, else its weakest score."""

    calibrated: bool
    figures: list[float | None]

    @property
    def column(self) -> str:
        return "call_confidence" if self.calibrated else "score"

    def bands(self) -> list[tuple[float, float | None, int]]:
        """Each band's lower and upper bound, and its number of calls."""
        known = [figure for figure in self.figures if figure is not None]
        return [
            (low, high, sum(low <= figure and (high is None or figure < high) for figure in known))
            for low, high in zip(_BANDS, (None, *_BANDS), strict=False)
        ]


class Evidence(NamedTuple):
    name: str
    calls: int
    median: float | None


def by_location(calls: Calls) -> list[tuple[int, str, int]]:
    """Each location's number, name and count of proteins, the fullest first."""
    counts = Counter(name for call in calls.calls for name in call.predicted)
    rows = [(number, name, counts[name]) for number, name in enumerate(calls.locations)]
    return sorted(rows, key=lambda row: -row[2])


def sureness(calls: Calls) -> Sureness:
    # The two measures never share a column: a score of 0.9 is not a chance of 90%.
    if any(call.call_confidence is not None for call in calls.calls):
        return Sureness(True, [call.call_confidence if call.predicted else None for call in calls.calls])
    return Sureness(False, [_weakest_score(call) for call in calls.calls])


def _weakest_score(call: Call) -> float | None:
    return min((call.confidence[name] for name in call.predicted if name in call.confidence), default=None)


def evidence_of(call: Call) -> str:
    """
    >>> evidence_of(Call("P1", evidence="go,sequence", case="with component terms", donor="P2"))
    'GO terms + sequence, with component terms, borrowed'
    """
    kinds = ("GO terms" if kind == "go" else kind for kind in re.split(r"\s*[,+;]\s*", call.evidence))
    return ", ".join(filter(None, (" + ".join(kinds), call.case, call.donor and "borrowed")))


def by_evidence(calls: Calls, sure: Sureness) -> list[Evidence]:
    """The calls made from each kind of evidence, the commonest first."""
    groups: dict[str, list[float | None]] = {}
    for call, figure in zip(calls.calls, sure.figures, strict=True):
        if call.predicted and (name := evidence_of(call)):
            groups.setdefault(name, []).append(figure)
    rows = []
    for name, figures in groups.items():
        known = [figure for figure in figures if figure is not None]
        rows.append(Evidence(name, len(figures), median(known) if known else None))
    return sorted(rows, key=lambda row: -row.calls)
