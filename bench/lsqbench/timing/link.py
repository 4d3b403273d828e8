"""Measures how far apart two cores are just now (Linux only).

A host moves a virtual machine's cores about. While two of them share no cache, which can last a minute, a call on
two threads takes up to twice as long, and nothing on one core shows it.
"""

import os
from contextlib import suppress
from time import perf_counter

import numpy as np

# It fits one core's own cache.
SCRAP = np.zeros(2**15)


def microseconds() -> float:
    """The time to read, on one core, what has just been written on another. Zero where that cannot be had."""
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_setaffinity") else []
    if len(cores) > 1:
        with suppress(OSError):
            try:
                os.sched_setaffinity(0, cores[:1])
                SCRAP.fill(1.0)
                os.sched_setaffinity(0, cores[1:2])
                SCRAP[:8].max()  # fetches the code, which is not what is timed
                start = perf_counter()
                SCRAP.max()
                return round((perf_counter() - start) * 1e6, 1)
            finally:
                os.sched_setaffinity(0, cores)
    return 0.0
