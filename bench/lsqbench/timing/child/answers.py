"""Looks through every answer that a cell gives, off the clock, for those that need judging."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...status import Status
from .failures import Failure

# An answer is new when a coefficient lies outside the span of the judged ones by this share of that span.
# So a solver whose last bits vary is judged a few times, not on every call.
MARGIN = 0.25


class Answers:
    def __init__(self, shape: tuple[int, ...], fit_intercept: bool) -> None:
        self.shape, self.fit_intercept = shape, fit_intercept
        self.low, self.high = np.full(shape, np.inf), np.full(shape, -np.inf)
        self.latest = np.full(shape, np.nan)

    def new(self, answers: Sequence[np.ndarray]) -> list[bytes]:
        found = []
        for answer in {(each.tobytes(), each.shape): each for each in answers}.values():
            self.latest = answer = self.numbers(answer)
            with np.errstate(all="ignore"):
                margin = MARGIN * (self.high - self.low)
                is_inside = (self.low - margin <= answer) & (answer <= self.high + margin)
            if not (is_inside | (margin == np.inf)).all():
                self.low = np.minimum(self.low, np.where(np.isnan(answer), -np.inf, answer))
                self.high = np.maximum(self.high, np.where(np.isnan(answer), np.inf, answer))
                found.append(answer.tobytes())
        return found

    def numbers(self, answer: np.ndarray) -> np.ndarray:
        if answer.dtype.kind not in "fiu":
            kind = type(answer.item()).__name__ if not answer.ndim else f"an array of {answer.dtype}"
            raise self.refusal(f"{kind}, not an array of real numbers")
        if answer.shape != self.shape:
            is_short = self.fit_intercept and answer.shape == (self.shape[0] - 1, *self.shape[1:])
            raise self.refusal(
                f"shape {answer.shape}, not {self.shape}{': the intercept is missing' if is_short else ''}"
            )
        return answer.astype(float)

    def refusal(self, returned: str) -> Failure:
        form = "[intercept, slope_1, ..., slope_p]" if self.fit_intercept else "the slopes alone"
        columns = ", in a column for each target" if len(self.shape) > 1 else ""
        return Failure(Status.WRONG, f"It returned {returned}. Return {form}{columns}.")
