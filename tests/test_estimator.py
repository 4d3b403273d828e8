import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import parametrize_with_checks

from lsqbench import LinearRegression


@parametrize_with_checks([LinearRegression(), LinearRegression(alpha=1.0, fit_intercept=False)])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_it_takes_one_weight_for_all_rows_and_predicts_from_its_coefficients():
    model = LinearRegression(alpha=4.0, fit_intercept=False).fit([[1.0], [1.0]], [3.0, 3.0], sample_weight=2.0)
    assert model.coef_ == pytest.approx([1.5])
    model.coef_ = np.array([10.0])
    assert model.predict([[2.0]]) == pytest.approx([20])


def test_it_stands_in_for_scikit_learn_in_a_pipeline_a_search_and_a_pickle():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"shop": rng.integers(30, size=400), "x": rng.standard_normal(400)})
    y, weights = 10 + frame.shop + 2 * frame.x + rng.standard_normal(400), rng.uniform(1, 3, 400)
    unseen = pd.DataFrame({"shop": [99, 3], "x": [0.0, 1.0]})

    def pipeline(model, sparse_threshold):
        encoder = OneHotEncoder(handle_unknown="ignore"), ["shop"]
        return make_pipeline(
            make_column_transformer(encoder, remainder="passthrough", sparse_threshold=sparse_threshold), model
        )

    theirs = pipeline(linear_model.LinearRegression(), 0).fit(frame, y, linearregression__sample_weight=weights)
    ours = pipeline(LinearRegression(), 1).fit(frame, y, linearregression__sample_weight=weights)
    assert pickle.loads(pickle.dumps(ours)).predict(unseen) == pytest.approx(theirs.predict(unseen))
    searches = [
        GridSearchCV(pipeline(model, threshold), {f"{type(model).__name__.lower()}__alpha": [0.1, 100]}, cv=3).fit(
            frame, y
        )
        for model, threshold in ((LinearRegression(), 1), (linear_model.Ridge(), 0))
    ]
    assert searches[0].cv_results_["mean_test_score"] == pytest.approx(searches[1].cv_results_["mean_test_score"])
    assert list(LinearRegression().fit(frame, y).feature_names_in_) == ["shop", "x"]
