"""Every analysis from Python. Both sides start from the data, so the fit is timed too."""

from functools import cache

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.linear_model import ElasticNetCV, LassoCV, LinearRegression, RidgeCV
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import scale
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.multicomp import pairwise_tukeyhsd

import sheetfit as sf
from benchmarks import peers
from benchmarks.data import ILL, INPUTS, LARGE, LEVELS, SMALL, WIDE, Input, estimates, inference
from benchmarks.tables import FLOOR, Work
from sheetfit.core.diagnostics.residuals import Residuals
from sheetfit.core.influence import Influence

NUMERIC = SMALL, LARGE, WIDE, ILL
fitted, ols = cache(Input.fit), cache(Input.ols)


@cache
def by_formula(d):
    return smf.ols(d.formula, d.frame).fit()


@cache
def grouped(d):
    """y with one category: the input's own, or one of five levels."""
    return (d if d.levels else Input(d.n, 1, (5,))).frame[["y", "g1"]]


@cache
def with_blanks(d):
    values, random = d.frame.to_numpy(copy=True), np.random.default_rng(2)
    values[random.permutation(d.n)[: d.n // 5], random.integers(d.k + 1, size=d.n // 5)] = np.nan
    return pd.DataFrame(values, columns=d.frame.columns)


@cache
def new_rows(d):
    """A tenth beyond the fitted ones, so that some extrapolate."""
    x = d.x + 0.1 * (d.x - d.x.mean(axis=0))
    return d.frame if d.levels else x, np.c_[np.ones(d.n), x]


def compare(d):
    return sf.compare(sf.fit(d.y, d.x[:, :2]), sf.fit(d.y, d.x))


def sample_size(d):
    return max(50, 4 * d.k)


def least_penalty(d):
    return 1e-4 if d.n > d.k else 1e-2


FIT = Work(
    "fit",
    lambda d: estimates(d.fit()),
    {"statsmodels": lambda d: inference(d.ols()), "R": "summary(lm(y ~ ., d))"},
)
BOOTSTRAP = Work(
    "bootstrap",
    lambda d: d.fit().bootstrap(resamples=d.draws)["lower"],
    {"lstsq in a loop": lambda d: peers.refits(d, d.n, replace=True)},
)
SUBSETS = Work(
    "best subsets",
    lambda d: d.fit().best_subsets(),
    {
        "R leaps": "summary(regsubsets(x, y, nvmax = ncol(x)))",
        "statsmodels in a loop": peers.every_subset,
    },
    only_on={"statsmodels in a loop": [SMALL, ILL]},  # the others take it up to years
)
LASSO = Work(
    "lasso",
    lambda d: d.fit().lasso(),
    {"scikit-learn": lambda d: LassoCV(eps=least_penalty(d), cv=10).fit(scale(d.x), d.y)},
)

MODELS = [
    FIT,
    Work(
        "fit with a fifth of the rows incomplete",
        lambda d: estimates(sf.fit(d.formula, with_blanks(d))),
        {
            "statsmodels' formulas": lambda d: inference(smf.ols(d.formula, with_blanks(d)).fit()),
            "its arrays": lambda d: inference(peers.complete_rows(with_blanks(d))),
        },
        NUMERIC,
    ),
    Work(
        "every diagnostic",
        lambda d: d.fit().diagnose(),
        {"statsmodels, SciPy": peers.diagnostics},
    ),
    Work(
        "Durbin-Watson with p",
        lambda d: Residuals.of(Influence(d.fit())).durbin_watson,
        {"R lmtest": "dwtest(y ~ ., data = d, exact = nrow(d) <= 300)"},
    ),
    Work(
        "leverage, Cook, studentized, DFBETAS",
        lambda d: ((model := d.fit()).observations, model.dfbetas()),
        {"R": "influence.measures(lm(y ~ ., d))"},
    ),
    Work(
        "predictions of a fitted model",
        lambda d: fitted(d).predict(new_rows(d)[0]),
        {
            "statsmodels": lambda d: peers.intervals(ols(d), new_rows(d)[1]),
            "its formulas": lambda d: peers.intervals(by_formula(d), d.frame),
            "R": "predict(model, d, interval = 'prediction', se.fit = TRUE)",
        },
        only_on={"its formulas": [LEVELS]},  # these code the categories, as sheetfit must
    ),
    Work(
        "VIF",
        lambda d: d.fit().vif(),
        {"statsmodels, NumPy": lambda d: (d.ols(), peers.vif(d)), "R car": "vif(lm(y ~ ., d))"},
    ),
    Work(
        "condition indices",
        lambda d: d.fit().condition_indices(),
        {"statsmodels, NumPy": lambda d: (d.ols(), peers.condition_indices(d))},
    ),
    Work(
        "design matrix, with its fit",
        lambda d: d.fit().design_matrix(),
        {"R": "model.matrix(lm(y ~ ., d))"},
    ),
    Work(
        "ANOVA by term",
        lambda d: d.fit().anova(),
        {
            "statsmodels": lambda d: anova_lm(smf.ols(d.formula, d.frame).fit(), typ=2),
            "R car": "Anova(lm(y ~ ., d))",
        },
        [SMALL, LARGE, WIDE, LEVELS],  # on the ill-conditioned input, car stops with an error
    ),
    Work("model comparison", compare, {"statsmodels": peers.comparison}, NUMERIC),
    Work(
        "hypothesis test",
        lambda d: d.fit().test("x1 = x2" if d.levels else "X Variable 1 = X Variable 2"),
        {"statsmodels": lambda d: d.ols().t_test(np.r_[0, 1, -1, np.zeros(d.x.shape[1] - 2)])},
    ),
    Work(
        "Tukey",
        lambda d: sf.fit("y ~ g1", grouped(d)).tukey(),
        {
            "statsmodels": lambda d: pairwise_tukeyhsd(grouped(d).y, grouped(d).g1),
            "R": "TukeyHSD(aov(y ~ g1, d))",
        },
        [SMALL, LARGE, LEVELS],
        {"statsmodels": [SMALL, LARGE], "R": [LEVELS]},
    ),
    Work(
        "Box-Cox",
        lambda d: d.fit().box_cox(),
        {
            "statsmodels in a loop": peers.box_cox_in_a_loop,
            "R MASS": "boxcox(y ~ x, plotit = FALSE)",
            FLOOR: peers.box_cox,
        },
    ),
    BOOTSTRAP,
    Work(
        "permutation test",
        lambda d: d.fit().permutation_test(permutations=d.draws),
        {"lstsq in a loop": peers.permutations_in_a_loop, FLOOR: peers.permutation_test},
    ),
    Work(
        "sampling",
        lambda d: d.fit().sampling(sample_size(d), samples=d.draws),
        {"lstsq in a loop": lambda d: peers.refits(d, sample_size(d), replace=False)},
        NUMERIC,
    ),
    SUBSETS._replace(on=[SMALL, LARGE, ILL]),
    Work(
        "stepwise, forward",
        lambda d: d.fit().stepwise(direction="forward"),
        {
            "R leaps": "summary(regsubsets(x, y, nvmax = ncol(x), method = 'forward'))",
            "statsmodels in a loop": peers.forward_steps,
        },
        NUMERIC,
        {"statsmodels in a loop": [SMALL, LARGE, ILL]},  # the wide input takes it minutes
    ),
    Work(
        "cross-validation",
        lambda d: d.fit().cross_validate(),
        {"scikit-learn": lambda d: cross_val_predict(LinearRegression(), d.x, d.y, cv=10)},
    ),
    Work(
        "ridge",
        lambda d: d.fit().ridge(),
        {"scikit-learn": lambda d: RidgeCV(np.geomspace(1e-3, 1e6, 100)).fit(scale(d.x), d.y)},
    ),
    LASSO,
    Work(
        "elastic net",
        lambda d: d.fit().elastic_net(),
        {"scikit-learn": lambda d: ElasticNetCV(eps=5e-5, cv=10).fit(scale(d.x), d.y)},
    ),
    Work("component regression", lambda d: d.fit().pcr(), {"scikit-learn": peers.pcr}),
]

COLUMNS = [
    Work(
        "correlations with p and intervals",
        lambda d: sf.correlation(d.frame),
        {"np.corrcoef, SciPy": lambda d: peers.tested(np.corrcoef(d.frame.to_numpy().T), d.n - 2)},
    ),
    Work(
        "partial correlations",
        lambda d: sf.partial_correlation(d.frame),
        {"statsmodels": peers.each_on_the_rest, FLOOR: peers.partial_correlations},
        only_on={"statsmodels": [SMALL, LARGE, ILL]},  # the wide input takes it many seconds
    ),
    Work(
        "dummies",
        lambda d: sf.dummies(grouped(d), ["g1"]),
        {"pandas": lambda d: pd.get_dummies(grouped(d).g1, drop_first=True, dtype=float)},
        [SMALL, LARGE, LEVELS],
    ),
    Work(
        "principal components",
        lambda d: sf.pca(d.frame),
        {"scikit-learn": lambda d: PCA().fit(scale(d.frame.to_numpy()))},
    ),
    Work(
        "single-factor ANOVA",
        lambda d: sf.anova_single(d.frame),
        {"SciPy": lambda d: stats.f_oneway(*d.frame.to_numpy().T)},
    ),
    Work(
        "two-factor ANOVA",
        lambda d: sf.anova_two_factor(d.frame, rows_per_sample=d.n // 4),
        {"statsmodels": peers.two_factor_model, FLOOR: peers.two_factor_anova},
        only_on={"statsmodels": [SMALL, ILL]},  # the others' designs take it gigabytes
    ),
    Work(
        "correlation matrix",
        lambda d: sf.toolpak_correlation(d.frame),
        {
            "pandas": lambda d: d.frame.corr(),
            "np.corrcoef": lambda d: np.corrcoef(d.frame.to_numpy().T),
        },
    ),
    Work(
        "covariance matrix",
        lambda d: sf.covariance(d.frame),
        {
            "pandas": lambda d: d.frame.cov(ddof=0),
            "np.cov": lambda d: np.cov(d.frame.to_numpy().T, ddof=0),
        },
    ),
    Work("descriptive statistics", lambda d: sf.describe(d.frame), {"SciPy": peers.describe}),
]


def show(bench):
    columns = [each._replace(on=each.on or NUMERIC) for each in COLUMNS]
    bench.grid("Analyses from Python", [*MODELS, *columns], INPUTS)
