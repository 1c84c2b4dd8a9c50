"""How the kernels are compiled and cached.

Kernels work in arrays that Python hands them, so they are compiled without Numba's reference counting, which
would cost more than the search of a small node.
"""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.extending import intrinsic, overload_method, register_jitable

from ...core.jit import compiled
from .. import java_rules

Kernel = Callable[..., Any]

signed: Kernel = numba.int64

OPTIONS: Any = {"_nrt": False, "forceinline": True, "error_model": "numpy"}
_SOURCES = [Path(java_rules.__file__), *sorted(Path(__file__).parent.glob("*.py"))]
_DIGEST = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:12]


def step(function: Kernel) -> Kernel:
    """A function that kernels call. Python can still call it, uncompiled."""
    return register_jitable(**OPTIONS)(function)


def method(function: Kernel) -> Kernel:
    """A method of a named tuple that kernels call. Only that of the class they are given is compiled."""

    @functools.wraps(function)
    def find(self: Any, *arguments: Any) -> Kernel | None:
        return vars(self.instance_class).get(function.__name__)

    register: Kernel = overload_method
    register(numba.types.BaseNamedTuple, function.__name__, jit_options=OPTIONS)(find)
    return function


def kernel(function: Kernel) -> Kernel:
    """A function that Python calls, compiled on first use and run without the interpreter lock."""
    # Numba's cache watches only the kernel's own file, but names its entries after the function.
    function.__qualname__ += f"_{_DIGEST}"
    return compiled(function, **OPTIONS)


def _trailing_zeros(typing: Any, bits: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(numba.boolean, False))

    return bits(bits), build


#: The position of a number's lowest set bit, as one instruction.
trailing_zeros: Kernel = intrinsic(_trailing_zeros)

for _rule in (java_rules.advance, java_rules.next_below, java_rules.next_bag_row):
    step(_rule)
