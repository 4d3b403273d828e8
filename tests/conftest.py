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
def uncrowded(monkeypatch):
    """Tests run side by side. One that reads the headline must not see the others."""
    monkeypatch.setattr("lsqbench.timing.crowd.HELD_UP", float("inf"))
