"""Interrupted, resumed, old and damaged runs."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pandas as pd
import psutil
import pytest
from msgspec.structs import replace
from support import (
    COMMAND,
    ROOT,
    cli,
    eventually,
    made_up_case,
    made_up_cell,
    manifest_of,
    plant,
    run,
    unwrapped,
    write,
)

import lsqbench
from lsqbench import UsageError
from lsqbench.report import summary
from lsqbench.runner import loop, machine
from lsqbench.store import folder as store
from lsqbench.store.cases import run_of
from lsqbench.store.log import Log
from lsqbench.store.records import Sample, Stage, Visit

FORMAT_1, FORMAT_2 = ROOT / "tests" / "format-1", ROOT / "tests" / "format-2"
SMALL = [
    "run",
    "--suite=accuracy",
    "-dsynthetic",
    "--rows=100,200,300",
    "--features=1",
    "--budget=0.01",
    "--no-plots",
    "--out=run",
]


def lines():
    return Path("run/measurements.jsonl").read_text().splitlines()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_keeps_its_cases_ends_its_workers_and_resumes(how):
    plant(
        "stalls",
        "while len(y) == 300 and not os.path.exists('go'): open('stalled', 'w').close()\nreturn good(X, y)",
    )
    with subprocess.Popen([*COMMAND, *SMALL, "-sstalls", "-slstsq"], stderr=subprocess.PIPE, text=True) as runner:
        eventually(Path("stalled").exists)
        children = psutil.Process(runner.pid).children()
        runner.send_signal(how)
        message = runner.communicate()[1]
    assert len(children) >= 2
    eventually(lambda: not any(c.is_running() and c.status() != psutil.STATUS_ZOMBIE for c in children), 10)
    assert how == signal.SIGKILL or (runner.returncode, "--resume run" in message) == (130, True)
    assert "Unfinished: 2 of 3 cases" in " ".join(lsqbench.load("run").answer)
    before = lines()
    Path("go").touch()
    assert cli("run", "--resume", "run", "--no-plots").returncode == 0
    assert (lines()[:2], len(lsqbench.load("run").run.cases)) == (before, 3)


def test_a_full_disk_loses_only_the_case_being_written():
    rows = "--rows=" + ",".join(map(str, range(100, 124)))
    limited = cli(*SMALL, rows, "-slstsq", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192)))
    assert limited.returncode == 2
    assert "--resume run" in limited.stderr.splitlines()[-1]
    assert 0 < len(lsqbench.load("run").run.cases) < 24
    assert list(lsqbench.run(resume="run", plots=False).summary.rows) == list(range(100, 124))


def test_resume_refuses_when_the_solvers_data_or_machine_changed(monkeypatch):
    solver, data = plant("mine"), Path("data.csv")
    data.write_text("x,y\n1,2\n2,5\n3,5\n")
    run([solver], [data], out="run")
    assert len(lsqbench.run(resume="run", plots=False).run.cases) == 1
    for file, addition, cause in ((solver, "# edited\n", "solver mine"), (data, "4,9\n", "dataset data.csv")):
        file.write_text(file.read_text() + addition)
        with pytest.raises(UsageError, match=cause):
            lsqbench.run(resume="run")
    monkeypatch.setattr(machine, "describe", lambda: machine.Machine("Other", 2, 1, "Linux", "x"))
    with pytest.raises(UsageError, match="the machine changed"):
        lsqbench.run(resume="run")


def test_a_run_never_overwrites_another():
    first, second = run(["lstsq"]), run(["lstsq"])
    assert first.folder != second.folder == lsqbench.load().folder
    with pytest.raises(UsageError, match="already holds"):
        run(["lstsq"], out=first.folder)


def test_format_1_opens_whole_with_the_figures_that_it_had():
    result, before = lsqbench.load(FORMAT_1), pd.read_csv(FORMAT_1 / "summary.csv")
    summary.write(result.run, Path())
    pd.testing.assert_frame_equal(pd.read_csv("summary.csv")[before.columns], before)
    stored = [json.loads(line) for line in (FORMAT_1 / "measurements.jsonl").read_text().splitlines()]
    for old, case in zip(stored, result.run.cases, strict=True):
        assert old["agreement"] == [[*pair, digits] for pair, digits in case.agreement.items()]
        for was, cell in zip(old["cells"], case.cells, strict=True):
            now = [list(cell.samples), list(cell.outcome.coefficients), cell.software.libraries]
            assert [was.get("samples", []), was.get("coefficients", []), was["libraries"]] == now
    assert cli("report", shutil.copytree(FORMAT_1, "old")).returncode == cli("compare", "old", "old").returncode == 0
    with pytest.raises(UsageError, match="format 1"):
        lsqbench.run(["svd"], add_to="old")


def test_format_2_opens_whole():
    stored = [json.loads(line) for line in (FORMAT_2 / "measurements.jsonl").read_text().splitlines()]
    outcomes = {(visit["case"], o["solver"]): o for visit in stored[:-1] for o in visit.get("outcomes", ())}
    cases = lsqbench.load(FORMAT_2).run.cases
    assert len(outcomes) == sum(len(case.cells) for case in cases) > 4
    for (number, solver), outcome in outcomes.items():
        cell = cases[number].cell(solver)
        samples = {s[1] for visit in stored[:-1] for s in visit["samples"] if (visit["case"], s[0]) == (number, solver)}
        assert (cell.status, cell.digits) == (outcome["status"], outcome.get("digits"))
        assert bool(cell.samples) == bool(samples) and set(cell.samples) <= samples


def test_after_the_first_pass_ctrl_c_leaves_a_whole_table_and_report():
    with subprocess.Popen(
        [*COMMAND, *SMALL, "--budget=600", "-slstsq", "-ssvd"], stdout=subprocess.PIPE, text=True
    ) as runner:
        eventually(lambda: Path("run/measurements.jsonl").exists() and len(lines()) > 10)
        runner.send_signal(signal.SIGINT)
        shown = unwrapped(runner.communicate()[0])
    assert (runner.returncode, list(pd.read_csv("run/summary.csv").status)) == (130, ["ok"] * 6)
    assert "Interrupted before the budget was spent" in shown
    assert "svd" in Path("run/report.html").read_text()


def test_a_run_says_how_it_ended(even_visits):
    assert "longer than the budget, so the run ended there" in unwrapped(repr(run(["lstsq"])))
    assert "Measured to its budget" in repr(run(["lstsq"], budget=6))


def test_an_added_solver_is_sampled_beside_its_neighbours_which_keep_their_times(even_visits):
    before = run(["lstsq", "svd"], rows=[100, 200], out="run").summary
    result = lsqbench.run([plant("mine")], add_to="run", budget=5, plots=False)
    after = result.summary.set_index(["rows", "solver"])
    assert list(after.status) == ["ok"] * 6
    assert list(after.seconds.drop("mine", level=1)) == list(before.seconds)
    visits = [
        {sample.solver for sample in visit.samples}
        for visit in store.read_log(Path("run")).visits
        if visit.stage and visit.round
    ]
    assert visits.count({"mine", "lstsq", "svd"}) > len(visits) / 2
    assert len(result.agreement) == 6


@pytest.fixture
def project(monkeypatch):
    """A solver whose code is in a package elsewhere, and partly imported only on large data."""
    monkeypatch.setenv("PYTHONPATH", str(Path("src").absolute()), prepend=os.pathsep)
    write("src/proj/__init__.py", "")
    plant("mine", "if len(y) > 150: from proj.big import solve; return solve(X, y)\nreturn good(X, y)")
    plant("big", folder="src/proj")
    return lambda: plant("big", "return np.zeros(3)  # edited", folder="src/proj")


def test_a_stored_solver_keeps_its_result_when_it_has_since_changed(project, even_visits):
    before = run(["mine", "lstsq"], out="run").summary
    project()
    after = lsqbench.run(["qr"], add_to="run", budget=2, plots=False).summary
    assert after[:2][["status", "seconds", "digits"]].equals(before[["status", "seconds", "digits"]])


def test_the_gate_and_resume_see_a_change_in_a_module_that_is_imported_late(project):
    run(["mine", "lstsq"], rows=[100, 200], out="old")
    unended = shutil.copytree("old", "unended") + "/measurements.jsonl"
    Path(unended).write_text("".join(Path(unended).read_text().splitlines(True)[:-1]))
    Path("unended/run.json").write_text(Path("unended/run.json").read_text().replace("0.01", "30"))
    assert "interrupted" in repr(lsqbench.compare("old", "unended", plots=False))
    project()
    run(["mine", "lstsq"], rows=[100, 200], out="new")
    assert lsqbench.compare("old", "new", plots=False).exit_status == 1
    with pytest.raises(UsageError, match=r"proj\.big changed"):
        lsqbench.run(resume="unended", plots=False)


def test_an_added_solver_takes_its_place_by_the_visits_that_it_shares():
    key, facts, _ = made_up_case([])
    manifest = replace(manifest_of([key], ["old", "new"]), stages=(Stage(("old",), 1), Stage(("new",), 1)))
    visits = []
    for stage, times in enumerate([{"old": 2e-4}, {"old": 4e-4, "new": 3e-4}]):
        samples = tuple(Sample(name, seconds, 1, 1.0) for name, seconds in times.items())
        first = {"facts": facts, "outcomes": (made_up_cell([*times][-1], 1)[0],)}
        visits += [Visit(0, samples, n, stage=stage, **({} if n else first)) for n in range(40)]
    (case,) = run_of(Log(manifest, visits)).cases
    assert ([cell.solver for cell in case.correct], case.winners) == (["new", "old"], ["new"])


def test_adding_is_refused_if_the_data_or_the_machine_differ(monkeypatch):
    Path("data.csv").write_text("x,y\n1,2\n2,5\n3,5\n")
    stored = (run(["lstsq"], ["data.csv"], out="run").folder / "run.json").read_text()
    with pytest.raises(UsageError, match="already has a solver"):
        lsqbench.run(["lstsq"], add_to="run")
    Path("data.csv").write_text("x,y\n1,2\n2,5\n3,6\n")
    monkeypatch.setattr(machine, "describe", lambda: machine.Machine("Other", 2, 1, "Linux", "x"))
    with pytest.raises(UsageError, match=r"dataset data\.csv, the machine changed"):
        lsqbench.run(["svd"], add_to="run")
    assert Path("run/run.json").read_text() == stored


def test_a_disk_that_fills_under_the_manifest_leaves_a_folder_that_can_be_used():
    full = cli(*SMALL, "-slstsq", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600)))
    assert (full.returncode, list(Path("run").iterdir())) == (2, [])
    assert cli(*SMALL, "-slstsq").returncode == 0


def test_a_folder_is_safe_to_share_and_can_still_be_resumed(tmp_path, tmp_path_factory):
    far = tmp_path_factory.mktemp("private place")
    (far / "noise.txt").write_text("0.5")
    maker = "def make(n, p, rng, file=''):\n    return rng.random((n, 2)), rng.random(n) * float(open(file).read())"
    table = "patient,x,y\n" + "".join(
        f"{'Ann Ames' if i % 2 else 'Zed Zorn'},{i},{i + 50 * (i % 2)}\n" for i in range(9)
    )
    data = [f"{write(far / 'made.py', maker)}:file={far / 'noise.txt'}", write(far / "t.csv", table)]
    solvers = {
        "raises\x1b[2J": plant("raises", "open(os.path.abspath('absent'))", far),
        "warns": plant("warns", "import warnings; warnings.warn(__file__); return good(X, y) * [1, 0, 1]"),
    }
    with mock.patch.object(loop, "End", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        run(solvers, data, out=tmp_path_factory.mktemp("distant") / "run", env={"same": sys.executable})
    (folder,) = tmp_path_factory.getbasetemp().glob("distant[0-9]*/run")
    assert lsqbench.run(resume=folder, plots=False).run.end
    stored = " ".join(file.read_text() for file in folder.iterdir())
    assert all(words in stored for words in ("FileNotFoundError", "warns.py", "patient (level 2)", "noise.txt"))
    for secret in ("private", tmp_path.name, str(Path(sys.executable).parent), "Ames", "Zorn", "\x1b", "\\u001b"):
        assert secret not in stored


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("run.json", '"format": 1', '"format": 99', "format 99.*Upgrade"),
        ("run.json", '"settings"', "settings", "damaged: run.json"),
        ("measurements.jsonl", '"rows":100,', '"rows":"many",', "damaged: line 1 of measurements.jsonl"),
        ("measurements.jsonl", '"samples":[', '"samples":[-1,', "damaged: line 1"),
        ("measurements.jsonl", '"samples":[', '"lost":[', "damaged: line 1"),
    ],
)
def test_newer_and_damaged_folders_get_a_clear_message(file, old, new, cause):
    path = Path(shutil.copytree(FORMAT_1, "run"), file)
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(UsageError, match=cause):
        lsqbench.load("run")


@pytest.mark.parametrize(
    ("old", "new"), [('"case":0', '"case":99'), ('["lstsq",', '["other",'), ('["lstsq",', '["lstsq",-')]
)
def test_a_damaged_log_gets_a_clear_message(old, new):
    path = Path(shutil.copytree(FORMAT_2, "run"), "measurements.jsonl")
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(UsageError, match="damaged: line 1"):
        lsqbench.load("run")
