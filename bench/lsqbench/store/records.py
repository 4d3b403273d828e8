"""What a run stores. A field added later needs a default, so that every stored run still opens."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

FORMAT = 1

Status = Literal[
    "ok", "inaccurate", "wrong", "mutated_input", "error", "crashed", "timeout", "out_of_memory",
    "skipped", "unavailable",
]  # fmt: skip
Seconds = Annotated[float, Meta(gt=0)]
Count = Annotated[int, Meta(gt=0)]


class ThreadPool(Struct, frozen=True):
    library: str
    kernel: str
    threads: int


class Machine(Struct, frozen=True):
    cpu: str
    cores: int
    memory_bytes: int
    system: str
    host: str  # a hash that tells machines apart without naming them

    @property
    def hardware(self) -> str:
        return f"{self.cpu}, {self.cores} cores"


class Cell(Struct, frozen=True, omit_defaults=True):
    solver: str
    status: Status
    message: str = ""
    samples: tuple[Seconds, ...] = ()  # one a round
    first_call_seconds: float | None = None
    peak_bytes: int | None = None
    digits: float | None = None
    certified_digits: float | None = None
    coefficients: tuple[float | None, ...] = ()  # None where not finite
    device: str = ""
    resident_samples: tuple[Seconds, ...] = ()  # with the data already on the device
    device_bytes: int | None = None
    libraries: dict[str, str] = {}
    pools: tuple[ThreadPool, ...] = ()

    def __post_init__(self) -> None:
        if self.status == "ok" and not self.samples:
            raise ValueError("an ok cell has no samples")


class Key(NamedTuple):
    dataset: str
    knobs: str
    rows: int
    features: int
    dtype: str
    threads: int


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
    noise: float  # the share of the time in which other work disturbed the machine
    seconds: float
    cells: tuple[Cell, ...]
    agreement: tuple[tuple[str, str, float], ...]

    @property
    def key(self) -> Key:
        return Key(self.dataset, self.knobs, self.rows, self.features, self.dtype, self.threads)

    def cell(self, solver: str) -> Cell | None:
        return next((cell for cell in self.cells if cell.solver == solver), None)


class Settings(Struct, frozen=True):
    """What was asked for. Paths are relative to the run's folder; data or code given in memory is ""."""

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
    format: int
    started: str
    settings: Settings
    machine: Machine
    blas: tuple[ThreadPool, ...]
    packages: dict[str, str]
    environments: dict[str, dict[str, str]]  # the packages of each --env
    solvers: dict[str, str]  # name -> hash
    datasets: dict[str, str]
    cases: tuple[Key, ...]  # all that were planned
    notes: tuple[str, ...] = ()


class Run(Struct, frozen=True):
    manifest: Manifest
    cases: tuple[Case, ...]  # those that are finished
