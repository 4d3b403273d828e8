"""Corrections from a factorisation of the Gram matrix.

The **leaves** are columns of which no two share a row, such as the levels of the largest factor. Their part of the
matrix is diagonal, so they are eliminated exactly. The other columns, the **core**, get a dense factor.
"""

from functools import partial
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.linalg import lapack, solve_triangular

from ..jit import helper, kernel
from ..simd import prefetch
from ..threads import run_all
from .design import Csr, Design

# A core column of which less than this share of the squared norm is left is taken for dependent, until `finish`.
DEPENDENT = 1e-11
# Along a true dependence the gradient is zero. More than this, in units of the residual, shows a near one. The
# direction itself is known only to this share of the rest of the gradient.
NOT_DEPENDENT, DIRECTION_ERROR = 1e-15, 1e-8
# The null space is held as a dense matrix of at most this many numbers.
LARGEST_NULL_SPACE = 5e7
# Leaves have the rows read out of order. That pays if the cube of the column count passes this for each row, or if
# a row has this many entries.
ROW_WORK, LONG_ROW = 1_000, 16
ROWS_AHEAD = 8


class Structure:
    """Each row names its rarest column. One that all its rows name shares none of them with another such."""

    def __init__(self, design: Design) -> None:
        self.rarest = np.empty(design.rows, np.uint32)
        votes = np.sum(design.each(_name_rarest, design.counts, self.rarest), axis=0)
        is_used = design.squares > 0
        is_used[-1] = design.fit_intercept
        leaves_pay = design.features**3 > ROW_WORK * design.rows or design.entries > LONG_ROW * design.rows
        is_leaf = is_used & (votes == design.counts) & leaves_pay
        is_leaf[-1] = False
        self.leaves, self.core = np.flatnonzero(is_leaf), np.flatnonzero(is_used & ~is_leaf)
        # In multiplications at random places: a row's pairs, a leaf's pairs, and a factor that BLAS does far faster.
        per_row, size = design.entries / design.rows, len(self.core)
        per_leaf = min(design.entries / max(len(self.leaves), 1), size)
        self.work = design.entries * per_row / 2 + len(self.leaves) * per_leaf**2 / 2 + size**3 / 50


class Direct:
    def __init__(self, design: Design, structure: Structure) -> None:
        self.design, self.leaves, self.core = design, structure.leaves, structure.core
        self.diagonal = design.squares[self.leaves]
        reduced, self.links = self._eliminate_leaves(structure.rarest)
        self.norms = np.sqrt(design.squares[self.core])
        reduced[np.diag_indices_from(reduced)] += design.penalties[self.core]
        reduced /= self.norms
        reduced /= self.norms[:, None]
        factor, order, rank = reduced, np.zeros(0, int), 0
        if len(reduced) and reduced.diagonal().max() > DEPENDENT:  # LAPACK takes a first pivot of any size
            factor, order, rank, _ = lapack.dpstrf(reduced.T, DEPENDENT, lower=1, overwrite_a=1)
        order = order - 1 if rank else np.arange(len(reduced))
        self.kept, self.dropped, self.rank = order[:rank], order[rank:], len(self.leaves) + rank
        self.L, self._beyond = np.asfortranarray(factor[:rank, :rank]), factor[rank:, :rank]

    def step(self, slope: np.ndarray) -> np.ndarray | None:
        at_leaves = slope[self.leaves] / self.diagonal
        reduced = (slope[self.core] - self.links.T @ at_leaves) / self.norms
        core = np.zeros(len(self.core))
        core[self.kept] = self._solve(self._solve(reduced[self.kept], "N"), "T")
        found = self._extended(core[:, None])[:, 0]
        found[self.leaves] += at_leaves
        return found

    def finish(self, b: np.ndarray, slope: np.ndarray, residual: float) -> np.ndarray | None:
        """Moves to the slopes of least norm. None if a dropped column is not quite dependent, or too many are."""
        if not len(self.dropped):
            return b
        if len(self.dropped) * len(b) > LARGEST_NULL_SPACE:
            return None
        core = np.zeros((len(self.core), len(self.dropped)))
        core[self.kept], core[self.dropped] = -self._solve(self._beyond.T, "T"), np.eye(len(self.dropped))
        null = self._extended(core)
        blur = DIRECTION_ERROR * abs(slope[self.core] / self.norms).max()
        if abs(slope @ null).max() > NOT_DEPENDENT * residual + blur:
            return None
        null[abs(null) * np.sqrt(self.design.squares)[:, None] < DEPENDENT] = 0
        return b - null @ np.linalg.lstsq(null[:-1], b[:-1])[0]

    def _solve(self, rhs: np.ndarray, transposed: str) -> np.ndarray:
        return solve_triangular(self.L, rhs, transposed, lower=True, check_finite=False) if len(self.L) else rhs

    def _extended(self, scaled_core: np.ndarray) -> np.ndarray:
        """Whole coefficients from those of the core, with the leaves set to cancel as much of them as they can."""
        found = np.zeros((self.design.features + 1, scaled_core.shape[1]))
        found[self.core] = core = scaled_core / self.norms[:, None]
        found[self.leaves] = -(self.links @ core) / self.diagonal[:, None]
        return found

    def _eliminate_leaves(self, rarest: np.ndarray) -> tuple[np.ndarray, sparse.csr_array]:
        """The upper half of the core's Gram matrix less the leaves' part, and the leaves' products with the core."""
        design, count, size = self.design, len(self.leaves), len(self.core)
        # Rows with no leaf make a last group. Columns outside the core get a place past its end.
        groups, places = np.full(design.features + 1, count, np.uint32), np.full(design.features + 1, size, np.uint32)
        groups[self.leaves], places[self.core] = np.arange(count), np.arange(size)
        order, starts = _grouped(rarest, groups, count + 1)
        # Each thread takes whole leaves, and an equal part of the last group.
        cuts = np.searchsorted(starts[:-1], np.linspace(0, starts[count], design.threads + 1)).clip(0, count)
        cuts[-1] = count
        loose = np.linspace(starts[count], design.rows, design.threads + 1).astype(int)
        tasks = [
            partial(_reduce, design.csr, order, starts, *own, *rest, self.leaves, self.diagonal, places, size)
            for own, rest in zip(pairwise(cuts), pairwise(loose), strict=True)
        ]
        matrices, values, columns, lengths = zip(*run_all(tasks, design.threads), strict=True)
        for other in matrices[1:]:
            np.add(matrices[0], other, out=matrices[0])
        links = np.concatenate(values), np.concatenate(columns), np.concatenate([[0], *lengths]).cumsum()
        return matrices[0], sparse.csr_array(links, (count, size))


