"""Double-double arithmetic: a number is the unevaluated sum of a high and a low float, good to 32 digits."""

import math
from typing import Any

from .jit import helper
from .simd import fma


@helper
def add(a_high: Any, a_low: Any, b_high: Any, b_low: Any) -> tuple[Any, Any]:
    """Takes floats or vectors."""
    high = a_high + b_high
    b_part = high - a_high
    low = ((a_high - (high - b_part)) + (b_high - b_part)) + (a_low + b_low)
    rounded = high + low
    return rounded, low - (rounded - high)


@helper
def add_float(high: Any, low: Any, value: Any) -> tuple[Any, Any]:
    """Without renormalising. Takes floats or vectors."""
    total = high + value
    part = total - high
    return total, low + ((high - (total - part)) + (value - part))


@helper
def multiply(a_high: float, a_low: float, b_high: float, b_low: float) -> tuple[float, float]:
    high = a_high * b_high
    return high, fma(a_high, b_low, fma(a_low, b_high, fma(a_high, b_high, -high)))


@helper
def minus_product(
    high: float, low: float, a_high: float, a_low: float, b_high: float, b_low: float
) -> tuple[float, float]:
    product_high, product_low = multiply(a_high, a_low, b_high, b_low)
    return add(high, low, -product_high, -product_low)


@helper
def accumulate(high: Any, low: Any, a: Any, b: Any) -> tuple[Any, Any]:
    """Adds a·b without renormalising, which is cheaper and as good over a short sum. Takes vectors."""
    total = high + a * b
    minus_part = high - total
    return total, low + ((high - (total + minus_part)) + fma(a, b, minus_part))


@helper
def inverse_root(high: float, low: float) -> tuple[float, float]:
    """One Newton step from the float64 value."""
    guess = 1 / math.sqrt(high)
    square_high, square_low = multiply(guess, 0.0, guess, 0.0)
    error, _ = minus_product(1.0, 0.0, high, low, square_high, square_low)
    return add(guess, 0.0, guess * error / 2, 0.0)
