"""A described fit, for the terminal."""

from ..report import terminal, text
from ..report.tables import Table
from ..status import Status
from .figures import Equation, Figures
from .fitting import Description

MEASURES = {"mae": "MAE", "mse": "MSE", "rmse": "RMSE", "r2": "R²", "adjusted_r2": "adjusted R²", "mean_y": "mean of y"}
# Beyond these numbers of predictors, the equation, and then the table of estimates, no longer read at a glance.
MOST_IN_A_LINE, MOST_IN_A_TABLE = 12, 50


def render(fit: Description) -> str:
    blocks = [terminal.paragraphs([f"{fit.dataset}, {text.count(fit.problem.rows, 'row')}", *fit.notes])]
    width = max(map(len, MEASURES.values()))
    for figures in fit.targets:
        if len(figures.coefficients) <= MOST_IN_A_LINE:
            blocks.append(terminal.paragraphs([_equation(figures)]))
        blocks.append(terminal.table(_estimates(figures, fit.problem.fit_intercept)))
        measures = {title: _number(getattr(figures, name), 6) or "undefined" for name, title in MEASURES.items()}
        blocks.append("\n".join(f"{title:{width}}  {value}" for title, value in measures.items()))
    if fit.answers:
        blocks.append(terminal.table(_solvers(fit)))
    if fit.subsets:
        blocks.append(terminal.table(_subsets(fit)))
    return "\n\n".join(blocks)


def _equation(figures: Figures) -> str:
    slopes = {name: slope or 0.0 for name, slope in figures.coefficients.items()}
    terms = [f"{'-' if slope < 0 else '+'} {abs(slope):.9g} × {name}" for name, slope in slopes.items()]
    return f"{figures.target} = {_number(figures.intercept)} {' '.join(terms)}"


def _estimates(figures: Figures, has_intercept: bool) -> Table:
    values = ({"intercept": figures.intercept} if has_intercept else {}) | figures.coefficients
    errors = figures.standard_errors or {}
    rows = [[name, _number(value), _number(errors.get(name), 4)] for name, value in values.items()]
    columns, more = 3 if errors else 2, len(rows) - MOST_IN_A_TABLE
    notes = [f"And {more:,} more, which --json gives."] if more > 0 else []
    header = [figures.target, "estimate", "standard error"]
    return Table("", header[:columns], [row[:columns] for row in rows[:MOST_IN_A_TABLE]], notes)


def _solvers(fit: Description) -> Table:
    """With each solver's coefficients, where there are few."""
    exact = fit.targets[0]
    is_small = len(fit.targets) == 1 and len(exact.coefficients) <= MOST_IN_A_LINE

    def numbers(equation: Equation | Figures) -> list[str]:
        return [_number(value) for value in (equation.intercept, *equation.coefficients.values())] if is_small else []

    rows = [["exact", "", *numbers(exact)]] if is_small else []
    for name, answer in fit.answers.items():
        if answer.digits is not None:
            rows.append([name, text.digits(answer.digits), *(numbers(answer.equations[0]) if is_small else [])])
    notes = [f"{name}: {a.status}. {a.message}" for name, a in fit.answers.items() if a.status is not Status.OK]
    return Table("", ["solver", "digits", *(["intercept", *exact.coefficients] if is_small else [])], rows, notes)


def _subsets(fit: Description) -> Table:
    rows = [
        [", ".join(s.predictors), str(len(s.predictors)), _number(s.r2, 6), _number(s.adjusted_r2, 6)]
        for s in fit.subsets
    ]
    best = (
        f"Best by adjusted R², since plain R² rewards every added predictor: {', '.join(fit.best_subset.predictors)}."
    )
    return Table("The highest R² of each size", ["predictors", "size", "R²", "adjusted R²"], rows, [best])


def _number(value: float | None, digits: int = 9) -> str:
    return "" if value is None else f"{value:.{digits}g}"
