"""Compiling a function with Numba."""

from collections.abc import Callable
from typing import Any

from numba import njit, uint64

#: Numba tests each signed index for being negative. Hot loops spare it that.
unsigned: Callable[..., Any] = uint64


def compiled(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compiled on first use, cached on disk, and run without the interpreter lock."""
    try:
        return njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache folder can be written
        return njit(nogil=True, **options)(function)
