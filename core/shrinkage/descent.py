"""Lasso and elastic-net slopes: given their signs they solve linear equations, so find the signs.

With x and y standardized, slopes b minimise |y - x b|² / 2 + l1 |b|₁ + l2 |b|² / 2, where l1 is
`strength` times `mix`, and l2 is the rest of `strength`. The residuals pull at the slopes with
x'(y - x b). At the minimum the penalty holds them as hard: with l1 sign(b) + l2 b, or where b is 0,
with up to l1.
"""

import warnings
from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np
import scipy

from sheetfit.core.arrays import Floats, Integers
from sheetfit.core.selection.space import compressed
from sheetfit.core.shrinkage.standardized import Axes, Standardized

_SLACK = 1e-11
_RIDGE = 1e-12  # lets redundant columns be factorised
_MOST_ENTERING = 20
_MOST_SOLVED = 200  # slopes; with more, coordinate descent may be the quicker
_MOST_SOLVED_IN_NET = 150  # fewer, as l2 changes the equations at every step
_TRIAL = 10  # fits by coordinate descent at a time

# From some columns, l1 times their signs, and l2: their slopes, and then the pulls on all.
_Solver = Callable[[Integers, Floats, float], tuple[Floats, Floats]]


def descend(data: Standardized, strengths: Floats, mix: float) -> Floats:
    """A column for each strength, the greatest first.

    Many slopes are found sooner by coordinate descent, unless their columns are correlated. So it
    is tried, and where it falls behind, it is tried again only once there are twice as many.
    """
    solve, path = _by_normal_equations(data), list[Floats]()
    most_solved = _MOST_SOLVED if mix == 1 else _MOST_SOLVED_IN_NET
    slopes, pulls, change = np.zeros_like(data.overlaps), data.overlaps, 0 * data.overlaps
    while len(rest := strengths[len(path) :]):
        if (count := np.count_nonzero(slopes)) > most_solved:
            path += (found := _by_coordinates(data, rest[:_TRIAL], mix, slopes))
            slopes = path[-1].copy()
            if len(found) < _TRIAL:
                most_solved, pulls = 2 * int(count), data.pulls(slopes)
        else:
            before = pulls
            pulls = _settle(data, solve, float(rest[0]), mix, slopes, pulls + change)
            change = pulls - before
            path.append(slopes.copy())
    return np.transpose(path)


def finished(data: Standardized, strength: float, mix: float, rough: Floats) -> Floats | None:
    """The minimum to the last digits, or None if it cannot be confirmed."""
    slopes, l1, solve = rough.copy(), strength * mix, _precisely(data)
    pulls = _settle(data, solve, strength, mix, slopes, 0 * slopes)
    unheld = (slopes == 0) & (np.abs(pulls) > l1 + _slack(l1))
    excess = (data.pulls(slopes) - l1 * np.sign(slopes) - (strength - l1) * slopes)[slopes != 0]
    balanced = np.abs(excess).max(initial=0) <= _SLACK * (1 + np.abs(slopes).sum())
    return slopes if balanced and not unheld.any() else None


def _settle(
    data: Standardized, solve: _Solver, strength: float, mix: float, slopes: Floats, guess: Floats
) -> Floats:
    """Move the slopes to the minimum, and give the pulls there; `guess` foretells those.

    Every move is downhill, so only rounding can use up the rounds.
    """
    l1, l2, signs, pulls = strength * mix, strength * (1 - mix), np.sign(slopes), guess
    enough = l1 + _slack(l1)
    for _ in range(50 + 2 * len(slopes)):
        entering = ((np.abs(pulls) > enough) & (signs == 0)).nonzero()[0]
        if len(entering):
            entering = entering[np.abs(pulls[entering]).argsort()[-_MOST_ENTERING:]]
            signs[entering] = np.sign(pulls[entering])
        elif pulls is not guess:
            break
        while len(active := signs.nonzero()[0]):
            own = signs[active]
            target, pulls = solve(active, l1 * own, l2)
            if not len(crossed := (target * own < 0).nonzero()[0]):
                slopes[active] = target
                break
            now = slopes[active]  # go only as far as the first slope that reaches 0
            ways = now[crossed] / (now - target)[crossed]
            slopes[active] += ways.min() * (target - now)
            leaving = active[crossed[ways == ways.min()]]
            slopes[leaving] = signs[leaving] = 0
        else:
            pulls = data.overlaps
    return pulls


