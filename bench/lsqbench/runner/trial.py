"""A first pass that is not stored, for commands that want answers and no times."""

from collections.abc import Iterator

from ..store.cases import Case, cases
from ..store.log import Log
from . import schedule
from .pool import Pool
from .setup import Setup
from .visit import measure


def first_pass(ready: Setup, pool: Pool) -> Iterator[Case]:
    """Each case as it ends."""
    log = Log(ready.manifest)
    while (request := schedule.next_visit(ready.plan, log)) and not request.round:
        is_new = request.case not in log.facts
        log.add(measure(request, pool))
        if is_new:
            yield cases(log)[-1]
