"""The workers of a run: one for each solver and thread count, and one that makes data."""

import math
import resource
import sys
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress

from ..catalog.datasets import Dataset
from ..catalog.solvers import Variant
from .child import protocol
from .child.failures import Failure
from .child.protocol import Reply, Request
from .worker import Worker, code_of

# Importing a large library, or compiling at import, may take far longer than any call.
IMPORT_TIMEOUT = 60.0
# A timeout below this is meant for solvers, and not for making their data.
LEAST_TO_MAKE = 2.0
# Each process has a bias of its own. One that has worked this many times as long as it took to warm up is replaced.
RENEW_AFTER = 12
# What starting Python and NumPy costs, before the solver's own imports.
START_SECONDS = 0.15
# Each case that is held, and each worker, takes a few open files.
OPEN_FILES = 8192


class SolverWorker(Worker):
    """A solver's process. Its variants share it."""

    def __init__(self, variant: Variant, threads: int, generation: int) -> None:
        # The seed differs between twins and between generations, but not between runs.
        seed = zlib.crc32(f"{variant.identity.family} {generation}".encode())
        super().__init__("_lsqbench", "child.solver", threads, seed, variant.python)
        by_value = protocol.Code("", variant.pickled, search_path=tuple(sys.path))
        self.send(protocol.Load(code_of(variant.source) if variant.source else by_value))
        self.generation, self.source = generation, variant.source
        self.loaded: protocol.Loaded | Failure | None = None
        self.cases: set[int] = set()  # those that it holds
        self.warm: set[tuple[int, str]] = set()  # the cells that it has called
        self.is_described = self.is_probed = False
        self.warming_seconds, self.working_seconds = START_SECONDS, 0.0

    def wait_until_loaded(self, timeout: float) -> None:
        if self.loaded is None:
            try:
                self.loaded = loaded = self.receive(max(timeout, IMPORT_TIMEOUT))
                self.warming_seconds += loaded.seconds
            except Failure as failure:
                self.loaded = failure
                self.close()

    def ask(self, request: Request[Reply], timeout: float, fd: int | None = None) -> Reply:
        start = time.perf_counter()
        reply = super().ask(request, timeout, fd)
        if isinstance(request, protocol.Loop):
            self.working_seconds += time.perf_counter() - start
        elif isinstance(request, protocol.Call):
            self.warming_seconds += time.perf_counter() - start
        return reply

    @property
    def is_spent(self) -> bool:
        """Whether to replace it. A solver that did not load is not tried again."""
        if isinstance(self.loaded, Failure):
            return False
        is_due = self.alive and self.working_seconds > RENEW_AFTER * self.warming_seconds
        if is_due and self.source and self.source.helpers and self.source.is_edited():
            self.warming_seconds = math.inf  # a new worker would import the edited helpers
            return False
        return is_due or not self.alive


class Workers:
    def __init__(self) -> None:
        self._solvers: dict[tuple[str, int], SolverWorker] = {}
        self._maker: Worker | None = None
        self._imported: set[str] = set()  # the dataset files that it has run
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < OPEN_FILES:
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(OPEN_FILES, hard) if hard >= 0 else OPEN_FILES, hard))

    def start(self, variants: Iterable[Variant], threads: int) -> dict[str, SolverWorker]:
        """Each variant's worker. Those that are missing or spent are started, and import side by side."""
        found: dict[str, SolverWorker] = {}
        for variant in variants:
            worker = self._solvers.get((variant.identity.family, threads))
            if not worker or worker.is_spent:
                if worker:
                    worker.close()
                worker = SolverWorker(variant, threads, worker.generation + 1 if worker else 0)
            found[variant.name] = self._solvers[variant.identity.family, threads] = worker
        return found

    def wait_until_loaded(self, timeout: float) -> None:
        for worker in self._solvers.values():
            worker.wait_until_loaded(timeout)

    def preview(self, dataset: Dataset, rows: int, features: int, seed: int, timeout: float) -> protocol.Shape:
        recipe = _recipe(dataset, features, seed)
        return self._ask_maker(recipe, protocol.Preview(recipe, rows), timeout, None)

    def make(self, dataset: Dataset, rows: int, features: int, seed: int, timeout: float, fd: int) -> protocol.Made:
        recipe = _recipe(dataset, features, seed)
        return self._ask_maker(recipe, protocol.Make(recipe, rows), timeout, fd)

    def release(self, case: int) -> None:
        for worker in self._solvers.values():
            if case in worker.cases and worker.alive:
                worker.cases.remove(case)
                with suppress(Failure):
                    worker.ask(protocol.Release(case), IMPORT_TIMEOUT)

    def close(self) -> None:
        every = [*self._solvers.values(), *filter(None, [self._maker])]
        for worker in every:
            worker.guard.begin()
        for worker in every:
            worker.close()

    def _ask_maker(self, recipe: protocol.Recipe, request: Request[Reply], timeout: float, fd: int | None) -> Reply:
        if not (self._maker and self._maker.alive):
            # Under its own name, as a dataset may import lsqbench. On one thread, so that data repeats to the bit.
            self._maker, self._imported = Worker("lsqbench", "maker", threads=1), set()
        if recipe.code.path not in self._imported:
            self._maker.ask(protocol.Import(recipe), max(timeout, IMPORT_TIMEOUT))
            self._imported.add(recipe.code.path)
        return self._maker.ask(request, max(timeout, LEAST_TO_MAKE), fd)


def _recipe(dataset: Dataset, features: int, seed: int) -> protocol.Recipe:
    assert dataset.source
    code = code_of(dataset.source, tuple(sys.path))
    return protocol.Recipe(code, dataset.name, dataset.spec.knobs, dataset.predictors, features, seed)
