"""What no library gives in one call: peers that string calls together, and then the floors."""

from itertools import combinations

import numpy as np
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import special, stats
from sklearn.decomposition import PCA
from sklearn.model_selection import KFold
from sklearn.preprocessing import scale
from statsmodels.stats import diagnostic

from sheetfit.core.diagnostics.auxiliary import MOST_FOR_WHITE
from sheetfit.core.diagnostics.normality import MOST_FOR_SHAPIRO

_POWERS = np.linspace(-2, 2, 41)


def diagnostics(d):
    """sheetfit's tests and influence, though with no p for Durbin-Watson and no findings."""
    result = d.ols()
    e, fitted, influence = result.resid, result.fittedvalues, result.get_influence()
    few = d.x.shape[1] <= MOST_FOR_WHITE
    return (
        d.n <= MOST_FOR_SHAPIRO and stats.shapiro(e),
        diagnostic.lilliefors(e),
        sm.stats.jarque_bera(e),
        stats.normaltest(e),
        diagnostic.het_breuschpagan(e, d.design),
        diagnostic.het_breuschpagan(e, np.vander(fitted, 2), robust=False),
        diagnostic.het_white(e, d.design if few else np.vander(fitted, 2)),
        sm.stats.durbin_watson(e),
        [diagnostic.acorr_breusch_godfrey(result, lags) for lags in (1, 2)],
        diagnostic.linear_reset(result),
        sm.OLS(d.y, np.vander(fitted, 3)).fit().pvalues,
        influence.cooks_distance,
        influence.ess_press,
        result.HC3_se,
        vif(d),
    )


def intervals(result, rows):
    found = result.get_prediction(rows)
    return found.conf_int(), found.conf_int(obs=True)


def vif(d):
    return np.linalg.inv(np.corrcoef(d.x.T)).diagonal()


def condition_indices(d):
    r = np.linalg.qr(d.design, "r")
    _, sizes, directions = np.linalg.svd(r / np.linalg.norm(r, axis=0))
    shares = (directions.T / sizes) ** 2
    return sizes[0] / sizes, shares / shares.sum(axis=1, keepdims=True)


def comparison(d):
    results = sm.OLS(d.y, d.design[:, :3]).fit(), d.ols()
    figures = [(each.rsquared_adj, each.aic, each.bic, each.pvalues) for each in results]
    return figures, results[1].compare_f_test(results[0])


def complete_rows(frame):
    values = frame.dropna().to_numpy()
    return sm.OLS(values[:, 0], np.c_[np.ones(len(values)), values[:, 1:]]).fit()


def _aic(d, columns):
    return sm.OLS(d.y, d.design[:, [0, *columns]]).fit().aic


def every_subset(d):
    """The best columns for each size."""
    subsets = (combinations(range(1, d.k + 1), size) for size in range(1, d.k + 1))
    return [min(each, key=lambda columns: _aic(d, columns)) for each in subsets]


def forward_steps(d):
    """The columns in the order that they enter, while AIC falls."""
    chosen, least = [], _aic(d, [])
    while others := set(range(1, d.k + 1)).difference(chosen):
        after, best = min((_aic(d, [*chosen, each]), each) for each in others)
        if after >= least:
            break
        chosen, least = [*chosen, best], after
    return chosen


def refits(d, size, replace, solve=lambda y, x: np.linalg.lstsq(x, y)[0]):
    random = np.random.default_rng(1)
    drawn = (
        random.integers(d.n, size=size) if replace else random.choice(d.n, size, replace=False)
        for _ in range(d.draws)
    )
    return np.quantile([solve(d.y[rows], d.design[rows]) for rows in drawn], [0.025, 0.975], axis=0)


def pcr(d):
    """One PCA for each of ten folds serves every number of components."""
    x, errors = scale(d.x), 0
    for train, test in KFold(10).split(x):
        pca, y = PCA().fit(x[train]), d.y - d.y[train].mean()
        slopes = y[train] @ pca.transform(x[train]) / pca.singular_values_**2
        errors += np.square(np.cumsum(pca.transform(x[test]) * slopes, axis=1).T - y[test]).sum(1)
    return np.linalg.lstsq(PCA(errors.argmin() + 1).fit_transform(x), y)


def tested(matrix, df):
    r = matrix[np.triu_indices(len(matrix), 1)]
    z, margin = np.arctanh(r), 1.96 / np.sqrt(df - 1)
    p = 2 * stats.t.sf(abs(r) * np.sqrt(df / (1 - r * r)), df)
    return p, np.tanh(z - margin), np.tanh(z + margin)


def describe(d):
    values = d.frame.to_numpy()
    return stats.describe(values, bias=False), np.median(values, axis=0), stats.mode(values)


def box_cox_in_a_loop(d):
    y = d.y / stats.gmean(d.y)
    return [sm.OLS(special.boxcox(y, power), d.design).fit().llf for power in _POWERS]


def permutations_in_a_loop(d):
    random = np.random.default_rng(1)
    ys = (random.permutation(d.y) if draw else d.y for draw in range(d.draws + 1))
    left = np.array([np.linalg.lstsq(d.design, y, rcond=0)[1] for y in ys])
    return (left <= left[0]).mean()


def each_on_the_rest(d):
    """A slope's t test is that of a partial correlation; this gives no intervals."""
    values, found = d.frame.to_numpy(), []
    for j in range(d.k):
        result = sm.OLS(values[:, j], sm.add_constant(np.delete(values, j, axis=1))).fit()
        t = result.tvalues[j + 1 :]
        found.append((t / np.sqrt(t * t + result.df_resid), result.pvalues[j + 1 :]))
    return np.hstack(found)


def two_factor_model(d):
    long = d.frame.assign(part=np.arange(d.n) // (d.n // 4)).melt("part")
    return sm.stats.anova_lm(smf.ols("value ~ C(part) * variable", long).fit())


# The floors.


def box_cox(d):
    """The profile at 41 powers, from one factorisation."""
    q = np.linalg.qr(d.design)[0]
    y = special.boxcox(d.y[:, None] / stats.gmean(d.y), _POWERS)
    return -d.n / 2 * np.log(np.square(y - q @ (q.T @ y)).sum(axis=0))


def permutation_test(d):
    q, y = np.linalg.qr(d.design)[0], d.y - d.y.mean()
    shuffled = np.random.default_rng(1).permuted(np.tile(y, (d.draws, 1)), axis=1)
    return (np.square(shuffled @ q).sum(axis=1) >= np.square(y @ q).sum()).mean()


def partial_correlations(d):
    precision = np.linalg.inv(np.cov(d.frame.to_numpy().T))
    sizes = np.sqrt(precision.diagonal())
    return tested(-precision / np.outer(sizes, sizes), d.n - len(sizes))


def two_factor_anova(d):
    """With four samples, and the ToolPak's summaries of cells, samples and columns."""
    cube = d.frame.to_numpy().reshape(4, d.n // 4, -1)
    (height, size, width), axes = cube.shape, (1, (1, 2), (0, 1))
    means = [cube.mean(axis, keepdims=True) for axis in axes]
    variances = [cube.var(axis, ddof=1) for axis in axes]
    cells, rows, columns = (each - means[0].mean() for each in means)
    ss = [cube.size * np.square(each).mean() for each in (rows, columns, cells - rows - columns)]
    df = np.array([height - 1, width - 1, (height - 1) * (width - 1)])
    within = height * width * (size - 1)
    return stats.f.sf(ss / df / variances[0].mean(), df, within), stats.f.isf(0.05, df, within)
