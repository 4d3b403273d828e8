"""PyTorch's linalg.lstsq on an NVIDIA GPU: QR that assumes full rank."""

import torch

EXTRA = "gpu"
ACCEPTS = ("targets",)
INPUT = "torch_cuda"


def solve(X: torch.Tensor, y: torch.Tensor, fit_intercept: bool = True) -> torch.Tensor:
    dtype = torch.float32 if X.dtype == y.dtype == torch.float32 else torch.float64
    X, y = X.to(dtype), y.to(dtype)
    A = torch.column_stack([X.new_ones(len(y)), X]) if fit_intercept else X
    return torch.linalg.lstsq(A, y.reshape(len(y), -1)).solution.reshape(-1, *y.shape[1:])
