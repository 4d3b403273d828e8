"""PyTorch's linalg.lstsq on the CPU."""

import torch

EXTRA = "rivals"
INPUT = "torch"


def solve(X: torch.Tensor, y: torch.Tensor, fit_intercept: bool = True) -> torch.Tensor:
    A = torch.column_stack([X.new_ones(len(y)), X]) if fit_intercept else X
    return torch.linalg.lstsq(A, y[:, None]).solution[:, 0]
