"""Least squares with nothing lost: an exact Gram matrix, eliminated in long decimals."""

from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np

from sheetfit.core.arrays import Floats, Integers
from sheetfit.core.errors import SheetfitError
from sheetfit.core.solver.blur import PRODUCT_BLUR, Blur
from sheetfit.core.solver.elimination import (
    Elimination,
    Matrix,
    eliminate,
    many_digits,
    to_decimals,
)
from sheetfit.core.solver.exact_gram import WideGram, exact_gram
from sheetfit.core.solver.problem import Problem, Products
from sheetfit.core.solver.sliced import MOST_CUTS, bits_of_a_cut
from sheetfit.core.solver.solution import Solution
from sheetfit.core.solver.whitening import whiten_exactly

_BLOCK_CELLS = 200_000
MOST_WORK = 1_000**3  # columns × rank²: a minute or two
_PRODUCT_BLUR = Decimal.from_float(PRODUCT_BLUR)
_NO_DOUBT = Decimal("1e-20")  # no blur is as large a share of a sum of squares
_NOTHING = Decimal("1e-36")  # a smaller share of y is the elimination's own rounding


def solve_exactly(problem: Problem) -> Solution:
    # Twice the digits of the data and 25 to spare; products have twice as many.
    with many_digits(95 if problem.products else 57):
        gram, sizes, largest = _gram(problem)
        found = eliminate(gram, _Judge(problem, sizes, largest).is_redundant)
        return _solution(problem, found, sizes, _NOTHING)


class _Judge:
    """Asks the blur, in doubles, about one column after another."""

    def __init__(self, problem: Problem, sizes: Matrix, largest: Floats) -> None:
        self._problem, self._sizes, self._largest = problem, sizes, largest
        self._units = to_decimals(largest)
        self._redundant: list[Floats] = []  # the weights of each, and then what is left of it

    @cached_property
    def _blur(self) -> Blur:
        return Blur(self._problem, self._largest, (self._sizes / self._units**2).astype(float))

    def is_redundant(self, columns: Integers, weights: Matrix, pivot: Decimal) -> bool:
        size, unit = weights * weights @ self._sizes[columns], self._units[columns[-1]]
        if pivot > _NO_DOUBT * size:
            return False
        entry = np.zeros(len(self._units) + 1)
        entry[columns], entry[-1] = weights * self._units[columns] / unit, abs(pivot) / unit**2
        if pivot > _PRODUCT_BLUR**2 * size:
            entries = np.column_stack([*self._redundant, entry])
            if entry[-1] > self._blur.of(entries[:-1], entries[-1])[-1]:
                return False
        self._redundant.append(entry)
        return True


def whiten_and_solve(problem: Problem, plain: Solution) -> Solution:
    """The `plain` solution, which is not whitened, says what is redundant."""
    with many_digits(95):
        gram, sizes, _ = _gram(_whitened(problem))

        def is_redundant(columns: Integers, weights: Matrix, pivot: Decimal) -> bool:
            blur = _PRODUCT_BLUR**2 * (weights * weights @ sizes[columns])
            return not plain.elimination.kept[columns[-1]] or bool(pivot <= blur)

        return _solution(problem, eliminate(gram, is_redundant), sizes, _PRODUCT_BLUR)


def _whitened(problem: Problem) -> Problem:
    """The constant becomes a column like any other, and every column has remainders, y too."""
    high, whitening = problem.whole(), problem.whitening
    assert whitening
    low = np.zeros_like(high)
    if problem.products:
        low[problem.constant : -1] = problem.products.remainders().T
    step = max(_BLOCK_CELLS // len(problem.y), 1)
    for start in range(0, len(high), step):
        part = slice(start, start + step)
        high[part], low[part] = whiten_exactly(whitening, high[part], low[part])
    no_powers = np.zeros((0, len(high) - 1), np.intp)
    return Problem(high[:-1].T, high[-1], False, Products(no_powers, lambda: low.T))


def _gram(problem: Problem) -> tuple[Any, Matrix, Floats]:
    """Also its diagonal, and each column's largest value."""
    n, width = len(problem.y), problem.width
    largest = problem.extents()[0]
    if width * min(n, width) ** 2 > MOST_WORK:
        raise SheetfitError(
            f"With {width - 1:,} coefficients, this fit is too extreme to solve in fair time; "
            "use fewer than 1,000, or rescale its variables and centre their powers."
        )
    gram = WideGram(problem) if width > 8 * n else exact_gram(problem, largest)
    return gram, np.array([gram[j, [j]][0] for j in range(width)]), largest


def _solution(problem: Problem, found: Elimination, sizes: Matrix, nothing: Decimal) -> Solution:
    weights = found.weights[:-1, -1]
    weights[weights * weights * sizes[:-1] < nothing**2 * sizes[-1]] = Decimal(0)
    cuts = np.full(len(sizes), MOST_CUTS)
    if not problem.whitening:
        gains = sizes @ found.weights[:, found.kept] ** 2 / found.pivots[found.kept]
        bits = np.log2(gains.astype(float)) / 2
        cuts[found.kept] = np.minimum(bits // bits_of_a_cut(len(sizes)) + 1, MOST_CUTS)
    return Solution(problem, np.zeros(len(sizes)), 0.0 - weights.astype(float), found, cuts)
