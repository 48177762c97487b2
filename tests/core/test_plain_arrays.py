import numpy as np
import pytest

import sheetfit as sf


def arrays(n, k):
    random = np.random.default_rng(0)
    return random.uniform(1, 9, n), random.uniform(1, 9, (n, k))


def test_a_last_row_that_adds_up_the_others_stays_in_every_table():
    y, x = arrays(12, 2)
    y[-1], x[-1] = y[:-1].sum(), x[:-1].sum(axis=0)
    model = sf.fit(y, x)
    assert model.statistics["n"] == len(model.design.y) == len(model.observations) == 12


@pytest.mark.parametrize("constant", [True, False])
def test_arrays_give_what_their_table_gives_and_need_no_design(constant):
    y, x = arrays(30, 3)
    x[:, 2] = 2 * x[:, 0]
    results = []
    for given in x.tolist(), x:
        model = sf.fit(y, given, constant=constant)
        small = sf.fit(y, given[:, :1] if given is x else x[:, :1].tolist(), constant=constant)
        tables = model.observations, model.test("X Variable 2 = 1"), sf.compare(small, model)
        results.append([*map(repr, tables), repr(model.with_errors("HC3").coefficients)])
    assert results[0] == results[1]
    assert "design" not in vars(model) | vars(small)


def test_large_arrays_with_a_redundant_column_may_be_changed_after_the_fit():
    y, x = arrays(100_000, 3)
    x[:, 2] = x[:, 1]
    model = sf.fit(y, x)
    x[:] = 0
    assert model.notes[0].endswith('it can be worked out from "X Variable 2".')
    assert "design" not in vars(model)


ROWS = 90_000  # too many for a fit to copy


def long_arrays(shared):
    random = np.random.default_rng(0)
    x = random.normal(size=(ROWS, 3)) + shared * random.normal(size=(ROWS, 1)) + 50
    return x[:, 0] - x[:, 1] + random.normal(size=ROWS), x


@pytest.mark.parametrize("shared", [1, 1e7])
@pytest.mark.parametrize("options", [{}, {"constant": False}, {"weights": 1 + np.arange(ROWS) % 3}])
@pytest.mark.parametrize("needed", ["data", "design"])
def test_a_change_to_one_number_is_noticed(shared, options, needed):
    y, x = long_arrays(shared)
    # The last predictor has no effect, so a change to it hardly shows in the residuals.
    for values, change in (y, 0.01), (x[:, 2], 0.01), (x[:, 0], np.nan):
        model, was = sf.fit(y, x, **options), values[7]
        values[7] += change
        with pytest.raises(sf.SheetfitError, match=r"changed since the fit|missing"):
            getattr(model, needed)
        values[7] = was
        np.testing.assert_array_equal(getattr(model, needed).x, x)


def test_once_the_rows_were_needed_the_model_has_its_own():
    y, x = long_arrays(1)
    model, expected = sf.fit(y, x), y.copy()
    model.sampling(samples=10)
    x[:], y[:] = 0, 0
    np.testing.assert_allclose(model.fitted + model.residuals, expected, atol=1e-12)
    np.testing.assert_array_equal(model.design.y, expected)


@pytest.mark.parametrize("needed", ["residuals", "design"])
def test_rows_shuffled_after_the_fit_are_noticed(needed):
    rows = np.column_stack(long_arrays(1))
    model = sf.fit(rows[:, 0], rows[:, 1:])
    rows[:] = np.random.default_rng(0).permutation(rows)
    with pytest.raises(sf.SheetfitError, match="changed since the fit"):
        getattr(model, needed)
