"""The Gram matrix in plain doubles, built in blocks so that the data are never copied whole."""

import numpy as np

from sheetfit.core import double_double
from sheetfit.core.arrays import Floats
from sheetfit.core.solver.problem import Problem
from sheetfit.core.solver.whitening import Scaling, Whitening

_BLOCK_CELLS = 24_000  # so that a block stays in the processor's cache
_FEW_ROWS = 256
_BAND = 48  # columns that are changed together, sparing the zeros of a triangle


def centres(problem: Problem) -> Floats:
    """For each column, a value near its mean; zeros if there is no constant to absorb them."""
    x, y, constant, _, whitening = problem
    n, shift = len(y), np.zeros(problem.width)
    if not constant:
        return shift
    if whitening and not whitening.correlated:
        share = whitening.diagonal**2
        share /= share.sum()
    else:
        share = np.empty(n)
        share.fill(1 / n)
    shift[-1] = share.dot(y)
    if n <= _FEW_ROWS:
        shift[1:-1] = share.dot(x)  # quicker to call than @, but it may copy x
        return shift
    shift[1:-1] = share @ x
    # Subtracting would round a mean's last bits away alike in many rows, and that adds up.
    anchor = 2.0**44 * np.abs(np.concatenate((x[0], y[:1])) - shift[1:])
    shift[1:] = (shift[1:] + anchor) - anchor
    return shift


def shifted_gram(problem: Problem, shift: Floats, change: Floats | None = None) -> Floats:
    """The Gram matrix of columns - shift, the last few replaced by their product with `change`."""
    n, width, whitening = len(problem.y), len(shift), problem.whitening
    shifts = shift[:, None]
    if n * width <= _BLOCK_CELLS or (whitening and whitening.correlated):
        return _gram(problem.whole(), shifts, change, whitening)
    rows = max(_BLOCK_CELLS // width, 8 * width)
    grams = np.empty((-(-n // rows), width, width))
    by_row = width > 12 and problem.x.flags.c_contiguous and not whitening
    for gram, (part, block) in zip(grams, problem.blocks(rows, by_row), strict=True):
        if by_row and not part.start and n > 4 * rows:
            # NumPy subtracts an array of the block's own shape far faster than it broadcasts.
            shifts = np.zeros_like(block) + shifts
        own = whitening and Scaling(whitening.diagonal[part])
        gram[:] = _gram(block, shifts[:, : block.shape[1]], change, own)
    return grams[0] if len(grams) == 1 else double_double.total(grams)


def _gram(
    block: Floats, shifts: Floats, change: Floats | None, whitening: Whitening | None
) -> Floats:
    block -= shifts
    if change is not None:
        first = len(block) - change.shape[1]
        for stop in range(len(block), first, -_BAND):  # from the last, as each needs those before
            start = max(stop - _BAND, first)
            block[start:stop] = change[:stop, start - first : stop - first].T @ block[:stop]
    if whitening:
        block = whitening.apply(block)
    thin = len(block) < 4 and block.shape[1] > _FEW_ROWS  # on which BLAS is slow
    gram: Floats = np.vecdot(block[:, None], block) if thin else block.dot(block.T)
    return gram
