"""Fits too wide for Decimals and too ill-conditioned for doubles, against rational arithmetic."""

import decimal
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.linalg import hadamard

import sheetfit as sf
from sheetfit.core.solver import solve
from sheetfit.core.solver.pairs import Pairs
from sheetfit.core.solver.sliced import Combiner
from sheetfit.core.solver.whitening import Scaling
from sheetfit.core.variance.ar1 import Timeline
from tests.core.solver.rational import digits, exact_fit
from tests.core.solver.test_accuracy import conditioned

exactly = np.frompyfunc(Fraction, 1, 1)
K = 17


def refined(solution):
    assert isinstance(solution.elimination.weights, Pairs)
    return solution


def rss(y, x):
    residuals = exactly(y) - np.c_[[1] * len(y), exactly(x)] @ exact_fit(x, y).coefficients
    return residuals @ residuals


@pytest.mark.parametrize("cuts", [1, 2, 3])
def test_each_cut_adds_its_digits_to_a_product(cuts):
    """Thirty terms of size 1, each to 53 bits and 23 a cut, up to those of a double-double."""
    random = np.random.default_rng(0)
    sizes = 10 ** random.uniform(-9, 9, 30)
    rows, weights = random.uniform(-1, 1, (30, 5)), np.triu(random.uniform(-1, 1, (30, 45)))
    rows, weights = rows * sizes[:, None], weights / sizes[:, None]
    high, low = Combiner(weights, weights * 2.0**-55, sizes, cuts).pairs(rows, rows * 2.0**-56)
    true = exactly(weights.T) @ exactly(rows) * (1 + Fraction(1, 2**55)) * (1 + Fraction(1, 2**56))
    assert abs(exactly(high) + exactly(low) - true).max() < 30 * 2.0 ** -min(53 + 23 * cuts, 106)


@pytest.mark.parametrize(
    ("n", "condition", "noise", "constant"),
    [(20, 1e6, 1, True), (900, 1e10, 1, True), (60, 1e9, 1e-6, False), (300, 10, 1e-9, True)],
)
def test_twelve_digits(n, condition, noise, constant):
    random = np.random.default_rng(n)
    x = conditioned(random, n, K, condition) + random.normal(size=K) * 10
    y = x @ (random.normal(size=K) * (random.random(K) < 0.7)) + noise * random.normal(size=n)
    x *= 10 ** random.uniform(-6, 6, K)
    solution, exact = refined(solve(x, y, constant=constant)), exact_fit(x, y, constant)
    assert digits(solution, exact) >= 12
    assert solution.r_squared == pytest.approx(exact.r_squared, abs=1e-13)
    spread = np.linalg.norm(solution.residuals(x, y)) / solution.df_residual**0.5
    assert [solution.sigma, spread] == pytest.approx([exact.sigma] * 2, rel=1e-12, abs=0)
    q = solution.orthonormal(x, None)
    assert q.T @ q == pytest.approx(np.identity(K + constant), abs=1e-12)


def test_whole_weights_are_repeated_rows():
    random = np.random.default_rng(1)
    x, y = conditioned(random, 40, K, 1e9) + 3, random.normal(size=40)
    counts = random.integers(1, 9, 40)
    table = sf.fit(y, np.c_[x, x[:, 2]], weights=counts).coefficients
    exact = exact_fit(x.repeat(counts, axis=0), y.repeat(counts))
    errors = np.array(exact.std_errors) * ((counts.sum() - K - 1) / (40 - K - 1)) ** 0.5
    assert table["std_error"][:-1] == pytest.approx(errors, rel=1e-12)
    assert (
        abs(table["estimate"][:-1] - np.array(exact.coefficients, float)) < 1e-12 * errors
    ).all()
    assert np.isnan(table["estimate"][-1])


@pytest.mark.parametrize("phi", [-0.999999, 0.999999])
@pytest.mark.parametrize("condition", [1, 1e7])
def test_errors_that_are_all_but_a_random_walk(condition, phi):
    random, n = np.random.default_rng(5), 40
    x = conditioned(random, n, K, condition).cumsum(axis=0).cumsum(axis=0) + 9
    y = random.normal(size=n).cumsum()
    whitening = Timeline(None, n).whitening(phi, None)
    rows = exactly(np.c_[np.ones(n), x, y]).T
    rows = sum(exactly(factors) * rows[:, taken] for factors, taken in whitening.terms())
    exact = exact_fit(rows[:-1].T, rows[-1], False)
    assert digits(solve(x, y, whitening=whitening), exact) >= 12


