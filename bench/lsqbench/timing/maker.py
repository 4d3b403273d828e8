"""A worker's service: runs dataset files, so that their faults, imports and threads stay out of the runner."""

import os
import sys
from pathlib import Path
from typing import Any

from ..catalog import datasets, loader
from ..catalog.datasets import Dataset
from ..catalog.source import Source
from ..catalog.specs import Spec
from ..problem import Problem
from . import shared
from .child.protocol import Import, Made, Make, Preview, Recipe, Shape


class Service:
    def __init__(self, scratch: Path) -> None:
        self.scratch, self.file = scratch, ""

    def answer(self, request: Import | Preview | Make, fd: int) -> Any:
        recipe = request.recipe
        if isinstance(request, Import):
            self._dataset(recipe).constant("ROWS")  # any question loads it
            return None
        if isinstance(request, Preview):
            return preview(self._dataset(recipe), request.rows, recipe.features, recipe.seed)
        try:
            return make(self._dataset(recipe), request.rows, recipe.features, recipe.seed, fd)[0]
        finally:
            os.close(fd)

    def _dataset(self, recipe: Recipe) -> Dataset:
        code, self.file = recipe.code, recipe.code.path
        sys.path += [folder for folder in code.search_path if folder not in sys.path]
        loader.expose(Path(code.path), code.helpers, self.scratch)
        source = Source(Path(code.path), {Path(code.path).name: code.text}, code.entry)
        return Dataset(recipe.name, "", Spec(knobs=recipe.knobs), source, predictors=recipe.predictors)


def preview(dataset: Dataset, rows: int, features: int, seed: int) -> Shape:
    """Zero rows or features stand for the dataset's own."""
    features = features or int(dataset.constant("FEATURES") or datasets.FEATURES)
    own_rows = int(dataset.constant("ROWS") or datasets.ROWS)
    rows = min(rows or own_rows, max(datasets.ROWS, features + 2))
    problem = dataset.original(rows, features, seed)
    if dataset.data or (problem.rows != rows and dataset.has_own_size(problem.rows, features, seed)):
        own_rows = problem.rows
    return Shape(
        rows=own_rows,
        asked_features=features,
        features=problem.features,
        dtype=problem.X.dtype.name,
        bytes_per_row=sum(array.nbytes for array in problem.arrays().values()) / problem.rows,
        alpha=problem.alpha,
        weighted=problem.sample_weight is not None,
        targets=problem.targets,
        sparse=problem.is_sparse,
        fit_intercept=problem.fit_intercept,
    )


def make(dataset: Dataset, rows: int, features: int, seed: int, fd: int) -> tuple[Made, Problem]:
    problem, resampled = dataset.make(rows, features, seed)
    return Made(shared.write(fd, problem), problem.predictors, resampled, dataset.hard), problem
