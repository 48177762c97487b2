"""The model that users hold. Its methods are doors to the analyses."""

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
from sheetfit.core.design.typed_rows import rows_asked
from sheetfit.core.fit import Fit
from sheetfit.core.results import Result, ResultTable, display
from sheetfit.core.table import Remark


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
        return tuple(self.account.excluded)

    @cached_property
    def observations(self) -> ResultTable:
        """For each row used: fitted value, residual, leverage and influence."""
        return influence.observations(self)

    def test(self, *hypothesis: str) -> ResultTable:
        """Wald tests of linear hypotheses, such as "Hours = Sleep"."""
        return hypotheses.wald(self, hypothesis)

    def predict(self, new_rows: Any = None, weights: Any = None, *, at: Any = None) -> ResultTable:
        """A prediction with its intervals for each new row; by default, for rows with a blank y.

        `at` gives the rows by their values: {"Hours": 7}, or texts such as "Hours=7". `weights` are
        the new rows' own, where no column of theirs gives them.
        """
        return prediction.predict(self, rows_asked(self.design, new_rows, at), weights=weights)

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

    # These bring their own signatures and docstrings.
    vif = collinearity.vif
    condition_indices = collinearity.condition_indices
    standardized = collinearity.standardized
    design_matrix = coded.design_matrix
    anova = anova.by_term
    tukey = pairwise.tukey
    excel_formula = equation.excel_formula
    excel_formulas = equation.excel_formulas
    equation = equation.as_text
    box_cox = box_cox.box_cox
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
