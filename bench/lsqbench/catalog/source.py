"""A solver or dataset file, and what can be read from it without running it."""

import ast
import hashlib
import importlib.util
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ..errors import UsageError

# What a constant may be written with: literals and arithmetic, so evaluating it runs none of the file's code.
LITERAL = (
    ast.Expression, ast.Constant, ast.Tuple, ast.List, ast.Dict, ast.Load, ast.BinOp, ast.UnaryOp, ast.operator,
    ast.unaryop,
)  # fmt: skip


@dataclass(frozen=True)
class Source:
    """A file with the modules beside it that it imports. It holds their text, so it can travel to another machine."""

    path: Path
    files: dict[str, bytes]  # by their paths from the file's folder; its own comes first
    entry: str = ""  # set where a package registered the file: "package.module:function"

    @classmethod
    def read(cls, path: Path, entry: str = "") -> "Source":
        files: dict[str, bytes] = {}
        try:
            waiting = [path]
            for file in waiting:
                if (name := str(file.relative_to(path.parent))) not in files:
                    files[name] = file.read_bytes()
                    waiting += _imported_files(files[name], path.parent)
        except OSError as error:
            raise UsageError(f"{path}: {error.strerror}. Check the path.") from None
        return cls(path.absolute(), files, entry)

    @property
    def code(self) -> bytes:
        return self.files[self.path.name]

    @property
    def helpers(self) -> tuple[str, ...]:
        """The files and packages beside it that it imports."""
        return tuple(sorted({Path(name).parts[0] for name in self.files} - {self.path.name}))

    @cached_property
    def tree(self) -> ast.Module:
        return _parsed(self.code)

    @property
    def description(self) -> str:
        return (ast.get_docstring(self.tree) or "").partition("\n")[0]

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"\0".join(self.files.values())).hexdigest()[:16]

    def is_edited(self) -> bool:
        with suppress(UsageError):
            return Source.read(self.path).files != self.files
        return True

    def constant(self, name: str) -> Any:
        """The value that the file gives a name at its top level, or None."""
        for node in reversed(list(_top_level(self.tree))):
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value and name in _bound(node):
                expression = ast.Expression(node.value)
                if all(isinstance(part, LITERAL) for part in ast.walk(expression)):
                    with suppress(ArithmeticError, TypeError):
                        return eval(compile(expression, self.path.name, "eval"))
                raise UsageError(f"{self.path.name}: write {name} with plain values. It is read before the file runs.")
        return None

    def parameters(self, function: str) -> list[str] | None:
        """The names of a function's parameters; None where the file alone does not settle them."""
        for node in self.tree.body:
            if isinstance(node, ast.FunctionDef) and node.name == function and not (node.args.kwarg or self.entry):
                return [each.arg for each in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)]
        return None

    def missing_libraries(self) -> list[str]:
        tops = {module for node in self.tree.body for module in _modules(node) if not getattr(node, "level", 0)}
        beside = {Path(helper).stem for helper in self.helpers}
        return sorted(top for top in tops - beside if not importlib.util.find_spec(top))

    def unpacked(self, parent: Path) -> "Source":
        """The same source, written out in a folder of its own under `parent`."""
        folder = parent / hashlib.sha256(os.fsencode(self.path)).hexdigest()[:16]
        for name, text in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text)
        return replace(self, path=folder / self.path.name)


def defines(code: bytes, function: str) -> bool:
    """Whether the code binds this name at its top level."""
    tree = _parsed(code)
    if not tree.body:  # a solver with a typing error joins, so that its author sees the error; none of it can run
        return bool(re.search(rb"(?m)^def %b\(" % function.encode(), code))
    return any(function in _bound(node) for node in _top_level(tree))


def _parsed(code: bytes) -> ast.Module:
    """Empty if the code does not parse: the error is reported when it is loaded."""
    with suppress(SyntaxError, ValueError):
        return ast.parse(code)
    return ast.Module([], [])


def _top_level(parent: ast.AST) -> Iterator[ast.AST]:
    """The statements that run on import, also those under `if`, `try` and `with`."""
    for node in ast.iter_child_nodes(parent):
        yield node
        is_script = isinstance(node, ast.If) and "__name__" in ast.dump(node.test)
        if isinstance(node, ast.If | ast.Try | ast.ExceptHandler | ast.With) and not is_script:
            yield from _top_level(node)


def _bound(node: ast.AST) -> list[str]:
    match node:
        case ast.FunctionDef(name=name) | ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
        case ast.Assign(targets=targets):
            return [target.id for target in targets if isinstance(target, ast.Name)]
        case ast.ImportFrom(names=names):
            return [alias.asname or alias.name for alias in names]
    return []


def _modules(node: ast.AST) -> list[str]:
    """The top-level modules that a statement or a call imports."""
    match node:
        case ast.ImportFrom(module=str(module)):
            return [module.partition(".")[0]]
        case ast.Import(names=names) | ast.ImportFrom(names=names):
            return [alias.name.partition(".")[0] for alias in names]
        case ast.Call(func=ast.Attribute(attr="import_module"), args=[ast.Constant(value=str(module))]):
            return [module.partition(".")[0]]
    return []


def _imported_files(code: bytes, folder: Path) -> list[Path]:
    found = []
    for module in filter(str.isidentifier, sorted(_all_modules(code))):
        file = folder / f"{module}.py"
        # sklearn.py imports sklearn: such a file is named after a library, and does not stand for it.
        if file.is_file() and module not in _all_modules(file.read_bytes()):
            found.append(file)
        else:
            found += sorted((folder / module).rglob("*.py"))
    return found


def _all_modules(code: bytes) -> set[str]:
    return {module for node in ast.walk(_parsed(code)) for module in _modules(node)}
