"""Labelled rows with their evidence, ready for any number of fits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..core.datasets import Bools, Column, Dataset, Features, Floats, Indices, Rows
from ..core.ontology import Ontology
from ..core.proteins import Protein
from ..core.state import State
from ..features.columns import AsGiven
from ..features.evidence import Evidence
from ..features.homology import Donor, relatives
from ..features.terms import TermTable
from ..models.rakel import Vote


@dataclass(frozen=True, eq=False)
class Cases:
    """Rows from ``source``. The first ``training_rows`` may be trained on; any others are a test file's.

    :ivar rows: as ``evidence`` prepared them
    :ivar queries: the same rows as they are when tested, under "", then each poorer view under its caption
    :ivar settings: the options that decided the rows and their features, and ``inputs`` each input's checksum
    :ivar proteins: the rows as they are when tested, if they are proteins
    :ivar given_folds: each row's fold, from 0, if the file says
    """

    name: str
    source: str
    ids: tuple[str, ...]
    locations: tuple[str, ...]
    labels: Bools
    evidence: Evidence
    rows: Rows
    queries: Mapping[str, Rows]
    training_rows: int
    settings: State
    inputs: Mapping[str, str]
    notes: Sequence[str] = ()
    proteins: Sequence[Protein] = ()
    ontology: Ontology | None = None
    donors: Mapping[str, Donor] = field(default_factory=dict)
    given_folds: Indices | None = None

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def vote(self) -> Vote:
        """The default rule: Meka's for tables and for the paper's features, else the more accurate one."""
        by_chances = self.evidence.learns and not self.settings.get("weighting")
        return "majority" if by_chances and self.settings.get("features") != "paper" else "any"

    @cached_property
    def groups(self) -> Indices | None:
        """A number that rows share if they must share a fold: those with one sequence, or relatives where the
        sequence is evidence. None if no two rows do."""
        if not self.evidence.learns or self.given_folds is not None:
            return None
        sequences = [protein.sequence for protein in self.proteins]
        if "sequence" in self.evidence.reads:
            groups = relatives(sequences)
        else:
            first: dict[str | int, int] = {}
            groups = np.array(
                [first.setdefault(sequence or row, row) for row, sequence in enumerate(sequences)]
            )
        return groups if len(np.unique(groups)) < len(groups) else None

    def as_terms(self) -> "Cases | None":
        """The same cases for a classifier that takes GO terms themselves, if they are evidence here."""
        if "features" not in self.settings:
            return None
        tested = self.queries[""]
        table = TermTable.of(tested if isinstance(tested, TermTable) else self.proteins, self.ontology)
        return replace(self, evidence=AsGiven(), rows=table, queries={"": table})

    def dataset(self, features: Features | Floats, labels: Bools) -> Dataset:
        return Dataset(self.name, score_columns(features, self.locations), labels, self.locations)


def named_apart(loaded: Sequence[Cases], name: str | None = None) -> list[Cases]:
    """The cases, or all under this ``name``, with a number after each name that an earlier one has."""
    names = [name or cases.name for cases in loaded]
    return [
        replace(cases, name=names[at] + (f"-{at + 1}" if names[at] in names[:at] else ""))
        for at, cases in enumerate(loaded)
    ]


def score_columns(values: Features | Floats, locations: Sequence[str]) -> Features:
    """Features as they are, or an encoder's numbers in columns named after their locations."""
    if isinstance(values, Features):
        return values
    return Features(values, tuple(Column(f"{name} score") for name in locations))
