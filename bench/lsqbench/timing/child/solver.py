"""A worker's service: one solver, with its variants and the cases that it holds."""

from __future__ import annotations

import inspect
import os
import pickle
import sys
from functools import partial
from pathlib import Path
from typing import Any

from ...catalog import loader
from ...status import Status
from . import clock, memory, protocol, software
from .cell import Cell, Inputs
from .containers import container
from .failures import Failure


class Service:
    def __init__(self, scratch: Path) -> None:
        self.scratch, self.file = scratch, ""
        self.files: dict[int, tuple[int, protocol.Hold]] = {}
        self.inputs: dict[int, Inputs] = {}
        self.cells: dict[tuple[int, str], Cell] = {}

    def answer(self, request: Any, fd: int) -> Any:
        if isinstance(request, protocol.Load):
            return self._load(request.code)
        if isinstance(request, protocol.Describe):
            return protocol.Described(software.libraries(), software.thread_pools())
        if isinstance(request, protocol.Hold):
            os.set_inheritable(fd, False)
            self.files[request.case] = fd, request
            return None
        if isinstance(request, protocol.Release):
            self._forget(request.case)
            os.close(self.files.pop(request.case)[0])
            self.container.reset_peak()
            return memory.release()
        try:
            return self._measure(request, self._cell(request.cell))
        except Exception:
            self._forget(request.cell.case)  # it may have written to the data, which other variants need
            raise

    def _measure(self, request: Any, cell: Cell) -> Any:
        if isinstance(request, protocol.Call):
            return cell.call()
        if isinstance(request, protocol.Loop):
            return cell.loop(request.seconds, request.length)
        if isinstance(request, protocol.Weigh):
            return cell.weigh(request.trace)
        self._forget(request.cell.case)
        return cell.is_stale()

    def _load(self, code: protocol.Code) -> protocol.Loaded:
        start, self.file = clock.unqueued(), code.path
        if code.path:
            loader.expose(Path(code.path), code.helpers, self.scratch)
            module, self.function = loader.load(Path(code.path), code.text, code.entry, "solve")
        else:
            sys.path += [folder for folder in code.search_path if folder not in sys.path]
            module = self.function = pickle.loads(code.text)
            self.file = getattr(getattr(self.function, "__code__", None), "co_filename", "")
        if not callable(self.function):
            raise Failure(Status.ERROR, f"{Path(code.path).name} defines no solve(X, y).")
        self.container = container(getattr(module, "INPUT", "numpy"))
        self.parameters = inspect.signature(self.function).parameters
        accepts = getattr(module, "ACCEPTS", ())
        accepts = (accepts,) if isinstance(accepts, str) else tuple(map(str, accepts))
        return protocol.Loaded(clock.unqueued() - start, self.container.device, tuple(self.parameters), accepts)

    def _cell(self, asked: protocol.Cell) -> Cell:
        if (asked.case, asked.variant) not in self.cells:
            fd, held = self.files[asked.case]
            if asked.case not in self.inputs:
                self.inputs[asked.case] = Inputs(fd, held.layout, self.container, held.rehearsal)
            settings = {"fit_intercept": held.layout.fit_intercept, "alpha": held.layout.alpha}
            arguments = asked.knobs | {
                name: value
                for name, value in settings.items()
                if name in self.parameters and self.parameters[name].default != value
            }
            solve = partial(self.function, **arguments) if arguments else self.function
            self.cells[asked.case, asked.variant] = Cell(solve, self.inputs[asked.case])
        return self.cells[asked.case, asked.variant]

    def _forget(self, case: int) -> None:
        self.inputs.pop(case, None)
        self.cells = {key: cell for key, cell in self.cells.items() if key[0] != case}
