"""`fit` as a scikit-learn estimator."""

from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from .. import arrays
from .solve import fit


class LinearRegression(MultiOutputMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """In place of scikit-learn's LinearRegression and, with `alpha`, its Ridge. `result_` is the whole `Fit`."""

    def __init__(self, alpha: float = 0.0, fit_intercept: bool = True) -> None:
        self.alpha, self.fit_intercept = alpha, fit_intercept

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        if _is_frame(X) and y is not None:  # as one array, its columns would lose their own types
            validate_data(self, X, skip_check_array=True)
        else:
            arrays.check_labels(X=X, y=y, sample_weight=sample_weight)
            arrays.check_unmasked("X", X)
            arrays.check_unmasked("y", y)
            # NaN in X shows in the sums, which spares a pass over it.
            X, y = validate_data(
                self, X, y, accept_sparse="csr", multi_output=True, y_numeric=True, ensure_all_finite=False
            )
        if isinstance(sample_weight, Real):
            sample_weight = np.full(X.shape[0], sample_weight, float)
        self.result_ = fit(X, y, self.fit_intercept, sample_weight=sample_weight, alpha=self.alpha)
        self.coef_, self.intercept_ = self.result_.coefficients.T.copy(), self.result_.intercept
        return self

    def predict(self, X: Any) -> np.ndarray:
        """A frame's columns are matched by name."""
        check_is_fitted(self)
        arrays.check_unmasked("X", X)
        X, _ = self.result_._matched(X if _is_frame(X) else validate_data(self, X, accept_sparse="csr", reset=False))
        return X @ self.coef_.T + self.intercept_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _is_frame(X: Any) -> bool:
    return hasattr(X, "columns")
