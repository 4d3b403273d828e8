"""Measures the memory that a call needs beyond its input."""

from __future__ import annotations

import ctypes
import mmap
import os
import re
import resource
import tracemalloc
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

Result = TypeVar("Result")
LIBC = ctypes.CDLL(None)
PR_SET_THP_DISABLE = 41
# The allocator keeps smaller blocks for the next call itself.
LEAST_TO_REHEARSE = 2**25
CLEAR_REFS = Path("/proc/self/clear_refs")


def release() -> None:
    """Hands freed heap back to the system, where it can neither hide growth nor add up over the workers."""
    if hasattr(LIBC, "malloc_trim"):
        LIBC.malloc_trim(0)


def rehearse(size: int) -> None:
    """Uses and frees this much memory, as the call before would have in a loop.

    A virtual machine gives free pages back to its host within seconds, and fetching them can double a call's time.
    """
    if size >= LEAST_TO_REHEARSE:
        with suppress(MemoryError):
            np.empty(size, np.uint8)[:: mmap.PAGESIZE] = 0


def code_bytes() -> int:
    """How much machine code the process holds. It grows when a compiler has run. Linux only."""
    return _status().get("VmLib", 0) if CLEAR_REFS.exists() else 0


def resident_growth(call: Callable[[], Result]) -> tuple[int | None, Result]:
    """How far the call raised the kernel's high-water mark, which sees native allocations. Linux only.

    A call that uses other processes gets no figure: this process's memory would be only a part of it.
    """
    release()
    try:
        CLEAR_REFS.write_text("5")
    except OSError:
        return None, call()
    before, ended = _status(), _ended_children()
    result = call()
    after = _status()
    if _used_children(ended):
        return None, result
    # Code and input that were paged in are not the call's own memory.
    mapped = sum(after.get(name, 0) - before.get(name, 0) for name in ("RssFile", "RssShmem"))
    return max(after["VmHWM"] - before["VmRSS"] - max(mapped, 0), 0), result


def peak(call: Callable[[], Any], trace: bool) -> int | None:
    """The kernel counts in batches of pages, so tracemalloc is asked too where it is affordable."""
    ended = _ended_children()
    _allow_huge_pages(False)  # they would round every allocation up to 2 MB
    try:
        resident, _ = resident_growth(call)
    finally:
        _allow_huge_pages(True)
    if not trace or _used_children(ended):
        return resident
    tracemalloc.start()
    try:
        call()
        return max(resident or 0, tracemalloc.get_traced_memory()[1])
    finally:
        tracemalloc.stop()


def _ended_children() -> int:
    """A count that every child process raises when it is waited for."""
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt


def _used_children(ended_before: int) -> bool:
    if _ended_children() != ended_before:
        return True
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except (ChildProcessError, AttributeError):  # none is running; or macOS, which cannot ask without reaping
        return False
    return True


def _allow_huge_pages(allow: bool) -> None:
    if hasattr(LIBC, "prctl"):
        LIBC.prctl(PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (not allow, 0, 0, 0)))


def _status() -> dict[str, int]:
    text = Path("/proc/self/status").read_text()
    return {name: 1024 * int(size) for name, size in re.findall(r"(\w+):\s+(\d+) kB", text)}
