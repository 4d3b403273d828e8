"""What a run stores. A field added later needs a default, so that every stored run still opens."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from ..catalog.reading import Reading
from ..catalog.solvers import Identity
from ..catalog.specs import Spec
from ..status import Status
from ..timing.child.protocol import ThreadPool

FORMAT = 2

Seconds = Annotated[float, Meta(gt=0)]
Count = Annotated[int, Meta(gt=0)]


class Machine(Struct, frozen=True):
    cpu: str
    cores: int
    memory_bytes: int
    system: str
    host: str  # a hash that tells machines apart without naming them

    @property
    def hardware(self) -> str:
        return f"{self.cpu}, {self.cores} cores"


class Key(NamedTuple):
    """A case, as it was planned."""

    dataset: str
    knobs: str
    rows: Count
    features: Count
    dtype: str
    threads: Count
    alpha: float = 0.0
    weighted: bool = False
    targets: int = 1
    sparse: bool = False
    intercept: bool = True


class Settings(Struct, frozen=True):
    """What was asked for."""

    suite: str = "default"
    solvers: tuple[Spec, ...] = ()
    datasets: tuple[Spec, ...] = ()
    rows: tuple[int, ...] = ()
    features: tuple[int, ...] = ()
    threads: tuple[int, ...] = ()
    ridge: tuple[float, ...] = ()
    reading: Reading = Reading()
    timeout: float | None = None
    digits: float | None = None
    budget: float | None = None
    baseline: str | None = None
    env: dict[str, str] = {}
    seed: int = 0


class Stage(Struct, frozen=True):
    """The run itself, or a later addition of solvers to it."""

    solvers: tuple[str, ...]
    budget: float
    longest: float = 0  # a budget that the user did not choose stretches to this, if the first pass is slow


class Manifest(Struct, frozen=True):
    format: int
    started: str
    settings: Settings
    machine: Machine
    blas: tuple[ThreadPool, ...]
    packages: dict[str, str]
    environments: dict[str, dict[str, str]]  # the packages of each --env
    variants: tuple[Identity, ...]
    datasets: dict[str, str]  # name -> hash
    cases: tuple[Key, ...]  # all that were planned
    stages: Annotated[tuple[Stage, ...], Meta(min_length=1)]
    notes: tuple[str, ...] = ()
    usual_pulse: float = 0.0  # of the machine, from an earlier run on it

    @property
    def solvers(self) -> dict[str, Identity]:
        return {identity.name: identity for identity in self.variants}


class Facts(Struct, frozen=True, omit_defaults=True):
    """What a case turned out to be. It has no rank or condition where they are unknown."""

    machine: Machine
    rows: Count  # a generator may round those asked for
    has_data: bool = True  # false where the dataset, or its truth, could not be had
    resampled: bool = False
    hard: bool = False
    nonzeros: int | None = None
    rank: int | None = None
    parameters: int | None = None
    condition: float | None = None
    attainable: float | None = None
    required_digits: float | None = None
    making_seconds: float = 0.0


class Outcome(Struct, frozen=True, omit_defaults=True):
    """All that is known of a cell, but for its samples. A later one replaces an earlier."""

    solver: str
    status: Status
    message: str = ""
    warning: str = ""
    digits: float | None = None
    certified_digits: float | None = None
    coefficients: tuple[float | None, ...] = ()  # of its worst answer, row by row; None where not finite
    first_call_seconds: float | None = None
    peak_bytes: int | None = None
    device_bytes: int | None = None
    made_dense: bool = False  # it got a sparse problem as a dense array
    inspected: bool = False  # weighed when warm, and probed for stale answers

    @property
    def is_timed(self) -> bool:
        return self.digits is not None


class Software(Struct, frozen=True, omit_defaults=True):
    """What a solver's worker runs on."""

    family: str
    load_seconds: float | None = None
    device: str = ""
    libraries: dict[str, str] = {}
    pools: tuple[ThreadPool, ...] = ()

    def changed_since(self, before: "Software") -> list[str]:
        """Of the libraries and modules that both had imported. Which those are depends on the cases that ran."""
        return [name for name, version in self.libraries.items() if before.libraries.get(name, version) != version]


class Sample(Struct, frozen=True, array_like=True, omit_defaults=True):
    solver: str
    seconds: Seconds  # the mean of a loop
    calls: Count
    pulse: float = 0.0  # the microseconds of a fixed scrap of work, around the loop's calmest stretches
    waited: float = 0.0  # for a core, as a share of the loop's time
    crowded: bool = False  # it waited, and other programs were running
    cold: bool = False  # a worker's first call on the case
    resident_seconds: float | None = None  # with the data already on the device
    computing: float = 0.0  # the share of its time that goes by the core's clock, and is no sleep or wait for a device


class Visit(Struct, frozen=True, omit_defaults=True, tag="visit"):
    """A short stay at one case, in which some of its solvers are sampled in turn."""

    case: int  # its place in the manifest
    samples: tuple[Sample, ...]
    round: int = 0  # 0 is the first pass
    stage: int = 0
    at: float = 0.0  # the seconds of the stage's budget that were spent when it ended
    link: float = 0.0  # the microseconds to pass a fixed scrap of data between two cores
    facts: Facts | None = None
    outcomes: tuple[Outcome, ...] = ()
    software: tuple[Software, ...] = ()
    agreement: tuple[tuple[str, str, float], ...] = ()


class End(Struct, frozen=True, tag="end"):
    """Closes a stage that was not interrupted."""

    stage: int
    at: float
    reason: Literal["budget", "first pass", "nothing to time"]
