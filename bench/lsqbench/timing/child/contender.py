"""One solver inside its worker. Each public method is a request that the runner can make."""

from __future__ import annotations

import base64
import inspect
import mmap
import pickle
import sys
import warnings
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from ...catalog.loader import load
from . import clock, data, memory, software
from .containers import container
from .failures import Failure

Reply = dict[str, Any]
# The stale-answer probe rewrites one row in this many, and at least so many.
PROBE_SHARE, PROBE_ROWS = 100, 1000


class Contender:
    def __init__(self, data_fd: int) -> None:
        self.data_fd, self.file = data_fd, ""

    def load(self, path: str, entry: str, code: str, search_path: list[str]) -> Reply:
        self.file = path
        if not path:
            sys.path += [folder for folder in search_path if folder not in sys.path]
            module = self.function = pickle.loads(base64.b64decode(code))
            self.file = getattr(getattr(self.function, "__code__", None), "co_filename", "")
        else:
            package, _, name = entry.partition(":")
            module = import_module(package) if package else load(Path(path), base64.b64decode(code))
            self.function = getattr(module, name or "solve", None)
        if not callable(self.function):
            raise Failure("error", f"{Path(path).name} defines no solve(X, y).")
        self.container = container(getattr(module, "INPUT", "numpy"))
        return {"device": self.container.device}

    def begin(self, size: int, arrays: list[dict[str, Any]], fit_intercept: bool) -> Reply:
        """Takes up a case and makes its first call."""
        self.solve = self._bound(fit_intercept)
        # The solver gets a copy-on-write view: it may write, but to nobody else's data.
        self.arrays = data.mapped(self.data_fd, size, arrays, mmap.ACCESS_COPY)
        self.pristine = data.mapped(self.data_fd, size, arrays, mmap.ACCESS_READ)
        self.fit_intercept, self.parameters = fit_intercept, self.arrays[0].shape[1] + fit_intercept
        self.inputs = [self.container.convert(array) for array in self.arrays]
        self._check_input()  # also pages the data in, which is no part of a first call
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            peak, (seconds, self.answer) = memory.resident_growth(partial(clock.timed, *self._call()))
        if self.container.device:
            self._resident(*self.inputs)  # the call above worked on its own copy
        self._check_input()
        warned = f"{caught[0].category.__name__}: {caught[0].message!s:.200}" if caught else ""
        self.first = self.oddest = self._numbers(self.answer)
        return {"seconds": seconds, "peak": peak, "answer": self.first.tolist(), "warning": warned}

    def sample(self) -> Reply:
        before = clock.pulse()
        seconds, self.answer = clock.sample(*self._call())
        pulse = max(before, clock.pulse())
        self.oddest = max(self.oddest, self._numbers(self.answer), key=self._distance)
        resident = clock.sample(self._resident, *self.inputs)[0] if self.container.device else None
        return {"seconds": seconds, "resident": resident, "pulse": pulse}

    def finish(self, measure_peak: bool, trace: bool) -> Reply:
        reply: Reply = {"answers": [self.oddest.tolist(), self._numbers(self.answer).tolist()]}
        if measure_peak:
            reply["peak"] = memory.peak(partial(clock.timed, *self._call()), trace)
        if self.container.device:
            before = self.container.reset_peak()
            self._resident(*self.inputs)
            reply["device_bytes"] = self.container.peak() - before
        self._check_input()
        return reply

    def release(self) -> Reply:
        self.arrays, self.pristine, self.inputs, self.answer = [], [], [], None
        self.container.reset_peak()
        memory.release()
        return {}

    def is_stale(self) -> Reply:
        """Whether the answer stays the same when y, and then X, holds new values in the same memory."""
        rng, count = np.random.default_rng(0), len(self.arrays[1])
        rows = slice(max(count - max(count // PROBE_SHARE, PROBE_ROWS), 1), count)
        answers = [self._numbers(self.solve(*self.inputs)).tolist()]
        for value, array in zip(self.inputs[::-1], self.arrays[::-1]):
            old = array[rows]
            new = rng.random(old.shape) * max(float(old.max()), 100.0)
            self.container.overwrite(value, rows, new.astype(old.dtype))
            answers.append(self._numbers(self.solve(*self.inputs)).tolist())
        return {"stale": answers[1] in (answers[0], answers[2])}

    def software(self) -> Reply:
        return {"libraries": software.libraries(), "pools": software.thread_pools()}

    def _bound(self, fit_intercept: bool) -> Callable[..., Any]:
        function: Callable[..., Any] = self.function
        option = inspect.signature(function).parameters.get("fit_intercept")
        if option is None and not fit_intercept:
            raise Failure("skipped", "This problem has no intercept, and solve does not take fit_intercept.")
        if option is None or option.default is fit_intercept:
            return function
        return partial(function, fit_intercept=fit_intercept)

    def _call(self) -> tuple[Callable[..., Any], Any, Any]:
        """The call that is ranked, and its arguments."""
        X, y = self.arrays if self.container.device else self.inputs
        return self._with_copies if self.container.device else self.solve, X, y

    def _resident(self, X: Any, y: Any) -> Any:
        answer = self.solve(X, y)
        self.container.wait()
        return answer

    def _with_copies(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        return self.container.to_numpy(self._resident(self.container.convert(X), self.container.convert(y)))

    def _check_input(self) -> None:
        for name, value, pristine in zip("Xy", self.inputs, self.pristine):
            if not data.same(self.container.to_numpy(value), pristine):
                raise Failure("mutated_input", f"It changed {name}. Work on a copy, and let that be timed.")

    def _distance(self, answer: np.ndarray) -> float:
        """How far an answer lies from the first, by its most changed coefficient."""
        with np.errstate(all="ignore"):
            change = abs(answer - self.first) / (abs(self.first) + np.finfo(float).tiny)
        return float(np.nan_to_num(change, nan=np.inf).max())

    def _numbers(self, answer: Any) -> np.ndarray:
        try:
            array = self.container.to_numpy(answer)
        except ValueError:  # such as the pair (intercept, slopes)
            array = np.array(None)
        form = "[intercept, slope_1, ..., slope_p]" if self.fit_intercept else "the slopes alone"
        if array.dtype.kind not in "fiu":
            raise Failure("wrong", f"It returned {type(answer).__name__}, not an array of real numbers. Return {form}.")
        if array.shape != (self.parameters,):
            missing = self.fit_intercept and array.shape == (self.parameters - 1,)
            hint = ": the intercept is missing" if missing else ""
            raise Failure("wrong", f"It returned shape {array.shape}, not ({self.parameters},){hint}. Return {form}.")
        return array.astype(float)
