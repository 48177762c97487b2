"""Leverage, influence, PRESS and sensitivity against R, statsmodels and plain refitting."""

import numpy as np
import pytest
import statsmodels.api as sm

from sheetfit.core.fitting import fit
from tests.core.diagnostics.test_battery import reference_models, sample

IN_R = {
    "leverage": "hat",
    "standardized": "rstandard",
    "studentized": "rstudent",
    "cooks_distance": "cooks",
    "dffits": "dffits",
    "residual": "residual",
}


def test_each_row_equals_r(reference):
    for answer, model in reference_models(reference):
        theirs = answer["per_row"]
        for ours, name in IN_R.items():
            assert model.observations[ours] == pytest.approx(theirs[name], rel=1e-7, abs=1e-9)
        moves = model.dfbetas().to_frame().to_numpy().T
        assert moves[0].tolist() == theirs["row"]
        expected = np.array(list(theirs["dfbetas"].values()))
        assert moves[1:] == pytest.approx(expected, rel=1e-7, abs=1e-9)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_closed_forms_equal_leaving_each_row_out(weighted):
    y, x = sample(25)
    y[3] += 9
    w = np.linspace(0.5, 4, 25) ** weighted
    tables = fit(y, x, weights=w if weighted else None).diagnose(all_rows=True)
    design = sm.add_constant(x)
    theirs = sm.OLS(y * w**0.5, design * w[:, None] ** 0.5).fit()
    influence = theirs.get_influence()
    assert tables["dfbetas"].to_frame().to_numpy()[:, 1:] == pytest.approx(influence.dfbetas)
    assert tables["observations"]["bonferroni_p"] == pytest.approx(theirs.outlier_test()[:, 2])
    press = np.sum(
        (theirs.model.endog - (theirs.model.exog * influence.params_not_obsi).sum(1)) ** 2
    )
    total = sm.WLS(y, design, w).fit().centered_tss
    assert list(tables["press"].values()) == pytest.approx([press, 1 - press / total])


def test_unusual_rows_come_worst_first_with_their_reasons():
    y, x = sample(2000)
    y[700] += 30
    y[0] = np.nan
    model = fit(y, x)
    table, every = model.unusual_rows(), model.diagnose(all_rows=True)["observations"]
    assert (table["row"][0], table["observed"][0]) == (701, y[700])
    assert table["why"][0].startswith("outlier")
    cooks = sm.OLS(y[1:], sm.add_constant(x[1:])).fit().get_influence().cooks_distance[0]
    assert ["4/n" in why for why in every["why"]] == (cooks > 4 / 1999).tolist()
    assert len(table) == 25
    assert f"{np.count_nonzero(every['why']) - 25} more marked rows" in table.notes[-1]


def test_a_lone_row_is_listed_and_has_no_press():
    tables = fit("y ~ g", {"y": [1, 2, 4, 3, 9], "g": list("aaaab")}).diagnose()
    assert "fitted exactly" in tables["unusual_rows"]["why"][0]
    assert np.isnan(tables["press"]["press"])
    assert "cannot predict row 5" in tables["press"].notes[-1]


def test_a_slope_that_rests_on_one_row_does_not_hold():
    x = np.r_[np.arange(11.0), 40]
    y = np.r_[5, 3, 6, 2, 5, 4, 3, 5, 2, 4, 3, 20]
    table = fit(y, x).sensitivity()
    robust = sm.OLS(y, sm.add_constant(x)).fit(cov_type="HC3", use_t=True)
    without = sm.OLS(y[:-1], sm.add_constant(x[:-1])).fit()
    assert table["p_hc3"] == pytest.approx(robust.pvalues)
    assert table["estimate_without"] == pytest.approx(without.params)
    assert table["p_without"] == pytest.approx(without.pvalues)
    assert "row 12" in table.notes[0]
    assert table["holds"][1] == "no"
    assert table["change"][1] == (
        "Not significant with HC3 errors. Not significant without the rows. "
        "Changes sign without the rows."
    )


def test_a_refit_that_is_refused_is_reported():
    y, x = sample(12, 1)
    y[-1] += 50
    table = fit(y, x, cluster=["a"] * 11 + ["b"]).sensitivity()
    assert np.isnan(table["estimate_without"]).all()
    assert "one cluster" in table.notes[-1]


def test_a_clear_slope_holds():
    assert fit(*sample(200)).sensitivity()["holds"][1:].tolist() == ["yes"] * 3


def test_influence_does_not_apply_to_correlated_errors():
    tables = fit(*sample(40), ar1=True).diagnose(all_rows=True)
    assert np.isnan(tables["observations"]["cooks_distance"]).all()
    assert not len(tables["unusual_rows"])
    for name in "observations", "dfbetas", "unusual_rows", "press", "sensitivity":
        assert "not apply" in tables[name].notes[-1]


def test_hc3_does_not_overrule_clustered_errors():
    random, shop = np.random.default_rng(1), np.arange(200) // 20
    x, y = random.normal(size=(2, 10))[:, shop] + random.normal(0, 0.1, (2, 200))
    slope = list(fit(y + x / 4, x, cluster=shop).sensitivity())[1]
    assert slope["p_hc3"] < 0.05 < slope["p"]
    assert (slope["holds"], slope["change"]) == ("yes", "")
