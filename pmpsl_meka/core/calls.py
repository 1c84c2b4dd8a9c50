"""What ``predict`` says of proteins whose locations are not known."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Call:
    """One protein's prediction. With nothing to go on, ``confidence`` is empty and ``note`` says why.

    :ivar confidence: for every location, from 0 to 1
    :ivar reasons: for each predicted location, the GO terms or words that speak most for it
    :ivar case: whether the protein has a cellular-component term that the model knows
    :ivar donor: the protein whose GO terms it borrowed, and ``identity`` their sequence identity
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


@dataclass(eq=False)
class Calls:
    """Every query's :class:`Call`, in the order of the query file."""

    locations: tuple[str, ...]
    calls: list[Call]
    notes: list[str]

    def header(self) -> tuple[str, ...]:
        return (
            "id",
            "predicted",
            *self.locations,
            "reasons",
            "case",
            "in_training",
            "donor",
            "identity",
            "note",
        )

    def rows(self) -> list[tuple[Any, ...]]:
        """The table that ``predict`` writes."""
        return [
            (
                call.id,
                ";".join(call.predicted),
                *map(call.confidence.get, self.locations),
                " | ".join(f"{name}: {'; '.join(found)}" for name, found in call.reasons.items() if found),
                call.case,
                "yes" if call.in_training else "no",
                call.donor,
                call.identity,
                call.note,
            )
            for call in self.calls
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "locations": list(self.locations),
            "predictions": [vars(c) for c in self.calls],
            "notes": self.notes,
        }
