"""The real schedule and the real estimates, on a simulated machine."""

import itertools
import math
import random
import statistics
from functools import cache

import pytest
from scipy.stats import binom
from support import MACHINE, made_up_case, made_up_cell, made_up_run, manifest_of

from lsqbench.report import findings
from lsqbench.runner import schedule
from lsqbench.runner.plan import Job, Limits
from lsqbench.status import Status
from lsqbench.store.cases import run_of
from lsqbench.store.log import Log
from lsqbench.store.records import Facts, Key, Outcome, Sample, Visit
from lsqbench.timing import stats

TRIALS = 40


class Host:
    """Moods 1.45 times apart that last up to seconds, a slow drift of the clock, and a bias for each process.

    The pulse misses one slow sample in five.
    """

    def __init__(self, seed, slow_share=0.4, crowded=lambda now: False):
        self.rng, self.now, self.slow_share, self.crowded = random.Random(seed), 0.0, slow_share, crowded
        self.is_slow, self.mood_ends, self.phase = False, 0.0, self.rng.uniform(0, 7)
        self.bias = cache(lambda solver: math.exp(self.rng.gauss(0, 0.012)))

    def sample(self, solver, call, calls, cold):
        if self.now > self.mood_ends:
            self.is_slow = self.rng.random() < self.slow_share
            self.mood_ends = self.now + self.rng.expovariate(1 / 0.7)
        speed, is_crowded = 1 + 0.025 * math.sin(self.phase + self.now / 30), self.crowded(self.now)
        noise = math.exp(abs(self.rng.gauss(0, 0.03))) * (1.45 if self.is_slow else 1) * (30 if is_crowded else 1)
        seconds = statistics.fmean(call() for _ in range(calls)) * self.bias(solver) * speed * noise
        self.now += 0.0005 + seconds * calls + (0.0008 + seconds if seconds < 0.02 and not cold else 0)
        pulse = speed * (1.6 if self.is_slow and self.rng.random() < 0.8 else 1)
        return Sample(solver, seconds, calls, pulse, float(is_crowded), is_crowded, cold, None, 1.0)


def simulate(solvers, host, budget=8.0, rows=(100,), cap=10, longest=0):
    """`solvers` gives the seconds of a call, or a function of the rows and of the number of the call."""
    keys = [Key("synthetic", "", size, 1, "float64", 2) for size in rows]
    log = Log(manifest_of(keys, solvers, budget, longest=longest))
    plan = schedule.Plan({n: Job(key, None, 1, 0) for n, key in enumerate(keys)}, Limits(cap, 30, None))
    counters = {name: itertools.count() for name in solvers}
    while request := schedule.next_visit(plan, log):
        samples, size = [], request.job.key.rows
        outcomes = [Outcome(name, Status.SKIPPED, reason) for name, reason in request.skips.items()]
        for turn in request.turns:
            cost = solvers[turn.solver]
            call = (
                (lambda c=cost, t=turn, n=size: c(n, next(counters[t.solver]))) if callable(cost) else lambda c=cost: c
            )
            calls = max(round(request.loop_seconds / turn.seconds), 1)
            samples.append(host.sample(turn.solver, call, calls, cold=not turn.outcome))
            outcomes += [] if turn.outcome else [Outcome(turn.solver, Status.OK, digits=15.0)]
        facts = Facts(MACHINE, size)
        log.add(Visit(request.case, tuple(samples), request.round, at=host.now, facts=facts, outcomes=tuple(outcomes)))
    return run_of(log), log


@cache
def races(seconds, budget=4.0):
    solvers = {"a": seconds, "twin": seconds, "slower": 1.15 * seconds}
    return [simulate(solvers, Host(seed), budget)[0].cases[0] for seed in range(TRIALS)]


@pytest.mark.parametrize("seconds", [3e-4, 5e-3, 0.05])
def test_intervals_hold_the_other_runs_and_twins_tie(seconds):
    cases = races(seconds)
    times = [case.cell("a").time for case in cases]
    consensus = statistics.median(time.middle for time in times)
    assert consensus == pytest.approx(seconds, rel=0.03)
    assert sum(time.low <= consensus <= time.high for time in times) >= 0.85 * TRIALS
    assert statistics.median(time.high / time.low for time in times) <= 1.15
    assert (
        sum(
            case.places["a"] != case.places["twin"] and max(case.places["a"], case.places["twin"]) > 1 for case in cases
        )
        <= 2
    )
    assert sum(case.places["slower"] > 1 for case in cases) >= 0.85 * TRIALS


