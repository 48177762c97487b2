import json
import shutil
import subprocess
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import scipy

import sheetfit as sf
from sheetfit.core.selection import best_subsets, bounding, sifting, subsets
from sheetfit.core.selection.batches import Batch
from tests.core.selection.brute import close, columns, dealt, every_subset, table

PLAIN = "y ~ x0 + x1 + x2 + x3 + x4 + x5"
MODELS = [
    PLAIN,
    f"{PLAIN} - 1",
    f"{PLAIN} + g + h",
    "y ~ g + h + poly(x0, 2)",
    "y ~ x0 * g * x1 + h + x2",
    "y ~ (x0 + x1 + x2 + x3)^2",
    f"{PLAIN} + I(x0 + x1) + I(2 * x2)",
    "y ~ x0 * g + I(x0 - x1) + x1 + I(0 * x2) + h",
]


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("formula", MODELS)
def test_the_winners_are_those_of_brute_force(formula, weights):
    for seed in range(3):
        model = sf.fit(formula, table(seed=seed), weights=weights)
        found, expected = best_subsets(model), every_subset(model)
        assert found["size"].tolist() == list(expected)
        close(found["ss_residual"], [each[0][0] for each in expected.values()])
        if model.solution.kept.all():
            others = [ss for each in expected.values() for ss, _ in each[1:3]]
            close(found.runners_up["ss_residual"], others)


@pytest.mark.parametrize("keep", [(), ("X Variable 3",)])
@pytest.mark.parametrize("seed", range(3))
def test_sifting_finds_the_winners_of_brute_force(seed, keep, monkeypatch):
    monkeypatch.setattr(sifting, "_SCOUTS", 1)
    monkeypatch.setattr(sifting, "_LITTLE_WORK", 0)
    monkeypatch.setattr(sifting, "_BATCH", 1_000 if seed == 1 else 300_000)
    random = np.random.default_rng(seed)
    x = random.normal(size=(80, 10)) + seed * random.normal(size=(80, 1))
    model = sf.fit(x.sum(axis=1) + random.normal(size=80), x)
    found, expected = best_subsets(model, keep=keep), every_subset(model, keep).values()
    assert found.models == [tuple(term.label for term in each[0][1]) for each in expected]
    close(found.runners_up["ss_residual"], [ss for each in expected for ss, _ in each[1:3]])


@pytest.mark.parametrize("formula", [*MODELS[:6], "y ~ x0 * g + h * x1 + x2 + x3 + x4"])
def test_bounding_every_model_keeps_categories_and_interactions_whole(formula, monkeypatch):
    monkeypatch.setattr(sifting, "_SCOUTS", 1)
    monkeypatch.setattr(sifting, "_LITTLE_WORK", 0)
    monkeypatch.setattr(sifting, "_BATCH", 1_000)
    model = sf.fit(formula, table(seed=3))
    found, expected = best_subsets(model), every_subset(model).values()
    assert found.models == [tuple(term.label for term in each[0][1]) for each in expected]
    close(found.runners_up["ss_residual"], [ss for each in expected for ss, _ in each[1:3]])


@pytest.mark.parametrize("shared", [0, 1, 3])
@pytest.mark.parametrize("unequal", [0, 2])
def test_the_bounds_hold_and_are_close(shared, unequal):
    random = np.random.default_rng(shared)
    x = random.normal(size=(500, 12)) + shared * random.normal(size=(500, 1))
    inverse, slopes = np.linalg.inv(x.T @ x)[:8, :8], 1 + unequal * random.normal(size=8)
    batch = Batch(*(np.array([each]) for each in (0, 0, 0.0, slopes, inverse)))
    for count, bound in enumerate(batch.least_shares()[0]):
        least = min(
            slopes[each] @ np.linalg.solve(inverse[np.ix_(each, each)], slopes[each])
            for each in map(list, combinations(range(8), count))
        )
        assert (0 if unequal else 0.8 * least) <= bound <= least * (1 + 1e-12)


