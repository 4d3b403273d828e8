"""Sparse X: iterative refinement, whose corrections come from a factorisation or from conjugate gradients."""

from .paths import solve

__all__ = ["solve"]
