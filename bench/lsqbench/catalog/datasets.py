"""Turns names, files, arrays and DataFrames into datasets, and datasets into problems of a given size."""

import importlib
import inspect
import os
import sys
import traceback
import zlib
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import UsageError, unknown
from ..problem import Problem, checked
from . import files
from .loader import load
from .registry import Source, lookup, registered

# A name with optional knobs, a path, a DataFrame, (DataFrame, target) or (X, y).
DatasetSpec = Any


@dataclass(frozen=True, eq=False)
class Dataset:
    """Either a file that makes data, or the user's data itself."""

    name: str
    digest: str
    spec: str = ""  # the name or path that finds it again; empty for data in memory
    source: Source | None = None
    knobs: dict[str, str] = field(default_factory=dict)
    data: Problem | None = None
    predictors: tuple[str, ...] = ()  # those to keep, of a file that names its own

    @property
    def knob_text(self) -> str:
        return ",".join(f"{name}={value}" for name, value in sorted(self.knobs.items()))

    @property
    def hard(self) -> bool:
        return bool(self.constant("HARD") or (self.data and self.data.certified))

    def constant(self, name: str) -> Any:
        return self.source.constant(name) if self.source else None

    def with_knobs(self, text: str) -> "Dataset":
        pairs = [[part.strip() for part in knob.split("=")] for knob in text.split(",") if knob]
        if not all(len(pair) == 2 and all(pair) for pair in pairs):
            raise UsageError(f'cannot read the knobs "{text}". Write {self.name}:knob=value,knob=value.')
        return replace(self, knobs=dict(pairs))

    def original(self, rows: int, features: int, seed: int) -> Problem:
        """What the dataset gives when asked for this size. Real data keeps its own."""
        if self.data:
            return self.data
        try:
            with redirect_stdout(sys.stderr):
                make = self._function()
                made = make(rows, features, self._rng(seed), **self._arguments(make))
            if not isinstance(made, tuple | list) or len(made) != 2:
                raise UsageError("make must return X, y.")
            names = self.constant("PREDICTORS")
            problem = checked(*made, predictors=tuple(map(str.strip, names.split(","))) if names else ())
            return problem.narrowed(self.predictors) if self.predictors else problem
        except UsageError as error:
            raise UsageError(f"dataset {self.name}: {error}") from None
        except Exception as error:
            assert self.source
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == str(self.source.path)]
            where = f" ({self.source.path.name}, line {lines[-1]})" if lines else ""
            raise UsageError(f"dataset {self.name}: {type(error).__name__}: {error}{where}") from error

    def make(self, rows: int, features: int, seed: int) -> tuple[Problem, bool]:
        """The problem with this many rows, and whether it had to be resampled to get them."""
        problem = self.original(rows, features, seed)
        if len(problem.y) == rows:
            return problem, False
        return problem.resampled(rows, self._rng(seed)), True

    def _rng(self, seed: int) -> np.random.Generator:
        return np.random.default_rng([seed, zlib.crc32(self.name.encode())])

    def _function(self) -> Callable[..., Any]:
        assert self.source
        module, _, name = self.source.module.partition(":")
        loaded = importlib.import_module(module) if module else load(self.source.path, self.source.code)
        function: Callable[..., Any] = getattr(loaded, name or "make")
        return function

    def _arguments(self, make: Callable[..., Any]) -> dict[str, Any]:
        known = list(inspect.signature(make).parameters)[3:]
        for name in self.knobs.keys() - known:
            raise unknown("knob", name, known)
        return {name: _knob_value(text) for name, text in self.knobs.items()}


def resolve(specs: Sequence[DatasetSpec], target: str | None, predictors: Sequence[str]) -> list[Dataset]:
    known = registered("dataset")
    datasets: dict[tuple[str, str], Dataset] = {}
    for spec in specs:
        if isinstance(spec, str | os.PathLike):
            dataset = _named(os.fspath(spec), known, target, predictors)
        else:
            problem = _in_memory(spec, target, predictors)
            count = sum(not other.spec for other in datasets.values())
            dataset = Dataset(f"data_{count + 1}" if count else "data", problem.digest(), data=problem)
        if any(other.name == dataset.name and other.digest != dataset.digest for other in datasets.values()):
            raise UsageError(f'two different datasets are called "{dataset.name}". Rename one.')
        datasets[dataset.name, dataset.knob_text] = dataset
    is_table = any(dataset.data and dataset.data.notes for dataset in datasets.values())
    if not is_table and (target or (predictors and not any(dataset.predictors for dataset in datasets.values()))):
        raise UsageError("--target and --predictors choose columns of a table, and no dataset here is one.")
    return list(datasets.values())


def _named(spec: str, known: dict[str, list[Source]], target: str | None, predictors: Sequence[str]) -> Dataset:
    path = Path(spec).expanduser()
    head, _, knobs = (spec, "", "") if os.path.isfile(path) else spec.partition(":")  # noqa: PTH113
    is_path = os.path.lexists(path) or "." in head or os.sep in head
    if is_path and head not in known and not head.endswith(".py"):
        problem = files.read(path, target, predictors)
        return Dataset(path.name, problem.digest(), str(path.resolve()), data=problem)
    name, source = lookup("dataset", head, known)
    kept = tuple(predictors) if source.constant("PREDICTORS") else ()
    spec = name if name == head else str(source.path)
    return Dataset(name, source.digest, spec, source, predictors=kept).with_knobs(knobs)


def _in_memory(spec: DatasetSpec, target: str | None, predictors: Sequence[str]) -> Problem:
    if isinstance(spec, tuple | list) and len(spec) == 2:
        X, y = spec
        if not (hasattr(X, "columns") and isinstance(y, str)):
            return checked(X, y, predictors=tuple(map(str, getattr(X, "columns", ()))))
        spec, target = X, y
    if not hasattr(spec, "iloc") or not hasattr(spec, "columns"):
        raise UsageError(f"a dataset is a name, a path, (X, y) or a pandas DataFrame, not {type(spec).__name__}.")
    from .tables import from_frame

    return from_frame(spec, target, predictors)


def _knob_value(text: str) -> float | int | str:
    try:
        number = float(text)
    except ValueError:
        return text
    return int(text) if text.lstrip("+-").isdigit() else number