def test_one_short_loop_that_missed_the_slow_calls_is_not_the_time():
    samples = [Sample("a", 1e-4, 1, 1.0), *[Sample("a", 3e-4, 10, 1.0)] * 8]
    (case,) = made_up_run([made_up_case([(made_up_cell("a", 1)[0], samples)])]).cases
    assert case.cells[0].seconds == 3e-4


def test_a_longer_budget_buys_narrower_intervals():
    short, long = (
        statistics.median(c.cells[0].time.high / c.cells[0].time.low for c in races(0.05, b)) for b in (0.8, 4.0)
    )
    assert long < short


@pytest.mark.parametrize(
    ("cost", "mean"),
    [
        (lambda rows, n: 50e-6 if n % 4 else 1e-3, 287.5e-6),
        (lambda rows, n: 50e-6 if n % 200 else 0.02, 149.75e-6),
        (lambda rows, n: 0.025 if n % 4 else 0.1, 0.04375),
    ],
)
def test_an_uneven_solver_reads_its_mean(cost, mean):
    found = [simulate({"uneven": cost, "steady": 1e-4}, Host(seed, 0.2), 4)[0].cases[0] for seed in range(9)]
    assert statistics.median(case.cell("uneven").seconds for case in found) == pytest.approx(mean, rel=0.2)
    assert all(case.correct[0].solver == "steady" for case in found)


@pytest.mark.parametrize("budget", [3, 20])
def test_a_run_ends_within_a_tenth_of_its_budget_and_spreads_its_visits_over_it(budget):
    _, log = simulate({"quick": 1e-3, "slow": lambda rows, n: 0.002 * rows}, Host(0), budget, rows=(10, 100))
    assert log.elapsed == pytest.approx(budget, rel=0.1)
    for solver in ("quick", "slow"):
        times = [log.visits[visit].at for visit in log.tallies[1][solver].samples]
        assert max(times) - min(times) > budget / 2


def test_the_first_pass_calls_every_cell_once_however_short_the_budget():
    run, log = simulate({"a": 1.0, "b": 2.0}, Host(0), 0.1, rows=(10, 11))
    assert [len(cell.samples) for case in run.cases for cell in case.cells] == [1] * 4
    assert {visit.round for visit in log.visits} == {0}


def test_slow_losers_leave_time_to_settle_the_winner_where_the_user_set_no_budget():
    solvers = {f"slow{number}": 9.0 for number in range(12)} | {"quick": 0.1, "next": 0.2}
    run, log = simulate(solvers, Host(0), budget=20, longest=60)
    assert log.elapsed < 1.15 * log.first_pass_seconds
    assert min(len(log.tallies[0][name].samples) for name in ("quick", "next")) >= 5
    assert run.cases[0].winners == ["quick"]


@pytest.mark.parametrize(("slow_until", "longest", "seconds"), [(0, 60, 4), (5, 60, 5.5), (99, 60, 12), (99, 0, 4)])
def test_a_run_that_is_starved_of_calm_goes_on_unless_the_user_set_its_budget(slow_until, longest, seconds):
    host = Host(0, 0, crowded=lambda now: now < slow_until)
    assert simulate({"a": 1e-4, "b": 1e-4}, host, 4, longest=longest)[1].elapsed == pytest.approx(seconds, rel=0.1)


def test_one_sample_that_seemed_calm_in_a_slow_run_leaves_the_interval_wide():
    samples = [Sample("a", 1.2e-4, 1, 1.0), *[Sample("a", 1.2e-4, 1, 1.8)] * 50]
    (case,) = made_up_run([made_up_case([(made_up_cell("a", 1)[0], samples)])]).cases
    assert case.cells[0].time.low < 1e-4


def test_time_goes_to_close_races():
    (case,) = simulate({"best": 0.01, "second": 0.03, "a": 0.1, "b": 0.104, "alone": 0.13}, Host(0, 0), 20)[0].cases
    assert len(case.cell("a").samples) > 1.5 * len(case.cell("alone").samples)


