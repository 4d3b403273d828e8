"""A worker for each solver, kept from case to case."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ..catalog.solvers import Solver
from .child.failures import Failure
from .quiet import Quiet
from .shared import SharedData
from .worker import Worker

# Importing a large library, or compiling at import, may take far longer than any call.
IMPORT_TIMEOUT = 60.0


class Pool:
    def __init__(self, solvers: Sequence[Solver], threads: int) -> None:
        self.solvers, self.threads = solvers, threads
        self.data, self.quiet = SharedData(), Quiet(threads)
        self.workers: dict[str, Worker] = {}
        self.broken: dict[str, Failure] = {}  # solvers that did not load; they are not tried again
        self.facts: dict[str, dict[str, Any]] = {}  # what each worker has told about itself
        self._loading: list[str] = []

    def start(self) -> None:
        """Starts the workers that are missing or have died. They import side by side."""
        for solver in self.solvers:
            worker = self.workers.get(solver.name)
            if solver.name not in self.broken and not (worker and worker.alive):
                self.workers[solver.name] = Worker(solver, self.threads, self.data.fd)
                self._loading.append(solver.name)

    def wait_until_loaded(self, timeout: float) -> None:
        while self._loading:
            name = self._loading.pop()
            try:
                self.facts[name] = self.workers[name].receive(max(timeout, IMPORT_TIMEOUT))
            except Failure as failure:
                self.broken[name] = failure
                self.workers[name].close()

    def release(self) -> None:
        """Has every worker drop the case's data."""
        for worker in self.workers.values():
            if worker.alive:
                with suppress(Failure):
                    worker.ask("release", IMPORT_TIMEOUT)

    def close(self) -> None:
        for worker in self.workers.values():
            worker.close()
        self.data.close()
