"""A model's columns in standard deviations, over all its rows or over those outside a fold."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import scipy

from sheetfit.core.arrays import Floats
from sheetfit.core.errors import SheetfitError, UsageError
from sheetfit.core.fit import Fit
from sheetfit.core.selection.folds import has_correlated_errors, weights_of
from sheetfit.core.selection.scaling import Scaler
from sheetfit.core.selection.space import compressed

_NEGLIGIBLE = 1e-12  # a singular value, as a share of the largest


class Axes(NamedTuple):
    """The principal axes along which some columns vary at all, the longest first."""

    lengths: Floats
    directions: Floats  # a column each
    scores: Floats  # of the rows, each column of length 1

    @classmethod
    def of(cls, columns: Floats) -> Self:
        left, lengths, right = np.linalg.svd(columns, full_matrices=False)
        real = lengths > _NEGLIGIBLE * lengths[0]
        directions = (right[real] * columns.any(axis=0)).T  # exactly 0 for what does not vary
        return cls(lengths[real], directions, left[:, real])


@dataclass(frozen=True, eq=False)
class Standardized:
    """x and then y, weighted so that sums over the rows are means: x.T @ x holds correlations."""

    scaler: Scaler
    columns: Floats

    @classmethod
    def of(cls, fit: Fit) -> Self:
        if has_correlated_errors(fit):
            raise UsageError("Shrinkage needs independent rows; leave out ar1 and covariance.")
        design = fit.design
        found = cls(*Scaler.learn(np.c_[design.x, design.y], weights_of(fit), design.constant))
        if not found.y.any():
            raise SheetfitError(f"{design.response} does not vary, so no term can explain it.")
        if not found.x.any():
            raise SheetfitError("The model has no predictor that varies; give it one.")
        return found

    @classmethod
    def pooled(cls, parts: Sequence[tuple[Self, float]]) -> Self:
        """Of the rows of several parts, each with its weight: what varies between and within."""
        weights = np.array([weight for _, weight in parts])
        shares, means = (
            weights / weights.sum(),
            np.array([each.scaler.centres for each, _ in parts]),
        )
        centres = means[0] + shares @ (means - means[0])
        blocks = [(means - centres) * np.sqrt(shares)[:, None]]
        for (each, _), share in zip(parts, shares, strict=True):
            spreads = np.nan_to_num(each.scaler.spreads, posinf=0)
            blocks.append(each.columns * (spreads * np.sqrt(share)))
        return cls(*Scaler.of_centred(centres, np.asfortranarray(np.vstack(blocks))))

    @property
    def x(self) -> Floats:
        return self.columns[:, :-1]

    @property
    def y(self) -> Floats:
        return self.columns[:, -1]

    @property
    def y_spread(self) -> float:
        return float(self.scaler.spreads[-1]) if self.y.any() else 1.0

    @property
    def is_wide(self) -> bool:
        return len(self.columns) <= len(self.columns.T)

    @cached_property
    def gram(self) -> Floats | None:
        """x'x, unless that is larger than x."""
        return None if self.is_wide else self.x.T @ self.x

    @cached_property
    def overlaps(self) -> Floats:
        return self.y @ self.x

    @cached_property
    def axes(self) -> tuple[Axes, Floats]:
        """Those of x, and y's coordinates along them."""
        rows = compressed(self.columns)
        axes = Axes.of(rows[:, :-1])
        return axes, rows[:, -1] @ axes.scores

    def pulls(self, slopes: Floats) -> Floats:
        """x'(y - x b)."""
        if self.gram is None:
            return (self.y - self.x @ slopes) @ self.x
        return np.asarray(self.overlaps - scipy.linalg.blas.dsymv(1.0, self.gram.T, slopes))

    def predict(self, x: Floats, slopes: Floats) -> Floats:
        """In y's units, from rows in the data's units and standardized slopes."""
        centres, spreads = self.scaler
        return (x - centres[:-1]) / spreads[:-1] @ (slopes * self.y_spread) + float(centres[-1])
