"""Whether an answer is right and, if it is not, a sentence that says why."""

from dataclasses import dataclass

import numpy as np

from ..problem import Problem
from ..status import Status
from .advice import advice
from .reference import Loss, Reference, digits_of
from .truth import Error

# Half of what each dtype holds.
FLOAT64_DIGITS, FLOAT32_DIGITS = 8.0, 3.6
# With fewer, in all or in anything that the data determine, an answer is wrong.
LEAST_DIGITS = 2.0


@dataclass(frozen=True, eq=False)
class Verdict:
    status: Status
    digits: float
    answer: np.ndarray
    message: str = ""
    error: Error | None = None


def required_digits(problem: Problem, asked: float | None = None) -> float:
    return asked or (FLOAT32_DIGITS if problem.is_float32 else FLOAT64_DIGITS)


def judge(problem: Problem, reference: Reference, answer: np.ndarray, required: float | None = None) -> Verdict:
    required, table = required_digits(problem, required), answer.reshape(problem.parameters, -1)
    if not np.isfinite(table).all():
        worst = Loss(0.0, *map(int, np.argwhere(~np.isfinite(table))[0]))
        message = f"{_name(problem, worst)} is {table[worst[1:]]} ({_facts(problem, reference)})."
        return Verdict(Status.WRONG, 0.0, answer, message)
    error = reference.error(table)
    loss = reference.overall(error)
    own = min(reference.fitted(error), reference.determined(error))
    if loss.digits >= required and own.digits >= LEAST_DIGITS:
        return Verdict(Status.OK, loss.digits, answer, "", error)
    loss = min(loss, own) if own.digits < LEAST_DIGITS else loss
    # An answer that leans on the rounding of a dependent column is not the solution, but it has lost nothing.
    status = Status.WRONG if loss.digits < LEAST_DIGITS and not error.fits_no_worse.all() else Status.INACCURATE
    shown, truth = int(loss.digits) + 6, reference.truth.coefficients[loss[1:]]
    found = f"{_name(problem, loss)} is {table[loss[1:]]:.{shown}g}"
    if reference.full_rank:
        found += f" but should be {truth:.{shown}g}"
    else:
        found += f" where a valid solution has {truth:.{shown}g}, and the fitted values are off"
    message = f"{found} ({_facts(problem, reference)}). {advice(reference, error, loss)}"
    if problem.fit_intercept and reference.digits(reference.error(np.roll(table, 1, axis=0))) >= max(
        required, loss.digits + 1
    ):
        message = "It returns the intercept last. Return [intercept, slope_1, ..., slope_p]."
    return Verdict(status, loss.digits, answer, message, error)


def certified_digits(problem: Problem, answer: np.ndarray) -> float | None:
    """NIST's log relative error: the digits of the worst coefficient against its certified value."""
    if not problem.certified:
        return None
    certified = np.array(problem.certified)
    return float(digits_of(abs(answer.ravel() - certified), np.where(certified, abs(certified), 1)).min())


def _name(problem: Problem, loss: Loss) -> str:
    name = "The intercept"
    if (column := loss.parameter - problem.fit_intercept) >= 0:
        names = problem.stored_predictors or problem.predictors
        predictor = names[column] if names else f"x{column + 1}"
        name = f'The slope of "{predictor}"'
    return name if problem.targets == 1 else f"{name} for target {loss.target + 1}"


def _facts(problem: Problem, reference: Reference) -> str:
    if reference.condition is None:
        return "full rank" if reference.full_rank else "dependent columns"
    return f"condition {reference.condition:.1e}, rank {reference.rank} of {problem.parameters}"
