"""The threads that help the caller. Numba's own pool is not safe to enter from two threads, and spins when idle."""

import ctypes
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import TypeVar

from numba import config

Result = TypeVar("Result")


@cache
def thread_count() -> int:
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return int(min(config.NUMBA_NUM_THREADS, int(limit)) if limit.isdigit() else config.NUMBA_NUM_THREADS)


def in_background(function: Callable[..., Result], *arguments: Iterable[int]) -> Iterator[Result]:
    pool, ids = _pool()
    if hasattr(os, "sched_setaffinity"):
        # In a virtual machine, Linux often wakes a thread on its waker's core, and the two take turns there.
        elsewhere = os.sched_getaffinity(0) - {_libc().sched_getcpu()}
        for thread in ids:
            with suppress(OSError):
                os.sched_setaffinity(thread, elsewhere)
    try:
        return pool.map(function, *arguments)
    except RuntimeError:  # the main thread has ended, and Python has shut the pool down
        return map(function, *arguments)


@cache
def _pool() -> tuple[ThreadPoolExecutor, list[int]]:
    ids: list[int] = []
    return ThreadPoolExecutor(
        max(thread_count() - 1, 1), "lsqbench", lambda: ids.append(threading.get_native_id())
    ), ids


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.PyDLL(None)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
