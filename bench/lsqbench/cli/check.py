"""lsqbench check"""

from typing import Annotated

from typer import Argument, Exit, Option


def check(
    solver: Annotated[str, Argument(metavar="NAME|FILE.py")],
    timeout: Annotated[float, Option(metavar="SECONDS", help="The longest that a call may take.")] = 10,
) -> None:
    """Check a solver's contract, and show which hard problems it fails."""
    from ..report import text
    from ..report.terminal import paragraphs
    from ..runner.check import check

    hard = []
    for finding in check(solver, timeout):
        case, cell = finding.case, finding.cell
        digits = "" if cell.digits is None else f": {cell.digits:.1f} digits"
        message = "" if cell.status == "ok" else f". {cell.message}"
        print(paragraphs([f"{cell.status:11} {text.dataset(case)}, {text.shape(case)}{digits}{message}"], indent=12))
        if finding.is_fault:
            print(*map(text.printable, finding.trace.splitlines()), sep="\n")
            print(paragraphs([f"{cell.solver} fails the check."]))
            raise Exit(1)
        hard += [cell.status == "ok"] * case.hard
    verdict = (
        f"{cell.solver} keeps the contract: right shape and order, input unchanged, no stale answers. "
        f"It is right on easy data, and on {sum(hard)} of {len(hard)} hard problems."
    )
    print(f"\n{paragraphs([verdict])}")
