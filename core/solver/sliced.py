"""Matrix products that keep more digits than doubles, at the speed of BLAS.

Both sides are cut into slices of about 22 bits, whose products add up without rounding (Ozaki's
scheme). What the cuts leave is multiplied in plain doubles, so each cut adds its bits to their 53.
"""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate, groupby

import numpy as np

from sheetfit.core import double_double
from sheetfit.core.arrays import Floats, Integers
from sheetfit.core.solver.problem import Problem, cached_rows

MOST_CUTS = 3  # enough for all the digits of a double-double
_BAND = 40  # combinations that are formed together, sparing the zeros of a triangle
_EXPONENT = np.int64(0x7FF << 52)  # masking is far quicker than frexp and ldexp
_Pair = tuple[Floats, Floats]


def bits_of_a_cut(terms: int) -> int:
    return (52 - (terms - 1).bit_length()) // 2


class Combiner:
    """Forms weights.T @ rows, for any number of blocks of rows.

    `sizes` says about how large each row is, so that all terms of a sum are cut alike. The error
    of a sum is a share of its largest term, which shrinks with the `cuts` asked for that sum.
    """

    def __init__(
        self, high: Floats, low: Floats | None, sizes: Floats, cuts: Integers | int = MOST_CUTS
    ) -> None:
        width, self._count = high.shape
        scales = np.ldexp(0.5, np.frexp(sizes)[1])[:, None]  # rounded down, so none overflows
        self._shrink = (sizes[:, None] < np.inf) / scales  # 0 for a row whose weights are all 0
        ends = (width - (high[::-1] != 0).argmax(axis=0)).tolist()  # past each last weight
        self._bands, self._most = [], 0
        for band, count in _bands([cuts] * self._count if isinstance(cuts, int) else cuts.tolist()):
            weights = np.empty((2 * count + 1, width, band.stop - band.start))
            _cut(high[:, band], None if low is None else low[:, band], scales, weights)
            self._bands.append((band, weights[:, : max(ends[band])].transpose(0, 2, 1)))
            self._most = max(self._most, count)
        self._space = np.empty(0)  # used again for each block, as fresh memory is slow

    def of(self, problem: Problem, remainders: Floats | None) -> Floats:
        """The combinations of all a problem's columns, a row each."""
        result = np.empty((self._count, len(problem.y)))
        for part, block in problem.blocks(cached_rows(problem.width)):
            self.rounded(block, problem.lost(remainders, part), result[:, part])
        return result

    def rounded(self, high: Floats, low: Floats | None, out: Floats | None = None) -> Floats:
        """The leading terms cancel exactly, so plain sums do."""
        result = np.empty((self._count, high.shape[1])) if out is None else out
        for band, (first, *others) in self._factors(high, low):
            total = np.matmul(*first, out=result[band])
            for weights, rows in others:
                total += weights @ rows
        return result

    def pairs(self, high: Floats, low: Floats | None) -> tuple[Floats, Floats]:
        result = np.empty((2, self._count, high.shape[1]))
        for band, (first, *others) in self._factors(high, low):
            total, carry = np.matmul(*first), np.zeros(())
            for weights, rows in others:
                total, lost = double_double.add(total, weights @ rows)
                carry = carry + lost
            result[0, band], result[1, band] = double_double.add(total, carry)
        return result[0], result[1]

    def _factors(self, high: Floats, low: Floats | None) -> Iterator[tuple[slice, list[_Pair]]]:
        """For each band, the layers to multiply, from the largest product down."""
        size = (2 * self._most + 1) * high.size
        if len(self._space) < size:
            self._space = np.empty(size)
        rows = self._space[:size].reshape(-1, *high.shape)
        _cut(high, low, self._shrink, rows)
        for band, weights in self._bands:
            last, end = len(weights) - 1, weights.shape[2]
            yield band, [(weights[i], rows[j, :end]) for i, j in _meetings(last)]


def _cut(high: Floats, low: Floats | None, scales: Floats, layers: Floats) -> None:
    """Fill the layers with the scaled whole, then each slice and what is left after it.

    Each column is cut at its own places, counted from its largest value.
    """
    rest = np.multiply(high, scales, out=layers[0])
    if len(layers) == 1:
        return
    low = None if low is None else low * scales
    leading_bits = np.abs(rest, out=layers[1]).max(axis=0).view(np.int64) & _EXPONENT
    anchor, step = leading_bits.view(float) * (1.5 * 2.0**53), 2.0 ** -bits_of_a_cut(len(high))
    for level in range(1, len(layers), 2):
        anchor *= step
        piece = np.add(rest, anchor, out=layers[level])
        piece -= anchor
        rest = np.subtract(rest, piece, out=layers[level + 1])
        if low is not None:
            rest[:], low = double_double.add(rest, low)


@cache
def _meetings(last: int) -> list[tuple[int, int]]:
    """Slices meet slices, exactly, down to the last cut. Then each meets what the other leaves."""
    slices = range(1, last, 2)
    exact = sorted(((i, j) for i in slices for j in slices if i + j <= last), key=sum)
    return [*exact, *((last + 1 - j, j) for j in slices), (0, last)]


def _bands(cuts: list[int]) -> Iterator[tuple[slice, int]]:
    """Runs of neighbours that are cut alike. To keep them long, some get more cuts than needed."""
    for first in range(0, len(cuts), _BAND):
        start = first
        for count, alike in groupby(accumulate(cuts[first : first + _BAND], max)):
            stop = start + len(list(alike))
            yield slice(start, stop), count
            start = stop
