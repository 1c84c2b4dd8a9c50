"""One resumable, parallel runner for every model and every kind of fold."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from ..core.datasets import Bools, Floats
from ..core.errors import MekaError, VerificationError
from ..core.estimator import Classifier
from ..core.listener import Listener
from ..core.parallel import as_finished, cores
from .folds import Fold, tested_rows
from .journal import Journal

Batch = Sequence[Fold]


@dataclass(frozen=True, eq=False)
class Work:
    """A model and its data. Calling it scores a batch of folds; a cluster gets it once."""

    model: Classifier
    X: Any
    Y: Bools

    def __call__(self, batch: Batch) -> list[Floats]:
        if self.has_shortcut(batch):
            pool = slice(batch[0].pool)
            scores = self.model.leave_one_out(self.X[pool], self.Y[pool], tested_rows(batch))  # type: ignore[attr-defined]
            return list(scores[:, np.newaxis])
        return [self._refit(fold) for fold in batch]

    def has_shortcut(self, folds: Batch) -> bool:
        return hasattr(self.model, "leave_one_out") and all(fold.leaves_one_out for fold in folds)

    def _refit(self, fold: Fold) -> Floats:
        train = fold.train
        return clone(self.model).fit(self.X[train], self.Y[train]).decision_function(self.X[fold.test])


#: Runs the batches somewhere, yielding each one's position and result as it finishes.
Executor = Callable[[Work, Sequence[Batch]], Iterator[tuple[int, list[Floats]]]]


@dataclass(frozen=True)
class Runner:
    """Runs folds on this machine's cores, or wherever ``executor`` sends them."""

    listener: Listener
    executor: Executor = as_finished

    def run(
        self, task: str, work: Work, folds: Sequence[Fold], journal: Journal | None = None
    ) -> list[Floats]:
        """Each fold's scores. The journal's folds are not run again, and others join it as they finish."""
        finished = journal.read() if journal else {}
        waiting = [fold for fold in folds if fold.number not in finished]
        if waiting:
            done = len(folds) - len(waiting)
            self.listener.progress(task, done, len(folds))
            batches = _batches(work, waiting)
            for position, scores in self.executor(work, batches):
                new = dict(zip((fold.number for fold in batches[position]), scores, strict=True))
                if journal:
                    journal.append(new)
                finished |= new
                done += len(new)
                self.listener.progress(task, done, len(folds))
        return [finished[fold.number] for fold in folds]

    def verify(
        self,
        task: str,
        judge: Work,
        folds: Sequence[Fold],
        scores: list[Floats],
        count: int,
        journal: Journal | None,
    ) -> int:
        """Run ``count`` folds again with ``judge``, fail on any difference, and return how many were run."""
        chosen = _telling_folds(judge, folds, scores, count)
        try:
            verdicts = self.run(task, judge, [folds[at] for at in chosen], journal)
        except MekaError as error:
            raise MekaError(f"while checking the fast engine: {error}") from error
        for at, verdict in zip(chosen, verdicts, strict=True):
            require_same_votes(scores[at], verdict, f"fold {folds[at].number + 1}")
        return len(chosen)


def require_same_votes(fast: Floats, meka: Floats, where: str) -> None:
    if not np.array_equal(fast, meka):
        row = int(np.flatnonzero((fast != meka).any(axis=1))[0])
        raise VerificationError(
            f"the fast engine differs from Meka in {where}, row {row + 1}: it has the votes "
            f"{fast[row].tolist()} and Meka {meka[row].tolist()}. "
            "No result was written. Use --engine meka, and report this."
        )


def _telling_folds(work: Work, folds: Sequence[Fold], scores: list[Floats], count: int) -> list[int]:
    """Folds spread over the run. Those with a mistake are preferred: their votes are closest."""
    predicted = work.model.assign(np.vstack(scores))
    wrong_rows = (predicted != work.Y[tested_rows(folds)]).any(axis=1)
    owner = np.repeat(np.arange(len(folds)), [len(fold.test) for fold in folds])
    candidates = np.unique(owner[wrong_rows])
    if len(candidates) < count:
        candidates = np.arange(len(folds))
    count = min(count, len(candidates))
    return [int(candidates[(2 * i + 1) * len(candidates) // (2 * count)]) for i in range(count)]


def _batches(work: Work, folds: list[Fold]) -> list[Batch]:
    if not work.has_shortcut(folds):
        return [[fold] for fold in folds]
    # Equal batches, as many as keep every core busy to the end.
    rounds = -(-len(folds) // (work.model.jackknife_batch * cores()))  # type: ignore[attr-defined]
    size = -(-len(folds) // (rounds * cores()))
    return [folds[start : start + size] for start in range(0, len(folds), size)]
