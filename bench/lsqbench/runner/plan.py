"""Turns what the user asked for into a list of cases, and refuses bad input before any long work."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import psutil

from ..catalog import datasets as catalog
from ..catalog.datasets import Dataset, DatasetSpec
from ..catalog.registry import registered
from ..errors import UsageError, unknown
from ..problem import check_features
from ..store.records import Key, Settings
from . import machine
from .suites import SUITES, Sweep

# The size of a generated dataset that names none with ROWS and FEATURES.
ROWS, FEATURES = 2_000, 10
# Making the data, sharing it and one solver's copy each take about the size of [1 X y].
COPIES = 3
# At sizes that the user chose, slower solvers are worth the wait.
CAP_AT_CHOSEN_SIZES = 10.0


@dataclass(frozen=True)
class Job:
    """A case that is yet to be measured."""

    key: Key
    dataset: Dataset
    features: int  # as asked of the dataset, which may have its own number
    seed: int
    cap: float
    timeout: float
    digits: float | None
    rounds: int  # at most; with none, the first call is all


def plan(settings: Settings, specs: Sequence[DatasetSpec], local: bool = True) -> list[Job]:
    _check(settings, local)
    suite = SUITES[settings.suite]
    timeout = settings.timeout or suite.timeout
    cap = settings.timeout or (max(suite.cap, CAP_AT_CHOSEN_SIZES) if settings.rows else suite.cap)
    shapes = [
        shape for dataset, sweep in _sweeps(settings, specs) for shape in _shapes(dataset, sweep, settings, local)
    ]
    jobs = {}
    for threads in settings.threads or (machine.cores(),):
        for dataset, rows, asked, features, dtype in shapes:
            key = Key(dataset.name, dataset.knob_text, rows, features, dtype, threads)
            jobs[key] = Job(key, dataset, asked, settings.seed, cap, timeout, settings.digits, suite.rounds)
    return list(jobs.values())


def own_size(dataset: Dataset) -> Job:
    """The dataset as it comes, outside any suite."""
    ((_, rows, asked, features, dtype),) = _shapes(dataset, Sweep(dataset.spec), Settings(), local=True)
    key = Key(dataset.name, dataset.knob_text, rows, features, dtype, machine.cores())
    return Job(key, dataset, asked, 0, math.inf, SUITES["full"].timeout, None, rounds=0)


def _check(settings: Settings, local: bool) -> None:
    if settings.suite not in SUITES:
        raise unknown("suite", settings.suite, SUITES)
    for name in ("rows", "features", "threads"):
        if (least := min(getattr(settings, name), default=1)) < 1:
            raise UsageError(f"--{name} must be at least 1, not {least}. Commas separate sizes, so write 1000 or 1e3.")
    check_features(max(settings.features, default=1))
    if local and max(settings.threads, default=1) > machine.logical_cores():
        raise UsageError(f"--threads must be at most {machine.logical_cores()}, the cores available here.")
    if settings.timeout is not None and not 0 < settings.timeout < math.inf:
        raise UsageError(f"--timeout must be a positive number of seconds, not {settings.timeout:g}.")
    if settings.digits is not None and not 0 < settings.digits <= 15:
        raise UsageError(f"--digits must be above 0 and at most 15, not {settings.digits:g}.")
    if settings.seed < 0:
        raise UsageError(f"--seed must be 0 or more, not {settings.seed}.")


def _sweeps(settings: Settings, specs: Sequence[DatasetSpec]) -> Iterator[tuple[Dataset, Sweep]]:
    """Each dataset with its sizes. The suite supplies the sizes, and the knobs, that the user did not name."""
    sweeps = SUITES[settings.suite].sweeps
    if not specs:
        in_suites = {sweep.name for suite in SUITES.values() for sweep in suite.sweeps}
        dropped_in = [name for name in registered("dataset") if name not in in_suites]
        specs = [*dict.fromkeys(sweep.name for sweep in sweeps), *dropped_in]
    for dataset in catalog.resolve(specs, settings.target, settings.predictors):
        for sweep in [sweep for sweep in sweeps if sweep.name == dataset.spec] or [Sweep(dataset.spec)]:
            takes_knobs = ":" in sweep.spec and sweep.name == dataset.spec and not dataset.knobs
            yield dataset.with_knobs(sweep.spec.partition(":")[2]) if takes_knobs else dataset, sweep


def _shapes(
    dataset: Dataset, sweep: Sweep, settings: Settings, local: bool
) -> Iterator[tuple[Dataset, int, int, int, str]]:
    for asked in sorted(settings.features or sweep.features):
        asked = asked or dataset.constant("FEATURES") or FEATURES
        # A small trial shows bad knobs now, and whether the dataset has a size of its own.
        trial_rows = asked + 211
        X = dataset.original(trial_rows, asked, settings.seed).X
        own_rows = len(X) if dataset.data or len(X) != trial_rows else dataset.constant("ROWS") or ROWS
        for rows in sorted(rows or int(own_rows) for rows in settings.rows or sweep.rows):
            needed, free = COPIES * rows * (X.shape[1] + 2) * X.itemsize, psutil.virtual_memory().available
            if local and needed > free:
                raise UsageError(
                    f"{dataset.name} at {rows:,} × {X.shape[1]:,} needs about {needed / 1e9:,.1f} GB of memory, "
                    f"and {free / 1e9:.1f} GB are free. Ask for fewer --rows."
                )
            if rows < trial_rows:
                dataset.original(rows, asked, settings.seed)
            yield dataset, rows, asked, X.shape[1], X.dtype.name
