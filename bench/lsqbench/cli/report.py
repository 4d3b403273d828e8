"""lsqbench report"""

from typing import TYPE_CHECKING

from .options import Folder

if TYPE_CHECKING:
    from ..api import Result


def report(folder: Folder = None) -> None:
    """Show a stored run, and draw its plots and report again."""
    from .. import api
    from ..report import files, terminal

    result = api.load(folder)
    files.write(result.run, result.folder, with_plots=True)
    print(terminal.paragraphs(result.run.manifest.notes))
    show(result)


def show(result: "Result") -> None:
    print(f"\n{result}\n\nReport: {result.folder / 'report.html'}")
