"""A solver's code, ready to paste."""

import ast
import importlib.util

from ..errors import printable
from . import solvers


def code(name: str) -> str:
    """The text of its file, in which the knobs of `name` replace the defaults of `solve`."""
    (variant,) = solvers.resolve([name])
    assert variant.source
    lines = importlib.util.decode_source(variant.source.code).encode().split(b"\n")
    waiting = variant.spec.arguments
    for node in (
        node for node in variant.source.tree.body if isinstance(node, ast.FunctionDef) and node.name == "solve"
    ):
        positional = zip(node.args.args[::-1], node.args.defaults[::-1], strict=False)
        # From the right, so that a change moves nothing that is yet to be changed.
        for argument, default in (
            *zip(node.args.kwonlyargs[::-1], node.args.kw_defaults[::-1], strict=True),
            *positional,
        ):
            if argument.arg in waiting and default and default.lineno == default.end_lineno:
                line, value = lines[default.lineno - 1], repr(waiting.pop(argument.arg)).replace("'", '"').encode()
                lines[default.lineno - 1] = line[: default.col_offset] + value + line[default.end_col_offset :]
    if waiting:
        lines += [
            f"# Call solve with {', '.join(f'{knob}={value!r}' for knob, value in waiting.items())}.".encode(),
            b"",
        ]
    return "\n".join("\t".join(map(printable, line.decode().split("\t"))) for line in lines)
