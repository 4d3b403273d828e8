"""Runs cases on a Dask cluster, one at a time on each host."""

import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from ..catalog.solvers import Solver
from ..errors import UsageError
from ..store.records import Case
from . import forecast, remote
from .plan import Job

try:
    import distributed as dask
    from distributed.comm import get_address_host
except ImportError:
    raise UsageError("--scheduler needs Dask. Run: pip install distributed") from None

CONNECT_SECONDS = 5
# How often the hosts are looked at again while cases run. It may share a machine with one, so not often.
POLL_SECONDS = 1.0


@contextmanager
def connected(scheduler: Any) -> Iterator[Any]:
    """A client whose workers all have this lsqbench. One that the caller made stays open."""
    try:
        own = (
            dask.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
            if isinstance(scheduler, str)
            else None
        )
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {scheduler}: {error}. Is it running there?") from None
    with own or nullcontext(scheduler) as client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise UsageError(
                f"the scheduler has no workers. Start one: dask worker {client.scheduler.address}"
            ) from None
        _check_workers(client, list(client.nthreads()))
        yield client


def on_cluster(
    client: Any,
    solvers: Sequence[Solver],
    jobs: Sequence[Job],
    done: Sequence[Case],
    tick: Callable[[], None],
) -> Generator[Case, None, None]:
    """Gives each host its next case when its last ends, so that what is skipped can follow from the results."""
    run, names = uuid.uuid4().hex, [solver.name for solver in solvers]
    waiting, running = deque(jobs), dict[Any, str]()
    ended = SimpleQueue[Any]()
    checked = set(client.nthreads())
    try:
        while waiting or running:
            addresses = sorted(client.nthreads())
            _check_workers(client, [address for address in addresses if address not in checked])
            checked.update(addresses)
            # Always the same worker of a host, which then keeps its solver processes from case to case.
            for host, address in {get_address_host(address): address for address in addresses}.items():
                if waiting and host not in running.values():
                    job = waiting.popleft()
                    task = partial(remote.measure, run, solvers, job, forecast.skips(job, names, done))
                    # If that worker is lost, Dask runs the case again on another.
                    future = client.submit(
                        task, key=f"lsqbench-{uuid.uuid4().hex}", workers=[address], allow_other_workers=True
                    )
                    running[future] = host
                    future.add_done_callback(ended.put)
            with suppress(Empty):
                future = ended.get(timeout=POLL_SECONDS)
                del running[future]
                yield future.result()
            tick()
    except (dask.KilledWorker, CancelledError) as error:
        raise ConnectionError(f"the cluster failed: {error}.") from None
    finally:
        with suppress(OSError, CancelledError):
            client.cancel(list(running))
            client.run(remote.close, run, on_error="ignore")


def _check_workers(client: Any, addresses: list[str]) -> None:
    def fingerprint() -> str:
        """Nested, so that it travels by value and can run where lsqbench is missing."""
        from lsqbench.runner import remote

        return remote.fingerprint()

    found = client.run(fingerprint, workers=addresses, on_error="return") if addresses else {}
    for address, theirs in found.items():
        if theirs != remote.fingerprint():
            cause = (
                f"cannot import lsqbench ({theirs!r})" if isinstance(theirs, Exception) else f"has lsqbench {theirs}"
            )
            raise UsageError(
                f"the worker at {address} {cause}. Install the same there as here: {remote.fingerprint()}."
            )
