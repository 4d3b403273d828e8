"""Ends a worker and all that it started, even after the runner was killed.

A paused worker cannot notice that the runner has died. A shell beside it can, as its input ends.
"""

import resource
import secrets
import subprocess
import sys
from contextlib import suppress

# A process that leaves the worker's group is known by a mark that it inherits: a random value of a limit that Linux
# no longer enforces. An environment variable would not do, as it can be dropped, and is not visible during `exec`.
RLIMIT_LOCKS = 10

# It looks again until nothing changes, since a process may start another just before it is ended.
SCRIPT = """worker=$0 mark=$1 scratch=$2 ended=
read -r _
kill -s KILL -- "-$worker"
while marked=$(grep -ls "^Max file locks  *$mark " /proc/[0-9]*/limits) ; [ "$marked" != "$ended" ]; do
    for file in $marked; do pid=${file#/proc/}; kill -s KILL "${pid%/*}"; done
    ended=$marked
done
rm -r "$scratch"
"""


class Guard:
    def __init__(self, worker_pid: int, scratch: str) -> None:
        """The worker must lead its process group, and not yet have run any of the user's code."""
        mark = secrets.randbits(62)
        if sys.platform == "linux":
            with suppress(OSError):  # then only the group is ended
                resource.prlimit(worker_pid, RLIMIT_LOCKS, (mark, resource.RLIM_INFINITY))
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", SCRIPT, str(worker_pid), str(mark), scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def begin(self) -> None:
        """Starts to end the worker, and returns at once."""
        assert self._shell.stdin
        with suppress(OSError, ValueError), self._shell.stdin as line:  # it may have begun already
            line.write(b"\n")

    def wait(self) -> None:
        self._shell.wait()
