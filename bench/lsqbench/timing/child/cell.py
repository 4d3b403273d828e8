"""One variant of the worker's solver, bound to one case's data."""

from __future__ import annotations

import mmap
import sys
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ...status import Status
from . import clock, data, memory, stale
from .answers import Answers
from .containers import NumPy
from .failures import Failure
from .protocol import Called, Layout, Looped, Weighed


class Inputs:
    """A case's data as the solver gets it: a copy-on-write view, so that it can write to nobody else's."""

    def __init__(self, fd: int, layout: Layout, container: NumPy, rehearsal: int) -> None:
        self.fd, self.layout, self.container, self.rehearsal = fd, layout, container, rehearsal
        self.arrays = data.mapped(fd, layout, mmap.ACCESS_COPY)
        self.X, self.y = data.matrix(self.arrays, layout), self.arrays["y"]
        self.weights = self.arrays.get("sample_weight")
        self.is_sparse = "indptr" in self.arrays
        # Copies to a card are part of the time, so they are made in the call.
        self.given = [self.X, self.y, self.weights] if container.device else self.converted()

    def converted(self) -> list[Any]:
        X = self.X if self.is_sparse else self.container.convert(self.X)
        return [X, *(None if array is None else self.container.convert(array) for array in (self.y, self.weights))]

    def check(self, given: list[Any]) -> None:
        """Raises if these are no longer the case's X, y and weights."""
        now = dict(zip(("X", "y", "sample_weight"), given))
        if self.is_sparse:
            now.update(X=given[0].data, indices=given[0].indices, indptr=given[0].indptr)
        for name, pristine in data.mapped(self.fd, self.layout, mmap.ACCESS_READ).items():
            if not data.same(self.container.view(now[name]), pristine):
                changed = name if name in ("y", "sample_weight") else "X"
                raise Failure(Status.MUTATED_INPUT, f"It changed {changed}. Work on a copy, and let that be timed.")


class Cell:
    def __init__(self, solve: Callable[..., Any], inputs: Inputs) -> None:
        """`solve` has its knobs and its problem's settings bound, but not the weights."""
        self.solve, self.inputs, self.container = solve, inputs, inputs.container
        layout = inputs.layout
        self.answers = Answers((layout.shape[1] + layout.fit_intercept, *inputs.y.shape[1:]), layout.fit_intercept)
        ranked = self._with_copies if self.container.device else self._bound(inputs.given)
        self.ranked = (ranked, inputs.given[0], inputs.given[1])
        self.expected_bytes = inputs.rehearsal  # until a call has shown that it needs less

    def call(self) -> Called:
        self.inputs.check(self.inputs.given)  # pages the data in, which is no part of a call
        memory.rehearse(self.expected_bytes)
        modules, code = len(sys.modules), memory.code_bytes()
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            peak, (timing, answers) = memory.resident_growth(partial(clock.watched, *self.ranked, self._kept))
        self.expected_bytes = min(self.expected_bytes, peak or 0)
        warning = f"{caught[0].category.__name__}: {caught[0].message!s:.200}" if caught else ""
        self.inputs.check(self.inputs.given)
        loaded_code = len(sys.modules) > modules or memory.code_bytes() > code
        return Called(self.answers.new(answers), timing, peak, warning, loaded_code)

    def loop(self, seconds: float, length: float) -> Looped:
        memory.rehearse(self.expected_bytes)
        timing, answers = clock.sample(*self.ranked, self.container.keep, seconds, length, self.inputs.layout.size)
        resident = None
        if self.container.device:
            on_card = self.inputs.converted()
            solve = partial(self._waited, self._bound(on_card))
            again = clock.sample(solve, on_card[0], on_card[1], lambda answer: answer, seconds, length)
            resident, answers = again.timing.seconds, [*answers, *map(self.container.keep, again.answers)]
            self.inputs.check(on_card)
        if new := self.answers.new(answers):  # a late write to the input shows first in the answers
            self.inputs.check(self.inputs.given)
        return Looped(new, timing, resident)

    def weigh(self, trace: bool) -> Weighed:
        answers: list[np.ndarray] = []
        peak = memory.peak(lambda: answers.extend(clock.timed(*self.ranked, self.container.keep, 1)[1]), trace)
        device_bytes = None
        if self.container.device:
            on_card = self.inputs.converted()
            before = self.container.reset_peak()
            self._waited(self._bound(on_card), *on_card[:2])
            device_bytes = self.container.peak() - before
        self.inputs.check(self.inputs.given)
        return Weighed(self.answers.new(answers), peak, device_bytes)

    def is_stale(self) -> bool:
        """Leaves the inputs changed."""
        given = self.inputs.converted() if self.container.device else self.inputs.given
        solve = self._bound(given)

        def answer() -> np.ndarray:
            return self.answers.numbers(self.container.keep(solve(*given[:2])))

        return stale.is_stale(answer, answer() if self.container.device else self.answers.latest, self.inputs, given)

    def _bound(self, given: list[Any]) -> Callable[..., Any]:
        return self.solve if given[2] is None else partial(self.solve, sample_weight=given[2])

    def _waited(self, solve: Callable[..., Any], X: Any, y: Any) -> Any:
        answer = solve(X, y)
        self.container.wait()
        return answer

    def _with_copies(self, X: np.ndarray, y: np.ndarray) -> Any:
        on_card = self.inputs.converted()
        return self._waited(self._bound(on_card), *on_card[:2])

    def _kept(self, answer: Any) -> np.ndarray:
        try:
            return self.container.keep(answer)
        except ValueError:
            if not isinstance(answer, (tuple, list)):  # a lazy answer's own error
                raise
            raise self.answers.refusal(f"{type(answer).__name__} of uneven parts") from None
