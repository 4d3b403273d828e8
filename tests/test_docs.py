"""The examples in the docs, run as they stand."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, cli, plant, run

import lsqbench


def blocks(page, language, section=""):
    text = (ROOT / "docs" / page).read_text()
    text = text.split(f"\n## {section}")[1].split("\n## ")[0] if section else text
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def run_commands(page, section="", solver=""):
    """Returns what they printed. Runs get the shortest budget, and `solver` if they name none."""
    lines = "".join(blocks(page, "sh", section)).replace("\\\n", "").splitlines()
    printed = []
    for program, *arguments in (shlex.split(line, comments=True) for line in lines):
        if program == "git":
            git(*arguments)
            continue
        if arguments[0] == "run":
            arguments += ["--budget=0.01", *([f"-s{solver}"] if solver and "-s" not in arguments else [])]
        done = cli(*arguments)
        assert (program, done.returncode) == ("lsqbench", 0), done.stdout + done.stderr
        printed.append(done.stdout)
    return printed


def git(*arguments):
    subprocess.run(["git", "-c", "user.name=A", "-c", "user.email=a@example.org", *arguments], check=True)


def python(code):
    return subprocess.run([sys.executable, "-c", code], check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture
def sales():
    Path("sales.csv").write_text(blocks("recipes.md", "csv")[0])


def test_the_classic_comparison():
    _, code = run_commands("recipes.md", "The classic")
    assert "def solve(" in code
    assert set(lsqbench.load("results/class").summary.status) == {"ok"}
    assert list(Path("results/class/plots").glob("time-*.png"))


def test_choosing_a_solver(sales):
    _, code = run_commands("recipes.md", "Choose")
    assert lsqbench.load().best
    assert 'solver: str = "lsqr"' in code
    assert python(*blocks("recipes.md", "python", "Choose")).startswith(("gram", "ridge"))


def test_writing_and_tuning_a_solver():
    Path("solvers").mkdir()
    Path("solvers/my_lsqr.py").write_text(*blocks("recipes.md", "python", "Write"))
    run_commands("recipes.md", "Write")
    cells = lsqbench.load("results/tune").summary.set_index("solver")
    assert (cells.status["my_lsqr"], cells.status["qr"]) == ("ok", "ok")
    assert cells.digits["my_lsqr:tol=1e-4"] < cells.digits["my_lsqr"]
    assert list(Path("results/tune/plots").glob("work-precision-*.png"))


def test_the_gate_passes_the_change_that_adds_a_solver():
    git("init", "--quiet")
    git("commit", "--quiet", "--allow-empty", "-m", "Start")
    git("update-ref", "refs/remotes/origin/main", "HEAD")
    git("add", plant("mine"))
    git("commit", "--quiet", "-m", "Add a solver")
    run_commands("recipes.md", "Gate")
    old, new = (set(lsqbench.load(f"results/{side}").summary.solver) for side in ("old", "new"))
    assert new - old == {"mine"}


def test_the_estimator():
    assert "0.5177" in python(*blocks("recipes.md", "python", "Use"))  # the R² of scikit-learn's own fit


@pytest.mark.parametrize("page", ["extending.md", "data.md"])
def test_the_commands_of_the_reference(page, sales):
    assert len(run_commands(page, solver="lstsq")) >= 3


def test_the_solver_and_the_dataset():
    for name, code in zip(("solver.py", "dataset.py"), blocks("extending.md", "python"), strict=True):
        Path(name).write_text(code)
    assert list(run(["solver.py"], ["dataset.py:noise=0.1"]).summary.status) == ["ok"]


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles], (path, anchor)
