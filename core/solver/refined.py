"""Least squares on many ill-conditioned columns, with all the cubic work left to BLAS.

Each pass sees the columns less their fit on the earlier ones, as a second pass in doubles does. But
here the weights are double-doubles, and are applied with as many digits as will cancel. Once the
columns come out nearly orthogonal, their Gram matrix in plain doubles has nothing left to lose.
"""

import numpy as np

from sheetfit.core.arrays import Floats, Integers, Mask
from sheetfit.core.solver.blur import Blur
from sheetfit.core.solver.elimination import Elimination, cholesky, to_decimals
from sheetfit.core.solver.fast import SUSPECT, Start, leftovers
from sheetfit.core.solver.gram import centres
from sheetfit.core.solver.pairs import Inverse, Pairs, pairs
from sheetfit.core.solver.problem import BLUR, Problem
from sheetfit.core.solver.sliced import MOST_CUTS, Combiner, bits_of_a_cut
from sheetfit.core.solver.solution import Solution
from sheetfit.core.solver.whitening import Whitening, whiten_exactly

_FEW = 16  # columns or rows, up to which Decimals are quicker
_FEW_WHITENED = 4_000  # or numbers, if each must first be whitened in double-double
_MOST_UNKNOWN = 8  # columns of unknown size that are given all digits, to spare a rough pass
_SAMPLE = 6  # rows for each column, in a rough first pass
_MOST_PASSES = 16
_BLOCK_CELLS, _FEWEST_ROWS = 20_000, 384
_RANGE = 1e60  # of values whose squares and weights stay far inside doubles
_ROUNDING = 2.0**-53
_MOST_CANCELLED = 100.0  # of a sum of squares, by whitening in doubles
_MOST_GAIN = 4.0  # of columns that are nearly orthogonal

# What rounding may take, as a share of a sum of squares:
_FINE = 5e-14**2  # of a kept column
_ALIKE = 1.5e-12**2  # of y, times the number of rows, should they all round alike
_ROUGH = 1e-8  # of any column, in a pass that will not be the last
_SLIGHT = 1e-4  # of the floor below which a column is redundant
_PERFECT = 1e-26  # of that of y, whose coefficients then have no standard errors to hide in
_NOTHING = 1e-27**2  # of y, so that a coefficient of a perfect fit which does less is 0


def suits(problem: Problem) -> bool:
    """Where columns far outnumber rows, Decimals need no whole Gram matrix."""
    n, width = len(problem.y), problem.width
    if min(n, width) <= _FEW:
        return n > _FEW and bool(problem.whitening) and n * width > _FEW_WHITENED
    return width <= max(8 * n, 2000)


def resume(problem: Problem, plain: Solution) -> Start:
    """What makes the plain columns orthogonal mostly leaves the whitened ones nearly so."""
    weights, _, pivots, kept, _ = plain.elimination
    left = np.abs(pivots.astype(float)) * (problem.noise() / len(problem.y))
    return Start(pairs(weights, ...)[0], centres(problem)[-1], left, kept)


