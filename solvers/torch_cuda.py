"""PyTorch's linalg.lstsq on an NVIDIA GPU: QR that assumes full rank."""

import torch

EXTRA = "gpu"
INPUT = "torch_cuda"


def solve(X: torch.Tensor, y: torch.Tensor, fit_intercept: bool = True) -> torch.Tensor:
    A = torch.column_stack([X.new_ones(len(y)), X]) if fit_intercept else X
    return torch.linalg.lstsq(A, y[:, None]).solution[:, 0]
