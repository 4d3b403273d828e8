"""Users' code as it is really written, and the terminals, containers and systems that it runs in."""

import errno
import fcntl
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from support import COMMAND, ROOT, cells, cli, eventually, linux, make, plant, run, write

import lsqbench
from lsqbench import UsageError, resources
from lsqbench.catalog import solvers
from lsqbench.catalog.registry import registered
from lsqbench.timing import shared
from lsqbench.timing.child import memory

SMALL = ["run", "-dsynthetic", "--rows=100,200", "--features=1", "--budget=0.01", "--no-plots", "--out=run"]
MAKE = (
    "import os, sys, time\ndef make(rows, features, rng):\n    {}\n    return rng.random((rows, 2)), rng.random(rows)\n"
)


def test_a_module_beside_a_solver_is_imported_and_hashed_and_shadows_no_library():
    plant("helpers")
    write("solvers/scipy.py", "raise SystemExit")
    write("solvers/mine.py", "import scipy.linalg, helpers\nsolve = helpers.good\n")
    assert cells(run(["mine"]))["mine"].status == "ok"
    before = solvers.resolve(["mine"])[0].identity.digest
    plant("helpers", "return 0")
    assert solvers.resolve(["mine"])[0].identity.digest != before


@pytest.mark.parametrize(
    "imports",
    [
        "from lib.core import good",
        "from .lib.core import good",
        "import importlib; good = importlib.import_module('lib.core').good",
    ],
)
def test_a_helper_in_a_plain_folder_is_hashed_and_finds_its_own_files(imports):
    Path("lib").mkdir()
    core = plant("core", folder="lib")
    core.write_text(core.read_text() + "open(os.path.join(os.path.dirname(__file__), '..', 'mine.py'))\n")
    write("mine.py", f"{imports}\nsolve = good\n")
    assert cells(run(["mine.py"]))["mine"].status == "ok"
    before = solvers.resolve(["mine.py"])[0].identity.digest
    plant("core", "return 0", folder="lib")
    assert solvers.resolve(["mine.py"])[0].identity.digest != before


def test_the_working_copy_beside_a_solver_is_judged_and_not_an_installed_one(monkeypatch):
    plant("mylib", folder="site")
    plant("mylib", "return 2 * good(X, y)", folder="dev")
    write("dev/mine.py", "from mylib import solve")
    monkeypatch.setenv("PYTHONPATH", str(Path("site").absolute()), prepend=os.pathsep)
    assert cells(run(["dev/mine.py"]))["mine"].status == "wrong"


def test_a_library_that_states_no_version_has_that_of_its_distribution(monkeypatch):
    plant("mylib", folder="site-packages")
    write("site-packages/mylib-2.0.dist-info/METADATA", "Name: mylib\nVersion: 2.0\n")
    monkeypatch.setenv("PYTHONPATH", str(Path("site-packages").absolute()), prepend=os.pathsep)
    assert cells(run([write("mine.py", "from mylib import solve")]))["mine"].software.libraries["mylib"] == "2.0"


def test_a_helper_that_is_edited_during_a_run_does_not_enter_it(monkeypatch, even_visits):
    monkeypatch.setattr("lsqbench.timing.pool.RENEW_AFTER", 0)
    plant("helpers", "open(__file__, 'w').write('solve = None'); return good(X, y)")
    assert cells(run([write("solvers/mine.py", "from helpers import solve")], budget=1))["mine"].status == "ok"


def test_a_datasets_imports_are_not_held_to_the_timeout():
    write("heavy.py", "import time; time.sleep(3)")
    write("data.py", "import heavy\n" + MAKE.format("pass"))
    assert cells(run(["lstsq"], ["data.py"], rows=50, timeout=2))["lstsq"].status == "ok"


@pytest.mark.parametrize(
    "call",
    [
        "import joblib; return joblib.Parallel(2)([joblib.delayed(good)(X, y)])[0]",
        "import multiprocessing as m\nif not memory: memory[0] = m.get_context('spawn').Pool(1)\n"
        "return memory[0].apply(good, (X, y))",
    ],
)
def test_a_solver_may_hand_its_own_function_to_other_processes(call):
    assert cells(run([plant("pooled", call)]))["pooled"].status == "ok"