def tied(k):
    """Orthogonal predictors with equal slopes, so that all the subsets of a size fit alike."""
    x = scipy.linalg.hadamard(64)[:, 1:]
    return pd.DataFrame(x[:, :k]).add_prefix("x").assign(y=x[:, : k + 1].sum(axis=1))


def test_a_search_with_too_little_to_rule_out_is_refused():
    model = sf.fit("y ~ .", tied(36))
    with pytest.raises(sf.SheetfitError, match=r"equally well.*max_size=3"):
        best_subsets(model)
    assert len(best_subsets(model, max_size=3)) == 4


def test_a_hopeless_search_with_a_redundant_term_is_refused_early(monkeypatch):
    random, visits = np.random.default_rng(0), []
    x = random.normal(size=(500, 34)) + random.normal(size=(500, 1))
    data = pd.DataFrame(x).add_prefix("x").assign(g=list("abcd") * 125)
    model = sf.fit("y ~ . + I(x0 + x1)", data.assign(y=x.sum(axis=1) + random.normal(size=500)))
    spend = bounding.Search.spend
    monkeypatch.setattr(bounding.Search, "spend", lambda *both: visits.append(spend(*both)))
    with pytest.raises(sf.SheetfitError, match="equally well"):
        best_subsets(model)
    assert len(visits) < 20_000  # of the 500,000 that a search may make


@pytest.mark.parametrize("can_sift", [True, False])
def test_looking_ahead_leaves_the_winners(can_sift, monkeypatch):
    monkeypatch.setattr(subsets, "can_sift", lambda _: can_sift)
    monkeypatch.setattr(bounding, "_FIRST_LOOK", 0)
    model = sf.fit(f"{PLAIN} + g * h", table())
    found, expected = best_subsets(model), every_subset(model).values()
    close(found["ss_residual"], [each[0][0] for each in expected])
    close(found.runners_up["ss_residual"], [ss for each in expected for ss, _ in each[1:3]])


@pytest.mark.parametrize("criterion", ["aic", "bic", "adj_r_squared"])
@pytest.mark.parametrize(
    "formula", [*MODELS, "y ~ x0 + g + h + x1 - 1", 'y ~ C(g, ref="b") + g * x0']
)
def test_the_formula_gives_the_chosen_model(formula, criterion):
    data = table()
    found = best_subsets(sf.fit(formula, data, weights="w"), criterion)
    (row,) = (each for each in found if each["chosen"])
    assert row[criterion] == (max if criterion == "adj_r_squared" else min)(found[criterion])
    again = sf.fit(found.formula, data, weights="w")
    for name in "aic", "bic", "r_squared", "adj_r_squared":
        close(row[name], again.statistics[name])


def test_errors_with_a_given_covariance():
    data, lags = table(), np.abs(np.subtract.outer(range(60), range(60)))
    found = best_subsets(sf.fit(PLAIN, data, covariance=0.5**lags))
    close(found["aic"].min(), sf.fit(found.formula, data, covariance=0.5**lags).statistics["aic"])


def test_a_term_is_kept_with_its_main_effects():
    model = sf.fit("y ~ x0 + x1 + x2 + x3 * h", table())
    found = best_subsets(model, keep="H:x3", max_size=9)
    expected = every_subset(model, ["x3 × h"])
    assert found["size"].tolist() == [7, 8, 9]
    close(found["ss_residual"], [expected[size][0][0] for size in (7, 8, 9)])


def test_of_equal_subsets_the_simpler_wins():
    data = table().assign(part=lambda d: d.h.isin(["p", "q"]) * 1.0)
    data["y"] += 9 * (data.h == "p") + 30 * data.part + 9 * (data.h == "s")
    assert best_subsets(sf.fit("y ~ part + h", data)).terms == ("h",)


def test_a_perfect_fit_takes_the_fewest_terms():
    data = table().assign(y=lambda d: d.x1 - 2 * d.x3)
    assert best_subsets(sf.fit(PLAIN, data)).formula == "y ~ x1 + x3"


