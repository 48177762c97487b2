"""`sf.fit`, and the tables of the model that it gives."""

import json
import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import sheetfit as sf
from tests.samples import BASE

X, Y = np.c_[BASE["x"], BASE["z"]], np.array(BASE["y"])


@pytest.mark.parametrize("formula", ["y ~ x + z", "y ~ g", "y ~ 0 + x + z"])
def test_the_tables_equal_statsmodels(formula):
    model, oracle = (
        sf.fit(formula, BASE, confidence=0.9),
        smf.ols(formula, pd.DataFrame(BASE)).fit(),
    )
    table = np.c_[oracle.params, oracle.bse, oracle.tvalues, oracle.pvalues, oracle.conf_int(0.1)]
    ours = model.coefficients.to_frame().drop(columns="term").to_numpy()
    assert ours == pytest.approx(table, rel=1e-10)
    assert dict(model.statistics) == pytest.approx(
        {
            "n": 6,
            "df_model": oracle.df_model,
            "df_residual": oracle.df_resid,
            "multiple_r": oracle.rsquared**0.5,
            "r_squared": oracle.rsquared,
            "adj_r_squared": oracle.rsquared_adj,
            "std_error": oracle.scale**0.5,
            "f": oracle.fvalue,
            "f_p": oracle.f_pvalue,
            "log_likelihood": oracle.llf,
            "aic": oracle.aic + 2,
            "bic": oracle.bic + math.log(6),
        },
        rel=1e-10,
    )
    influence = oracle.get_influence()
    rows = np.c_[
        1:7,
        oracle.fittedvalues,
        oracle.resid,
        influence.hat_matrix_diag,
        influence.resid_studentized_internal,
        influence.resid_studentized_external,
        influence.cooks_distance[0],
        influence.dffits[0],
    ]
    assert model.observations.to_frame().to_numpy() == pytest.approx(rows, rel=1e-9)


def test_r_gives_the_same_to_ten_digits(reference):
    answers = json.loads((reference / "r" / "answers.json").read_text())["models"]
    for case in (each for each in answers if not each["weights"]):
        model = sf.fit(case["formula"], pd.read_csv(reference / "r" / case["data"]))
        for ours, theirs in ("estimate", "estimate"), ("std_error", "se"), ("p", "p"):
            expected = [row[theirs] for row in case["coefficients"]]
            assert model.coefficients[ours] == pytest.approx(expected, rel=1e-10, abs=0), case["id"]
        names = {"adj_r_squared": "adj_r2", "std_error": "sigma", "aic": "AIC", "bic": "BIC"}
        for ours, theirs in names.items():
            assert model.statistics[ours] == pytest.approx(case[theirs], rel=1e-10), case["id"]
        assert sorted({each.row for each in model.excluded}) == case["rows_dropped"]


@pytest.mark.parametrize(
    ("y", "x", "terms"),
    [
        (Y, X, ["X Variable 1", "X Variable 2"]),
        (Y[:, None], X.astype(np.float32), ["X Variable 1", "X Variable 2"]),
        (Y.tolist(), X.tolist(), ["X Variable 1", "X Variable 2"]),
        (BASE["y"], {"x": BASE["x"], "z": BASE["z"]}, ["x", "z"]),
        (pd.Series(Y, name="y"), pd.DataFrame(BASE)[["x", "z"]], ["x", "z"]),
        (pd.Series(Y), pd.DataFrame(X), ["0", "1"]),
    ],
)
def test_y_and_x_in_any_container(y, x, terms):
    model = sf.fit(y, x)
    assert model.coefficients["term"].tolist() == ["Intercept", *terms]
    assert model.coefficients["estimate"] == pytest.approx([20 / 37, 229 / 111, 2 / 111])


@pytest.mark.parametrize(
    "y", [[3, 5, None, 9, 10, 14], np.where(Y == 6, np.nan, Y), np.ma.masked_equal(Y, 6)]
)
def test_a_missing_value_leaves_its_row_out_and_says_so(y):
    model = sf.fit(y, X[:, 0])
    assert model.coefficients["estimate"] == pytest.approx([0.790698, 2.058140], abs=1e-6)
    assert [each.row for each in model.excluded] == [3]
    assert model.observations["row"].tolist() == [1, 2, 4, 5, 6]
    for shown in repr(model), repr(model.statistics), model.observations._repr_html_():
        assert "5 rows used, 1 left out." in shown


@pytest.mark.parametrize(
    ("change", "formula", "note"),
    [
        ({"w": [3, 3, 7, 7, 11, 14]}, "y ~ x + g + z + w", 'worked out from "x", "z".'),
        ({"w": [5] * 6}, "y ~ x + w", "it is the same in every row"),
        ({"y": [2, 4, 6, 8, 10, 12]}, "y ~ x", "The fit is perfect"),
        ({"y": [7] * 6}, "y ~ x", "y is the same in every row"),
        ({}, "y ~ poly(x, 5)", "no degrees of freedom are left"),
    ],
)
def test_what_is_undefined_is_nan_with_its_reason(change, formula, note):
    model = sf.fit(formula, BASE | change)
    assert np.isnan([model.coefficients["t"][-1], model.coefficients["p"][-1]]).all()
    assert note in repr(model)
    assert len(model.observations) == 6


