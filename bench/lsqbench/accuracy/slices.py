"""Cuts numbers into short integers, whose products floating point can sum with no rounding."""

import numpy as np

# Two 20-bit slices multiply to 40 bits; 2**13 such products still sum exactly in a float64.
SLICE_BITS = 20
ROWS_PER_BLOCK = 2**13
# What lies 160 bits below a column's largest entry is dropped. Even at condition 1e14, where errors grow
# 1e28-fold, that is out of sight; and it bounds the work on columns that span hundreds of binary orders.
MAX_SLICES = 8
# Keeps the scale factor finite for a column of subnormal numbers.
LOWEST_EXPONENT = -1000


def exponents_of(largest: np.ndarray) -> np.ndarray:
    """The powers of two that bring these magnitudes below 1."""
    return np.asarray(np.frexp(largest)[1].clip(LOWEST_EXPONENT))


def sliced(parts: list[np.ndarray], exponents: np.ndarray, scratch: np.ndarray | None = None) -> np.ndarray:
    """Integer-valued arrays S: the parts, one above the other, are 2**exponents · Σ S[i] / 2**(SLICE_BITS (i + 1))."""
    shape = (MAX_SLICES + 1, sum(map(len, parts)), parts[0].shape[1])
    work = np.empty(shape) if scratch is None else scratch[: shape[0] * shape[1] * shape[2]].reshape(shape)
    scale = np.ldexp(1.0, SLICE_BITS - exponents)
    rest = np.concatenate(parts, out=work[-1])
    rest *= scale
    for i in range(MAX_SLICES):
        rest -= np.rint(rest, out=work[i])
        if i == 0 and any(map(_holds_long_integers, parts)):
            rest += np.concatenate([_lost_in_float64(part) for part in parts]) * scale
        if not np.count_nonzero(rest[:, :1]) and not rest.any():
            break
        rest *= 2.0**SLICE_BITS
    return work[: i + 1]


def multiplied(slices: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """The slices of the exact product, by long multiplication."""
    product = np.zeros((len(slices) + len(factors), *slices.shape[1:]))
    for i, factor in enumerate(factors):
        product[i + 1 : i + 1 + len(slices)] += factor * slices
    for i in range(len(product) - 1, 0, -1):
        carry = np.rint(product[i] / 2**SLICE_BITS)
        product[i] -= carry * 2**SLICE_BITS
        product[i - 1] += carry
    while len(product) > 1 and not product[-1].any():
        product = product[:-1]
    return product


def join(limbs: np.ndarray) -> np.ndarray:
    """Python integers from int64 digits in base 2**SLICE_BITS along the first axis, highest first."""
    total = limbs[0].astype(object)
    for limb in limbs[1:]:
        total = (total << SLICE_BITS) + limb.astype(object)
    return np.asarray(total)


def _holds_long_integers(part: np.ndarray) -> bool:
    return part.dtype.kind in "iu" and part.itemsize == 8


def _lost_in_float64(part: np.ndarray) -> np.ndarray:
    """What integers beyond 2**53 lose when they are converted."""
    if not _holds_long_integers(part):
        return np.zeros(part.shape)
    low = part & (2**11 - 1)
    return np.asarray((part - low).astype(float) - part.astype(float) + low)
