"""How numbers and names are written, everywhere."""

from collections.abc import Sequence

from ..store.cases import Case
from ..timing.stats import Interval


def figure(value: float, digits: int = 3) -> str:
    """So many significant digits, with no exponent."""
    rounded = f"{value:.{digits - 1}e}"
    return f"{float(rounded):,.{max(digits - 1 - int(rounded.partition('e')[2]), 0)}f}"


def seconds(value: float | None, digits: int = 3) -> str:
    return _in_units(value, digits, ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")))


def size(value: float | None, digits: int = 3) -> str:
    return "0 B" if value == 0 else _in_units(value, digits, ((1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1, "B")))


def digits(value: float | None) -> str:
    return "" if value is None else f"{value:.1f}"


def factor(value: float) -> str:
    return figure(value, 3 if 1 <= value < 2 else 2)


def versus(ratio: float) -> str:
    """A time over its baseline's: 3.2×, or 1,700× faster."""
    return f"{factor(ratio)}×" if ratio > 0.995 else f"{factor(1 / ratio)}× faster"


def times(ratio: Interval) -> str:
    """As in 5.1× (4.9–5.3)."""
    middle, low, high = map(factor, ratio)
    return f"{middle}×" if ratio.low == ratio.high else f"{middle}× ({low}–{high})"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def dataset(case: Case) -> str:
    return f"{case.key.dataset}:{case.key.knobs}" if case.key.knobs else case.key.dataset


def shape(case: Case) -> str:
    return f"{case.facts.rows:,} × {case.key.features:,}"


def traits(case: Case) -> list[str]:
    """What makes a case more than plain least squares."""
    key = case.key
    every = {
        "sparse": key.sparse,
        f"ridge {key.alpha:g}": key.alpha,
        "weighted": key.weighted and key.dataset != "weighted",
        f"{key.targets} targets": key.targets > 1,
        "no intercept": not key.intercept,
    }
    return [trait for trait, is_present in every.items() if is_present]


def _in_units(value: float | None, digits: int, units: Sequence[tuple[float, str]]) -> str:
    if value is None:
        return ""
    value = float(f"{value:.{digits}g}")
    scale, unit = next((pair for pair in units if value >= pair[0]), units[-1])
    return f"{figure(value / scale, digits)} {unit}"
