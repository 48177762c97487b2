"""Matrices of double-doubles that read as Decimals. Only the entries that are read pay for that."""

from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sheetfit.core import double_double
from sheetfit.core.arrays import Floats
from sheetfit.core.solver.elimination import many_digits, to_decimals
from sheetfit.core.solver.sliced import Combiner

DIGITS = 38  # more than a double-double has, and no more than Decimal packs into two words
_PANEL = 16  # columns that are solved for one by one


class Pairs:
    def __init__(self, high: Floats, low: Floats) -> None:
        self.parts = high, low

    def __getitem__(self, index: Any) -> NDArray[Any]:
        high, low = pairs(self, index)
        entries, some = np.full(high.shape, Decimal(0)), high != 0
        with many_digits(DIGITS):
            entries[some] = _decimals(high[some]) + _decimals(low[some])
        return entries


def _decimals(values: Floats) -> Any:
    """By way of whole numbers, which Decimal takes far faster than floats."""
    fractions, exponents = np.frexp(values)
    distinct, places = np.unique(exponents, return_inverse=True)
    powers = Decimal(2) ** (distinct - 53).astype(object)
    return np.ldexp(fractions, 53).astype(np.int64).astype(object) * powers[places]


def pairs(matrix: Any, index: Any) -> tuple[Floats, Floats]:
    """Some entries of a triangle of an exact elimination, as double-doubles."""
    if isinstance(matrix, Pairs):
        return matrix.parts[0][index], matrix.parts[1][index]
    entries = matrix[index]
    some, (high, low) = entries.astype(bool), np.zeros((2, *entries.shape))
    high[some] = entries[some]
    with many_digits():
        low[some] = entries[some] - to_decimals(high[some])
    return high, low


class Inverse(Pairs):
    """Of a unit upper triangle. It is worked out when first read, which a bare fit never does."""

    def __init__(self, triangle: Pairs, lengths: Floats) -> None:
        """`lengths` are of what the triangle leaves of each column."""
        self._triangle, self._scales = triangle, np.ldexp(1.0, np.frexp(lengths)[1])

    @cached_property
    def parts(self) -> tuple[Floats, Floats]:  # type: ignore[override]
        high = np.diag(self._scales)
        low = np.zeros_like(high)
        self._substitute(high, low, 0, len(high))
        return (high / self._scales).T, (low / self._scales).T

    def _substitute(self, high: Floats, low: Floats, start: int, stop: int) -> None:
        """Forward substitution by halves, on the transpose."""
        if stop - start < 2:
            return
        middle = start + 1 if stop - start <= _PANEL else (start + stop) // 2
        self._substitute(high, low, start, middle)
        block = slice(start, middle), slice(middle, stop)
        known, rest = ((part, slice(middle)) for part in block)
        weights = pairs(self._triangle, block)
        if middle - start == 1:
            parts = double_double.multiply(high[known], low[known], weights[0].T, weights[1].T)
        else:
            combiner = Combiner(*weights, np.abs(high[known]).max(axis=1))
            parts = combiner.pairs(high[known], low[known])
        total, lost = double_double.add(high[rest], -parts[0])
        high[rest], low[rest] = double_double.add(total, lost + low[rest] - parts[1])
        self._substitute(high, low, middle, stop)
