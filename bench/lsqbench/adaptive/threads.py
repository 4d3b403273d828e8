"""The threads that help the caller. Numba's own pool is not safe to enter from two threads, and spins when idle."""

import ctypes
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from queue import SimpleQueue
from typing import Any, TypeVar

from numba import config
from threadpoolctl import ThreadpoolController

from .. import resources

Result = TypeVar("Result")


def thread_count() -> int:
    """threadpoolctl limits the libraries that it knows, so the lowest of their limits is taken for ours."""
    most, libraries = _limits()
    for library in libraries:
        most = min(most, library.get_num_threads() or most)
    return most


def run_all(tasks: Sequence[Callable[[], Result]], threads: int) -> list[Result]:
    """The caller starts on the first. Each goes to whichever thread is free, so a late helper holds nothing up."""
    if threads == 1:
        return [task() for task in tasks]
    results: list[Any] = [None] * len(tasks)
    errors: list[BaseException] = []
    waiting, busy = list(range(len(tasks)))[::-1], [threading.Lock() for _ in range(threads - 1)]

    def work(index: int | None = None) -> None:
        try:
            while index is not None or (index := _take(waiting)) is not None:
                results[index], index = tasks[index](), None
        except BaseException as error:
            waiting.clear()
            errors.append(error)

    own = waiting.pop()
    _wake([(lock, work) for lock in busy])
    work(own)
    for lock in busy:
        lock.acquire()
    tasks = ()  # a helper that has yet to wake must not keep the data alive
    if errors:
        raise errors[0]
    return results


def _take(waiting: list[int]) -> int | None:
    try:
        return waiting.pop()
    except IndexError:
        return None


def _wake(jobs: list[tuple[threading.Lock, Callable[[], None]]]) -> None:
    pool = _pool()
    with suppress(RuntimeError):  # Python is shutting down, and the caller does it all
        while len(pool.ids) < len(jobs):
            thread = threading.Thread(target=_help, args=(pool.jobs,), name="lsqbench", daemon=True)
            thread.start()
            pool.ids.append(thread.native_id or 0)
            pool.avoided = -1
    if hasattr(os, "sched_setaffinity") and (core := _libc().sched_getcpu()) != pool.avoided:
        # In a virtual machine, Linux often wakes a thread on its waker's core, and the two take turns there.
        pool.avoided = core
        for thread_id in pool.ids:
            with suppress(OSError):
                os.sched_setaffinity(thread_id, os.sched_getaffinity(0) - {core})
    for job in jobs:
        pool.jobs.put(job)


def _help(jobs: SimpleQueue[Any]) -> None:
    while True:
        lock, work = jobs.get()
        if lock.acquire(blocking=False):  # else the caller has done it all, and gone
            work()
            lock.release()
        del work


class _Pool:
    def __init__(self) -> None:
        self.jobs: SimpleQueue[Any] = SimpleQueue()
        self.ids: list[int] = []
        self.avoided = -1  # the core that the helpers are kept off


_pool = cache(_Pool)


@cache
def _limits() -> tuple[int, list[Any]]:
    limit = os.environ.get("OMP_NUM_THREADS", "")
    most = min(resources.cores(physical=False), config.NUMBA_NUM_THREADS)
    return max(min(most, int(limit)) if limit.isdigit() else most, 1), ThreadpoolController().lib_controllers


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.PyDLL(None)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
