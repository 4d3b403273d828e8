"""Turns names, paths and functions into solvers and their variants. Nothing here imports one: only workers do."""

import hashlib
import itertools
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from msgspec import Struct, structs

from ..errors import UsageError, printable, shareable, unknown
from . import estimators, specs
from .registry import PACKAGE, Registry, lookup, registered
from .source import Source
from .specs import Spec

# A name or path with optional knobs, a function, a partial of one, or a scikit-learn estimator.
SolverSpec = Any
SolverSpecs = Sequence[SolverSpec] | Mapping[str, SolverSpec]
# The keywords by which `solve` says what it can do. Any other parameter with a default is a knob.
PROBLEM_KEYWORDS = ("fit_intercept", "sample_weight", "alpha")


class Identity(Struct, frozen=True, omit_defaults=True):
    """What tells a variant from every other, in this run and in later ones."""

    solver: str
    digest: str
    knobs: str = ""
    environment: str = ""

    @property
    def name(self) -> str:
        return self._in_environment(f"{self.solver}:{self.knobs}" if self.knobs else self.solver)

    @property
    def family(self) -> str:
        """The name that it shares with the other variants of its solver."""
        return self._in_environment(self.solver)

    def _in_environment(self, name: str) -> str:
        return f"{name}@{self.environment}" if self.environment else name


@dataclass(frozen=True)
class Variant:
    """A solver with a setting of its knobs."""

    identity: Identity
    spec: Spec  # finds it again
    source: Source | None = None
    pickled: bytes = field(default=b"", repr=False)
    python: str = ""  # another interpreter to run it under

    @property
    def name(self) -> str:
        return self.identity.name

    def with_knobs(self, knobs: dict[str, str]) -> "Variant":
        known = knobs_of(self.source) if self.source else None
        for name in knobs:
            if name in PROBLEM_KEYWORDS:
                raise UsageError(f"{name} belongs to the problem, and is no knob of {self.identity.solver}.")
            if known is not None and name not in known:
                raise unknown(f"knob of {self.identity.solver}", name, known)
        spec = structs.replace(self.spec, knobs=knobs)
        return replace(self, spec=spec, identity=structs.replace(self.identity, knobs=spec.knob_text))

    def called(self, alias: str) -> "Variant":
        alias = shareable(alias)
        spec = structs.replace(self.spec, alias=alias)
        return replace(self, spec=spec, identity=Identity(alias, self.identity.digest))


def resolve(given: SolverSpecs) -> list[Variant]:
    known = registered("solver")
    named = given.items() if isinstance(given, Mapping) else (("", each) for each in given)
    variants: dict[str, Variant] = {}
    lambdas: dict[str, int] = {}
    for alias, each in named:
        variant = _from_file(each, known) if isinstance(each, str | os.PathLike | Spec) else _from_python(each)
        identity = variant.identity
        if alias := str(alias) or variant.spec.alias:
            variant = variant.called(alias)
        elif identity.solver == "<lambda>":
            number = lambdas.setdefault(identity.digest, len(lambdas) + 1)
            variant = replace(variant, identity=structs.replace(identity, solver=f"lambda_{number}"))
        for other in variants.values():
            if other.identity.family == variant.identity.family and other.identity.digest != identity.digest:
                raise UsageError(f'two different solvers are called "{identity.solver}". Rename one.')
        if variants.setdefault(variant.name, variant).spec.knobs != variant.spec.knobs:
            raise UsageError(f'two different solvers are called "{variant.name}". Rename one.')
    return list(variants.values())


def installed(kinds: Iterable[str] = ("plain",)) -> tuple[list[str], list[str]]:
    """The solvers meant for these kinds of problem: those to run, and optional ones whose libraries are missing."""
    names, absent = list[str](), list[str]()
    for name, (source, *_) in registered("solver").items():
        if set(source.constant("PROBLEMS") or kinds) & set(kinds):
            is_absent = source.constant("EXTRA") and source.missing_libraries()
            (absent if is_absent else names).append(name)
    return names, absent


