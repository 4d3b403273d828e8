"""NIST's Statistical Reference Datasets for linear least squares."""

import re

import numpy as np

from ..errors import UsageError
from ..problem import Problem, checked

SIGNATURE = b"NIST/ITL StRD"


def parse(text: str) -> Problem:
    estimates = re.findall(r"^\s*B(\d+)\s+(\S+)\s+\S+\s*$", text, re.MULTILINE)
    observations = re.search(r"(\d+) Observations", text)
    if "Linear Least Squares" not in text or not estimates or not observations:
        raise UsageError("only NIST's linear least-squares files, with their certified values, can be read.")
    # The last "Data:" line names the columns, and the rows follow it.
    table = np.array([line.split() for line in text.rpartition("Data:")[2].splitlines()[1:] if line.strip()], float)
    if len(table) != int(observations[1]):
        raise UsageError(f"it has {len(table)} rows, but its header says {observations[1]}. Fetch it again.")
    y, X = table[:, 0], table[:, 1:]
    terms = [int(number) for number, _ in estimates]
    if X.shape[1] == 1:  # further parameters belong to the powers of the one predictor
        X = np.column_stack([X[:, 0] ** k for k in terms if k])
    if X.shape[1] != np.count_nonzero(terms):
        raise UsageError("its certified values do not match its columns. Fetch it again.")
    problem = Problem(
        np.ascontiguousarray(X),
        y.copy(),
        fit_intercept=0 in terms,
        predictors=tuple(f"B{k}" for k in terms if k),
        certified=tuple(float(value) for _, value in estimates),
    )
    return checked(problem)
