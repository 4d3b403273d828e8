"""Keeps this machine's usual pulse in the user's cache, so that its runs are all read at one clock."""

import hashlib
import sys
from contextlib import suppress
from pathlib import Path

from ..store import clocks
from ..store.log import Log
from . import locations, machine

# A run with fewer calm samples says too little of its clock.
FEWEST_SAMPLES = 100


def recalled() -> float:
    """Zero if there is none."""
    with suppress(OSError, ValueError):
        if 0 < (pulse := float(_file().read_text())) < 1e6:
            return pulse
    return 0.0


def remember(log: Log) -> None:
    """The first run sets it. Only a much quicker one replaces it, as a much slower one may never have been calm."""
    place = clocks.home(log)
    pulses = clocks.calm_pulses(log, place, (sample for _, sample in clocks.by_place(log).get(place, ())))
    if len(pulses) >= FEWEST_SAMPLES and not 0 < recalled() < clocks.MOST_DRIFT * clocks.level(pulses):
        with suppress(OSError):
            _file().parent.mkdir(parents=True, exist_ok=True)
            _file().write_text(str(clocks.level(pulses)))


def _file() -> Path:
    """The pulse depends on the build of Python too."""
    here = machine.describe()
    name = hashlib.sha256(f"{here.host} {here.cpu} {sys.version}".encode()).hexdigest()[:16]
    return locations.cache() / "clocks" / name
