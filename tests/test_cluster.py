"""Against a real scheduler and workers on loopback."""

import pickle
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import COMMAND, cli, eventually, plant, run

import lsqbench

distributed = pytest.importorskip("distributed")
DASK = [sys.executable, "-m", "dask"]


@pytest.fixture
def cluster(tmp_path):
    """A client, and a function that starts a worker in a folder of its own."""
    processes, address = [], tmp_path / "scheduler.json"
    (tmp_path / "remote").mkdir()

    def start(*arguments):
        common = [
            "--scheduler-file",
            address,
            "--host=127.0.0.1",
            "--no-dashboard",
            "--dashboard-address=127.0.0.1:0",
        ]
        processes.append(subprocess.Popen([*DASK, *arguments, *common], cwd="remote", stderr=subprocess.DEVNULL))
        return processes[-1]

    def worker(*arguments):
        count = len(client.nthreads())
        process = start("worker", "--no-nanny", "--nthreads=2", *arguments)
        client.wait_for_workers(count + 1, timeout=120)
        return process

    try:
        start("scheduler", "--port=0")
        with distributed.Client(scheduler_file=address, timeout=120) as client:
            yield client, worker
    finally:
        for process in processes:
            process.kill()
            process.wait()


def stalling(tmp_path):
    """A solver that waits in the second case until the file `go` exists, and names its Dask worker."""
    return plant(
        "stalls",
        f"while len(y) == 300 and not os.path.exists('{tmp_path}/go'):\n"
        f"    open(f'{tmp_path}/{{os.getppid()}}.stalled', 'w').close(); time.sleep(0.05)\nreturn good(X, y)",
    )


def start_run(client, *arguments):
    options = [
        "--suite=accuracy",
        "-dsynthetic",
        "--features=1",
        "--budget=0.01",
        "--no-plots",
        "--scheduler",
        client.scheduler.address,
    ]
    return subprocess.Popen([*COMMAND, "run", *options, *arguments])


def test_files_functions_and_data_reach_the_workers(cluster):
    client, worker = cluster
    worker()
    plant("_tools")
    Path("solvers/mine.py").write_text("import os\nfrom ._tools import solve\nassert 'solvers' not in __file__\n")
    Path("data.csv").write_text("x,y\n0,1\n1,3\n2,5\n")
    result = run(["mine", lambda X, y: np.polyfit(X[:, 0], y, 1)[::-1]], ["data.csv", "diabetes_bmi"], scheduler=client)
    assert list(result.summary.status) == ["ok"] * 4
    assert result.run.cases[0].cells[0].outcome.coefficients == pytest.approx([1, 2])


def test_a_lost_workers_case_is_run_again(cluster, tmp_path):
    client, worker = cluster
    workers = {process.pid: process for process in (worker(), worker())}
    with start_run(client, "-s", stalling(tmp_path), "--rows=100,300,400", "--out=run") as runner:
        eventually(lambda: list(tmp_path.glob("*.stalled")))
        assert len(lsqbench.load("run").run.cases) == 1
        workers[int(next(tmp_path.glob("*.stalled")).stem)].kill()
        eventually(lambda: len(list(tmp_path.glob("*.stalled"))) == 2)
        Path("go").touch()
    assert runner.returncode == 0
    assert list(lsqbench.load("run").summary.status) == ["ok"] * 3


def test_resume_after_the_client_dies(cluster, tmp_path):
    client, worker = cluster
    worker()
    with start_run(client, "-s", stalling(tmp_path), "--rows=100,300", "--out=run") as runner:
        eventually(lambda: list(tmp_path.glob("*.stalled")))
        runner.kill()
    Path("go").touch()
    assert list(lsqbench.run(resume="run", scheduler=client, plots=False).summary.rows) == [100, 300]


def test_one_host_never_times_two_cases_at_once(cluster, tmp_path):
    client, worker = cluster
    worker(), worker()
    plant(
        "logs",
        f"log = open('{tmp_path}/log', 'a', 1); log.write('in\\n'); time.sleep(0.03); log.write('out\\n')\n"
        "return good(X, y)",
    )
    runners = [start_run(client, "-slogs", f"--rows={rows},{rows + 1}", "--budget=6") for rows in (10, 20)]
    assert [runner.wait(200) for runner in runners] == [0, 0]
    marks = Path("log").read_text().split()
    assert len(marks) >= 8 and marks == ["in", "out"] * (len(marks) // 2)


def test_the_run_waits_for_a_first_worker_and_survives_the_only_one_being_replaced(cluster, tmp_path):
    client, worker = cluster
    with start_run(client, "-s", stalling(tmp_path), "--rows=100,300", "--out=run") as runner:
        eventually(lambda: client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.adaptive_target()))
        only = worker()
        eventually(lambda: list(tmp_path.glob("*.stalled")))
        only.kill()
        eventually(lambda: not client.nthreads())
        Path("go").touch()
        worker()
        assert runner.wait(120) == 0
    assert list(lsqbench.load("run").summary.status) == ["ok"] * 2


def test_a_users_data_is_sent_once_for_all_its_visits(cluster, even_visits):
    client, worker = cluster
    worker()
    X, submit, sizes = np.random.default_rng(0).random((50_000, 2)), client.submit, []
    client.submit = lambda task, **options: sizes.append(len(pickle.dumps(task))) or submit(task, **options)
    result = run(["lstsq"], [(X, X.sum(axis=1))], rows=[1000, 2000], scheduler=client, budget=3)
    assert sum(size > X.nbytes for size in sizes) == 1
    assert result.summary.samples.min() > 2


@pytest.mark.parametrize(
    ("preload", "cause"),
    [
        ("import lsqbench; lsqbench.__version__ = '0.0.1'", r"has lsqbench 0\.0\.1"),
        ("import sys; sys.modules['lsqbench'] = None", "cannot import lsqbench"),
    ],
)
def test_a_worker_without_this_lsqbench_is_refused(cluster, preload, cause):
    client, worker = cluster
    worker("--preload", preload)
    with pytest.raises(lsqbench.UsageError, match=cause):
        run(["lstsq"], scheduler=client)


def test_an_unreachable_scheduler_gets_one_line():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        done = cli("run", "--scheduler", f"tcp://127.0.0.1:{unused.getsockname()[1]}")
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "cannot reach a Dask scheduler" in done.stderr
