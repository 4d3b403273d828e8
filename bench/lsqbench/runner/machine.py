"""Describes this machine and the Python environments on it."""

import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from .. import resources
from ..errors import UsageError
from ..store.records import Machine

PACKAGES = (
    "lsqbench", "numpy", "scipy", "pandas", "scikit-learn", "statsmodels", "numba",
    "scikit-learn-intelex", "polars-ds", "within-py", "torch", "cupy-cuda12x", "cupy-cuda13x",
)  # fmt: skip
LIST_PACKAGES = """
import importlib.metadata as m, json, platform
print(json.dumps({"python": platform.python_version(), **{d.metadata["Name"]: d.version for d in m.distributions()}}))
"""


@cache
def describe() -> Machine:
    host = hashlib.sha256(platform.node().encode()).hexdigest()[:8]
    system = f"{platform.system()} {platform.machine()}"
    return Machine(_cpu(), resources.cores(), resources.memory().total, system, host)


def packages() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


def interpreter(label: str, python: str) -> tuple[str, dict[str, str]]:
    """The absolute path of another Python, and the versions of all that it has installed."""
    path = shutil.which(Path(python).expanduser() if os.sep in python else python)
    if not path:
        raise UsageError(f"--env {label}: {python} is not a program. Give the path of a python executable.")
    path = str(Path(path).absolute())  # not resolved: a virtual environment's python links to one without its packages
    try:
        output = subprocess.run([path, "-E", "-c", LIST_PACKAGES], capture_output=True, timeout=60, check=True, cwd="/")
        versions: dict[str, str] = json.loads(output.stdout)
    except (OSError, subprocess.SubprocessError, ValueError):
        versions = {"python": "0"}
    if [int(part) for part in versions["python"].split(".")[:2]] < [3, 9]:
        raise UsageError(f"--env {label}: {python} is not Python 3.9 or later.")
    if "numpy" not in versions:
        raise UsageError(f"--env {label}: that Python lacks NumPy. Run: {python} -m pip install numpy")
    return path, dict(sorted(versions.items()))


def _cpu() -> str:
    if platform.system() == "Darwin":
        return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
    info = dict(re.findall(r"^(.*?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    if "model name" not in info:
        return f"{platform.machine()} {info.get('CPU part', '')}".strip()
    # Virtual machines often give several generations of CPU one name.
    return f"{info['model name']} (family {info.get('cpu family')}, model {info.get('model')})"
