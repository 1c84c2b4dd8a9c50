"""Several kinds of evidence as one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple, Protocol, Self, cast

import numpy as np
from sklearn.base import clone

from ..core.datasets import Bools, Floats, Indices, Rows, as_labels
from ..core.errors import InputError
from ..core.state import State, nest, part_of, require
from .evidence import Context, Evidence, Reasons, Remark
from .stacking import Families, Stack, Stacked

#: For each part, its own case of a row, or None where it has nothing to go on.
Case = tuple[str | None, ...]


class CrossFitted(Protocol):
    def cross_fitted_chances(self, X: object, y: object, folds: Indices | None = None) -> Floats: ...


@dataclass(frozen=True, eq=False)
class CombinedRows:
    """What each part prepared. ``used`` marks the parts that count."""

    parts: tuple[Rows, ...]
    used: tuple[bool, ...]
    families: Families

    def __len__(self) -> int:
        return len(self.families)

    def __getitem__(self, rows: Indices | slice, /) -> Self:
        return replace(self, parts=tuple(part[rows] for part in self.parts), families=self.families[rows])


class Opinion(NamedTuple):
    """One part's chances, and its case of each row."""

    chances: Floats
    cases: list[str | None]

    def of(self, rows: list[int]) -> "Opinion":
        return Opinion(self.chances[rows], [self.cases[row] for row in rows])


