"""Least squares under a method: weights first, then the correlation, then robust errors."""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy

from sheetfit.core.arrays import Floats
from sheetfit.core.design.structure import Structure
from sheetfit.core.errors import SheetfitError, option
from sheetfit.core.solver import Products, Solution, solve
from sheetfit.core.solver.sandwich import Sandwich
from sheetfit.core.solver.whitening import Scaling, Unmixing
from sheetfit.core.variance.ar1 import Timeline
from sheetfit.core.variance.method import ESTIMATED, Method
from sheetfit.core.variance.scores import order_of, sandwich

_NO_RESIDUAL = 1e-9  # in units of sigma
_MOST_LOG = 200
_SINGULAR = 1e-13  # the share of a row's variance that the rows before it leave


class VarianceFunction(NamedTuple):
    """The regression of log squared residuals on the model's own columns."""

    solution: Solution
    centre: float  # of its fitted values

    def weights(self, x: Floats, remainders: Floats | None) -> Floats:
        return _weights(self.solution.predict(x, remainders) - self.centre)


class Variance(NamedTuple):
    """What a fit was told about its errors, and what it found."""

    method: Method = Method()
    structure: Structure = Structure()
    weights: Floats | None = None
    function: VarianceFunction | None = None
    phi: float | None = None
    fitting_notes: tuple[str, ...] = ()
    sandwich: Sandwich | None = None

    @property
    def parameters(self) -> int:
        """How many were estimated besides the coefficients and sigma."""
        return (self.phi is not None) + (self.function.solution.df_model if self.function else 0)

    @property
    def notes(self) -> tuple[str, ...]:
        if self.sandwich:
            return (*self.fitting_notes, *self.sandwich.notes)
        if not self.fitting_notes:
            return ()
        return (*self.fitting_notes, "Standard errors are classical, not robust.")

    def around(
        self, solution: Solution, x: Floats, y: Floats, products: Products | None
    ) -> "Variance":
        """With the method's robust errors, if it has any, for this solution."""
        if self.method.errors == "classical":
            return self._replace(sandwich=None) if self.sandwich else self
        remainders = solution.remainders(products)
        return self._replace(
            sandwich=sandwich(solution, x, y, remainders, self.method, self.structure)
        )


ORDINARY = Variance()


def estimate(
    x: Floats,
    y: Floats,
    constant: bool,
    products: Products | None,
    method: Method,
    structure: Structure,
) -> tuple[Solution, Variance]:
    if method is ORDINARY.method and structure.weights is structure.covariance is None:
        return solve(x, y, constant=constant, products=products), ORDINARY

    solved = partial(solve, x, y, constant=constant, products=products)
    weights, function, phi, plain = structure.weights, None, None, None
    if method.estimates_weights:
        plain = solved()
        function, weights = _variance_function(plain, x, y, products)
    notes = list(_notes(structure, function))
    if structure.covariance is not None:
        solution = solved(whitening=_unmixing(structure.covariance))
    elif weights is not None:
        solution = solved(whitening=Scaling(np.sqrt(weights)), plain=plain)
    else:
        solution = plain = solved()
    if method.ar1:
        _check_residuals(solution, option("ar1", method.ar1))
        timeline = Timeline(structure.times, len(y))
        columns = solution.orthonormal(x, solution.remainders(products), y)
        phi = timeline.most_likely(columns, restricted=method.ar1 == "reml")
        solution = solved(whitening=timeline.whitening(phi, weights), plain=plain)
        notes += [
            f"Fitted by generalised least squares with AR(1) errors, {order_of(structure)}: "
            f"neighbours correlate at {phi:.6g}, by {method.ar1.upper()}.",
            *timeline.notes(phi),
        ]
    if solution.whitening and solution.whitening.correlated:
        notes.append("R² and sums of squares are those of the rows with their correlation removed.")
    variance = Variance(method, structure, weights, function, phi, tuple(notes))
    return solution, variance.around(solution, x, y, products)


def log_likelihood(solution: Solution, restricted: bool) -> float:
    """At the best sigma. The restricted one (REML) is that of the residuals alone."""
    if solution.perfect:
        return math.nan
    df = solution.df_residual
    n = df if restricted else solution.n
    value = -n * (math.log(solution.sigma) + (math.log(math.tau * df / n) + 1) / 2)
    if solution.whitening:
        value += float(np.log(solution.whitening.diagonal).sum())
    if restricted:
        value -= sum(map(math.log, solution.elimination.pivots[:-1][solution.kept])) / 2
    return value


def _variance_function(
    plain: Solution, x: Floats, y: Floats, products: Products | None
) -> tuple[VarianceFunction, Floats]:
    """Harvey's two steps. The weights have a geometric mean of 1, so sigma keeps y's units."""
    _check_residuals(plain, option("weights", ESTIMATED))
    sizes = np.abs(plain.residuals(x, y, plain.remainders(products))) / plain.sigma
    # A residual of 0 has no logarithm, and that of its rounding would swamp the others.
    telling = sizes > _NO_RESIDUAL
    rows = slice(None) if telling.all() else telling
    fewer = None
    if products:
        fewer = Products(products.powers, lambda: products.remainders()[rows])
    solution = solve(x[rows], 2 * np.log(sizes[rows]), products=fewer)
    logs = solution.predict(x, solution.remainders(products))
    centre = float(logs.mean())
    return VarianceFunction(solution, centre), _weights(logs - centre)


def _weights(log_variances: Floats) -> Floats:
    return np.exp(-np.clip(log_variances, -_MOST_LOG, _MOST_LOG))


def _check_residuals(solution: Solution, asked: str) -> None:
    if solution.perfect or solution.df_residual < 2:
        cause = "there are too few rows" if solution.df_residual < 2 else "the fit is perfect"
        raise SheetfitError(
            f"{asked} learns from the residuals, but {cause}; add rows, or leave the option out."
        )


def _unmixing(covariance: Floats) -> Unmixing:
    root, failed = scipy.linalg.lapack.dpotrf(covariance.T, lower=1)  # .T is LAPACK's order
    if not failed and (weak := root.diagonal() ** 2 < _SINGULAR * covariance.diagonal()).any():
        failed = weak.argmax() + 1
    if failed:
        raise SheetfitError(
            f"The covariance matrix is not positive definite: it leaves no variance for number "
            f"{failed} of the rows used; check that row of it."
        )
    return Unmixing(root)


def _notes(structure: Structure, function: VarianceFunction | None) -> Iterator[str]:
    weighted = "R², sums of squares and the standard error of the fit are weighted."
    if function:
        yield (
            "Fitted by weighted least squares, with weights estimated from a regression of the log "
            f"squared residuals on the predictors. {weighted}"
        )
    elif structure.weights is not None:
        name = structure.weights_name
        weights = "the weights given" if name is None else f'the weights "{name}"'
        yield f"Fitted by weighted least squares, with {weights}. {weighted}"
    elif structure.covariance is not None:
        yield "Fitted by generalised least squares, with the covariance given, up to a factor."
