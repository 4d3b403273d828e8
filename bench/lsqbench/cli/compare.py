"""lsqbench compare"""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option


def compare(
    old: Path,
    new: Path,
    threshold: Annotated[float, Option(metavar="PERCENT", min=0, help="The slowdown that counts as a fault.")] = 10,
    no_plots: Annotated[bool, Option("--no-plots", help="Draw no plots.")] = False,
) -> None:
    """Compare two runs. Exits 1 if the new one is slower or less right."""
    from ..report import terminal
    from ..report.compare import compare
    from ..store.folder import read

    before, after = read(old), read(new)
    comparison = compare(before, after, threshold / 100)
    for table in comparison.tables:
        print(terminal.table(table), end="\n\n")
    print(terminal.paragraphs([*comparison.notes, *(comparison.faults or ["Nothing got slower or less right."])]))
    if comparison.tables and not no_plots:
        from ..report import plots

        plots.save(plots.of_two_runs(before, after), new / "compare")
        print(f"Plots: {new / 'compare'}")
    raise Exit(1 if comparison.faults else 0)
