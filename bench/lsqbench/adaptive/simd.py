"""Short vectors of float64 for Numba.

The compiler vectorises a sum only if it may reorder it, which would undo compensated arithmetic. These
vectors keep the order. LLVM maps them to whatever registers the CPU has.
"""

import inspect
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


def _arithmetic(function: Callable[..., Any], instruction: str) -> None:
    type_callable(function)(lambda _: lambda a, b: a if isinstance(a, Vector) and a == b else None)
    lower_builtin(function, Vector, Vector)(lambda _, builder, __, values: getattr(builder, instruction)(*values))


_arithmetic(operator.add, "fadd")
_arithmetic(operator.sub, "fsub")
_arithmetic(operator.mul, "fmul")


def operation(result: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Makes a function that writes LLVM instructions callable from Numba. `result` gives its type from theirs."""

    def decorate(write: Callable[..., Any]) -> Any:
        def typed(_: Any, *kinds: Any) -> Any:
            kind = result(*kinds)
            return None if kind is None else (kind(*kinds), lambda *state: write(*state[:3], *state[3]))

        # Numba reads the signature, which must be `write`'s without the builder and the call.
        signature = inspect.signature(write)
        context, _, _, *arguments = signature.parameters.values()
        typed.__signature__ = signature.replace(parameters=[context, *arguments])  # type: ignore[attr-defined]
        typed.__name__, typed.__doc__ = write.__name__, write.__doc__
        return intrinsic(prefer_literal=True)(typed)

    return decorate


def _of_lanes(*kinds: Any) -> Vector | None:
    return Vector(kinds[-1].literal_value) if isinstance(kinds[-1], types.IntegerLiteral) else None


def address_of(context: Any, builder: Any, call: Any, array: Any, index: Any) -> Any:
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


def assembled(builder: Any, scalars: list[Any]) -> Any:
    vector = ir.Constant(ir.VectorType(scalars[0].type, len(scalars)), None)
    for lane, scalar in enumerate(scalars):
        vector = builder.insert_element(vector, scalar, INDEX(lane))
    return vector


def shuffled(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(INDEX, len(lanes)), lanes))


def loaded(builder: Any, address: Any, lanes: int) -> Any:
    return builder.load(builder.bitcast(address, ir.VectorType(DOUBLE, lanes).as_pointer()), align=1)


def summed(builder: Any, vector: Any) -> Any:
    while half := vector.type.count // 2:
        vector = builder.fadd(*(shuffled(builder, vector, [*range(k, k + half)]) for k in (0, half)))
    return builder.extract_element(vector, INDEX(0))


@operation(_of_lanes)
def load(context: Any, builder: Any, call: Any, array: Any, index: Any, _lanes: Any) -> Any:
    """Adjacent numbers, from array[index] on."""
    return loaded(builder, address_of(context, builder, call, array, index), call.return_type.lanes)


@operation(lambda *_: types.none)
def store(context: Any, builder: Any, call: Any, array: Any, index: Any, vector: Any) -> Any:
    address = address_of(context, builder, call, array, index)
    builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=1)
    return context.get_dummy_value()


@operation(lambda *_: types.none)
def prefetch(context: Any, builder: Any, call: Any, array: Any, index: Any, offset: Any) -> Any:
    """Starts to fetch the memory `offset` bytes past array[index]. Any address is safe."""
    address = builder.bitcast(address_of(context, builder, call, array, index), cgutils.voidptr_t)
    signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, INDEX, INDEX, INDEX])
    function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    builder.call(function, [builder.gep(address, [offset]), INDEX(0), INDEX(2), INDEX(1)])
    return context.get_dummy_value()


@operation(lambda parts: Vector(len(parts) * getattr(parts[0], "lanes", 1)))
def vector(context: Any, builder: Any, call: Any, parts: Any) -> Any:
    """A vector of the floats in a tuple, or of the lanes of the vectors in it."""
    found, lanes = cgutils.unpack_tuple(builder, parts), getattr(call.args[0][0], "lanes", 0)
    return assembled(builder, [builder.extract_element(v, INDEX(k)) for v in found for k in range(lanes)] or found)


@operation(lambda _: types.float64)
def total(context: Any, builder: Any, call: Any, vector: Any) -> Any:
    """The sum of a vector's lanes."""
    return summed(builder, vector)


@operation(_of_lanes)
def repeated(context: Any, builder: Any, call: Any, array: Any, index: Any, _lanes: Any) -> Any:
    """The numbers from array[index] on, each four times: a a a a b b b b ..."""
    address = address_of(context, builder, call, array, index)
    scalars = [builder.load(builder.gep(address, [INDEX(i)])) for i in range(call.return_type.lanes // 4)]
    return assembled(builder, [scalar for scalar in scalars for _ in range(4)])


@operation(lambda *kinds: _of_lanes(*kinds) and Vector(REGISTER))
def spread(context: Any, builder: Any, call: Any, array: Any, index: Any, _lane: Any) -> Any:
    """A register's worth from array[index] on, where one of each four stands for all: b b b b f f f f."""
    address, lane = address_of(context, builder, call, array, index), call.args[2].literal_value
    if REGISTER == 4:  # one number can be loaded straight into every lane
        return assembled(builder, [builder.load(builder.gep(address, [INDEX(lane)]))] * 4)
    return shuffled(builder, loaded(builder, address, REGISTER), [(k & ~3) + lane for k in range(REGISTER)])


@operation(lambda _: Vector(4))
def folded(context: Any, builder: Any, call: Any, vector: Any) -> Any:
    """The sum of a vector's groups of four lanes."""
    return reduce(builder.fadd, [shuffled(builder, vector, [*range(k, k + 4)]) for k in range(0, vector.type.count, 4)])


@operation(lambda kind: kind)
def transposed(context: Any, builder: Any, call: Any, vector: Any) -> Any:
    """Sixteen lanes, taken as a 4 × 4 matrix."""
    return shuffled(builder, vector, [4 * j + i for i in range(4) for j in range(4)])


@operation(_of_lanes)
def tiled(context: Any, builder: Any, call: Any, array: Any, index: Any, _lanes: Any) -> Any:
    """Four numbers from array[index] on, over and over: a b c d a b c d ..."""
    four = loaded(builder, address_of(context, builder, call, array, index), 4)
    return shuffled(builder, four, [0, 1, 2, 3] * (call.return_type.lanes // 4))


@operation(lambda a, b, c: a)
def fma(context: Any, builder: Any, call: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c, rounded once, as double-double needs. Slow on a CPU that cannot do it. Takes floats or vectors."""
    return fused("fma", builder, a, b, c)


@operation(lambda a, b, c: a)
def muladd(context: Any, builder: Any, call: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c in whichever way is quickest on this CPU. Takes floats or vectors."""
    return fused("fmuladd", builder, a, b, c)


def fused(name: str, builder: Any, a: Any, b: Any, c: Any) -> Any:
    kind = f"v{a.type.count}f64" if isinstance(a.type, ir.VectorType) else "f64"
    function = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(a.type, [a.type] * 3), f"llvm.{name}.{kind}"
    )
    return builder.call(function, [a, b, c])


@operation(_of_lanes)
def filled(context: Any, builder: Any, call: Any, scalar: Any, _lanes: Any) -> Any:
    """A vector with this float in every lane."""
    return shuffled(builder, assembled(builder, [scalar]), [0] * call.return_type.lanes)


@operation(lambda array, _, shape: types.Array(types.float64, len(shape), "C"))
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
