"""How each solver did across cases. Its time and its failures stand side by side, and neither enters the other."""

import statistics
from dataclasses import dataclass

from ..status import Status
from ..store.cases import Case, Cell, Run
from .series import by_size


@dataclass(frozen=True)
class Standing:
    family: str
    ratios: list[float]  # in each case where it was ok: its time over the baseline's, or the best correct time
    ran: int
    ok: int
    faults: list[tuple[Case, Cell]]  # the cases in which it ran, and no variant was ok
    worst_digits: float | None
    default_ok: int | None  # for a solver with several variants, the cases in which its default was ok

    @property
    def typical(self) -> float | None:
        return statistics.geometric_mean(self.ratios) if self.ratios else None


def standings(run: Run) -> list[Standing]:
    found = []
    for family in families(run):
        best = [(case, best_variant(run, case, family)) for case in run.measured]
        ran = [(case, cell) for case, cell in best if cell.status.ran]
        correct = [(case, cell) for case, cell in ran if cell.status is Status.OK]
        variants = [identity.name for identity in run.manifest.variants if identity.family == family]
        defaults = [case.cell(family) for case, _ in ran] if len(variants) > 1 and family in variants else None
        found.append(
            Standing(
                family,
                [case.factor(cell, base) for case, cell in correct if (base := reference(run, case))],
                len(ran),
                len(correct),
                [(case, cell) for case, cell in ran if cell.status is not Status.OK],
                min((cell.digits for _, cell in ran if cell.digits is not None), default=None),
                None if defaults is None else sum(bool(cell and cell.status is Status.OK) for cell in defaults),
            )
        )
    return found


def families(run: Run) -> list[str]:
    """The solvers, fastest first at the largest size of the main sweep that each reached. No bystander enters that."""
    cases = [case for series in by_size(run)[:1] for case in reversed(series.cases)] + list(run.measured)

    def order(family: str) -> tuple[float, ...]:
        cells = (best_variant(run, case, family) for case in cases)
        return next(((n, cell.seconds) for n, cell in enumerate(cells) if cell.status is Status.OK), (len(cases),))

    return sorted(dict.fromkeys(identity.family for identity in run.manifest.variants), key=order)


def best_variant(run: Run, case: Case, family: str) -> Cell:
    """The fastest that is ok; failing that, the one that came closest."""

    def order(cell: Cell) -> tuple[float, ...]:
        if cell.status is Status.OK:
            return 0, cell.seconds
        return 1, not cell.status.ran, -1 - cell.digits if cell.digits is not None else 0

    return min((cell for cell in case.cells if run.family(cell) == family), key=order)


def reference(run: Run, case: Case) -> Cell | None:
    """The cell to which ratios refer: the baseline's, or else the fastest correct one."""
    if baseline := run.manifest.settings.baseline:
        cell = case.cell(baseline)
        return cell if cell and cell.time else None
    return next(iter(case.correct), None)


def fastest_first(case: Case) -> list[Cell]:
    others = [cell for cell in case.cells if cell.status is not Status.OK]
    return case.correct + sorted(others, key=lambda cell: (cell.seconds, not cell.status.ran))
