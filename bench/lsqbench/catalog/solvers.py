"""Turns names, paths and functions into solvers. Nothing here imports one: only workers do."""

import hashlib
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..errors import UsageError
from .registry import Source, lookup, registered

SolverSpec = str | os.PathLike[str] | Callable[..., Any]


@dataclass(frozen=True)
class Solver:
    name: str
    digest: str
    spec: str = ""  # the name or path that finds it again; empty for a function
    source: Source | None = None
    pickled: bytes = field(default=b"", repr=False)
    python: str = ""  # another interpreter to run it under


def resolve(specs: Sequence[SolverSpec] | Mapping[str, SolverSpec]) -> list[Solver]:
    known = registered("solver")
    if isinstance(specs, Mapping):
        return [replace(_resolve_one(spec, known), name=str(name)) for name, spec in specs.items()]
    solvers: dict[str, Solver] = {}
    for solver in (_resolve_one(spec, known) for spec in specs):
        if solver.name == "<lambda>":
            solver = replace(solver, name=f"lambda_{1 + sum(name.startswith('lambda_') for name in solvers)}")
        if solvers.setdefault(solver.name, solver).digest != solver.digest:
            raise UsageError(f'two different solvers are called "{solver.name}". Rename one.')
    return list(solvers.values())


def installed() -> tuple[list[str], list[str]]:
    """The names of a default run, and those of the optional solvers that it leaves out."""
    known = registered("solver")
    absent = [name for name, (file, *_) in known.items() if file.constant("EXTRA") and file.missing_libraries()]
    return [name for name in known if name not in absent], absent


def in_environments(solvers: list[Solver], pythons: Mapping[str, str]) -> list[Solver]:
    """The solvers, and each solver file again under every other interpreter."""
    return solvers + [
        replace(solver, name=f"{solver.name}@{label}", python=python)
        for label, python in pythons.items()
        for solver in solvers
        if solver.source
    ]


def _resolve_one(spec: SolverSpec, known: dict[str, list[Source]]) -> Solver:
    if callable(spec):
        pickled = _pickle(spec)
        name = getattr(spec, "__name__", type(spec).__name__)
        return Solver(name, hashlib.sha256(pickled).hexdigest()[:16], pickled=pickled)
    if not isinstance(spec, str | os.PathLike):
        raise UsageError(f"a solver is a name, a path or a function, not {type(spec).__name__}.")
    name, source = lookup("solver", os.fspath(spec), known)
    return Solver(name, source.digest, name if name == spec else str(source.path), source)


def _pickle(function: Callable[..., Any]) -> bytes:
    import cloudpickle

    # A function from the user's own module travels by value: a cluster's machines cannot import it.
    module = sys.modules.get(getattr(function, "__module__", ""))
    file = getattr(module, "__file__", None)
    by_value = file and not file.startswith((sys.prefix, sys.base_prefix))
    if by_value:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(function))
    except Exception as error:
        raise UsageError(f"{function!r} cannot be sent to a worker: {error}. Put it in a solver file.") from None
    finally:
        if by_value:
            cloudpickle.unregister_pickle_by_value(module)
