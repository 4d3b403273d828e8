"""Which datasets each suite runs, at which sizes, and for how long."""

from dataclasses import dataclass

from ..catalog.specs import Spec, parse


@dataclass(frozen=True)
class Sweep:
    """A dataset at every pairing of these sizes and penalties. Zero, and no penalties, stand for the dataset's own."""

    text: str
    rows: tuple[int, ...] = (0,)
    features: tuple[int, ...] = (0,)
    ridge: tuple[float, ...] = ()

    @property
    def spec(self) -> Spec:
        return parse(self.text)


@dataclass(frozen=True)
class Suite:
    sweeps: tuple[Sweep, ...]
    budget: float
    cap: float  # a solver expected to need more seconds a call is skipped
    timeout: float = 30  # a call is stopped after this many; it leaves a first call room to compile


def decades(first: int, last: int) -> tuple[int, ...]:
    return tuple(10**exponent for exponent in range(first, last + 1))


DIABETES = (Sweep("diabetes", (0, 10**4, 10**6)), Sweep("diabetes_bmi", (0, 10**4, 10**6)))
FEW_HARD = tuple(map(Sweep, ("conditioned:condition=1e8", "mixed_scales", "timestamps", "collinear:kind=duplicate")))
ALL_HARD = (
    *(Sweep(f"conditioned:condition=1e{k},residual={r}") for r in (0, 1) for k in range(0, 15, 2)),
    *map(Sweep, ("mixed_scales", "timestamps", "polynomial:degree=5", "polynomial:degree=10", "longley")),
    *(Sweep(f"collinear:kind={kind}") for kind in ("duplicate", "difference", "constant", "levels")),
    *map(Sweep, ("years", "outlier", "wide", "large_integers", "column_major", "strided")),
    Sweep("float32", (10**4, 10**6)),
)

SUITES = {
    "quick": Suite(
        (Sweep("synthetic", decades(2, 4), (1, 10)), *map(Sweep, ("diabetes", "diabetes_bmi", "mixed_scales"))),
        budget=15,
        cap=0.2,
    ),
    "default": Suite(
        (
            Sweep("synthetic", decades(2, 7), (1,)),
            Sweep("synthetic", decades(2, 6), (10,)),
            Sweep("synthetic", (10**4,), (100,)),
            *DIABETES,
            *FEW_HARD,
            Sweep("conditioned:condition=1e6,residual=1", (10**5,), (30,)),
        ),
        budget=60,
        cap=2.5,
    ),
    "accuracy": Suite(ALL_HARD, budget=30, cap=2),
    "ridge": Suite(
        (
            Sweep("synthetic", (200_000,), (40,), ridge=(1e-3, 1e3)),
            Sweep("wide", (200,), (600,), ridge=(1e-3, 1e3)),
            Sweep("conditioned:condition=1e6,residual=1", (20_000,), (40,), ridge=(1e-3,)),
            Sweep("weighted", (200_000,), (40,), ridge=(1.0,)),
            Sweep("several_targets", (200_000,), (40,), ridge=(1.0,)),
        ),
        budget=90,
        cap=5,
    ),
    "sparse": Suite(
        (
            Sweep("one_hot", (10_000, 100_000)),
            Sweep("fixed_effects:firms=100,workers=5000", (100_000,)),
            Sweep("fixed_effects:firms=100,mobility=0.01,workers=5000", (50_000,)),
            Sweep("text", (20_000,), (8_000,)),
        ),
        budget=90,
        cap=2,
        timeout=8,
    ),
    "full": Suite(
        (
            Sweep("synthetic", decades(2, 8), (1,)),
            Sweep("synthetic", decades(2, 7), (10,)),
            Sweep("synthetic", (10**4,), (1, 3, 10, 30, 100, 300, 1000)),
            *DIABETES,
            *ALL_HARD,
        ),
        budget=900,
        cap=15,
        timeout=120,
    ),
}
