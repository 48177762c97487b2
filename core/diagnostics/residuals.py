"""The residuals that every test starts from, and the projections that the tests share."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from sheetfit.core.arrays import Floats, Integers
from sheetfit.core.design import Design
from sheetfit.core.diagnostics import normality, serial
from sheetfit.core.influence import Influence

_NO_DIRECTION = 1e-11  # of a column's sum of squares; less than this is taken for rounding


@dataclass(frozen=True, eq=False)
class Residuals:
    """In time order, whitened and free of units, so that no power of them can overflow."""

    values: Floats
    q: Floats
    fitted: Floats
    roots: Floats  # of the weights
    places: Integers | slice  # among the rows of the fit
    constant: bool

    @classmethod
    def of(cls, influence: Influence) -> Self:
        fit, n = influence.fit, influence.n
        roots = np.ones(n) if fit.weights is None else np.sqrt(fit.weights)
        constant = fit.solution.constant
        varies = fit.solution.df_model and fit.solution.r_squared > 1e-20
        fitted = fit.fitted - constant * fit.fitted.sum() / n if varies else np.zeros(n)
        times = fit.data.structure.times if isinstance(fit.data, Design) else None
        in_order = times is None or (times[1:] >= times[:-1]).all()
        places = slice(None) if in_order else np.argsort(np.asarray(times), kind="stable")
        values, fitted, roots = (
            scaled(each[places]) for each in (fit.whitened_residuals, fitted, roots)
        )
        return cls(values, influence.q[places], fitted, roots, places, constant)

    @property
    def n(self) -> int:
        return len(self.values)

    @property
    def df(self) -> int:
        return self.n - int(self.q.shape[1])

    @cached_property
    def ss(self) -> float:
        return float(self.values.dot(self.values))

    @cached_property
    def free(self) -> Floats:
        """1 less each row's leverage."""
        return np.asarray(1 - np.einsum("ij,ij->i", self.q, self.q))

    @cached_property
    def squares(self) -> Floats:
        """Over their mean, less 1."""
        return self.values * self.values * (self.n / self.ss) - 1

    @cached_property
    def centred_fitted(self) -> Floats:
        return centred(self.fitted)

    @cached_property
    def level(self) -> Floats:
        """The constant, as a column of length 1."""
        return np.full((self.n, 1), 1 / math.sqrt(self.n))

    @cached_property
    def predictors(self) -> Floats:
        """An orthonormal basis of the centred predictors, without the weights."""
        if self.constant and self.roots.min() == 1:
            return self.q[:, 1:]
        plain = self.q / self.roots[:, None]
        plain = remainder(plain / np.linalg.norm(plain, axis=0), self.level)
        return plain @ whitener(plain.T @ plain)

    @cached_property
    def sample(self) -> normality.Sample:
        return normality.Sample(self.values)

    @cached_property
    def durbin_watson(self) -> serial.DurbinWatson:
        return serial.durbin_watson(self.values, self.q)

    def without(self, rows: Integers) -> Self:
        """As they would be in a fit without these of its rows."""
        places = np.arange(self.n)[self.places]
        keep = ~np.isin(places, rows)
        q = self.q[keep]
        q = q @ whitener(q.T @ q)
        values = remainder(self.values[keep], q)
        fitted, roots = self.fitted[keep], self.roots[keep]
        return replace(self, values=values, q=q, fitted=fitted, roots=roots, places=places[keep])

    def beside(self, *columns: Floats) -> Self:
        """As they would be with these columns in the model too."""
        added = directions(self.q, *columns)
        return replace(self, values=remainder(self.values, added), q=np.hstack([self.q, added]))


def scaled(values: Floats) -> Floats:
    return values / (max(values.max(), -values.min()) or 1)


def centred(values: Floats) -> Floats:
    """With mean 0 and, unless they are all alike, largest size 1."""
    least, mean, most = values.min(), values.sum() / len(values), values.max()
    if least == most:
        return np.zeros(len(values))
    return np.asarray((values - mean) / max(most - mean, mean - least))


def remainder(values: Floats, basis: Floats) -> Floats:
    return np.asarray(values - basis.dot(basis.T.dot(values)))


def whitener(gram: Floats) -> Floats:
    """What makes columns with these products orthonormal. The columns have length about 1."""
    sizes, axes = np.linalg.eigh(gram)
    kept = sizes > _NO_DIRECTION
    return np.asarray(axes[:, kept] / np.sqrt(sizes[kept]))


def directions(basis: Floats, *columns: Floats) -> Floats:
    """An orthonormal basis of what the columns add to an orthonormal basis."""
    added = np.empty((len(basis), len(columns)), order="F")
    count = 0
    for column in columns:
        new = remainder(column, basis)
        new = remainder(new, added[:, :count]) if count else new
        size, whole = new.dot(new), column.dot(column)
        if size > _NO_DIRECTION**2 * whole:
            if size < 1e-4 * whole:  # so much cancelled that rounding may show
                new = remainder(remainder(new, basis), added[:, :count])
            added[:, count] = new / math.sqrt(new.dot(new))
            count += 1
    return added[:, :count]
