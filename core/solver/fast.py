"""Least squares in plain doubles, for the problems on which they keep 12 digits.

A Gram matrix loses digits as the square of the data's condition. Where that is too many, the next
pass sees each column less its fit on the earlier ones, which leaves little to cancel. Long data
need only one pass all the same, because their first is over a sample of the rows.

A gain is how far a rounding error is magnified. The limits come from trials against exact sums.
"""

import math
from typing import NamedTuple

import numpy as np
import scipy

from sheetfit.core import double_double
from sheetfit.core.arrays import Floats, Mask
from sheetfit.core.solver.elimination import Elimination, cholesky
from sheetfit.core.solver.gram import centres, shifted_gram
from sheetfit.core.solver.problem import BLUR, Problem
from sheetfit.core.solver.solution import Solution

_MOST_PASSES = 3
_SAMPLE = 1024  # rows, at the least
SUSPECT = 1e-10  # a pivot below this share of its column is too blurred to divide by
_NOISE = 1e-26  # and so is one below this share of the terms that cancelled to make that column
_TRACE = 2e-15  # rounding seldom leaves a larger share of a redundant column
_UNEVEN = 1e3  # roots of weights so far apart may hide what tells two columns apart
_SMALLEST, _LARGEST = 1e-100, 1e100  # sums of squares whose ratios neither underflow nor overflow

_GRAM_GAIN = 150.0  # from the Gram matrix to the variances
_SLOPE_GAIN = 350.0  # from the Gram matrix to the coefficients
_DATA_GAIN = 500.0  # from one row to anything
_REPEAT_GAIN = 15_000.0  # from all rows to the coefficients, should they all round alike
_LEAST_SPREAD = (2 * BLUR * _DATA_GAIN) ** 2  # a column's variance, over its mean squared


class Start(NamedTuple):
    """How far doubles got, for a solver with more digits to go on from."""

    weights: Floats  # of the columns as they stand
    centre: float  # of y
    left: Floats  # at most, of each column's sum of squares
    kept: Mask

    @classmethod
    def of(cls, shift: Floats, weights: Floats, gram: Floats, found: Elimination) -> "Start":
        weights = weights.copy()
        weights[0] -= shift.dot(weights)
        return cls(weights, shift[-1], leftovers(gram, found), found.kept)


