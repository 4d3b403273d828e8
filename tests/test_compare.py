from pathlib import Path

from msgspec.structs import replace
from support import MACHINE, cli, made_up_case, made_up_run, unwrapped
from support import made_up_cell as cell

import lsqbench
from lsqbench.report.gate import Verdict, compare

EVERY = ["a", "b", "c", "mine"]


def run_of(
    mine=1.0, speed=1.0, changed=(), folder=None, rows=(100, 1000), solvers=EVERY, finished=None, own=None, **case
):
    def cells(size):
        times = {"a": 1.0, "b": 2.0, "c": 3.0, "mine": mine}
        return [cell(name, times[name] * speed * size, **(own or {}) if name == "mine" else {}) for name in solvers]

    return made_up_run([made_up_case(cells(size), size, **case) for size in rows], changed, folder, finished)


def against_old(changed=("mine",), **changes):
    return compare(run_of(), run_of(changed=changed, **changes), 0.1)


def verdicts(comparison):
    return {change.verdict for change in comparison.changes if change.pair.new.solver == "mine"}


def test_only_a_slowdown_beyond_the_threshold_is_a_fault():
    assert [(verdicts(c), c.exit_status) for c in (against_old(mine=m) for m in (1.25, 1.05, 0.5))] == [
        ({Verdict.SLOWER}, 1),
        ({Verdict.SAME}, 0),
        ({Verdict.FASTER}, 0),
    ]


def test_an_unchanged_control_never_fails_it():
    assert against_old(changed=(), mine=3.0, own={"status": "wrong", "digits": 1.0}).passed


def test_the_ratio_shown_is_the_one_judged_net_of_the_controls():
    assert against_old(speed=1.4).passed
    slower = against_old(speed=0.7, mine=1.25)
    assert [round(change.ratio.middle, 2) for change in slower.faults] == [1.25, 1.25]
    assert repr(slower).count("1.25×") == 4


def test_lost_digits_and_a_worse_status_are_faults():
    assert verdicts(against_old(own={"digits": 8.3})) == {Verdict.FEWER_DIGITS}
    assert verdicts(against_old(own={"digits": 13.5})) == {Verdict.SAME}
    assert verdicts(against_old(mine=0, own={"status": "error"})) == {Verdict.WORSE_STATUS}
    assert compare(run_of(own={"status": "wrong", "digits": 1.0}), run_of(changed=["mine"]), 0.1).passed


def test_a_missing_solver_or_case_or_an_unfinished_run_fails_and_an_added_one_does_not():
    assert against_old(solvers=EVERY[:3]).missing_solvers == ["mine"]
    assert [case.key.rows for case in against_old(rows=(100, 5000)).missing_cases] == [1000]
    for changes in ({"solvers": EVERY[:3]}, {"rows": (100, 5000)}, {"rows": (100, 1000, 5000), "finished": 2}):
        assert against_old(**changes).exit_status == 1
    assert compare(run_of(solvers=EVERY[:3], rows=(100,)), run_of(), 0.1).passed


def test_disturbed_runs_decide_nothing():
    comparison = against_old(mine=5.0, own={"crowded": True})
    assert (comparison.exit_status, comparison.undecided) == (3, ["mine"])
    assert "too disturbed" in repr(comparison)


def test_across_machines_only_ratios_count():
    other = {"machine": replace(MACHINE, cpu="Other"), "threads": 8, "speed": 3.0}
    assert against_old(**other).passed
    assert verdicts(against_old(mine=1.25, **other)) == {Verdict.SLOWER}
    assert against_old(changed=EVERY, **other).exit_status == 3


def test_the_command_and_the_function_agree_and_draw_both_runs():
    run_of(folder="old")
    run_of(mine=1.3, changed=["mine"], folder="slow", threads=8)
    run_of(own={"crowded": True}, changed=["mine"], folder="noisy")
    done = [cli("compare", "old", new) for new in ("old", "slow", "noisy")]
    assert [each.returncode for each in done] == [0, 1, 3]
    assert "Slower: mine on synthetic, 100 × 1, 1.30× its old time" in unwrapped(done[1].stdout)
    assert list(Path("slow/compare").glob("*.png"))
    assert lsqbench.compare("old", "slow", plots=False).exit_status == 1


def test_cores_that_the_host_has_moved_apart_are_not_taken_for_a_slowdown():
    cases = [made_up_case([cell("a", 1.0), cell("mine", seconds)]) for seconds in (1.0, 1.7)]
    statuses = [
        compare(made_up_run(cases[:1]), made_up_run(cases[1:], ["mine"], link=link), 0.1).exit_status
        for link in (13, 30)
    ]
    assert statuses == [1, 3]