def _slack(l1: float) -> float:
    """How far rounding may take a pull past l1. A tiny penalty must not drown in it."""
    return min(_SLACK, 1e-4 * l1 + 1e-15)


def _by_normal_equations(data: Standardized) -> _Solver:
    """Quick, but they lose twice the digits."""
    x, gram, overlaps = data.x, data.gram, data.overlaps
    factorise, substitute = scipy.linalg.lapack.dpotrf, scipy.linalg.blas.dtrsv

    @lru_cache(maxsize=1)  # a lasso's stays the same until a slope enters or leaves
    def factor(columns: bytes, l2: float) -> Floats:
        at = np.frombuffer(columns, np.intp)
        own = (rows := x.T[at]) @ rows.T if gram is None else gram.take(at, 0).take(at, 1)
        own.ravel()[:: len(at) + 1] += l2 + _RIDGE
        return np.asarray(factorise(own.T, lower=1, clean=0, overwrite_a=1)[0])

    def solve(at: Integers, holds: Floats, l2: float) -> tuple[Floats, Floats]:
        lower, slopes = factor(at.tobytes(), l2), np.zeros(len(overlaps))
        half = substitute(lower, overlaps[at] - holds, lower=1)
        slopes[at] = own = substitute(lower, half, lower=1, trans=1)
        return own, data.pulls(slopes)

    return solve


def _precisely(data: Standardized) -> _Solver:
    """By the normal equations where one small correction mends them, since axes take far longer."""
    roughly, rows = _by_normal_equations(data), cache(lambda: compressed(data.columns))

    def solve(at: Integers, holds: Floats, l2: float) -> tuple[Floats, Floats]:
        if len(at) < len(data.y):
            first, pulls = roughly(at, holds, l2)
            slopes, pulls = roughly(at, holds - (pulls[at] - holds - l2 * first), l2)
            if np.abs(slopes - first).max() <= _SLACK * np.abs(slopes).max():
                return slopes, pulls
        return _by_axes(rows(), at, holds, l2)

    return solve


def _by_axes(rows: Floats, at: Integers, holds: Floats, l2: float) -> tuple[Floats, Floats]:
    """(x'x + l2) b = x'y - holds, without forming x'x. Equal columns share a slope equally."""
    x, y = rows[:, :-1], rows[:, -1]
    lengths, directions, scores = Axes.of(x[:, at])
    along = holds @ directions
    turned = (y @ scores * lengths - along) / (lengths**2 + l2)
    slopes, across = directions @ turned, holds - directions @ along
    across -= directions @ (across @ directions)  # a small l2 would magnify its rounding
    # Where the fit is flat and the penalty falls, go downhill until some slope reaches 0.
    if len(along) < len(holds) and (l2 or np.abs(across).max() > _slack(np.abs(holds).max())):
        slopes -= across / (l2 or _SLACK**2)
    return slopes, (y - scores @ (lengths * turned)) @ x  # x b would cancel if slopes are huge


def _by_coordinates(
    data: Standardized, strengths: Floats, mix: float, start: Floats
) -> list[Floats]:
    """The first fits, while they reach scikit-learn's tolerance with less work than solving.

    scikit-learn is slow to import, so only this does.
    """
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import enet_path

    x, y, gram = data.x, data.y, data.gram
    sweeps = 20 + int(np.count_nonzero(start)) ** 3 // (4 * (x if gram is None else gram).size)
    with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
        warnings.simplefilter("ignore", ConvergenceWarning)
        _, slopes, _, taken = enet_path(
            x,
            y,
            l1_ratio=mix,
            alphas=strengths / len(y),
            precompute=False if gram is None else gram,
            Xy=data.overlaps,
            coef_init=start,
            check_input=False,
            max_iter=sweeps,
            return_n_iter=True,
        )
    return list(slopes.T[: [*taken, sweeps].index(sweeps)])
