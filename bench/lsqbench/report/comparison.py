"""Words the gate's decision."""

from collections import defaultdict
from collections.abc import Iterator

from ..status import Status
from . import terminal, text
from .findings import RUN_AGAIN
from .gate import Change, Comparison, Verdict
from .series import label
from .tables import SHORT, Table


def render(comparison: Comparison) -> str:
    """The changed solvers' cells; or every cell, if none changed."""
    changed = [change for change in comparison.changes if not change.pair.is_control]
    rows = defaultdict(list)
    for change in changed or comparison.changes:
        rows[change.pair.new.solver].append(_row(comparison, change))
    tables = [
        terminal.table(Table("", [solver, "new time", "new / old", "digits", ""], own, words=(0, 4)))
        for solver, own in rows.items()
    ]
    return "\n\n".join(filter(None, [*tables, terminal.paragraphs([*_notes(comparison), *_outcome(comparison)])]))


def _row(comparison: Comparison, change: Change) -> list[str]:
    old, new = change.pair.old, change.pair.new
    has_both = old.digits is not None and new.digits is not None
    return [
        label(comparison.new, change.pair.case),
        text.seconds(new.seconds) if new.time else SHORT.get(new.status, new.status.value),
        text.times(change.ratio) if change.ratio else "",
        f"{new.digits:.1f} ({(new.digits or 0) - (old.digits or 0):+.1f})" if has_both else text.digits(new.digits),
        "" if change.verdict is Verdict.CONTROL else change.verdict,
    ]


def _notes(comparison: Comparison) -> Iterator[str]:
    old, new, pairs = comparison.old, comparison.new, [change.pair for change in comparison.changes]
    if controls := list(dict.fromkeys(pair.new.solver for pair in pairs if pair.is_control)):
        yield f"Unchanged in code and libraries, so not judged: {', '.join(controls)}. Ratios are net of their drift."
        if worse := [
            p.new.solver
            for p in pairs
            if p.is_control and p.old.status is Status.OK and p.new.status.ran and p.new.status is not Status.OK
        ]:
            yield f"Unchanged, yet no longer ok: {', '.join(dict.fromkeys(worse))}. Look at what else they depend on."
    elif pairs:
        yield "No solver is unchanged, so the machine's drift cannot be taken out."
    added = [name for name in new.identities if name not in old.identities]
    if added := added + [label(new, case) for case in new.measured if not old.twin(case, new)]:
        yield f"New, with nothing to compare: {'; '.join(added)}."
    before = old.manifest.datasets
    if changed := [name for name, digest in new.manifest.datasets.items() if before.get(name, digest) != digest]:
        yield f"The data changed between the runs: {', '.join(changed)}."
    if old.manifest.settings.seed != new.manifest.settings.seed:
        yield "The runs have different seeds, so their generated data differs."
    if not all(pair.is_same_machine for pair in pairs):
        yield "The runs differ in CPU or thread count, so only ratios to unchanged solvers mean anything."


def _outcome(comparison: Comparison) -> list[str]:
    old, new, lines = comparison.old, comparison.new, []
    for change in comparison.faults:
        was, now, where = change.pair.old, change.pair.new, label(new, change.pair.case)
        if change.verdict is Verdict.SLOWER and change.ratio:
            lines.append(f"Slower: {now.solver} on {where}, {change.ratio.middle:.2f}× its old time.")
        elif change.verdict is Verdict.FEWER_DIGITS:
            lines.append(f"Less right: {now.solver} on {where}, from {was.digits:.1f} digits to {now.digits:.1f}.")
        else:
            lines.append(f"Worse: {now.solver} on {where} was {was.status} and is {now.status}. {now.message}")
    if not new.is_whole:
        lines.append(f"The new run is unfinished: {len(new.cases)} of {len(new.manifest.cases)} cases.")
    elif not new.is_finished:
        lines.append("The new run is unfinished: it was interrupted. Finish it with --resume.")
    if not comparison.changes:
        lines.append("The runs share no cell, so there is nothing to compare.")
    if missing := [*comparison.missing_solvers, *(label(old, case) for case in comparison.missing_cases)]:
        lines.append(f"Missing from the new run: {'; '.join(missing)}.")
    if not lines and comparison.undecided:
        doubt = f"to tell whether {text.listed(comparison.undecided)} got slower."
        if any(change.ratio for change in comparison.changes):
            return [f"The runs were too disturbed {doubt} {RUN_AGAIN}"]
        return [f"The machines are too different {doubt} Add an unchanged solver to both runs."]
    return lines or ["Nothing that changed got slower or less right."]
