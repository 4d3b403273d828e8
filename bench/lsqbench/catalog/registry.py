"""Where solver and dataset files are found, and what can be read from them without running them."""

import ast
import hashlib
import importlib.util
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Literal

from ..errors import UsageError, unknown

Kind = Literal["solver", "dataset"]
PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the files inside the package; an editable install runs those of the checkout.
BUILTIN = PACKAGE / "builtin" if (PACKAGE / "builtin").is_dir() else PACKAGE.parents[1]


@dataclass(frozen=True)
class Source:
    """A file with the helpers beside it. It holds their text, so it can travel to another machine."""

    path: Path
    files: dict[str, bytes]
    module: str = ""  # set where a package registered the file: "package.module:function"

    @classmethod
    def read(cls, path: Path, module: str = "") -> "Source":
        try:
            files = {file.name: file.read_bytes() for file in [path, *sorted(path.parent.glob("_*.py"))]}
        except OSError as error:
            raise UsageError(f"{path}: {error.strerror}. Check the path.") from None
        return cls(path.resolve(), files, module)

    @property
    def code(self) -> bytes:
        return next(iter(self.files.values()))

    @cached_property
    def tree(self) -> ast.Module:
        """Empty if the file does not parse: the error is reported when it is loaded."""
        with suppress(SyntaxError, ValueError):
            return ast.parse(self.code)
        return ast.Module([], [])

    @property
    def description(self) -> str:
        return (ast.get_docstring(self.tree) or "").partition("\n")[0]

    @property
    def digest(self) -> str:
        """Covers the helpers only if the file imports any."""
        uses_helpers = any(isinstance(node, ast.ImportFrom) and node.level for node in ast.walk(self.tree))
        return hashlib.sha256(b"\0".join(self.files.values()) if uses_helpers else self.code).hexdigest()[:16]

    def constant(self, name: str, default: Any = None) -> Any:
        for node in self.tree.body:
            match node:
                case ast.Assign(targets=[ast.Name(id=target)], value=ast.Constant(value=value)) if target == name:
                    return value
        return default

    def knobs(self) -> list[str]:
        makes = [node for node in self.tree.body if isinstance(node, ast.FunctionDef) and node.name == "make"]
        return [argument.arg for make in makes for argument in make.args.args[3:] + make.args.kwonlyargs]

    def missing_libraries(self) -> list[str]:
        modules = [alias.name for node in self.tree.body if isinstance(node, ast.Import) for alias in node.names]
        modules += [n.module or "" for n in self.tree.body if isinstance(n, ast.ImportFrom) and not n.level]
        return sorted(top for top in {m.partition(".")[0] for m in modules} if not importlib.util.find_spec(top))

    def unpacked(self, parent: Path) -> "Source":
        """The same source, written out in a folder of its own under `parent`."""
        folder = parent / hashlib.sha256(os.fsencode(self.path)).hexdigest()[:16]
        folder.mkdir(exist_ok=True)
        for name, text in self.files.items():
            (folder / name).write_bytes(text)
        return replace(self, path=folder / self.path.name)


def registered(kind: Kind) -> dict[str, list[Source]]:
    """Each name with the different files that claim it: built in, in ./solvers or ./datasets, or in a package."""
    paths = [path for root in (BUILTIN, Path.cwd()) for path in sorted((root / f"{kind}s").glob("[!_.]*.py"))]
    claims = [(path.stem, Source.read(path)) for path in paths]
    for entry in entry_points(group=f"lsqbench.{kind}s"):
        claims.append((entry.name, Source.read(_module_file(entry.module), entry.value)))
    found: dict[str, list[Source]] = {}
    for name, source in claims:
        # Many projects keep unrelated code in a folder called datasets.
        is_other_code = kind == "dataset" and b"make" not in source.code
        if not is_other_code and all(source.digest != other.digest for other in found.get(name, [])):
            found.setdefault(name, []).append(source)
    return found


def lookup(kind: Kind, name: str, known: dict[str, list[Source]]) -> tuple[str, Source]:
    """The source behind a registered name or the path of a .py file, and the name it goes by."""
    if name.endswith(".py"):
        return Path(name).stem, Source.read(Path(name).expanduser())
    if name not in known:
        raise unknown(kind, name, known)
    first, *others = known[name]
    if others:
        raise UsageError(f'two {kind}s are called "{name}": {first.path} and {others[0].path}. Rename one.')
    return name, first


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
