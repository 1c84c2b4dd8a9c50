"""Which locations a list of proteins holds more often than its background does."""

from collections import Counter
from itertools import chain
from typing import NamedTuple

from ..core.calls import Calls
from ..core.table import Table

HEADINGS = ("location", "in list", "in background", "fold", "p", "FDR")
SIGNIFICANT = 0.05


class Enrichment(NamedTuple):
    """One location's row. The background's counts include the list."""

    location: str
    in_list: int
    list_size: int
    in_background: int
    background_size: int
    fold_enrichment: float | None
    p_value: float
    fdr: float

    def cells(self) -> tuple[str, ...]:
        """The row as text, under :data:`HEADINGS`."""
        return (
            self.location,
            f"{self.in_list:,} of {self.list_size:,}",
            f"{self.in_background:,} of {self.background_size:,}",
            "-" if self.fold_enrichment is None else f"{self.fold_enrichment:.2f}",
            # Below about 1e-308 a float is 0, which no p-value is.
            *("<1e-300" if p < 1e-300 else f"{p:.3g}" for p in (self.p_value, self.fdr)),
        )


def enrichment(calls: Calls, background: Calls) -> tuple[Table, list[str]]:
    """Fisher's one-sided exact test for each location, the smallest p first, and notes on who was counted.

    The list is tested against the rest of the background. Each id counts once, by its call in the list if
    it is there. A protein with no call is left out of both: that says how well it is annotated, not where
    it is. The false-discovery rate is Benjamini and Hochberg's, over all of the model's locations.
    """
    from scipy.stats import false_discovery_control, fisher_exact

    listed, given = ({call.id: call.predicted for call in each.calls} for each in (calls, background))
    inside = [places for places in listed.values() if places]
    outside = [places for name, places in given.items() if places and name not in listed]
    hits, others = (Counter(chain.from_iterable(group)) for group in (inside, outside))
    size, total = len(inside), len(inside) + len(outside)
    p_values = [
        float(fisher_exact([[a, size - a], [b, len(outside) - b]], alternative="greater").pvalue)
        for a, b in ((hits[name], others[name]) for name in calls.locations)
    ]
    rows = []
    for name, p, fdr in zip(calls.locations, p_values, false_discovery_control(p_values), strict=True):
        everywhere = hits[name] + others[name]
        fold = hits[name] * total / (size * everywhere) if size and everywhere else None
        rows.append(Enrichment(name, hits[name], size, everywhere, total, fold, p, float(fdr)))
    rows.sort(key=lambda row: row.p_value)

    counts = {
        "Proteins of the list with no call, left out of the enrichment": len(listed) - size,
        "Other proteins of the background with no call, left out of the enrichment": (
            len(given.keys() - listed.keys()) - len(outside)
        ),
        "Proteins of the list that the background lacks, added to it": sum(
            bool(places) and name not in given for name, places in listed.items()
        ),
        "Proteins with another call in the background, so its evidence is unlike the list's": sum(
            given.get(name, places) != places for name, places in listed.items()
        ),
    }
    notes = [f"{what}: {count:,}." for what, count in counts.items() if count]
    if not outside:
        notes.append("The background has no protein with a call beyond the list, so nothing can be enriched.")
    return Table(Enrichment._fields, list(map(tuple, rows))), notes


def enrichment_rows(table: Table) -> list[Enrichment]:
    return list(map(Enrichment._make, table.rows))


def enrichment_text(table: Table) -> str:
    """The table for a terminal. Its own ``str`` would give p-values in percent."""
    return str(Table(HEADINGS, [row.cells() for row in enrichment_rows(table)]))
