import sys
from fractions import Fraction

import numpy as np
import pytest
import scipy
from sklearn.linear_model import ElasticNet, Lasso, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import sheetfit as sf
from sheetfit.core.shrinkage import descent, elastic_net, lasso, pcr, ridge
from tests.core.selection.brute import close, dealt, table

TIGHT = {"tol": 1e-14, "max_iter": 1_000_000}


def peer(method, penalty, x, y, w):
    """scikit-learn's intercept and slopes, in the data's units."""
    scaler = StandardScaler().fit(x, sample_weight=w)
    l2 = 0.5 * penalty / np.sqrt(np.cov(y, aweights=w, ddof=0))
    theirs = {
        ridge: Ridge(penalty * w.sum()),
        lasso: Lasso(penalty, **TIGHT),
        elastic_net: ElasticNet(penalty / 2 + l2, l1_ratio=penalty / (penalty + 2 * l2), **TIGHT),
    }[method].fit(scaler.transform(x), y, sample_weight=w)
    slopes = theirs.coef_ / scaler.scale_
    return np.r_[theirs.intercept_ - scaler.mean_ @ slopes, slopes]


@pytest.mark.parametrize("method", [ridge, lasso, elastic_net])
@pytest.mark.parametrize("shape", [(60, 6), (20, 40)])
@pytest.mark.parametrize("penalty", [0.01, 0.3])
def test_a_given_penalty_as_in_scikit_learn(method, shape, penalty):
    data = table(*shape)
    model = sf.fit("y ~ .", data, weights="w")
    found = method(model, penalty)
    close(found["estimate"], peer(method, penalty, model.design.x, data.y, data.w), 7)
    assert found.columns == ("term", "estimate", "standardized")
    close(
        [found.coefficient_path[name][found.chosen] for name in model.terms[1:]],
        found["estimate"][1:],
    )
    residual = np.average((data.y - found.fitted) ** 2, weights=data.w)
    close(found.statistics["r_squared"], 1 - residual / np.cov(data.y, aweights=data.w, ddof=0))


@pytest.mark.parametrize(("method", "digits"), [(ridge, 9), (lasso, 9), (elastic_net, 9)])
def test_each_fold_learns_its_own_scaling(method, digits):
    data = table()
    data.loc[0, "x1"] += 30
    model = sf.fit("y ~ . - h", data, weights="w")
    x, y, w = model.design.x, model.design.y, model.weights
    found = method(model, folds=4)
    for at in 10, 25, found.chosen:
        penalty, squares = found.path["penalty"][at], 0
        for held in dealt(60, 4):
            first, *slopes = peer(method, penalty, x[~held], y[~held], w[~held])
            squares += w[held] @ (y - first - x @ slopes)[held] ** 2
        close(found.path["cv_rmse"][at], np.sqrt(squares / w.sum()), digits)
    assert found.statistics["cv_rmse"] == found.path["cv_rmse"].min()
    simpler = method(model, folds=4, rule="1se").chosen
    errors, limit = found.path["cv_rmse"], found.path["cv_upper"][found.chosen]
    assert errors[simpler] <= limit < errors[:simpler].min(initial=np.inf)


@pytest.mark.parametrize("method", [ridge, lasso, elastic_net])
@pytest.mark.parametrize("formula", ["y ~ x0 * g + x1", "y ~ x0 + x1 - 1"])
def test_no_penalty_is_least_squares(method, formula):
    model = sf.fit(formula, table())
    close(method(model, 0)["estimate"], model.coefficients["estimate"], 8)


@pytest.mark.parametrize("method", [ridge, lasso, elastic_net, pcr])
def test_units_do_not_matter(method):
    data = table()
    usual = method(sf.fit("y ~ x0 + x1 + x2", data))["estimate"]
    data = data.assign(y=data.y * 1e6, x1=data.x1 * 1e-170)
    close(method(sf.fit("y ~ x0 + x1 + x2", data))["estimate"], usual * [1e6, 1e6, 1e176, 1e6], 8)


