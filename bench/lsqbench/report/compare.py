"""Whether a new run is slower, or less right, than an old one."""

import statistics
from collections import defaultdict
from dataclasses import dataclass

from ..store.records import Run
from . import drift, text
from .drift import Controls, Pair
from .series import label
from .summary import seconds
from .tables import SHORT, Table

# The controls have all moved when their median has, by this factor.
MOVED = 1.05
# Statuses from best to worst; the rest come last.
BETTER = ("ok", "inaccurate")


@dataclass(frozen=True)
class Comparison:
    tables: list[Table]
    notes: list[str]
    faults: list[str]


def compare(old: Run, new: Run, threshold: float) -> Comparison:
    pairs = drift.pairs(old, new)
    controls = Controls(pairs)
    rows, faults, judged = defaultdict(list), [], 0
    for pair in pairs:
        where, verdict = f"{pair.new.solver} on {label(new, pair.case)}", ""
        if net := controls.net(pair):
            judged += 1
            bar = max(1 + threshold, controls.noise(pair, threshold))
            if net.middle > bar and net.low > (1 + threshold) ** 0.5:
                verdict = "slower"
                faults.append(f"Slower: {where}, {net.middle:.2f}× its old time, net of any drift.")
            elif 1 / net.middle > bar and 1 / net.high > (1 + threshold) ** 0.5:
                verdict = "faster"
        if pair.new.status != pair.old.status:
            verdict = SHORT.get(pair.new.status, pair.new.status)
            if _got_worse(pair):
                faults.append(f"Worse: {where} was {pair.old.status} and is {pair.new.status}. {pair.new.message}")
        rows[label(new, pair.case)].append(_row(pair, verdict))
    if not judged and not faults:
        cause = (
            "the machines differ and no solver is unchanged"
            if any(p.ratio for p in pairs)
            else "no cell was timed in both"
        )
        faults.append(f"Nothing to compare: {cause}.")
    header = ["solver", "new time", "new / old", "digits", ""]
    tables = [Table(title, header, lines) for title, lines in rows.items()]
    return Comparison(tables, _notes(old, new, pairs, controls), faults)


def _got_worse(pair: Pair) -> bool:
    # An unchanged solver near the cap on time may be skipped in one run and not in the next.
    by_chance = pair.new.status == "skipped" and pair.same_code
    return _badness(pair.new.status) > _badness(pair.old.status) and not by_chance


def _badness(status: str) -> int:
    return BETTER.index(status) if status in BETTER else len(BETTER)


def _row(pair: Pair, verdict: str) -> list[str]:
    old, new = pair.old.digits, pair.new.digits
    return [
        pair.new.solver,
        text.seconds(seconds(pair.new)) if pair.new.samples else pair.new.status,
        text.times(pair.ratio) if pair.ratio else "",
        text.digits(new) if old is None or new is None else f"{new:.1f} ({new - old:+.1f})",
        verdict,
    ]


def _notes(old: Run, new: Run, pairs: list[Pair], controls: Controls) -> list[str]:
    notes = []
    for title, run, paired in (
        ("Added", new, {id(p.new) for p in pairs}),
        ("Missing", old, {id(p.old) for p in pairs}),
    ):
        for case in run.cases:
            if solvers := [cell.solver for cell in case.cells if id(cell) not in paired]:
                notes.append(f"{title}: {', '.join(solvers)} on {label(run, case)}.")
    if changed := [
        name for name, digest in new.manifest.datasets.items() if old.manifest.datasets.get(name, digest) != digest
    ]:
        notes.append(f"The data changed between the runs: {', '.join(changed)}.")
    if old.manifest.settings.seed != new.manifest.settings.seed:
        notes.append("The runs have different seeds, so their generated data differs.")
    if not all(pair.same_machine for pair in pairs):
        notes.append("The runs differ in CPU or thread count, so only ratios to the controls are judged.")
    if not controls.ratios:
        return [*notes, "There are no controls (unchanged solvers), so drift cannot be told from a change."]
    names = dict.fromkeys(pair.new.solver for pair in controls.ratios)
    notes.append(f"Controls, unchanged in code and libraries: {', '.join(names)}.")
    if not 1 / MOVED < (moved := statistics.median(controls.ratios.values())) < MOVED:
        notes.append(f"The controls all moved, to {moved:.2f}× their old time. That is the machine, and is taken out.")
    return notes
