"""Which datasets each suite runs, and at which sizes."""

from dataclasses import dataclass

from ..timing.rounds import MAX_ROUNDS
from ..timing.stats import ROUNDS_FOR_INTERVAL


@dataclass(frozen=True)
class Sweep:
    """A dataset at every pairing of these sizes. Zero stands for the dataset's own."""

    spec: str
    rows: tuple[int, ...] = (0,)
    features: tuple[int, ...] = (0,)

    @property
    def name(self) -> str:
        return self.spec.partition(":")[0]


@dataclass(frozen=True)
class Suite:
    sweeps: tuple[Sweep, ...]
    cap: float  # a solver expected to need more seconds a call is skipped
    timeout: float  # a call is stopped after this many; it leaves a first call room to compile
    rounds: int = MAX_ROUNDS


def decades(first: int, last: int) -> tuple[int, ...]:
    return tuple(10**exponent for exponent in range(first, last + 1))


DIABETES = (Sweep("diabetes", (0, 10**4, 10**6)), Sweep("diabetes_bmi", (0, 10**4, 10**6)))
FEW_HARD = tuple(map(Sweep, ("conditioned:condition=1e8", "mixed_scales", "timestamps", "collinear:kind=duplicate")))
ALL_HARD = (
    *(Sweep(f"conditioned:condition=1e{k},residual={r}") for r in (0, 1) for k in range(0, 15, 2)),
    *map(Sweep, ("mixed_scales", "timestamps", "polynomial:degree=5", "polynomial:degree=10", "longley")),
    *(Sweep(f"collinear:kind={kind}") for kind in ("duplicate", "difference", "constant", "levels")),
    *map(Sweep, ("wide", "large_integers", "column_major", "strided")),
    Sweep("float32", (10**4, 10**6)),
)

SUITES = {
    "quick": Suite(
        (
            Sweep("synthetic", decades(2, 4), (1, 10)),
            Sweep("diabetes"),
            Sweep("diabetes_bmi"),
            Sweep("mixed_scales"),
        ),
        cap=0.2,
        timeout=30,
        rounds=2 * ROUNDS_FOR_INTERVAL,
    ),
    "default": Suite(
        (
            Sweep("synthetic", decades(2, 7), (1,)),
            Sweep("synthetic", decades(2, 6), (10,)),
            *DIABETES,
            *FEW_HARD,
        ),
        cap=2.5,
        timeout=30,
    ),
    "accuracy": Suite(ALL_HARD, cap=2, timeout=30, rounds=ROUNDS_FOR_INTERVAL),
    "full": Suite(
        (
            Sweep("synthetic", decades(2, 8), (1,)),
            Sweep("synthetic", decades(2, 7), (10,)),
            Sweep("synthetic", (10**4,), (1, 3, 10, 30, 100, 300, 1000)),
            *DIABETES,
            *ALL_HARD,
        ),
        cap=15,
        timeout=120,
    ),
}
