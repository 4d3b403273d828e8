"""Nothing a solver does harms the run."""

import json
import venv
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from support import cells, linux, plant, run, write

from lsqbench import resources
from lsqbench.resources import cores
from lsqbench.timing import pool

MISBEHAVING = {
    "raises": ("raise KeyError('boom')", "error", "KeyError: 'boom' (raises.py, line 7)"),
    "hangs": ("time.sleep(600)", "timeout", "more than 2 s"),
    "segfaults": ("import ctypes; ctypes.string_at(0)", "crashed", "Segmentation fault"),
    "exits": ("sys.exit(3)", "crashed", "status 3"),
    "allocates": ("np.ones(10**17)", "out_of_memory", "MemoryError"),
    "killed": ("os.kill(os.getpid(), 9)", "out_of_memory", "SIGKILL"),
    "nan": ("return good(X, y) * np.nan", "wrong", "is nan"),
    "short": ("return good(X, y)[1:]", "wrong", "intercept is missing"),
    "rolled": ("return np.roll(good(X, y), -1)", "wrong", "intercept last"),
    "silent": ("good(X, y)", "wrong", "returned NoneType"),
    "writes": ("b = good(X, y); X -= 1; return b", "mutated_input", "changed X"),
    "late_write": (
        "b = good(X, y); y[-1] += len(memory); memory[0] = 1; return b",
        "mutated_input",
        "changed y",
    ),
    "caches": ("return memory.setdefault((id(X), X.shape), good(X, y))", "wrong", "same answer"),
    "forks": ("if not memory: memory[0] = os.fork()\nreturn good(X, y)", "ok", ""),
    "pair": ("b = good(X, y); return b[0], b[1:]", "wrong", "returned tuple"),
    "shortcut": (
        "memory[len(memory)] = 1\nreturn good(X, y) + (time.sleep(0.001) or 0) if len(memory) % 2 else X[0, [0, 0, 0]]",
        "wrong",
        "should be",
    ),
    "drifts": (
        "memory[len(memory)] = 1; return good(X, y) * (1 + 1e-5 * (len(memory) > 1))",
        "inaccurate",
        "should be",
    ),
    "syntax": ("return (", "error", "SyntaxError"),
    "lacks": ("import no_such_library", "unavailable", "imports no_such_library, which is not installed."),
    "floods": ("print('x' * 10**6); os.write(2, b'{\\n' * 10**5); return good(X, y)", "ok", ""),
    "warns": (
        "import warnings; warnings.warn('shaky\\x1b[2J'); return good(X, y)",
        "ok",
        "UserWarning: shaky [2J",
    ),
}


def test_misbehaving_solvers_get_their_status_and_leave_the_others_ranked(capfd):
    for name, (body, _, _) in MISBEHAVING.items():
        plant(name, body)
    result = run([*MISBEHAVING, "lstsq"], rows=[100, 200], timeout=2)
    first, second = result.run.cases
    for name, (_, status, words) in MISBEHAVING.items():
        cell = first.cell(name)
        assert (name, cell.status) == (name, status)
        assert words in cell.message
    assert second.cell("segfaults").status == "crashed"
    assert second.cell("hangs").status == "skipped"
    assert not first.cell("writes").samples
    table = result.summary
    assert len(table) == 2 * (len(MISBEHAVING) + 1)
    assert (table.place.notna() == (table.status == "ok")).all()
    assert table[table.solver == "lstsq"].digits.min() > 13
    assert capfd.readouterr() == ("", "")


def test_a_cache_that_starts_at_a_larger_size_is_caught():
    plant("large", "return good(X, y) if len(y) < 250 else memory.setdefault(X[0].tobytes(), good(X, y))")
    assert list(run(["large"], rows=[100, 300]).summary.status) == ["ok", "wrong"]


def test_an_edit_during_the_run_does_not_reach_a_restarted_worker():
    plant("edits", "if len(y) == 100: open(__file__, 'w').close(); os._exit(1)\nreturn good(X, y)")
    assert list(run(["edits"], rows=[100, 300]).summary.status) == ["crashed", "ok"]


def test_a_solver_is_stopped_before_the_machine_runs_out_of_memory(monkeypatch):
    plant("grows", "open('full', 'w'); time.sleep(60)")
    memory = lambda: SimpleNamespace(total=1e10, available=1e8 if Path("full").exists() else 9e9)  # noqa: E731
    monkeypatch.setattr(resources, "memory", memory)
    assert cells(run(["grows"]))["grows"].status == "out_of_memory"