def test_more_terms_than_rows():
    model = sf.fit("y ~ . - g - h - w", table(9, 11))
    found, expected = best_subsets(model), every_subset(model)
    close(found["ss_residual"], [expected[size][0][0] for size in range(5)], 8)
    assert found.criterion == "extended BIC"


def test_cross_validation_searches_again_without_each_fold():
    model = sf.fit("y ~ x0 + x1 + x2 + x3 + g", table(), weights="w")
    y, w, squares = model.design.y, model.weights, np.zeros(7)
    for held in dealt(60, 4, seed=5):
        for size, ((_, terms), *_) in every_subset(model, rows=~held).items():
            x, roots = columns(model.design, terms), np.sqrt(w[~held])
            slopes = np.linalg.lstsq(x[~held] * roots[:, None], y[~held] * roots)[0]
            squares[size] += w[held] @ (y - x @ slopes)[held] ** 2
    close(best_subsets(model, "cv", folds=4, seed=5)["cv_rmse"], np.sqrt(squares / w.sum()))


def test_a_rare_level_is_counted():
    data = table()
    data.loc[7, "g"] = "rare"
    model = sf.fit("y ~ x0 + g", data)
    assert f"1 row ({model.design.rows[7]})" in " ".join(best_subsets(model, "cv").notes)


def test_too_large_a_search_is_refused():
    model = sf.fit("y ~ . - g - h - w", table(100, 50))
    with pytest.raises(sf.SheetfitError, match="use stepwise or lasso, or max_size=3"):
        best_subsets(model)
    assert best_subsets(model, max_size=2)["size"].tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"criterion": "r2"}, "is not offered"),
        ({"keep": "x9"}, 'no term "x9"'),
        ({"max_size": -1}, "0 or more"),
        ({"keep": ["x0", "x1"], "max_size": 1}, "keep fewer"),
        ({"criterion": "cv", "folds": 1}, "from 2"),
        ({"criterion": "cv", "seed": -1}, "seed=-1"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(sf.SheetfitError, match=message):
        best_subsets(sf.fit(PLAIN, table()), **options)


def test_as_leaps_recorded(reference):
    models = json.loads((reference / "r" / "answers.json").read_text("utf-8"))["models"]
    cases = [each for each in models if "best_subsets" in each]
    assert len(cases) >= 4
    for case in cases:
        found = best_subsets(sf.fit(case["formula"], pd.read_csv(reference / "r" / case["data"])))
        for ours, theirs in zip(list(found)[1:], case["best_subsets"], strict=True):
            assert ours["terms"] == ", ".join(theirs["terms"])
            figures = [ours[name] for name in ("ss_residual", "adj_r_squared", "cp")]
            close(figures, [theirs[name] for name in ("rss", "adj_r2", "cp")])


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is absent")
@pytest.mark.parametrize(("k", "strong"), [(30, 10), (24, 24)])
def test_many_predictors_as_in_leaps(k, strong, tmp_path):
    data = table(500, k).drop(columns=["g", "h", "w"])
    data["y"] += (data.iloc[:, :strong] / data.iloc[:, :strong].std()).sum(axis=1)
    data.to_csv(tmp_path / "data.csv", index=False)
    code = (
        "if (!requireNamespace('leaps')) quit(status = 3); "
        "cat(summary(leaps::regsubsets(y ~ ., read.csv('data.csv'), nvmax = 30))$which[, -1] * 1)"
    )
    run = subprocess.run(["Rscript", "-e", code], cwd=tmp_path, capture_output=True, check=False)
    if run.returncode == 3:
        pytest.skip("leaps is absent")
    which = np.array(run.stdout.split(), int).reshape(k, k).T == 1
    theirs = [", ".join(data.columns[:k][each]) for each in which]
    assert best_subsets(sf.fit("y ~ .", data))["terms"][1:].tolist() == theirs
