"""The fit of y on some columns, and what it would be with a term more or less."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from sheetfit.core.arrays import Floats, Integers
from sheetfit.core.selection.space import Space, echelon


class Loss(NamedTuple):
    size: int  # the coefficients besides the constant
    share: float  # of y's sum of squares that is left
    held_out: float  # the sum of squared errors there


class Projection(NamedTuple):
    space: Space
    left: Space  # what the fit leaves of every column
    columns: list[int]
    kept: list[int]  # those that are not redundant
    along: list[Floats]  # rows: every column's coordinates, in a basis made from the kept in turn

    @classmethod
    def of(cls, space: Space, columns: Integers) -> "Projection":
        return cls(space, space, [], [], []).plus(columns)

    @property
    def loss(self) -> Loss:
        y, errors = self.left.rows[:, -1], self.left.held_out[:, -1]
        return Loss(len(self.kept), float(y @ y), float(errors @ errors))

    def plus(self, columns: Integers) -> "Projection":
        space, (rows, held_out, floor, length), before, kept, along = self
        new = columns[echelon(rows[:, [*columns, -1]], floor)[1]] if floor else columns
        if len(new):
            packed, tau, _, _ = scipy.linalg.lapack.dgeqrf(rows[:, new], 32 * len(new))
            rows = scipy.linalg.lapack.dormqr("L", "T", packed, tau, rows, 64 * rows.shape[1])[0]
            along, rows = [*along, rows[: len(new)].copy()], rows[len(new) :]
            if len(held_out):
                slopes = scipy.linalg.lapack.dtrtrs(packed[: len(new)], along[-1])[0]
                held_out = held_out - held_out[:, new].dot(slopes)
        left = Space(rows, held_out, floor, length)
        return Projection(space, left, before + columns.tolist(), kept + new.tolist(), along)

    def with_each(self, terms: Sequence[Integers]) -> Floats:
        """A row for each term, with the figures of a `Loss`."""
        rows, held_out, floor, length = self.left
        firsts = np.array([each[0] for each in terms], np.intp)
        squares, overlaps = np.vecdot(rows.T, rows.T), rows[:, -1] @ rows
        useful = squares > floor**2
        slopes = overlaps / np.where(useful, squares, np.inf)
        errors = (held_out * slopes - held_out[:, -1:]).T
        shares = squares[-1] - slopes * overlaps
        losses = np.array([len(self.kept) + useful, shares, np.vecdot(errors, errors)]).T[firsts]
        # That holds for a single column, unless it leaves so little that the digits cancel.
        for at, cancels in enumerate((losses[:, 1] < squares[-1] / 100).tolist()):
            if len(term := terms[at]) > 1 or cancels:
                own = Space(rows[:, [*term, -1]], held_out[:, [*term, -1]], floor, length)
                losses[at] = self._replace(left=own).plus(np.arange(len(term))).loss
        return losses

    def without_each(self, terms: Sequence[Integers]) -> Floats:
        """The same for terms that would leave."""
        redundant = list({*self.columns}.difference(self.kept))
        if not self.kept or self.space.rows[:, redundant].any():  # these may stand in for others
            return np.array(
                [self.of(self.space, np.setdiff1d(self.columns, t)).loss for t in terms]
            )
        along, (size, share, _) = np.vstack(self.along), self.loss
        inverse = np.triu(scipy.linalg.lapack.dtrtri(along[:, self.kept])[0])
        # A column's row of the inverse is the direction that the fit loses with it.
        freed = np.zeros((along.shape[1], size))
        freed[self.kept] = inverse / np.linalg.norm(inverse, axis=1, keepdims=True)
        singles = freed[[term[0] for term in terms]]
        lost, sizes = singles * (singles @ along[:, -1:]), np.where(singles.any(1), size - 1, size)
        for at, term in enumerate(terms):
            if len(term) > 1:
                basis = np.linalg.qr(freed[term][freed[term].any(axis=1)].T)[0]
                lost[at], sizes[at] = basis @ (along[:, -1] @ basis), size - basis.shape[1]
        errors = lost @ (self.space.held_out[:, self.kept] @ inverse).T + self.left.held_out[:, -1]
        return np.array([sizes, share + np.vecdot(lost, lost), np.vecdot(errors, errors)]).T
