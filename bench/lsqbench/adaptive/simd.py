"""Short vectors of float64 for Numba.

The compiler vectorises a sum only if it may reorder it, which would undo compensated arithmetic. These
vectors keep the order. LLVM maps them to whatever registers the CPU has.
"""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

DOUBLE, INDEX = ir.DoubleType(), ir.IntType(32)
# The numbers that one register holds, on the CPU that Numba compiles for.
REGISTER = 8 if "+avx512f" in (get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES) else 4


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(f"Vector{lanes}")


register_model(Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, ir.VectorType(DOUBLE, kind.lanes)))


def _arithmetic(operation: Callable[..., Any], instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: a if isinstance(a, Vector) and a == b else None)
    lower_builtin(operation, Vector, Vector)(lambda _, builder, __, values: getattr(builder, instruction)(*values))


_arithmetic(operator.add, "fadd")
_arithmetic(operator.sub, "fsub")
_arithmetic(operator.mul, "fmul")


def _operation(result: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Makes a three-argument function that writes LLVM instructions callable from Numba."""

    def decorate(write: Callable[..., Any]) -> Any:
        def typed(_: Any, a: Any, b: Any, c: Any) -> Any:
            kind = result(a, b, c)
            return kind and (
                kind(a, b, c),
                lambda context, builder, call, values: write(context, builder, call, *values),
            )

        typed.__name__, typed.__doc__ = write.__name__, write.__doc__
        return intrinsic(prefer_literal=True)(typed)

    return decorate


def _of_lanes(*kinds: Any) -> Vector | None:
    return Vector(kinds[-1].literal_value) if isinstance(kinds[-1], types.IntegerLiteral) else None


def _address(context: Any, builder: Any, call: Any, array: Any, index: Any) -> Any:
    kind, index_kinds = call.args[:2]
    fields = context.data_model_manager[kind]
    # Straight from the array's fields: Numba's own way copies them all, and doubles the code to compile.
    address = builder.bitcast(fields.get(builder, array, "data"), cgutils.voidptr_t)
    for axis, index_kind in enumerate(index_kinds):
        number = context.cast(builder, builder.extract_value(index, axis), index_kind, types.intp)
        is_unit = kind.layout == "C" and axis == kind.ndim - 1
        size = context.get_abi_sizeof(context.get_data_type(kind.dtype))
        stride = number.type(size) if is_unit else builder.extract_value(fields.get(builder, array, "strides"), axis)
        address = builder.gep(address, [builder.mul(number, stride)])
    return builder.bitcast(address, DOUBLE.as_pointer())


def _assembled(builder: Any, scalars: list[Any]) -> Any:
    vector = ir.Constant(ir.VectorType(DOUBLE, len(scalars)), None)
    for lane, scalar in enumerate(scalars):
        vector = builder.insert_element(vector, scalar, INDEX(lane))
    return vector


def _shuffled(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(INDEX, len(lanes)), lanes))


@_operation(_of_lanes)
def load(context: Any, builder: Any, call: Any, array: Any, index: Any, _lanes: Any) -> Any:
    """Adjacent numbers, from array[index] on."""
    pointer = context.get_value_type(call.return_type).as_pointer()
    return builder.load(builder.bitcast(_address(context, builder, call, array, index), pointer), align=1)


@_operation(lambda *kinds: _of_lanes(*kinds) and Vector(4))
def spaced(context: Any, builder: Any, call: Any, array: Any, index: Any, _step: Any) -> Any:
    """Four numbers that lie `step` apart, from array[index] on. The step is at most 3."""
    step, address = call.args[2].literal_value, _address(context, builder, call, array, index)
    first_four, last_four = (
        builder.load(builder.bitcast(builder.gep(address, [INDEX(at)]), ir.VectorType(DOUBLE, 4).as_pointer()), align=1)
        for at in (0, 3 * step - 3)
    )
    return builder.shuffle_vector(first_four, last_four, ir.Constant(ir.VectorType(INDEX, 4), [0, step, 7 - step, 7]))


@_operation(lambda *_: types.none)
def store(context: Any, builder: Any, call: Any, array: Any, index: Any, vector: Any) -> Any:
    address = _address(context, builder, call, array, index)
    builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=1)
    return context.get_dummy_value()


@_operation(lambda *_: types.none)
def prefetch(context: Any, builder: Any, call: Any, array: Any, index: Any, offset: Any) -> Any:
    """Starts to fetch the memory `offset` bytes past array[index]. Any address is safe."""
    address = builder.bitcast(_address(context, builder, call, array, index), cgutils.voidptr_t)
    signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, INDEX, INDEX, INDEX])
    function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    builder.call(function, [builder.gep(address, [offset]), INDEX(0), INDEX(2), INDEX(1)])
    return context.get_dummy_value()


@intrinsic  # type: ignore[untyped-decorator]
def vector(_: Any, parts: Any) -> Any:
    """A vector of the floats in a tuple, or of the lanes of the vectors in it."""
    lanes = getattr(parts[0], "lanes", 0)

    def write(context: Any, builder: Any, call: Any, values: Any) -> Any:
        found = cgutils.unpack_tuple(builder, values[0])
        return _assembled(builder, [builder.extract_element(v, INDEX(k)) for v in found for k in range(lanes)] or found)

    return Vector(len(parts) * (lanes or 1))(parts), write


@intrinsic  # type: ignore[untyped-decorator]
def total(_: Any, kind: Any) -> Any:
    """The sum of a vector's lanes."""

    def write(context: Any, builder: Any, call: Any, values: Any) -> Any:
        terms = [builder.extract_element(values[0], INDEX(lane)) for lane in range(kind.lanes)]
        while len(terms) > 1:
            terms = [builder.fadd(a, b) for a, b in zip(terms[::2], terms[1::2], strict=True)]
        return terms[0]

    return types.float64(kind), write


@_operation(_of_lanes)
def repeated(context: Any, builder: Any, call: Any, array: Any, index: Any, _lanes: Any) -> Any:
    """The numbers from array[index] on, each four times: a a a a b b b b ..."""
    address = _address(context, builder, call, array, index)
    scalars = [builder.load(builder.gep(address, [INDEX(i)])) for i in range(call.return_type.lanes // 4)]
    return _assembled(builder, [scalar for scalar in scalars for _ in range(4)])


@_operation(lambda *kinds: _of_lanes(*kinds) and Vector(REGISTER))
def spread(context: Any, builder: Any, call: Any, array: Any, index: Any, _lane: Any) -> Any:
    """A register's worth from array[index] on, where one of each four stands for all: b b b b f f f f."""
    address, lane = _address(context, builder, call, array, index), call.args[2].literal_value
    if REGISTER == 4:  # one number can be loaded straight into every lane
        return _assembled(builder, [builder.load(builder.gep(address, [INDEX(lane)]))] * 4)
    numbers = builder.load(builder.bitcast(address, ir.VectorType(DOUBLE, REGISTER).as_pointer()), align=1)
    return _shuffled(builder, numbers, [(k & ~3) + lane for k in range(REGISTER)])


@intrinsic  # type: ignore[untyped-decorator]
def folded(_: Any, kind: Any) -> Any:
    """The sum of a vector's groups of four lanes."""

    def write(context: Any, builder: Any, call: Any, values: Any) -> Any:
        return reduce(
            builder.fadd, [_shuffled(builder, values[0], [*range(k, k + 4)]) for k in range(0, kind.lanes, 4)]
        )

    return Vector(4)(kind), write


@intrinsic  # type: ignore[untyped-decorator]
def transposed(_: Any, kind: Any) -> Any:
    """Sixteen lanes, taken as a 4 × 4 matrix."""
    order = [4 * j + i for i in range(4) for j in range(4)]
    return kind(kind), lambda context, builder, call, values: _shuffled(builder, values[0], order)


@_operation(_of_lanes)
def tiled(context: Any, builder: Any, call: Any, array: Any, index: Any, _lanes: Any) -> Any:
    """Four numbers from array[index] on, over and over: a b c d a b c d ..."""
    pointer = builder.bitcast(_address(context, builder, call, array, index), ir.VectorType(DOUBLE, 4).as_pointer())
    four, lanes = builder.load(pointer, align=1), call.return_type.lanes
    return _shuffled(builder, four, [0, 1, 2, 3] * (lanes // 4))


@_operation(lambda a, b, c: a)
def fma(context: Any, builder: Any, call: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c, rounded once, as double-double needs. Slow on a CPU that cannot do it. Takes floats or vectors."""
    return _fused("fma", builder, a, b, c)


@_operation(lambda a, b, c: a)
def muladd(context: Any, builder: Any, call: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c in whichever way is quickest on this CPU. Takes floats or vectors."""
    return _fused("fmuladd", builder, a, b, c)


def _fused(name: str, builder: Any, a: Any, b: Any, c: Any) -> Any:
    kind = f"v{a.type.count}f64" if isinstance(a.type, ir.VectorType) else "f64"
    function = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(a.type, [a.type] * 3), f"llvm.{name}.{kind}"
    )
    return builder.call(function, [a, b, c])


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def filled(_: Any, scalar: Any, lanes: Any) -> Any:
    """A vector with this float in every lane."""

    def write(context: Any, builder: Any, call: Any, values: Any) -> Any:
        return _shuffled(builder, _assembled(builder, [values[0]]), [0] * lanes.literal_value)

    kind = _of_lanes(lanes)
    return kind and (kind(types.float64, lanes), write)


@_operation(lambda array, _, shape: types.Array(types.float64, len(shape), "C"))
def part(context: Any, builder: Any, call: Any, array: Any, start: Any, shape: Any) -> Any:
    """array[start:] in a shape of its own. Slicing and reshaping do the same, but take a second to compile."""
    whole, found = (
        context.make_array(call.args[0])(context, builder, array),
        context.make_array(call.return_type)(context, builder),
    )
    sizes = [
        context.cast(builder, n, kind, types.intp)
        for n, kind in zip(cgutils.unpack_tuple(builder, shape), call.args[2], strict=True)
    ]
    strides = [whole.itemsize]
    for size in sizes[:0:-1]:
        strides.insert(0, builder.mul(strides[0], size))
    data = builder.gep(whole.data, [context.cast(builder, start, call.args[1], types.intp)])
    context.populate_array(
        found, data=data, shape=sizes, strides=strides, itemsize=whole.itemsize, meminfo=whole.meminfo
    )
    return impl_ret_borrowed(context, builder, call.return_type, found._getvalue())
