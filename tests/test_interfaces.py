"""The command line and the Python interface, used as the docs show."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from support import ROOT, cli, plant, run

import lsqbench
from lsqbench.catalog import solvers


def test_a_run_prints_the_answer_last_and_fills_its_folder():
    done = cli(
        "run",
        "--suite=quick",
        "-slstsq",
        "-siterrows",
        "-dsynthetic",
        "--rows=1e2,1e3",
        "--features=1",
        "--budget=3",
        "--out=run",
    )
    assert done.stdout.split("\n\n")[-1].startswith("synthetic, 1,000 × 1: the ")
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert done.stderr.splitlines()[0].startswith("Timing 2 solvers on 2 cases")
    kinds = {path.stem.partition("-")[0] for path in Path("run/plots").glob("*.png")}
    assert kinds == {"time", "memory", "digits", "agreement", "work"}
    table = pd.read_csv("run/summary.csv")
    assert ((table.seconds_low <= table.seconds) & (table.seconds <= table.seconds_high)).all()
    assert len(table) == 4
    assert pd.read_csv("run/agreement.csv").digits.min() > 12


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run -s lstqs", 'Did you mean "lstsq"?'),
        ("run -d diabetis", 'Did you mean "diabetes"?'),
        ("run -d conditioned:conditon=3", 'Did you mean "condition"?'),
        ("run -d collinear:kind=odd", "kind must be"),
        ("run -d absent.csv", "No such file"),
        ("run -s absent.py", "No such file"),
        ("run --suite quik", 'Did you mean "quick"?'),
        ("run --rows 0", "at least 1"),
        ("run --rows 1.5", "whole numbers"),
        ("run --rows many", "takes numbers"),
        ("run --rows 1e13", "GB of memory"),
        ("run --rows 1e308", "GB of memory"),
        ("run -d synthetic --features 3e3", "limit of 2,000"),
        ("run --budget 0", "positive"),
        ("run --ridge -1", "0 or more"),
        ("run -s lstsq -d synthetic --baseline lsqt", "unknown baseline"),
        ("run -d synthetic --weights w", "is for a table"),
        ("run --timeout -1", "positive"),
        ("run --env old=/no/python", "not a program"),
        ("run -d synthetic --out /dev/null/run", "cannot write"),
        ("run --colour", "No such option"),
        ("report nowhere", "not a run's folder"),
        ("new lstsq", "already a solver"),
        ("new ../up", "cannot name"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(arguments, words):
    done = cli(*arguments.split())
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert words in done.stderr
    assert not list(Path().iterdir())


def test_new_files_are_picked_up_and_pass_the_check():
    assert cli("new", "mine").returncode == cli("new", "own", "--dataset").returncode == 0
    assert "mine" in solvers.installed()[0]
    assert "Knobs: noise" in cli("list").stdout
    done = cli("check", "mine")
    assert done.returncode == 0
    assert "wrong       timestamps" in done.stdout
    assert "own" in set(lsqbench.run(["mine"], suite="quick", rows=50, budget=0.01, plots=False).summary.dataset)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return np.roll(good(X, y), -1)", "intercept last"),
        ("return memory.setdefault(X.shape, good(X, y))", "same answer"),
        ("return 1 / 0", 'bad.py", line 7, in solve'),
    ],
)
def test_check_exits_1_and_names_the_mistake(body, words):
    done = cli("check", plant("bad", body))
    assert done.returncode == 1
    assert words in " ".join(done.stdout.split())


def test_check_tries_a_fit_through_the_origin():
    path = plant("deaf")
    path.write_text(path.read_text().replace("solve(X, y)", "solve(X, y, fit_intercept=True)"))
    done = cli("check", path)
    assert done.returncode == 1
    assert "the slopes alone" in " ".join(done.stdout.split())


def test_the_version_and_the_public_names():
    assert cli("--version").stdout == f"lsqbench {lsqbench.__version__}\n"
    assert {"run", "check", "compare", "fit", "LinearRegression", "Problem"} <= set(dir(lsqbench))
    assert all(getattr(lsqbench, name) for name in dir(lsqbench))


def test_two_solvers_with_one_name_are_refused():
    plant("lstsq")
    with pytest.raises(lsqbench.UsageError, match='two solvers are called "lstsq"'):
        run([])
    with pytest.raises(lsqbench.UsageError, match="two different solvers"):
        run([plant("twin", folder="a"), plant("twin", "return 0", folder="b")])


def test_helpers_and_entry_points(tmp_path, monkeypatch):
    plant("_tools")
    Path("solvers/uses.py").write_text("from ._tools import solve\n")
    plant("methods", folder="plugin")
    Path("plugin-1.dist-info").mkdir()
    Path("plugin-1.dist-info/METADATA").write_text("Name: plugin\nVersion: 1\n")
    Path("plugin-1.dist-info/entry_points.txt").write_text("[lsqbench.solvers]\nplugged = plugin.methods:good\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "_tools" not in solvers.installed()[0]
    assert list(run(["uses", "plugged"]).summary.status) == ["ok", "ok"]


def test_a_script_with_functions_and_frames_needs_no_main_guard():
    Path("script.py").write_text(
        """
import numpy as np, pandas as pd, lsqbench
frame = pd.DataFrame({"y": [1.0, 3, 5, 8], "x": [0, 1, 2, 3], "when": pd.date_range("2020", periods=4)})
def line(X, y): return np.polyfit(X[:, 0], y, 1)[::-1]
result = lsqbench.run(["lstsq", line, lambda X, y: [0, 0]], [frame, (frame[["x"]], frame.y)], target="y",
                      budget=0.01, plots=False, progress=False)
assert result.summary.equals(lsqbench.load(result.folder).summary)
assert "<table>" in result._repr_html_()
coefficients = result.run.cases[0].cells[1].outcome.coefficients
print(result.summary[["dataset", "solver", "status"]].values.tolist(), np.round(coefficients, 6))
"""
    )
    rows = [
        [data, *cell]
        for data in ("data", "data_2")
        for cell in (("lstsq", "ok"), ("line", "ok"), ("lambda_1", "wrong"))
    ]
    assert subprocess.check_output([sys.executable, "script.py"], text=True) == f"{rows} [0.8 2.3]\n"


def test_the_wheel_has_one_top_level_name_and_runs_from_any_folder(tmp_path, monkeypatch):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall("site")
    assert [path.name for path in Path("site").iterdir() if path.suffix != ".dist-info"] == ["lsqbench"]
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    Path("site/lsqbench/builtin/solvers/lstsq.py").rename("site/lsqbench/builtin/solvers/packed.py")
    done = cli("run", "-spacked", "-dsynthetic", "--rows=100", "--features=1", "--budget=1", "--no-plots")
    assert (done.returncode, lsqbench.load().best) == (0, "packed")
