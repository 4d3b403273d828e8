"""How numbers and names are written, everywhere."""

from collections.abc import Sequence

from ..errors import printable as printable
from ..store.records import Case, Cell, Key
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


def times(ratio: Interval) -> str:
    """As in 5.1× (4.9–5.3). A single round has no interval."""
    middle, low, high = (figure(value, 3 if ratio.middle < 2 else 2) for value in ratio)
    return f"{middle}×" if ratio.low == ratio.high else f"{middle}× ({low}–{high})"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def dataset(case: Case | Key) -> str:
    return f"{case.dataset}:{case.knobs}" if case.knobs else case.dataset


def shape(case: Case | Key) -> str:
    return f"{case.rows:,} × {case.features:,}"


def solver(cell: Cell) -> str:
    """Its name, with its status unless that is ok."""
    return cell.solver if cell.status == "ok" else f"{cell.solver} ({cell.status})"


def _in_units(value: float | None, digits: int, units: Sequence[tuple[float, str]]) -> str:
    if value is None:
        return ""
    value = float(f"{value:.{digits}g}")
    scale, unit = next((pair for pair in units if value >= pair[0]), units[-1])
    return f"{figure(value / scale, digits)} {unit}"