@linux
def test_peak_memory_counts_numpy_and_malloc():
    plant("by_numpy", "np.ones(5_000_000); return good(X, y)")
    plant(
        "by_malloc",
        "import ctypes as c\nlibc = c.CDLL(None); libc.malloc.restype = c.c_void_p\n"
        "p = c.c_void_p(libc.malloc(20_000_000)); c.memset(p, 1, 20_000_000); libc.free(p)\nreturn good(X, y)",
    )
    found = cells(run(["by_numpy", "by_malloc", "lstsq"]))
    assert found["by_numpy"].outcome.peak_bytes == pytest.approx(40e6, rel=0.1)
    assert found["by_malloc"].outcome.peak_bytes == pytest.approx(20e6, rel=0.1)
    assert found["lstsq"].outcome.peak_bytes < 1e6


@linux
def test_other_workers_are_paused_during_a_call():
    body = (
        "import psutil\nopen(f'{os.getpid()}.pid', 'w').close()\n"
        "others = [int(f[:-4]) for f in os.listdir() if f.endswith('.pid') and f != f'{os.getpid()}.pid']\n"
        "while any(psutil.Process(pid).status() != 'stopped' for pid in others): pass\nreturn good(X, y)"
    )
    names = [plant(name, body).stem for name in "ab"]
    assert list(run(names, timeout=10).summary.status) == ["ok", "ok"]
    assert not any(psutil.pid_exists(int(file.stem)) for file in Path().glob("*.pid"))


@pytest.mark.skipif(cores() < 2, reason="needs two cores")
def test_thread_counts_are_set_confirmed_and_plotted():
    result = run(["lstsq"], threads=[1, 2])
    assert [[pool.threads for pool in case.cells[0].software.pools] for case in result.run.cases] == [[1], [2]]
    assert any(name.startswith("threads") for name in result.figures())


@pytest.mark.parametrize("layout", [np.asfortranarray, lambda X: X[::-2, ::2], lambda X: X.astype("f4")])
def test_solvers_get_the_data_in_its_own_layout(layout):
    X = layout(np.random.default_rng(0).standard_normal((60, 4)))
    plant(
        "looks",
        f"assert (X.strides, X.dtype.name, X[1, 1]) == {X.strides, X.dtype.name, X[1, 1].item()}\nreturn good(X, y)",
    )
    assert run(["looks"], [(X, X.sum(axis=1) + 1)]).summary.status[0] == "ok"


def test_another_environment_needs_only_numpy(tmp_path):
    venv.create("bare", symlinks=True)
    (site,) = Path("bare").glob("lib/*/site-packages")
    for entry in Path(np.__file__).parents[1].glob("numpy*"):
        (site / entry.name).symlink_to(entry)
    result = run(["lstsq", "sklearn"], env={"bare": "bare/bin/python"})
    found = cells(result)
    assert [cell.status for cell in found.values()] == ["ok", "ok", "ok", "unavailable"]
    assert "pip install scikit-learn" in found["sklearn@bare"].message
    assert found["lstsq@bare"].software.libraries["numpy"] == np.__version__
    manifest = (result.folder / "run.json").read_text()
    assert set(json.loads(manifest)["environments"]["bare"]) == {"python", "numpy"}
    assert str(tmp_path) not in manifest


FAKE_CUPY = """
import numpy as np
from types import SimpleNamespace as Fake
pending = []
class Array:
    def __init__(self, data): self.data = np.array(data)
    def __setitem__(self, index, other): self.data[index] = other.data
def asarray(array):
    clock.now += 0.003
    return Array(array)
def asnumpy(array):
    synchronize()
    return array.data if isinstance(array, Array) else array
def synchronize():
    while pending: clock.now += pending.pop()
import sys
clock = sys.modules["_lsqbench.timing.child.clock"]
clock.now = 0.0
def read():
    clock.now += 1e-8
    return clock.now
clock.perf_counter = read
runtime = Fake(getDeviceProperties=lambda _: {"name": b"Fake card"}, deviceSynchronize=synchronize)
cuda = Fake(runtime=runtime, Device=lambda: Fake(id=0))
def get_default_memory_pool(): return Fake(free_all_blocks=int, used_bytes=lambda: 100, total_bytes=lambda: 612)
"""


