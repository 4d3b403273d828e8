"""The project's tasks. Arguments after -- go to the tool that a session runs."""

import nox

nox.options.sessions = ["lint", "tests"]
nox.options.reuse_venv = "yes"


def install(session: nox.Session, extras: str = "") -> None:
    session.install("-e", f".[{extras}]" if extras else ".")


@nox.session
def bench(session: nox.Session) -> None:
    """Time and check the solvers: lsqbench run."""
    install(session)
    session.run("lsqbench", "run", *session.posargs)


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests."""
    install(session, "test")
    session.run("pytest", "-n", "auto", "--maxprocesses", "4", *session.posargs)


@nox.session
def lint(session: nox.Session) -> None:
    """Check style, types and the direction of imports."""
    install(session, "lint,peers")
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")
    session.run("lint-imports")


@nox.session
def pytest_benchmark(session: nox.Session) -> None:
    """Time the registered solvers under pytest-benchmark."""
    install(session, "peers")
    session.run("pytest", "bench/peers/test_solvers.py", *session.posargs)


@nox.session
def peers(session: nox.Session) -> None:
    """Measure lsqbench against pytest-benchmark and perfplot."""
    install(session, "peers")
    session.run("python", "bench/peers/versus.py", *session.posargs)
