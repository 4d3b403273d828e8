"""lsqbench run"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from ..errors import UsageError
from . import options
from .options import names, numbers
from .report import show

INTERRUPTED = 130


def run(
    suite: Annotated[
        str,
        Option(metavar="NAME", help="quick, default, accuracy, ridge, sparse or full: the data and sizes not named."),
    ] = "default",
    solvers: options.Solvers = None,
    datasets: Annotated[
        list[str] | None,
        Option("--dataset", "-d", metavar="NAME|FILE", help="A dataset (NAME:knob=value) or file. Repeat for more."),
    ] = None,
    rows: Annotated[str | None, Option(metavar="1e2,1e4", help="Row counts. Real data is resampled.")] = None,
    features: Annotated[str | None, Option(metavar="1,10", help="Predictor counts, for generated data.")] = None,
    ridge: Annotated[str | None, Option(metavar="ALPHA,...", help="Penalties on the slopes' squares.")] = None,
    no_intercept: options.NoIntercept = False,
    targets: options.Targets = None,
    predictors: options.Predictors = "",
    weights: options.Weights = None,
    categorical: options.Categorical = "",
    exclude: options.Exclude = "",
    na: options.Na = None,
    sheet: options.Sheet = None,
    threads: Annotated[str | None, Option(metavar="1,2", help="Thread counts. Default: all physical cores.")] = None,
    budget: Annotated[float | None, Option(metavar="SECONDS", help="How long to measure for.")] = None,
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="The longest that a call may take.")] = None,
    digits: Annotated[
        float | None, Option(metavar="N", help="Digits needed to be ok. Default: 8, or 3.6 in float32.")
    ] = None,
    baseline: options.Baseline = None,
    env: Annotated[
        list[str] | None, Option(metavar="LABEL=PYTHON", help="Also run the solvers under this interpreter.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Seeds the data.")] = 0,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Send the visits to this Dask cluster.")] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder. Default: a new one in ./results.")
    ] = None,
    resume: Annotated[Path | None, Option(metavar="DIR", help="Finish an interrupted run.")] = None,
    add_to: Annotated[Path | None, Option(metavar="DIR", help="Add the solvers of -s to a stored run.")] = None,
    no_plots: options.NoPlots = False,
) -> None:
    """Time and check solvers, and show who wins."""
    from .. import api

    pythons = {label: python for label, _, python in (entry.partition("=") for entry in env or ())}
    if len(pythons) < len(env or ()) or not all(pythons) or not all(pythons.values()):
        raise UsageError("--env takes LABEL=PYTHON, each with a label of its own: --env old=.venv-old/bin/python")
    try:
        result = api.run(
            solvers or [],
            datasets or [],
            suite=suite,
            rows=numbers("rows", rows),
            features=numbers("features", features),
            ridge=numbers("ridge", ridge),
            no_intercept=no_intercept,
            target=targets,
            predictors=names(predictors),
            weights=weights,
            categorical=names(categorical),
            exclude=names(exclude),
            na=na or (),
            sheet=sheet,
            threads=numbers("threads", threads),
            budget=budget,
            timeout=timeout,
            digits=digits,
            baseline=baseline,
            env=pythons,
            seed=seed,
            scheduler=scheduler,
            out=out,
            resume=resume,
            add_to=add_to,
            plots=not no_plots,
        )
    except KeyboardInterrupt as interrupt:
        if isinstance(interrupt, api.Interrupted) and interrupt.result.run.cases:
            show(interrupt.result.run, interrupt.result.folder)
        print("\nInterrupted.", *getattr(interrupt, "__notes__", ()), file=sys.stderr)
        raise Exit(INTERRUPTED) from None
    show(result.run, result.folder)