def test_device_solvers_are_waited_for_and_ranked_with_the_copy(tmp_path, monkeypatch):
    """On the fake card's clock a copy takes 3 ms, and the solver's work 1 ms that only a wait reveals."""
    (tmp_path / "cupy.py").write_text(FAKE_CUPY)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    path = plant("card", "cupy.pending.append(0.001); return cupy.Array(good(X.data, y.data))\n")
    path.write_text(path.read_text() + "import cupy\nINPUT = 'cupy'\n")
    result = run(["card"], rows=100)
    row = result.summary.iloc[0]
    assert (row.status, row.message, row.device, row.device_bytes) == ("ok", "", "Fake card", 512)
    assert (row.seconds, row.resident_seconds) == pytest.approx((0.007, 0.001), rel=0.01)
    assert "on the card" in repr(result)


LAZY = """
class Lazy:
    def __array__(self, dtype=None, copy=None):
        time.sleep(0.03)
        return good(X, y)
return Lazy()
"""


def test_a_lazy_answer_is_timed_until_its_numbers_exist():
    cell = cells(run([plant("lazy", LAZY)]))["lazy"]
    assert (cell.status, cell.seconds >= 0.03) == ("ok", True)


def test_every_timed_answer_is_judged_even_from_one_buffer(even_visits):
    body = """b = memory.setdefault('b', np.zeros(3)); memory[len(memory)] = 1
b[:] = good(X, y) * (len(memory) % 50 > 0)
return b"""
    assert cells(run([plant("sometimes", body)], budget=4))["sometimes"].status == "wrong"


def test_a_right_solver_is_not_taken_for_a_cache():
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((3000, 2)), rng.standard_normal(3000)
    y[5] = 1e37
    plant("tall", "return good(X, y) if len(y) > X.shape[1] else np.zeros(X.shape[1] + 1)")
    assert list(run(["tall"], [(X, y), "wide", "synthetic"]).summary.status) == ["ok", "wrong", "ok"]


def test_work_at_import_is_reported():
    path = plant("sleepy")
    path.write_text(path.read_text() + "time.sleep(1.2)\n")
    result = run([path])
    assert result.summary.load_seconds[0] >= 1.1
    assert "Slow to load, before any call: sleepy" in repr(result)


@linux
def test_memory_in_a_child_process_gets_no_figure():
    plant("child", "if not (pid := os.fork()): np.ones(25_000_000); os._exit(0)\nos.waitpid(pid, 0); return good(X, y)")
    cell = cells(run(["child"]))["child"]
    assert (cell.status, cell.outcome.peak_bytes) == ("ok", None)


def test_a_worker_that_is_cheap_to_start_is_renewed(even_visits):
    plant("marks", "memory or memory.setdefault(0, open(f'{os.getpid()}.pid', 'w').close())\nreturn good(X, y)")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pool, "RENEW_AFTER", 0.005)
        assert cells(run(["marks"], budget=3))["marks"].status == "ok"
    assert len(list(Path().glob("*.pid"))) > 1


def test_a_first_call_that_imports_is_not_the_time_even_when_the_budget_is_spent():
    write("slow_to_import.py", "import time; time.sleep(1)")
    plant("lazy", "import slow_to_import; return good(X, y)", folder=".")
    cell = cells(run(["lazy.py"], budget=0.01))["lazy"]
    assert cell.outcome.first_call_seconds > 1 > 2 * cell.seconds


@linux
def test_a_first_call_that_only_compiles_is_not_the_time_either():
    body = "if not memory: memory[0] = mmap.mmap(-1, 2**16, mmap.MAP_PRIVATE, mmap.PROT_EXEC); time.sleep(1)"
    plant("jit", f"import mmap\n{body}\nreturn good(X, y)")
    cell = cells(run(["jit"], budget=0.01))["jit"]
    assert cell.outcome.first_call_seconds > 1 > 2 * cell.seconds


def test_the_memory_that_is_rehearsed_before_a_call_is_not_counted_as_the_solvers():
    result = run([plant("frugal", "return [y[0], *X[0]]")], rows=10**6, features=2)
    assert cells(result)["frugal"].outcome.peak_bytes < 5e6
