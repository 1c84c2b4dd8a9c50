"""A data set laid out for the runner: its rows in order, their folds, and how they become features."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.checksums import sha256
from ..core.datasets import Bools, Column, Dataset, Features, Floats
from ..core.errors import InputError
from ..core.options import PROTEINS, Options
from ..core.predictions import numbered
from ..evaluation.folds import Fold, contiguous_folds, train_test_fold
from ..formats.arff import is_arff, read_arff, require_same_header
from ..formats.files import PathArg
from ..paper.benchmarks import BENCHMARKS, LEAK_SENTENCE, Benchmark, benchmark, recognize

if TYPE_CHECKING:
    from ..features.homology import Donor
    from ..features.terms import TermTable

JACKKNIFE = "jackknife"


@dataclass(eq=False)
class Problem:
    """``X`` has a row for each id: its features, or what ``encoder`` turns into them in each fold.

    :ivar settings: the options that decide the rows, folds and features
    :ivar inputs: the checksum of each input file
    :ivar terms: the rows' GO terms, if they are proteins
    """

    name: str
    ids: tuple[str, ...]
    locations: tuple[str, ...]
    X: Any
    Y: Bools
    folds: list[Fold]
    settings: dict[str, Any]
    inputs: dict[str, str]
    encoder: Any = None
    terms: "TermTable | None" = None
    benchmark: Benchmark | None = None
    notes: list[str] = field(default_factory=list)
    donors: dict[str, "Donor"] = field(default_factory=dict)

    def dataset(self, features: Features | Floats, rows: Any = slice(None)) -> Dataset:
        """Some rows with their labels. An encoder's columns are named after their locations."""
        if not isinstance(features, Features):
            features = score_columns(features, self.locations)
        return Dataset(self.name, features, self.Y[rows], self.locations)


def score_columns(values: Floats, locations: Sequence[str]) -> Features:
    return Features(values, tuple(Column(f"{name} score") for name in locations))


def input_checksums(data: PathArg, options: Options) -> dict[str, str]:
    files = {"data": data, **options.input_files()}
    return {role: sha256(path) for role, path in files.items()}


def data_name(path: PathArg) -> str:
    name = os.fsencode(Path(path).name).decode(errors="replace")
    return re.sub(r"(\.\w{1,5})?(\.(gz|xz|bz2))?$", "", name, count=1, flags=re.IGNORECASE) or "data"


def parse_numbers(value: int | str | Sequence[int], flag: str, highest: int) -> list[int]:
    """The numbers in ``6``, ``"1-50,77"`` or a list, ascending, each from 1 to ``highest``."""
    text = ",".join(map(str, value)) if isinstance(value, list | tuple | range) else str(value)
    chosen: set[int] = set()
    for part in text.split(","):
        if not (span := re.fullmatch(r"\s*(\d{1,9})\s*(?:-\s*(\d{1,9})\s*)?", part, re.ASCII)):
            raise InputError(f"{flag} takes numbers and ranges, as in 6 or 2-8,10, not {text!r}")
        first, last = int(span[1]), int(span[2] or span[1])
        if not 1 <= first <= last <= highest:
            limit = f"there are only {highest} {'labels' if flag == '-k' else 'rows'}"
            raise InputError(f"{flag} {part.strip()} is not within 1-{highest}: {limit}")
        chosen.update(range(first, last + 1))
    return sorted(chosen)


def parse_cv(value: int | str | None, default: int | str = 10) -> int | str:
    """A number of folds, or ``"jackknife"``."""
    text = str(default if value is None else value).strip().lower()
    if text != JACKKNIFE and not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) >= 2):
        raise InputError(f"--cv must be a number of folds from 2 up, or jackknife, not {text!r}")
    return text if text == JACKKNIFE else int(text)


def folds_for(rows: int, cv: int | str, source: PathArg) -> list[Fold]:
    try:
        return contiguous_folds(rows, cv if isinstance(cv, int) else rows)
    except InputError as error:
        raise InputError.at(source, None, str(error)) from None


def names_benchmark(data: PathArg) -> bool:
    """Whether DATA is the bare name of one of the paper's sets. A file of that name is ``./human``."""
    return isinstance(data, str) and data.lower() in BENCHMARKS


def holds_features(data: PathArg) -> bool:
    """Whether DATA is an ARFF file or one of the paper's, rather than proteins."""
    return names_benchmark(data) or is_arff(data)


def load_dataset(data: PathArg, options: Options) -> tuple[Dataset, PathArg]:
    """The table that DATA names, and its file."""
    options.refuse((*PROTEINS, "test_go"), "to an ARFF file, whose features are encoded already")
    if names_benchmark(data):
        return benchmark(str(data)).load(), benchmark(str(data)).arff_path()
    return read_arff(data, options.labels), data


def table_problem(data: PathArg, options: Options, default_cv: int | str = 10) -> Problem:
    """An ARFF file, or one of the paper's by name, with its rows in their own order."""
    table, path = load_dataset(data, options)
    X, Y, ids = table.features, table.labels, numbered(len(table))
    if options.test is None:
        cv = parse_cv(options.cv, default_cv)
        folds = folds_for(len(table), cv, path)
    else:
        options.refuse(["cv"], "with --test")
        test = read_arff(options.test, options.labels)
        require_same_header(table, test, path, options.test)
        X, Y, ids = X.followed_by(test.features), np.vstack([Y, test.labels]), ids + numbered(len(test))
        cv, folds = "test", train_test_fold(len(table), len(test))
    inputs = input_checksums(path, options)
    settings = {"cv": cv, "labels": list(table.locations)}
    known = recognize(inputs["data"])
    notes = [LEAK_SENTENCE] if known else []
    return Problem(
        data_name(data), ids, table.locations, X, Y, folds, settings, inputs, benchmark=known, notes=notes
    )
