import itertools
import json
import os
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.datasets import load_diabetes
from support import cli, plant


def described(*arguments):
    return json.loads(cli("fit", *arguments, "--json").stdout)


def test_the_description_and_the_subsets_match_a_statsmodels_loop():
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    found, truth = described("diabetes", "--subsets"), sm.OLS(y, sm.add_constant(X)).fit()
    assert found["r2"] == pytest.approx(0.517748, abs=1e-6)
    assert {"const": found["intercept"], **found["coefficients"]} == pytest.approx(truth.params.to_dict())
    assert [found[name] for name in ("rows", "mae", "mse", "rmse", "adjusted_r2", "mean_y")] == pytest.approx(
        [442, truth.resid.abs().mean(), truth.ssr / 442, (truth.ssr / 442) ** 0.5, truth.rsquared_adj, y.mean()]
    )
    assert list(found["standard_errors"].values()) == pytest.approx(list(truth.bse))
    best = []
    for size, subset in zip(range(1, 11), found["subsets"], strict=True):
        fits = {c: sm.OLS(y.values, sm.add_constant(X[list(c)].values)).fit() for c in itertools.combinations(X, size)}
        names, fit = max(fits.items(), key=lambda item: item[1].rsquared)
        assert subset["predictors"] == list(names)
        assert (subset["r2"], subset["adjusted_r2"]) == pytest.approx((fit.rsquared, fit.rsquared_adj))
        best.append((fit.rsquared_adj, list(names)))
    assert found["best_subset"]["predictors"] == max(best)[1]


def test_a_duplicated_column_adds_nothing_to_a_subset():
    *_, four, five = described("collinear:kind=duplicate", "--subsets")["subsets"]
    assert five["r2"] == pytest.approx(four["r2"], abs=1e-12)


def test_too_many_predictors_for_subsets_are_refused():
    done = cli("fit", "wide", "--subsets")
    assert done.returncode == 2
    assert "at most 20 predictors" in done.stderr


def test_fit_prints_the_equation_and_the_solvers_and_draws():
    lines = [line.split() for line in cli("fit", "diabetes_bmi", "-slstsq").stdout.splitlines()]
    assert ["y", "=", "142.327327", "+", "831.767374", "×", "bmi"] in lines
    assert ["mean", "of", "y", "133.56"] in lines
    assert [line[0] for line in lines if line[-2:] == ["142.327327", "831.767374"]] == ["exact", "lstsq"]
    assert Path("results/fit-diabetes_bmi.png").exists()


def test_large_data_is_drawn_and_slow_solvers_are_left_out():
    X = np.random.default_rng(0).standard_normal((10**6, 2))
    np.savez("large.npz", X=X, y=X[:, 0] ** 2)
    plant("slow", "time.sleep(2e-4 * len(y)); return good(X, y)")
    assert "slow: skipped" in cli("fit", "large.npz").stdout
    assert Path("results/fit-large-npz.png").exists()


def test_predictors_narrow_a_dataset_that_names_them():
    assert list(described("diabetes", "--predictors=S5, bmi")["coefficients"]) == ["s5", "bmi"]


def test_json_keeps_names_that_the_terminal_cannot_show():
    Path("data.csv").write_text("größe,y\n1,2\n2,3\n4,4\n", encoding="utf-8")
    printed = cli("fit", "data.csv", "--json", env=os.environ | {"PYTHONIOENCODING": "ascii"}).stdout
    assert list(json.loads(printed)["coefficients"]) == ["größe"]
