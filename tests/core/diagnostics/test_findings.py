"""The findings: the right one for each fault, and none for sound data."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sheetfit.core.catalogue import ANALYSES
from sheetfit.core.errors import SheetfitError, in_cell
from sheetfit.core.fitting import fit
from sheetfit.core.options import FITTING
from sheetfit.core.worksheet.settings import read_settings
from tests.core.diagnostics.simulation import DESIGNS, FAULTS, alarms, faulty, sound
from tests.core.diagnostics.test_battery import sample

pytestmark = pytest.mark.filterwarnings("error")

X = [10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5]
ANSCOMBE = [
    (X, [8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68]),
    (X, [9.14, 8.14, 8.74, 8.77, 9.26, 8.10, 6.13, 3.10, 9.13, 7.26, 4.74]),
    (X, [7.46, 6.77, 12.74, 7.11, 7.81, 8.84, 6.08, 5.39, 8.15, 6.42, 5.73]),
    ([8] * 7 + [19, 8, 8, 8], [6.58, 5.76, 7.71, 8.84, 8.47, 7.04, 5.25, 12.5, 5.56, 7.91, 6.89]),
]


def on(topic, model):
    return next(row for row in model.findings() if row["topic"] == topic)


def test_anscombes_sets_get_four_verdicts():
    models = [fit("y ~ x", {"x": x, "y": y}) for x, y in ANSCOMBE]
    assert list(map(alarms, models)) == [set(), {"Curvature"}, {"Outliers"}, {"Influence"}]
    _, curved, outlier, lone = (next(iter(each.findings())) for each in models)
    assert "y ~ x + x^2" in curved["advice"]
    assert outlier["cells"].endswith("row 3")
    assert "y is 3.24 above its prediction of 9.5" in outlier["finding"]
    assert lone["cells"].endswith("row 8")


@pytest.mark.parametrize(("n", "reports"), [(30, 20), (20_000, 1)])
def test_sound_data_seldom_raise_a_warning(n, reports):
    random = np.random.default_rng(n)
    raised = [alarms(sound(design, n, random)) for design in DESIGNS for _ in range(reports)]
    assert sum(map(bool, raised)) <= len(raised) / 10


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_raises_its_own_warning(fault):
    random = np.random.default_rng(0)
    raised = [alarms(faulty(fault, 320, random)) for _ in range(10)]
    assert all(FAULTS[fault] in each for each in raised)
    assert sum(len(each) > 1 for each in raised) <= 2


def test_with_many_rows_a_sure_but_slight_departure_is_no_warning():
    random = np.random.default_rng(0)
    x, e = random.uniform(-1, 1, 100_000), random.standard_t(20, 100_000)
    model = fit(x + 0.15 * x**2 + (e + 0.05 * np.roll(e, 1)) * (1 + 0.1 * x), x)
    for topic in "Curvature", "Unequal spread", "Normality", "Autocorrelation":
        assert on(topic, model)["level"] == "ok"
        assert "too slight to matter" in on(topic, model)["finding"]


def test_the_advice_mends_the_fault():
    random = np.random.default_rng(0)
    x, e = random.uniform(1, 10, 200), random.normal(size=200)
    fan, walk = 3 * x + x * e, x + np.convolve(e, 0.7 ** np.arange(30))[:200]
    assert 'errors="HC3"' in on("Unequal spread", fit(fan, x))["advice"]
    assert "allow for" in on("Unequal spread", fit(fan, x, errors="HC3"))["finding"]
    assert 'errors="newey-west" or ar1="reml"' in on("Autocorrelation", fit(walk, x))["advice"]
    for y, options in [
        (fan, {"errors": "HC3"}),
        (fan, {"weights": x**-2}),
        (walk, {"errors": "newey-west"}),
        (walk, {"ar1": True}),
    ]:
        assert not alarms(fit(y, x, **options)), options


def test_each_option_that_is_advised_works_as_typed():
    random = np.random.default_rng(0)
    x, e = random.uniform(1, 10, 200), random.normal(size=200)
    faults = {
        "Unequal spread": x + np.exp(x / 4) * e,
        "Autocorrelation": x + np.convolve(e, 0.7 ** np.arange(30))[:200],
    }
    for topic, y in faults.items():
        token = in_cell.set(True)
        advice = on(topic, fit(y, x))["advice"]
        in_cell.reset(token)
        advised = re.findall(r'the option "(\w+)=(.*?)"', advice)
        assert len(advised) == 2
        for name, value in advised:
            setting = read_settings(FITTING, {}, f"{name}={value}")[name]
            assert topic not in alarms(fit(y, x, **{name: setting}))


@pytest.mark.parametrize("x", [np.arange(60) % 2, np.arange(60) % 7 + 1])
def test_a_missing_constant_is_told_from_a_curve(x):
    e = np.random.default_rng(0).normal(size=60)
    line = on("Curvature", fit("y ~ 0 + x", {"x": x, "y": 20 + x + e}))
    assert (line["level"], line["advice"]) == ("warning", "Try the model with a constant.")
    x = np.linspace(-3, 3, 60)
    curve = on("Curvature", fit("y ~ 0 + x", {"x": x, "y": 3 * x**2 + e}))
    assert "x + x^2" in curve["advice"]


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(
    ("term", "truth", "advice"),
    [
        ("log(x)", lambda x: x, "x in place of log(x), or y ~ z + log(x) + log(x)^2"),
        ("log10(x)", np.sqrt, "sqrt(x) in place of log10(x), or"),
        ("log(x)", lambda x: 9 / x, "I(1 / x) in place of log(x), or"),
        ("log(x)", lambda x: (x - 12) ** 2, "poly(x, 2) in place of log(x), or"),
        ("log(x)", lambda x: np.log(x / 5) ** 2, "y ~ z + log(x) + log(x)^2."),
        ("I(1 / x)", np.log, "log(x) in place of I(1 / x), or"),
        ("sqrt(x)", np.log, "log(x) in place of sqrt(x), or"),
        ("x", np.log, "log(x) in place of x, or y ~ z + x + x^2."),
        ("x", np.square, "y ~ z + x + x^2."),
    ],
)
def test_a_curve_is_advised_the_form_that_made_it(term, truth, advice, weights):
    random = np.random.default_rng(0)
    x, z, w = random.uniform(1, 20, (3, 120))
    y = truth(x) / truth(x).std() + z / 10 + random.normal(0, 0.03, 120)
    model = fit(f"y ~ z + {term}", {"x": x, "y": y, "z": z, "w": w}, weights=weights)
    assert on("Curvature", model)["advice"].startswith(f"Try {advice}")


def test_a_cause_that_the_errors_allow_for_is_not_left_to_deal_with():
    random = np.random.default_rng(5)
    x = random.uniform(1, 10, 60)
    y = x + np.convolve(random.normal(size=60), 0.8 ** np.arange(30))[:60]
    plain, robust = on("Normality", fit(y, x)), on("Normality", fit(y, x, errors="newey-west"))
    assert "fades once" in robust["finding"]
    assert robust["advice"] == ""
    assert plain["advice"] == "Deal with that first."


def test_rows_sorted_by_y_are_recognised():
    y, x = sample(60)
    finding = on("Autocorrelation", fit(np.sort(y), x[np.argsort(y), 0]))
    assert "in order of Y" in finding["finding"]


def test_simpsons_paradox_in_florida(reference):
    model = fit("C ~ HS + U", pd.read_csv(reference / "data" / "fl-crime.csv"))
    first = next(iter(model.findings()))
    assert first["topic"] == "Sign flip"
    assert (
        "(coefficient 1.49), but with U held constant its coefficient is -0.583" in first["finding"]
    )


@pytest.mark.parametrize("weights", [None, np.linspace(1, 3, 60)])
def test_a_flip_quotes_the_slope_of_the_term_alone(weights):
    random = np.random.default_rng(0)
    level = np.arange(60) % 3
    x = 4 * level + random.normal(size=60)
    y = 12 * level - x + random.normal(size=60)
    data = {"y": y, "x": x, "z": random.normal(size=60), "g": np.array(list("abc"))[level]}
    finding = on("Sign flip", fit("y ~ z + x + g", data, weights=weights))
    alone = np.polyfit(x, y, 1, w=None if weights is None else weights**0.5)[0]
    assert finding["level"] == "warning"
    assert f"x goes with higher y (coefficient {alone:.3g})" in finding["finding"]
    assert "chiefly g" in finding["finding"]


def test_collinearity_is_told_from_the_overlap_of_powers():
    y, x = sample(80)
    data = {"y": y, "a": x[:, 0], "b": x[:, 0] + x[:, 1] / 10, "twice": 2 * x[:, 0]}
    plain = on("Collinearity", fit("y ~ a + b", data))
    vif = 1 / (1 - np.corrcoef(data["a"], data["b"])[0, 1] ** 2)
    assert plain["level"] == "warning"
    assert f"is {vif:.3g}," in plain["finding"]
    assert on("Collinearity", fit("y ~ a + a^2", data))["level"] == "note"
    assert "twice adds nothing" in on("Collinearity", fit("y ~ a + twice", data))["finding"]


def test_few_rows_and_rows_left_out():
    levels = [on("Sample size", fit(*sample(n)))["level"] for n in (14, 29, 30)]
    assert levels == ["warning", "note", "ok"]
    y, x = sample(40)
    y[4] = np.nan
    assert on("Rows left out", fit(y, x))["cells"] == "Y, row 5"
    y[:8] = np.nan
    finding = on("Rows left out", fit(y, x))
    assert finding["level"] == "warning"
    assert "8 rows of 40" in finding["finding"]


def test_the_entry_gives_its_tables_in_order():
    model, run = fit(*sample(30)), ANALYSES["diagnose"].run
    names = ["findings", "interpretation", "tests", "unusual_rows", "sensitivity", "vif", "press"]
    assert list(run(model, all_rows=False)) == names
    tables = run(model, all_rows=True)
    assert list(tables) == [*names, "observations", "dfbetas"]
    assert all(table.account is model.account for table in tables.values())


@pytest.mark.parametrize("scale", [1e-140, 1e140])
def test_the_verdicts_do_not_depend_on_the_units(scale):
    y, x = sample(50)
    y[7] += 20
    plain, other = fit(y, x).diagnose(), fit(y * scale, (x + 1e5) / scale**0.5).diagnose()
    assert other["findings"]["level"].tolist() == plain["findings"]["level"].tolist()
    assert other["tests"]["p"] == pytest.approx(plain["tests"]["p"], rel=1e-6)


FORMULAS = ["1", "x", "0 + x", "x + z", "x * z", "g", "0 + g", "x * g", "g:h", "0 + g:x"]
FORMULAS += ["poly(x, 3)", "x + I(2 * x)", "x * g * h", "lag(x) + diff(z)", "0 + I(0 * x)"]
FEW = st.integers(0, 3)


@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(FEW, FEW, FEW, st.sampled_from("abc"), st.sampled_from("uv")),
        min_size=1,
        max_size=24,
    ),
    st.sampled_from(["y", "log(y + 1)", "I(2 * x + 1)"]),
    st.sampled_from(FORMULAS),
    st.sampled_from(
        [{}, {"coding": "sum"}, {"weights": "I(z + 1)"}, {"errors": "HC3"}, {"ar1": True}]
    ),
)
def test_no_fit_is_too_odd_to_diagnose(rows, left, right, options):
    try:
        model = fit(f"{left} ~ {right}", pd.DataFrame(rows, columns=list("yxzgh")), **options)
    except SheetfitError:
        return
    tables = model.diagnose(all_rows=True)
    assert len(tables["interpretation"]) == len(model.terms)
    assert "nan" not in " ".join(
        [*tables["findings"]["finding"], *tables["interpretation"]["sentence"]]
    )
    for row in tables["tests"]:
        assert 0 <= row["p"] <= 1 or row["remark"]
