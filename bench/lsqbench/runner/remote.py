"""What a Dask worker runs: the ordinary visit, behind a lock on the host."""

import fcntl
import hashlib
import os
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TypeVar

from .. import __version__
from ..catalog.datasets import Dataset
from ..catalog.registry import PACKAGE
from ..catalog.solvers import Variant
from ..store.records import Visit
from . import visit
from .pool import Pool
from .schedule import Request

# Not the user's temporary folder: batch systems give each job its own.
LOCK = Path("/tmp", f"lsqbench-{os.getuid()}.lock")
# A run whose client has died sends no word, so its solver processes are ended after this long.
IDLE_SECONDS = 120
WithSource = TypeVar("WithSource", Variant, Dataset)


class Guest:
    """One run's solver processes, files and data on this worker."""

    def __init__(self, variants: Sequence[Variant]) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="lsqbench-")
        self.pool = Pool([self.unpacked(variant) for variant in variants])
        self.datasets: dict[str, Dataset] = {}
        self.timer: threading.Timer | None = None

    def unpacked(self, item: WithSource) -> WithSource:
        return replace(item, source=item.source.unpacked(Path(self.folder.name))) if item.source else item


_guests: dict[str, Guest] = {}


def measure(run: str, request: Request, variants: Sequence[Variant], dataset: Dataset | None) -> Visit | None:
    """The request's own dataset is empty. None means that the variants and the dataset must be sent along."""
    name = request.job.dataset.name
    with _host_lock():
        if not dataset and (run not in _guests or name not in _guests[run].datasets):
            return None
        # During a visit its guest is off the list, where `close` cannot end it.
        guest = _guests.pop(run, None) or Guest(variants)
        if guest.timer:
            guest.timer.cancel()
        try:
            if dataset:
                guest.datasets[name] = guest.unpacked(dataset)
            job = replace(request.job, dataset=replace(guest.datasets[name], spec=request.job.dataset.spec))
            return visit.measure(replace(request, job=job), guest.pool)
        finally:
            _guests[run] = guest
            guest.timer = threading.Timer(IDLE_SECONDS, close, [run])
            guest.timer.daemon = True
            guest.timer.start()


def close(run: str) -> None:
    if guest := _guests.pop(run, None):
        guest.pool.close()
        guest.folder.cleanup()


@cache
def fingerprint() -> str:
    """The version, and a hash of the code: two checkouts may share a version."""
    files = sorted(file for file in PACKAGE.rglob("*.py") if not file.is_relative_to(PACKAGE / "builtin"))
    return f"{__version__} ({hashlib.sha256(b''.join(map(Path.read_bytes, files))).hexdigest()[:8]})"


@contextmanager
def _host_lock() -> Iterator[None]:
    """Holds off other workers, threads and runs on this host. The system frees it if the worker dies."""
    with LOCK.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
