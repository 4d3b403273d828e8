"""Starts a worker. lsqbench is loaded under a private name, so it need not be installed for this Python."""

import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    here = Path(__file__).resolve().parent
    sys.path = [entry for entry in sys.path if Path(entry).resolve() != here]
    spec = importlib.util.spec_from_file_location("_lsqbench", here.parents[1] / "__init__.py")
    assert spec is not None
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    importlib.import_module("_lsqbench.timing.child.serve").serve(*map(int, sys.argv[1:]))
