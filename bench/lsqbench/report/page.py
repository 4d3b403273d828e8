"""The report: one HTML file that needs nothing else."""

import base64
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..store.cases import Run
from . import findings, ranking, tables, text
from .series import by_size, label

if TYPE_CHECKING:
    import jinja2


def render(run: Run, pictures: Sequence[Path]) -> str:
    """The first picture is the main one."""
    standings = ranking.standings(run)
    faults = defaultdict(list)
    for case, cell in (fault for standing in standings for fault in standing.faults):
        faults[case].append(cell)
    libraries: dict[str, set[str]] = defaultdict(set)
    for software in (cell.software for case in run.cases for cell in case.cells):
        libraries[software.family] |= {
            f"{name} {version}" for name, version in software.libraries.items() if "." not in name
        }
        libraries[software.family] |= {f"{pool.library} {pool.kernel}".strip() for pool in software.pools}
        libraries[software.family] |= {software.device} - {""}
    sweeps = [series for series in by_size(run) if series.is_sweep]
    return _template("report.html").render(
        run=run,
        answer=findings.answer(run),
        caveats=findings.caveats(run),
        pictures={path.stem: base64.b64encode(path.read_bytes()).decode() for path in pictures},
        solvers=tables.details(run, run.measured[0]) if len(run.measured) == 1 else tables.standings(run),
        faults=[(label(run, case), faults[case]) for case in run.measured if case in faults],
        sweeps=[(tables.sweep(run, series), findings.scaling(run, series)) for series in sweeps],
        cases=[(label(run, case), tables.details(run, case), case) for case in run.measured],
        machines=list(dict.fromkeys(case.facts.machine for case in run.cases)) or [run.manifest.machine],
        libraries=libraries,
    )


def fragment(run: Run) -> str:
    """The answer and the tables, for a notebook."""
    lines = [*findings.answer(run), *findings.caveats(run)]
    return _template("fragment.html").render(answer=lines, tables=tables.main(run), notes=run.manifest.notes)


def _template(name: str) -> "jinja2.Template":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(seconds=text.seconds, size=text.size)
    return environment.get_template(name)
