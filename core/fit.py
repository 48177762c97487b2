"""A fitted model: its design, its solution, and the tables that every analysis starts from."""

import math
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from sheetfit.core.account import Account
from sheetfit.core.arrays import Floats, Mask
from sheetfit.core.design import Design
from sheetfit.core.distributions import f_upper_tail, t_critical, t_two_tailed
from sheetfit.core.errors import SheetfitError, UsageError, option
from sheetfit.core.names import listing, unlabelled_predictors
from sheetfit.core.oddities import UNCENTRED, lost_digits, oddities
from sheetfit.core.plain_arrays import PlainArrays
from sheetfit.core.results import ResultTable, Statistics
from sheetfit.core.solver import Solution, solve
from sheetfit.core.solver.basis import Basis
from sheetfit.core.variance import ORDINARY, Method, Variance, estimate
from sheetfit.core.variance.estimation import log_likelihood

INTERCEPT = "Intercept"
_NUMBER = float | int | np.floating | np.integer
UNTESTABLE = (
    "A missing F is one that robust errors cannot give: it tests more coefficients than there are "
    "clusters to go by, or some whose residuals are 0 or cancel within each cluster."
)


def confidence_level(level: float) -> float:
    """A level as a share. 95 is taken for 0.95, as the ToolPak's dialog asks for a percentage."""
    if isinstance(level, _NUMBER) and (0 < level < 1 or 1 < level < 100):
        return float(level) if level < 1 else float(level) / 100
    raise UsageError(f"{option('confidence', level)} is no confidence level; try 0.95 or 95.")


@lru_cache(maxsize=256)
def margin_factor(confidence: float, df: int) -> float:
    """How many standard errors lie between an estimate and either end of its interval."""
    return float(t_critical(1 - confidence, df)) if df else math.nan


@lru_cache(maxsize=16)
def _title(confidence: float) -> str:
    return f"Coefficients, with {confidence * 100:g}% intervals"


