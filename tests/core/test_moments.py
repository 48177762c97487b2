from fractions import Fraction

import numpy as np
import pytest

from sheetfit.core.moments import _SAMPLE_ROWS, moments


def exact_products(a, b):
    a, b = list(map(Fraction, a)), list(map(Fraction, b))
    return sum(p * q for p, q in zip(a, b, strict=True)) - sum(a) * sum(b) / len(a)


def related_columns(n, k):
    rng = np.random.default_rng(1)
    return rng.normal(size=(k, n)) + 2 * rng.normal(size=n)


@pytest.mark.parametrize(("n", "k"), [(3, 2), (40, 6), (9000, 2), (1100, 8)])
@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1e15, 1), (1e9, 1e140), (5, 1e-150)])
def test_against_exact_arithmetic(n, k, offset, scale):
    columns = (related_columns(n, k) + offset) * scale
    found = moments(list(columns))
    assert found.n == n
    expected = [float(exact_products(columns[0], column) / n) for column in columns]
    np.testing.assert_allclose(found.products(n)[0], expected, rtol=1e-14)


@pytest.mark.parametrize("a", [1e-310, 1e-170, 1, 1e170, 5e307])
@pytest.mark.parametrize("b", [1e-200, 1e200])
def test_correlation_survives_squares_beyond_doubles(a, b):
    found = moments([np.array([1, 2, 3.0]) * a, np.array([1, 3, 2.0]) * b])
    np.testing.assert_allclose(found.correlations(), [[1, 0.5], [0.5, 1]], rtol=1e-15)


@pytest.mark.parametrize("n", [1, 3, 7, 20_000])
@pytest.mark.parametrize("value", [0, 0.1, 1e15 / 3, 1e-200, 1.7e308])
def test_a_constant_column_has_no_spread_at_all(n, value):
    found = moments([np.full(n, float(value)), np.sqrt(np.arange(n))])
    assert found.products()[0].tolist() == [0, 0]
    assert np.isnan(found.correlations()[0]).all()


def test_values_that_repeat_in_step_with_the_sample():
    column = 1e6 + np.random.default_rng(2).normal(size=20_000)
    column[:: 1 + len(column) // _SAMPLE_ROWS] += 1e4
    expected = float(exact_products(column, column))
    assert moments([column]).products()[0, 0] == pytest.approx(expected, rel=2e-15)


@pytest.mark.parametrize("column", [[], [1, np.nan], [np.inf, 1], [np.inf, -np.inf]])
def test_no_moments_without_finite_values(column):
    assert moments([np.ones(len(column)), np.array(column)]) is None
