"""The solver against exact rational arithmetic and NIST's certified values."""

import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sheetfit as sf
from benchmarks import nist
from sheetfit.core.solver import solve
from sheetfit.core.solver.elimination import many_digits
from sheetfit.core.solver.exact_gram import exact_gram
from sheetfit.core.solver.problem import Problem, Products
from tests.core.solver.rational import digits, exact_fit


def conditioned(random, n, k, condition):
    """Columns whose centred, scaled condition number is about `condition`."""
    left = np.linalg.qr(np.c_[np.ones(n), random.normal(size=(n, k))])[0][:, 1:]
    right = np.linalg.qr(random.normal(size=(k, k)))[0]
    return left * np.geomspace(1, 1 / condition, k) @ right * np.sqrt(n)


@pytest.mark.parametrize("name", nist.REGRESSIONS)
def test_nist_in_any_order_of_the_rows(reference, name):
    data = nist.read(reference / "nist", name)
    least = 7 if name == "Filip" else 13
    for seed in range(20):
        order = np.random.default_rng(seed).permutation(len(data.y))
        table = sf.fit(data.y[order], data.columns[order], constant=data.constant).coefficients
        assert nist.digits(table["estimate"], data.coefficients) >= least
        assert nist.digits(table["std_error"], data.std_errors) >= least


def test_filip_through_poly(reference):
    data = nist.read(reference / "nist", "Filip")
    table = sf.fit("y ~ poly(x, 10)", {"y": data.y, "x": data.x[:, 0]}).coefficients
    assert nist.digits(table["estimate"], data.coefficients) >= 13
    assert nist.digits(table["std_error"], data.std_errors) >= 13


@settings(max_examples=150)
@given(
    seed=st.integers(0, 2**32),
    spare=st.sampled_from([2, 10, 300]),
    k=st.integers(1, 6),
    condition=st.floats(0, 10),
    noise=st.floats(-9, 2),
    offset=st.floats(-1, 2),
    constant=st.booleans(),
)
def test_twelve_digits_whatever_the_condition(seed, spare, k, condition, noise, offset, constant):
    random, n = np.random.default_rng(seed), k + 1 + spare
    x = conditioned(random, n, k, 10**condition) + random.normal(size=k) * 10**offset
    slopes = random.normal(size=k) * (random.random(k) < 0.7)
    y = x @ slopes + random.normal(size=n) * 10**noise
    x *= 10 ** random.uniform(-6, 6, k)
    solution, exact = solve(x, y, constant=constant), exact_fit(x, y, constant)
    assert digits(solution, exact) >= 12
    assert solution.sigma == pytest.approx(exact.sigma, rel=1e-12, abs=0)
    assert solution.r_squared == pytest.approx(exact.r_squared, abs=1e-13)


@pytest.mark.parametrize("noise", [1, 0.03, 1e-3])
@pytest.mark.parametrize("kind", ["related", "repeated", "indicators", "trending", "wild", "ill"])
def test_twelve_digits_on_long_data(kind, noise):
    random, n, k = np.random.default_rng(3), 30_000, 4
    normal = random.normal(size=(n, k))
    x = {
        "related": normal + 3 * normal[:, :1] + 50,
        "repeated": (random.integers(0, 3, (n, k)) + random.integers(0, 2, (n, 1))) * 0.1,
        "indicators": random.choice(5, (n, 1), p=[0.5, 0.3, 0.19, 0.0097, 0.0003]) == [1, 2, 3, 4],
        "trending": normal.cumsum(axis=0),
        "wild": random.standard_cauchy((n, k)),
        "ill": conditioned(random, n, k, 1e8) + 2,
    }[kind].astype(float)
    y = x @ ([1, 0, -2, 0] / x.std(axis=0)) + noise * random.normal(size=n)
    assert digits(solve(x, y), exact_fit(x, y)) >= 12


def test_coefficients_far_smaller_than_their_errors_keep_their_own_digits():
    """A quintic under noise that is orthogonal to it: sixth differences vanish on quintics."""
    x = np.arange(21.0)[:, None] ** np.arange(1, 6)
    noise = np.convolve(np.arange(15) % 4 * 1e6, [1, -6, 15, -20, 15, -6, 1])
    assert solve(x, 1 + x.sum(axis=1) + noise).coefficients.tolist() == [1] * 6


def test_powers_of_the_year_are_fitted_as_exact_powers():
    year = np.arange(2010, 2025)
    y = np.random.default_rng(1).normal(size=15).cumsum()
    model = sf.fit("y ~ poly(year, 6)", {"y": y, "year": year})
    powers = [[Fraction(int(each)) ** power for power in range(1, 7)] for each in year]
    exact = exact_fit(powers, y)
    assert digits(model.solution, exact) >= 14
    fitted = [float(np.dot([1, *row], exact.coefficients)) for row in powers]
    assert model.observations["fitted"] == pytest.approx(fitted, abs=1e-12)
    assert model.observations["leverage"].sum() == pytest.approx(7, abs=1e-12)


@pytest.mark.parametrize("x_unit", [1e-170, 1e-150, 1, 1e150])
@pytest.mark.parametrize("y_unit", [1e-150, 1e-60, 1, 1e130])
def test_extreme_magnitudes(x_unit, y_unit):
    random = np.random.default_rng(2)
    x, y = random.normal(5, size=(12, 2)) * x_unit, random.normal(3, size=12) * y_unit
    solution, exact = solve(x, y), exact_fit(x, y)
    assert digits(solution, exact) >= 12
    assert solution.r_squared == pytest.approx(exact.r_squared, rel=1e-12)


def test_a_huge_mean_costs_no_digits():
    random = np.random.default_rng(4)
    x, y = 1.7e12 + random.normal(size=(40, 2)), 1e11 + random.normal(size=40)
    solution, exact = solve(x, y), exact_fit(x, y)
    assert digits(solution, exact) >= 12
    assert np.linalg.norm(solution.residuals(x, y)) == pytest.approx(exact.sigma * 37**0.5, 1e-12)


@pytest.mark.parametrize("n", [1024, 1025, 6000])
def test_the_gram_matrix_is_exact_where_a_few_values_need_more_slices(n):
    random = np.random.default_rng(6)
    x, y = random.uniform(0.999, 1, (n, 2)), random.normal(size=n)
    for step in 11, 121, 1331:
        x[step::step, 0] *= 1e-6
    lost = x * random.integers(-1, 2, x.shape) * 2.0**-54
    problem = Problem(x, y, True, Products(np.identity(2, int), lambda: lost))
    fractions = np.frompyfunc(Fraction, 1, 1)
    columns = np.c_[[1] * n, fractions(x) + fractions(lost), fractions(y)]
    with many_digits(500), np.errstate():
        gram = exact_gram(problem, problem.extents()[0])
    assert (fractions(gram) == columns.T @ columns).all()


@pytest.mark.parametrize(
    ("n", "condition", "most"), [(100_000, 10, 1), (100_000, 1e8, 1), (10_000, 1e8, 2)]
)
def test_a_fit_needs_little_memory_beside_its_data(n, condition, most):
    random = np.random.default_rng(5)
    x, y = conditioned(random, n, 10, condition), random.normal(size=n)
    assert sf.fit(y[:50], x[:50]).coefficients  # so that imports do not count
    tracemalloc.start()
    estimates = sf.fit(y, x).coefficients["estimate"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(estimates) == 11
    assert peak < most * x.nbytes
