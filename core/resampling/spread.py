"""From the moves of many refits to the spread and the interval of any quantity."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy

from sheetfit.core.arrays import Floats, Integers
from sheetfit.core.fit import Fit
from sheetfit.core.names import listing
from sheetfit.core.resampling.plan import slices
from sheetfit.core.resampling.refits import Moves
from sheetfit.core.results import ResultTable

_TIE = 1e-9  # in standard deviations


class Spread(NamedTuple):
    """Of each quantity's moves, over the `used` refits that can estimate it."""

    mean: Floats
    deviation: Floats
    lower: Floats
    upper: Floats
    used: Integers
    beyond: Floats  # how many refits lie outside the nearer end


class Refitted(ResultTable):
    """A row for each coefficient. `draws` has a row for each refit, and a column for each."""

    def __init__(
        self, title: str, columns: Mapping[str, Any], notes: Sequence[str], fit: Fit, moves: Moves
    ) -> None:
        super().__init__(title, columns, notes, fit.account)
        self.fit, self.moves = fit, moves

    @cached_property
    def draws(self) -> Floats:
        moved = self.moves.along(coefficient_directions(self.fit))
        return np.asarray(self.fit.solution.coefficients + moved.T)


def coefficient_directions(fit: Fit) -> Floats:
    return np.where(fit.solution.kept[:, None], fit.coefficient_map(), np.nan)


def spread(
    moves: Moves,
    directions: Floats,
    confidence: float,
    acceleration: Callable[[Floats], Floats] | None = None,
) -> Spread:
    """With percentile bounds or, given an acceleration, BCa's."""
    tails = np.array([[1 - confidence], [1 + confidence]]) / 2
    parts = [directions[part] for part in slices(len(directions), max(len(moves.steps) // 4, 1))]
    found = (_spread(moves, part, tails, acceleration) for part in parts or [directions])
    return Spread(*map(np.concatenate, zip(*found, strict=True)))


@np.errstate(all="ignore")
def _spread(
    moves: Moves, directions: Floats, tails: Floats, acceleration: Callable[[Floats], Floats] | None
) -> Spread:
    moved = np.sort(moves.along(directions))  # which leaves any NaN last
    known = ~np.isnan(moved)
    used = known.sum(axis=1)
    count = np.where(used > 1, used, np.nan)
    mean = moved.sum(axis=1, where=known) / count
    size = np.abs(moved).max(axis=1, where=known, initial=np.finfo(float).tiny)
    squares = np.square((moved - mean[:, None]) / size[:, None]).sum(axis=1, where=known)
    deviation, levels = np.sqrt(squares / (count - 1)) * size, tails.repeat(len(moved), axis=1)
    if acceleration:
        for at in np.flatnonzero(deviation > 0).tolist():
            standard = moved[at, : used[at]] / deviation[at]
            levels[:, at] = _corrected(tails[:, 0], standard, acceleration(directions[at, None])[0])
    share, before = np.modf(levels * np.maximum(used - 1, 0))
    rows, before = np.arange(len(moved)), before.astype(np.intp)
    low, high = moved[rows, before], moved[rows, before + (share > 0)]
    lower, upper = np.where(used > 1, low + share * (high - low), np.nan)
    return Spread(mean, deviation, lower, upper, used, np.minimum(levels[0], 1 - levels[1]) * count)


def _corrected(tails: Floats, moved: Floats, acceleration: float) -> Floats:
    """Efron's levels. A refit that equals the estimate counts as half below it."""
    below = (np.count_nonzero(moved < -_TIE) + np.count_nonzero(moved <= _TIE)) / 2
    bias = scipy.special.ndtri(np.clip(below, 0.5, len(moved) - 0.5) / len(moved))
    normal = bias + scipy.special.ndtri(tails)
    # Past its pole the formula would swap the ends.
    stretched = normal / np.maximum(1 - acceleration * normal, 1e-9)
    return np.asarray(scipy.special.ndtr(bias + stretched))


def loss_notes(fit: Fit, moves: Moves, used: Integers, noun: str) -> Iterator[str]:
    total = len(moves.steps)
    if short := np.array(fit.terms)[fit.solution.kept & (used < total)].tolist():
        yield (
            f"{moves.lost.any(axis=1).sum():,} of the {total:,} {noun} lack a rare level, or "
            f"otherwise have too few different rows to estimate {listing(short)}. Each figure "
            f"rests on the {noun} that can estimate it, which are counted beside it."
        )


def weight_notes(fit: Fit) -> Iterator[str]:
    if fit.variance.function:
        yield "Each row keeps its estimated weight, which is treated as known."
    elif fit.weights is not None:
        yield "Each row keeps its weight."
