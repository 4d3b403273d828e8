"""Turns names, files, arrays and DataFrames into datasets, and datasets into problems of a given size."""

import inspect
import os
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

from ..errors import UsageError, shareable, unknown
from ..problem import Problem, checked
from . import files, specs
from .loader import load
from .reading import Reading
from .registry import Registry, lookup, registered
from .source import Source
from .specs import Spec

# A name with optional knobs, a path, a DataFrame, (DataFrame, target), (X, y) or a Problem.
DatasetSpec = Any
# The size of a generated dataset that names none with ROWS and FEATURES.
ROWS, FEATURES = 2_000, 10
# To see whether its size follows `rows`, smaller data is asked for twice as many, and larger data for half.
MOST_ROWS_TO_DOUBLE = 100_000


@dataclass(frozen=True, eq=False)
class Dataset:
    """Either a file that makes data, or the user's data itself. A file's code runs only when it is asked for data."""

    name: str
    digest: str
    spec: Spec  # finds it again
    source: Source | None = None
    data: Problem | None = None
    predictors: tuple[str, ...] = ()  # those to keep, of a file that names its own

    def with_knobs(self, knobs: dict[str, str]) -> "Dataset":
        known = knobs_of(self.source) if self.source else []
        for name in knobs:
            if known is not None and name not in known:
                raise unknown(f"knob of {self.name}", name, known)
        return replace(self, spec=structs.replace(self.spec, knobs=knobs))

    def constant(self, name: str) -> Any:
        return getattr(self._loaded[0], name, None) if self.source else None

    @property
    def hard(self) -> bool:
        return bool(self.constant("HARD") or (self.data and self.data.certified))

    def make(self, rows: int, features: int, seed: int) -> tuple[Problem, bool]:
        """The problem with this many rows, and whether it was resampled to get them. A generator may round."""
        problem = self.original(rows, features, seed)
        if problem.rows == rows or not self.has_own_size(problem.rows, features, seed):
            return problem, False
        return problem.resampled(rows, self._rng(seed)), True

    def original(self, rows: int, features: int, seed: int) -> Problem:
        """What the dataset gives when asked for this size. Real data keeps its own."""
        if self.data:
            return self.data
        make = self._loaded[1]
        if not callable(make):
            raise UsageError("it defines no make(rows, features, rng).")
        known = list(inspect.signature(make).parameters.values())[3:]
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in known):
            for name in self.spec.knobs.keys() - {parameter.name for parameter in known}:
                raise unknown("knob", name, (parameter.name for parameter in known))
        made = make(rows, features, self._rng(seed), **self.spec.arguments)
        if isinstance(made, tuple | list) and len(made) == 2:
            made = Problem(*made)
        if not isinstance(made, Problem):
            raise UsageError("make must return X, y or an lsqbench.Problem.")
        if names := self.constant("PREDICTORS"):
            made = replace(
                made, predictors=tuple(map(str.strip, names.split(",") if isinstance(names, str) else names))
            )
        return checked(made).narrowed(self.predictors) if self.predictors else checked(made)

    def has_own_size(self, given_rows: int, features: int, seed: int) -> bool:
        """Whether it gives these same rows however many are asked for, as real data does."""
        other = 2 * given_rows + 1 if given_rows <= MOST_ROWS_TO_DOUBLE else given_rows // 2
        return self.original(other, features, seed).rows == given_rows

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        assert self.source
        return load(self.source.path, self.source.code, self.source.entry, "make")

    def _rng(self, seed: int) -> np.random.Generator:
        return np.random.default_rng([seed, zlib.crc32(self.name.encode())])


def resolve(given: Sequence[DatasetSpec], reading: Reading) -> list[Dataset]:
    known = registered("dataset")
    datasets: dict[tuple[str, str], Dataset] = {}
    unnamed = 0
    for each in given:
        if isinstance(each, str | os.PathLike | Spec):
            dataset = _named(each if isinstance(each, Spec) else specs.parse(each), known, reading)
        else:
            problem = _in_memory(each, reading)
            unnamed += not problem.name
            name = shareable(problem.name) or (f"data_{unnamed}" if unnamed > 1 else "data")
            dataset = Dataset(name, problem.digest(), Spec(), data=problem)
        twin = datasets.setdefault((dataset.name, dataset.spec.knob_text), dataset)
        others = [other.digest for other in datasets.values() if other.name == dataset.name]
        if set(others) != {dataset.digest} or twin.spec.knobs != dataset.spec.knobs:
            raise UsageError(f'two different datasets are called "{dataset.name}". Rename one.')
    if not any(dataset.data and dataset.data.notes for dataset in datasets.values()):
        is_narrowed = any(dataset.predictors for dataset in datasets.values())
        for option in reading.table_options + (["--predictors"] if reading.predictors and not is_narrowed else []):
            raise UsageError(f"{option} is for a table, and no dataset here is one.")
    return list(datasets.values())


def knobs_of(source: Source) -> list[str] | None:
    parameters = source.parameters("make")
    return None if parameters is None else parameters[3:]


def _named(spec: Spec, known: Registry, reading: Reading) -> Dataset:
    path = Path(spec.location).expanduser()
    is_path = os.path.lexists(path) or "." in spec.location or os.sep in spec.location
    if is_path and spec.location not in known and path.suffix != ".py":
        problem = files.read(path, reading)
        dataset = Dataset(shareable(path.name), problem.digest(), Spec(str(path.absolute())), data=problem)
    else:
        name, source = lookup("dataset", spec.location, known)
        kept = reading.predictors if b"PREDICTORS" in source.code else ()
        location = name if name == spec.location else str(source.path)
        dataset = Dataset(name, source.digest, Spec(location), source, predictors=kept)
    return dataset.with_knobs(spec.knobs)


def _in_memory(given: DatasetSpec, reading: Reading) -> Problem:
    if isinstance(given, Problem):
        return checked(given)
    if isinstance(given, tuple | list) and len(given) == 2:
        X, y = given
        if not (hasattr(X, "columns") and isinstance(y, str)):
            return checked(Problem(X, y))
        given, reading = X, structs.replace(reading, targets=(y,))
    if not hasattr(given, "columns"):
        raise UsageError(f"a dataset is a name, a path, (X, y), a Problem or a DataFrame, not {type(given).__name__}.")
    from .tables import from_frame

    return from_frame(given, reading)
