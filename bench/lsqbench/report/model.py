"""Tables for a fitted model, as `lsqbench fit --json` describes it."""

from typing import Any

from . import text
from .tables import Table

SUBSETS_SHOWN = 15


def tables(fit: dict[str, Any]) -> list[Table]:
    models = {name: model for name, model in fit.get("solvers", {fit["solver"]: fit}).items() if "mse" in model}
    rows = [["intercept", *(_number(model["intercept"]) for model in models.values())]]
    rows += [[name, *(_number(m["coefficients"][name]) for m in models.values())] for name in fit["coefficients"]]
    for title, field in (("MAE", "mae"), ("MSE", "mse"), ("R²", "r2")):
        rows.append([title, *(_number(model[field]) for model in models.values())])
    notes = [f"{name}: {m['status']}. {m['message']}" for name, m in fit.get("solvers", {}).items() if m["message"]]
    if "solvers" in fit:
        rows.append(["correct digits", *(text.digits(model["digits"]) for model in models.values())])
    shown = [Table(f"{fit['dataset']}, {text.count(fit['rows'], 'row')}", ["", *models], rows, notes)]
    if subsets := fit.get("subsets"):
        rows = [
            [
                ", ".join(model["coefficients"]),
                *(_number(model[field], 5) for field in ("adjusted_r2", "r2", "mae", "mse")),
            ]
            for model in subsets[:SUBSETS_SHOWN]
        ]
        header = ["predictors", "adjusted R²", "R²", "MAE", "MSE"]
        shown.append(Table(f"The best {len(rows)} of {text.count(len(subsets), 'subset')}", header, rows))
    return shown


def _number(value: float | None, digits: int = 9) -> str:
    return "" if value is None else f"{value:.{digits}g}"
