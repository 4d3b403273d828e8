"""Where solver and dataset files are found."""

import importlib.util
from contextlib import suppress
from importlib.metadata import entry_points
from pathlib import Path
from typing import Literal

from ..errors import UsageError, printable, unknown
from .source import Source, defines

Kind = Literal["solver", "dataset"]
FUNCTIONS = {"solver": "solve", "dataset": "make"}
PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the files inside the package; an editable install runs those of the checkout.
BUILTIN = PACKAGE / "builtin" if (PACKAGE / "builtin").is_dir() else PACKAGE.parents[1]
Registry = dict[str, list[Source]]


def registered(kind: Kind) -> Registry:
    """Each name with the different files that claim it: built in, in ./solvers or ./datasets, or in a package."""
    claims = []
    for root in dict.fromkeys((BUILTIN, Path.cwd())):
        for path in sorted((root / f"{kind}s").glob("[!_.]*.py")):
            # Many projects keep other things in folders of these names. Those are not ours to run, or to refuse.
            with suppress(OSError):
                if path.is_file() and defines(path.read_bytes(), FUNCTIONS[kind]):
                    claims.append((printable(path.stem), Source.read(path)))
    for entry in entry_points(group=f"lsqbench.{kind}s"):
        claims.append((entry.name, Source.read(_module_file(entry.module), entry.value)))
    found: Registry = {}
    for name, source in claims:
        if all(source.digest != other.digest for other in found.get(name, [])):
            found.setdefault(name, []).append(source)
    return found


def lookup(kind: Kind, location: str, known: Registry) -> tuple[str, Source]:
    """The source behind a registered name or the path of a .py file, and the name it goes by."""
    if location.endswith(".py"):
        return printable(Path(location).stem), Source.read(Path(location).expanduser())
    if location not in known:
        raise unknown(kind, location, known)
    first, *others = known[location]
    if others:
        raise UsageError(f'two {kind}s are called "{location}": {first.path} and {others[0].path}. Rename one.')
    return location, first


def _module_file(module: str) -> Path:
    """Finds a module's file without importing the packages above it."""
    top, *inner = module.split(".")
    spec = importlib.util.find_spec(top)
    if spec and spec.origin and not inner:
        return Path(spec.origin)
    for folder in (spec and spec.submodule_search_locations) or []:
        path = Path(folder, *inner)
        for file in (path.with_suffix(".py"), path / "__init__.py"):
            if file.is_file():
                return file
    raise UsageError(f'an installed package registers "{module}", which does not exist. Reinstall or remove it.')
