"""lsqbench run"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from ..errors import UsageError
from .options import Predictors, Solvers, Target, names, numbers

INTERRUPTED = 130


def run(
    suite: Annotated[
        str, Option(metavar="quick|default|accuracy|full", help="Supplies the datasets and sizes not named.")
    ] = "default",
    solvers: Solvers = None,
    datasets: Annotated[
        list[str] | None,
        Option(
            "--dataset",
            "-d",
            metavar="NAME|FILE",
            help="A dataset (NAME:knob=value) or data file. Repeat for more.",
        ),
    ] = None,
    rows: Annotated[str | None, Option(metavar="1e2,1e4", help="Row counts. Real data is resampled.")] = None,
    features: Annotated[str | None, Option(metavar="1,10", help="Predictor counts, for generated data.")] = None,
    target: Target = None,
    predictors: Predictors = "",
    threads: Annotated[str | None, Option(metavar="1,2", help="Thread counts. Default: all physical cores.")] = None,
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="The longest that a call may take.")] = None,
    digits: Annotated[
        float | None, Option(metavar="N", help="Digits needed to be ok. Default: 8, or 3.6 in float32.")
    ] = None,
    env: Annotated[
        list[str] | None, Option(metavar="LABEL=PYTHON", help="Also run the solvers under this interpreter.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Seeds the data.")] = 0,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Send the cases to this Dask cluster.")] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder. Default: a new one in ./results.")
    ] = None,
    resume: Annotated[Path | None, Option(metavar="DIR", help="Finish an interrupted run.")] = None,
    no_plots: Annotated[bool, Option("--no-plots", help="Draw no plots.")] = False,
) -> None:
    """Time and check solvers, and show who wins."""
    from .. import api
    from .report import show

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
            target=target,
            predictors=names(predictors),
            threads=numbers("threads", threads),
            timeout=timeout,
            digits=digits,
            env=pythons,
            seed=seed,
            scheduler=scheduler,
            out=out,
            resume=resume,
            plots=not no_plots,
        )
    except KeyboardInterrupt as interrupt:
        print("\nInterrupted.", *getattr(interrupt, "__notes__", ()), file=sys.stderr)
        raise Exit(INTERRUPTED) from None
    show(result)
