import datetime as dt
import json

import mpmath
import numpy as np
import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal

from sheetfit.core.cells import CellError
from sheetfit.core.errors import SheetfitError, UsageError
from sheetfit.core.fitting import fit
from tests.core.design.tables import BASE, sheet

FIGURES = ["predicted", "std_error", "lower", "upper", "prediction_lower", "prediction_upper"]


def line(*xs):
    """The fit of BASE's y on x, by hand."""
    return [8 / 15 + 73 / 35 * x for x in xs]


def test_against_r(reference):
    models = json.loads((reference / "r" / "answers.json").read_text())["models"]
    unweighted = [each for each in models if not each["weights"]]
    assert len(unweighted) == 15
    for case in unweighted:
        model = fit(case["formula"], pd.read_csv(reference / "r" / case["data"]))
        found = model.predict([each["new"] for each in case["predict"]])
        for row, each in zip(found, case["predict"], strict=True):
            expected = [each["fit"], each["se_fit"], *each["ci95"], *each["pi95"]]
            assert_allclose([row[name] for name in FIGURES], expected, rtol=1e-10)


@pytest.mark.parametrize("text", ["y ~ x * g + z", "y ~ 0 + g + x", "y ~ x + z"])
@pytest.mark.parametrize("coding", ["treatment", "sum"])
def test_against_statsmodels(text, coding):
    from statsmodels.formula.api import ols

    random = np.random.default_rng(1)
    data = pd.DataFrame(random.normal(5, 1, (60, 3)), columns=["x", "z", "y"])
    data["g"] = random.choice(list("abc"), 60)
    theirs = ols(text, data[:50]).fit().get_prediction(data[50:]).summary_frame(alpha=0.1)
    ours = fit(text, data[:50], confidence=0.9, coding=coding).predict(data[50:])
    assert_allclose(ours.to_frame()[FIGURES], theirs, rtol=1e-11)


def test_a_sixth_degree_polynomial_in_the_year_keeps_its_digits():
    years, ys = list(range(2005, 2025)), [(7 * i * i) % 23 + i for i in range(20)]
    found = fit("y ~ poly(t, 6)", {"t": years, "y": ys}).predict({"t": [2010.3, 2026]})
    with mpmath.workdps(120):
        x = mpmath.matrix([[mpmath.mpf(t) ** p for p in range(7)] for t in years])
        inverse = (x.T * x) ** -1
        slopes = inverse * x.T * mpmath.matrix(ys)
        variance = mpmath.norm(x * slopes - mpmath.matrix(ys)) ** 2 / 13
        for row, t in zip(found, [2010.3, 2026], strict=True):
            new = mpmath.matrix([[mpmath.mpf(t) ** p for p in range(7)]])
            error = mpmath.sqrt(variance * (new * inverse * new.T)[0])
            assert_allclose(row["predicted"], float((new * slopes)[0]), rtol=1e-12)
            assert_allclose(row["std_error"], float(error), rtol=1e-12)


def test_an_odd_cell_spoils_only_its_row():
    xs = [7, None, "tbc", "3+", CellError("#DIV/0!"), "9"]
    found = fit("y ~ x", BASE).predict(sheet({"x": xs}))
    assert found.columns == ("row", *FIGURES, "extrapolation", "note")
    assert found["row"].tolist() == [2, 3, 4, 5, 6, 7]
    assert_allclose(found["predicted"], line(7, nan, nan, nan, nan, 9))
    assert found["note"].tolist() == [
        "",
        "A3: blank",
        'A4: "tbc" is not a number',
        'A5: "3+" is not a number',
        "A6: error #DIV/0!",
        "",
    ]
    assert 'Converted in the new rows, A7: text read as a number: "9" as 9' in found.notes
    assert fit("y ~ x", BASE).predict({"x": "tbc"})["note"][0].endswith("is not a number")
    assert fit("y ~ x^2", BASE).predict(1e200)["note"][0] == "too large to compute"


def test_no_new_row_is_taken_for_a_total_or_a_header():
    model = fit("y ~ x + z", BASE)
    rows = {"Item": ["p", "q", "r", "Total"], "x": [1, 2, 4, 7], "z": [2, 3, 4, 9]}
    expected = [20 / 37 + 229 / 111 * x + 2 / 111 * z for x, z in [(1, 2), (2, 3), (4, 4), (7, 9)]]
    assert_allclose(model.predict(sheet(rows))["predicted"], expected)
    assert len(model.predict(sheet({"x": [1, "x", None], "z": [2, "z", None]}))) == 3


