"""Sums of squares and products about the means, whatever the offset or scale of the data."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sheetfit.core.arrays import Floats, Integers

_BLOCK_ROWS = 8192  # longer sums would lose a digit
_FEW_ROWS, _FEW_COLUMNS = 512, 5
_SAMPLE_ROWS = 64
_ONES = np.ones(_BLOCK_ROWS)
# Sums of squares between these lost nothing to underflow, and can be multiplied together.
_SMALL, _LARGE = 1e-140, 1e140


class Moments(NamedTuple):
    """`scaled` holds the centred sums of products of the columns, each over 2 ** its exponent."""

    n: int
    scaled: Floats
    exponents: Integers | None = None

    @property
    def constant(self) -> list[int]:
        """The columns that never vary."""
        return [i for i, squares in enumerate(self.scaled.diagonal().tolist()) if squares == 0]

    def products(self, divisor: float = 1) -> Floats:
        """Centred sums of squares and products; over n or n - 1 they are the covariances."""
        if self.exponents is None:
            return self.scaled / divisor
        with np.errstate(over="ignore"):
            exponents = self.exponents[:, None] + self.exponents
            return np.asarray(np.ldexp(self.scaled / divisor, exponents))

    @np.errstate(invalid="ignore")
    def correlations(self) -> Floats:
        """Pearson's r of each pair of columns, NaN where either is constant."""
        squares = self.scaled.diagonal()
        r: Floats = self.scaled / np.sqrt(squares[:, None] * squares)
        return np.minimum(np.maximum(r, -1.0), 1.0)


@np.errstate(all="ignore")
def moments(columns: Sequence[Floats]) -> Moments | None:
    """The moments of equally long columns; None if they are empty or a value is not finite."""
    n = len(columns[0])
    if n == 0:
        return None
    products = _centred(columns)
    squares = products.diagonal().tolist()
    if min(squares) > _SMALL and sum(squares) < _LARGE:  # a NaN would show in the sum
        return Moments(n, products)
    largest = np.array([max(column.max(), -column.min()) for column in columns])
    if not np.isfinite(largest).all():
        return None
    exponents = np.frexp(largest)[1]
    return Moments(n, _centred(list(map(np.ldexp, columns, -exponents))), exponents)


def _centred(columns: Sequence[Floats]) -> Floats:
    """Sum about a guess at the means, and once more if the guess proves poor."""
    n = len(columns[0])
    whole, step = n < _FEW_ROWS or n * len(columns) <= _BLOCK_ROWS, 1 + n // _SAMPLE_ROWS
    sample = np.array(columns if whole else [column[::step] for column in columns])
    ones = _ONES[: sample.shape[1]]
    means = sample.dot(ones) / len(ones)
    for _ in range(2):
        if whole:
            deviations = sample - means[:, None]
            sums, products = deviations.dot(ones), _products(deviations, len(columns))
        else:
            sums, products = _sums_about(means, columns)
        excess = sums[:, None] * sums / n
        products -= excess
        if True not in (excess > products).diagonal().tolist():
            break
        means += sums / n
    return np.asarray(products)


def _sums_about(centres: Floats, columns: Sequence[Floats]) -> tuple[Floats, Floats]:
    """The sums and products of the deviations from `centres`, a cache-sized block at a time."""
    n, k = len(columns[0]), len(columns)
    # A row of ones gives the sums. More of them fill up to a multiple of 4, which BLAS prefers.
    buffer = np.empty((k + 1 if k <= _FEW_COLUMNS else k + 4 - k % 4, min(n, _BLOCK_ROWS)))
    buffer[k:] = 1
    lines = list(zip(columns, centres.tolist(), buffer, strict=False))
    total: Any = 0.0
    for start in range(0, n, _BLOCK_ROWS):
        for column, centre, line in lines:
            np.subtract(column[start : start + _BLOCK_ROWS], centre, line[: n - start])
        total += _products(buffer[:, : n - start], k)
    return total[:k, k], total[:k, :k]


def _products(block: Floats, k: int) -> Any:
    """Of the first k rows with all. For a few, dot products are the quicker and the more exact."""
    return np.vecdot(block[:k, None], block) if k <= _FEW_COLUMNS else block @ block.T
