"""The runner's handle on one worker process, which is paused whenever it is not answering a request."""

import os
import re
import selectors
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from .. import resources
from ..catalog.source import Source
from ..status import Status
from .child import protocol
from .child.failures import Failure
from .child.protocol import Reply, Request
from .conditions import environment, fixed_addresses
from .guard import Guard

BOOT = Path(__file__).parent / "child" / "boot.py"
# A worker is ended when less than this share of the memory is left.
LOW_MEMORY = 0.04
WATCH_EVERY = 0.1
# A longer gap between two looks at a worker means that the runner itself was suspended, as by Ctrl-Z.
SUSPENDED_AFTER = 1.0
# No reply is this long, so a header that says so is something else that was written to the connection.
LONGEST_REPLY = 2**36


class Worker:
    suspended_seconds = 0.0  # of the runner, as seen by all its workers

    def __init__(self, package: str, service: str, threads: int, hash_seed: int = 0, python: str = "") -> None:
        """Starts the `Service` of a module in timing/, with lsqbench imported under the name `package`."""
        self._channel, theirs = socket.socketpair()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        scratch = tempfile.mkdtemp(prefix="lsqbench-")
        with theirs, fixed_addresses():
            self.process = subprocess.Popen(
                [python or sys.executable, BOOT, package, service, str(theirs.fileno()), scratch],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
                env=environment(threads, hash_seed, bool(python)),
                process_group=0,
            )
        self.guard = Guard(self.process.pid, scratch)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._channel, selectors.EVENT_READ)
        self.alive = True

    def ask(self, request: Request[Reply], timeout: float, fd: int | None = None) -> Reply:
        """Raises Failure if there is no reply, or if the reply reports one."""
        if not self.alive:
            raise Failure(Status.CRASHED, "Its process ended during an earlier request.")
        self.send(request, fd)
        return cast(Reply, self.receive(timeout))

    def send(self, request: Request[Any], fd: int | None = None) -> None:
        self._signal(signal.SIGCONT)
        message = protocol.encode(request)
        with suppress(ConnectionError):  # a dead worker is reported by `receive`
            sent = 0 if fd is None else socket.send_fds(self._channel, [message[: protocol.HEADER.size]], [fd])
            self._channel.sendall(message[sent:])

    def receive(self, timeout: float) -> Any:
        received, length, start = bytearray(), 0, protocol.HEADER.size
        while len(received) < start + length and length < LONGEST_REPLY:
            timeout -= self._wait(timeout)
            received += self._read()
            length = protocol.HEADER.unpack_from(received)[0] if len(received) >= start else 0
        self._signal(signal.SIGSTOP)  # or its idle BLAS threads would spin beside the next sample
        try:
            reply = protocol.decode(bytes(received[start:]))
        except Exception:
            self.close()
            raise Failure(Status.CRASHED, "It wrote to the worker's connection to the runner.") from None
        if isinstance(reply, protocol.Failed):
            raise Failure(Status(reply.status), reply.message, reply.trace)
        return reply

    def close(self) -> None:
        if self.alive:
            self.alive = False
            self.guard.begin()
            self.guard.wait()
            self.process.kill()
            self.process.wait()
            for resource in (self._selector, self._channel, self._log):
                resource.close()

    def _wait(self, timeout: float) -> float:
        """Returns when there is something to read, with the seconds that it took."""
        waited, looked = 0.0, time.monotonic()
        while True:
            is_ready = self._selector.select(WATCH_EVERY)
            gap, looked = time.monotonic() - looked, time.monotonic()
            if gap > SUSPENDED_AFTER:
                Worker.suspended_seconds += gap
            else:
                waited += gap
            if is_ready:
                return waited
            if self.process.poll() is not None:
                raise self._death()
            if (memory := resources.memory()).available < LOW_MEMORY * memory.total:
                self.close()
                raise Failure(Status.OUT_OF_MEMORY, "It was stopped as the memory ran out.")
            if waited > timeout:
                self.close()
                raise Failure(Status.TIMEOUT, f"It was stopped after {timeout:g} s. Raise --timeout beyond that.")

    def _read(self) -> bytes:
        with suppress(ConnectionError):
            if chunk := self._channel.recv(2**20):
                return chunk
        raise self._death()

    def _signal(self, number: int) -> None:
        if self.process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, number)

    def _death(self) -> Failure:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        self._log.seek(0)
        log, code = self._log.read(2**14).decode(errors="replace").strip(), self.process.returncode
        self.close()
        if code is None:
            return Failure(Status.CRASHED, "It closed the worker's connection to the runner.")
        if code == -signal.SIGKILL:
            return Failure(Status.OUT_OF_MEMORY, "It was killed (SIGKILL), as the system does when memory runs out.")
        if code >= 0:
            return Failure(Status.CRASHED, f"It exited with status {code}. {log.rpartition(chr(10))[2]}".strip(), log)
        frames = re.findall(r'File "(.*)", line (\d+) in (\w+)', log)
        where = [f" ({Path(file).name}, line {line})" for file, line, name in frames if name in ("solve", "make")]
        return Failure(Status.CRASHED, f"{signal.strsignal(-code)}{''.join(where[-1:])}.", log)


def code_of(source: Source, search_path: tuple[str, ...] = ()) -> protocol.Code:
    return protocol.Code(str(source.path), source.code, source.entry, source.helpers, search_path)
