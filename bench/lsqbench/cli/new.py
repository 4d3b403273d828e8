"""lsqbench new"""

from typing import Annotated

from typer import Option


def new(name: str, dataset: Annotated[bool, Option("--dataset", help="Write a dataset instead.")] = False) -> None:
    """Write a working solver file into ./solvers."""
    from ..catalog.scaffold import create

    path = create("dataset" if dataset else "solver", name)
    print(f"Wrote {path}. Edit it, then: lsqbench {'run -d' if dataset else 'check'} {path.stem}")
