"""Settles a run before it starts: its solvers, its jobs and the manifest that records them."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ..catalog import solvers as catalog
from ..catalog.datasets import DatasetSpec
from ..catalog.solvers import Solver, SolverSpec
from ..errors import UsageError
from ..store.records import FORMAT, Manifest, Settings, ThreadPool
from ..timing.child.software import thread_pools
from . import machine
from .plan import Job, plan

SolverSpecs = Sequence[SolverSpec] | Mapping[str, SolverSpec]


@dataclass(frozen=True)
class Setup:
    solvers: list[Solver]
    jobs: list[Job]
    manifest: Manifest


def prepare(settings: Settings, solver_specs: SolverSpecs, dataset_specs: Sequence[DatasetSpec], local: bool) -> Setup:
    notes = []
    if not solver_specs:
        solver_specs, absent = catalog.installed()
        if absent:
            notes.append(f"Left out, as their libraries are not installed: {', '.join(absent)}.")
    solvers = catalog.resolve(solver_specs)
    interpreters = {label: machine.interpreter(label, python) for label, python in settings.env.items()}
    pythons = {label: path for label, (path, _) in interpreters.items()}
    jobs = plan(settings, dataset_specs, local)
    datasets = list({(job.dataset.name, job.dataset.knob_text): job.dataset for job in jobs}.values())
    notes += [f"{dataset.name}: {note}" for dataset in datasets if dataset.data for note in dataset.data.notes]
    named = [f"{d.spec}:{d.knob_text}" if d.knobs and _has_knobs(d.name, dataset_specs) else d.spec for d in datasets]
    settings = replace(
        settings,
        solvers=tuple(solver.spec for solver in solvers),
        datasets=tuple(dict.fromkeys(named)) if dataset_specs else (),
        env=pythons,
    )
    solvers = catalog.in_environments(solvers, pythons)
    manifest = Manifest(
        format=FORMAT,
        started=datetime.now(UTC).isoformat(timespec="milliseconds"),
        settings=settings,
        machine=machine.describe(),
        blas=msgspec.convert(thread_pools(), tuple[ThreadPool, ...]),
        packages=machine.packages(),
        environments={label: versions for label, (_, versions) in interpreters.items()},
        solvers={solver.name: solver.digest for solver in solvers},
        datasets={dataset.name: dataset.digest for dataset in datasets},
        cases=tuple(job.key for job in jobs),
        notes=tuple(notes),
    )
    return Setup(solvers, jobs, manifest)


def stored_in(folder: Path, manifest: Manifest) -> Manifest:
    """The manifest with its paths made relative to the run's folder, so that it can be shared or moved."""

    def relative(spec: str) -> str:
        return os.path.join(os.curdir, os.path.relpath(spec, folder.resolve())) if os.sep in spec else spec  # noqa: PTH118

    settings = manifest.settings
    settings = replace(
        settings,
        solvers=tuple(map(relative, settings.solvers)),
        datasets=tuple(map(relative, settings.datasets)),
        env={label: relative(python) for label, python in settings.env.items()},
    )
    return replace(manifest, settings=settings)


def resume(
    folder: Path, old: Manifest, solver_specs: SolverSpecs, dataset_specs: Sequence[DatasetSpec], local: bool
) -> Setup:
    """The stored run set up again. Refuses if its remaining cases would not be comparable with the rest."""

    def absolute(spec: str) -> str:
        return os.path.normpath(folder.resolve() / spec) if os.sep in spec else spec

    settings = replace(old.settings, env={label: absolute(python) for label, python in old.settings.env.items()})
    if ("" in settings.solvers and not solver_specs) or ("" in settings.datasets and not dataset_specs):
        raise UsageError(f"{folder} ran functions or arrays. Pass them again: lsqbench.run(..., resume=folder).")
    setup = prepare(
        settings,
        solver_specs or dict(zip(old.solvers, map(absolute, settings.solvers), strict=False)),
        dataset_specs or [absolute(spec) for spec in settings.datasets],
        local,
    )
    new = setup.manifest
    changes = [
        *(f"solver {name}" for name in _differing(old.solvers, new.solvers)),
        *(f"dataset {name}" for name in _differing(old.datasets, new.datasets)),
        *(f"the version of {name}" for name in _differing(old.packages, new.packages)),
        *(f"environment {name}" for name in _differing(old.environments, new.environments)),
        *["the machine"] * (old.machine.hardware != new.machine.hardware or old.machine.system != new.machine.system),
    ]
    if changes or old.cases != new.cases or list(old.solvers) != list(new.solvers):
        raise UsageError(f"cannot resume {folder}: {', '.join(changes) or 'its plan'} changed. Start a new run.")
    return setup


def _has_knobs(name: str, specs: Sequence[DatasetSpec]) -> bool:
    """Whether the knobs are the user's own, rather than the suite's."""
    return any(isinstance(spec, str) and ":" in spec and Path(spec.partition(":")[0]).stem == name for spec in specs)


def _differing(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    return sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))
