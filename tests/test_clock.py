"""One sample, on a fake clock."""

import itertools
import random
import statistics

import pytest

from lsqbench.timing.child import clock


class Fake:
    """A solver whose calls take these times in turn, and the clock that they move."""

    def __init__(self, monkeypatch, *times):
        self.now, self.times, self.calls = 0.0, itertools.cycle(times), 0
        monkeypatch.setattr(clock, "perf_counter", lambda: self.now)
        monkeypatch.setattr(clock, "DICE", random.Random(0))

    def solve(self, X, y):
        self.now += next(self.times)
        self.calls += 1
        return self.calls

    def sample(self, seconds, length=0.001, keep=int, size=0):
        return clock.sample(self.solve, None, None, keep, seconds, length, size)


def test_the_stretches_in_which_a_neighbour_was_busy_do_not_count(monkeypatch):
    fake = Fake(monkeypatch, 1e-5)
    slowness = lambda: 1.0 if 2e-3 < fake.now < 2.6e-3 else 1.7  # noqa: E731
    monkeypatch.setattr(clock, "pulse", lambda: 3e-6 * slowness())
    fake.times = (1e-5 * slowness() for _ in itertools.count())
    timing, answers = fake.sample(1e-5, length=0.002)
    assert (timing.seconds, timing.pulse) == pytest.approx((1e-5, 3e-6))
    assert len(answers) == fake.calls


def test_a_solvers_slow_call_counts_though_a_neighbour_was_busy_during_it(monkeypatch):
    fake = Fake(monkeypatch, *[1e-4] * 9, 2.1e-3)
    monkeypatch.setattr(clock, "pulse", lambda: 3e-6 if fake.calls % 10 else 5e-6)
    assert clock.watched(fake.solve, None, None, int, 1, 10).timing.seconds == pytest.approx(3e-4)


def test_a_call_of_much_code_is_timed_once_the_core_knows_it(monkeypatch):
    fake = Fake(monkeypatch, 9e-4, 6e-4, 5e-4, 4.6e-4, 4.4e-4, *[4e-4] * 100)
    assert fake.sample(4e-4).timing.seconds == pytest.approx(4e-4)


def test_a_sample_is_the_mean_of_its_loop_and_never_the_best_call(monkeypatch):
    timing, _ = Fake(monkeypatch, 50e-6, 50e-6, 50e-6, 1e-3).sample(50e-6, length=0.003)
    assert (timing.calls, timing.seconds) == (60, pytest.approx(287.5e-6))


def test_the_warm_up_is_off_the_clock_but_its_answers_are_kept(monkeypatch):
    fake = Fake(monkeypatch, 5e-3, *[1e-4] * 100)
    timing, answers = fake.sample(1e-4)
    assert timing.seconds == pytest.approx(1e-4)
    assert answers == list(range(1, fake.calls + 1))
    assert fake.calls > timing.calls == 10


def test_data_that_fills_a_large_cache_is_timed_once_that_is_warm(monkeypatch):
    fake = Fake(monkeypatch, 1.2e-3, 9e-4, 7e-4, 7e-4, 6e-4, *[5e-4] * 100)
    assert fake.sample(5e-4, size=16 * 10**6).timing.seconds == pytest.approx(5e-4)


def test_a_long_call_is_made_once(monkeypatch):
    fake = Fake(monkeypatch, 0.5)
    assert (fake.sample(0.5).timing.seconds, fake.calls) == (0.5, 1)


def test_the_work_of_a_lazy_answer_is_on_the_clock(monkeypatch):
    fake = Fake(monkeypatch, 1e-5)

    def force(answer):
        fake.now += 0.155

    assert fake.sample(0.155, keep=force).timing.seconds == pytest.approx(0.15501)


def test_loops_do_not_fall_in_step_with_a_solver_that_alternates(monkeypatch):
    fake = Fake(monkeypatch, 9e-3, 1e-3)
    assert statistics.mean(fake.sample(1e-3).timing.seconds for _ in range(400)) == pytest.approx(5e-3, rel=0.2)
