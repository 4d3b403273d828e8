"""lsqbench show"""

from typing import Annotated

from typer import Argument


def show(solver: Annotated[str, Argument(metavar="NAME[:knob=value,...]")]) -> None:
    """Print a solver's code, with any knobs set as its defaults."""
    from ..catalog.display import code

    print(code(solver), end="")
