"""The conditions under which every worker starts, so that its times depend on nothing but its solver."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from .child.memory import LIBC

# Libraries read these only as they load.
THREAD_VARIABLES = (
    "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS", "POLARS_MAX_THREADS", "RAYON_NUM_THREADS",
)  # fmt: skip
# glibc raises these thresholds as large blocks are freed, which would make a time depend on earlier cases.
# The first is where its own rule ends. The second bounds what an idle worker keeps.
ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}
ADDR_NO_RANDOMIZE, QUERY = 0x0040000, -1


def environment(threads: int, hash_seed: int = 0, other_python: bool = False) -> dict[str, str]:
    variables = os.environ | ALLOCATOR | dict.fromkeys(THREAD_VARIABLES, str(threads))
    variables["PYTHONHASHSEED"] = str(hash_seed)
    foreign = ("PYTHONPATH", "PYTHONHOME") if other_python else ()
    return {name: value for name, value in variables.items() if name not in foreign}


@contextmanager
def fixed_addresses() -> Iterator[None]:
    """Processes started here get the same memory layout every time, where Linux permits it.

    With a given hash seed, a worker then has the same bias in every run. Intervals allow for that bias.
    """
    if not hasattr(LIBC, "personality"):
        yield
        return
    before = LIBC.personality(QUERY)
    LIBC.personality(before | ADDR_NO_RANDOMIZE)
    try:
        yield
    finally:
        LIBC.personality(before)
