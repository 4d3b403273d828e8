from pathlib import Path

from msgspec.structs import replace
from support import MACHINE, cli, made_up_case, made_up_run
from support import made_up_cell as cell

from lsqbench.report.compare import compare


def run_of(mine=1.0, machine_speed=1.0, status="ok", changed=(), folder=None, rows=(100, 1000), **case):
    def cells(size):
        times = {"a": 1.0, "b": 2.0, "c": 3.0, "mine": mine}
        return [cell(name, t * machine_speed * size, status if name == "mine" else "ok") for name, t in times.items()]

    return made_up_run([made_up_case(cells(size), size, **case) for size in rows], changed, folder)


def outcome(**changes):
    result = compare(run_of(), run_of(**changes), 0.1)
    return " ".join(result.faults), " ".join(result.notes)


def test_only_a_slowdown_beyond_the_threshold_is_a_fault():
    assert outcome(mine=1.25, changed=["mine"])[0].count("Slower: mine") == 2
    assert outcome(mine=1.05, changed=["mine"])[0] == outcome(mine=0.5, changed=["mine"])[0] == ""


def test_a_slowdown_with_no_visible_cause_is_still_caught():
    assert "Slower: mine" in outcome(mine=1.25)[0]


def test_one_odd_cell_is_noise_in_a_control_but_a_fault_in_a_changed_solver():
    old, odd = run_of(rows=(1, 2, 3, 4)), run_of(mine=1.3, rows=(4,)).cases
    for changed, faults in (([], 0), (["mine"], 1)):
        assert len(compare(old, made_up_run([*old.cases[:3], *odd], changed), 0.1).faults) == faults


def test_drift_of_the_controls_is_taken_out_and_reported():
    faults, notes = outcome(machine_speed=1.4)
    assert faults == ""
    assert "controls all moved, to 1.40×" in notes
    assert "1.25× its old time" in outcome(machine_speed=0.7, mine=1.25, changed=["mine"])[0]


def test_a_worse_status_is_a_fault_and_a_better_one_is_not():
    assert "was ok and is inaccurate" in outcome(status="inaccurate")[0]
    assert not compare(run_of(status="wrong"), run_of(), 0.1).faults


def test_across_machines_only_ratios_count():
    other = {"machine": replace(MACHINE, cpu="Other"), "threads": 8, "machine_speed": 3.0}
    faults, notes = outcome(**other)
    assert faults == ""
    assert "only ratios" in notes
    assert "Slower: mine" in outcome(mine=1.25, changed=["mine"], **other)[0]
    assert "Nothing to compare" in outcome(changed=["a", "b", "c", "mine"], **other)[0]


def test_added_and_missing_cells_are_listed():
    notes = outcome(rows=(100, 5000))[1]
    assert "Added: a, b, c, mine on synthetic, 5,000 × 1." in notes
    assert "Missing: a, b, c, mine on synthetic, 1,000 × 1." in notes


def test_exit_status_and_plots():
    run_of(folder="old")
    run_of(mine=1.3, changed=["mine"], folder="slow")
    run_of(rows=(7,), folder="other")
    assert [cli("compare", "old", new).returncode for new in ("old", "slow", "other")] == [0, 1, 1]
    assert list(Path("slow/compare").glob("*.png"))
