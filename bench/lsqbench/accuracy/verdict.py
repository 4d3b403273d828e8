"""Whether an answer is right and, if it is not, a sentence that says why."""

from dataclasses import dataclass

import numpy as np

from ..problem import Problem
from .reference import Error, Reference, digits_of

# Half of what each dtype holds.
FLOAT64_DIGITS = 8.0
FLOAT32_DIGITS = 3.6
WRONG_BELOW_DIGITS = 2.0
ADVICE = "Use a solver that is ok here, or centre, scale and decorrelate the columns."


@dataclass(frozen=True, eq=False)
class Verdict:
    status: str
    digits: float
    answer: np.ndarray
    message: str = ""
    error: Error | None = None


def judge(problem: Problem, reference: Reference, answer: np.ndarray, required: float | None = None) -> Verdict:
    if required is None:
        required = FLOAT32_DIGITS if problem.X.dtype == np.float32 else FLOAT64_DIGITS
    facts = f"condition {reference.condition:.1e}, rank {reference.rank} of {problem.parameters}"
    if not np.isfinite(answer).all():
        worst = int(np.isfinite(answer).argmin())
        return Verdict("wrong", 0.0, answer, f"{_name(problem, worst)} is {answer[worst]} ({facts}).")
    error = reference.error(answer)
    digits = reference.digits(error)
    if digits >= required:
        return Verdict("ok", digits, answer, "", error)
    if reference.is_excused(error):
        message = f"The problem allows no more: this solves data within rounding of yours ({facts})."
        return Verdict("ok", digits, answer, message, error)
    worst = reference.worst_coefficient(error)
    shown = int(digits) + 6
    found = f"{_name(problem, worst)} is {answer[worst]:.{shown}g}"
    truth = f"{reference.coefficients[worst]:.{shown}g}"
    if reference.full_rank:
        message = f"{found} but should be {truth} ({facts}). {ADVICE}"
    else:
        message = (
            f"{found} where a valid solution has {truth}, and the fitted values are off ({facts}). "
            "Drop the redundant columns, or use a solver that finds the rank."
        )
    if problem.fit_intercept and reference.digits(reference.error(np.roll(answer, 1))) >= required:
        message = "It returns the intercept last. Return [intercept, slope_1, ..., slope_p]."
    return Verdict("wrong" if digits < WRONG_BELOW_DIGITS else "inaccurate", digits, answer, message, error)


def certified_digits(problem: Problem, answer: np.ndarray) -> float | None:
    """NIST's log relative error: the digits of the worst coefficient against its certified value."""
    if not problem.certified:
        return None
    pairs = zip(answer.tolist(), problem.certified, strict=True)
    return min(digits_of(abs(found - truth), abs(truth) or 1.0) for found, truth in pairs)


def _name(problem: Problem, index: int) -> str:
    is_intercept = problem.fit_intercept and index == 0
    return "The intercept" if is_intercept else f'The slope of "{problem.names[index]}"'