@linux
@pytest.mark.parametrize("then", ["return good(X, y)", "os._exit(1)"])
def test_a_detached_process_ends_with_the_run(then):
    start = """import subprocess
if not memory: memory[0] = subprocess.Popen(['sleep', '60'], start_new_session=True, env={})
open('pid', 'w').write(str(memory[0].pid))"""
    run([plant("detaches", f"{start}\n{then}")])
    pid = int(Path("pid").read_text())
    eventually(lambda: not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE, 5)


def test_a_failing_dataset_costs_only_its_own_case():
    bodies = {
        "exits": "sys.exit()",
        "hangs": "time.sleep(600)",
        "crashes": "os.abort()",
        "small": "assert rows > 100",
        "large": "assert rows < 5000",
    }
    files = [
        write(f"datasets/{name}.py", MAKE.format(body if name != "hangs" else f"rows > 100 and {body}"))
        for name, body in bodies.items()
    ]
    result = run(["lstsq"], files, rows=[100, 5000], timeout=3)
    assert list(result.summary.status) == [
        "crashed",
        "crashed",
        "ok",
        "timeout",
        "crashed",
        "crashed",
        "error",
        "ok",
        "ok",
        "error",
    ]
    assert "The dataset failed, not the solver: AssertionError" in result.summary.message.iloc[-1]
    assert (result.best, (result.folder / "report.html").exists()) == ("lstsq", True)


def test_only_files_that_define_the_function_are_ours_to_run():
    for folder in ("datasets", "solvers"):
        write(
            f"{folder}/download.py",
            "import os\nos.makedirs('touched')\nif __name__ == '__main__':\n    solve = make = 1\n",
        )
        Path(folder, "broken.py").symlink_to("nowhere")
    write("datasets/synthetic.py", "print('make')")
    write("solvers/lstsq.py", "def other(): solve = 1")
    assert not {"download", "broken"} & {*registered("solver"), *registered("dataset")}
    assert set(lsqbench.run(["lstsq"], suite="quick", budget=0.01, plots=False).summary.status) == {"ok"}
    assert not Path("touched").exists()


def test_constants_knobs_and_sizes_are_taken_as_written():
    text = """
        ROWS = 10**3 + 30
        HARD: bool = True
        def make(rows, features, rng, centre=True):
            assert centre is False
            return rng.random((rows // 50 * 50, 2)), rng.random(rows // 50 * 50)
    """
    (case,) = run(["lstsq"], [f"{write('rounds.py', text)}:centre=False"]).run.cases
    assert (case.facts.rows, case.facts.hard, case.facts.resampled) == (1000, True, False)
    assert make("column_major").resampled(50, np.random.default_rng(0)).X.flags.f_contiguous


@pytest.mark.parametrize("with_workers", [False, True])
def test_a_run_that_is_suspended_stores_no_timeout(with_workers):
    plant(
        "waits",
        "if len(y) == 100 and not memory: memory[0] = open('begun', 'w').close(); time.sleep(0.7)\nreturn good(X, y)",
    )
    with subprocess.Popen([*COMMAND, *SMALL, "-swaits", "--timeout=2"], stdout=subprocess.DEVNULL) as runner:
        eventually(Path("begun").exists)
        job = [runner, *(psutil.Process(runner.pid).children() if with_workers else ())]
        for number in (signal.SIGSTOP, signal.SIGCONT):
            time.sleep(3 if number == signal.SIGCONT else 0)
            for process in job:
                process.send_signal(number)
    assert list(lsqbench.load("run").summary.status) == ["ok", "ok"]


