"""The report: one HTML file that needs nothing else."""

import base64
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import jinja2

from ..store.records import Run
from . import findings, summary, tables, text
from .series import label

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(seconds=text.seconds, size=text.size, digits=text.digits)
TEMPLATES.filters["base64"] = lambda path: base64.b64encode(path.read_bytes()).decode()


def render(run: Run, pictures: Sequence[tuple[Path, str, str]]) -> str:
    """`pictures` holds each plot's file, dataset and caption."""
    labels = {case.key: label(run, case) for case in run.cases}
    libraries: dict[str, set[str]] = defaultdict(set)
    for cell in (cell for case in run.cases for cell in case.cells):
        libraries[cell.solver] |= {f"{name} {version}" for name, version in cell.libraries.items()}
        libraries[cell.solver] |= {f"{p.library} {p.kernel}".strip() for p in cell.pools} | ({cell.device} - {""})
    return TEMPLATES.get_template("report.html").render(
        run=run,
        answer=findings.answer(run),
        datasets=list(dict.fromkeys(case.dataset for case in run.cases)),
        verdicts=[
            (case, summary.winners(case), [cell.solver for cell in case.cells if cell.status in tables.MARKS])
            for case in run.cases
        ],
        standings=tables.standings(run),
        pictures=pictures,
        cells=zip((labels[case.key] for case in run.cases for _ in case.cells), summary.rows(run), strict=True),
        has_device=any(cell.resident_samples for case in run.cases for cell in case.cells),
        has_certified=any(cell.certified_digits is not None for case in run.cases for cell in case.cells),
        remarks=findings.remarks(run),
        labels=labels,
        machines=list(dict.fromkeys(case.machine for case in run.cases)),
        libraries=libraries,
    )


def fragment(run: Run) -> str:
    """The answer and the tables, for a notebook."""
    shown = tables.times(run) + tables.digits(run)
    return TEMPLATES.get_template("fragment.html").render(answer=findings.answer(run), tables=shown, key=tables.KEY)
