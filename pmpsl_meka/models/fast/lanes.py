"""Eight 32-bit floats that a kernel handles as one value, so that each operation is one vector instruction.

Numba vectorizes only long, simple loops, and a node's are short. The operations here are LLVM's own, which
it compiles for whatever processor it runs on. A plain number among their operands stands for eight of it.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, overload, register_model

from .compiling import OPTIONS, Kernel

#: For annotations: Python has no such values.
Lanes = Any
LANES = 8

_INT = ir.IntType(32)
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(_INT, LANES)
_MANTISSA_BITS, _ONE = 23, 0x3F800000


class _LanesType(types.Type):
    """Numba's type for them."""


_LANES = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _pick(builder: Any, lanes: Any, *positions: int) -> Any:
    """The lanes at these positions. Position 8 holds 0."""
    return builder.shuffle_vector(lanes, _FLOATS(0), _INTS(list(positions)))


def _spread(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if kind == _LANES:
        return value
    first = builder.insert_element(_FLOATS(0), context.cast(builder, value, kind, types.float32), _INT(0))
    return _pick(builder, first, *[0] * LANES)


def _operation(signature: Any, build: Callable[..., Any]) -> Any:
    """What ``intrinsic`` needs, from a function of LLVM's builder and the operands as vectors."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(signature.args, values, strict=True)
        return build(builder, *(_spread(context, builder, *pair) for pair in pairs))

    return signature, lower


def _address(context: Any, builder: Any, array: Any, value: Any, start: Any) -> Any:
    first = builder.gep(context.make_array(array)(context, builder, value).data, [start])
    return builder.bitcast(first, (_FLOATS if array.dtype == types.float32 else _INTS).as_pointer())


def _load(typing: Any, array: Any, start: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        found = builder.load(_address(context, builder, array, *values), align=4)
        return found if found.type == _FLOATS else builder.sitofp(found, _FLOATS)

    return _LANES(array, types.intp), lower


def _store(typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        stored = _spread(context, builder, lanes, values[2])
        stored = stored if array.dtype == types.float32 else builder.fptosi(stored, _INTS)
        builder.store(stored, _address(context, builder, array, *values[:2]), align=4)

    return types.none(array, types.intp, lanes), lower


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _least(builder: Any, lanes: Any) -> Any:
    for distance in (4, 2, 1):
        lanes = _lesser(builder, lanes, _pick(builder, lanes, *(lane ^ distance for lane in range(LANES))))
    return lanes


def _running_sums(builder: Any, lanes: Any) -> Any:
    for positions in ((8, 0, 1, 2, 8, 4, 5, 6), (8, 8, 0, 1, 8, 8, 4, 5), (8, 8, 8, 8, 3, 3, 3, 3)):
        lanes = builder.fadd(lanes, _pick(builder, lanes, *positions))
    return lanes


def _multiply_add(builder: Any, *operands: Any) -> Any:
    kind = ir.FunctionType(_FLOATS, [_FLOATS] * 3)
    return builder.call(get_or_insert_function(builder.module, kind, "llvm.fmuladd.v8f32"), operands)


def _exponent(builder: Any, lanes: Any) -> Any:
    return builder.sitofp(builder.lshr(builder.bitcast(lanes, _INTS), _INTS(_MANTISSA_BITS)), _FLOATS)


def _mantissa(builder: Any, lanes: Any) -> Any:
    fraction = builder.and_(builder.bitcast(lanes, _INTS), _INTS(2**_MANTISSA_BITS - 1))
    return builder.bitcast(builder.or_(fraction, _INTS(_ONE)), _FLOATS)


def _bits_below(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(LANES))
    return builder.zext(bits, ir.IntType(64))


def _if_below(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


#: ``load(array, start)`` and ``store(array, start, lanes)``, for flat arrays of float32 or int32.
load: Kernel = intrinsic(_load)
store: Kernel = intrinsic(_store)
spread: Kernel = intrinsic(lambda _, a: _operation(_LANES(a), lambda builder, lanes: lanes))
lesser: Kernel = intrinsic(lambda _, a, b: _operation(_LANES(a, b), _lesser))
first_lane: Kernel = intrinsic(
    lambda _, a: _operation(types.float32(a), lambda b, x: b.extract_element(x, _INT(0)))
)
#: The least lane, or the last, in all lanes.
least: Kernel = intrinsic(lambda _, a: _operation(_LANES(a), _least))
last: Kernel = intrinsic(lambda _, a: _operation(_LANES(a), lambda b, lanes: _pick(b, lanes, *[7] * LANES)))
running_sums: Kernel = intrinsic(lambda _, a: _operation(_LANES(a), _running_sums))
multiply_add: Kernel = intrinsic(lambda _, a, b, c: _operation(_LANES(a, b, c), _multiply_add))
#: A positive float is its ``mantissa``, from 1 up to 2, times 2 to the power of its ``exponent`` less 127.
exponent: Kernel = intrinsic(lambda _, a: _operation(_LANES(a), _exponent))
mantissa: Kernel = intrinsic(lambda _, a: _operation(_LANES(a), _mantissa))
#: A whole number with a bit for each lane in which a < b.
bits_below: Kernel = intrinsic(lambda _, a, b: _operation(types.int64(a, b), _bits_below))
#: In each lane, c if a < b, and otherwise d.
if_below: Kernel = intrinsic(lambda _, a, b, c, d: _operation(_LANES(a, b, c, d), _if_below))


def _define(symbol: Callable[..., Any], instruction: Callable[..., Any]) -> None:
    run: Kernel = intrinsic(lambda _, a, b: _operation(_LANES(a, b), instruction))
    overload(symbol, jit_options=OPTIONS)(lambda a, b: (lambda a, b: run(a, b)) if _LANES in (a, b) else None)


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
