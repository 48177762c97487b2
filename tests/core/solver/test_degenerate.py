"""Redundant columns, perfect fits, and too few rows."""

import decimal
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sheetfit as sf
from sheetfit.core.solver import NotFiniteError, solve
from tests.core.solver.rational import digits, exact_fit

X = np.arange(1.0, 7)[:, None]
Y = np.array([3.0, 5, 6, 9, 10, 14])


def to_15_digits(values):
    return np.array([float(f"{value:.15g}") for value in values])


@given(
    seed=st.integers(0, 2**32),
    n=st.sampled_from([8, 60, 3000]),
    offset=st.sampled_from([0, 10, 1e6]),
    kind=st.sampled_from(["copy", "multiple", "sum", "rounded sum", "constant", "zero"]),
)
def test_the_later_of_redundant_columns_is_dropped(seed, n, offset, kind):
    random = np.random.default_rng(seed)
    x, y = random.normal(offset, size=(n, 3)) * [1, 30, 0.01], random.normal(size=n)
    extra = {
        "copy": x[:, 0],
        "multiple": x[:, 1] * 2.54,
        "sum": x[:, 0] + x[:, 1],
        "rounded sum": to_15_digits(x[:, 0] / 3 + x[:, 1]),
        "constant": np.full(n, 0.1),
        "zero": np.zeros(n),
    }[kind]
    solution = solve(np.insert(x, 2, extra, axis=1), y)
    assert solution.kept.tolist() == [True, True, True, False, True]
    assert (solution.coefficients[3], solution.std_errors[3]) == (0, 0)
    assert (solution.df_model, solution.df_residual) == (3, n - 4)
    rest = SimpleNamespace(
        coefficients=np.delete(solution.coefficients, 3),
        std_errors=np.delete(solution.std_errors, 3),
    )
    assert digits(rest, exact_fit(x, y)) >= 12


def test_a_full_set_of_dummies_gives_the_group_means():
    random = np.random.default_rng(1)
    group, y = random.integers(0, 120, 5000), random.normal(size=5000)
    x = (group[:, None] == np.arange(120)).astype(float)
    solution = solve(x, y)
    assert np.flatnonzero(~solution.kept).tolist() == [120]
    means = np.bincount(group, y) / np.bincount(group)
    assert solution.predict(np.identity(120)) == pytest.approx(means, abs=1e-13)


def test_a_column_that_a_sample_of_the_rows_would_miss_is_kept():
    random = np.random.default_rng(2)
    x, y = np.c_[random.normal(size=9000), np.arange(9000) == 4001], random.normal(size=9000)
    assert digits(solve(x, y), exact_fit(x, y)) >= 12


def test_a_cubic_in_the_year_is_not_redundant():
    x = np.arange(2015.0, 2023)[:, None] ** [1, 2, 3]
    solution = solve(x, np.array([3.0, 5, 6, 9, 10, 14, 19, 27]))
    expected = [-808033847.357143, 1201886.806277, -595.904761905, 0.0984848484848]
    assert solution.coefficients == pytest.approx(expected, rel=1e-11)
    assert solution.predict(np.array([[2023.0]]) ** [1, 2, 3]) == pytest.approx(527 / 14, rel=1e-14)


def test_the_fifteenth_digit_counts_and_the_seventeenth_does_not():
    y = np.array([2.0, 6, 4, 8])
    assert solve(9e14 + np.arange(4.0)[:, None], y).coefficients[1] == pytest.approx(1.6)
    assert not solve(np.array([[0.3], [0.1 + 0.2], [0.3], [0.3]]), y).kept[1]


@pytest.mark.parametrize("slope", [2, 0.1, 1 / 3])
def test_a_perfect_fit_has_no_error_left(slope):
    solution = solve(X, slope * X[:, 0])
    assert solution.perfect
    assert solution.coefficients == pytest.approx([0, slope], abs=2e-16)
    assert (solution.r_squared, solution.sigma, *solution.std_errors) == (1, 0, 0, 0)
    assert np.isnan(solution.f)


def test_a_nearly_perfect_fit_keeps_its_errors():
    y = 2 * X[:, 0] + Y * 1e-12
    assert digits(solve(X, y), exact_fit(X, y)) >= 14


