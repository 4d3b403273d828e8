"""Runs are read at the machine's usual clock."""

import pytest
from msgspec.structs import replace
from support import MACHINE, manifest_of, run

from lsqbench.runner import usual_clock
from lsqbench.status import Status
from lsqbench.store.cases import run_of
from lsqbench.store.log import Log
from lsqbench.store.records import Facts, Key, Outcome, Sample, Visit


@pytest.fixture(autouse=True)
def own_cache(empty_project, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def log_at(slowness, computing=1.0, machine=MACHINE):
    """A run of a solver that takes 1 ms, where the clock is slower than at first by each of these factors in turn."""
    manifest = manifest_of([Key("synthetic", "", 100, 1, "float64", 2)], ["a"])
    facts, outcomes = Facts(machine, 100), (Outcome("a", Status.OK, digits=15.0),)
    samples = [Sample("a", 1e-3 * (1 + (k - 1) * computing), 1, 2.5 * k, computing=computing) for k in slowness]
    visits = [Visit(0, (sample,), facts=facts, outcomes=outcomes) for sample in samples]
    return Log(replace(manifest, usual_pulse=usual_clock.recalled()), visits)


def seconds(log):
    return run_of(log).cases[0].cells[0].seconds


@pytest.mark.parametrize("slowness", [0.94, 1.08])
@pytest.mark.parametrize("computing", [0.0, 1.0])
def test_a_later_run_reads_as_the_first_though_the_clock_has_drifted(slowness, computing):
    usual_clock.remember(log_at([1.0] * 200))
    later = log_at([slowness] * 200, computing)
    usual_clock.remember(later)
    assert seconds(later) == pytest.approx(1e-3)
    assert usual_clock.recalled() == 2.5


def test_with_no_earlier_run_the_times_are_read_at_the_runs_own_clock():
    assert seconds(log_at([1.0] * 30 + [1.08] * 170)) == pytest.approx(1.08e-3)


@pytest.mark.parametrize(("slowness", "kept"), [(1.5, 2.5), (0.5, 1.25)])
def test_another_power_setting_is_read_as_it_is_and_only_a_quicker_one_is_kept(slowness, kept):
    usual_clock.remember(log_at([1.0] * 200))
    usual_clock.remember(later := log_at([slowness] * 200))
    assert (seconds(later), usual_clock.recalled()) == pytest.approx((slowness * 1e-3, kept))


def test_another_host_and_a_short_run_say_nothing_of_this_machines_clock():
    other = replace(MACHINE, host="other")
    usual_clock.remember(log_at([1.0] * 200, machine=other))
    usual_clock.remember(log_at([1.0] * 5))
    assert usual_clock.recalled() == 0
    usual_clock.remember(log_at([1.0] * 200))
    assert seconds(log_at([1.05] * 200, machine=other)) == pytest.approx(1.05e-3)


def test_a_run_stores_the_pulse_that_an_earlier_one_left(monkeypatch):
    monkeypatch.setattr(usual_clock, "FEWEST_SAMPLES", 1)
    assert run(["lstsq"]).run.manifest.usual_pulse == 0
    left = usual_clock.recalled()
    assert run(["lstsq"]).run.manifest.usual_pulse == left > 0
