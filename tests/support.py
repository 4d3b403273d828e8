"""Planted solvers, made-up runs and an exact solver that shares nothing with the product."""

import subprocess
import sys
import textwrap
import time
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import lsqbench
from lsqbench.store import folder as store
from lsqbench.store.records import FORMAT, Case, Cell, Machine, Manifest, Run, Settings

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


def shared(*parts):
    path = ROOT.parent.joinpath("shared", *parts)
    if not path.exists():
        pytest.skip(f"the public data file {'/'.join(parts)} is not in ../shared")
    return path


def plant(name, body="return good(X, y)", folder="solvers"):
    """A solver file whose `solve` has this body, from line 7 on."""
    path = Path(folder, f"{name}.py")
    path.parent.mkdir(exist_ok=True)
    path.write_text(PRELUDE + textwrap.indent(body, "    ") + "\n")
    return path


def run(solvers, datasets=("synthetic",), **options):
    small = {"rows": 200, "features": 2} if datasets == ("synthetic",) else {}
    return lsqbench.run(solvers, datasets, **{"suite": "accuracy", "plots": False, "progress": False} | small | options)


def cells(result):
    return {cell.solver: cell for cell in result.run.cases[-1].cells}


def cli(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def exact_solution(A, y):
    """Gauss-Jordan elimination on the normal equations, in fractions. Returns a solution and the rank."""
    A = np.array([[Fraction(value) for value in row] for row in A.tolist()])
    rows = np.column_stack([A.T @ A, A.T @ np.array([Fraction(value) for value in y.tolist()])])
    pivots = []
    for k in range(len(rows)):
        if rows[k, k]:
            rows[k] /= rows[k, k]
            rows -= np.outer(rows[:, k] * (np.arange(len(rows)) != k), rows[k])
            pivots.append(k)
    return [rows[k, -1] if k in pivots else Fraction(0) for k in range(len(rows))], len(pivots)


def made_up_cell(solver, seconds, status="ok", **fields):
    samples = tuple(seconds * (1 + 0.002 * (i % 5)) for i in range(20)) if seconds else ()
    return Cell(solver, status, samples=samples, **{"digits": 15.0 if seconds else None, "peak_bytes": 5000} | fields)


def made_up_case(cells, rows=100, dataset="synthetic", threads=2, machine=MACHINE, hard=False, noise=0.0):
    return Case(
        dataset,
        "",
        rows,
        1,
        "float64",
        threads,
        False,
        hard,
        2,
        2,
        1.0,
        15.0,
        machine,
        noise,
        1.0,
        tuple(cells),
        (),
    )


def made_up_run(cases, changed=(), folder=None):
    solvers = {cell.solver: "new" if cell.solver in changed else "old" for cell in cases[0].cells}
    keys = tuple(case.key for case in cases)
    manifest = Manifest(FORMAT, "2027-01-01", Settings(), cases[0].machine, (), {"python": "3"}, {}, solvers, {}, keys)
    if folder:
        store.write_manifest(store.create(Path(folder)), manifest)
        with store.appending(Path(folder)) as append:
            for case in cases:
                append(case)
    return Run(manifest, tuple(cases))
