"""Makes a solver of a scikit-learn estimator."""

import copy
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from ..errors import UsageError


def name(estimator: Any) -> str:
    """As it would be typed: Ridge(solver='lsqr')."""
    return " ".join(repr(estimator).split())


def as_solver(estimator: Any) -> Callable[..., np.ndarray]:
    """The problem sets the estimator's `alpha` and `fit_intercept`; its other parameters stay."""
    from sklearn.base import clone
    from sklearn.utils import get_tags

    template, parameters, tags = clone(estimator), estimator.get_params(), get_tags(estimator)
    if hasattr(estimator, "steps"):
        raise UsageError("a pipeline has no coefficients of X's own columns. Transform X, and pass its last step.")
    settings = [keyword for keyword in ("fit_intercept", "alpha") if keyword in parameters]
    takes_weights = "sample_weight" in inspect.signature(estimator.fit).parameters

    def solve(X: Any, y: Any, fit_intercept: bool = True, sample_weight: Any = None, alpha: float = 0.0) -> np.ndarray:
        model = copy.copy(template)
        vars(model).update({key: alpha if key == "alpha" else fit_intercept for key in settings})
        model.fit(X, y) if sample_weight is None else model.fit(X, y, sample_weight=sample_weight)
        slopes = np.transpose(model.coef_)
        return np.insert(slopes, 0, model.intercept_, axis=0) if fit_intercept else slopes

    signature = inspect.signature(solve)
    taken = ["X", "y", *settings, *(["sample_weight"] if takes_weights else [])]
    forms = {"sparse": tags.input_tags.sparse, "targets": tags.target_tags.multi_output}
    vars(solve).update(
        __signature__=signature.replace(parameters=[signature.parameters[key] for key in taken]),
        ACCEPTS=tuple(form for form, is_accepted in forms.items() if is_accepted),
    )
    return solve
