"""Answers the runner's requests, on a socket that nothing else writes to."""

from __future__ import annotations

import faulthandler
import os
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from . import failures, protocol


class Service(Protocol):
    file: str  # the user's, in which the line that failed is looked for

    def answer(self, request: Any, fd: int) -> Any:
        """`fd` is the file that came with the request, or -1."""


def serve(channel_fd: int, service: Service) -> None:
    # Only a crash report may reach the runner's log: a solver that floods its output fills nothing.
    faulthandler.enable(os.dup(2), all_threads=False)
    os.dup2(1, 2)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")  # short of memory, Linux ends this process first
    os.set_inheritable(channel_fd, False)
    channel, pid = socket.socket(fileno=channel_fd), os.getpid()
    while True:
        header, fds, _, _ = socket.recv_fds(channel, protocol.HEADER.size, 1)
        if not header:
            return
        (length,), payload = protocol.HEADER.unpack(header), bytearray()
        while len(payload) < length and (chunk := channel.recv(length - len(payload))):
            payload += chunk
        try:
            reply = service.answer(protocol.decode(bytes(payload)), fds[0] if fds else -1)
        except Exception as error:
            reply = failures.describe(error, service.file)
        if os.getpid() != pid:  # the solver forked, and this copy returned too
            os._exit(0)
        channel.sendall(protocol.encode(reply))
