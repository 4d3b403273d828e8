"""Turns what the user asked for into a list of cases, and refuses bad input before any long work."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from .. import resources
from ..catalog import datasets as catalog
from ..catalog.datasets import Dataset, DatasetSpec
from ..catalog.registry import registered
from ..errors import UsageError, unknown
from ..problem import MAX_SPARSE_FEATURES, check_size
from ..store.records import Key, Settings
from ..timing import maker
from ..timing.child.failures import Failure
from ..timing.child.protocol import Shape
from ..timing.pool import Workers
from .suites import SUITES, Sweep

# Making the data, sharing it and one solver's copy each take about its size.
COPIES = 3
# Cases stay in memory between visits while together they take at most this share of what is free.
KEPT_SHARE, MOST_KEPT = 0.25, 400
# At sizes that the user chose, slower solvers are worth the wait.
CAP_AT_CHOSEN_SIZES = 10.0
MAX_CASES, MAX_ROWS = 2_000, 10**12


@dataclass(frozen=True)
class Job:
    """A case that is yet to be measured."""

    key: Key
    dataset: Dataset
    features: int  # as asked of the dataset, which may have its own number
    seed: int
    size_bytes: float = 0.0
    failure: Failure | None = None  # of the dataset's preview
    is_kept: bool = True  # or made again for each visit


@dataclass(frozen=True)
class Limits:
    cap: float  # a solver expected to need more seconds a call is skipped
    timeout: float
    digits: float | None

    @classmethod
    def of(cls, settings: Settings) -> "Limits":
        suite = SUITES[settings.suite]
        cap = max(suite.cap, CAP_AT_CHOSEN_SIZES) if settings.rows else suite.cap
        return cls(settings.timeout or cap, settings.timeout or suite.timeout, settings.digits)


def datasets(settings: Settings, given: Sequence[DatasetSpec]) -> list[Dataset]:
    """Those given; else the suite's, and any that the user has dropped in."""
    if not given:
        in_suites = {sweep.spec.location for suite in SUITES.values() for sweep in suite.sweeps}
        dropped_in = [name for name in registered("dataset") if name not in in_suites]
        given = [*dict.fromkeys(sweep.spec.location for sweep in SUITES[settings.suite].sweeps), *dropped_in]
    return catalog.resolve(given, settings.reading)


def jobs(
    settings: Settings, given: Sequence[Dataset], workers: Workers, sweeps: Sequence[Sweep], local: bool = True
) -> list[Job]:
    found: dict[Key, Job] = {}
    for dataset, sweep in _paired(given, sweeps):
        for job in _sizes(dataset, sweep, settings, workers):
            if local:
                _check_memory(job)
            found[job.key] = job
            if len(found) * max(len(settings.threads), 1) > MAX_CASES:
                raise UsageError(f"that is more than the limit of {MAX_CASES:,} cases. Split it into several runs.")
    if all(job.failure for job in found.values()):
        job = next(iter(found.values()))
        raise UsageError(f"dataset {job.key.dataset}: {job.failure}")
    counts = settings.threads or (resources.cores(),)
    return _kept([replace(job, key=job.key._replace(threads=n)) for n in counts for job in found.values()])


def check(settings: Settings, local: bool) -> None:
    if settings.suite not in SUITES:
        raise unknown("suite", settings.suite, SUITES)
    for name in ("rows", "features", "threads"):
        if (least := min(getattr(settings, name), default=1)) < 1:
            raise UsageError(f"--{name} must be at least 1, not {least}. Commas separate sizes, so write 1000 or 1e3.")
    if max(settings.rows, default=1) > MAX_ROWS:
        raise UsageError(f"--rows {max(settings.rows):.3g} would need over {MAX_ROWS / 1e9:,.0f} GB of memory.")
    if max(settings.features, default=1) > MAX_SPARSE_FEATURES:
        check_size(max(settings.features), entries=0)
    if local and max(settings.threads, default=1) > (cores := resources.cores(physical=False)):
        raise UsageError(f"--threads must be at most {cores}, the cores available here.")
    for name, seconds in (("timeout", settings.timeout), ("budget", settings.budget)):
        if seconds is not None and not 0 < seconds < math.inf:
            raise UsageError(f"--{name} must be a positive number of seconds, not {seconds:g}.")
    if settings.digits is not None and not 0 < settings.digits <= 15:
        raise UsageError(f"--digits must be above 0 and at most 15, not {settings.digits:g}.")
    if settings.seed < 0:
        raise UsageError(f"--seed must be 0 or more, not {settings.seed}.")


def _paired(given: Sequence[Dataset], sweeps: Sequence[Sweep]) -> Iterator[tuple[Dataset, Sweep]]:
    """Each dataset with its sizes. The suite supplies the sizes, and the knobs, that the user did not name."""
    for dataset in given:
        for sweep in [sweep for sweep in sweeps if sweep.spec.location == dataset.spec.location] or [Sweep("")]:
            yield dataset.with_knobs(dataset.spec.knobs or sweep.spec.knobs), sweep


def _sizes(dataset: Dataset, sweep: Sweep, settings: Settings, workers: Workers) -> Iterator[Job]:
    sizes = sorted(settings.rows or sweep.rows)
    for features in sorted(settings.features or sweep.features):
        try:
            shape = _preview(dataset, sizes, features, settings, workers)
        except Failure as failure:
            for rows in sizes:
                key = Key(
                    dataset.name, dataset.spec.knob_text, rows or catalog.ROWS, features or catalog.FEATURES, "", 1
                )
                yield Job(key, dataset, features, settings.seed, failure=failure)
            continue
        for alpha in settings.ridge or sweep.ridge or (shape.alpha,):
            for rows in sorted(rows or shape.rows for rows in sizes):
                key = Key(
                    dataset.name, dataset.spec.knob_text, rows, shape.features, shape.dtype, 1, alpha, shape.weighted,
                    shape.targets, shape.sparse, shape.fit_intercept and settings.reading.intercept,
                )  # fmt: skip
                yield Job(key, dataset, shape.asked_features, settings.seed, rows * shape.bytes_per_row)


def _preview(dataset: Dataset, sizes: list[int], features: int, settings: Settings, workers: Workers) -> Shape:
    """From the smallest size or, if the dataset fails there, from the largest."""
    if dataset.data:
        return maker.preview(dataset, 0, features, settings.seed)
    timeout = Limits.of(settings).timeout
    try:
        return workers.preview(dataset, sizes[0], features, settings.seed, timeout)
    except Failure:
        if len(sizes) == 1:
            raise
    return workers.preview(dataset, sizes[-1], features, settings.seed, timeout)


def _check_memory(job: Job) -> None:
    key = job.key
    needed, free = COPIES * (job.size_bytes + 8 * key.rows), resources.memory().available
    if needed > free:
        raise UsageError(
            f"{key.dataset} at {key.rows:,} × {key.features:,} needs about {needed / 1e9:,.1f} GB of memory, "
            f"and {free / 1e9:.1f} GB are free. Ask for fewer --rows."
        )


def _kept(jobs: list[Job]) -> list[Job]:
    """The smallest stay in memory. The others take turns in the room that is left, which one alone need not do."""
    free = resources.memory().available
    room = min(KEPT_SHARE * free, free - COPIES * max(job.size_bytes for job in jobs))
    others = []
    for count, job in enumerate(sorted(jobs, key=lambda job: job.size_bytes), 1):
        room -= job.size_bytes
        if room < 0 or count > MOST_KEPT:
            others.append(job.key)
    return [replace(job, is_kept=job.key not in others or len(others) == 1) for job in jobs]
