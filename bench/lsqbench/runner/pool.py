"""What stays alive between visits: the workers, and the cases that are held in memory with their truth."""

import os
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from threadpoolctl import ThreadpoolController

from .. import resources
from ..accuracy.reference import Reference
from ..accuracy.verdict import Verdict, required_digits
from ..catalog.solvers import Variant
from ..errors import UsageError
from ..problem import MAX_FEATURES, Problem
from ..status import Status
from ..store.records import Facts
from ..timing import maker, shared
from ..timing.child.failures import Failure
from ..timing.child.protocol import Layout
from ..timing.pool import Workers
from . import machine
from .plan import COPIES, Job, Limits

# Dense solvers get a sparse problem as a dense array up to this size.
LARGEST_MADE_DENSE = 10**9
# Making data may take this long for each byte, beyond the timeout of a call.
MAKING_SECONDS_PER_BYTE = 1e-7


class Held:
    """A case's data in shared memory, its truth, and the worst answer of each of its cells."""

    def __init__(self, job: Job, limits: Limits, workers: Workers, files: ExitStack) -> None:
        start, key = time.perf_counter(), job.key
        self.job, self.files = job, files
        self.fd = self._new_file()
        if job.dataset.data:
            made, described = maker.make(job.dataset, key.rows, job.features, job.seed, self.fd)
        else:
            timeout = limits.timeout + MAKING_SECONDS_PER_BYTE * job.size_bytes
            made = workers.make(job.dataset, key.rows, job.features, job.seed, timeout, self.fd)
            described = Problem(None, None, predictors=made.predictors)
        self.layout = replace(made.layout, alpha=key.alpha, fit_intercept=key.intercept)
        self.problem = problem = shared.read(self.fd, self.layout, described)
        if key.alpha or key.intercept != described.fit_intercept:
            self.problem = problem = replace(problem, certified=())
        if (problem.features, problem.X.dtype.name, problem.targets) != (key.features, key.dtype, key.targets):
            raise UsageError("its features, targets and dtype must not depend on rows.")
        self.required = required_digits(problem, limits.digits)
        self.reference = reference = Reference(problem)
        if reference.most_digits < self.required:
            raise UsageError(
                f"its true solution could be found to only {reference.most_digits:.1f} digits, and {self.required:g} "
                "are asked for. Centre the numeric columns, add a penalty with --ridge, or lower --digits."
            )
        self.free_bytes = int(resources.memory().available)
        self.verdicts: dict[str, Verdict] = {}
        self._dense: tuple[int, Layout] | None = None
        self.facts = Facts(
            machine.describe(),
            problem.rows,
            resampled=made.resampled,
            hard=made.hard,
            nonzeros=problem.X.nnz if problem.is_sparse else None,
            rank=reference.rank,
            parameters=problem.parameters,
            condition=reference.condition,
            attainable=reference.attainable,
            required_digits=self.required,
            making_seconds=round(time.perf_counter() - start, 3),
        )

    def dense(self) -> tuple[int, Layout]:
        """The file and layout of a sparse problem's dense form."""
        if not self._dense:
            problem = self.problem
            size = problem.rows * problem.features * problem.X.dtype.itemsize
            if problem.features > MAX_FEATURES or size > min(LARGEST_MADE_DENSE, resources.memory().available / COPIES):
                raise Failure(Status.UNSUPPORTED, "It takes no sparse X, and this one is too large to make dense.")
            fd = self._new_file()
            self._dense = fd, shared.write(fd, replace(problem, X=problem.X.toarray()))
        return self._dense

    def _new_file(self) -> int:
        self.files.callback(os.close, fd := shared.new_file())
        return fd


class Pool:
    def __init__(self, variants: Sequence[Variant], workers: Workers | None = None) -> None:
        self.variants = {variant.name: variant for variant in variants}
        self.workers = workers or Workers()
        self.traces: dict[str, str] = {}  # each solver's last traceback; not stored, as it holds paths
        self.blas = ThreadpoolController()
        self._held: dict[int, Held] = {}

    def hold(self, case: int, job: Job, limits: Limits) -> Held:
        """Raises Failure if the data, or its truth, cannot be had."""
        if job.failure:
            raise job.failure
        if case not in self._held:
            if not job.is_kept:
                for other in [number for number, held in self._held.items() if not held.job.is_kept]:
                    self.release(other)
            with ExitStack() as files:
                try:
                    self._held[case] = held = Held(job, limits, self.workers, files)
                except (UsageError, OSError) as error:
                    raise Failure(Status.ERROR, str(error)) from None
                except MemoryError:
                    raise Failure(Status.OUT_OF_MEMORY, "There is not enough memory for it.") from None
                held.files = files.pop_all()
        return self._held[case]

    def release(self, case: int) -> None:
        self.workers.release(case)
        self._held.pop(case).files.close()

    def close(self) -> None:
        self.workers.close()
        while self._held:
            self._held.popitem()[1].files.close()