@pytest.mark.parametrize("y", [np.full(6, 0.1), np.zeros(6), np.r_[[0.3] * 5, 0.1 + 0.2]])
def test_a_constant_y_has_no_r_squared(y):
    solution = solve(X, y)
    assert solution.coefficients == pytest.approx([y[0], 0], abs=1e-16)
    assert np.isnan(solution.r_squared)
    assert solution.ss_regression == solution.ss_residual == 0


@pytest.mark.parametrize("k", [4, 9, 3000])
def test_with_no_rows_to_spare_the_first_columns_fit_exactly(k):
    random = np.random.default_rng(3)
    x, y = random.normal(size=(5, k)), random.normal(size=5)
    solution = solve(x, y)
    assert solution.df_residual == 0
    assert solution.kept.tolist() == [True] * 5 + [False] * (k - 4)
    assert solution.coefficients[:5] == pytest.approx(np.linalg.solve(np.c_[[1] * 5, x[:, :4]], y))


def test_no_predictor_gives_the_mean():
    solution = solve(X[:, :0], Y)
    assert solution.coefficients == pytest.approx([47 / 6])
    assert solution.sigma == pytest.approx(Y.std(ddof=1))


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("n", [2, 10, 5000])
@pytest.mark.parametrize("column", [0, 1, 2])
def test_values_that_are_not_finite_are_refused(bad, n, column):
    data = np.random.default_rng(4).normal(size=(n, 3))
    data[1, column] = bad
    with pytest.raises(NotFiniteError):
        solve(data[:, :2], data[:, 2])


def test_the_callers_decimal_context_does_not_matter():
    y = 2 * X[:, 0] + Y * 1e-9
    with decimal.localcontext(prec=3, traps=[decimal.Inexact, decimal.FloatOperation]):
        solution = solve(X, y)
        residuals = solution.residuals(X, y)
    exact = exact_fit(X, y)
    assert digits(solution, exact) >= 14
    assert np.linalg.norm(residuals) == pytest.approx(2 * exact.sigma, rel=1e-12, abs=0)


def test_dummies_made_by_hand_leave_room_for_high_powers():
    year, male = np.tile(np.arange(2010, 2020), 4), np.arange(40) // 20
    data = {"y": np.random.default_rng(5).normal(size=40), "year": year, "m": male, "f": 1 - male}
    model = sf.fit("y ~ 0 + m + f + poly(year, 6)", data)
    centred = np.c_[male, 1 - male, (year[:, None] - 2014.5) ** np.arange(1, 7)]
    assert model.statistics["df_residual"] == 32
    assert model.statistics["std_error"] == pytest.approx(
        exact_fit(centred, data["y"], False).sigma
    )


def test_a_wide_model_is_solved_only_when_asked(monkeypatch):
    x, y = np.random.default_rng(6).normal(size=(12, 30)), np.arange(12.0)
    with monkeypatch.context() as patch:
        patch.setattr("sheetfit.core.solver.solve_exactly", None)
        model = sf.fit(y, x)
        assert len(model.ridge(1.0)) == 31
    assert model.observations["fitted"] == pytest.approx(y, abs=1e-12)


@pytest.mark.parametrize("k", [2, 20])
@pytest.mark.parametrize("shared", [1, 1e8])
def test_numpys_settings_stay_the_callers(k, shared):
    random = np.random.default_rng(0)
    y, x = random.normal(size=600), random.normal(size=(600, k))
    x += shared * random.normal(size=(600, 1))
    with np.errstate(divide="raise"):
        np.setbufsize(4096)
        before = np.geterr()
        for ar1 in None, "reml":
            model = sf.fit(y, x, ar1=ar1)
            model.predict(x)
            model.findings()
        with pytest.raises(NotFiniteError):
            solve(x, y * np.inf)
        assert (np.getbufsize(), np.geterr()) == (4096, before)


def test_an_x_of_excels_largest_number_is_fitted_by_its_row_alone():
    x = np.r_[X, [[9.99e307]]]
    solution = solve(x, np.r_[Y, 4])
    assert solution.leverage(x) == pytest.approx([1 / 6] * 6 + [1])
    assert solution.residuals(x, np.r_[Y, 4]) == pytest.approx([*(Y - Y.mean()), 0])
