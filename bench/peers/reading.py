"""Times the table reader against Arrow's bare CSV reader, on several kinds of file of the size given in GB."""

import statistics
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from lsqbench.catalog import files
from lsqbench.catalog.reading import Reading

TRIAL_ROWS = 10_000
rng = np.random.default_rng(0)


def numbers(rows: int, decimals: int = 4, missing: float = 0) -> list[pa.Array]:
    return [pa.array(rng.standard_normal(rows).round(decimals), mask=rng.random(rows) < missing) for _ in range(11)]


def with_category(rows: int, levels: list[str]) -> list[pa.Array]:
    return [pa.array(levels).take(rng.integers(len(levels), size=rows)), *numbers(rows)]


KINDS: dict[str, Callable[[int], list[Any]]] = {
    "numbers in full": lambda rows: numbers(rows, decimals=17),
    "numbers with 4 decimals": numbers,
    "the same, 1% missing": lambda rows: numbers(rows, missing=0.01),
    "integers": lambda rows: list(rng.integers(10**6, size=(11, rows))),
    "numbers and a category": lambda rows: with_category(rows, ["Bern", "Graz", "Lyon", "Porto"]),
    "the same, with accents": lambda rows: with_category(rows, ["Zürich", "Graz", "Lyon", "Porto"]),
}


def write(kind: str, rows: int, path: Path) -> None:
    csv.write_csv(pa.table({f"x{j}": column for j, column in enumerate(KINDS[kind](rows))}), path)


with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "data.csv")
    for kind in KINDS:
        write(kind, TRIAL_ROWS, path)
        write(kind, int(float(sys.argv[1]) * 1e9 * TRIAL_ROWS / path.stat().st_size), path)
        readers = (lambda: csv.read_csv(path), lambda: files.read(path, Reading()))
        times = [[timeit.timeit(reader, number=1) for reader in readers] for _ in range(5)]
        bare, ours = map(statistics.median, zip(*times, strict=True))
        print(f"| {kind} | {ours:.1f} s | {ours / bare:.2f} |", flush=True)
