"""The model that users hold. Its methods are one-line doors to the analyses."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from sheetfit.core import (
    anova,
    box_cox,
    coded,
    collinearity,
    diagnostics,
    equation,
    hypotheses,
    influence,
    pairwise,
    prediction,
    resampling,
    selection,
    shrinkage,
)
from sheetfit.core.design.typed_rows import typed_rows
from sheetfit.core.errors import UsageError
from sheetfit.core.fit import Fit
from sheetfit.core.options import Option
from sheetfit.core.results import Result, ResultTable, Statistics, display
from sheetfit.core.table import Remark

_AT = Option("at", "a predictor's value in one new row", many=True)


class Results(dict[str, Result]):
    """Tables by name, which print one under another."""

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.values()))

    def _repr_html_(self) -> str:
        return "".join(each._repr_html_() for each in self.values())


class Model(Fit):
    """A fitted regression. Make one with `sheetfit.fit`."""

    @property
    def formula(self) -> str:
        return str(self.design.formula)

    @property
    def excluded(self) -> tuple[Remark, ...]:
        """Each row that was left out, as (row, cell, reason)."""
        return self.account.excluded

    @cached_property
    def observations(self) -> ResultTable:
        """For each row used: fitted value, residual, leverage and influence."""
        return influence.observations(self)

    def vif(self) -> ResultTable:
        """Variance inflation by term, generalised for categories and polynomials."""
        return collinearity.vif(self)

    def condition_indices(self) -> ResultTable:
        """Belsley's condition indices, with each coefficient's variance proportions."""
        return collinearity.condition_indices(self)

    def standardized(self) -> ResultTable:
        """The coefficients in standard deviations of x and y."""
        return collinearity.standardized(self)

    def design_matrix(self) -> ResultTable:
        """y and the coded columns, row for row with the data."""
        return coded.design_matrix(self)

    def anova(self, type: int = 2) -> ResultTable:
        """Sums of squares by term, of Type 1, 2 or 3."""
        return anova.by_term(self, type)

    def test(self, *hypothesis: str) -> ResultTable:
        """Wald tests of linear hypotheses, such as "Hours = Sleep"."""
        return hypotheses.wald(self, hypothesis)

    def tukey(self, category: str | None = None) -> ResultTable:
        """Tukey's comparisons of each pair of a category's levels."""
        return pairwise.tukey(self, category)

    def predict(self, new_rows: Any = None, weights: Any = None, *, at: Any = None) -> ResultTable:
        """A prediction with its intervals for each new row; by default, for rows with a blank y.

        `at` gives the rows by their values: {"Hours": 7}, or texts such as "Hours=7". `weights` are
        the new rows' own, where no column of theirs gives them.
        """
        if at is not None and new_rows is not None:
            raise UsageError("Give either new_rows or at, not both.")
        if at is not None:
            new_rows = at if isinstance(at, Mapping) else typed_rows(_AT.checked(at), self.design)
        return prediction.predict(self, new_rows, weights=weights)

    def equation(self) -> str:
        """The fitted equation, with digits enough to predict from."""
        return equation.as_text(self)

    def excel_formula(self, cells: Mapping[str, str]) -> str:
        """The equation as a plain Excel formula. `cells` maps each predictor to its cell."""
        return equation.excel_formula(self, cells)

    def excel_formulas(self, cells: Mapping[str, str], at: str) -> dict[str, str]:
        """The same by cell: the whole at `at` and, if too long for one, parts to its right."""
        return equation.excel_formulas(self, cells, at)

    def diagnose(self, all_rows: bool = False) -> Results:
        """The tables of the Diagnostics sheet by name; `all_rows` adds each row's influence."""
        return Results(diagnostics.Findings(self).with_evidence(all_rows))

    def findings(self) -> ResultTable:
        """What a reader should know about this fit, in plain words, the most serious first."""
        return diagnostics.findings(self)

    def interpretation(self) -> ResultTable:
        """A sentence on each coefficient."""
        return diagnostics.interpretation(self)

    def diagnostics(self) -> ResultTable:
        """Tests of normality, equal spread, independence and linearity."""
        return diagnostics.tests(self)

    def unusual_rows(self) -> ResultTable:
        """The outliers, and the rows with most leverage or influence."""
        return diagnostics.unusual_rows(self)

    def dfbetas(self) -> ResultTable:
        """How far each row moves each coefficient, in standard errors."""
        return diagnostics.dfbetas(self)

    def sensitivity(self) -> ResultTable:
        """Each coefficient as fitted, with HC3 errors, and without the most influential rows."""
        return diagnostics.sensitivity(self)

    def box_cox(self) -> Statistics:
        """The power of y that fits best, with its interval."""
        return box_cox.box_cox(self)

    # These have many options, so they bring their own signatures and docstrings.
    bootstrap = resampling.bootstrap
    permutation_test = resampling.permutation_test
    sampling = resampling.sampling
    best_subsets = selection.best_subsets
    stepwise = selection.stepwise
    cross_validate = selection.cross_validate
    ridge = shrinkage.ridge
    lasso = shrinkage.lasso
    elastic_net = shrinkage.elastic_net
    pcr = shrinkage.pcr

    def __repr__(self) -> str:
        parts = display(self.formula), self.statistics.grid(), repr(self.coefficients)
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        return self.statistics._repr_html_() + self.coefficients._repr_html_()