@pytest.mark.parametrize("seed", range(8))
def test_the_lasso_is_exact_where_descent_crawls(seed):
    """Its conditions for a minimum, on powers, copies and sums, and on too few rows."""
    data = table(*[(40, 4), (12, 30)][seed % 2], seed)
    model = sf.fit("y ~ . - g - h + poly(x0, 4) + I(x1 + x2) + I(-x3)", data)
    found, x = lasso(model, 1e-4), model.design.x
    pulls = (data.y - found.fitted).to_numpy() @ StandardScaler().fit_transform(x) / len(x) / 1e-4
    signs = np.sign(found["estimate"][1:])
    close(pulls[signs != 0], signs[signs != 0], 6)
    assert np.abs(pulls).max() < 1 + 1e-6


@pytest.mark.parametrize("mix", [1, 0.3])
@pytest.mark.parametrize("shape", [(80, 30), (12, 30), (20, 150)])
def test_every_fit_of_the_path_is_a_minimum(shape, mix):
    data = table(*shape)
    model = sf.fit("y ~ . + poly(x0, 4) + I(x1 + x2) + I(-x3)", data)
    found, x = elastic_net(model, 1e-3, mix=mix), StandardScaler().fit_transform(model.design.x)
    spread = data.y.std(ddof=0)
    for slopes, strength in zip(found.slopes.T, found.path["penalty"] / spread, strict=True):
        pulls = (data.y.to_numpy() / spread - x @ slopes) @ x / len(x)
        pulls -= strength * (1 - mix) * slopes
        close(pulls[slopes != 0], strength * mix * np.sign(slopes[slopes != 0]), atol=1e-10)
        assert np.abs(pulls).max() < strength * mix + 1e-10


@pytest.mark.parametrize("method", [lasso, elastic_net])
@pytest.mark.parametrize("shape", [(60, 6), (20, 40)])
def test_a_path_with_many_slopes_goes_on_by_coordinates(method, shape, monkeypatch):
    monkeypatch.setattr(descent, "_MOST_SOLVED", 3)
    monkeypatch.setattr(descent, "_MOST_SOLVED_IN_NET", 3)
    data = table(*shape)
    model = sf.fit("y ~ .", data, weights="w")
    found, x = method(model, 0.05), model.design.x
    close(found["estimate"], peer(method, 0.05, x, data.y, data.w), 7)
    first, *slopes = peer(method, found.path["penalty"][90], x, data.y, data.w)
    residual = np.average((data.y - first - x @ slopes) ** 2, weights=data.w)
    close(found.path["r_squared"][90], 1 - residual / np.cov(data.y, aweights=data.w, ddof=0), 2)


@pytest.mark.parametrize("mix", [1, 0.5])
def test_many_correlated_slopes_are_still_solved(mix):
    data = table(300, 230).drop(columns=["g", "h", "w"])
    model = sf.fit("y ~ .", data)
    found, x = elastic_net(model, 1, mix=mix), StandardScaler().fit_transform(model.design.x)
    y = StandardScaler().fit_transform(data[["y"]])[:, 0]
    slopes, strength = found.slopes[:, -1], found.path["penalty"][-1] / data.y.std(ddof=0)
    pulls = (y - x @ slopes) @ x / 300 - strength * (1 - mix) * slopes
    assert np.count_nonzero(slopes) > 200
    close(pulls[slopes != 0], strength * mix * np.sign(slopes[slopes != 0]), atol=1e-10)


@pytest.mark.parametrize("degree", [8, 12])
@pytest.mark.parametrize("penalty", [1e-10, 1e-12])
def test_a_tiny_penalty_on_powers_gives_the_minimum_of_exact_arithmetic(degree, penalty):
    random = np.random.default_rng(0)
    t = random.uniform(20, 30, 40)
    y = np.sin(0.6 * t) + random.normal(0, 0.1, 40)
    model = sf.fit(f"y ~ poly(t, {degree})", {"t": t, "y": y})
    found = lasso(model, penalty)
    signs, exact = np.sign(found["estimate"]).astype(int), np.vectorize(Fraction)
    signs[0], x = 0, exact(np.c_[np.ones(40), model.design.x])
    limits, on = exact(40 * penalty * x.astype(float).std(axis=0)), found["estimate"] != 0
    rows = np.c_[x[:, on].T @ x[:, on], exact(y) @ x[:, on] - (limits * signs)[on]]
    for at in range(len(rows)):  # Gauss-Jordan
        pivot = rows[at] / rows[at, at]
        rows -= np.outer(rows[:, at], pivot)
        rows[at] = pivot
    fitted = x[:, on] @ rows[:, -1]
    assert (np.abs((exact(y) - fitted) @ x) <= limits).all()
    close(found["estimate"][on], rows[:, -1].astype(float), 4)
    close(found.fitted, fitted.astype(float), atol=1e-6)


