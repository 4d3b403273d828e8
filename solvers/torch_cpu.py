"""PyTorch's linalg.lstsq on the CPU, with the SVD driver: the default one finds another rank from call to call."""

import torch

EXTRA = "rivals"
ACCEPTS = ("targets",)
INPUT = "torch"


def solve(X: torch.Tensor, y: torch.Tensor, fit_intercept: bool = True) -> torch.Tensor:
    dtype = torch.float32 if X.dtype == y.dtype == torch.float32 else torch.float64
    X, y = X.to(dtype), y.to(dtype)
    A = torch.column_stack([X.new_ones(len(y)), X]) if fit_intercept else X
    return torch.linalg.lstsq(A, y.reshape(len(y), -1), driver="gelsd").solution.reshape(-1, *y.shape[1:])
