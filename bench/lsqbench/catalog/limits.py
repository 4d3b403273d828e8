"""How large a data file may be."""

from ..errors import UsageError

# Reading needs about three times this in memory.
MAX_BYTES = 4 * 10**9
MAX_COLUMNS = 50_000


def check_size(unpacked_bytes: float) -> None:
    if unpacked_bytes > MAX_BYTES:
        raise UsageError(
            f"it holds more than the limit of {MAX_BYTES / 1e9:g} GB, unpacked. "
            "Give a sample of it, and scale that up with --rows."
        )


def check_columns(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise UsageError(f"{columns:,} columns are more than the limit of {MAX_COLUMNS:,}. Save fewer.")
