"""The candidates' columns in a few rows that give every subset the same fit as the data do."""

import math
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
import scipy

from sheetfit.core.arrays import Floats, Mask
from sheetfit.core.selection.scaling import Scaler, lengths
from sheetfit.core.solver import Solution
from sheetfit.core.solver.elimination import many_digits
from sheetfit.core.solver.problem import BLUR

PERFECT = 1e-25  # a share of y's sum of squares that is only rounding
_FLOOR, _HIGHEST_FLOOR = 1e-10, 1e-4


class Space(NamedTuple):
    """The constant is taken out, y comes last, and each column has the length 1 or 0."""

    rows: Floats  # the last is zeros, so that a fit always leaves one
    held_out: Floats  # scaled so that the squares of all folds' errors sum to their mean
    floor: float  # a column of which no more than this is left is redundant
    length: float  # that y had

    @classmethod
    def of_solution(cls, solution: Solution) -> Self:
        _, loadings, pivots, kept, _ = solution.elimination
        first = int(solution.constant)
        with many_digits():
            factor = (loadings[kept] * np.sqrt(pivots[kept])[:, None]).astype(float)
        rows, centres = factor[first:, first:], np.zeros(len(kept) - first)
        if solution.constant:
            centres = factor[0, 1:] + factor[0, 0] * solution.shift[1:]
        sizes = lengths(rows)
        sizes[sizes <= BLUR * np.abs(centres)] = np.inf
        floor = 0.0 if solution.kept.all() else _floor(centres / sizes)
        return cls(np.vstack([rows / sizes, 0 * sizes.clip(0, 1)]), rows[:0], floor, sizes[-1])

    @classmethod
    def of_rows(
        cls, data: Floats, weights: Floats, constant: bool, fitted: Mask, scored: Mask, unit: float
    ) -> Self:
        """Of the rows that are `scored` in some fold, those not `fitted` are held out.

        Their errors are in the `unit` that all folds share, so that their squares cannot overflow.
        """
        held_out = scored & ~fitted
        scaler, rows = Scaler.learn(data[fitted], weights[fitted], constant)
        others = scaler.apply(data[held_out])
        spread = float(scaler.spreads[-1]) if scaler.spreads[-1] < np.inf else unit
        others[:, -1] = (data[held_out, -1] - scaler.centres[-1]) / spread
        others *= spread / unit * np.sqrt(weights[held_out] / weights[scored].sum())[:, None]
        length = scaler.spreads[-1] * math.sqrt(weights[fitted].sum())
        floor = _floor(scaler.centres / scaler.spreads)
        return cls(np.vstack([compressed(rows), 0 * rows[0]]), compressed(others), floor, length)


def compressed(rows: Floats) -> Floats:
    """No more rows than columns, with the same sums of squares and products."""
    return _triangle(rows) if len(rows) > rows.shape[1] else rows


def echelon(block: Floats, floor: float) -> tuple[Floats, Mask]:
    """The R of x and y, in which a redundant column has no row; and which of x's are kept."""
    r, kept = _triangle(block), np.ones(block.shape[1] - 1, bool)
    row = column = 0
    while floor and column < len(kept):
        strong = np.abs(r[row:, column:-1].diagonal()) > floor
        run = len(strong) if strong.all() else int(strong.argmin())
        row, column = row + run, column + run
        rest = r[row:, column:]
        if np.abs(rest[:, :-1]).max(initial=0) <= floor:
            kept[column:], rest[:, :-1] = False, 0
            break
        again = _triangle(rest[:, 1:])
        kept[column], rest[:] = False, 0
        rest[: len(again), 1:] = again
        column += 1
    return r, kept


def _triangle(block: Floats) -> Floats:
    width = block.shape[1]
    packed: Floats = scipy.linalg.lapack.dgeqrf(block, lwork=32 * width)[0][:width]
    return packed * _upper(*packed.shape) if packed.size < 2_500 else np.triu(packed)


@lru_cache(maxsize=512)
def _upper(height: int, width: int) -> Floats:
    return np.asfortranarray(np.triu(np.ones((height, width))))


def _floor(offsets: Floats) -> float:
    """Centring magnifies the data's rounding by as many spreads as a column lies from 0."""
    return min(_FLOOR + 4 * BLUR * float(np.abs(offsets[:-1]).max(initial=0)), _HIGHEST_FLOOR)