@kernel()
def _name_rarest(csr: Csr, start: int, stop: int, counts: np.ndarray, rarest: np.ndarray) -> np.ndarray:
    _, columns, starts, _ = csr
    votes = np.zeros(len(counts))
    for row in range(start, stop):
        best, fewest = np.int64(len(counts) - 1), np.inf
        for k in range(starts[row], starts[row + 1]):
            if counts[columns[k]] < fewest:
                best, fewest = np.int64(columns[k]), counts[columns[k]]
        rarest[row] = best
        votes[best] += 1
    return votes


@kernel()
def _grouped(rarest: np.ndarray, groups: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows in the order of their groups, and where each group starts: a counting sort."""
    starts, order = np.zeros(count + 2, np.int64), np.empty(len(rarest), np.uint32)
    for column in rarest:
        starts[groups[column] + 2] += 1
    for group in range(count):
        starts[group + 2] += starts[group + 1]
    for row in range(len(rarest)):
        at = groups[rarest[row]] + 1
        order[starts[at]] = row
        starts[at] += 1
    return order, starts[:-1]


@helper
def _add_pairs(matrix: np.ndarray, places: np.ndarray, values: np.ndarray, count: int, factor: float) -> None:
    """Each pair lands on one side of the diagonal or the other."""
    for a in range(count):
        row, scaled = matrix[places[a]], factor * values[a]
        for b in range(a, count):
            row[places[b]] += scaled * values[b]


@helper
def _add_row(
    csr: Csr,
    order: np.ndarray,
    at: int,
    leaf: int,
    places: np.ndarray,
    matrix: np.ndarray,
    own: np.ndarray,
    held: np.ndarray,
) -> tuple[int, float]:
    """Gathers a row's core entries, and adds their products. Returns their count, and its leaf's weighted entry."""
    values, columns, starts, weights = csr
    if at + 2 * ROWS_AHEAD < len(order):  # the rows of a leaf lie all over memory
        prefetch(starts, (order[at + 2 * ROWS_AHEAD],), 0)
        prefetch(values, (starts[order[at + ROWS_AHEAD]],), 0)
        prefetch(columns, (starts[order[at + ROWS_AHEAD]],), 0)
    row, count, at_leaf = order[at], 0, 0.0
    for k in range(starts[row], starts[row + 1]):
        own[count], held[count] = places[columns[k]], values[k]
        count += places[columns[k]] < len(matrix)
        at_leaf += values[k] if columns[k] == leaf else 0.0
    own[count], held[count] = places[-1], 1.0
    count += places[-1] < len(matrix)
    weight = weights[row] if len(weights) else 1.0
    _add_pairs(matrix, own, held, count, weight)
    return count, weight * at_leaf


@kernel()
def _reduce(
    csr: Csr, order: np.ndarray, starts: np.ndarray, first: int, last: int, loose_start: int, loose_stop: int,
    leaves: np.ndarray, diagonal: np.ndarray, places: np.ndarray, size: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:  # fmt: skip
    matrix, own, held = np.zeros((size, size)), np.empty(size + 1, np.uint32), np.empty(size + 1)
    for at in range(loose_start, loose_stop):
        _add_row(csr, order, at, -1, places, matrix, own, held)
    room = min((last - first) * size, len(csr[0]) + last - first) + 1
    links, linked, lengths = np.empty(room), np.empty(room, np.uint32), np.empty(last - first, np.int64)
    slots, end = np.zeros(size, np.int64), 0  # one past where each core column last stood among the links
    for leaf in range(first, last):
        begin = end
        for at in range(starts[leaf], starts[leaf + 1]):
            count, factor = _add_row(csr, order, at, leaves[leaf], places, matrix, own, held)
            for k in range(count):
                if slots[own[k]] <= begin:
                    links[end], linked[end] = 0.0, own[k]
                    end += 1
                    slots[own[k]] = end
                links[slots[own[k]] - 1] += factor * held[k]
        lengths[leaf - first] = end - begin
        _add_pairs(matrix, linked[begin:], links[begin:], end - begin, -1 / diagonal[leaf])
    for i in range(size):
        for j in range(i):
            matrix[j, i] += matrix[i, j]
    return matrix, links[:end], linked[:end], lengths