class Fit:
    """Immutable. The design is made when first needed, which a fit of plain arrays rarely is."""

    def __init__(
        self,
        solution: Solution | None,
        source: Design | PlainArrays,
        account: Account,
        confidence: float,
        variance: Variance = ORDINARY,
    ) -> None:
        self.account = account
        self.confidence = confidence_level(confidence)
        self.variance = variance
        self._source = source
        if solution is not None:
            self.solution = solution
        self.terms = (INTERCEPT, *source.names) if source.constant else source.names

    @cached_property
    def solution(self) -> Solution:
        design = self.design
        return solve(design.x, design.y, constant=design.constant, products=design.products)

    @classmethod
    def of(cls, design: Design, confidence: float = 0.95, method: Method = ORDINARY.method) -> Self:
        account = Account(len(design.y), design.excluded, design.converted, design.notes)
        plain = method == ORDINARY.method and all(each is None for each in design.structure)
        if plain and len(design.names) >= len(design.y):
            # So wide a fit is slow, and those who ask for one mostly go on to shrink or select.
            return cls(None, design, account, confidence)
        solution, variance = estimate(
            design.x, design.y, design.constant, design.products, method, design.structure
        )
        return cls(solution, design, account, confidence, variance)

    def with_errors(self, errors: str, lags: int | None = None) -> Self:
        """The same coefficients with another kind of standard errors, such as "HC3"."""
        data, was = self.data, self.variance
        clusters = was.structure.clusters if str(errors).casefold() == "clustered" else None
        chosen = Method.of(errors, lags, clusters)
        method = was.method._replace(errors=chosen.errors, lags=chosen.lags)
        variance = was._replace(method=method).around(self.solution, data.x, data.y, data.products)
        return type(self)(self.solution, data, self.account, self.confidence, variance)

    def on_rows(self, keep: Mask) -> Self:
        """The same columns fitted to some of the rows used. What was estimated is so again."""
        keep, n = np.asarray(keep), self.solution.n
        if keep.dtype != bool or keep.shape != (n,):
            raise UsageError(f"Give True or False for each of the {n:,} rows used.")
        if not keep.any():
            raise SheetfitError("No row is kept, so there is nothing to fit.")
        if keep.all():
            return self
        return self.of(self.design.on_rows(keep), self.confidence, self.variance.method)

    @cached_property
    def design(self) -> Design:
        if isinstance(self._source, PlainArrays):
            self._source = self._source.design(self.solution, self.variance.structure)
        return self._source

    @property
    def data(self) -> Design | PlainArrays:
        """The numbers that were fitted. Unlike the design, they cost little to ask for."""
        if isinstance(self._source, PlainArrays) and not self._source.copied:
            self._source = self._source.copy(self.solution)
        return self._source

    @cached_property
    def remainders(self) -> Floats | None:
        """What rounding took from the design's products, where the solution needed that."""
        return self.solution.remainders(self._source.products)

    @cached_property
    def fitted(self) -> Floats:
        return self.solution.predict(self.data.x, self.remainders)

    @cached_property
    def residuals(self) -> Floats:
        """y less the fitted value."""
        return self.solution.residuals(self.data.x, self.data.y, self.remainders)

    @cached_property
    def whitened_residuals(self) -> Floats:
        """The residuals with the weights and any correlation taken out: their spread is sigma."""
        return self.solution.whiten(self.residuals)

    def orthonormal(self) -> Floats:
        """The Q of the whitened design, n × rank, with the constant's direction first."""
        return self.solution.orthonormal(self.data.x, self.remainders)

    def coefficient_map(self) -> Floats:
        """Terms × rank: a change d in Q's coordinates moves the coefficients by this @ d."""
        return self.solution.coefficient_map()

    def basis(self) -> Basis:
        """What tests of the coefficients are worked out in."""
        return Basis(self.solution, self._source.products, self.variance.sandwich)

    @property
    def weights(self) -> Floats | None:
        """Of the rows used, among which none has the weight 0."""
        return self.variance.weights

    @property
    def correlated(self) -> bool:
        """Whether the errors are AR(1), or have a given covariance."""
        return bool(self.solution.whitening and self.solution.whitening.correlated)

    @property
    def errors(self) -> str:
        """The kind of the standard errors."""
        return self.variance.method.errors

    @property
    def df_inference(self) -> int:
        """The degrees of freedom of t, and of F's denominator. Clusters make them fewer."""
        robust = self.variance.sandwich
        return robust.df if robust else self.solution.df_residual

    @property
    def has_plain_columns(self) -> bool:
        """So much is known of a fit of arrays without making its design."""
        names = self.terms[self.solution.constant :]
        return names == unlabelled_predictors(len(names))

    @cached_property
    def _robust_ratios(self) -> Floats:
        """Each coefficient's robust error over its classical one."""
        assert self.variance.sandwich
        return self.variance.sandwich.ratios(self.coefficient_map())

    @property
    def sigma(self) -> float:
        return self.solution.sigma if self.solution.df_residual else math.nan

    @property
    def notes(self) -> tuple[str, ...]:
        """What is unusual about the fit itself, such as weights or a redundant term."""
        solution = self.solution
        notes = () if self.variance is ORDINARY else self.variance.notes
        if (
            self.variance.sandwich
            and (blind := np.isnan(self._robust_ratios) & solution.kept).any()
        ):
            notes += (
                f"There is no robust error for {listing(np.array(self.terms)[blind].tolist())}, "
                "since the residuals that bear on it are 0 or cancel within each cluster.",
            )
        if not solution.constant:
            notes += (UNCENTRED,)
        if self._source.products and solution.elimination.exact:
            notes += lost_digits(self.design, solution)
        if solution.elimination.rank > len(self.terms):
            return notes
        return (*notes, *oddities(self.data, solution))

    @cached_property
    def coefficients(self) -> ResultTable:
        """A row a term, intercept first. A redundant term has NaN throughout."""
        solution, df = self.solution, self.df_inference
        estimates, errors = solution.coefficients, solution.std_errors
        if self.variance.sandwich:
            errors = errors * self._robust_ratios
        if solution.elimination.rank > len(estimates):
            t = estimates / errors
        else:
            estimates = np.where(solution.kept, estimates, np.nan)
            errors = np.where(solution.kept & (solution.df_residual > 0), errors, np.nan)
            t = estimates / (np.nan if solution.perfect else errors)
        margins = errors * margin_factor(self.confidence, df)
        columns = {
            "term": self.terms,
            "estimate": estimates,
            "std_error": errors,
            "t": t,
            "p": t_two_tailed(t, float(df)),
            "lower": estimates - margins,
            "upper": estimates + margins,
        }
        return ResultTable(_title(self.confidence), columns, self.notes, self.account)

    @cached_property
    def statistics(self) -> Statistics:
        """AIC and BIC count the residual variance as a parameter, as R does."""
        solution, variance = self.solution, self.variance
        n, df = solution.n, solution.df_residual
        parameters, restricted = n - df + 1 + variance.parameters, variance.method.ar1 == "reml"
        likelihood = log_likelihood(solution, restricted)
        adjusted, f, notes = math.nan, solution.f, self.notes
        if df:
            adjusted = solution.r_squared - (1 - solution.r_squared) * solution.df_model / df
        if variance.sandwich and solution.df_model:
            slopes = slice(int(solution.constant), None)
            f = variance.sandwich.f(np.identity(n - df)[slopes], solution.effects()[slopes])
            notes += (UNTESTABLE,) * math.isnan(f)
        values = {
            "n": n,
            "df_model": solution.df_model,
            "df_residual": df,
            "multiple_r": math.sqrt(solution.r_squared),
            "r_squared": solution.r_squared,
            "adj_r_squared": adjusted,
            "std_error": self.sigma,
            "f": f,
            "f_p": float(f_upper_tail(f, solution.df_model, self.df_inference)),
            "log_likelihood": likelihood,
            "aic": 2 * (parameters - likelihood),
            "bic": math.log(df if restricted else n) * parameters - 2 * likelihood,
        }
        if variance.phi is not None:
            values["autocorrelation"] = variance.phi
        return Statistics("Regression statistics", values, notes, self.account)

    @cached_property
    def regression_anova(self) -> ResultTable:
        """The variation of y, split into what the model explains and what it leaves."""
        solution, nan = self.solution, math.nan
        df = [solution.df_model, solution.df_residual]
        ss = [solution.ss_regression, solution.ss_residual]
        columns = {
            "source": ["Regression", "Residual", "Total"],
            "df": [*df, sum(df)],
            "ss": [*ss, sum(ss)],
            "ms": [*(s / d if d else nan for s, d in zip(ss, df, strict=True)), nan],
            "f": [self.statistics["f"], nan, nan],
            "p": [self.statistics["f_p"], nan, nan],
        }
        return ResultTable("ANOVA", columns, self.statistics.notes, self.account)
