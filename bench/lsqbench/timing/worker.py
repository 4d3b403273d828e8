"""The runner's handle on one solver's process, which is paused whenever it is not answering a request."""

import base64
import json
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
from typing import Any

import psutil

from ..catalog.solvers import Solver
from .child.failures import Failure
from .conditions import environment, fixed_addresses

BOOT = Path(__file__).parent / "child" / "boot.py"
# A worker is ended when the machine has less than this share of its memory left.
LOW_MEMORY = 0.04
WATCH_EVERY = 0.1
# A paused process cannot notice that the runner has died. This shell can: its input ends.
GUARD = 'read -r _; kill -s KILL -- "-$0"'


class Worker:
    def __init__(self, solver: Solver, threads: int, data_fd: int) -> None:
        """Starts the process and asks it to import the solver. `receive` gives the outcome."""
        self._channel, theirs = socket.socketpair()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        with theirs, fixed_addresses():
            fds = (theirs.fileno(), data_fd)
            self.process = subprocess.Popen(
                [solver.python or sys.executable, BOOT, *map(str, fds)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._log,
                pass_fds=fds,
                env=environment(threads, bool(solver.python)),
                process_group=0,
            )
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", GUARD, str(self.process.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._channel, selectors.EVENT_READ)
        self.python, self.alive = solver.python, True
        self._send(
            "load",
            path=str(solver.source.path) if solver.source else "",
            code=base64.b64encode(solver.source.code if solver.source else solver.pickled).decode(),
            entry=solver.source.module if solver.source else "",
            search_path=sys.path if solver.pickled else [],
        )

    def ask(self, method: str, timeout: float, **arguments: Any) -> dict[str, Any]:
        self._signal(signal.SIGCONT)
        self._send(method, **arguments)
        return self.receive(timeout)

    def receive(self, timeout: float) -> dict[str, Any]:
        """The reply to the last request. Raises Failure if there is none, or if it reports one."""
        deadline, line = time.monotonic() + timeout, b""
        while not line.endswith(b"\n"):
            if self._selector.select(WATCH_EVERY):
                line += self._read()
            elif self.process.poll() is not None:
                raise self._death()
            elif (memory := psutil.virtual_memory()).available < LOW_MEMORY * memory.total:
                self.close()
                raise Failure("out_of_memory", "It was stopped as the machine ran out of memory.")
            elif time.monotonic() > deadline:
                self.close()
                raise Failure("timeout", f"It had not loaded after {timeout:g} s. Raise --timeout beyond that.")
        self._signal(signal.SIGSTOP)  # or its idle BLAS threads would spin beside the next sample
        try:
            reply: dict[str, Any] = json.loads(line)
        except ValueError:
            self.close()
            raise Failure("crashed", "It wrote to the worker's connection to the runner.") from None
        if "failure" in reply:
            raise Failure(*reply["failure"])
        return reply

    def close(self) -> None:
        if self.alive:
            self.alive = False
            self._guard.communicate()
            self.process.kill()
            self.process.wait()
            for resource in (self._selector, self._channel, self._log):
                resource.close()

    def _send(self, method: str, **arguments: Any) -> None:
        with suppress(ConnectionError):  # a dead worker is reported by `receive`
            self._channel.sendall(json.dumps([method, arguments]).encode() + b"\n")

    def _read(self) -> bytes:
        with suppress(ConnectionError):
            if chunk := self._channel.recv(2**16):
                return chunk
        raise self._death()

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, number)

    def _death(self) -> Failure:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        self._log.seek(0)
        log, code = self._log.read(2**14).decode(errors="replace").strip(), self.process.returncode
        self.close()
        if code is None:
            return Failure("crashed", "It closed the worker's connection to the runner.")
        if code == -signal.SIGKILL:
            return Failure("out_of_memory", "It was killed (SIGKILL), as the system does when memory runs out.")
        if code >= 0:
            return Failure("crashed", f"It exited with status {code}. {log.rpartition(chr(10))[2]}".strip(), log)
        frames = re.findall(r'File "(.*)", line (\d+) in (\w+)', log)
        where = [f" ({Path(file).name}, line {line})" for file, line, name in frames if name == "solve"]
        return Failure("crashed", f"{signal.strsignal(-code)}{''.join(where[-1:])}.", log)