def test_redundant_columns_among_ill_conditioned_ones():
    random = np.random.default_rng(2)
    x, y = conditioned(random, 50, K, 1e8) + 1, random.normal(size=50)
    rounded = [float(f"{each:.15g}") for each in x[:, 0] / 3 + x[:, 4]]
    whole = np.c_[x[:, :6], rounded, np.zeros(50), x[:, 6:], x[:, -1] * 2.54]
    solution = refined(solve(whole, y))
    assert np.flatnonzero(~solution.kept).tolist() == [7, 8, K + 3]
    kept = solution.kept
    rest = SimpleNamespace(
        coefficients=solution.coefficients[kept], std_errors=solution.std_errors[kept]
    )
    assert digits(rest, exact_fit(x, y)) >= 12


@pytest.mark.parametrize("n", [25, 60])
def test_a_perfect_fit_has_its_own_coefficients(n):
    random = np.random.default_rng(3)
    x, slopes = random.integers(-99, 99, (n, 40)).astype(float), np.r_[np.arange(20) % 3, [0] * 20]
    solution = refined(solve(x, 7 + x @ slopes))
    assert solution.perfect
    assert solution.kept.sum() == min(n, 41)
    assert solution.coefficients.tolist() == [7, *slopes]


@pytest.mark.parametrize("degree", [6, 7])
def test_tests_of_a_polynomial_in_the_year_beside_many_levels(degree):
    random, n = np.random.default_rng(4), 70
    year, group = random.integers(2000, 2020, n), np.arange(n) % 14
    y = random.normal(size=n) + 1e6
    model = sf.fit(f"y ~ poly(year, {degree}) + C(group)", {"y": y, "year": year, "group": group})
    powers = year.astype(object)[:, None] ** np.arange(1, degree + 1).astype(object)
    dummies = (group[:, None] == np.arange(1, 14)).astype(int)
    both = np.c_[powers, dummies]
    exact, full = exact_fit(both, y), rss(y, both)
    assert digits(refined(model.solution), exact) >= 12
    gains = np.array([rss(y, dummies) - full, rss(y, powers) - full], float)
    assert model.anova()["ss"][:2] == pytest.approx(gains, rel=1e-12)
    assert model.anova(1)["ss"][0] == pytest.approx(
        float(rss(y, both[:, :0]) - rss(y, powers)), 1e-12
    )
    f = gains[0] / degree / float(full) * (n - 14 - degree)
    assert model.test(f"poly(year, {degree}) = 0")["f"] == pytest.approx([f], rel=1e-12)
    assert model.tukey()["std_error"][:13] == pytest.approx(exact.std_errors[-13:], rel=1e-12)


def test_more_than_a_thousand_columns():
    """Hadamard's columns are orthogonal, so adding the first to all the rest has a known effect."""
    columns, slopes = hadamard(2048).astype(float), np.arange(1100) % 5 - 2.0
    x = columns[:, 1:1101].copy()
    y = x @ slopes + columns[:, -1]
    x[:, 1:] += 2.0**24 * x[:, :1]
    solution = refined(solve(x, y))
    assert solution.coefficients[2:] == pytest.approx(slopes[1:], abs=1e-13)
    assert solution.std_errors[2:] == pytest.approx((2048 - 1101) ** -0.5, rel=1e-12)


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_a_perfect_fit_with_no_constant_does_not_go_by_the_units_of_the_first_column(scale):
    x = np.random.default_rng(6).integers(1, 99, (40, K)).astype(float)
    slopes = np.arange(K) % 3
    y = x @ slopes
    x[:, 0] *= scale
    assert refined(solve(x, y, constant=False)).coefficients.tolist() == slopes.tolist()


def test_a_small_sum_of_squares_in_a_nearly_perfect_fit():
    random, n = np.random.default_rng(7), 40
    year, group = random.integers(1990, 2020, n), np.arange(n) % 12
    y = group + 1e-7 * random.normal(size=n)
    model = sf.fit("y ~ poly(year, 6) + C(group)", {"y": y, "year": year, "group": group})
    powers = year.astype(object)[:, None] ** np.arange(1, 7).astype(object)
    dummies = (group[:, None] == np.arange(1, 12)).astype(int)
    refined(model.solution)
    gain = rss(y, dummies) - rss(y, np.c_[powers, dummies])
    assert model.anova()["ss"][0] == pytest.approx(float(gain), rel=1e-12, abs=0)


def test_long_and_narrow_with_weights():
    random, n = np.random.default_rng(8), 2000
    x, y = conditioned(random, n, 3, 1e9) + 3, random.normal(size=n)
    roots = random.uniform(0.1, 9, n)
    rows = exactly(np.c_[np.ones(n), x, y]) * exactly(roots)[:, None]
    solution = refined(solve(x, y, whitening=Scaling(roots)))
    assert digits(solution, exact_fit(rows[:, :-1], rows[:, -1], False)) >= 12