def test_a_tiny_penalty_on_too_few_rows_gives_the_least_sum_of_slopes():
    data = table(12, 30).drop(columns=["g", "h", "w"])
    scaled = StandardScaler().fit_transform(data)[1:]  # the rows sum to 0
    x, y = scaled[:, :-1], scaled[:, -1]
    least = scipy.optimize.linprog(np.ones(60), A_eq=np.c_[x, -x], b_eq=y).x
    found = lasso(sf.fit("y ~ .", data), 1e-12)
    close(found["standardized"][1:], least[:30] - least[30:], atol=1e-8)


@pytest.mark.parametrize("seed", range(10))
def test_a_mix_that_is_almost_a_lasso_settles(seed):
    model = sf.fit("y ~ g * h * x0", table(9, seed=seed))
    close(elastic_net(model, 1e-3, mix=1 - 1e-7).fitted, lasso(model, 1e-3).fitted, 6)


def test_an_ordinary_lasso_spares_the_import_of_scikit_learn(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.linear_model", None)
    assert lasso(sf.fit("y ~ .", table()))["estimate"][1] > 0


def test_new_rows():
    data = table()
    data.loc[0, "y"] = np.nan
    model = sf.fit("y ~ x0 + g", data)
    theirs = make_pipeline(StandardScaler(), Ridge(0.2 * 59)).fit(model.design.x, model.design.y)
    found = ridge(model, 0.2)
    new = found.predict({"x0": [2.0, 2.1], "g": ["c", "z"]})
    close(new["predicted"], [*theirs.predict([[2.0, 0, 1]]), np.nan])
    assert "not among the fitted levels" in new["note"][1]
    blank = [[data.x0[0], data.g[0] == "b", data.g[0] == "c"]]
    close(found.predict()["predicted"], theirs.predict(blank))


@pytest.mark.parametrize("method", [ridge, lasso, elastic_net, pcr])
def test_columns_that_do_not_vary(method):
    data = table().assign(flat=0.1, spike=np.arange(60) == 3)
    data.loc[7, "g"] = "rare"
    found = method(sf.fit("y ~ flat + x0 + g", data))
    assert found["estimate"][1] == 0
    assert 'coefficient 0: "flat"' in " ".join(found.notes)
    assert "1 row (" in " ".join(found.notes)
    assert np.isfinite(method(sf.fit("y ~ spike", data)).path["cv_rmse"]).all()


@pytest.mark.parametrize(
    ("formula", "fitting", "options", "message"),
    [
        ("y ~ x0", {}, {"penalty": -1}, "0 or more"),
        ("y ~ x0", {}, {"mix": 0}, "use ridge"),
        ("y ~ x0", {}, {"rule": "best"}, "not offered"),
        ("y ~ 1", {}, {}, "no predictor"),
        ("I(0 * y) ~ x0", {}, {}, "does not vary"),
        ("y ~ x0", {"ar1": "ml"}, {}, "independent rows"),
    ],
)
def test_what_is_refused(formula, fitting, options, message):
    with pytest.raises(sf.SheetfitError, match=message):
        elastic_net(sf.fit(formula, table(), **fitting), **options)


@pytest.mark.parametrize("formula", ["y ~ x0 + x1 + x2 + g", "y ~ x0 + x1 + x2 - 1"])
def test_tall_folds_are_predicted_as_by_scikit_learn(formula):
    data = table(1000)
    data.loc[7, "g"] = "rare"
    model = sf.fit(formula, data, weights="w")
    found, x, y, w = model.ridge(folds=3), model.design.x, model.design.y, model.weights
    constant, misses = model.design.constant, np.empty(1000)
    for step in 0, 50, 99:
        for held in dealt(1000, 3):
            centred = x - constant * np.average(x[~held], 0, w[~held])
            spreads = np.sqrt(np.average(centred[~held] ** 2, 0, w[~held]))
            z = centred / np.where(spreads, spreads, np.inf)
            ridge = Ridge(found.path["penalty"][step] * w[~held].sum(), fit_intercept=constant)
            misses[held] = y[held] - ridge.fit(z[~held], y[~held], w[~held]).predict(z[held])
        close(found.path["cv_rmse"][step], np.sqrt(np.average(misses**2, weights=w)))
