"""The work for which a ratio is promised."""

from functools import cache

import numpy as np
import scipy.linalg
import statsmodels.api as sm
import statsmodels.formula.api as smf
from statsmodels.stats.outliers_influence import variance_inflation_factor

import sheetfit as sf
from benchmarks import hosts, peers
from benchmarks.data import Input, estimates, inference
from benchmarks.groups.analyses import BOOTSTRAP, FIT, LASSO, SUBSETS
from benchmarks.tables import FLOOR, Work


def gelsy(d):
    return scipy.linalg.lstsq(d.design, d.y, lapack_driver="gelsy", check_finite=False)


def influence(d):
    found = d.ols().get_influence()
    return found.cooks_distance, found.resid_studentized_external, found.dfbetas


def ols_in_a_loop(d):
    return peers.refits(d, d.n, True, lambda y, x: sm.OLS(y, x).fit().params)


def in_a_cell(name, function, arguments, **options):
    made = cache(arguments)
    peer = {f"{FLOOR}: np.array of the tuples": lambda d: np.array(tuples(d))}
    return Work(name, lambda d: hosts.call(function, *made(d), **options), peer)


@cache
def tuples(d):
    return hosts.rows_of(d.frame, headers=False)


def y_and_x(d):
    parts = d.frame[["y"]], d.frame.drop(columns="y")
    return [hosts.delivered(hosts.rows_of(each, False), at) for at, each in enumerate(parts, 1)]


def table(d, blanks=0):
    frame = d.frame.astype(object)
    frame.iloc[np.linspace(0, d.n - 1, blanks, dtype=int), 1] = None
    return hosts.delivered(hosts.rows_of(frame)), "y ~ ."


OLS = FIT._replace(peers={"statsmodels": FIT.peers["statsmodels"]})
LSTSQ = {
    "lstsq (gelsd), no errors": lambda d: np.linalg.lstsq(d.design, d.y),
    "lstsq (gelsy), no errors": gelsy,
}
FORMULA = Work(
    "fit from a formula",
    lambda d: estimates(sf.fit(d.formula, d.frame)),
    {"statsmodels": lambda d: inference(smf.ols(d.formula, d.frame).fit())},
)
INFLUENCE = Work(
    "leverage, Cook, studentized, DFBETAS",
    lambda d: ((model := d.fit()).observations, model.dfbetas()),
    {"statsmodels": influence},
)
VIF = Work(
    "VIF",
    lambda d: d.fit().vif(),
    {"statsmodels": lambda d: [variance_inflation_factor(d.design, j + 1) for j in range(d.k)]},
)
CELLS = [
    in_a_cell("SF_LINEST", "SF_LINEST", lambda d: (*y_and_x(d), True, True)),
    in_a_cell("SF_COEF of y and x", "SF_COEF", y_and_x),
    in_a_cell("SF_REGRESS of a table", "SF_REGRESS", table),
    in_a_cell("SF_REGRESS with 100 blanks", "SF_REGRESS", lambda d: table(d, 100)),
    in_a_cell("SF_RESIDUALS", "SF_RESIDUALS", table),
    in_a_cell("SF_STAT of a kept fit", "SF_STAT", lambda d: (*table(d), "r_squared"), afresh=False),
]


def contests():
    """One at a time, since the inputs hold much memory."""
    yield OLS, Input(50, 3), 3
    yield OLS, Input(1_000, 10), 3
    for n in 100_000, 1_000_000:
        yield OLS._replace(peers=OLS.peers | LSTSQ), Input(n, 20), 10, 3, 3
    yield OLS, Input(100_000, 10, ill_conditioned=True), 1
    yield OLS, Input(5_000, 200, ill_conditioned=True)
    yield FORMULA, Input(50, 2, (3,)), 10
    yield FORMULA, Input(100_000, 10, (8, 4)), 4
    yield VIF, Input(20_000, 20), 50
    yield INFLUENCE, Input(2_000, 10), 100
    loops = {"statsmodels in a loop": ols_in_a_loop} | BOOTSTRAP.peers
    yield BOOTSTRAP._replace(peers=loops), Input(395, 6), 20, 5
    for data in Input(500, 20), Input(500, 30), Input(500, 30, equally_strong=True):
        yield SUBSETS._replace(peers={"R leaps": SUBSETS.peers["R leaps"]}), data
    yield LASSO, Input(50, 200), 0.83
    cells = Input(100_000, 9)
    for work in CELLS:
        yield work, cells, 0.4


def show(bench):
    bench.listing("Targets", contests())
