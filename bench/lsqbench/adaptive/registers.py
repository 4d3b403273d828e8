"""Tuples of vectors, for `few`. A vector holds consecutive rows of one column, or the sums of a pair of columns.

Numba has no loop that builds a tuple, and an array would live in memory. So these steps loop as they are compiled, and
write the instructions for each register.
"""

from itertools import combinations_with_replacement
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import pointer_add, unpack_tuple

from .simd import DOUBLE, INDEX, REGISTER, Vector, address_of, assembled, fused, loaded, operation, shuffled, summed


def _registers(*kinds: Any) -> Any:
    return types.UniTuple(Vector(REGISTER), kinds[-1].literal_value) if isinstance(kinds[-1], types.Literal) else None


def _constant(values: list[Any], kind: Any = DOUBLE) -> Any:
    return ir.Constant(ir.VectorType(kind, REGISTER), values)


@operation(_registers)
def zeros(context: Any, builder: Any, call: Any, _count: Any) -> Any:
    return context.make_tuple(builder, call.return_type, [_constant([0.0] * REGISTER)] * len(call.return_type))


@operation(_registers)
def columns_at(context: Any, builder: Any, call: Any, array: Any, index: Any, _is_by_row: Any, _count: Any) -> Any:
    """The columns from array[index] down. Either each row follows the last with no gap, or no column has gaps."""
    count, is_by_row = len(call.return_type), call.args[2].literal_value
    start = address_of(context, builder, call, array, index)
    if is_by_row:
        rows = loaded(builder, start, count * REGISTER)
        columns = [shuffled(builder, rows, [*range(j, count * REGISTER, count)]) for j in range(count)]
    else:
        stride = builder.extract_value(context.data_model_manager[call.args[0]].get(builder, array, "strides"), 1)
        starts = [pointer_add(builder, start, builder.mul(stride, stride.type(j))) for j in range(count)]
        columns = [loaded(builder, start, REGISTER) for start in starts]
    return context.make_tuple(builder, call.return_type, columns)


@operation(lambda sums, *_: sums)
def plus_products(context: Any, builder: Any, call: Any, sums: Any, x: Any, y: Any, shift: Any, rows: Any) -> Any:
    """Adds, for each pair of the shifted columns of [x 1 y] in turn, the products of their last `rows` rows."""
    shifts, columns = context.data_model_manager[call.args[3]].get(builder, shift, "data"), []
    for j, column in enumerate([*unpack_tuple(builder, x), y]):
        by = builder.load(builder.gep(shifts, [INDEX(j)]))
        columns.append(builder.fsub(column, assembled(builder, [by] * REGISTER)))
    columns.insert(-1, _constant([1.0] * REGISTER))
    from_the_end = _constant([*range(REGISTER)][::-1], rows.type)
    counts = builder.icmp_signed("<", from_the_end, assembled(builder, [rows] * REGISTER))
    columns = [builder.select(counts, column, _constant([0.0] * REGISTER)) for column in columns]
    terms = zip(combinations_with_replacement(columns, 2), unpack_tuple(builder, sums), strict=True)
    return context.make_tuple(builder, call.return_type, [fused("fmuladd", builder, a, b, c) for (a, b), c in terms])


@operation(lambda sums: Vector(len(sums)))
def totals(context: Any, builder: Any, call: Any, sums: Any) -> Any:
    """The sum of each register's lanes."""
    return assembled(builder, [summed(builder, register) for register in unpack_tuple(builder, sums)])
