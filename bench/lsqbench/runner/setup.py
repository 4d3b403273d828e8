"""Settles a run before it starts: its variants, its jobs and the manifest that records them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from .. import resources
from ..catalog import solvers as catalog
from ..catalog.datasets import DatasetSpec
from ..catalog.solvers import SolverSpecs, Variant
from ..catalog.specs import Spec
from ..errors import UsageError, shareable
from ..store.records import FORMAT, Manifest, Settings, Stage
from ..timing.child.software import thread_pools
from ..timing.pool import Workers
from . import locations, machine, plan, usual_clock
from .plan import Job, Limits
from .schedule import Plan
from .suites import SUITES

# A run that the user composes gets this long to start and to outlast a mood, and this long for each cell.
BASE_SECONDS, SECONDS_A_CELL = 5.0, 0.22
# Each worker is a process with its libraries loaded.
MAX_WORKERS, MAX_VARIANTS = 100, 500


@dataclass(frozen=True)
class Setup:
    variants: list[Variant]
    plan: Plan
    manifest: Manifest  # with whole paths

    def with_jobs(self, jobs: list[Job], limits: Limits) -> "Setup":
        manifest = replace(self.manifest, cases=tuple(job.key for job in jobs))
        return Setup(self.variants, Plan(dict(enumerate(jobs)), limits), manifest)


@dataclass(frozen=True)
class Asked:
    """The solvers and datasets of a call, which may be objects that no file can hold."""

    solvers: SolverSpecs
    datasets: Sequence[DatasetSpec]
    is_local: bool = True
    at_own_size: bool = False  # of each dataset, and not at the sizes of a suite


def prepare(settings: Settings, asked: Asked, workers: Workers) -> Setup:
    plan.check(settings, asked.is_local)
    named = catalog.resolve(asked.solvers)
    _check_count(named, settings)
    interpreters = {label: machine.interpreter(label, python) for label, python in settings.env.items()}
    settings = replace(settings, env={label: path for label, (path, _) in interpreters.items()})
    if asked.is_local:  # they import while the datasets are looked at
        workers.start(named, settings.threads[0] if settings.threads else resources.cores())
    given = plan.datasets(settings, asked.datasets)
    jobs = plan.jobs(
        settings, given, workers, () if asked.at_own_size else SUITES[settings.suite].sweeps, asked.is_local
    )
    variants, notes = (named, []) if named else _suited(jobs)
    if settings.suite in ("ridge", "sparse") or not (named or asked.at_own_size or _kinds(jobs) == {"plain"}):
        variants = catalog.swept(variants)
    notes += [f"{dataset.name}: {note}" for dataset in given if dataset.data for note in dataset.data.notes]
    settings = replace(
        settings,
        solvers=tuple(variant.spec for variant in variants),
        datasets=tuple(dataset.spec for dataset in given),
    )
    variants = catalog.in_environments(variants, settings.env)
    _check_count(variants, settings)
    if settings.baseline:
        identities = [variant.identity for variant in variants]
        settings = replace(settings, baseline=catalog.named_baseline(settings.baseline, identities))
    manifest = Manifest(
        format=FORMAT,
        started=datetime.now(UTC).isoformat(timespec="microseconds"),
        settings=settings,
        machine=machine.describe(),
        blas=tuple(thread_pools()),
        packages=machine.packages(),
        environments={label: versions for label, (_, versions) in interpreters.items()},
        variants=tuple(variant.identity for variant in variants),
        datasets={dataset.name: dataset.digest for dataset in given},
        cases=tuple(job.key for job in jobs),
        stages=(_stage(settings, variants, len(jobs)),),
        notes=tuple(map(shareable, notes)),
        usual_pulse=usual_clock.recalled(),
    )
    return Setup(variants, Plan(dict(enumerate(jobs)), Limits.of(settings)), manifest)


def resume(folder: Path, old: Manifest, asked: Asked, workers: Workers) -> Setup:
    """The stored run set up again. Refuses if its remaining visits would not be comparable with the rest."""
    settings = locations.recalled(old)
    if not asked.solvers and not all(spec.location for spec in settings.solvers):
        raise UsageError(f"{folder} ran functions. Pass them again: lsqbench.run(..., resume=folder).")
    setup = _again(folder, old, Asked(asked.solvers or settings.solvers, asked.datasets, asked.is_local), workers)
    digests = [{name: each.digest for name, each in manifest.solvers.items()} for manifest in (old, setup.manifest)]
    _refuse_changes("resume", folder, old, setup.manifest, [f"solver {name}" for name in _differing(*digests)])
    plan = Plan(setup.plan.jobs, setup.plan.limits, frozenset(old.solvers))
    return Setup(setup.variants, plan, replace(old, settings=settings))


def extend(folder: Path, old: Manifest, asked: Asked, budget: float | None, workers: Workers) -> Setup:
    """The stored run with more solvers. Stored ones that are still to be had, unchanged, can be their neighbours."""
    if not asked.solvers:
        raise UsageError("--add-to needs a solver to add. Name it with -s.")
    setup = _again(folder, old, asked, workers)
    _refuse_changes("add to", folder, old, setup.manifest, [])
    for name in (variant.name for variant in setup.variants if variant.name in old.solvers):
        raise UsageError(f'{folder} already has a solver called "{name}". Give the new one another name.')
    settings = locations.recalled(old)
    families = {identity.family: identity.digest for identity in old.variants}
    for identity in setup.manifest.variants:
        if families.get(identity.family, identity.digest) != identity.digest:
            raise UsageError(f"cannot add to {folder}: solver {identity.family} changed. Start a new run.")
    stored = catalog.in_environments([each for spec in settings.solvers for each in _if_found(spec)], settings.env)
    neighbours = [variant for variant in stored if variant.identity in old.variants]
    manifest = replace(
        old,
        settings=replace(settings, solvers=settings.solvers + setup.manifest.settings.solvers),
        variants=old.variants + setup.manifest.variants,
        stages=(*old.stages, _stage(replace(settings, budget=budget), setup.variants, len(old.cases), added=True)),
    )
    plan = Plan(setup.plan.jobs, setup.plan.limits, frozenset(variant.name for variant in neighbours))
    return Setup(neighbours + setup.variants, plan, manifest)


def _again(folder: Path, old: Manifest, asked: Asked, workers: Workers) -> Setup:
    settings = locations.recalled(old)
    if not asked.datasets and not all(spec.location for spec in settings.datasets):
        raise UsageError(f"{folder} ran on data in memory. Pass it again, as datasets=.")
    settings = replace(settings, baseline=None)
    return prepare(settings, Asked(asked.solvers, asked.datasets or settings.datasets, asked.is_local), workers)


def _refuse_changes(verb: str, folder: Path, old: Manifest, new: Manifest, changes: list[str]) -> None:
    changes += [f"dataset {name}" for name in _differing(old.datasets, new.datasets)]
    # A library that was installed since, as for an added solver, changes none that the run used.
    changes += [f"the version of {name}" for name in _differing(old.packages, new.packages) if name in old.packages]
    changes += [f"environment {name}" for name in _differing(old.environments, new.environments)]
    if (old.machine.hardware, old.machine.system) != (new.machine.hardware, new.machine.system):
        changes.append("the machine")
    if changes or old.cases != new.cases:
        raise UsageError(f"cannot {verb} {folder}: {', '.join(changes) or 'its plan'} changed. Start a new run.")


def _stage(settings: Settings, variants: list[Variant], cases: int, added: bool = False) -> Stage:
    names, suite = tuple(variant.name for variant in variants), SUITES[settings.suite]
    if settings.budget:
        return Stage(names, settings.budget)
    cells = cases * (len(names) + 1 if added else len(names))
    return Stage(names, min(BASE_SECONDS + SECONDS_A_CELL * cells, suite.budget), suite.budget)


def _suited(jobs: list[Job]) -> tuple[list[Variant], list[str]]:
    """Every installed solver that is meant for these problems, and a note on the optional ones that are not."""
    names, absent = catalog.installed(_kinds(jobs))
    notes = [f"Left out, as their libraries are not installed: {', '.join(absent)}."] if absent else []
    return catalog.resolve(names), notes


def _kinds(jobs: list[Job]) -> set[str]:
    keys = [job.key for job in jobs]
    return {"sparse" if key.sparse else "ridge" if key.alpha else "plain" for key in keys}


def _check_count(variants: list[Variant], settings: Settings) -> None:
    workers = len({variant.identity.family for variant in variants}) * max(len(settings.threads), 1)
    if workers > MAX_WORKERS or len(variants) > MAX_VARIANTS:
        raise UsageError(
            f"{len(variants):,} solvers need {workers:,} workers. The limits are {MAX_VARIANTS} solvers, counting each "
            f"setting of knobs, and {MAX_WORKERS} workers. Choose fewer with -s."
        )


def _if_found(spec: Spec) -> list[Variant]:
    try:
        return catalog.resolve([spec]) if spec.location else []
    except UsageError:
        return []


def _differing(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    return sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))