@pytest.mark.parametrize(
    ("levels", "rules", "new", "codes"),
    [
        (["Day", "Night"], {}, [" night", "DAY\u200b", "Dusk"], [1, 0, None]),
        (["a", "b"], {}, ["a", "A"], [0, 0]),
        (["AA", "Aa"], {"exact_labels": True}, ["Aa", "AA", "aa"], [1, 0, None]),
        (["NA", "None"], {}, ["None", "NA"], [1, 0]),
        (["1.10", "v2"], {}, ["1.10", "1.1"], [0, None]),
        (["007", "008"], {}, ["008", 7], [1, None]),
        ([1, 2.5], {}, ["2.50", 1.0, "many", 3], [1, 0, None, None]),
        ([False, True], {}, ["true", False], [1, 0]),
        ([dt.date(2024, 1, 5), dt.date(2024, 2, 5)], {}, ["5 Feb 2024"], [1]),
    ],
)
def test_levels_are_matched_as_in_the_fit(levels, rules, new, codes):
    model = fit("y ~ C(g)", {"g": levels * 2, "y": [1, 11, 3, 13]}, **rules)
    expected = [nan if code is None else 2 + 10 * code for code in codes]
    assert_allclose(model.predict({"g": new})["predicted"], expected)


def test_categoricals_that_differ_only_in_case():
    model = fit("y ~ g", {"g": pd.Categorical(["mW", "MW"] * 2), "y": [1, 11, 3, 13]})
    for new in ["MW", "mW"], pd.Categorical(["MW", "mW"]):
        assert_allclose(model.predict({"g": new})["predicted"], [12, 2])


def test_the_fits_reading_rules_hold():
    model = fit("y ~ x", BASE, decimal="comma", missing="-99")
    assert_allclose(model.predict({"x": ["1,500", -99]})["predicted"], line(1.5, nan))


def test_a_plain_number_is_no_date():
    days = [dt.date(2024, month, 1) for month in (1, 1, 1, 2, 2, 2)]
    found = fit("y ~ month(d)", BASE | {"d": days}).predict({"d": [2, 45330]})
    assert_allclose(found["predicted"], [nan, 11])
    assert found["note"][0] == "d, row 1: 2 is not a date"
    trend = fit("y ~ d", BASE | {"d": days}).predict({"d": dt.date(2025, 1, 1)})
    assert trend["extrapolation"][0] == "d above 2024-02-01"


@pytest.mark.parametrize(
    "new",
    [
        {"x": [7, 9], "z": [1, 1]},
        {"X ": np.array([7, 9]), "z": 1, "other": "text"},
        [{"x": 7, "z": 1}, {"z": 1, "x": 9}],
        pd.DataFrame({"z": [1, 1], "x": [7, 9]}, index=[5, 3]),
        np.array([(1, 7), (1, 9)], [("z", int), ("x", int)]),
        [[7, 1], [9, 1]],
        np.array([[7.0, 1], [9, 1]]),
    ],
)
def test_containers(new):
    expected = [20 / 37 + 229 / 111 * x + 2 / 111 for x in (7, 9)]
    assert_allclose(fit("y ~ x + z", BASE).predict(new)["predicted"], expected)


def test_rows_without_headers_follow_the_predictors_even_if_y_names_one():
    data = {"y": [1, 2, 4, 3, 7], "a": [1, 2, 3, 4, 5], "b": [5, 3, 4, 1, 1]}
    model = fit("I(y - b) ~ a + b", data)
    expected = model.coefficients["estimate"] @ [1, 1, 5]
    for rows in [[1, 5]], np.array([[1.0, 5.0]]):
        assert_allclose(model.predict(rows)["predicted"], expected)


def test_models_of_plain_arrays():
    y, x, z = (np.array(BASE[name]) for name in "yxz")
    for new in [7, None, 9], np.array([7, nan, 9]), pd.Series([7, None, 9]), [[7], [None], [9]]:
        assert_allclose(fit(y, x).predict(new)["predicted"], line(7, nan, 9))
    assert_allclose(fit(list(y), list(x)).predict(7)["predicted"], line(7))
    two = fit(y, np.c_[x, z])
    assert_allclose(two.predict([0, 111])["predicted"], [20 / 37 + 2])
    assert len(two.predict([])) == len(two.predict()) == 0
    row = pd.Series({"z": 111, "x": 0})
    assert_allclose(fit("y ~ x + z", BASE).predict(row)["predicted"], [20 / 37 + 2])


def test_new_rows_that_do_not_fit_the_model():
    model = fit("y ~ x + z", BASE)
    for new in [1, 2, 3], [[1, 2], [3]], [[1], [2]], "text", np.zeros((1, 2, 2)):
        with pytest.raises(UsageError, match='just "x", "z", in that order'):
            model.predict(new)
    with pytest.raises(UsageError, match="need headers"):
        fit("y ~ x * z", BASE).predict([[1, 2]])
    with pytest.raises(SheetfitError, match='no column "z"'):
        model.predict({"x": 1})
    with pytest.raises(SheetfitError, match="equally long"):
        model.predict({"x": [1, 2], "z": [1]})


def test_a_logged_y_comes_back_in_its_own_units():
    data = {"g": ["a", "a", "b", "b"], "y": [2, 8, 10, 1000]}
    for function, undo in ("log", np.exp), ("log10", lambda each: 10**each):
        found = fit(f"{function}(y) ~ g", data).predict({"g": ["a", "b"]})
        assert_allclose(found["original_predicted"], [4, 100])  # the geometric means
        assert_allclose(found["original_prediction_upper"], undo(found["prediction_upper"]))
        assert any("median of y" in note for note in found.notes)


