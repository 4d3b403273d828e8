"""Starts a worker: boot.py PACKAGE MODULE CHANNEL SCRATCH.

lsqbench is loaded from here under the name PACKAGE, so it need not be installed for this Python.
"""

import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    package, module, channel, scratch = sys.argv[1:]
    del sys.argv[1:]
    here = Path(__file__).resolve().parent
    sys.path = [entry for entry in sys.path if Path(entry).resolve() != here]
    spec = importlib.util.spec_from_file_location(package, here.parents[1] / "__init__.py")
    assert spec is not None and spec.loader is not None
    sys.modules[package] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[package])
    serve = importlib.import_module(f"{package}.timing.child.serve").serve
    serve(int(channel), importlib.import_module(f"{package}.timing.{module}").Service(Path(scratch)))
