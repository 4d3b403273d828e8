"""Stored runs as a report shows them: labelled, with some of their solvers, against a chosen baseline."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from ..catalog.solvers import named_baseline
from ..errors import unknown
from ..store.cases import Run


def of(runs: Mapping[Path, Run], solvers: Sequence[str], baseline: str | None) -> dict[str, Run]:
    """Each run by the part of its folder's path that tells it from the others. A solver stands for its variants."""
    variants = [each for run in runs.values() for each in run.manifest.variants]
    known = [name for each in variants for name in (each.name, each.family)]
    for name in set(solvers) - set(known):
        raise unknown("solver", name, dict.fromkeys(known))
    shown = [each for each in variants if not solvers or {each.name, each.family} & {*solvers}]
    baseline = baseline and named_baseline(baseline, shown)
    paths = [folder.resolve() for folder in runs]
    common = os.path.commonpath([path.parent for path in paths])
    views = {
        str(path.relative_to(common)): _view(run, solvers, baseline)
        for path, run in zip(paths, runs.values(), strict=True)
    }
    return {label: run for label, run in views.items() if run.identities}


def _view(run: Run, solvers: Sequence[str], baseline: str | None) -> Run:
    kept = {name: each for name, each in run.identities.items() if not solvers or {name, each.family} & {*solvers}}
    baseline = baseline or run.manifest.settings.baseline
    settings = structs.replace(run.manifest.settings, baseline=baseline if baseline in kept else None)
    cases = tuple(
        replace(
            case,
            cells=tuple(cell for cell in case.cells if cell.solver in kept),
            agreement={pair: digits for pair, digits in case.agreement.items() if kept.keys() >= {*pair}},
        )
        for case in run.cases
    )
    return Run(structs.replace(run.manifest, settings=settings, variants=tuple(kept.values())), cases, run.end)
