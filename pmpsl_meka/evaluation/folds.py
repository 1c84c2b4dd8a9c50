"""Which rows each model is trained and tested on."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.datasets import Indices
from ..core.errors import InputError
from ..core.options import Cv, Splitting, parse_numbers
from ..core.state import State
from ..models.java_rules import java_shuffle, random_state
from .cases import Cases

JACKKNIFE = "jackknife"
MAX_REPEATS = 1_000


class Fold(NamedTuple):
    """Of the rows in ``order``, those at the positions ``held`` are tested, and the others trained on.

    ``number`` counts from 0 through all repeats, and ``repeat`` counts those.
    """

    number: int
    order: Indices
    held: Indices
    repeat: int = 0

    @property
    def train(self) -> Indices:
        return np.delete(self.order, self.held)

    @property
    def test(self) -> Indices:
        return self.order[self.held]


Batch = Sequence[Fold]


class Folding(NamedTuple):
    """The ``settings`` are the options that decided the folds. Their ``cv`` is a number, or a test's name."""

    folds: list[Fold]
    settings: State
    notes: Sequence[str] = ()


def fold_cases(cases: Cases, how: Splitting, seed: int = 0, default_cv: Cv = 10) -> Folding:
    """The folds that the options ask for."""
    rows, settings = len(cases), {"seed": seed, **how.given("split", "shuffle", "repeats")}
    if cases.training_rows < rows:
        how.refuse("with --test")
        return Folding(
            [Fold(0, np.arange(rows), np.arange(cases.training_rows, rows))], settings | {"cv": "test"}
        )
    if cases.given_folds is not None:
        how.refuse("with --folds")
        return Folding(assigned_folds(cases.given_folds), settings | {"cv": int(cases.given_folds.max()) + 1})
    if how.split is not None:
        how.refuse("with --split", "cv")
    cv = "split" if how.split is not None else parse_cv(default_cv if how.cv is None else how.cv)
    if cv == JACKKNIFE:
        how.refuse("to the jackknife, which is the same each time", "repeats")
    if how.repeats is not None and not 1 <= how.repeats <= MAX_REPEATS:
        raise InputError(f"--repeats must be from 1 to {MAX_REPEATS:,}, not {how.repeats}")
    shuffled = how.shuffle or how.repeats is not None or (bool(cases.proteins) and cv != JACKKNIFE)
    folds: list[Fold] = []
    for repeat in range(how.repeats or 1):
        order, ends = _in_groups(
            _shuffled(cases, seed + repeat) if shuffled else np.arange(rows), cases.groups
        )
        try:
            cuts = _split_cuts(ends, how.split) if how.split is not None else _fold_cuts(ends, cv)
        except InputError as error:
            raise InputError.at(cases.source, None, str(error)) from None
        folds += [
            Fold(n, order, np.arange(*span), repeat) for n, span in enumerate(pairwise(cuts), len(folds))
        ]
    settings["cv"] = cv
    if how.rows is not None:
        if cv != JACKKNIFE:
            raise InputError("--rows picks folds of the jackknife, so it does not go with --cv")
        settings["rows"] = chosen = parse_numbers(how.rows, "--rows", rows, f"there are only {rows} rows")
        folds = [folds[row - 1] for row in chosen]
    notes = [] if shuffled or cv == JACKKNIFE else _order_notes(cases)
    if cases.groups is not None:
        kin = "a relative" if "sequence" in cases.evidence.reads else "another of the same sequence"
        notes.append(
            f"Proteins kept in one fold with {kin}: {(np.bincount(cases.groups)[cases.groups] > 1).sum():,}."
        )
    return Folding(folds, settings, notes)


def parse_cv(value: Cv) -> int | str:
    """A number of folds, or ``"jackknife"``."""
    text = str(value).strip().lower()
    if text != JACKKNIFE and not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) >= 2):
        raise InputError(f"--cv must be a number of folds from 2 up, or jackknife, not {text!r}")
    return text if text == JACKKNIFE else int(text)


def assigned_folds(fold_of_row: Indices) -> list[Fold]:
    order = np.arange(len(fold_of_row))
    return [
        Fold(number, order, np.flatnonzero(fold_of_row == number)) for number in range(fold_of_row.max() + 1)
    ]


def tested_rows(folds: Iterable[Fold]) -> Indices:
    """The rows that the folds predict, in the order of the runner's scores."""
    return np.concatenate([fold.test for fold in folds])


def _shuffled(cases: Cases, seed: int) -> Indices:
    if cases.proteins:
        return np.random.RandomState(seed % 2**32).permutation(len(cases))
    return shuffled_rows(len(cases), seed)


def shuffled_rows(rows: int, seed: int) -> Indices:
    """The order of Weka's ``Instances.randomize``, which Meka's ``-R`` calls."""
    return np.array(java_shuffle(rows, random_state(seed))[0], dtype=np.intp)


def _in_groups(order: Indices, groups: Indices | None) -> tuple[Indices, Indices]:
    """The order with each group gathered at its first row, and the positions at which groups end."""
    if groups is None:
        return order, np.arange(1, len(order) + 1)
    _, first, group = np.unique(groups[order], return_index=True, return_inverse=True)
    gathered = np.argsort(first[group], kind="stable")
    return order[gathered], np.cumsum(np.bincount(group)[np.argsort(first)])


def _fold_cuts(ends: Indices, cv: int | str) -> list[int]:
    """Meka's folds: blocks in row order, the first ones a row longer where need be. No group is cut."""
    count = cv if isinstance(cv, int) else max(len(ends), 2)
    if len(ends) < count:
        unit = "rows" if len(ends) == ends[-1] else "unrelated proteins"
        raise InputError(f"{count} folds need at least {count} {unit}, but there are {len(ends)}: lower --cv")
    cuts = [0]
    for left in range(count, 0, -1):
        even = cuts[-1] - (cuts[-1] - int(ends[-1])) // left
        cuts.append(int(ends[min(int(np.searchsorted(ends, even)), len(ends) - left)]))
    return cuts


def _split_cuts(ends: Indices, percentage: float) -> list[int]:
    rows = int(ends[-1])
    trained = int(rows * (percentage / 100) + 0.5) if 1 <= percentage < 100 else 0
    if not 0 < trained < rows or len(ends) < 2:
        raise InputError(
            f"--split takes a percentage that leaves rows on both sides, such as 60, not {percentage:g}"
        )
    return [int(ends[min(int(np.searchsorted(ends, trained)), len(ends) - 2)]), rows]


def _order_notes(cases: Cases) -> list[str]:
    """Point out a file whose neighbouring rows share their labels far more often than by chance."""
    _, sets, sizes = np.unique(
        np.packbits(cases.labels, axis=1), axis=0, return_inverse=True, return_counts=True
    )
    expected = len(cases) - (sizes**2).sum() / len(cases)
    if expected < 10 or np.count_nonzero(np.diff(sets.ravel())) > 0.6 * expected:
        return []
    return [
        f"{cases.name}: the rows look sorted by label. In file order, as Meka takes them, a model is tested "
        "on labels that it hardly saw, so the figures are too low. Add --shuffle."
    ]
