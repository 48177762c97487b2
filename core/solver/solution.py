"""A solved problem, with the factorisation that later statistics draw on."""

import math
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sheetfit.core import double_double
from sheetfit.core.arrays import Floats, Integers, Mask
from sheetfit.core.solver.elimination import Elimination, Matrix, many_digits
from sheetfit.core.solver.pairs import Pairs, pairs
from sheetfit.core.solver.problem import BLUR, Problem, Products, cached_rows
from sheetfit.core.solver.sliced import Combiner

_BAND = 32  # combinations that are formed together, sparing the zeros of a triangle
_LAST_DIGITS = 24  # of steps in which nothing cancels, just before rounding
_Y = slice(-1, None)


class _Weights(NamedTuple):
    high: Floats
    low: Floats | None = None  # if the problem needed more than doubles
    cuts: int = 0


class Solution:
    """Arrays follow the columns: the constant (if any), then x. A redundant column has zeros.

    Statistics are worked out in the elimination's own kind of number, and rounded last.
    """

    def __init__(
        self,
        problem: Problem,
        shift: Floats,  # taken from the columns before they were eliminated
        coefficients: Floats,
        elimination: Elimination,  # of the constant, x and y
        cuts: Integers | None = None,  # that each column's weights need, if they are exact
    ) -> None:
        self.n, self.constant, self.whitening = len(problem.y), problem.constant, problem.whitening
        self.shift, self.coefficients, self.elimination = shift, coefficients, elimination
        self.perfect = not elimination.kept[-1]  # nothing is left of y but the data's rounding
        self.df_residual = self.n - elimination.rank + (not self.perfect)
        self.cuts = cuts

    @cached_property
    def sigma(self) -> float:
        if self.perfect:
            return 0.0
        if not self.elimination.exact:
            return math.sqrt(self._variance())
        with many_digits(_LAST_DIGITS):
            return float(self._variance().sqrt())

    @cached_property
    def std_errors(self) -> Floats:
        weights, _, pivots, kept, rank = found = self.elimination
        if self.perfect:
            return np.zeros(len(self.coefficients))
        used: Any = slice(-1) if rank == len(kept) else np.flatnonzero(kept[:-1])
        if isinstance(weights, Pairs):  # nothing cancels here, and its values are in range
            weights, pivots = weights.parts[0], pivots.astype(float)
        elif found.exact:
            with many_digits(_LAST_DIGITS):
                shares = self._variance() / pivots[used]
                return np.asarray(np.sqrt(weights[:-1, used] ** 2 @ shares + Decimal(0)), float)
        weights = weights[:-1, used]
        squares = weights * weights
        if self.constant:
            intercept = weights[0] - self.shift[:-1].dot(weights)
            squares[0] = intercept * intercept
        errors: Floats = np.sqrt(squares.dot(pivots.item(-1) / self.df_residual / pivots[used]))
        return errors

    @cached_property
    def y_loadings(self) -> Matrix:
        """The last column of the loadings, to the digits of a double at least."""
        return np.asarray(self.elimination.loadings[:, -1])

    @property
    def ss_regression(self) -> float:
        """About zero, not the mean, when there is no constant."""
        return float(self._sums_of_squares()[0])

    @property
    def ss_residual(self) -> float:
        return float(self._sums_of_squares()[1])

    @property
    def r_squared(self) -> float:
        """NaN when y does not vary."""
        explained, residual = self._sums_of_squares()
        with many_digits():
            return float(explained / (explained + residual)) if explained or residual else math.nan

    @property
    def f(self) -> float:
        """NaN when the fit is perfect or has no predictor."""
        explained, residual = self._sums_of_squares()
        if not (residual and self.df_model):
            return math.nan
        with many_digits():
            return float(explained * self.df_residual / (residual * self.df_model))

    @property
    def kept(self) -> Mask:
        return self.elimination.kept[:-1]

    @property
    def df_model(self) -> int:
        return self.n - self.df_residual - self.constant

    def remainders(self, products: Products | None) -> Floats | None:
        """What rounding took from the products, where this solution needed that."""
        return products.remainders() if products and self.elimination.exact else None

    def whiten(self, values: Floats) -> Floats:
        """A value, or a row of values, for each fitted row."""
        return self.whitening.apply(values.T).T if self.whitening else values

    @np.errstate(all="ignore")
    def predict(self, x: Floats, remainders: Floats | None = None) -> Floats:
        if self.elimination.exact:  # the residual of a row whose y is 0
            return 0.0 - self._combine(x, np.zeros(len(x)), remainders, self._weights(_Y))[:, 0]
        first, step, result = int(self.constant), cached_rows(len(self.shift)), np.empty(len(x))
        slopes, centres = self.coefficients[first:], self.shift[first:-1]
        for start in range(0, len(x), step):
            (x[start : start + step] - centres).dot(slopes, result[start : start + step])
        if self.constant:
            result += self.shift.item(-1) - self.elimination.weights.item(0, -1)
        return result

    def locate(self, x: Floats, remainders: Floats | None = None) -> tuple[Floats, Floats]:
        """Both `predict` and `coordinates`; in doubles, from one pass."""
        if self.elimination.exact:  # weights of unlike sizes cannot share their slices
            return self.predict(x, remainders), self.coordinates(x, remainders)
        y, weights = np.full(len(x), self.shift[-1]), self.elimination.weights
        joined = np.concatenate([self._basis(with_y=False).high, weights[:, _Y]], axis=1)
        both = self._combine(x, y, None, _Weights(joined))
        return y - both[:, -1], both[:, :-1]

    def residuals(self, x: Floats, y: Floats, remainders: Floats | None = None) -> Floats:
        """Of the fitted rows, without the cancellation of y - predict(x)."""
        if self.perfect:
            return np.zeros(len(y))
        return self._combine(x, y, remainders, self._weights(_Y))[:, 0]

    def leverage(self, x: Floats, remainders: Floats | None = None) -> Floats:
        """For each row, the variance of its prediction in units of sigma squared."""
        coordinates = self.coordinates(x, remainders)
        return np.asarray(np.einsum("ij,ij->i", coordinates, coordinates))

    def coordinates(self, x: Floats, remainders: Floats | None = None) -> Floats:
        """Of any rows, in the basis that is orthonormal over the whitened fitted rows."""
        return self._combine(x, np.zeros(len(x)), remainders, self._basis(with_y=False))

    def orthonormal(self, x: Floats, remainders: Floats | None, y: Floats | None = None) -> Floats:
        """The Q of the whitened fitted rows. Given y, the residuals' direction comes last."""
        if y is None:
            return self.whiten(self.coordinates(x, remainders))
        return self.whiten(self._combine(x, y, remainders, self._basis(with_y=True)))

    def coefficient_map(self) -> Floats:
        """How the coefficients move with each of y's coordinates."""
        moves = self._basis(with_y=False).high[:-1]
        if self.constant and not self.elimination.exact:
            moves[0] -= self.shift[:-1].dot(moves)
        return moves

    def effects(self) -> Floats:
        """The coordinates of y, less its shift, in units of sigma."""
        pivots = self.elimination.pivots
        with many_digits():
            lengths = np.sqrt(pivots[:-1][self.kept] / pivots[-1] * self.df_residual)
            return np.asarray(self.y_loadings[:-1][self.kept] * lengths, float)

    def _variance(self) -> Any:
        return self.elimination.pivots.item(-1) / self.df_residual

    def _weights(self, columns: Any) -> _Weights:
        weights, index = self.elimination.weights, (slice(None), columns)
        if self.cuts is None:
            return _Weights(weights[index])
        return _Weights(*pairs(weights, index), int(self.cuts[columns].max(initial=0)))

    def _basis(self, *, with_y: bool) -> _Weights:
        """The weights that make the kept columns orthonormal."""
        _, _, pivots, kept, rank = self.elimination
        used: Any = slice(None if with_y else -1)
        if rank < len(kept):
            used = np.flatnonzero(kept[used])
        high, low, cuts = self._weights(used)
        if low is None:
            return _Weights(high / np.sqrt(pivots[used]))
        with many_digits(_LAST_DIGITS):
            scales = (1 / np.sqrt(pivots[used])).astype(float)
        return _Weights(*double_double.multiply(high, low, scales, 0.0), cuts)

    def _sums_of_squares(self) -> tuple[Any, Any]:
        """Explained and residual, in a kind of number that cannot have overflowed."""
        _, _, pivots, kept, _ = self.elimination
        with many_digits():
            parts = (self.y_loadings**2 * pivots)[:-1][kept[:-1]].tolist()
            explained = sum(parts[self.constant :])
            if self.perfect:
                return explained if explained > Decimal(BLUR / 10) ** 2 * sum(parts) else 0, 0
        return explained, pivots.item(-1)

    @np.errstate(all="ignore")
    def _combine(
        self, x: Floats, y: Floats, remainders: Floats | None, weights: _Weights
    ) -> Floats:
        """([1, x, y] - shift) @ weights, which are some columns of an upper triangle."""
        (high, low, cuts), problem = weights, Problem(x, y, self.constant)
        if low is not None:
            sizes = 1 / np.abs(high).max(axis=1, initial=0)
            return Combiner(high, low, sizes, cuts).of(problem, remainders).T
        width, count = high.shape
        result = np.empty((count, len(y)))
        for part, block in problem.blocks(cached_rows(width)):
            block -= self.shift[:, None]
            for start in range(0, count, _BAND):
                band, end = slice(start, start + _BAND), start + _BAND + width - count
                np.matmul(high[:end, band].T, block[:end], out=result[band, part])
        return result.T
