"""How the kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit, types

Function = TypeVar("Function", bound=Callable[..., Any])

# Read-only and of any layout, so that one compiled version serves every float64 array.
MATRIX = types.Array(types.float64, 2, "A", readonly=True)
VECTOR = types.Array(types.float64, 1, "A", readonly=True)
SUMS = types.float64[:, :, :, ::1]
OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(*arguments: Any) -> Callable[[Function], Function]:
    """A function that Python calls. Numba caches it beside this file or, failing that, in the user's cache."""

    def compiled(function: Function) -> Function:
        try:
            return cast(Function, njit([arguments], cache=True, **OPTIONS)(function))
        except RuntimeError:  # Numba found nowhere to write
            return cast(Function, njit([arguments], **OPTIONS)(function))

    return compiled


def helper(function: Function) -> Function:
    """A function that only kernels call. It may not allocate, and so spends nothing on counting references."""
    return cast(Function, njit(no_cpython_wrapper=True, _nrt=False, **OPTIONS)(function))
