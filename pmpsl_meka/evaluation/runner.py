"""One resumable, parallel runner for every model and every kind of fold."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from ..core.datasets import Floats
from ..core.listener import Listener
from ..core.parallel import as_finished, cores
from .folds import Batch, Fold
from .journal import Journal

#: Gives an array for each fold of the batch with this number. A cluster gets it once, with all its data.
Work = Callable[[int], list[Floats]]
#: Runs the numbered batches somewhere, yielding each one's position and result as it finishes.
Executor = Callable[[Work, Sequence[int]], Generator[tuple[int, list[Floats]]]]


class Job(NamedTuple):
    """``score`` gives an array for each fold of a batch, which holds at most ``batch_size``."""

    task: str
    score: Callable[[Batch], list[Floats]]
    folds: Sequence[Fold]
    journal: Journal
    batch_size: int = 1


@dataclass(frozen=True)
class _Queue:
    jobs: Sequence[Job]
    batches: Sequence[tuple[int, Batch]]

    def __call__(self, number: int) -> list[Floats]:
        job, batch = self.batches[number]
        return self.jobs[job].score(batch)


@dataclass(frozen=True)
class Runner:
    """Runs folds on this machine's cores, or wherever ``executor`` sends them."""

    listener: Listener
    executor: Executor = as_finished

    def run(self, job: Job) -> list[Floats]:
        (results,) = self.run_together([job])
        return results

    def run_together(self, jobs: Sequence[Job]) -> Generator[list[Floats]]:
        """Each job's results in turn, while the folds of later jobs take the cores that it leaves idle.

        A journal's folds are not run again, and others join it as they finish.
        """
        finished = [job.journal.read() for job in jobs]
        waiting = [
            [fold for fold in job.folds if fold.number not in done]
            for job, done in zip(jobs, finished, strict=True)
        ]
        left = list(map(len, waiting))
        batches = [
            (at, batch)
            for at, job in enumerate(jobs)
            if left[at]
            for batch in _batches(waiting[at], job.batch_size)
        ]
        with closing(self.executor(_Queue(jobs, batches), range(len(batches)))) as arriving:
            for current, job in enumerate(jobs):
                if waiting[current]:
                    self.listener.progress(job.task, len(job.folds) - left[current], len(job.folds))
                while left[current]:
                    position, results = next(arriving)
                    at, batch = batches[position]
                    new = dict(zip((fold.number for fold in batch), results, strict=True))
                    jobs[at].journal.append(new)
                    finished[at] |= new
                    left[at] -= len(new)
                    if at == current:
                        self.listener.progress(job.task, len(job.folds) - left[at], len(job.folds))
                if batches and not any(left):
                    next(arriving, None)  # lets the executor wait for its threads
                yield [finished[current][fold.number] for fold in job.folds]


def _batches(folds: list[Fold], largest: int) -> list[Batch]:
    """Equal batches, as many as keep every core busy to the end."""
    rounds = -(-len(folds) // (largest * cores()))
    size = -(-len(folds) // (rounds * cores()))
    return [folds[start : start + size] for start in range(0, len(folds), size)]
