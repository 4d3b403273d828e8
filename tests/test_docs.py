"""The examples in the pages on adding a solver and on your own data, run as they stand."""

import re
import shlex
from pathlib import Path

import pytest
from support import ROOT, cli, run


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("page", ["extending.md", "data.md"])
def test_commands(page):
    Path("sales.csv").write_text(blocks("data.md", "csv")[0])
    commands = [shlex.split(line, comments=True) for block in blocks(page, "sh") for line in block.splitlines()]
    assert len(commands) >= 3
    for program, command, *arguments in commands:
        briefly = ["--budget=0.01", "--no-plots", *["-slstsq"] * ("-s" not in arguments)]
        done = cli(command, *arguments, *briefly * (command == "run"))
        assert (program, done.returncode) == ("lsqbench", 0), done.stderr


def test_the_solver_and_the_dataset():
    for name, code in zip(("solver.py", "dataset.py"), blocks("extending.md", "python"), strict=True):
        Path(name).write_text(code)
    assert list(run(["solver.py"], ["dataset.py:noise=0.1"]).summary.status) == ["ok"]
