"""Which locations get confused, when a protein may have several."""

import numpy as np

from ..core.predictions import Predictions
from ..core.table import Table, percent
from .blocks import Cell, Grid, Section

NONE = "(none)"
_LISTED_PAIRS, _LARGEST_MATRIX = 8, 25
_DEFINITION = (
    "A protein counts once for each pair of a missed true location and a wrongly predicted one. "
    f"{NONE} completes the pair where a protein has only misses, or only wrong locations. "
    "Locations that were predicted rightly do not count."
)


def confusions(predictions: Predictions) -> np.ndarray:
    """The proteins with location ``i`` missed and ``j`` wrongly predicted. The last of each is "none"."""
    wrong = ~predictions.correct()
    true, predicted = predictions.true[wrong], predictions.predicted[wrong]
    missed, added = (
        np.column_stack([errors, ~errors.any(axis=1)]).astype(np.float32)
        for errors in (true & ~predicted, predicted & ~true)
    )
    return (missed.T @ added).astype(int)


def confusion_section(predictions: Predictions, title: str, file: str) -> Section:
    counts, names = confusions(predictions), (*predictions.locations, NONE)
    if not counts.any():
        return Section(title, text="None: every protein got exactly its true locations.")
    grids = [_pairs(counts, names, predictions.true.sum(axis=0).tolist(), file)]
    if 2 < len(names) <= _LARGEST_MATRIX:
        grids.append(_matrix(counts, names))
    return Section(title, grids, text=_DEFINITION)


def _pairs(counts: np.ndarray, names: tuple[str, ...], sizes: list[int], file: str) -> Grid:
    none, cells = len(sizes), zip(np.argwhere(counts).tolist(), counts[counts > 0].tolist(), strict=True)
    pairs = [
        (names[i], names[j], count, None if i == none else count / sizes[i])
        for (i, j), count in sorted(cells, key=lambda cell: (none in cell[0], -cell[1]))
    ]
    return Grid(
        "The commonest pairs, those of two locations first, with their share of the missed location's "
        "proteins, in percent.",
        [Cell("missed"), Cell("predicted instead", "words"), Cell("proteins"), Cell("share")],
        [
            [Cell(missed), Cell(added, "words"), Cell(f"{count:,}"), Cell(percent(share))]
            for missed, added, count, share in pairs[:_LISTED_PAIRS]
        ],
        file,
        Table(("missed", "predicted_instead", "proteins", "share"), pairs),
    )


def _matrix(counts: np.ndarray, names: tuple[str, ...]) -> Grid:
    shades = np.sqrt(counts / counts.max())
    rows = [
        [
            Cell(name),
            *(Cell(f"{n:,}" if n else "", shade=shade) for n, shade in zip(row, shaded, strict=True)),
        ]
        for name, row, shaded in zip(names, counts.tolist(), shades.tolist(), strict=True)
    ]
    return Grid(
        "Proteins with the row's location missed and the column's predicted instead; darker is more.",
        [Cell("missed"), *map(Cell, names)],
        rows,
        style="matrix",
    )