@dataclass(eq=False, repr=False)
class Combined(Stacked):
    """Weighs the chances of its ``parts``, in one way for each mix of evidence that a protein may have.

    Each way is learned from all training proteins that have that evidence, with the rest of theirs hidden.

    :param parts: kinds of evidence that have ``cross_fitted_chances``
    :param seed: decides the folds in which the parts' chances are held out
    """

    parts: tuple[Evidence, ...] = ()
    seed: int = 0

    @property
    def reads(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(dict.fromkeys(field for part in self.parts for field in part.reads))

    def prepare(self, X: object, context: Context | None = None) -> CombinedRows:
        if isinstance(X, CombinedRows):
            return X
        proteins = list(cast(list[object], X))
        parts = tuple(part.prepare(proteins, context) for part in self.parts)
        families = Families.of([getattr(protein, "sequence", "") for protein in proteins])
        return CombinedRows(parts, (True,) * len(parts), families)

    def views(self, rows: Rows) -> dict[str, Rows]:
        whole, views = self.prepare(rows), dict[str, Rows]()
        for n, part in enumerate(self.parts):
            for caption, view in part.views(whole.parts[n]).items():
                views[caption] = replace(whole, parts=(*whole.parts[:n], view, *whole.parts[n + 1 :]))
            used = tuple(other is part for other in self.parts)
            views[f"{_NAMES.get(part.reads[0], part.reads[0])} alone"] = replace(whole, used=used)
        return views

    def held_out(self, X: object, y: object, folds: Indices | None = None) -> list[list[Opinion]]:
        """Fit the parts. Return each one's held-out opinions of the rows, as given and in its views."""
        if not self.parts or not all(hasattr(part, "cross_fitted_chances") for part in self.parts):
            raise InputError("only kinds of evidence that give cross-fitted chances can be combined")
        rows = self.prepare(X)
        labels = as_labels(y, len(rows))
        folds = rows.families.folds(self.seed) if folds is None else folds

        def opinions(part: Evidence, table: Rows) -> Iterator[Opinion]:
            yield Opinion(
                cast(CrossFitted, part).cross_fitted_chances(table, labels, folds), _cases(part, table)
            )
            for view in part.views(table).values():
                if any(case is not None for case in _cases(part, view)):
                    chances = cast(CrossFitted, clone(part)).cross_fitted_chances(view, labels, folds)
                    yield Opinion(chances, _cases(part, view))

        return [list(opinions(part, table)) for part, table in zip(self.parts, rows.parts, strict=True)]

    def weigh(self, opinions: list[list[Opinion]], labels: Bools) -> Floats:
        """Learn how far to trust each part in each case, and return each row's chance of each set."""
        set_of_row = self._learn_sets(labels)
        silence = Opinion(np.zeros(labels.shape), [None] * len(labels))
        found: dict[Case, list[tuple[Indices, list[Floats]]]] = {}
        for mix in product(*([*held, silence] for held in opinions)):
            for case, rows, chances in _by_case(mix):
                seen = [row for earlier, _ in found.get(case, []) for row in earlier]
                new = ~np.isin(rows, seen)
                found.setdefault(case, []).append((rows[new], [source[new] for source in chances]))
        self.stacks_ = {}
        for case, pieces in found.items():
            chances = [np.vstack(source) for source in zip(*(piece for _, piece in pieces), strict=True)]
            rows = np.concatenate([rows for rows, _ in pieces])
            self.stacks_[case] = Stack.fit(chances, self.sets_, set_of_row[rows])
        return self._stacked([held[0] for held in opinions])

    def supported(self, X: object) -> Bools:
        rows = self.prepare(X)
        supported = np.zeros((len(rows), self.sets_.shape[1]), bool)
        for part, table, used in zip(self.parts, rows.parts, rows.used, strict=True):
            if used:
                own = part.supported(table)
                heard = np.array([case is not None for case in _cases(part, table)], bool)
                supported |= heard[:, np.newaxis] & (True if own is None else own)
        return supported

    def explain(self, X: object, called: Bools) -> Reasons:
        """The reasons of the parts without which a location would be less likely, or else of all parts."""
        rows = self.prepare(X)
        opinions = self._opinions(rows)
        chances = self._stacked(opinions) @ self.sets_
        moved: Reasons = [{label: [] for label in np.flatnonzero(row).tolist()} for row in called]
        spare: Reasons = [{} for _ in called]
        for n, part in enumerate(self.parts):
            if not rows.used[n]:
                continue
            silent = opinions[n]._replace(cases=[None] * len(rows))
            helped = chances > self._stacked([*opinions[:n], silent, *opinions[n + 1 :]]) @ self.sets_
            for row, reasons in enumerate(part.explain(rows.parts[n], called)):
                for label, words in reasons.items():
                    (moved if helped[row, label] else spare)[row].setdefault(label, []).extend(words)
        return [
            {label: words or others.get(label, []) for label, words in reasons.items()}
            for reasons, others in zip(moved, spare, strict=True)
        ]

    def remarks(self, X: object) -> list[Remark]:
        rows = self.prepare(X)
        each = [
            p.remarks(table) for p, table, used in zip(self.parts, rows.parts, rows.used, strict=True) if used
        ]
        return [_joined(remarks) for remarks in zip(*each, strict=True)]

    def to_state(self) -> State:
        self.require_fitted()
        state = {**self._sets_state(), "cases": [list(case) for case in self.stacks_]}
        for n, stack in enumerate(self.stacks_.values()):
            state |= nest(f"stack{n}", stack._asdict())
        for n, part in enumerate(self.parts):
            state |= nest(f"part{n}", part.to_state())
        return state

    def restore(self, state: State, labels: int) -> Self:
        self._restore_sets(state, labels)
        cases = state.get("cases")
        require(isinstance(cases, list), "cases")
        self.stacks_ = {}
        for n, case in enumerate(cast(list[Case], cases)):
            sound = isinstance(case, list) and all(isinstance(name, str | None) for name in case)
            require(sound and len(case) == len(self.parts), "cases")
            sources = len(case) - case.count(None)
            self.stacks_[tuple(case)] = Stack.from_state(part_of(f"stack{n}", state), sources, self.sets_)
        for n, part in enumerate(self.parts):
            part.restore(part_of(f"part{n}", state), labels)
        return self

    def _learn(self, X: object, y: object, folds: Indices | None) -> Floats:
        rows = self.prepare(X)
        return self.weigh(self.held_out(rows, y, folds), as_labels(y, len(rows)))

    def _set_chances(self, X: object) -> Floats:
        return self._stacked(self._opinions(self.prepare(X)))

    def _opinions(self, rows: CombinedRows) -> list[Opinion]:
        self.require_fitted()
        return [
            Opinion(cast(Floats, part.probabilities(table)), _cases(part, table))
            if used
            else Opinion(np.empty(0), [None] * len(rows))
            for part, table, used in zip(self.parts, rows.parts, rows.used, strict=True)
        ]

    def _stacked(self, opinions: list[Opinion]) -> Floats:
        set_chances = np.zeros((len(opinions[0].cases), len(self.sets_)))
        for case, rows, chances in _by_case(opinions):
            stack = self.stacks_.get(case) or Stack.start(len(chances), self.sets_)
            set_chances[rows] = stack.set_chances(chances, self.sets_)
        return set_chances


_NAMES = {"annotations": "GO terms"}


def _cases(part: Evidence, rows: Rows) -> list[str | None]:
    return [None if remark.excuse else remark.case for remark in part.remarks(rows)]


def _by_case(opinions: "list[Opinion] | tuple[Opinion, ...]") -> Iterator[tuple[Case, Indices, list[Floats]]]:
    """Each case in which some part speaks, its rows, and the chances that those parts give them."""
    members: dict[Case, list[int]] = {}
    for row, case in enumerate(zip(*(opinion.cases for opinion in opinions), strict=True)):
        members.setdefault(case, []).append(row)
    for case, rows in members.items():
        heard = [
            opinion.chances[rows] for opinion, own in zip(opinions, case, strict=True) if own is not None
        ]
        if heard:
            yield case, np.array(rows), heard


def _joined(remarks: tuple[Remark, ...]) -> Remark:
    if heard := [remark for remark in remarks if not remark.excuse]:
        return Remark(" and ".join(r.evidence for r in heard), "; ".join(r.case for r in heard if r.case))
    return Remark(excuse="; ".join(remark.excuse for remark in remarks))