def swept(variants: list[Variant]) -> list[Variant]:
    """The variants, each that sets no knob followed by those of its file's SWEEP."""
    found: dict[str, Variant] = {}
    for variant in variants:
        found.setdefault(variant.name, variant)
        sweep = (variant.source.constant("SWEEP") if variant.source and not variant.spec.knobs else None) or {}
        if not (isinstance(sweep, dict) and all(isinstance(v, list | tuple) for v in sweep.values())):
            raise UsageError(f'{variant.name}: SWEEP must give a list for each knob, as in {{"tol": [1e-4, 1e-8]}}.')
        for values in itertools.product(*sweep.values()) if sweep else ():
            point = variant.with_knobs(specs.as_knobs(dict(zip(sweep, values, strict=True))) or {})
            found.setdefault(point.name, point)
    return list(found.values())


def in_environments(variants: list[Variant], pythons: Mapping[str, str]) -> list[Variant]:
    """The variants, and those from files again under every other interpreter."""
    return variants + [
        replace(variant, identity=structs.replace(variant.identity, environment=shareable(label)), python=python)
        for label, python in pythons.items()
        for variant in variants
        if variant.source
    ]


def named_baseline(typed: str, identities: Sequence[Identity]) -> str:
    """The variant's name. Its knobs may be spelt in any way, or left out where its solver has no other variant."""
    names, (solver, _, knobs) = list(dict.fromkeys(each.name for each in identities)), typed.partition(":")
    own = [name for name in names if name.partition(":")[0] == solver]
    same = [name for name in own if name == typed or _settings(name) == _settings(typed)]
    if not same and (knobs or len(own) != 1):
        raise unknown("baseline", typed, names)
    return (same or own)[0]


def _settings(name: str) -> dict[str, Any]:
    return Spec(knobs=dict(specs.KNOB.findall(name.partition(":")[2]))).arguments


def knobs_of(source: Source) -> list[str] | None:
    parameters = source.parameters("solve")
    return None if parameters is None else [name for name in parameters[2:] if name not in PROBLEM_KEYWORDS]


def _from_file(given: str | os.PathLike[str] | Spec, known: Registry) -> Variant:
    spec = given if isinstance(given, Spec) else specs.parse(given)
    name, source = lookup("solver", spec.location, known)
    location = name if name == spec.location else str(source.path)
    return Variant(Identity(name, source.digest), Spec(location, alias=spec.alias), source).with_knobs(spec.knobs)


def _from_python(function: Any) -> Variant:
    if hasattr(function, "get_params") and hasattr(function, "fit"):
        name, function = estimators.name(function), estimators.as_solver(function)
    elif not callable(function):
        raise UsageError(f"a solver is a name, a path, a function or an estimator, not {type(function).__name__}.")
    elif isinstance(function, partial) and not function.args and (knobs := specs.as_knobs(function.keywords)):
        return _from_python(function.func).with_knobs(knobs)
    else:
        name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
    pickled = _pickle(function)
    return Variant(Identity(printable(name), hashlib.sha256(pickled).hexdigest()[:16]), Spec(), pickled=pickled)


def _pickle(function: Callable[..., Any]) -> bytes:
    import cloudpickle

    # A function from the user's own module travels by value: a cluster's machines cannot import it.
    module = sys.modules.get(getattr(getattr(function, "func", function), "__module__", ""))
    file = getattr(module, "__file__", None)
    by_value = file and not file.startswith((sys.prefix, sys.base_prefix, str(PACKAGE)))
    if by_value:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(function))
    except Exception as error:
        raise UsageError(f"{function!r} cannot be sent to a worker: {error}. Put it in a solver file.") from None
    finally:
        if by_value:
            cloudpickle.unregister_pickle_by_value(module)
