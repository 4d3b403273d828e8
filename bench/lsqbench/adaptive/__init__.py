"""Our own solver: the normal equations, in float64 where that is enough and in twice that where it is not."""

from .result import Fit
from .solve import fit

__all__ = ["Fit", "fit"]
