"""Times the table reader against Arrow's bare CSV reader, on a file of the size given in GB."""

import statistics
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from lsqbench.catalog import files
from lsqbench.catalog.reading import Reading

BYTES_PER_ROW = 216

with tempfile.TemporaryDirectory() as folder:
    path, rng = Path(folder, "data.csv"), np.random.default_rng(0)
    rows = int(float(sys.argv[1]) * 1e9 / BYTES_PER_ROW)
    csv.write_csv(pa.table({f"x{j}": rng.standard_normal(rows) for j in range(11)}), path)
    readers = (lambda: csv.read_csv(path), lambda: files.read(path, Reading()))
    times = [[timeit.timeit(reader, number=1) for reader in readers] for _ in range(5)]
    bare, ours = map(statistics.median, zip(*times, strict=True))
    print(f"{path.stat().st_size / 1e9:.2f} GB: Arrow {bare:.2f} s, lsqbench {ours:.2f} s, ratio {ours / bare:.2f}")
