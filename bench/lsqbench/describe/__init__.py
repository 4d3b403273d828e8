"""All of the command `lsqbench fit`: the exact fit of one dataset, its figures, its subsets and its plots."""

from .fitting import Description, describe

__all__ = ["Description", "describe"]
