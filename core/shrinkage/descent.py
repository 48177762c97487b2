"""Lasso and elastic-net slopes: given their signs they solve linear equations, so find the signs.

With x and y standardized, slopes b minimise |y - x b|² / 2 + l1 |b|₁ + l2 |b|² / 2, where l1 is
`strength` times `mix`, and l2 is the rest of `strength`.
"""

import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy

from sheetfit.core.arrays import Floats, Integers
from sheetfit.core.selection.space import compressed
from sheetfit.core.shrinkage.standardized import Axes, Standardized

_SLACK = 1e-11
_RIDGE = 1e-12  # lets redundant columns be factorised
_MOST_SOLVED = 200  # slopes; with more, coordinate descent can be much the quicker
_MOST_ENTERING = 20


class _Equations(NamedTuple):
    solve: Callable[[Integers, Floats, float], Floats]  # some slopes, given l1 times signs, and l2
    pulls: Callable[[Floats], Floats]  # x'(y - x b)

    def settle(self, strength: float, mix: float, slopes: Floats, guess: Floats) -> Floats | None:
        """Move the slopes to the minimum, and give the pulls there; `guess` foretells those."""
        l1, l2, signs, pulls = strength * mix, strength * (1 - mix), np.sign(slopes), guess
        for _ in range(50 + 2 * len(slopes)):
            entering = ((np.abs(pulls) > l1 + _SLACK) & (signs == 0)).nonzero()[0]
            if len(entering):
                entering = entering[np.abs(pulls[entering]).argsort()[-_MOST_ENTERING:]]
                signs[entering] = np.sign(pulls[entering])
            elif pulls is not guess:
                return pulls
            while len(active := signs.nonzero()[0]):
                own = signs[active]
                target = self.solve(active, l1 * own, l2)
                if not len(crossed := (target * own < 0).nonzero()[0]):
                    slopes[active] = target
                    break
                now = slopes[active]  # go only as far as the first slope that reaches 0
                ways = now[crossed] / (now - target)[crossed]
                slopes[active] += ways.min() * (target - now)
                leaving = active[crossed[ways == ways.min()]]
                slopes[leaving] = signs[leaving] = 0
            pulls = self.pulls(slopes)
        return None


def descend(data: Standardized, strengths: Floats, mix: float) -> Floats:
    """A column for each strength, the greatest first, by the normal equations."""
    x, y, lapack = data.x, data.y, scipy.linalg.lapack
    gram, overlaps = None if data.is_wide else x.T @ x, y @ x

    @lru_cache(maxsize=1)  # a lasso's stays the same until a slope enters or leaves
    def factor(columns: bytes, l2: float) -> Floats:
        at = np.frombuffer(columns, np.intp)
        own = (rows := x.T[at]) @ rows.T if gram is None else gram.take(at, 0).take(at, 1)
        own.ravel()[:: len(at) + 1] += l2 + _RIDGE
        return np.asarray(lapack.dpotrf(own.T, lower=1, clean=0, overwrite_a=1)[0])

    def solve(at: Integers, pulls: Floats, l2: float) -> Floats:
        return np.asarray(lapack.dpotrs(factor(at.tobytes(), l2), overlaps[at] - pulls, 1)[0])

    equations = _Equations(
        solve, lambda b: (y - x @ b) @ x if gram is None else overlaps - gram.dot(b)
    )
    path, slopes = np.zeros((len(strengths), len(overlaps))), np.zeros(len(overlaps))
    before = last = overlaps
    for at, strength in enumerate(strengths.tolist()):
        pulls = equations.settle(strength, mix, slopes, last + (last - before))
        if pulls is None or np.count_nonzero(slopes) > _MOST_SOLVED:
            path[at:] = _by_coordinates(data, gram, strengths[at:], mix, slopes).T
            break
        path[at], before, last = slopes, last, pulls
    return path.T


def finished(data: Standardized, strength: float, mix: float, rough: Floats) -> Floats | None:
    """The minimum to the last digits, or None if it cannot be confirmed."""
    rows, slopes = compressed(data.columns), rough.copy()
    x, y = rows[:, :-1], rows[:, -1]
    equations = _Equations(lambda at, *rest: _solved(x[:, at], y, *rest), lambda b: (y - x @ b) @ x)
    if (pulls := equations.settle(strength, mix, slopes, 0 * slopes)) is None:
        return None
    excess = (pulls - strength * (mix * np.sign(slopes) + (1 - mix) * slopes))[slopes != 0]
    return slopes if np.abs(excess).max(initial=0) <= _SLACK * (1 + np.abs(slopes).sum()) else None


def _solved(x: Floats, y: Floats, pulls: Floats, l2: float) -> Floats:
    """(x'x + l2) b = x'y - pulls, without forming x'x. Equal columns share a slope equally."""
    axes = Axes.of(x)
    along = pulls @ axes.directions
    slopes = (y @ axes.scores * axes.lengths - along) / (axes.lengths**2 + l2)
    across = pulls - axes.directions @ along if len(along) < len(pulls) else 0 * pulls
    across -= axes.directions @ (across @ axes.directions)  # a small l2 would magnify its rounding
    # Where the fit is flat and the penalty falls, go downhill until some slope reaches 0.
    falls = l2 or np.abs(across).max() > _SLACK
    return np.asarray(axes.directions @ slopes - (across / (l2 or _SLACK**2) if falls else 0))


def _by_coordinates(
    data: Standardized, gram: Floats | None, strengths: Floats, mix: float, start: Floats
) -> Floats:
    """Only to a tolerance; and scikit-learn is slow to import."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import enet_path

    x, y = data.x, data.y
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # `finished` checks what is reported
        _, slopes, _ = enet_path(
            x,
            y,
            l1_ratio=mix,
            alphas=strengths / len(y),
            precompute=False if gram is None else gram,
            Xy=y @ x,
            coef_init=start,
            check_input=False,
            max_iter=10_000,
        )
    return np.asarray(slopes)
