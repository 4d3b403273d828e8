"""The real stopping rule, on a simulated machine."""

import math
import random

import pytest
from scipy.stats import binom, norm

from lsqbench.timing import quiet, stats
from lsqbench.timing.rounds import race

TRIALS = 400


def simulate(times, noise, seed):
    """Log-normal noise, with one sample in twenty disturbed upwards."""
    rng = random.Random(seed)

    def take(name):
        seconds = times[name] * math.exp(rng.gauss(0, noise) + 0.4 * (rng.random() < 0.05))
        return seconds, max(2 * seconds, 0.002) if seconds < 0.02 else seconds

    return race(times, take, rng)


@pytest.mark.parametrize("seconds", [1e-5, 3e-3, 0.03, 0.3])
@pytest.mark.parametrize("noise", [0.01, 0.1])
def test_identical_solvers_tie_and_intervals_cover_the_truth(seconds, noise):
    runs = [simulate({"a": seconds, "b": seconds}, noise, seed) for seed in range(TRIALS)]
    truth = seconds * math.exp(norm.ppf(0.5 / 0.95) * noise)  # the median, given the disturbed samples
    separated = sum(stats.is_faster(r["a"], r["b"]) or stats.is_faster(r["b"], r["a"]) for r in runs)
    assert separated <= 0.05 * TRIALS
    assert sum(low <= truth <= high for _, low, high in (stats.estimate(r["a"]) for r in runs)) >= 0.92 * TRIALS
    assert sum(low <= 1 <= high for _, low, high in (stats.ratio(r["a"], r["b"]) for r in runs)) >= 0.92 * TRIALS


@pytest.mark.parametrize("seconds", [1e-5, 3e-3, 0.03, 0.2])
def test_a_copy_ten_percent_slower_is_separated(seconds):
    runs = [simulate({"a": seconds, "b": 1.1 * seconds}, 0.02, seed) for seed in range(TRIALS)]
    assert sum(stats.is_faster(r["a"], r["b"]) for r in runs) >= 0.9 * TRIALS


def test_time_goes_to_close_races():
    samples = simulate({"a": 0.1, "b": 0.105, "far": 3.0}, 0.02, 0)
    assert len(samples["far"]) == 1
    assert len(samples["a"]) >= 6
    assert stats.place(samples["far"], [samples["a"], samples["b"]]) == 3


@pytest.mark.parametrize("count", [6, 9, 20, 120])
def test_interval_is_the_tightest_that_the_binomial_allows(count):
    dropped = stats.estimate(range(count)).low
    assert 2 * binom.cdf(dropped, count, 0.5) <= 0.05 < 2 * binom.cdf(dropped + 1, count, 0.5)


def test_disturbed_samples_are_taken_again_until_patience_runs_out(tmp_path, monkeypatch):
    monkeypatch.setattr(quiet, "LOADAVG", tmp_path / "loadavg")
    monkeypatch.setattr(quiet, "PATIENCE", 0.25)
    watch = quiet.Quiet(threads=10**4)
    quiet.LOADAVG.write_text("0 0 0 1/100 5")
    assert watch.accepts(0.1, pulse=1.0, python="")
    assert not watch.accepts(0.1, pulse=1.4, python="")
    quiet.LOADAVG.write_text("0 0 0 2/100 5")
    assert [watch.accepts(0.1, pulse=1.0, python="") for _ in range(2)] == [False, True]
    assert watch.noise() == pytest.approx(0.75)