def test_a_model_does_not_follow_later_changes_to_its_arrays():
    x, y = X.astype(float), Y.astype(float)
    model = sf.fit(y, x)
    x[:], y[:] = 0, 0
    assert model.observations["fitted"] + model.observations["residual"] == pytest.approx(Y)
    with pytest.raises(ValueError, match="read-only"):
        model.coefficients["estimate"][0] = 1


def test_arrays_too_big_to_copy_are_checked_before_they_are_used_again():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(100_000, 3)), random.normal(size=100_000)
    first, second = sf.fit(y, x), sf.fit(y, x)
    assert first.observations["leverage"].sum() == pytest.approx(4)
    y[5] += 1
    with pytest.raises(sf.SheetfitError, match="changed since the fit"):
        second.observations  # noqa: B018


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        ((X, Y), {}, "y must be one column"),
        ((Y, X[:5]), {}, "equally long"),
        ((Y, [[1, 2], [3]] * 3), {}, "same length"),
        (("y ~ x",), {}, "Give a formula and data"),
        ((BASE, "y ~ x"), {}, "Give a formula and data"),
        ((Y, X), {"data": BASE}, "Give a formula and data"),
        ((Y, X.T), {}, "transpose it"),
        ((Y, X), {"const": False}, 'did you mean "constant"'),
        ((Y, X), {"constant": "no"}, "True or False"),
        (("y ~ g", BASE), {"reference": "b"}, "with its column"),
        (("y ~ x", BASE), {"time": 3}, "by its header"),
        (("y ~ x", BASE), {"confidence": 100}, "no confidence level"),
        (("y ~ x", BASE), {"decimals": "comma"}, 'did you mean "decimal"'),
        ((pd.Series(Y), pd.DataFrame(X)[::-1]), {}, "different indexes"),
    ],
)
def test_bad_arguments_get_a_sentence(arguments, options, words):
    with pytest.raises(sf.SheetfitError, match=words):
        sf.fit(*arguments, **options)


def test_data_may_be_a_keyword_or_come_last_and_a_level_may_be_numpy_s():
    model = sf.fit("y ~ x", data=BASE, confidence=np.int64(90))
    oracle = smf.ols("y ~ x", pd.DataFrame(BASE)).fit()
    assert model.coefficients["lower"] == pytest.approx(oracle.conf_int(0.1)[0].to_numpy())
    assert sf.compare("y ~ 1", "y ~ x", BASE)["f"][1] == pytest.approx(oracle.fvalue)


@pytest.mark.parametrize("kind", [list, np.array, pd.Series])
def test_groups_given_one_by_one_are_told_to_come_together(kind):
    with pytest.raises(sf.UsageError, match="as the first argument"):
        sf.anova_single(kind([1, 2, 4]), kind([3, 5, 6]))


def test_labels_are_text_in_a_notebook_and_a_terminal():
    table = sf.fit(Y, {"<b>\x1b[2J": BASE["x"]}).coefficients
    assert "&lt;b&gt;" in table._repr_html_()
    assert "\x1b" not in repr(table)


def test_a_column_of_weights_headed_estimated_is_no_predictor():
    y, x = [1, 3, 2, 5, 4], {"x": [1, 2, 3, 4, 6], "Estimated": [1, 2, 1, 4, 2]}
    slope, intercept = np.polyfit(x["x"], y, 1, w=np.sqrt(x["Estimated"]))
    model = sf.fit(y, x, weights="Estimated")
    assert model.coefficients["estimate"] == pytest.approx([intercept, slope])


@pytest.mark.parametrize("name", ["y", "x"])
def test_a_placeholder_as_large_as_excel_allows_is_named_with_its_mend(name):
    data = {"y": [None, 1, 3, 2, 5, 4], "x": [1, 2, 3, 4, 5, 7]}
    data[name][2] = 9.99e307
    with pytest.raises(sf.SheetfitError, match=f'at {name}, row 3, above .*missing="9.99E\\+307"'):
        sf.fit("y ~ x", data)
    assert [each.row for each in sf.fit("y ~ x", data, missing="9.99E+307").excluded] == [1, 3]


def test_a_frame_is_the_callers_own():
    table = sf.fit("y ~ x", {"y": [1, 3, 2, 5], "x": [1, 2, 3, 4]}).predict({"x": [2, 3]})
    frame = table.to_frame()
    frame.loc[0, ["note", "predicted"]] = "mine", 0.0
    assert (frame["note"].tolist(), table["note"].tolist()) == (["mine", ""], ["", ""])
    assert table["predicted"] == pytest.approx([2.2, 3.3])


@pytest.mark.filterwarnings("error")
def test_a_row_that_is_missed_by_more_than_can_be_squared():
    y, x = [1, 3, 2, 5, 4, 7, 6, 9], [1e200, 2, 3, 4, 5, 6, 7, 8]
    model = sf.fit("y ~ x", {"y": y, "x": x})
    assert model.cross_validate(folds=8)["r_squared"][0] == -np.inf
    assert model.ridge(folds=8).predict({"x": [0]})["predicted"] == pytest.approx(
        [np.mean(y)], 0.01
    )
