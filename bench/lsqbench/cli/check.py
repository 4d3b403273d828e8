"""lsqbench check"""

from typing import Annotated

from typer import Argument, Exit, Option

from ..errors import printable


def check(
    solver: Annotated[str, Argument(metavar="NAME|FILE.py")],
    timeout: Annotated[float, Option(metavar="SECONDS", help="The longest that a call may take.")] = 10,
) -> None:
    """Check a solver's contract, and show which hard problems it fails."""
    from .. import api
    from ..report import text
    from ..report.terminal import paragraphs
    from ..status import Status

    result = api.check(solver, timeout=timeout)
    for finding in result.findings:
        case, cell = finding.case, finding.cell
        where = ", ".join([text.dataset(case), text.shape(case), *text.traits(case)])
        digits = "" if cell.digits is None else f": {cell.digits:.1f} digits"
        message = "" if cell.status in (Status.OK, Status.UNSUPPORTED) else f". {cell.message}"
        print(paragraphs([f"{cell.status.value:11} {where}{digits}{message}"], indent=12))
    if not result.passed:
        print(*map(printable, finding.trace.splitlines()), paragraphs([f"{cell.solver} fails the check."]), sep="\n")
        raise Exit(1)
    hard = [each.cell.status is Status.OK for each in result.findings if each.case.facts.hard and each.cell.status.ran]
    verdict = (
        f"{cell.solver} keeps the contract: right shape and order, input unchanged, no stale answers. "
        f"It is right on easy data, and on {sum(hard)} of {len(hard)} hard problems."
    )
    print(f"\n{paragraphs([verdict])}")
