"""Sums, means and sums of squares of groups, with the digits that comparing their means needs."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from sheetfit.core.arrays import Floats
from sheetfit.core.double_double import add

_PIECE = 32_768  # values that stay in the cache between passes
_LONG = 2048  # a group that is worth a pass of its own


class Spread(NamedTuple):
    """Of one group, or arrays for many. `sum + rest` and `mean + drift` have twice the digits."""

    n: Any
    sum: Any
    rest: Any
    mean: Any
    drift: Any
    ss: Any

    @property
    def variance(self) -> Any:
        return self.ss / np.where(self.n > 1, self.n - 1, np.nan)

    def offsets(self) -> Floats:
        """The means, less the first of them."""
        return np.asarray((self.mean - self.mean[0]) + self.drift)

    def between(self) -> Any:
        """The sum of squares between the groups along the first axis."""
        offsets = self.offsets()
        offsets -= (self.n * offsets).sum(axis=0) / self.n.sum(axis=0)
        return (self.n * offsets * offsets).sum(axis=0)

    def pooled(self) -> "Spread":
        """Of the groups along the first axis, taken as one."""
        n, terms = self.n.sum(axis=0), np.concatenate([self.sum, self.rest])
        return Spread(n, *_sum_and_mean(terms, n), self.ss.sum(axis=0) + self.between())

    def arranged(self, arrange: Callable[[Any], Any]) -> "Spread":
        return Spread(*map(arrange, self))


def spread(values: Floats) -> Spread:
    """Of a vector, or of each column of a matrix."""
    n = len(values)
    if values.size > _PIECE:
        return _piecewise(values)
    sums, rest, mean, drift = _sum_and_mean(values, n)
    squares = values - mean
    squares *= squares
    # The mean is the nearest double to the true one, so at most half of the sum cancels here.
    ss = squares.sum(axis=0) - n * drift * drift
    return Spread(np.full(sums.shape, n), sums, rest, mean, drift, ss)


def spreads(groups: Sequence[Floats]) -> Spread:
    if len(sizes := set(map(len, groups))) == 1 and sizes.pop() < _LONG:
        return spread(np.array(groups).T)
    return Spread(*map(np.array, zip(*map(spread, groups), strict=True)))


def _piecewise(values: Floats) -> Spread:
    n = len(values)
    if values.ndim == 1:
        return spreads([values[i : i + _PIECE] for i in range(0, n, _PIECE)]).pooled()
    if n >= _LONG:
        return spreads(list(values.T))
    step = _PIECE // n
    parts = (spread(values[:, i : i + step]) for i in range(0, values.shape[1], step))
    return Spread(*map(np.concatenate, zip(*parts, strict=True)))


def _sum_and_mean(terms: Floats, n: Any) -> tuple[Any, Any, Any, Any]:
    """Each with what rounding took from it. Cut to the anchor's last bit, terms add up exactly."""
    anchor = 4 * np.sqrt(len(terms) * np.vecdot(terms.T, terms.T))
    part = terms + anchor
    part -= anchor
    high = np.einsum("i...->...", part)  # quicker than sum, and these are exact in any order
    low = np.einsum("i...->...", np.subtract(terms, part, out=part))
    coarse = (high / n + anchor) - anchor
    return *add(high, low), *add(coarse, ((high - n * coarse) + low) / n)