def test_a_cell_whose_samples_are_disturbed_is_sampled_more_often():
    class Unlucky(Host):
        def sample(self, solver, call, calls, cold):
            self.slow_share, self.mood_ends = float(solver == "unlucky"), -1
            return super().sample(solver, call, calls, cold)

    _, log = simulate({"lucky": 1e-4, "unlucky": 1e-4}, Unlucky(0), 2)
    assert len(log.tallies[0]["unlucky"].samples) > 2 * len(log.tallies[0]["lucky"].samples)


def test_a_host_that_is_slow_nine_tenths_of_the_time_leaves_the_time_as_it_is():
    cells = [simulate({"a": 1e-4}, Host(seed, 0.9), 40)[0].cases[0].cells[0] for seed in range(5)]
    assert statistics.median(cell.seconds for cell in cells) == pytest.approx(1e-4, rel=0.05)


def test_a_first_call_that_compiled_is_soon_replaced():
    late = lambda rows, n: 3.0 if rows == 20 and not compiled and not compiled.append(1) else 1e-4  # noqa: E731
    compiled = []
    run, _ = simulate({"jit": late}, Host(0, 0), 4, rows=(10, 20))
    assert run.cases[1].cells[0].seconds == pytest.approx(1e-4, rel=0.1)


def test_a_slow_solver_is_skipped_with_its_prediction():
    solvers = {"a": 1e-4, "b": 1e-4, "linear": lambda rows, n: rows * 1e-4, "constant": 0.5}
    last = simulate(solvers, Host(0, 0), 1, rows=(100, 1000, 10**5), cap=5)[0].cases[-1]
    assert [cell.status for cell in last.cells] == ["ok", "ok", "skipped", "ok"]
    assert "over the cap of 5 s" in last.cell("linear").message


def test_one_disturbed_sample_gets_nobody_skipped():
    solvers = {"a": 1e-4, "b": 1e-4, "unlucky": lambda rows, n: rows * (1e-5 if n else 1e-4)}
    assert simulate(solvers, Host(0, 0), 0.01, rows=(1000, 10**5), cap=5)[0].cases[-1].cell("unlucky").status == "ok"


def test_a_busy_machine_still_skips_what_is_far_over_the_cap():
    solvers = {"a": 1e-6, "b": 1e-6, "slow": lambda rows, n: rows * 5e-6}
    run, _ = simulate(solvers, Host(0, 0, crowded=lambda now: True), 0.01, rows=(1000, 10**5), cap=1)
    assert run.cases[-1].cell("slow").status == "skipped"


def test_a_winner_keeps_a_rival_whatever_the_cap():
    solvers = {"quick": 1e-4, "rival": lambda rows, n: rows * 1e-4, "slowest": lambda rows, n: rows * 2e-4}
    last = simulate(solvers, Host(0, 0), 1, rows=(1000, 10**5), cap=5)[0].cases[-1]
    assert [cell.status for cell in last.cells] == ["ok", "ok", "skipped"]


def test_bursts_of_other_work_leave_the_times_as_they_are():
    run, _ = simulate({"a": 1e-3, "b": 2e-3}, Host(0, 0, crowded=lambda now: now % 4 < 3))
    assert [cell.seconds for cell in run.cases[0].cells] == pytest.approx([1e-3, 2e-3], rel=0.06)
    assert not any(cell.is_disturbed for cell in run.cases[0].cells)


def test_with_no_undisturbed_visit_there_is_no_headline_ratio():
    run, _ = simulate({"a": 1e-3, "b": 2e-3}, Host(0, 0, crowded=lambda now: True))
    assert "×" not in findings.headline(run, run.cases[0])
    assert "Run again when it is idle" in findings.headline(run, run.cases[0])


@pytest.mark.parametrize("count", [30, 60, 500])
def test_the_interval_is_the_tightest_that_the_binomial_allows(count):
    seconds, below, above = stats.estimate([1.0 + rank for rank in range(count)], scatter=0)
    low, high = round(seconds / math.exp(below)) - 1, round(seconds * math.exp(above)) - 1
    assert binom.cdf(low, count, stats.QUANTILE) <= stats.TAIL < binom.cdf(low + 1, count, stats.QUANTILE)
    assert binom.sf(high, count, stats.QUANTILE) <= stats.TAIL < binom.sf(high - 1, count, stats.QUANTILE)
