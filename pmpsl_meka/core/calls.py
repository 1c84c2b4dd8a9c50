"""What ``predict`` says of proteins whose locations are not known."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from .table import Table, Tabular

_AFTER_LOCATIONS = (
    *("reasons", "case", "in_training", "donor", "identity", "note"),
    *("evidence", "call_confidence", "coverage", "name", "known"),
)


@dataclass
class Call:
    """One protein's prediction. With nothing to go on, ``confidence`` is empty and ``note`` says why.

    :ivar confidence: for every location, from 0 to 1
    :ivar reasons: for each predicted location, what speaks most for it
    :ivar case: whether the protein has a cellular-component term
    :ivar donor: the protein whose GO terms it borrowed, with their ``identity`` and the aligned ``coverage``
    :ivar evidence: the kinds of evidence that it was judged by
    :ivar call_confidence: the chance that exactly the predicted locations are right, if the model can tell
    :ivar name: the name, and ``known`` the locations, that the query gave it
    """

    id: str
    predicted: tuple[str, ...] = ()
    confidence: dict[str, float] = field(default_factory=dict)
    reasons: dict[str, list[str]] = field(default_factory=dict)
    case: str = ""
    in_training: bool = False
    donor: str | None = None
    identity: float | None = None
    note: str = ""
    evidence: str = ""
    call_confidence: float | None = None
    coverage: float | None = None
    name: str = ""
    known: tuple[str, ...] = ()


@dataclass(eq=False, repr=False)
class Calls(Tabular):
    """Every query's :class:`Call`, in the order of the query file.

    :ivar enrichment: with a background, each location's test for being over-represented among these
    """

    locations: tuple[str, ...]
    calls: list[Call]
    notes: list[str] = field(default_factory=list)
    enrichment: Table | None = None

    def header(self) -> tuple[str, ...]:
        return ("id", "predicted", *self.locations, *_AFTER_LOCATIONS)

    def rows(self) -> list[tuple[object, ...]]:
        """The table that ``predict`` writes."""
        return list(self.each_row())

    def each_row(self) -> Iterator[tuple[object, ...]]:
        for call in self.calls:
            yield (
                call.id,
                ";".join(call.predicted),
                *map(call.confidence.get, self.locations),
                " | ".join(f"{name}: {'; '.join(found)}" for name, found in call.reasons.items() if found),
                call.case,
                "yes" if call.in_training else "no",
                call.donor,
                call.identity,
                call.note,
                call.evidence,
                call.call_confidence,
                call.coverage,
                call.name,
                ";".join(call.known),
            )

    def table(self) -> Table:
        return Table(self.header(), self.rows())

    def to_dict(self) -> dict[str, object]:
        found: dict[str, object] = {
            "locations": list(self.locations),
            "predictions": list(map(vars, self.calls)),
        }
        if self.enrichment is not None:
            found["enrichment"] = self.enrichment.records()
        return found | {"notes": self.notes}

    def __repr__(self) -> str:
        placed = sum(bool(call.predicted) for call in self.calls)
        return f"<Calls for {len(self.calls):,} proteins, {placed:,} with a location>"
