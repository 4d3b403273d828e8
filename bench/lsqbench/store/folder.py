"""A run's folder: run.json, written once, and measurements.jsonl, which grows by a line as each case ends."""

import fcntl
import itertools
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from ..errors import UsageError
from .records import FORMAT, Case, Manifest, Run

RESULTS = Path("results")
MANIFEST = "run.json"
MEASUREMENTS = "measurements.jsonl"
DERIVED = ("summary.csv", "agreement.csv", "report.html", "plots")


class Version(msgspec.Struct):
    format: int


def create(out: Path | None) -> Path:
    """An empty folder for a new run: `out`, or one named after the time."""
    try:
        if out:
            out.mkdir(parents=True, exist_ok=True)
            for name in (MANIFEST, MEASUREMENTS, *DERIVED):
                if (out / name).exists():
                    raise UsageError(f"{out} already holds {name}. Choose another --out, or --resume that run.")
            (out / MEASUREMENTS).touch(exist_ok=False)
            return out
        RESULTS.mkdir(exist_ok=True)
        stamp = time.strftime("%Y-%m-%d_%H%M%S")
        for attempt in itertools.count(1):
            folder = RESULTS / (stamp if attempt == 1 else f"{stamp}_{attempt}")
            with suppress(FileExistsError):
                folder.mkdir()
                break
        return create(folder)
    except OSError as error:
        raise UsageError(f"cannot write to {out or RESULTS}: {error.strerror}. Choose another --out.") from None


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest), indent=1) + b"\n")


@contextmanager
def appending(folder: Path) -> Iterator[Callable[[Case], None]]:
    """Gives a function that returns once a case is on disk."""
    with (folder / MEASUREMENTS).open("r+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"another lsqbench is still writing to {folder}. Let it finish.") from None
        file.truncate(file.seek(file.read().rfind(b"\n") + 1))  # drop a line that was cut short

        def append(case: Case) -> None:
            file.write(msgspec.json.encode(case) + b"\n")
            file.flush()
            os.fsync(file.fileno())

        yield append


def read(folder: Path) -> Run:
    where = MANIFEST
    try:
        text = (folder / MANIFEST).read_bytes()
        if (version := msgspec.json.decode(text, type=Version).format) > FORMAT:
            raise UsageError(f"{folder} has format {version}; this lsqbench reads up to {FORMAT}. Upgrade lsqbench.")
        manifest = msgspec.json.decode(text, type=Manifest)
        where, cases = MEASUREMENTS, {}
        # What follows the last newline is a case that was being written when the run died.
        for number, line in enumerate((folder / MEASUREMENTS).read_bytes().split(b"\n")[:-1], 1):
            where = f"line {number} of {MEASUREMENTS}"
            case = msgspec.json.decode(line, type=Case)
            if case.key not in manifest.cases or [cell.solver for cell in case.cells] != list(manifest.solvers):
                raise msgspec.DecodeError("it belongs to another run")
            cases[case.key] = case
    except OSError as error:
        raise UsageError(f"{folder} is not a run's folder: {where}: {error.strerror}.") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{folder} is damaged: {where}: {error}. Restore it, or run again.") from None
    return Run(manifest, tuple(cases[key] for key in manifest.cases if key in cases))


def latest() -> Path:
    """The run under ./results that started last."""
    started = {}
    for file in RESULTS.glob(f"*/{MANIFEST}"):
        with suppress(msgspec.DecodeError):
            started[file.parent] = msgspec.json.decode(file.read_bytes(), type=Manifest).started
    if not started:
        raise UsageError(f"there is no run under ./{RESULTS}. Name a run's folder, or start with: lsqbench run")
    return max(started, key=lambda folder: (started[folder], folder))
