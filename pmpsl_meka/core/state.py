"""Checks on the plain data from which a fitted estimator is restored."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from .datasets import Floats
from .errors import InputError

#: Arrays of numbers, and values that JSON can hold, by name.
State = Mapping[str, Any]

# No fit comes near this, and products of such numbers cannot overflow.
_LARGEST_NUMBER = 1e50


def require(sound: bool | np.bool_, part: str) -> None:
    if not sound:
        raise InputError(f"the model's part {part!r} is missing or damaged")


def strings(value: object, part: str) -> tuple[str, ...]:
    items = tuple(value) if isinstance(value, list | tuple) else (None,)
    require(all(isinstance(item, str) for item in items), part)
    return cast(tuple[str, ...], items)


def mapping(state: State, part: str) -> State:
    require(isinstance(state.get(part), dict), part)
    return state[part]


def numbers(state: State, part: str, *shape: int) -> Floats:
    """The finite array ``state[part]``, of this shape, where -1 stands for any length but 0."""
    value: Any = state.get(part)
    require(isinstance(value, np.ndarray) and value.dtype.kind in "fb" and value.ndim == len(shape), part)
    require(
        all(found == size or size == -1 < 0 < found for found, size in zip(value.shape, shape, strict=True)),
        part,
    )
    checked = np.ascontiguousarray(value, dtype=float)
    require(bool((np.abs(checked) < _LARGEST_NUMBER).all()), part)
    return checked


def nest(prefix: str, state: State) -> dict[str, Any]:
    """``state`` as one part of a larger state."""
    return {f"{prefix}.{name}": value for name, value in state.items()}


def part_of(prefix: str, state: State) -> dict[str, Any]:
    """What :func:`nest` put under ``prefix``."""
    return {name.partition(".")[2]: value for name, value in state.items() if name.startswith(f"{prefix}.")}
