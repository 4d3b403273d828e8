"""A run's folder: run.json, and measurements.jsonl, which grows by a line as each visit ends."""

import itertools
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from ..errors import UsageError
from . import cases, format1
from .cases import Run
from .log import Log
from .records import FORMAT, End, Manifest, Visit

RESULTS = Path("results")
MANIFEST = "run.json"
MEASUREMENTS = "measurements.jsonl"
DERIVED = ("summary.csv", "agreement.csv", "report.html", "plots")


class Heading(msgspec.Struct):
    """What run.json holds in every format."""

    format: int
    started: str = ""


def create(out: Path | None, manifest: Manifest) -> Path:
    """The folder of a new run: `out`, or one named after the time."""
    try:
        folder = out or _new_folder()
        folder.mkdir(parents=True, exist_ok=True)
        for name in (MANIFEST, MEASUREMENTS, *DERIVED):
            if (folder / name).exists():
                raise UsageError(f"{folder} already holds {name}. Choose another --out, or --resume that run.")
        (folder / MEASUREMENTS).touch(exist_ok=False)
        try:
            write_manifest(folder, manifest)
        except OSError:
            (folder / MEASUREMENTS).unlink()
            raise
        return folder
    except OSError as error:
        raise UsageError(f"cannot write to {out or RESULTS}: {error.strerror}. Choose another --out.") from None


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Whole or not at all."""
    draft = folder / f"{MANIFEST}.new"
    try:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(manifest), indent=1) + b"\n")
        draft.replace(folder / MANIFEST)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def appending(folder: Path) -> Iterator[Callable[[Visit | End], None]]:
    """Keeps other writers out, and gives a function that adds a line to the log."""
    import fcntl  # Windows has none, and can still read runs

    with (folder / MEASUREMENTS).open("r+b", buffering=0) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"another lsqbench is still writing to {folder}. Let it finish.") from None
        except OSError:
            pass  # Lustre and some NFS have no locks
        file.truncate(file.seek(file.read().rfind(b"\n") + 1))  # drop a line that was cut short

        def append(entry: Visit | End) -> None:
            line = msgspec.json.encode(entry) + b"\n"
            while line:
                line = line[file.write(line) :]
            # Waiting for the disk after every visit would cost as much as the visit. Samples alone can be had again.
            if isinstance(entry, End) or entry.outcomes:
                os.fsync(file.fileno())

        yield append


def read(folder: Path) -> Run:
    if _version(folder) == 1:
        return _read_format_1(folder)
    return cases.run_of(read_log(folder))


def read_log(folder: Path) -> Log:
    if _version(folder) == 1:
        raise UsageError(f"{folder} has format 1, whose times were taken another way. Start a new run.")
    log = Log(_manifest(folder, Manifest))
    _each_line(folder, Visit | End, log.add)
    return log


def latest() -> Path:
    """The run under ./results that started last."""
    started = {}
    for file in RESULTS.glob(f"*/{MANIFEST}"):
        with suppress(UsageError):
            started[file.parent] = _manifest(file.parent, Heading).started
    if not started:
        raise UsageError(f"there is no run under ./{RESULTS}. Name a run's folder, or start with: lsqbench run")
    return max(started, key=lambda folder: (started[folder], folder))


def _new_folder() -> Path:
    RESULTS.mkdir(exist_ok=True)
    stamp = time.strftime("%Y-%m-%d_%H%M%S")
    for attempt in itertools.count(1):
        folder = RESULTS / (stamp if attempt == 1 else f"{stamp}_{attempt}")
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def _version(folder: Path) -> int:
    version: int = _manifest(folder, Heading).format
    if version > FORMAT:
        raise UsageError(f"{folder} has format {version}; this lsqbench reads up to {FORMAT}. Upgrade lsqbench.")
    return version


def _read_format_1(folder: Path) -> Run:
    manifest, found = _manifest(folder, format1.Manifest).migrated(), {}

    def add(case: format1.Case) -> None:
        if case.key not in manifest.cases or [cell.solver for cell in case.cells] != list(manifest.solvers):
            raise LookupError(case.key)
        found[case.key] = cases.of_format_1(case)

    _each_line(folder, format1.Case, add)
    return Run(manifest, tuple(found[key] for key in manifest.cases if key in found))


def _manifest(folder: Path, kind: Any) -> Any:
    with _reading(folder, MANIFEST):
        return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=kind)


def _each_line(folder: Path, kind: Any, take: Callable[[Any], None]) -> None:
    with _reading(folder, MEASUREMENTS):
        # What follows the last newline was being written when the run died.
        lines = (folder / MEASUREMENTS).read_bytes().split(b"\n")[:-1]
    decoder = msgspec.json.Decoder(kind)
    for number, line in enumerate(lines, 1):
        with _reading(folder, f"line {number} of {MEASUREMENTS}"):
            take(decoder.decode(line))


@contextmanager
def _reading(folder: Path, where: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"{folder} is not a run's folder: {where}: {error.strerror}.") from None
    except (msgspec.DecodeError, UnicodeDecodeError, LookupError) as error:
        cause = "it belongs to another run" if isinstance(error, LookupError) else error
        raise UsageError(f"{folder} is damaged: {where}: {cause}. Restore it, or run again.") from None
