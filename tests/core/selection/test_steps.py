import json
from math import comb

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LinearRegression

import sheetfit as sf
from sheetfit.core.selection import cross_validate, stepwise
from tests.core.selection.brute import close, dealt, table


def test_as_step_in_r(reference):
    models = json.loads((reference / "r" / "answers.json").read_text("utf-8"))["models"]
    runs = [(case, *run) for case in models for run in case.get("step", {}).items()]
    assert len(runs) >= 18
    for case, name, theirs in runs:
        direction, criterion = name.split("_")
        model = sf.fit(case["formula"], pd.read_csv(reference / "r" / case["data"]))
        found = stepwise(model, criterion, direction=direction)
        moves = [
            m.replace("Add", "+").replace("Drop", "-").replace(" × ", ":") for m in found["move"]
        ]
        assert [set(m.replace(":", " ").split()) for m in moves[1:]] == [
            set(m.replace(":", " ").split()) for m in theirs["moves"]
        ]
        close(np.diff(found[criterion.lower()]), np.diff(theirs["extractAIC_path"]), 8)


def test_the_textbook_example(reference):
    data = pd.read_csv(reference / "data" / "housing.csv")
    model = sf.fit("median_house_value ~ housing_median_age + median_income", data)
    found = stepwise(model, "adj_r_squared", direction="forward")
    assert found["move"].tolist() == ["Start", "Add median_income", "Add housing_median_age"]
    close(found["adj_r_squared"], [0, 0.4734219780700054, 0.5090720171306622], 12)
    close(found.runners_up["adj_r_squared"], [0.011108391530172068], 10)


@pytest.mark.parametrize("direction", ["forward", "backward", "both"])
@pytest.mark.parametrize("more", ["", "+ I(x0 + x1)"])
def test_each_move_has_the_figures_of_its_own_fit(direction, more):
    data = table(90)
    model = sf.fit(f"y ~ x0 * g + x1 + x2 * h + x3 {more}", data, weights="w")
    found = stepwise(model, "cv", direction=direction, folds=5)
    terms = {each.label for each in model.design.terms} if direction == "backward" else set()
    assert len(found) > 2
    for step in found:
        rivals = [each for each in found.runners_up if each["step"] == step["step"]]
        for row in [*rivals, step]:
            after = terms ^ ({row["move"].partition(" ")[2]} - {""})
            assert all(set(each.split(" × ")) <= after for each in after)
            formula = "y ~ " + " + ".join(["1", *sorted(after)]).replace(" × ", ":")
            own = sf.fit(formula, data, weights="w")
            close(row["aic"], own.statistics["aic"])
            close(row["cv_rmse"], cross_validate(own, 5)["rmse"][0])
        terms = after
    assert set(found.terms) == terms


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_cross_validation_as_in_scikit_learn(direction):
    data = table(k=8).drop(columns=["g", "h", "w"])
    folds = [(np.flatnonzero(~held), np.flatnonzero(held)) for held in dealt(60, 5)]
    theirs = SequentialFeatureSelector(
        LinearRegression(),
        tol=1e-12,
        direction=direction,
        scoring="neg_mean_squared_error",
        cv=folds,
    ).fit(data.drop(columns="y"), data.y)
    found = stepwise(sf.fit("y ~ .", data), "cv", direction=direction, folds=5)
    assert list(found.terms) == list(theirs.get_feature_names_out())


def test_a_term_that_entered_first_can_leave():
    a, b, noise, error = np.random.default_rng(0).normal(size=(4, 80))
    model = sf.fit("y ~ .", {"a": a, "b": b, "both": a + b + noise / 2, "y": a + b + error / 9})
    moves = stepwise(model, "bic")["move"]
    assert (moves[1], moves[-1]) == ("Add both", "Drop both")
    assert "both" in stepwise(model, "bic", direction="forward").terms
    assert "both" in stepwise(model, "bic", keep="both").terms
    assert stepwise(model, "cp", direction="backward", max_size=1)["size"][-1] == 1


@pytest.mark.parametrize("unit", [1e-170, 1, 1e170])
def test_a_nearly_perfect_term_keeps_its_digits(unit):
    data = table().assign(y=lambda d: d.x2 + d.y * 1e-5)
    expected = sf.fit("y ~ x2", data).statistics["aic"] + 120 * np.log(unit)
    model = sf.fit("y ~ x0 + x1 + x2", data.assign(y=data.y * unit))
    found = stepwise(model, "adj_r_squared")
    assert found["move"][1:3].tolist() == ["Add x2", "Add x0"]
    assert found["aic"][1] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("direction", ["both", "backward"])
def test_folds_choose_no_term_beyond_a_perfect_fit(direction, seed):
    model = sf.fit("y ~ . - w", table(seed=seed).assign(y=lambda d: d.x1 - d.x2 / 7))
    for found in stepwise(model, "cv", direction=direction), model.best_subsets("cv"):
        assert found.terms == ("x1", "x2")
        assert found["cv_rmse"][-1] == 0


@pytest.mark.parametrize("unit", [1e-170, 1e170])
@pytest.mark.parametrize("search", ["stepwise", "best_subsets"])
def test_folds_choose_alike_in_any_unit(search, unit):
    data = table().drop(columns="w")
    usual = getattr(sf.fit("y ~ .", data), search)("cv")
    found = getattr(sf.fit("y ~ .", data.assign(y=data.y * unit)), search)("cv")
    assert found.terms == usual.terms
    close(found["cv_rmse"], usual["cv_rmse"] * unit)


def test_the_extended_bic_counts_the_subsets_of_each_size():
    found = stepwise(sf.fit("y ~ . - g - h - w", table()), "ebic", direction="backward")
    close(found["extended_bic"], found["bic"] + [2 * np.log(comb(6, k)) for k in found["size"]])


def test_more_predictors_than_rows():
    random = np.random.default_rng(0)
    x = random.normal(size=(30, 60))
    model = sf.fit(3 * x[:, 4] - 2 * x[:, 50] + random.normal(size=30) / 3, x)
    assert stepwise(model, direction="forward").terms == ("X Variable 5", "X Variable 51")
    with pytest.raises(sf.SheetfitError, match='use direction="forward"'):
        stepwise(model, direction="backward")
    with pytest.raises(sf.SheetfitError, match="Cp needs"):
        stepwise(model, "cp")


def test_all_candidates_share_their_rows():
    data = table()
    data.loc[:9, "x5"] = np.nan
    found = stepwise(sf.fit("y ~ x0 + x5", data))
    close(found["ss_residual"][0], data.y[10:].var() * 49)
    assert found.account.left_out == 10
    assert "too hopeful" in " ".join(found.notes)