def test_extrapolation():
    model = fit("y ~ x + z", BASE)
    found = model.predict([[3, 3], [7, 8], [0, 9], [1, 8], [None, 99]])
    marks = ["", "x above 6", "x below 1; z above 8", "hidden", ""]
    assert found["extrapolation"].tolist() == marks
    assert not any(model.predict(BASE)["extrapolation"])


@pytest.mark.parametrize("scale", [1, 0.1, 1e-9, 1e9])
def test_a_redundant_term_limits_what_can_be_estimated(scale):
    model = fit("y ~ x + w", BASE | {"w": [scale * x + 3 * scale for x in BASE["x"]]})
    found = model.predict({"x": [7, 7, 900], "w": [10 * scale, 10.001 * scale, 903 * scale]})
    assert_allclose(found["predicted"], line(7, nan, 900))
    assert found["note"][1].startswith('cannot be estimated: "w" is redundant')


def test_other_kinds_of_redundancy():
    cells = {"a": list("ppppqq"), "b": list("uuvvuu"), "y": BASE["y"]}
    found = fit("y ~ a * b", cells).predict({"a": ["q", "q"], "b": ["u", "v"]})
    assert_allclose(found["predicted"], [12, nan])
    years = {"t": [2020, 2021, 2022, 2023, 2024] * 2, "y": [1, 5, 2, 8, 3, 3, 7, 4, 10, 5]}
    found = fit("y ~ poly(t, 5)", years).predict([2021, 2021.5, 2025])
    assert_allclose(found["predicted"], [6, nan, nan])
    assert_allclose(fit("y ~ x + I(x / 3)", BASE).predict(1e6)["predicted"], line(1e6))
    found = fit("y ~ x + c", BASE | {"c": [0.3] * 6}).predict({"x": 7, "c": [0.1 + 0.2, 0.4]})
    assert_allclose(found["predicted"], line(7, nan))
    found = fit("y ~ x + c", BASE | {"c": [0] * 6}).predict({"x": 7, "c": [0, 1]})
    assert_allclose(found["predicted"], line(7, nan))


def test_fits_with_nothing_left_over():
    exact = fit("y ~ x", {"x": [1, 2], "y": [3, 5]}).predict(3)
    assert_array_equal([exact[name][0] for name in FIGURES], [7] + [nan] * 5)
    assert fit("y ~ 1", BASE).predict({"w": [1, 2]})["predicted"] == pytest.approx([47 / 6] * 2)


def test_rows_with_a_blank_y():
    data = {"x": [*BASE["x"], 7, None, 8, 9], "y": [*BASE["y"], None, None, CellError("#N/A"), " "]}
    found = fit("y ~ x", sheet(data)).predict()
    assert found["row"].tolist() == [8, 11]
    assert_allclose(found["predicted"], line(7, 9))
    assert len(fit("log(y) ~ x + g", BASE).predict()) == 0


def test_blank_rows_take_their_lags_from_the_table():
    data = {"t": [7, 6, 5, 4, 3, 2, 1], "y": [None, None, 31, 15, 7, 3, 1]}
    found = fit("y ~ lag(y)", data, time="t").predict()
    assert found["row"].tolist() == [2]
    assert_allclose(found["predicted"], [63])


def test_changing_the_data_later_changes_no_prediction():
    x, g = np.array([*BASE["x"], 7.0, 8.0]), [*BASE["g"], "a", "c"]
    data = {"x": x, "g": g, "y": [*BASE["y"], None, None]}
    before, model = list(fit("y ~ x + g", data).predict()), fit("y ~ x + g", data)
    x[:], g[:] = 0, ["b"] * 8
    assert next(iter(model.predict())) == before[0]
    assert model.predict()["note"][1] == 'g, row 8: "c" is not among the fitted levels'


@pytest.mark.parametrize("options", [{}, {"errors": "HC3"}, {"missing": "3"}, {"weights": "z"}])
@pytest.mark.parametrize("text", ["y ~ x + z", "y ~ z + x - 1", "y ~ log(x)", "y ~ factor(x)"])
def test_an_array_of_many_rows_gives_what_its_named_columns_do(text, options):
    random = np.random.default_rng(2)
    data = {name: random.integers(1, 6, 50).astype(float) for name in "xyz"}
    model, names = fit(text, data, **options), [each for each in text if each in "xz"]
    rows = random.integers(0, 8, (9000, len(names))).astype(float)
    named = {name: rows[:, place].copy() for place, name in enumerate(names)}
    found, expected = model.predict(rows), model.predict(named)
    rows[:] = nan
    assert (found.columns, found.notes) == (expected.columns, expected.notes)
    for name in found.columns:
        assert_array_equal(found[name], expected[name])
    last = model.predict({name: column[-1:] for name, column in named.items()})
    assert_allclose([found[name][-1] for name in FIGURES], [last[name][0] for name in FIGURES])
