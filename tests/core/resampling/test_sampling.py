from collections import Counter
from itertools import islice, permutations, product

import numpy as np
import pytest
from scipy.stats import chisquare

import sheetfit as sf
from sheetfit.core.formula.expressions import Column
from sheetfit.core.resampling import bootstrap, sampling
from sheetfit.core.resampling.fan import fan
from sheetfit.core.resampling.samples import draw
from tests.core.resampling.samples import DATA, X, Y, close, drawn, least_squares


@pytest.mark.parametrize("replace", [False, True])
def test_each_sample_has_its_own_weighted_fit(replace):
    samples, weights = islice(draw(3, 40, 12, replace), 50), DATA.w.to_numpy()
    refits = np.array([least_squares(X[rows], Y[rows], weights[rows]) for rows in samples])
    model = sf.fit("y ~ x + z", DATA, weights="w")
    ours = sampling(model, 12, samples=50, seed=3, replace=replace)
    close(ours.draws, refits)
    close(ours["population"], least_squares(X, Y, weights))
    close([ours["mean"], ours["std_error"]], [refits.mean(axis=0), refits.std(axis=0, ddof=1)])
    close([ours["lower"], ours["upper"]], np.quantile(refits, [0.025, 0.975], axis=0))


@pytest.mark.parametrize("replace", [False, True])
def test_every_sample_is_as_likely_as_any_other(replace):
    counts = Counter(map(tuple, islice(draw(1, 5, 3, replace), 6000)))
    assert counts.keys() == set(
        product(range(5), repeat=3) if replace else permutations(range(5), 3)
    )
    assert chisquare(list(counts.values())).pvalue > 0.01


@pytest.mark.parametrize("offset", [0, 2000])
def test_a_few_samples_of_a_long_table(offset):
    x, noise, weights = np.random.default_rng(0).uniform(1, 9, (3, 2000))
    data = {"y": x**2 + noise, "x": x + offset, "w": weights}
    samples = islice(draw(1, 2000, 12, False), 20)
    refits = [np.polyfit(x[at], data["y"][at], 2, w=np.sqrt(weights[at]))[0] for at in samples]
    close(sampling(sf.fit("y ~ poly(x, 2)", data, weights="w"), 12, samples=20).draws[:, 2], refits)


def test_a_mean_varies_as_survey_theory_says():
    ours = sampling(sf.fit("y ~ 1", DATA), samples=4000)
    assert "samples of 20 rows" in ours.title
    close(ours["std_error"], Y.std(ddof=1) * np.sqrt((1 - 20 / 40) / 20), 0.04)


def test_samples_that_lack_a_level_are_counted():
    both = sum(set(DATA.g[rows]) >= {"a", "b"} for rows in islice(draw(1, 40, 4, False), 200))
    assert sampling(sf.fit("y ~ g", DATA), 4, samples=200)["samples"][1] == both < 200


@pytest.mark.parametrize("size", [-1, 1, 40, 10**9])
def test_a_size_must_suit_the_model_and_the_table(size):
    with pytest.raises(sf.SheetfitError, match=r"from 2, .* to 39"):
        sampling(sf.fit("y ~ x", DATA), size)


def test_correlated_errors_are_refused():
    with pytest.raises(sf.SheetfitError, match="does not apply"):
        sampling(sf.fit("y ~ x", DATA, ar1="ml"), 10)


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ poly(x, 2) + z * g", "y ~ x + log(x) + z"])
def test_the_fan_is_the_predictions_of_the_resamples(formula):
    model = sf.fit(formula, DATA)
    ours = fan(bootstrap(model, resamples=40), Column("x"))
    held = {"x": ours.x, "z": DATA.z.mean(), "g": "a"}
    close(ours.x[[0, -1]], [DATA.x.min(), DATA.x.max()])
    close(ours.fitted, model.predict(held)["predicted"])
    refit = sf.fit(formula, DATA.iloc[drawn(40, 3)[2]])
    close(ours.lines[2], refit.predict(held)["predicted"])
    close(ours.data_y, model.predict(held | {"x": DATA.x})["predicted"] + model.residuals)
