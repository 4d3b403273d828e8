"""Interrupted, resumed, old and damaged runs."""

import json
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
from support import COMMAND, ROOT, cli, eventually, plant, run

import lsqbench
from lsqbench import UsageError
from lsqbench.runner import machine

FORMAT_1 = ROOT / "tests" / "format-1"
SMALL = [
    "run",
    "--suite=accuracy",
    "-dsynthetic",
    "--rows=100,200,300",
    "--features=1",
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
    assert (len(before), len(lines()), lines()[:2]) == (2, 3, before)


def test_a_full_disk_loses_only_the_case_being_written():
    rows = "--rows=" + ",".join(map(str, range(100, 112)))
    limited = cli(*SMALL, rows, "-slstsq", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192)))
    assert limited.returncode == 2
    assert "--resume run" in limited.stderr.splitlines()[-1]
    assert 0 < len(lsqbench.load("run").run.cases) < 12
    assert list(lsqbench.run(resume="run", plots=False).summary.rows) == list(range(100, 112))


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


def test_format_1_opens_whole():
    stored = [json.loads(line) for line in (FORMAT_1 / "measurements.jsonl").read_text().splitlines()]
    cases = lsqbench.load(FORMAT_1).run.cases
    assert len(stored) == 3
    for old, case in zip(stored, cases, strict=True):
        assert (old["dataset"], old["rows"]) == (case.dataset, case.rows)
        for was, cell in zip(old["cells"], case.cells, strict=True):
            assert (was["status"], was.get("samples", []), was.get("digits")) == (
                cell.status,
                list(cell.samples),
                cell.digits,
            )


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
