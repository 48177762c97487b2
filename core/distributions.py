"""Tail areas and critical values of t and F, for numbers or arrays.

SciPy gives the ordinary cases. It loses digits, at times all of them, at the far ends of the
tails and with many degrees of freedom; those cases go by the other tail, or are worked out here in
logarithms.
"""

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

# Past this, SciPy's F may lose a digit for each tenfold increase.
_MANY_DF = 1000
_LARGEST = sys.float_info.max
_LOG_ROOT_TWO_PI = math.log(math.tau) / 2
_STIRLING_SERIES = (-691 / 360360, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)


def t_two_tailed(t: Any, df: Any) -> Any:
    p = 2 * scipy.special.stdtr(df, -np.abs(t))
    return _mended(p, df == 1, lambda t: np.arctan2(1, abs(t)) / (math.pi / 2), t)


def t_critical(alpha: Any, df: Any) -> Any:
    """The t whose two tails together hold `alpha`."""
    near_one = alpha > 0.9
    # Those near 1 are moved to 1, which SciPy answers at once.
    t = -scipy.special.stdtrit(df, (alpha + near_one * (1 - alpha)) / 2)
    t = _mended(t, near_one, lambda p, df: np.sqrt(scipy.special.fdtri(1, df, 1 - p)), alpha, df)
    return _mended(t, alpha < 1e-20, _t_critical, alpha, df)


def f_upper_tail(f: Any, df1: Any, df2: Any) -> Any:
    p = scipy.special.fdtrc(df1, df2, f)
    p = _mended(p, p > 0.99, lambda *given: 1 - scipy.special.fdtr(*given), df1, df2, f)
    doubtful = (p < 1e-200) | (df1 + df2 > _MANY_DF)
    return _mended(p, doubtful, _f_upper_tail, f, df1, df2)


def f_critical(alpha: Any, df1: Any, df2: Any) -> Any:
    """The F whose upper tail holds `alpha`."""
    # Swapping the degrees of freedom inverts F, so that we can always go by the smaller tail.
    low, tail = alpha > 0.5, np.minimum(alpha, 1 - alpha)
    f = scipy.special.fdtri(np.where(low, df1, df2), np.where(low, df2, df1), tail)
    f = np.where(low, f, 1 / np.maximum(f, sys.float_info.min))[()]
    doubtful = (tail < 1e-20) | (df1 + df2 > _MANY_DF)
    return _mended(f, doubtful, _f_critical, alpha, df1, df2)


def _mended(values: Any, doubtful: Any, careful: Callable[..., Any], *arguments: Any) -> Any:
    """`values`, the doubtful ones computed again by `careful`."""
    if not (doubtful.any() if isinstance(doubtful, np.ndarray) else doubtful):
        return values
    if values.ndim == 0:
        return np.float64(careful(*map(float, arguments)))
    _, doubtful, *arguments_at = np.broadcast_arrays(values, doubtful, *arguments)
    values[doubtful] = careful(*(each[doubtful] for each in arguments_at))
    return values


def _one_by_one(function: Callable[..., float]) -> Callable[..., Any]:
    """For arrays too, in Python's floats, which overflow without a warning."""

    def over_all(*given: Any) -> Any:
        if isinstance(given[0], np.ndarray):
            return list(map(function, *(each.tolist() for each in given)))
        return function(*given)

    return over_all


@_one_by_one
def _t_critical(alpha: float, df: float) -> float:
    if df == 1 and 0 < alpha < 0.5:  # here t may be in range though its square is not
        return 1 / math.tan(alpha * math.pi / 2)
    return math.sqrt(_f_critical(alpha, 1, df))


@_one_by_one
def _f_upper_tail(f: float, df1: float, df2: float) -> float:
    if not (f >= 0 and 0 < df1 < math.inf and 0 < df2 < math.inf):
        return math.nan
    if f in (0, math.inf):
        return float(f == 0)
    return math.exp(_log_tail(f, df1, df2)[0])


@_one_by_one
def _f_critical(alpha: float, df1: float, df2: float) -> float:
    if not (0 <= alpha <= 1 and 0 < df1 < math.inf and 0 < df2 < math.inf):
        return math.nan
    if alpha > 0.5:
        return 1 / float(_f_critical(1 - alpha, df2, df1))
    if alpha == 0:
        return math.inf
    # The log of the tail is concave in log f, so Newton's method converges from anywhere.
    guess = float(scipy.special.fdtri(df2, df1, alpha))
    f = 1 / guess if 1e-100 < guess < 1e100 else 1.0
    while True:
        log_tail, steepness = _log_tail(f, df1, df2)
        step = (log_tail - math.log(alpha)) / steepness
        if f == _LARGEST and step > 0:
            return math.inf
        f = min(f * math.exp(min(step, 700)), _LARGEST)
        if not abs(step) > 1e-11:
            return f


def _log_tail(f: float, df1: float, df2: float) -> tuple[float, float]:
    """The log of F's upper tail, and how fast that falls with log f."""
    if f < 1:
        log_lower, steepness = _log_tail(min(1 / f, _LARGEST), df2, df1)
        lower = math.exp(log_lower)
        return math.log1p(-lower), steepness * lower / (1 - lower)

    # The tail is the incomplete beta function I(x; a, b) = x^a y^b / B(a, b) / fraction, where
    # y = 1 - x. Each factor is taken relative to its value at f = 1, so that nothing large cancels.
    a, b = df2 / 2, df1 / 2
    x0, y0 = a / (a + b), b / (a + b)
    rise, fall = y0 * (f - 1), x0 * (f - 1) / f
    log_density = (
        math.log(a * y0) / 2
        - _LOG_ROOT_TWO_PI
        + (_stirling_error(a + b) - _stirling_error(a) - _stirling_error(b))
        - a * math.log1p(rise)
        - b * (math.log1p(-fall) if fall < 0.5 else math.log(y0 + x0 / f))
    )
    fraction = _beta_fraction(a, b, x0 / (1 + rise), a * (rise / (1 + rise)))
    return log_density - math.log(fraction), fraction


def _beta_fraction(a: float, b: float, x: float, gap: float) -> float:
    """DiDonato and Morris's continued fraction, by Lentz's method. `gap` is a - (a + b) x."""
    value = c = a / (a + 1) * (gap + 1)
    d, m = 0.0, 0
    while True:
        m += 1
        span = a + 2 * m - 1
        shared = m * (b - m) * x / span
        numerator = shared * (a + m - 1) / span * (a + b + m - 1) * x
        denominator = m + shared + (a + m) / (span + 2) * (gap + 1 + m * (2 - x))
        d = 1 / (denominator + numerator * d)
        c = denominator + numerator / c
        value *= c * d
        if not abs(c * d - 1) > 3e-16:
            return value


def _stirling_error(z: float) -> float:
    """log Γ(z) less Stirling's approximation to it."""
    if z < 10:
        return math.log(math.gamma(z) * math.exp(z) / z ** (z - 0.5)) - _LOG_ROOT_TWO_PI
    total = 0.0
    for coefficient in _STIRLING_SERIES:
        total = total / (z * z) + coefficient
    return total / z
