"""Measures the cases that a run's folder lacks, and saves each as it ends."""

from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Protocol

from ..catalog.solvers import Solver
from ..store import folder as store
from ..store.records import Case, Key
from . import forecast
from .case import CaseRunner
from .plan import Job
from .setup import Setup


class Progress(Protocol):
    def start(self, efforts: dict[Key, float]) -> None: ...

    def tick(self) -> None:
        """Called between samples: the only time at which drawing disturbs nothing."""

    def finished(self, case: Case) -> None: ...


def complete(folder: Path, setup: Setup, progress: Progress, client: Any = None) -> None:
    with store.appending(folder) as append:
        done = list(store.read(folder).cases)
        keys = {case.key for case in done}
        jobs = [job for job in setup.jobs if job.key not in keys]
        progress.start({job.key: forecast.effort(job.key) for job in jobs})
        if client:
            from .cluster import on_cluster

            cases = on_cluster(client, setup.solvers, jobs, done, progress.tick)
        else:
            cases = local(setup.solvers, jobs, done, progress)
        with closing(cases):
            for case in cases:
                append(case)
                done.append(case)
                progress.finished(case)


def local(
    solvers: Sequence[Solver], jobs: Sequence[Job], done: Sequence[Case], progress: Progress
) -> Generator[Case, None, None]:
    names = [solver.name for solver in solvers]
    with closing(CaseRunner(solvers)) as runner:
        for job in jobs:
            yield runner.run(job, forecast.skips(job, names, done), progress.tick)
