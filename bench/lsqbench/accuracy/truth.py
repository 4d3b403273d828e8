"""What the judge needs to know of a problem's solution, however that was found.

Norms are weighted, and count the penalty as further rows. Each column, and each target, has a scale of its own, so
only products such as norm × coefficient mean anything. Arrays have a column for each target.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

FLOAT64, FLOAT32 = 2.0**-53, 2.0**-24
# The data determine what lies this many standard errors from zero.
STANDARD_ERRORS = 10


def roundoff(dtype: np.dtype) -> float:
    """How far a stored number may lie from the one that it stands for. Integers are exact."""
    return FLOAT32 if dtype == np.float32 else FLOAT64 if dtype.kind == "f" else 0.0


@dataclass(frozen=True, eq=False)
class Error:
    """How an answer differs from the solution, or from another answer."""

    coefficients: np.ndarray
    folded: np.ndarray  # the same, with each dependent column's share moved to the columns that make it up
    fitted: np.ndarray  # its norm is that of the fitted values' error; with an intercept, the first row is their mean's
    fits_no_worse: np.ndarray  # as is possible where a column is dependent only up to rounding

    def __sub__(self, other: "Error") -> "Error":
        return Error(
            self.coefficients - other.coefficients,
            self.folded - other.folded,
            self.fitted - other.fitted,
            np.zeros_like(self.fits_no_worse),
        )


class Truth(Protocol):
    scaled: np.ndarray
    norms: np.ndarray  # of each column
    centred_norms: np.ndarray  # the norms themselves where there is no intercept
    own_norms: np.ndarray  # of the part of each that no other explains; 0 where its coefficient is arbitrary
    log_norms: np.ndarray  # decimal logarithms of the norms in the problem's own units
    y_norms: np.ndarray
    fit_norms: np.ndarray
    centred_fit_norms: np.ndarray
    residuals: np.ndarray
    rank: int | None  # None where it is known only to be less than full
    condition: float | None
    digits: float  # to which it is known

    @property
    def coefficients(self) -> np.ndarray:
        """In the problem's own units, rounded to float64."""

    def error(self, answer: np.ndarray) -> Error: ...

    def backward_errors(self, error: Error) -> np.ndarray | None:
        """The least relative change to the data that makes the answer exact, where that can be estimated."""