def test_a_reader_that_goes_away_costs_no_file():
    with subprocess.Popen([*COMMAND, *SMALL, "-slstsq"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as runner:
        runner.stdout.close()
    assert Path("run/summary.csv").exists() and Path("run/report.html").exists()


@linux
def test_a_latin_1_file_name_is_read():
    Path(name := os.fsdecode(b"caf\xe9.csv")).write_text("x,y\n1,2\n2,5\n3,5\n")
    done = cli("run", "-slstsq", "-d", name, "--budget=0.01", "--out=run")
    assert (done.returncode, cli("fit", name, "--json").returncode, cli("run", "--resume=run").returncode) == (0, 0, 0)


@pytest.mark.parametrize("version", [1, 2])
def test_a_cgroups_memory_limit_bounds_the_size_of_a_case(version, tmp_path, monkeypatch):
    files = {"memory.max": "1000000000", "memory.current": "700000000", "memory.stat": "inactive_file 200000000"}
    if version == 1:
        files = {
            "memory.limit_in_bytes": "1000000000",
            "memory.usage_in_bytes": "700000000",
            "memory.stat": "total_inactive_file 200000000",
        }
    for name, text in files.items():
        write(f"cgroup/{'memory/' if version == 1 else ''}job/{name}", text)
    monkeypatch.setattr(resources, "CGROUPS", tmp_path / "cgroup")
    monkeypatch.setattr(
        resources, "OWN_CGROUPS", write("own", "4:memory:/job/step\n" if version == 1 else "0::/job/step\n")
    )
    assert resources.memory() == (1e9, 5e8)
    with pytest.raises(UsageError, match=r"0\.5 GB are free"):
        run(["lstsq"], rows=1e7)


def test_a_limit_on_cores_reaches_the_run_and_our_solver():
    """joblib reads this variable where it reads a cgroup's quota."""
    limited = os.environ | {"LOKY_MAX_CPU_COUNT": "1"}
    cli(*SMALL, "-slstsq", env=limited)
    assert set(lsqbench.load("run").summary.threads) == {1}
    script = "from lsqbench.adaptive.threads import thread_count; print(thread_count())"
    assert subprocess.check_output([sys.executable, "-c", script], env=limited) == b"1\n"


@linux
def test_a_library_that_a_dataset_imports_pins_no_worker():
    plant("looks", f"assert len(os.sched_getaffinity(0)) == {len(os.sched_getaffinity(0))}\nreturn good(X, y)")
    cli("run", "-slooks", "-ddiabetes", "--rows=442,500", *SMALL[4:], env=os.environ | {"OMP_PROC_BIND": "true"})
    assert list(lsqbench.load("run").summary.status) == ["ok", "ok"]


@linux
def test_data_is_shared_in_memory_without_os_memfd_create_and_locks(monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.delattr(os, "memfd_create", raising=False)
    monkeypatch.setattr(fcntl, "flock", no_locks)
    with open(shared.new_file()) as file:  # noqa: PTH123
        assert "memfd" in str(Path(f"/proc/self/fd/{file.fileno()}").readlink())
    assert cells(run(["lstsq"]))["lstsq"].status == "ok"


def test_too_many_solvers_or_cases_are_refused():
    with pytest.raises(UsageError, match="limit of 2,000 cases"):
        run(["lstsq"], rows=range(10, 2020))
    for number in range(101):
        plant(f"s{number}")
    with pytest.raises(UsageError, match="100 workers"):
        run([])


def test_without_proc_a_slow_call_is_not_made_again_under_tracemalloc(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "CLEAR_REFS", tmp_path / "absent" / "clear_refs")
    calls = []
    assert (memory.peak(lambda: calls.append(1), trace=False), len(calls)) == (None, 1)
    assert memory.peak(lambda: np.ones(10**5), trace=True) == pytest.approx(8e5, rel=0.1)


def test_on_windows_stored_runs_open_and_run_points_to_wsl():
    script = f"""
import os, shutil, sys, numpy, pandas, matplotlib.figure, psutil
sys.modules.update(fcntl=None, resource=None)
import lsqbench
from lsqbench import api
from lsqbench.cli import report
for old in ("format-1", "format-2"):
    report.report([shutil.copytree(os.path.join({str(ROOT / "tests")!r}, old), api.Path(old))])
    assert lsqbench.compare(old, old, plots=False).passed
os.name = "nt"
lsqbench.run()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr.strip().endswith("On Windows, run it under WSL.")


def test_cupy_without_cudas_libraries_is_unavailable(tmp_path, monkeypatch):
    write(
        "site/cupy/__init__.py",
        "raise ImportError('Failed to import CuPy: libcudart.so.13: cannot open shared object file')",
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    assert cells(run(["cupy_lstsq"]))["cupy_lstsq"].status == "unavailable"
