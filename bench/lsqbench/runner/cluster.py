"""Makes visits on a Dask cluster, one at a time on each host. A case stays with the host that began it."""

import sys
import time
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from ..catalog.solvers import Variant
from ..errors import UsageError
from ..store.log import Log
from . import remote, schedule
from .loop import Visits
from .schedule import Plan, Request

try:
    import distributed as dask
    from distributed.comm import get_address_host
except ImportError:
    raise UsageError("--scheduler needs Dask. Run: pip install distributed") from None

CONNECT_SECONDS = 5
# How often the hosts are looked at again. The client may share a machine with one, so not often.
POLL_SECONDS = 1.0


@dataclass
class Host:
    address: str  # always the same worker of the host, which then keeps its solver processes and data
    hardware: str
    cases: set[int] = field(default_factory=set)
    future: Any = None
    request: Request | None = None


@contextmanager
def connected(scheduler: Any) -> Iterator[Any]:
    """A client with at least one worker. One that the caller made stays open."""
    try:
        own = None
        if isinstance(scheduler, str):
            own = dask.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {scheduler}: {error}. Is it running there?") from None
    with own or nullcontext(scheduler) as client:
        if not client.nthreads():
            print(f"Waiting for a worker. To start one: dask worker {client.scheduler.address}", file=sys.stderr)
            client.submit(int, pure=False).result()  # a cluster that scales on demand needs a task to wait for
        _hardware(client, list(client.nthreads()))
        yield client


def on_cluster(client: Any, variants: Sequence[Variant], plan: Plan, log: Log) -> Visits:
    run, ended = uuid.uuid4().hex, SimpleQueue[Any]()
    hosts: dict[str, Host] = {}
    looked, demand = 0.0, None

    def send(host: Host, request: Request, with_data: bool = False) -> None:
        dataset = request.job.dataset
        light = replace(request, job=replace(request.job, dataset=replace(dataset, source=None, data=None)))
        task = partial(remote.measure, run, light, *((variants, dataset) if with_data else ((), None)))
        host.request = request
        host.future = client.submit(task, key=f"lsqbench-{uuid.uuid4().hex}", workers=[host.address])
        host.future.add_done_callback(ended.put)

    try:
        while True:
            if time.monotonic() > looked + POLL_SECONDS:
                looked = time.monotonic()
                _update(hosts, client)
                demand = None if hosts else demand or client.submit(int, pure=False)
            for host in hosts.values():
                if not host.future and (request := _next_request(host, hosts, plan, log)):
                    send(host, request)
            if hosts and not any(host.future for host in hosts.values()):
                return
            with suppress(Empty):
                future = ended.get(timeout=POLL_SECONDS)
                for host in [host for host in hosts.values() if host.future is future]:
                    assert host.request
                    host.future = None
                    if visit := future.result():
                        yield visit
                    else:
                        send(host, host.request, with_data=True)
    except (dask.KilledWorker, CancelledError) as error:
        raise ConnectionError(f"the cluster failed: {error}.") from None
    finally:
        with suppress(OSError, CancelledError):
            client.cancel([host.future for host in hosts.values() if host.future])
            client.run(remote.close, run, on_error="ignore")


def _next_request(host: Host, hosts: dict[str, Host], plan: Plan, log: Log) -> Request | None:
    """Takes up cases that no host has, while they lack a first pass or were begun on the same hardware."""
    taken = set[int]().union(*(other.cases for other in hosts.values()))
    free = [case for case in plan.jobs if case not in taken]
    free = [case for case in free if case not in log.facts or log.facts[case].machine.hardware == host.hardware]
    for case in [None, *free]:
        host.cases |= set() if case is None else {case}
        own = replace(plan, jobs={case: plan.jobs[case] for case in sorted(host.cases)})
        request = schedule.next_visit(own, log)
        if request and not request.round:
            break
    return request


def _update(hosts: dict[str, Host], client: Any) -> None:
    """Dask never wakes a task whose worker is gone, so a lost host's visit is dropped, and its cases are freed."""
    addresses = sorted(client.nthreads())
    for name in [name for name, host in hosts.items() if host.address not in addresses]:
        if future := hosts.pop(name).future:
            future.cancel()
    new = {get_address_host(address): address for address in addresses if get_address_host(address) not in hosts}
    for address, hardware in _hardware(client, list(new.values())).items():
        hosts[get_address_host(address)] = Host(address, hardware)


def _hardware(client: Any, addresses: list[str]) -> dict[str, str]:
    """Of each worker that answers. Refuses one that does not have this same lsqbench."""

    def describe() -> tuple[str, str]:
        """Nested, so that it travels by value and can run where lsqbench is missing."""
        from lsqbench.runner import machine, remote

        return remote.fingerprint(), machine.describe().hardware

    found = client.run(describe, workers=addresses, on_error="return") if addresses else {}
    found = {address: theirs for address, theirs in found.items() if not isinstance(theirs, OSError)}
    for address, theirs in found.items():
        cause = f"cannot import lsqbench ({theirs!r})" if isinstance(theirs, Exception) else f"has lsqbench {theirs[0]}"
        if isinstance(theirs, Exception) or theirs[0] != remote.fingerprint():
            raise UsageError(
                f"the worker at {address} {cause}. Install the same there as here: {remote.fingerprint()}."
            )
    return {address: hardware for address, (_, hardware) in found.items()}
