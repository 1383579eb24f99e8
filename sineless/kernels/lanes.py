"""Eight float32 values as one number, for the few loops that must stay in registers.

LLVM vectorises simple loops by itself, but will not keep a tile of running sums in registers.
`Lanes` is its portable vector type: one register with AVX2, two with SSE or NEON. These functions
exist only inside kernels, and check no bounds.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    if array_type.dtype != types.float32 or array_type.layout != "C":
        raise TypeError("lanes need a contiguous float32 array")
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [index])


def _shuffle(builder: Any, a: Any, b: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(ir.IntType(32), LANES), order))


def _fill(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.Constant(_VECTOR, None), value, ir.IntType(32)(0))
    return _shuffle(builder, first, first, [0] * LANES)


@intrinsic
def splat(_typing: Any, value: Any) -> Any:
    """splat(x): x in every lane."""
    return _lanes(types.float32), lambda _context, builder, _signature, args: _fill(builder, *args)


@intrinsic
def load(_typing: Any, array: Any, index: Any) -> Any:
    """load(array, i): array.flat[i : i + 8]."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        address = _address(context, builder, array, *args)
        return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return _lanes(array, types.int64), emit


@intrinsic
def load_one(_typing: Any, array: Any, index: Any) -> Any:
    """load_one(array, i): array.flat[i] in every lane."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return _fill(builder, builder.load(_address(context, builder, array, *args)))

    return _lanes(array, types.int64), emit


@intrinsic
def store(_typing: Any, array: Any, index: Any, value: Any) -> Any:
    """store(array, i, lanes): array.flat[i : i + 8] = lanes."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        address = _address(context, builder, array, args[0], args[1])
        builder.store(args[2], builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return types.void(array, types.int64, _lanes), emit


@intrinsic
def transpose(_typing: Any, rows: Any) -> Any:
    """transpose((r0, ..., r7)): the columns of the square that has these rows."""
    rounds = (
        (1, [0, 8, 2, 10, 4, 12, 6, 14], [1, 9, 3, 11, 5, 13, 7, 15]),
        (2, [0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15]),
        (4, [0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15]),
    )

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        square = [builder.extract_value(args[0], row) for row in range(LANES)]
        for apart, upper, lower in rounds:  # swap off-diagonal blocks of size 1, 2, then 4
            for row in (row for row in range(LANES) if not row & apart):
                a, b = square[row], square[row + apart]
                square[row] = _shuffle(builder, a, b, upper)
                square[row + apart] = _shuffle(builder, a, b, lower)
        return context.make_tuple(builder, rows, square)

    return rows(rows), emit


def _define(function: Any, emit: Any) -> None:
    @type_callable(function)
    def _typed(_context: Any) -> Any:
        return lambda a, b: _lanes if a == b == _lanes else None

    lower_builtin(function, _lanes, _lanes)(lambda _c, builder, _s, args: emit(builder, *args))


for _operators, _instruction in (
    ((operator.add, operator.iadd), "fadd"),
    ((operator.sub, operator.isub), "fsub"),
    ((operator.mul, operator.imul), "fmul"),
):
    for _operator in _operators:
        _define(
            _operator,
            lambda builder, a, b, name=_instruction: getattr(builder, name)(
                a, b, flags=["contract"]
            ),
        )


@intrinsic
def lesser(_typing: Any, a: Any, b: Any) -> Any:
    """lesser(a, b): the smaller in each lane."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args), *args)

    return _lanes(_lanes, _lanes), emit


@intrinsic
def where_less(_typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """where_less(a, b, then, otherwise): np.where(a < b, then, otherwise)."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", args[0], args[1]), args[2], args[3])

    return _lanes(_lanes, _lanes, _lanes, _lanes), emit


def _of_each(name: str) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        function = get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
        return builder.call(function, args)

    return _lanes(_lanes), emit


@intrinsic
def absolute(_typing: Any, a: Any) -> Any:
    """absolute(a): np.abs(a)."""
    return _of_each("fabs")


@intrinsic
def square_root(_typing: Any, a: Any) -> Any:
    """square_root(a): np.sqrt(a)."""
    return _of_each("sqrt")