def refine(problem: Problem, start: Start, plain: Solution | None) -> Solution | None:
    """None if the passes do not settle.

    Given whitening, `plain` says what is redundant. Weights can do without, if all is kept.
    """
    n, width = len(problem.y), problem.width
    largest, sizes = problem.extents()
    if not ((largest > 1 / _RANGE) & (largest < _RANGE)).all():
        return None
    rows = _Rows(problem, largest, sizes, plain)
    high, low, left, kept = start.weights.copy(), np.zeros((width, width)), start.left, start.kept
    errors, floors = np.zeros(width), rows.floors(high, left)
    for attempt in range(_MOST_PASSES):
        unknown = ~kept & ~rows.redundant & (left > np.maximum(floors, errors / _SLIGHT))
        rough = unknown.sum() > _MOST_UNKNOWN
        cuts, errors = rows.cuts(high, left * _ROUGH if rough else rows.allowed(left, floors, kept))
        stride = max(n // (_SAMPLE * width), 1) if rough and not attempt else 1
        gram, overlaps = rows.gram(Combiner(high, low, largest, cuts), start.centre, stride)
        least = np.maximum(np.maximum(floors, errors / _SLIGHT), gram.diagonal() * SUSPECT)
        step = cholesky(gram, np.where(rows.redundant, np.inf, least), n)

        kept, left, finest = step.kept, leftovers(gram, step), cuts == MOST_CUTS
        # The step may bring in the far larger weights of a column that was passed over before.
        cuts = rows.cuts(np.abs(high) @ np.abs(step.weights), rows.allowed(left, floors, kept))[0]
        high, low = _followed(high, low, step, largest, cuts)
        floors, terms = rows.floors(high, left), gram.diagonal() @ step.weights**2
        precise = (errors <= 4 * rows.allowed(left, floors, kept)) | (~kept & finest)
        independent = (left > floors) & (terms <= _MOST_GAIN * left)
        matched = rows.redundant | (np.cumsum(kept) == n) | (left + errors <= floors)
        matched &= terms * _ROUGH <= np.maximum(floors, left)
        if step.rank < width and (stale := np.triu(high, 1)[~kept].any(axis=0)).any():
            # These lean on a column that has turned out to be redundant, so they start afresh.
            high[:, stale], low[:, stale] = np.identity(width)[:, stale], 0
            left[stale], kept = np.inf, kept & ~stale
            floors = rows.floors(high, left)
        elif stride == 1 and (precise & np.where(kept, independent, matched)).all():
            overlaps = overlaps @ step.weights
            overlaps[0] += start.centre * step.pivots[0]
            # What is left of a redundant column also tells how far its weights can be trusted.
            doubts = np.abs(step.pivots) + 25 * errors + terms * _FINE
            step = step._replace(pivots=np.where(kept, step.pivots, doubts))
            return _solution(problem, Pairs(high, low), step, overlaps, largest, cuts)
    return None


class _Rows:
    """The data, as combinations of the columns see them. Sums of squares are whitened."""

    def __init__(
        self, problem: Problem, largest: Floats, sizes: Floats, plain: Solution | None
    ) -> None:
        _, y, _, products, _ = self._problem = problem
        self._remainders = products.remainders() if products else None
        self._largest = largest * (sizes > 0)
        self._blur = Blur(problem, largest, sizes / largest**2)
        self._unit = problem.noise()
        self._shrinks = 4.0 ** (-bits_of_a_cut(len(sizes)) * np.arange(MOST_CUTS + 1)[:, None])
        self._shares = np.full(len(sizes), self._unit / len(y))
        self.redundant = np.zeros(len(sizes), bool)  # as far as that is known beforehand
        if plain:  # weights may leave next to nothing of a column, and it is no more redundant
            self.redundant = ~plain.elimination.kept
            self._shares[~self.redundant] *= BLUR**2
        elif problem.whitening:  # then only what the largest weight could not have blurred is kept
            self._shares[:] = problem.whitening.diagonal.max() ** 2 * 100 * len(sizes)

    def floors(self, weights: Floats, left: Floats) -> Floats:
        """A combination with no more than this left of it is redundant."""
        blurs = self._blur.of(weights * self._largest[:, None], left / self._shares)
        return np.asarray(blurs * self._shares)

    def allowed(self, left: Floats, floors: Floats, kept: Mask) -> Floats:
        """The sum of squares of each combination's errors, in the last pass."""
        # Among powers, ANOVA may find a redundant column all but matched by the others too.
        share, n = _PERFECT if self._problem.products else _SLIGHT, len(self._problem.y)
        allowed = np.where(kept, left * _FINE, floors * share)
        allowed[-1] = left[-1] * min(_FINE, _ALIKE / n) if kept[-1] else floors[-1] * _PERFECT
        return allowed

    def cuts(self, weights: Floats, allowed: Floats) -> tuple[Integers, Floats]:
        """How many each combination needs, and the sum of squares of the errors that they leave."""
        squares = (weights * self._largest[:, None]) ** 2 * (self._unit * _ROUNDING**2)
        places = np.arange(len(squares))
        errors = self._shrinks * (squares.max(axis=0) * (places + 1))  # each as large as any
        errors[0] = squares.sum(axis=0)
        cuts = (errors[:-1] > allowed).sum(axis=0)
        return cuts, errors[cuts, places]

    def gram(self, combiner: Combiner, centre: float, stride: int) -> tuple[Floats, Floats]:
        """Of the combinations; and their products with y less its `centre`."""
        problem, remainders = self._problem.thinned(stride), self._remainders
        whitening = problem.whitening
        if whitening and whitening.correlated:
            columns = self._decorrelated(combiner, whitening)
            return columns @ columns.T, columns @ whitening.apply(problem.y - centre)
        remainders = None if remainders is None else remainders[::stride]
        gram, overlaps = np.zeros((problem.width,) * 2), np.zeros(problem.width)
        for part, block in problem.blocks(max(_BLOCK_CELLS // problem.width, _FEWEST_ROWS)):
            columns = combiner.rounded(block, problem.lost(remainders, part))
            y = block[-1] - centre
            if whitening:
                columns *= whitening.diagonal[part]
                y *= whitening.diagonal[part]
            gram += columns @ columns.T
            overlaps += columns @ y
        return gram * stride, overlaps

    def _decorrelated(self, combiner: Combiner, whitening: Whitening) -> Floats:
        """In double-double for the combinations so smooth that further digits cancel."""
        problem, remainders = self._problem, self._remainders
        columns = combiner.of(problem, remainders)
        noise = np.vecdot(columns, columns) * (self._unit / len(problem.y))
        columns = whitening.apply(columns)
        if (smooth := noise > _MOST_CANCELLED * np.vecdot(columns, columns)).any():
            high, low = combiner.pairs(problem.whole(), problem.lost(remainders, slice(None)))
            columns[smooth] = whiten_exactly(whitening, high[smooth], low[smooth])[0]
        return columns


def _followed(
    high: Floats, low: Floats, step: Elimination, largest: Floats, cuts: Integers
) -> tuple[Floats, Floats]:
    """The weights, times those of a further step."""
    scales = np.ldexp(1.0, np.frexp(largest)[1])
    terms = np.ascontiguousarray(high.T) * scales
    cuts = cuts.copy()
    cuts[-1] += 1  # an error in the weights of y moves all its rows alike
    alike = int(cuts.max()) if len(cuts) <= _FEW else cuts  # which takes fewer calls
    combiner = Combiner(step.weights, None, np.abs(terms).max(axis=1), alike)
    high, low = combiner.pairs(terms, np.ascontiguousarray(low.T) * scales if low.any() else None)
    return (high / scales).T, (low / scales).T


def _solution(
    problem: Problem,
    weights: Pairs,
    step: Elimination,
    overlaps: Floats,
    largest: Floats,
    cuts: Integers,
) -> Solution:
    kept, high = step.kept[:-1], weights.parts[0]
    coefficients = 0.0 - high[:-1, -1]
    if not step.kept[-1]:
        spreads = high[:-1, :-1][:, kept] ** 2 @ (1 / step.pivots[:-1][kept])
        coefficients[coefficients**2 < _NOTHING * problem.noise() * largest[-1] ** 2 * spreads] = 0
    loadings = Inverse(weights, np.sqrt(step.pivots))
    found = Elimination(weights, loadings, to_decimals(step.pivots), step.kept, step.rank)
    solution = Solution(problem, np.zeros(problem.width), coefficients, found, cuts)
    # The passes have these, which spares inverting the weights.
    solution.y_loadings = to_decimals(
        np.append(np.where(kept, overlaps[:-1] / step.pivots[:-1], 0), 1)
    )
    return solution
