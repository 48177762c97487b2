"""The Gram matrix with nothing rounded away, as Decimals.

Each column is cut into slices of about 20 bits, whose products BLAS adds up without rounding
(Ozaki's scheme). Only the small Gram matrix ever leaves doubles, so the cost of a row stays low.
"""

from collections.abc import Iterator
from decimal import Decimal

import numpy as np

from sheetfit.core import double_double
from sheetfit.core.arrays import Floats, Integers
from sheetfit.core.solver.elimination import Matrix, to_decimals
from sheetfit.core.solver.problem import Problem

_BLOCK_CELLS, _FEWEST_ROWS, _MOST_ROWS = 24_000, 1024, 8192
_MOST_SLICES = 8  # 160 bits below a column's largest value
_RARE = 8  # of a block's rows, at most one in so many is put off


class WideGram:
    """Stands in for the matrix where columns far outnumber rows, so that few entries are used."""

    def __init__(self, problem: Problem) -> None:
        self._columns = to_decimals(problem.whole())
        if problem.products:
            remainders = to_decimals(problem.products.remainders().T)
            self._columns[problem.constant :][: len(remainders)] += remainders

    def __len__(self) -> int:
        return len(self._columns)

    def __getitem__(self, index: tuple[int, Integers | list[int]]) -> Matrix:
        row, columns = index
        return np.asarray(self._columns[columns] @ self._columns[row])


def exact_gram(problem: Problem, largest: Floats) -> Matrix:
    n, width = len(problem.y), problem.width
    # The slices of a block should fit the processor's cache, and not outweigh the data.
    rows = min(n, _MOST_ROWS, max(min(n // 10 + 1, _BLOCK_CELLS // width), _FEWEST_ROWS))
    # A block's sums must fit a double's 53 bits, and the running totals an int64.
    bits = min(53 - (rows - 1).bit_length(), 59 - n.bit_length()) // 2
    remainders = None if problem.products is None else problem.products.remainders()
    scales = bits - np.frexp(largest)[1]
    sums = np.zeros((0, 0), np.int64)
    for slices in _sliced(problem, remainders, scales, bits, rows):
        stacked = slices.reshape(-1, slices.shape[2])
        more = (stacked @ stacked.T).astype(np.int64)
        if len(more) > len(sums):
            sums, more = more, sums
        sums[: len(more), : len(more)] += more
    most = len(sums) // width
    levels = np.zeros((2 * most - 1, width, width), np.int64)
    for level, products in enumerate(sums.reshape(most, width, most, width)):
        levels[level : level + most] += products.transpose(1, 0, 2)
    whole = levels[0].astype(object)
    for level in range(1, 2 * most - 1):
        whole = (whole << bits) + levels[level]
    units = np.array([Decimal(2) ** -(scale + bits * (most - 1)) for scale in scales.tolist()])
    return np.asarray(whole * units * units[:, None])


def _sliced(
    problem: Problem, remainders: Floats | None, scales: Integers, bits: int, rows: int
) -> Iterator[Floats]:
    """Each block, times 2^scales, as slices of whole numbers, each worth 2^-bits of the last.

    A value near 0 needs more slices than the others, so the few rows with one are put off.
    """
    x, y, constant, _, _ = problem
    # Far quicker than ldexp; in two steps if the whole factor is beyond a double.
    halves = [scales] if scales.max() < 1024 else [scales // 2, (scales + 1) // 2]
    factors = [2.0 ** each[:, None] for each in halves]
    buffer, put_off = np.empty((_MOST_SLICES // 2, problem.width, min(rows, len(y)))), []
    few = rows // _RARE if len(y) > rows else 0
    for part, rest in problem.blocks(rows):
        rest[: int(constant)], size = 1, rest.shape[1]  # the block before has used it up
        low = problem.lost(remainders, part)
        for factor in factors:
            rest *= factor
            if low is not None:
                low *= factor
        for level in range(_MOST_SLICES):
            if level == len(buffer):
                buffer = np.concatenate([buffer, buffer])
            rest -= np.rint(rest, out=buffer[level, :, :size])
            if low is not None:
                rest, low = double_double.add(rest, low)
                low *= 2.0**bits
            # The first row mostly tells that there is more to cut.
            if not np.count_nonzero(rest[:, 0]):
                unfinished = np.bitwise_or.reduce(rest.view(np.int64)).nonzero()[0]
                if len(unfinished) <= few:
                    buffer[: level + 1, :, unfinished] = 0
                    put_off += (part.start + unfinished).tolist()
                    break
            rest *= 2.0**bits
        yield buffer[: level + 1, :, :size]
    if put_off:
        del buffer
        remainders = None if remainders is None else remainders[put_off]
        yield from _sliced(
            Problem(x[put_off], y[put_off], constant), remainders, scales, bits, rows
        )
