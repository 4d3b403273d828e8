import itertools

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def empty_project(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("COLUMNS", "80")


@pytest.fixture
def even_visits(monkeypatch):
    """Each visit spends 0.1 s of the budget, so that a busy machine gets as many as an idle one."""
    ticks = itertools.count(0, 0.1)
    monkeypatch.setattr("lsqbench.runner.loop.Clock._now", staticmethod(lambda: next(ticks)))
