"""Complete arrays of numbers, which can be fitted and tested without being read as a table."""

from dataclasses import replace
from typing import NamedTuple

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


class PlainArrays(NamedTuple):
    """Stands in for their design, under the same names, wherever the numbers alone will do."""

    y: Floats
    x: Floats
    constant: bool
    copied: bool  # or else they are the caller's, who may change them
    response: str = "Y"
    products: None = None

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
        own = self._replace(y=self.y.copy(), x=self.x.copy("K"), copied=True)
        own._check_unchanged(solution)
        return own

    def design(self, solution: Solution, structure: Structure) -> Design:
        if not self.copied:
            self._check_unchanged(solution)
        table = table_of(self.y, self.x, ReadingRules(keep_totals=True))  # every row was fitted
        return replace(build_design(self.formula, table), structure=structure)

    @np.errstate(all="ignore")
    def _check_unchanged(self, solution: Solution) -> None:
        """Any mixture of Q's columns and the residuals has a known length (Freivalds' check)."""
        mixture = np.sin(np.arange(1, len(solution.coefficients) + 1)) * solution.df_residual**0.5
        weights = solution.sigma * solution.coefficient_map() @ mixture - solution.coefficients
        mixed = self.x @ weights[self.constant :] + self.y + weights[0] * self.constant
        length = np.linalg.norm(solution.whiten(mixed)) / solution.sigma
        if abs(length / np.sqrt(mixture @ mixture + solution.df_residual) - 1) < _ROUNDING:
            return
        # Ill-conditioned columns round by more than that, so only the solver can tell.
        again = solve(self.x, self.y, constant=self.constant, whitening=solution.whitening)
        was, now = (np.r_[each.coefficients, each.std_errors] for each in (solution, again))
        if not np.allclose(was, now, rtol=1e-9, atol=0):
            raise SheetfitError("y or x has been changed since the fit; fit again, or fit copies.")
