"""Opens a new run, or a stored one to go on with, and holds its workers and files until it ends."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from ..errors import UsageError
from ..store import folder as store
from ..store.log import Log
from ..store.records import End, Settings, Visit
from ..timing.pool import Workers
from . import locations, loop, plan, schedule, setup, usual_clock
from .pool import Pool


class Places(NamedTuple):
    out: Path | None
    resume: Path | None
    add_to: Path | None


@dataclass(frozen=True)
class Session:
    folder: Path
    log: Log
    visits: loop.Visits
    clock: loop.Clock
    append: Callable[[Visit | End], None]
    close: Callable[[], None]

    def complete(self, show: Callable[[float], None]) -> None:
        """`show` gets the budget after each visit: the only time at which drawing disturbs nothing."""

        def keep(entry: Visit | End) -> None:
            self.append(entry)
            show(schedule.budget(self.log))

        if not self.log.end:
            show(schedule.budget(self.log))
            loop.complete(self.log, self.visits, self.clock, keep)
            usual_clock.remember(self.log)


@contextmanager
def opened(settings: Settings, asked: setup.Asked, places: Places, scheduler: Any) -> Iterator[Session]:
    _check_options(settings, places)
    with ExitStack() as stack:
        client = None
        if scheduler:
            from . import cluster

            client = stack.enter_context(cluster.connected(scheduler))
        clock, workers = loop.Clock(), stack.enter_context(closing(Workers()))
        if folder := places.resume or places.add_to:
            log = store.read_log(folder)
            append = stack.enter_context(store.appending(folder))
            if places.resume:
                ready = setup.resume(folder, log.manifest, asked, workers)
            elif not log.end:
                raise UsageError(f"{folder} was interrupted. Finish it first: lsqbench run --resume {folder}")
            else:
                ready = setup.extend(folder, log.manifest, asked, settings.budget, workers)
                store.write_manifest(folder, locations.hidden(ready.manifest))
        else:
            ready = setup.prepare(settings, asked, workers)
            folder = store.create(places.out, locations.hidden(ready.manifest))
            append = stack.enter_context(store.appending(folder))
        log = store.read_log(folder)
        if client:
            workers.close()
            visits = cluster.on_cluster(client, ready.variants, ready.plan, log)
        else:
            visits = loop.local(ready.plan, log, stack.enter_context(closing(Pool(ready.variants, workers))))
        yield Session(folder, log, visits, clock, append, stack.close)


def _check_options(settings: Settings, places: Places) -> None:
    if places.resume and (places.out or places.add_to or settings != Settings()):
        raise UsageError("--resume goes on with the run's own settings. Leave the other options out.")
    if places.add_to and (places.out or replace(settings, budget=None) != Settings()):
        raise UsageError("--add-to uses the run's own settings. Give only -s, and --budget if you wish.")
    if places.add_to:
        plan.check(settings, local=False)
