"""The twins of Excel's functions, from Python."""

from functools import cache

import numpy as np
from scipy import linalg, stats

import sheetfit as sf
from benchmarks.data import ILL, LARGE, SMALL, WIDE
from benchmarks.tables import Work


@cache
def x(d):
    return d.x[:, 0].copy()


@cache
def p(d):
    """One probability for the small input, and a column of them for the large."""
    return 0.05 if d is SMALL else np.linspace(0.001, 0.999, d.n // 10)


def least_squares(name, run, then, of=lambda y: y):
    """Beside both libraries' lstsq, given the column of ones, on some function `of` y."""
    peers = {
        f"{library} lstsq": lambda d, solve=solve: then(d, solve(d.design, of(d.y))[0])
        for library, solve in [("SciPy", linalg.lstsq), ("NumPy", np.linalg.lstsq)]
    }
    return Work(name, lambda d: run(d.y, d.x), peers)


def paired(name, run, peers):
    return Work(name, run, peers, [SMALL, LARGE])


POLYFIT = {"np.polyfit": lambda d: np.polyfit(x(d), d.y, 1)}
LINREGRESS = {"SciPy linregress": lambda d: stats.linregress(x(d), d.y)}

WORKS = [
    least_squares("LINEST", sf.linest, lambda _, b: b),
    Work(
        "LINEST with statistics",
        lambda d: sf.linest(d.y, d.x, stats=True),
        {"statsmodels": lambda d: ((result := d.ols()).bse, result.rsquared, result.fvalue)},
    ),
    least_squares("LOGEST", sf.logest, lambda _, b: np.exp(b), np.log),
    least_squares("TREND", sf.trend, lambda d, b: d.design @ b),
    least_squares("GROWTH", sf.growth, lambda d, b: np.exp(d.design @ b), np.log),
    paired("LINEST of one x", lambda d: sf.linest(d.y, x(d)), POLYFIT),
    paired("SLOPE, INTERCEPT", lambda d: sf.slope(d.y, x(d)), POLYFIT | LINREGRESS),
    paired("STEYX", lambda d: sf.steyx(d.y, x(d)), LINREGRESS),
    paired(
        "FORECAST",
        lambda d: sf.forecast(7, d.y, x(d)),
        {"np.polyfit": lambda d: np.polyval(np.polyfit(x(d), d.y, 1), 7)},
    ),
    paired(
        "CORREL, PEARSON, RSQ",
        lambda d: sf.correl(d.y, x(d)),
        {"np.corrcoef": lambda d: np.corrcoef(d.y, x(d))},
    ),
    paired(
        "COVARIANCE.S, .P",
        lambda d: sf.covariance_s(d.y, x(d)),
        {"np.cov": lambda d: np.cov(d.y, x(d))},
    ),
    paired("DEVSQ", lambda d: sf.devsq(d.y), {"np.var": lambda d: np.var(d.y) * d.n}),
    paired(
        "T.DIST.2T", lambda d: sf.t_dist_2t(p(d), 9), {"SciPy": lambda d: 2 * stats.t.sf(p(d), 9)}
    ),
    paired(
        "T.INV.2T", lambda d: sf.t_inv_2t(p(d), 9), {"SciPy": lambda d: stats.t.isf(p(d) / 2, 9)}
    ),
    paired(
        "F.DIST.RT", lambda d: sf.f_dist_rt(p(d), 3, 9), {"SciPy": lambda d: stats.f.sf(p(d), 3, 9)}
    ),
    paired(
        "F.INV.RT", lambda d: sf.f_inv_rt(p(d), 3, 9), {"SciPy": lambda d: stats.f.isf(p(d), 3, 9)}
    ),
]


def show(bench):
    bench.grid("Excel's functions from Python", WORKS, [SMALL, LARGE, WIDE, ILL])
