"""Complete arrays of numbers, which can be fitted and tested without being read as a table."""

from dataclasses import replace

import numpy as np

from sheetfit.core.arrays import Floats, Integers
from sheetfit.core.design import Design, build_design
from sheetfit.core.design.structure import Structure
from sheetfit.core.errors import SheetfitError
from sheetfit.core.formula import Formula
from sheetfit.core.names import unlabelled_predictors
from sheetfit.core.solver import Solution, solve
from sheetfit.core.table import ReadingRules
from sheetfit.core.table.frames import table_of

_ROUNDING = 1e-10
_GLIMPSED = 256  # rows


class PlainArrays:
    """Stands in for their design, under the same names, wherever the numbers alone will do."""

    response, products = "Y", None

    def __init__(self, y: Floats, x: Floats, constant: bool, copied: bool) -> None:
        self.y, self.x, self.constant = y, x, constant
        self.copied = copied  # or else they are the caller's, who may change them
        self._glimpse = None if copied else _glimpse(y)

    @property
    def names(self) -> tuple[str, ...]:
        return unlabelled_predictors(self.x.shape[1])

    @property
    def formula(self) -> Formula:
        return Formula.of_columns(self.response, self.names, self.constant)

    @property
    def rows(self) -> Integers:
        return np.arange(1, len(self.y) + 1)

    def copy(self, solution: Solution) -> "PlainArrays":
        self._check_unchanged(solution)
        return PlainArrays(self.y.copy(), self.x.copy("K"), self.constant, copied=True)

    def design(self, solution: Solution, structure: Structure) -> Design:
        if not self.copied:
            self._check_unchanged(solution)
        table = table_of(self.y, self.x, ReadingRules(keep_totals=True))  # every row was fitted
        return replace(build_design(self.formula, table), structure=structure)

    def _check_unchanged(self, solution: Solution) -> None:
        if _glimpse(self.y) != self._glimpse or not self._still_give(solution):
            raise SheetfitError("y or x has been changed since the fit; fit again, or fit copies.")

    @np.errstate(all="ignore")
    def _still_give(self, solution: Solution) -> bool:
        """Any mixture of Q's columns and the residuals has a known length (Freivalds' check)."""
        df, sigma = solution.df_residual, solution.sigma
        # Arbitrary amounts of each column of Q, about as long as the residuals over sigma.
        amounts = np.sin(np.arange(1, len(solution.coefficients) + 1)) * df**0.5
        weights = sigma * solution.coefficient_map() @ amounts - solution.coefficients
        mixed = self.x @ weights[self.constant :] + self.y + weights[0] * self.constant
        length = np.linalg.norm(solution.whiten(mixed)) / sigma
        if abs(length / np.sqrt(amounts @ amounts + df) - 1) < _ROUNDING:
            return True
        # Ill-conditioned columns round by more than that, so only the solver can tell.
        again = solve(self.x, self.y, constant=self.constant, whitening=solution.whitening)
        was, now = (np.r_[each.coefficients, each.std_errors] for each in (solution, again))
        return np.allclose(was, now, rtol=1e-9, atol=0)


def _glimpse(y: Floats) -> bytes:
    """Rows that were sorted or shuffled give the same solution, but show in a few of y."""
    return y[:: len(y) // _GLIMPSED + 1].tobytes()