def solve_in_doubles(problem: Problem) -> Solution | Start:
    """No solution where the digits, or the verdict on a redundant column, would be in doubt."""
    n, width = len(problem.y), problem.width
    sample = problem
    if n >= 2 * _SAMPLE and (step := min(32, n // max(_SAMPLE, 16 * width))) > 1:
        sample = problem.thinned(step)
    shift = centres(sample)
    gram = shifted_gram(sample, shift)
    sizes = gram.diagonal()
    found = cholesky(gram, sizes * SUSPECT, n)
    if (
        problem.whitening
        and problem.whitening.correlated
        and _whitening_cancels(problem, shift, found)
    ):
        return Start.of(shift, found.weights, gram, found)
    plain = sample is problem and found.rank == width and not problem.products
    if plain and _gram_is_enough(gram, found, n) and _in_range(sizes, shift):
        return Solution(problem, shift, _coefficients(problem, shift, found), found)
    change = weights = found.weights
    first = 0
    if sample is not problem and found.rank == width and _gram_gain(gram, found) < _GRAM_GAIN / 2:
        change, first = np.identity(width), width - 1
        change[:, -1] = weights[:, -1]
    # A column that is passed over, yet seems not to be redundant, is mostly hopeless. A small
    # sample shows that far sooner than all rows.
    rehearse = n >= 8 * len(sample.y) and (found.pivots > sizes * _TRACE)[~found.kept].any()
    for rows in [sample] * bool(rehearse) + [problem] * _MOST_PASSES:
        squares = weights * weights
        hopeless = sizes.dot(squares) > (10 * _DATA_GAIN) ** 2 * found.pivots
        if not found.kept[-1] or any((hopeless & found.kept).tolist()):
            break
        gram = shifted_gram(rows, shift, change[:, first:])
        floors = gram.diagonal() * SUSPECT
        if found.rank < width:
            floors = np.maximum(floors, (sizes + sizes[0] * shift**2) @ squares * _NOISE)
        before, found = found, cholesky(gram, floors, n)
        weights = change.dot(found.weights)
        if found.rank < width and (found.kept < before.kept).any():
            break
        if rows is problem and _gram_is_enough(gram, found, n):
            if solution := _after_change(problem, shift, change, gram, found, weights):
                return solution
            break
        change, first = weights, 0
    return Start.of(shift, weights, gram, found)


def leftovers(gram: Floats, found: Elimination) -> Floats:
    """The pivots; for a column that was passed over, with all that rounding may have hidden."""
    hidden = gram.diagonal() @ found.weights**2 * 1e-14
    return np.where(found.kept, found.pivots, np.abs(found.pivots) + hidden)


def _whitening_cancels(problem: Problem, shift: Floats, found: Elimination) -> bool:
    """As on smooth columns, whose differences are small beside the rounding of their values."""
    columns = problem.whole()
    columns -= shift[:, None]
    sizes = np.vecdot(columns, columns) * (problem.noise() / len(problem.y))
    sizes[0] *= not problem.constant
    return bool((sizes @ found.weights**2 > _DATA_GAIN**2 * found.pivots)[found.kept].any())


def _gram_gain(gram: Floats, found: Elimination) -> float:
    """How far the worst variance moves, relatively, when each entry of `gram` does by one part."""
    weights, kept = found.weights[:-1, :-1], found.kept[:-1]
    inverse = (weights / np.where(kept, found.pivots[:-1], np.inf)) @ weights.T
    gains = gram.diagonal()[:-1] @ inverse**2 / inverse.diagonal()
    return float(gains.max(where=kept, initial=1))


def _gram_is_enough(gram: Floats, found: Elimination, n: int) -> bool:
    weights = found.weights
    *x_gains, y_gain = (gram.diagonal().dot(weights * weights) / found.pivots).tolist()
    most = min(_GRAM_GAIN, _SLOPE_GAIN**2 / (n * max(y_gain - 1, 1 / n)))
    # The sum bounds the gain from above, and costs next to nothing.
    return y_gain <= _GRAM_GAIN and (
        (found.rank == len(gram) and sum(x_gains) <= most) or _gram_gain(gram, found) <= most
    )


def _in_range(sizes: Floats, shift: Floats) -> bool:
    """No sum of squares is extreme, and no column's spread is down among its last digits."""
    # Columns are shifted only if the first is the constant, whose size is the rows' total weight.
    least = sizes.item(0) * _LEAST_SPREAD
    for size, centre in zip(sizes.tolist(), shift.tolist()):  # noqa: B905
        if not _SMALLEST + least * centre * centre < size < _LARGEST:
            return False
    return True


def _coefficients(problem: Problem, shift: Floats, found: Elimination) -> Floats:
    of_y = found.weights[:, -1]
    coefficients: Floats = 0.0 - of_y[:-1]
    if problem.constant:
        coefficients[0] += shift.dot(of_y)
    return coefficients


def _after_change(
    problem: Problem,
    shift: Floats,
    change: Floats,
    gram: Floats,
    found: Elimination,
    weights: Floats,
) -> Solution | None:
    """The solution for the columns themselves, if the change has not cost them too many digits."""
    n, constant, (_, _, pivots, kept, rank) = len(problem.y), problem.constant, found
    whole = Elimination(weights, scipy.linalg.lapack.dtrtri(weights, 0, 1)[0], pivots, kept, rank)
    sizes = pivots.dot(whole.loadings**2)
    offsets = sizes[0] * shift**2
    if not _in_range(sizes[kept], shift[kept]):
        return None
    if rank < len(gram):
        left = pivots + gram.diagonal() * SUSPECT
        if not _surely_redundant(problem, sizes + offsets, left, whole):
            return None
    if problem.products:  # they were rounded before they were centred
        sizes[constant:-1] += problem.products.rounded * offsets[constant:-1]
    gains = sizes.dot(weights**2) / pivots
    if not gains[kept].max() <= _DATA_GAIN**2:
        return None
    coefficients = _coefficients(problem, shift, whole)
    if constant:
        # The slopes are in two parts; rounded to one double, they would blur the intercept.
        correction = change[:-1, :-1].dot(found.weights[:-1, -1])
        rest = float(shift[:-1].dot(correction) - correction[0])
        coefficients[0] = double_double.dot(shift, change[:, -1], rest, -change[0, -1])
    solution = Solution(problem, shift, coefficients, whole)
    least_t = math.sqrt(gains[-1] * n) / _REPEAT_GAIN
    if least_t > 1 and (np.abs(coefficients) < least_t * solution.std_errors).any():
        return None
    return solution


def _surely_redundant(
    problem: Problem, raw_sizes: Floats, left: Floats, found: Elimination
) -> bool:
    constant, dropped, whitening = problem.constant, ~found.kept, problem.whitening
    if whitening and whitening.diagonal.max() > _UNEVEN * whitening.diagonal.min():
        return False
    blurs = (BLUR / 10) ** 2 * (raw_sizes[constant:] @ found.weights[constant:] ** 2)
    underflowed = (dropped & (raw_sizes < _SMALLEST))[constant:-1]
    return bool(
        (left <= blurs)[dropped].all()
        and not problem.x[:, underflowed].any()
        and not (problem.products and (problem.products.rounded & dropped[constant:-1]).any())
    )
