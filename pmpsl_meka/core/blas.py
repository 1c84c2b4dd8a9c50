"""Keeping BLAS to one thread while small models are fitted."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_lock = threading.Lock()
_limit = ExitStack()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """On short vectors BLAS's threads mostly wait for each other, at many times the cost of the work.

    The limit holds for the whole process, so of several threads the first sets it and the last lifts it.
    """
    global _users
    # Only loaded libraries can be limited, and SciPy has a BLAS of its own.
    import scipy.linalg  # noqa: F401
    from threadpoolctl import threadpool_limits

    with _lock:
        if not _users:
            _limit.enter_context(threadpool_limits(1, "blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
