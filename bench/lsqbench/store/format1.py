"""Runs of format 1, in which a case was one stay with a sample of every solver a round. They keep their figures."""

import math
import statistics
from collections.abc import Sequence
from functools import cache

from msgspec import Struct

from ..catalog import specs
from ..catalog.reading import Reading
from ..catalog.solvers import Identity
from ..status import Status
from ..timing.child.protocol import ThreadPool
from ..timing.stats import Interval
from . import records
from .records import Count, Key, Machine, Seconds

# The sign test needs six rounds to reach 95%.
ROUNDS_FOR_INTERVAL = 6
# Smaller gaps were taken for the effect of memory layout.
FLOOR = 1.03
# With 1, 2, or 3 to 5 rounds, whole ranges had to lie this far apart.
FAR = (1.6, 1.3, 1.15)


class Cell(Struct, frozen=True):
    solver: str
    status: Status
    message: str = ""
    samples: tuple[Seconds, ...] = ()
    first_call_seconds: float | None = None
    peak_bytes: int | None = None
    digits: float | None = None
    certified_digits: float | None = None
    coefficients: tuple[float | None, ...] = ()
    device: str = ""
    resident_samples: tuple[Seconds, ...] = ()
    device_bytes: int | None = None
    libraries: dict[str, str] = {}
    pools: tuple[ThreadPool, ...] = ()

    def __post_init__(self) -> None:
        if self.status is Status.OK and not self.samples:
            raise ValueError("an ok cell has no samples")

    @property
    def outcome(self) -> records.Outcome:
        shared = set(self.__struct_fields__) & set(records.Outcome.__struct_fields__)
        return records.Outcome(**{name: getattr(self, name) for name in shared})


class Case(Struct, frozen=True):
    dataset: str
    knobs: str
    rows: Count
    features: Count
    dtype: str
    threads: Count
    resampled: bool
    hard: bool
    rank: int
    parameters: int
    condition: float
    attainable: float
    machine: Machine
    noise: float
    seconds: float
    cells: tuple[Cell, ...]
    agreement: tuple[tuple[str, str, float], ...]

    @property
    def key(self) -> Key:
        return Key(self.dataset, self.knobs, self.rows, self.features, self.dtype, self.threads)

    @property
    def facts(self) -> records.Facts:
        shared = set(self.__struct_fields__) & set(records.Facts.__struct_fields__)
        return records.Facts(**{name: getattr(self, name) for name in shared})


class Settings(Struct, frozen=True):
    suite: str = "default"
    solvers: tuple[str, ...] = ()
    datasets: tuple[str, ...] = ()
    rows: tuple[int, ...] = ()
    features: tuple[int, ...] = ()
    threads: tuple[int, ...] = ()
    target: str | None = None
    predictors: tuple[str, ...] = ()
    timeout: float | None = None
    digits: float | None = None
    env: dict[str, str] = {}
    seed: int = 0


class Manifest(Struct, frozen=True):
    started: str
    settings: Settings
    machine: Machine
    blas: tuple[ThreadPool, ...]
    packages: dict[str, str]
    environments: dict[str, dict[str, str]]
    solvers: dict[str, str]
    datasets: dict[str, str]
    cases: tuple[Key, ...]
    notes: tuple[str, ...] = ()

    def migrated(self) -> records.Manifest:
        old = self.settings
        settings = records.Settings(
            suite=old.suite,
            solvers=tuple(map(specs.Spec, old.solvers)),
            datasets=tuple(map(specs.Spec, old.datasets)),
            rows=old.rows,
            features=old.features,
            threads=old.threads,
            reading=Reading(targets=(old.target,) if old.target else (), predictors=old.predictors),
            timeout=old.timeout,
            digits=old.digits,
            env=old.env,
            seed=old.seed,
        )
        variants = tuple(self._identity(name, digest) for name, digest in self.solvers.items())
        return records.Manifest(
            1, self.started, settings, self.machine, self.blas, self.packages, self.environments, variants,
            self.datasets, self.cases, (records.Stage(tuple(self.solvers), 0, 0),), self.notes,
        )  # fmt: skip

    def _identity(self, name: str, digest: str) -> Identity:
        solver, _, label = name.rpartition("@")
        is_elsewhere = solver and label in self.environments
        return Identity(solver, digest, environment=label) if is_elsewhere else Identity(name, digest)


def interval(samples: Sequence[float]) -> Interval:
    """The median with its 95% sign-test interval, or with the range if there are too few samples."""
    ordered = sorted(samples)
    k = _tail(len(ordered))
    return Interval(statistics.median(ordered), ordered[k], ordered[-1 - k])


def ratio(samples: Sequence[float], base: Sequence[float]) -> Interval:
    """Paired over the rounds that both ran."""
    return Interval(*map(math.exp, interval([math.log(a / b) for a, b in zip(samples, base, strict=False)])))


def is_faster(samples: Sequence[float], other: Sequence[float]) -> bool:
    rounds = min(len(samples), len(other))
    if rounds >= ROUNDS_FOR_INTERVAL:
        return ratio(other, samples).low > FLOOR
    return interval(other).low > interval(samples).high * FAR[min(rounds, len(FAR)) - 1]


@cache
def _tail(count: int) -> int:
    """How many samples can be dropped from each end while the rest holds the median with 95% confidence."""
    k, mass = 0, 1
    while (mass := mass + math.comb(count, k + 1)) <= 0.025 * 2**count:
        k += 1
    return k
