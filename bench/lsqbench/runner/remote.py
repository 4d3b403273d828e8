"""What a Dask worker runs: the ordinary case runner, behind a lock on the host."""

import fcntl
import hashlib
import os
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TypeVar

from .. import __version__
from ..catalog.datasets import Dataset
from ..catalog.registry import PACKAGE
from ..catalog.solvers import Solver
from ..store.records import Case
from .case import CaseRunner
from .plan import Job

# Not the user's temporary folder: batch systems give each job its own.
LOCK = Path("/tmp", f"lsqbench-{os.getuid()}.lock")
# A run whose client has died sends no word, so its solver processes are ended after this long.
IDLE_SECONDS = 120
WithSource = TypeVar("WithSource", Solver, Dataset)


class Visit:
    """One run's solver processes and files on this worker."""

    def __init__(self, solvers: Sequence[Solver]) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="lsqbench-")
        self.runner = CaseRunner([self.unpacked(solver) for solver in solvers])
        self.timer: threading.Timer | None = None

    def unpacked(self, item: WithSource) -> WithSource:
        return replace(item, source=item.source.unpacked(Path(self.folder.name))) if item.source else item


_visits: dict[str, Visit] = {}


def measure(run: str, solvers: Sequence[Solver], job: Job, skips: Mapping[str, str]) -> Case:
    with _host_lock():
        # While a case runs its visit is off the list, where `close` cannot end it.
        visit = _visits.pop(run, None) or Visit(solvers)
        if visit.timer:
            visit.timer.cancel()
        try:
            return visit.runner.run(replace(job, dataset=visit.unpacked(job.dataset)), skips)
        finally:
            _visits[run] = visit
            visit.timer = threading.Timer(IDLE_SECONDS, close, [run])
            visit.timer.daemon = True
            visit.timer.start()


def close(run: str) -> None:
    if visit := _visits.pop(run, None):
        visit.runner.close()
        visit.folder.cleanup()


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
