"""Sending the runner's folds to a Dask cluster, which does all of the scheduling."""

import logging
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager

from ..core.datasets import Floats
from ..core.errors import ServiceError, SetupError
from ..core.parallel import limit_cores
from .runner import Executor, Work


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    """An executor on the scheduler at ``address``. Each worker process starts one JVM, on its first fold."""
    try:
        from dask import delayed
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise SetupError("--scheduler needs Dask: install this package with its `cluster` extra") from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ServiceError(f"no Dask scheduler answers at {address}: {error}") from error

    def execute(work: Work, batches: Sequence[int]) -> Generator[tuple[int, list[Floats]]]:
        # As a task's result, the data can be made again if its worker dies; scattered data could not.
        shared = client.compute(delayed(_same)(work))
        futures = client.map(_run_batch, batches, work=shared, pure=False)
        positions = {future.key: position for position, future in enumerate(futures)}
        try:
            for future in as_completed(futures, loop=client.loop):
                yield positions[future.key], future.result()
        except (KilledWorker, OSError, CancelledError) as error:
            raise ServiceError(
                f"the cluster at {address} failed: {error}. Run the command again to resume."
            ) from error

    with client:
        yield execute


def _same(work: Work) -> Work:
    return work


def _run_batch(batch: int, work: Work) -> list[Floats]:
    with limit_cores(1):  # Dask counts one core for each task
        return work(batch)
