"""Cuts a dense pass into pieces for the threads."""

from .simd import REGISTER
from .threads import thread_count

# Work is reckoned in nanoseconds, as on a core of about 3 GHz. The caller does this much while a helper wakes, so
# takes it on top of its share; and a thread needs this much to be worth waking.
HEAD_START, WORK_PER_THREAD = 45_000, 65_000
# Long passes are cut into more pieces than threads, so that a slow core holds none up. Each piece has this much
# work, and this many rows for each column, to repay sums of its own.
WORK_PER_PIECE, ROWS_PER_COLUMN, MOST_PIECES_PER_THREAD = 2_000_000, 50, 8
WORK_SHARE = 0.6 if REGISTER == 8 else 1.0  # what wide registers leave of a Gram pass


def work(rows: int, columns: int) -> float:
    """Of one pass for the Gram matrix of this many columns, besides a first target."""
    panels = (columns + 3) // 4
    return rows * panels * (2.1 + 0.36 * panels) * WORK_SHARE


def cut(rows: int, columns: int, total: float) -> tuple[list[int], int]:
    """The rows at which the pieces begin and end, and the number of threads, for `total` work."""
    if total < 2 * WORK_PER_THREAD or (threads := min(thread_count(), int(total / WORK_PER_THREAD))) == 1:
        return [0, rows], 1
    rounds = min(int(total / WORK_PER_PIECE), rows // (ROWS_PER_COLUMN * columns)) // threads
    count, ahead = threads * min(rounds or 1, MOST_PIECES_PER_THREAD), int(rows * HEAD_START / total)
    return sorted({0, *[ahead + (rows - ahead) * i // count for i in range(1, count + 1)]}), threads
