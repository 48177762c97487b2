import numpy as np
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import sheetfit as sf
from tests.core.variance.samples import close, table

DATA = table(200)


def likelihood(power, formula, weights):
    bent = DATA.assign(y=stats.boxcox(DATA.y, power))
    return smf.wls(formula, bent, weights=weights).fit().llf + (power - 1) * np.log(DATA.y).sum()


def test_without_predictors_it_is_scipy_s():
    y = np.random.default_rng(0).gamma(2, size=100)
    _, power, interval = stats.boxcox(y, alpha=0.1)
    ours = sf.fit("y ~ 1", {"y": y}, confidence=0.9).box_cox()
    close([ours["power"], ours["lower"], ours["upper"]], [power, *interval], 1e-6)


@pytest.mark.parametrize("weights", [None, DATA.w])
@pytest.mark.parametrize("formula", ["y ~ g + x", "y ~ g + x - 1"])
def test_the_likelihood_is_that_of_a_fit_to_each_power(formula, weights):
    ours = sf.fit(formula, DATA, weights=weights).box_cox()

    def at(*powers):
        return [likelihood(each, formula, 1.0 if weights is None else weights) for each in powers]

    close(ours.profile["log_likelihood"][::10], at(-2, -1, 0, 1, 2))
    close([ours["log_likelihood"]], at(ours["power"]))
    assert max(at(ours["power"] - 1e-4, ours["power"] + 1e-4)) < ours["log_likelihood"]
    close(at(ours["lower"]), [ours["log_likelihood"] - stats.chi2.ppf(0.95, 1) / 2])


@pytest.mark.parametrize(
    ("power", "suggested"),
    [
        (1, "[Net pay]"),
        (0, "log([Net pay])"),
        (0.5, "sqrt([Net pay])"),
        (-1, "I(1 / [Net pay])"),
        (-0.5, "I(1 / sqrt([Net pay]))"),
        (2, "[Net pay]^2"),
        (0.3, "[Net pay]^0.3"),
    ],
)
def test_the_suggestion_is_a_y_for_the_formula(power, suggested):
    line = DATA.x + np.random.default_rng(3).normal(0, 0.05, len(DATA))
    data = {"Net pay": line ** (1 / power) if power else np.exp(line), "x": DATA.x}
    ours = sf.fit("Net pay ~ x", data).box_cox()
    assert (ours["suggested_power"], ours["suggested_y"]) == (power, suggested)
    close(sf.fit(f"{suggested} ~ x", data).design.y, line)


def test_the_interval_stops_with_the_range():
    ours = sf.fit("I(y^0.1) ~ x", DATA).box_cox()
    assert ours["upper"] == 2
    assert "the interval stops" in " ".join(ours.notes)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("I(0 * y) ~ x", "is 0 in row 1"),
        ("y ~ x - 1", "needs a constant"),
        ("I(2 * x) ~ x", "the fit is perfect"),
        ("exp(5 * y) ~ x", "spans too much"),
    ],
)
def test_what_has_no_power(formula, message):
    with pytest.raises(sf.SheetfitError, match=message):
        sf.fit(formula, DATA).box_cox()
