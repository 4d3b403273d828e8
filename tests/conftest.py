import pytest
from hypothesis import HealthCheck, settings

from lsqbench.timing import quiet

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def impatient():
    """Tests run side by side, so the machine will not turn quiet."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(quiet, "PATIENCE", 0)
        yield


@pytest.fixture(autouse=True)
def empty_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
