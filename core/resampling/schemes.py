"""The bootstrap's ways to draw: rows, whole clusters, or residuals.

Each also gives BCa's acceleration for quantities with these directions in Q's coordinates.
"""

from functools import cached_property
from typing import TypeAlias

import numpy as np

from sheetfit.core.arrays import Floats, Integers
from sheetfit.core.errors import SheetfitError, option
from sheetfit.core.fit import Fit
from sheetfit.core.resampling.refits import Moves, Refitter

_ALONE = 1e-6  # 1 less the leverage of a row that the fit all but passes through


class Rows:
    name = "rows"

    def __init__(self, refitter: Refitter) -> None:
        self.refitter, self.units = refitter, refitter.n

    def draw(self, random: np.random.Generator, size: int) -> Moves:
        return self.refitter.counted(_counts(random, size, self.units))

    def acceleration(self, directions: Floats) -> Floats:
        return _skewness(directions @ self._influences) / 6

    @cached_property
    def _influences(self) -> Floats:
        """The jackknife: how far each row has moved the fit, less the mean of that."""
        refitter, rest = self.refitter, 1 - self.refitter.leverage
        moved = refitter.q.T * (refitter.residuals / np.maximum(rest, _ALONE))
        for row in np.flatnonzero(rest < _ALONE):
            others = 1.0 * (np.arange(refitter.n) != row)
            moved[:, row] = -refitter.counted(others[None]).steps[0]
        moved -= moved.mean(axis=1, keepdims=True)
        return np.asarray(moved)


class Clusters(Rows):
    name = "clusters"

    def __init__(self, refitter: Refitter, clusters: Integers) -> None:
        labels, self._codes = np.unique_inverse(clusters)
        self.refitter, self.units = refitter, len(labels)

    def draw(self, random: np.random.Generator, size: int) -> Moves:
        return self.refitter.counted(_counts(random, size, self.units)[:, self._codes])

    @cached_property
    def _influences(self) -> Floats:
        """The infinitesimal jackknife, which needs no fit for each cluster."""
        q, residuals = self.refitter.q, self.refitter.residuals
        return np.array([np.bincount(self._codes, each * residuals) for each in q.T])


class Residuals:
    """Residuals are smaller than errors, so each is divided by the root of 1 less its leverage."""

    name = "residuals"

    def __init__(self, refitter: Refitter) -> None:
        self.refitter, self.units = refitter, refitter.n
        telling = refitter.leverage < 1 - _ALONE
        pool = refitter.residuals[telling] / np.sqrt(1 - refitter.leverage[telling])
        self._pool = pool - pool.mean()

    def draw(self, random: np.random.Generator, size: int) -> Moves:
        errors = self._pool.take(random.integers(len(self._pool), size=(size, self.units)))
        return Moves(errors @ self.refitter.q, np.zeros((size, self.refitter.rank)))

    def acceleration(self, directions: Floats) -> Floats:
        """That which makes the bounds agree, to second order, with the Edgeworth series of t."""
        shares = _unit(directions @ self.refitter.q.T)
        skewness = _skewness(self._pool[None]) * np.sqrt(len(self._pool))
        return np.asarray(skewness * (shares.mean(axis=1) / 2 - _skewness(shares) / 3))


Scheme: TypeAlias = Rows | Residuals


def scheme_for(fit: Fit, method: str | None) -> Scheme:
    clustered = fit.errors == "clustered"
    if fit.errors == "newey-west" or (clustered and fit.correlated):
        raise SheetfitError(
            f"The bootstrap does not apply to a fit with these {fit.errors} errors, since it would "
            "break the ties between rows; use the fit's own intervals."
        )
    if fit.correlated and method == "rows":
        raise SheetfitError(
            "Resampling rows does not apply to correlated errors; "
            f"use {option('method', 'residuals')}."
        )
    if clustered and method == "residuals":
        raise SheetfitError(
            "Resampling residuals does not apply to clustered errors; "
            f"use {option('method', 'rows')}, which draws whole clusters."
        )
    if clustered:
        assert fit.variance.structure.clusters is not None
        return Clusters(Refitter(fit), fit.variance.structure.clusters)
    return (Residuals if fit.correlated or method == "residuals" else Rows)(Refitter(fit))


def _counts(random: np.random.Generator, size: int, units: int) -> Floats:
    """How often each unit is drawn in each of `size` resamples."""
    drawn = random.integers(units, size=(size, units))
    drawn += np.arange(0, size * units, units)[:, None]
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(size, units).astype(float)


def _unit(rows: Floats) -> Floats:
    """Each row at length 1, or 0 if it is 0, by a way that cannot overflow."""
    tiny = np.finfo(float).tiny
    rows = rows / np.maximum(np.abs(rows).max(axis=1, keepdims=True), tiny)
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), tiny))


def _skewness(rows: Floats) -> Floats:
    """Σv³ / (Σv²)^1.5 of each row."""
    unit = _unit(rows)
    return np.asarray(np.einsum("ij,ij,ij->i", unit, unit, unit))