@pytest.mark.parametrize("seed", [5, 32, 41])
def test_residuals_when_a_column_is_kept_only_in_the_last_pass(seed):
    random, n = np.random.default_rng(seed), 40
    x, y = random.normal(size=(n, K)), random.normal(size=n)
    x[:, -1] = x[:, :-1].sum(axis=1) + x[:, -1] / 1e12
    roots = 10 ** random.uniform(-3, 3, n)
    rows = exactly(np.c_[np.ones(n), x, y]) * exactly(roots)[:, None]
    exact = exact_fit(rows[:, :-1], rows[:, -1], False)
    residuals = (rows[:, -1] - rows[:, :-1] @ exact.coefficients).astype(float)
    solution = refined(solve(x, y, whitening=Scaling(roots)))
    assert solution.residuals(x, y) * roots == pytest.approx(residuals, abs=1e-12 * exact.sigma)


@pytest.mark.parametrize("spread", [0, 1, 4])
def test_weights_do_not_change_what_is_redundant(spread):
    random, verdicts = np.random.default_rng(9), []
    x, y = random.normal(size=(60, K)), random.normal(size=60)
    whitening = Scaling(10 ** random.uniform(-spread, spread, 60))
    for blur in np.geomspace(1e-16, 1e-10, 13):
        whole = np.c_[x, x[:, 0] * (1 + blur * random.normal(size=60))]
        verdicts.append(solve(whole, y).kept[-1])
        assert solve(whole, y, whitening=whitening).kept[-1] == verdicts[-1]
    assert set(verdicts) == {True, False}


def test_a_redundant_column_that_stands_in_beside_its_own_products():
    random, n = np.random.default_rng(13), 40
    year, group = random.integers(1990, 2020, n), random.integers(0, 6, n)
    size, y = np.array([451, 160, 160, 149, 702, 350])[group], group + random.normal(size=n)
    data = {"y": y, "year": year, "group": group, "size": size, "u": random.normal(size=n)}
    model = sf.fit("y ~ C(group) + size * poly(year, 6) + u", data, coding="sum")
    powers = year.astype(object)[:, None] ** np.arange(1, 7).astype(object)
    rest = np.c_[data["u"], powers, powers * size[:, None]]
    refined(model.solution)
    gain = rss(y, np.c_[size, rest]) - rss(y, np.c_[group[:, None] == np.arange(5), rest] * 1)
    assert model.anova()["ss"][0] == pytest.approx(float(gain), rel=1e-12)


@pytest.mark.parametrize("phi", [-0.9, 0.1, 0.999999])
def test_correlated_errors_go_on_from_the_plain_fit(phi):
    """One column is smooth, so that whitening cancels its digits, and the others are not."""
    random, n = np.random.default_rng(10), 900
    x = conditioned(random, n, 3, 1e8) + 2
    x, y = np.c_[x, np.linspace(3, 4, n), x[:, 1] * 2], random.normal(size=n).cumsum()
    whitening = Timeline(None, n).whitening(phi, None)
    rows = exactly(np.c_[np.ones(n), x[:, :-1], y]).T
    rows = sum(exactly(factors) * rows[:, taken] for factors, taken in whitening.terms())
    solution = refined(solve(x, y, whitening=whitening, plain=solve(x, y)))
    assert solution.kept.tolist() == [True] * 5 + [False]
    kept = SimpleNamespace(
        coefficients=solution.coefficients[:-1], std_errors=solution.std_errors[:-1]
    )
    assert digits(kept, exact_fit(rows[:-1].T, rows[-1], False)) >= 12


def test_going_on_from_the_plain_fit_spares_r_squared_an_outlier_of_no_weight():
    random, n = np.random.default_rng(11), 60
    x, y, roots = conditioned(random, n, K, 1e8), random.normal(size=n), np.ones(n)
    y[0], roots[0] = 1e12, 2.0**-40
    solution = refined(solve(x, y, whitening=Scaling(roots), plain=solve(x, y)))
    columns, weighted = np.c_[np.ones(n), x] * roots[:, None], y * roots
    whole, level = (exact_fit(each, weighted, False) for each in (columns, columns[:, :1]))
    left = whole.sigma**2 * (n - K - 1) / (level.sigma**2 * (n - 1))
    assert solution.r_squared == pytest.approx(1 - left, rel=1e-12)


def test_the_callers_decimal_context_does_not_matter():
    random = np.random.default_rng(12)
    x, y = conditioned(random, 30, K, 1e8), random.normal(size=30)
    exact = exact_fit(x, y)
    with decimal.localcontext(prec=3, traps=[decimal.Inexact, decimal.FloatOperation]):
        solution = refined(solve(x, y))
        found = SimpleNamespace(coefficients=solution.coefficients, std_errors=solution.std_errors)
    assert digits(found, exact) >= 12
