"""Work on threads that Ctrl-C does not have to wait for.

Java and the compiled kernels release the interpreter lock, so threads use every core. The standard pools join
their threads at exit, which would keep an interrupted program alive until the running fits end.
"""

import os
import queue
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from .errors import InputError

_cores: ContextVar[int | None] = ContextVar("cores", default=None)
_cancelled: ContextVar[tuple[threading.Event, ...]] = ContextVar("cancelled", default=())


def cores() -> int:
    """The cores that the caller may use: all of them, or its share of those of an enclosing call."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return _cores.get() or usable or 1


@contextmanager
def limit_cores(jobs: int | None) -> Iterator[None]:
    """Use ``jobs`` cores inside this block; None changes nothing."""
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    token = _cores.set(jobs or cores())
    try:
        yield
    finally:
        _cores.reset(token)


def stop_if_cancelled() -> None:
    """End the calling thread's work if nobody waits for it any more. Long loops call this between steps."""
    if any(event.is_set() for event in _cancelled.get()):
        raise CancelledError


def as_finished[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item]
) -> Generator[tuple[int, Result]]:
    """Yield each item's position and result as it finishes. The first error stops the rest."""
    threads = min(cores(), len(items))
    share = cores() // max(threads, 1)
    events = (*_cancelled.get(), threading.Event())
    positions = iter(range(len(items)))
    finished: queue.SimpleQueue[tuple[int, Any, BaseException | None]] = queue.SimpleQueue()

    def serve() -> None:
        _cores.set(share)
        _cancelled.set(events)
        for position in positions:
            try:
                stop_if_cancelled()
                finished.put((position, work(items[position]), None))
            except BaseException as error:
                finished.put((position, None, error))
                return

    workers = [threading.Thread(target=serve, daemon=True) for _ in range(threads)]
    try:
        for worker in workers:
            worker.start()
        for _ in items:
            position, result, error = _wait_for(finished)
            if error is not None:
                raise error
            yield position, result
        for worker in workers:
            worker.join()  # none may still be freeing Java objects when Python exits
    finally:
        events[-1].set()


def parallel_map[Item, Result](work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The results of ``work`` on all cores, in the order of ``items``."""
    results = dict(as_finished(work, items))
    return [results[position] for position in range(len(items))]


def _wait_for[Item](finished: queue.SimpleQueue[Item]) -> Item:
    # A wait with no end misses a signal that the system gave to another thread, and every one on Windows.
    while True:
        try:
            return finished.get(timeout=0.1)
        except queue.Empty:
            continue
