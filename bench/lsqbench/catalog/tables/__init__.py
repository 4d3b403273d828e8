"""Reads users' tables: formats -> columns -> a design matrix."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...problem import Problem
from . import design, formats


def from_file(path: Path, target: str | None, predictors: Sequence[str]) -> Problem:
    return design.build(formats.read(path), target, predictors)


def from_frame(frame: Any, target: str | None, predictors: Sequence[str]) -> Problem:
    return design.build(formats.of_frame(frame), target, predictors)
