"""A fitted model in words and tables, from what `lsqbench fit --json` prints."""

from typing import Any

from . import terminal, text
from .tables import Table

MEASURES = {"mae": "MAE", "mse": "MSE", "rmse": "RMSE", "r2": "R²", "adjusted_r2": "adjusted R²", "mean_y": "mean of y"}


def render(fit: dict[str, Any]) -> str:
    terms = [f"{'-' if slope < 0 else '+'} {abs(slope):.9g} × {name}" for name, slope in fit["coefficients"].items()]
    equation = f"{fit['target']} = {fit['intercept']:.9g} " + " ".join(terms)
    width = max(map(len, MEASURES.values()))
    blocks = [
        terminal.paragraphs([f"{fit['dataset']}, {text.count(fit['rows'], 'row')}", *fit["notes"]]),
        terminal.paragraphs([equation]),
        "\n".join(f"{title:{width}}  {_number(fit[name], 6) or 'undefined'}" for name, title in MEASURES.items()),
        *[terminal.table(table(fit)) for name, table in (("solvers", _solvers), ("subsets", _subsets)) if name in fit],
    ]
    return "\n\n".join(blocks)


def _solvers(fit: dict[str, Any]) -> Table:
    answers = {"exact": fit} | {name: answer for name, answer in fit["solvers"].items() if "intercept" in answer}
    rows = [
        [name, text.digits(a.get("digits")), *map(_number, (a["intercept"], *a["coefficients"].values()))]
        for name, a in answers.items()
    ]
    notes = [f"{name}: {a['status']}. {a['message']}" for name, a in fit["solvers"].items() if a["status"] != "ok"]
    return Table("Coefficients", ["solver", "digits", "intercept", *fit["coefficients"]], rows, notes)


def _subsets(fit: dict[str, Any]) -> Table:
    rows = [
        [", ".join(s["predictors"]), str(len(s["predictors"])), _number(s["r2"], 6), _number(s["adjusted_r2"], 6)]
        for s in fit["subsets"]
    ]
    winner = ", ".join(fit["best_subset"]["predictors"])
    best = f"Best by adjusted R², since plain R² rewards every added predictor: {winner}."
    return Table("The highest R² of each size", ["predictors", "size", "R²", "adjusted R²"], rows, [best])


def _number(value: float | None, digits: int = 9) -> str:
    return "" if value is None else f"{value:.{digits}g}"
