"""A run folder's ``predictions.tsv``."""

import csv
from collections.abc import Iterator

import numpy as np

from .. import limits
from ..errors import InputError
from ..predictions import Predictions, join_names
from .files import PathArg, read_lines
from .tsv import unguard, write_tsv

_COLUMNS = ("id", "true", "predicted")


def write_predictions(path: PathArg, predictions: Predictions) -> None:
    names = predictions.locations
    scores = predictions.predicted if predictions.scores is None else predictions.scores
    rows = zip(
        predictions.ids, predictions.true, predictions.predicted, scores.astype(float).tolist(), strict=True
    )
    write_tsv(
        path,
        (*_COLUMNS, *names),
        (
            (
                row_id,
                join_names(names, true),
                join_names(names, predicted),
                *(int(x) if x.is_integer() else x for x in row),
            )
            for row_id, true, predicted, row in rows
        ),
    )


def is_predictions_table(path: PathArg) -> bool:
    return _header(_rows(path)) is not None


def read_predictions(path: PathArg) -> Predictions:
    rows = _rows(path)
    locations = _header(rows)
    if not locations or len(locations) > limits.MAX_LABELS:
        raise InputError.at(path, 1, "expected the columns id, true, predicted and one for each location")
    position = {name.casefold(): at for at, name in enumerate(locations)}
    ids, sets, scores = [], [], []
    for line, cells in rows:
        if len(cells) != len(_COLUMNS) + len(locations):
            raise InputError.at(
                path, line, f"is cut off or damaged: it has {len(cells)} of {3 + len(locations)} cells"
            )
        labels = np.zeros((2, len(locations)), dtype=bool)
        try:
            for side in range(2):
                labels[
                    side, [position[name.strip().casefold()] for name in cells[1 + side].split(";") if name]
                ] = True
            scores.append([float(cell.replace(",", ".")) for cell in cells[3:]])
        except KeyError as error:
            raise InputError.at(path, line, f"the location {error} has no column") from None
        except ValueError:
            raise InputError.at(path, line, "a score is not a number") from None
        ids.append(cells[0])
        sets.append(labels)
    if not ids:
        raise InputError.at(path, None, "is cut off: it has no rows")
    true, predicted = np.stack(sets, axis=1)
    return Predictions(tuple(ids), locations, true, predicted, np.array(scores))


def _header(rows: Iterator[tuple[int, list[str]]]) -> tuple[str, ...] | None:
    _, cells = next(rows, (0, []))
    return tuple(cells[3:]) if tuple(cell.casefold() for cell in cells[:3]) == _COLUMNS else None


def _rows(path: PathArg) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader((f"{line}\n" for line in read_lines(path, limits.MAX_WHOLE_BYTES)), delimiter="\t")
    try:
        for cells in reader:
            if any(cells):
                yield reader.line_num, [unguard(cell).strip() for cell in cells]
    except csv.Error as error:
        raise InputError.at(path, reader.line_num, f"is damaged: {error}") from error
