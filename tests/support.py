"""Planted solvers, made-up runs, and short ways to call the product."""

import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

import lsqbench
from lsqbench.catalog import datasets
from lsqbench.catalog.reading import Reading
from lsqbench.catalog.solvers import Identity
from lsqbench.status import Status
from lsqbench.store import folder as store
from lsqbench.store.cases import run_of
from lsqbench.store.log import Log
from lsqbench.store.records import FORMAT, End, Facts, Key, Machine, Manifest, Outcome, Sample, Settings, Stage, Visit

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "lsqbench"]
PRELUDE = """import os, sys, time
import numpy as np
def good(X, y):
    return np.linalg.lstsq(np.column_stack([np.ones(len(y)), X]), y)[0]
memory = {}
def solve(X, y):
"""
MACHINE = Machine("Test CPU", 2, 2**30, "Linux x86_64", "00000000")
# Too short for anything but the first pass.
FIRST_PASS = 0.01
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")


def shared(*parts):
    path = ROOT.parent.joinpath("shared", *parts)
    if not path.exists():
        pytest.skip(f"the data file {'/'.join(parts)} is not in ../shared")
    return path


def plant(name, body="return good(X, y)", folder="solvers"):
    """A solver file whose `solve` has this body, from line 7 on."""
    path = Path(folder, f"{name}.py")
    path.parent.mkdir(exist_ok=True)
    path.write_text(PRELUDE + textwrap.indent(body, "    ") + "\n")
    return path


def write(name, text):
    (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text))
    return path


def make(spec, rows=500, features=6, seed=0):
    return datasets.resolve([spec], Reading())[0].make(rows, features, seed)[0]


def run(solvers, datasets=("synthetic",), **options):
    small = {"rows": 200, "features": 2} if isinstance(datasets, tuple) and datasets == ("synthetic",) else {}
    quiet = {"suite": "accuracy", "budget": FIRST_PASS, "plots": False, "progress": False}
    return lsqbench.run(solvers, datasets, **quiet | small | options)


def cells(result):
    return {cell.solver: cell for cell in result.run.cases[-1].cells}


def cli(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)


def unwrapped(text):
    return " ".join(text.split())


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def manifest_of(keys, solvers, budget=10.0, changed=(), machine=MACHINE, longest=0):
    names = [name.partition(":")[::2] for name in solvers]
    variants = tuple(Identity(solver, "new" if solver in changed else "old", knobs) for solver, knobs in names)
    stages = (Stage(tuple(solvers), budget, longest),)
    return Manifest(
        FORMAT, "2027-01-01", Settings(), machine, (), {"python": "3"}, {}, variants, {}, tuple(keys), stages
    )


def made_up_cell(solver, seconds, status="ok", crowded=False, count=40, **fields):
    """An outcome and its samples, the lowest tenth of which are `seconds`."""
    samples = (
        [Sample(solver, seconds * (1 + 0.002 * (i % 5)), 1, 1.0, float(crowded), crowded) for i in range(count)]
        if seconds
        else []
    )
    return Outcome(
        solver, Status(status), **{"digits": 15.0 if seconds else None, "peak_bytes": 5000} | fields
    ), samples


def made_up_case(cells, rows=100, dataset="synthetic", threads=2, machine=MACHINE, hard=False):
    return Key(dataset, "", rows, 1, "float64", threads), Facts(machine, rows, hard=hard, required_digits=8), cells


def made_up_run(cases, changed=(), folder=None, finished=None, link=12.0):
    solvers = [outcome.solver for outcome, _ in cases[0][2]]
    manifest = manifest_of([key for key, _, _ in cases], solvers, changed=changed, machine=cases[0][1].machine)
    entries = []
    for number, (_, facts, own) in enumerate(cases[:finished]):
        timed = [outcome for outcome, samples in own if samples]
        pairs = tuple(
            (a.solver, b.solver, min(a.digits, b.digits)) for a in timed for b in timed if a.solver < b.solver
        )
        for n in range(max(len(samples) for _, samples in own) or 1):
            first = (
                {"facts": facts, "outcomes": tuple(outcome for outcome, _ in own), "agreement": pairs} if not n else {}
            )
            entries.append(
                Visit(number, tuple(samples[n] for _, samples in own if n < len(samples)), n, link=link, **first)
            )
    if finished is None:
        entries.append(End(0, 10.0, "budget"))
    if folder:
        with store.appending(store.create(Path(folder), manifest)) as append:
            for entry in entries:
                append(entry)
    return run_of(Log(manifest, entries))
