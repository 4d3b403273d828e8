"""Answers the runner's requests, a line of JSON each way, on a socket that nothing else writes to."""

from __future__ import annotations

import faulthandler
import json
import os
import socket
import sys
from contextlib import suppress
from pathlib import Path

from . import failures
from .contender import Contender


def serve(channel_fd: int, data_fd: int) -> None:
    # Only a crash report may reach the runner's log: a solver that floods its output fills nothing.
    faulthandler.enable(os.dup(2), all_threads=False)
    os.dup2(1, 2)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")  # short of memory, Linux ends this process first
    os.set_inheritable(channel_fd, False)
    del sys.argv[1:]
    contender, pid = Contender(data_fd), os.getpid()
    channel = socket.socket(fileno=channel_fd)
    for line in channel.makefile("rb"):
        method, arguments = json.loads(line)
        try:
            reply = getattr(contender, method)(**arguments)
        except Exception as error:
            reply = {"failure": failures.describe(error, contender.file)}
        if os.getpid() != pid:  # the solver forked, and this copy returned too
            os._exit(0)
        channel.sendall(json.dumps(reply).encode() + b"\n")
