"""Two results side by side: metrics, the rows that differ, and whether that is more than chance."""

import math
from dataclasses import asdict, dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..core.errors import InputError
from ..core.meka_metrics import MEASURES, DecimalTable, MekaMetrics, side_by_side
from ..core.metrics import Metrics
from ..core.predictions import Predictions, join_names, numbered, unnamed_locations
from ..core.results import Run
from ..core.table import Table, title
from ..formats.meka_output import agree, near


@dataclass(frozen=True)
class PairedTest:
    """The difference in absolute true, A less B, on the same rows.

    ``p_value`` is McNemar's exact two-sided test, and ``interval`` Agresti and Min's 95% confidence interval.
    """

    only_a_right: int
    only_b_right: int
    difference: float
    interval: tuple[float, float]
    p_value: float

    @classmethod
    def of(cls, a: Predictions, b: Predictions) -> "PairedTest":
        only_a, only_b = int((a.correct() & ~b.correct()).sum()), int((b.correct() & ~a.correct()).sum())
        padded = len(a) + 2  # half a row is added to each of the four cells
        centre = (only_a - only_b) / padded
        margin = 1.959964 * math.sqrt(only_a + only_b + 1 - (only_a - only_b) ** 2 / padded) / padded
        interval = max(centre - margin, -1.0), min(centre + margin, 1.0)
        return cls(only_a, only_b, (only_a - only_b) / len(a), interval, _mcnemar(only_a, only_b))


def _mcnemar(only_a: int, only_b: int) -> float:
    if only_a == only_b:
        return 1.0
    from scipy.special import bdtr

    return min(2 * float(bdtr(min(only_a, only_b), only_a + only_b, 0.5)), 1.0)


class Difference(NamedTuple):
    id: str
    true: str
    a: str
    b: str


@dataclass(eq=False)
class Comparison:
    """``differences`` and ``test`` are None where a side has no rows; ``same`` then rests on the metrics.

    ``test`` is also None where neither side has true labels.
    """

    a: Run
    b: Run
    same: bool
    differences: list[Difference] | None = None
    test: PairedTest | None = None
    notes: list[str] = field(default_factory=list)

    def table(self) -> Table:
        first, second = self.a.metrics.to_dict(), self.b.metrics.to_dict()
        pairs = [(key, first.get(key), second.get(key)) for key in first | second]
        rows = [(title(key), a, b, None if a is None or b is None else a - b) for key, a, b in pairs]
        return Table(("metric", "A", "B", "A - B"), rows)

    def meka_table(self) -> Table:
        """Meka's measures, as :meth:`table` has the paper's."""
        table = side_by_side([("A", self.a.metrics.meka), ("B", self.b.metrics.meka)])
        rows = [(name, a, b, None if a is None or b is None else a - b) for name, a, b in table.rows]  # type: ignore[operator]
        return DecimalTable((*table.header, "A - B"), rows)

    def to_dict(self) -> dict[str, object]:
        return {
            "runs": [self.a.to_dict(), self.b.to_dict()],
            "same": self.same,
            "differences": self.differences and [difference._asdict() for difference in self.differences],
            "paired_test": self.test and asdict(self.test),
            "notes": self.notes,
        }


def compare_runs(a: Run, b: Run) -> Comparison:
    notes = list(dict.fromkeys(a.notes + b.notes))
    if a.predictions is None or b.predictions is None:
        for run in (a, b):
            if run.metrics.accuracy is None:
                raise InputError(" ".join(run.notes) or f"{run.name} has no metrics to compare")
        notes.append("A side has no rows, so the metrics are compared at Meka's three decimals.")
        return Comparison(a, b, _same_as_printed(a.metrics, b.metrics), notes=notes)
    first, second = _same_rows(*_same_locations(a.predictions, b.predictions))
    if len(first) < max(len(a.predictions), len(b.predictions)):
        notes.append(
            f"Compared: the {len(first):,} shared rows of {len(a.predictions):,} and {len(b.predictions):,}."
        )
    if first.true.any() != second.true.any() and None in (a.metrics.accuracy, b.metrics.accuracy):
        labelled, lacking = (a, b) if first.true.any() else (b, a)
        first, second = (replace(side, true=first.true | second.true) for side in (first, second))
        notes = [note for note in notes if note not in lacking.notes]
        notes.append(
            f"{lacking.name} holds no true labels: those of {labelled.name} are used, in their order."
        )
    if (clash := np.flatnonzero((first.true != second.true).any(axis=1))).size:
        raise InputError(
            f"{a.name} and {b.name} are not of the same data in the same order: the true labels of row "
            f"{first.ids[clash[0]]} differ. Meka shuffles rows with -R, and its Explorer does by default."
        )
    differences = [
        Difference(
            first.ids[row],
            *(
                join_names(first.locations, cells[row])
                for cells in (first.true, first.predicted, second.predicted)
            ),
        )
        for row in np.flatnonzero((first.predicted != second.predicted).any(axis=1))
    ]
    if a.metrics.accuracy is None and b.metrics.accuracy is None:
        return Comparison(a, b, not differences, differences, notes=notes)
    once = first.first_turns()
    if len(once) < len(first):
        notes.append("Rows that were tested several times count in the paired test only the first time.")
    test = PairedTest.of(once, second.first_turns())
    return Comparison(_on(a, first), _on(b, second), not differences, differences, test, notes)


def _on(run: Run, rows: Predictions) -> Run:
    """The run on the rows that are compared. What Meka printed holds only for all of them."""
    printed = run.metrics.meka.printed
    meka = MekaMetrics(rows, printed if len(rows) == run.metrics.rows else dict.fromkeys(printed))
    metrics = replace(Metrics.of(rows, run.metrics.retrieval is not None), meka=meka)
    return Run(run.name, metrics, rows, run.folder)


def _same_as_printed(a: Metrics, b: Metrics) -> bool:
    if None not in (a.rows, b.rows) and a.rows != b.rows:
        return False
    of_sets = [name for name, measure in MEASURES.items() if not measure.scored]
    return agree(a, b) and all(near(a.meka[name], b.meka[name]) for name in of_sets)


def _same_locations(a: Predictions, b: Predictions) -> tuple[Predictions, Predictions]:
    """Match locations by name where both sides have the same names, else by position."""
    if len(a.locations) != len(b.locations):
        raise InputError(
            f"the two results have {len(a.locations)} and {len(b.locations)} labels: see --labels"
        )
    position = {name.casefold(): at for at, name in enumerate(b.locations)}
    if len(position) == len(b.locations) and position.keys() == {name.casefold() for name in a.locations}:
        b = b.select(range(len(b)), [position[name.casefold()] for name in a.locations])
    names = b.locations if a.locations == unnamed_locations(len(a.locations)) else a.locations
    return replace(a, locations=names), replace(b, locations=names)


def _same_rows(a: Predictions, b: Predictions) -> tuple[Predictions, Predictions]:
    """Match rows by id. Meka's output has none, and is matched by position with a run of as many rows."""
    in_order = [side.ids == numbered(len(side)) for side in (a, b)]
    if any(in_order) and len(a) == len(b):
        ids = b.ids if in_order[0] else a.ids
        return replace(a, ids=ids), replace(b, ids=ids)
    position = {row_id: row for row, row_id in enumerate(b.ids)}
    shared = [row for row, row_id in enumerate(a.ids) if row_id in position]
    if not shared:
        raise InputError(f"the two results have no row in common: they have {len(a):,} and {len(b):,}")
    return a.select(shared), b.select([position[a.ids[row]] for row in shared])
