"""lsqbench export"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from .options import Folder


class Format(StrEnum):
    svg = "svg"
    pdf = "pdf"


def export(
    folder: Folder = None,
    picture_format: Annotated[Format, Option("--format", help="The format of the plots.")] = Format.svg,
    out: Annotated[Path | None, Option(metavar="DIR", help="Where to write. Default: DIR/export.")] = None,
) -> None:
    """Write pytest-benchmark JSON, Markdown tables and vector plots."""
    from .. import api
    from ..report.export import write

    result = api.load(folder)
    print(*write(result.run, out or result.folder / "export", picture_format.value), sep="\n")
