"""One resumable, parallel runner for every model and every kind of fold."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ..core.datasets import Floats
from ..core.listener import Listener
from ..core.parallel import as_finished, cores
from .folds import Batch, Fold
from .journal import Journal

#: Gives an array for each fold of a batch. A cluster gets it once, with all the data that it holds.
Work = Callable[[Batch], list[Floats]]
#: Runs the batches somewhere, yielding each one's position and result as it finishes.
Executor = Callable[[Work, Sequence[Batch]], Iterator[tuple[int, list[Floats]]]]


@dataclass(frozen=True)
class Runner:
    """Runs folds on this machine's cores, or wherever ``executor`` sends them."""

    listener: Listener
    executor: Executor = as_finished

    def run(
        self, task: str, work: Work, folds: Sequence[Fold], journal: Journal, batch_size: int = 1
    ) -> list[Floats]:
        """Each fold's result. The journal's folds are not run again, and others join it as they finish."""
        finished = journal.read()
        waiting = [fold for fold in folds if fold.number not in finished]
        if waiting:
            done = len(folds) - len(waiting)
            self.listener.progress(task, done, len(folds))
            batches = _batches(waiting, batch_size)
            for position, results in self.executor(work, batches):
                new = dict(zip((fold.number for fold in batches[position]), results, strict=True))
                journal.append(new)
                finished |= new
                done += len(new)
                self.listener.progress(task, done, len(folds))
        return [finished[fold.number] for fold in folds]


def _batches(folds: list[Fold], largest: int) -> list[Batch]:
    """Equal batches, as many as keep every core busy to the end."""
    rounds = -(-len(folds) // (largest * cores()))
    size = -(-len(folds) // (rounds * cores()))
    return [folds[start : start + size] for start in range(0, len(folds), size)]
