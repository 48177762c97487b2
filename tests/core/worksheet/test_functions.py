"""Cells show what Python and the file reports show, to the last bit."""

import math
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import sheetfit as sf
from sheetfit.core import diagnostics
from sheetfit.core.catalogue import Analysis
from sheetfit.core.cells import CellError
from sheetfit.core.options import Option
from sheetfit.core.results import ResultTable, Statistics
from sheetfit.core.worksheet import EXCEL_FUNCTIONS, FUNCTIONS, OMITTED, Range, call, signatures
from sheetfit.core.worksheet.analyses import function_of
from sheetfit.core.worksheet.showing import as_cell, labelled
from tests.core.worksheet import reference
from tests.core.worksheet.sheets import CLASS, cells, changed, failure, on_sheet, y_and_x
from tests.samples import workbook

NA = CellError("#N/A")
MODEL = "Score ~ Hours + Sleep + Shift"
TABLE = on_sheet(CLASS)
NUMBERS = {name: CLASS[name] for name in ("Score", "Hours", "Sleep")}


def body(table, without=()):
    rows = ([value for name, value in row.items() if name not in without] for row in table)
    return [[NA if each != each else each for each in row] for row in rows]


@pytest.mark.parametrize(
    ("name", "more", "table"),
    [
        ("SF_COEF", [], lambda m: m.coefficients),
        ("SF_COEF", ["anova"], lambda m: m.regression_anova),
        ("SF_ANOVA", [], lambda m: m.anova(2)),
        ("SF_ANOVA", [1.0], lambda m: m.anova(1)),
        ("SF_VIF", [], lambda m: m.vif()),
        ("SF_VIF", ["Condition indices"], lambda m: m.condition_indices()),
        ("SF_TUKEY", [], lambda m: m.tukey()),
        (
            "SF_TEST",
            [Range([["Hours = 0"], ["Sleep = 1"]])],
            lambda m: m.test("Hours = 0", "Sleep = 1"),
        ),
        ("SF_DESIGN_MATRIX", [], lambda m: m.design_matrix()),
        ("SF_RESIDUALS", [], lambda m: m.observations),
    ],
)
def test_both_forms_equal_python(name, more, table):
    expected = table(sf.fit(MODEL, CLASS))
    shown = cells(name, TABLE, MODEL, *more)
    assert cells(name, *y_and_x(CLASS), *more) == shown
    rows = [row[1:] if name == "SF_RESIDUALS" else row for row in shown[1:]]
    assert rows == body(expected, ("row", "reason"))


def test_coefficients_agree_with_statsmodels():
    theirs = smf.ols("Score ~ Hours + Sleep", pd.DataFrame(CLASS)).fit()
    header, *rows = cells("SF_COEF", *y_and_x(NUMBERS), OMITTED, "confidence=90%")
    assert header == ["Term", "Estimate", "Standard error", "t", "p", "Lower", "Upper"]
    assert [row[0] for row in rows] == ["Intercept", "Hours", "Sleep"]
    expected = np.c_[
        theirs.params, theirs.bse, theirs.tvalues, theirs.pvalues, theirs.conf_int(0.1)
    ]
    np.testing.assert_allclose([row[1:] for row in rows], expected, rtol=1e-10)


@pytest.mark.parametrize(
    ("text", "options"),
    [("", {}), ("constant=FALSE; confidence=99", {"constant": False, "confidence": 99})],
)
def test_regress_is_the_reports_block(tmp_path, text, options):
    data = NUMBERS | {2024: [2 * each for each in CLASS["Hours"]]}
    path = workbook(tmp_path / "class.xlsx", data)
    report = sf.report(path, y="A1:A13", x="B1:D13", **options)
    sheet = openpyxl.load_workbook(report.output, data_only=True)[report.sheets[0]]
    shown = cells("SF_REGRESS", *y_and_x(data), text)
    assert (len(shown), shown[-1][0]) == (20, 2024)
    for row, values in enumerate(shown, 1):
        for column, value in enumerate(values[:2] if row < 10 else values, 1):
            saved = sheet.cell(row, column).value
            assert value == {None: "", "#N/A": NA}.get(saved, saved), (row, column)


def test_weights_come_in_with_x_but_are_no_predictor():
    theirs = smf.wls("Score ~ Hours", pd.DataFrame(CLASS), weights=CLASS["Sleep"]).fit(
        "pinv", "HC3"
    )
    for data in y_and_x(NUMBERS), (TABLE, "Score ~ Hours"):
        shown = cells("SF_COEF", *data, OMITTED, "weights=sleep; errors=hc3")
        np.testing.assert_allclose(
            [row[1:3] for row in shown[1:]], np.c_[theirs.params, theirs.bse]
        )


def test_compare_takes_formulas_a_range_of_them_or_x_ranges():
    formulas = "Score ~ Hours", "Score ~ Hours + Sleep"
    shown = cells("SF_COMPARE", TABLE, *formulas)
    assert shown[1:] == body(sf.compare(*formulas, data=CLASS))
    assert cells("SF_COMPARE", TABLE, Range([[formulas[0]], [None], [formulas[1]]])) == shown
    y, x = y_and_x(NUMBERS)
    assert cells("SF_COMPARE", y, on_sheet({"Hours": CLASS["Hours"]}, left=2), x) == shown
    assert "two or more" in failure("SF_COMPARE", TABLE, formulas[0])[1]
    assert "SF_COMPARE" in failure("SF_COEF", TABLE, Range([formulas]))[1]


def test_correlations_and_dummies():
    shown = cells("SF_CORRELATION", on_sheet(NUMBERS))
    np.testing.assert_allclose([row[1:] for row in shown[1:]], np.corrcoef([*NUMBERS.values()]))
    shifts = [["Shift"], ["Day"], ["Late"], ["Day"], ["Night"]]
    dummies = [[0, 0], [1, 0], [0, 0], [0, 1]]
    assert cells("SF_DUMMIES", on_sheet(shifts)) == [["Shift: Late", "Shift: Night"], *dummies]
    assert cells("SF_DUMMIES", on_sheet(shifts[1:]))[1:] == dummies
    assert cells("SF_DUMMIES", on_sheet(shifts), "Sum", "Shift=Late")[2] == [-1, -1]
    numbered = on_sheet({"Shift": [1, 2, 1, 3]})
    assert cells("SF_DUMMIES", numbered, OMITTED, "Shift=1")[1:] == dummies


@pytest.mark.parametrize(
    "new",
    [
        Range([[6.0, 7.0], [12.0, 8.0]]),
        on_sheet([["sleep", "Name", "Hours"], [7, "a", 6], [8, "b", 12], [None] * 3], left=9),
        on_sheet([[None, 6, 7], [None, 12, 8]], top=20),
    ],
)
def test_new_rows(new):
    model = sf.fit("Score ~ Hours + Sleep", CLASS)
    expected = model.predict({"Hours": [6, 12], "Sleep": [7, 8]})["predicted"].tolist()
    for data in y_and_x(NUMBERS), (TABLE, "Score ~ Hours + Sleep"):
        assert cells("SF_PREDICT", *data, new, "predicted") == [
            ["Predicted"],
            *([e] for e in expected),
        ]


def test_new_rows_need_headers_where_two_orders_could_be_meant():
    _, reason = failure("SF_PREDICT", TABLE, "Score ~ Sleep + Hours", Range([[6.0, 7.0]]))
    assert '"Sleep", "Hours"' in reason


def test_a_row_of_new_values_for_one_predictor_and_rows_that_lack_y():
    line = y_and_x([[3, 1], [5, 2], [7, 3], [None, 10]])
    assert cells("SF_PREDICT", *line, Range([[4.0, 5.0]]), "predicted")[1:3] == [[9], [11]]
    assert cells("SF_PREDICT", *line)[1][:3] == [4, 10, 21]


@pytest.mark.parametrize("spelling", ["r_squared", "R Square", "R²", "r2", " R-squared"])
def test_a_statistic_by_any_of_its_names(spelling):
    assert cells("SF_STAT", TABLE, MODEL, spelling) == [
        [sf.fit(MODEL, CLASS).statistics["r_squared"]]
    ]


def test_a_statistic_of_a_term_and_one_that_is_undefined():
    expected = sf.fit(MODEL, CLASS).coefficients["p"][2]
    assert cells("SF_STAT", TABLE, MODEL, "P-value", "sleep") == [[expected]]
    assert "term" in failure("SF_STAT", TABLE, MODEL, "p")[1]
    assert '"aic"' in failure("SF_STAT", TABLE, MODEL, "aicc")[1]
    assert failure("SF_STAT", *y_and_x([[3, 1], [5, 2], [7, 3]]), "f")[0] == "#N/A"


@pytest.mark.parametrize(("name", "more"), [("SF_STAT", ["f", OMITTED]), ("SF_EQUATION", [])])
@pytest.mark.parametrize(("cell", "code"), [("ill", "#VALUE!"), (CellError("#DIV/0!"), "#DIV/0!")])
def test_one_value_skips_only_blanks_unless_told(name, more, cell, code):
    blank, spoilt = (on_sheet(changed(CLASS, "Hours", 2, each)) for each in (None, cell))
    shorter = on_sheet({key: values[:2] + values[3:] for key, values in CLASS.items()})
    expected = cells(name, shorter, MODEL, *more)
    assert cells(name, blank, MODEL, *more) == expected
    error, reason = failure(name, spoilt, MODEL, *more)
    assert (error, reason[:3]) == (code, "B4:")
    assert cells(name, spoilt, MODEL, *more, True) == expected
    assert cells(name, spoilt, MODEL, *more, OMITTED, f"missing={cell}") == expected


def test_a_long_equation_goes_on_in_the_cells_below():
    values = np.random.default_rng(0).normal(size=(30, 21)).T.tolist()
    data = dict(zip(["y", *(f"A rather long header {n}" for n in range(20))], values, strict=True))
    lines = [line for (line,) in cells("SF_EQUATION", on_sheet(data), "y ~ .")]
    assert "".join(lines) == sf.fit("y ~ .", data).equation()
    assert len(lines) > 1
    assert max(map(len, lines)) <= 255


@pytest.mark.parametrize(
    "name",
    ["SF_REGRESS", "SF_COEF", "SF_ANOVA", "SF_VIF", "SF_DESIGN_MATRIX", "SF_RESIDUALS", "SF_TUKEY"],
)
def test_a_labelled_array_ends_with_the_rows_left_out(name):
    shown = cells(name, on_sheet(changed(CLASS, "Hours", 2, None)), MODEL)
    assert shown[-1][0] == "11 rows used, 1 left out. B4: blank."
    assert len(set(map(len, shown))) == 1
    assert "rows used" not in str(cells(name, TABLE, MODEL))


def test_rows_stay_beside_the_data_and_each_change_is_listed():
    table = on_sheet(changed(changed(CLASS, "Score", 11, "ill"), "Hours", 1, "4"), top=5)
    shown = cells("SF_RESIDUALS", table, MODEL)
    assert [row[0] for row in shown[1:-1]] == list(range(6, 18))
    assert shown[-2][1:] == [NA] * 7
    assert "Converted: B7." in shown[-1][0]
    header, left_out, converted, summary = cells("SF_EXCLUDED", table, MODEL)
    assert (header, left_out) == (["Row", "Cell", "Reason"], [17, "A17", '"ill" is not a number'])
    assert (converted[:2], summary[0]) == ([7, "B7"], "11 rows used, 1 left out.")


def test_notes_and_an_unknown_table():
    assert "Day" in str(cells("SF_COEF", TABLE, MODEL, "notes"))
    assert '"statistics"' in failure("SF_COEF", TABLE, MODEL, "statistic")[1]


def test_a_new_analysis_needs_no_code_of_its_own(monkeypatch):
    monkeypatch.setitem(signatures._BEFORE_SHOW, "SF_ROW_COUNT", "times type_")

    def run(model, *, times, type):
        table = ResultTable(
            "", {"n": [model.solution.n * times], "type": [type]}, (), model.account
        )
        return {"first": table, "second": Statistics("", {"aic": math.inf})}

    options = Option("times", "a factor", int, 2), Option("type", "a kind", str, "a", ("a", "b"))
    function = function_of(Analysis("row-count", "Rows", "Count the rows.", "model", run, options))
    assert function.name == "SF_ROW_COUNT"
    assert [each.name for each in function.arguments[2:]] == ["times", "type_", "show", "options"]
    assert function.compute(TABLE, MODEL, 3.0, OMITTED, OMITTED, "type=B") == [
        ["n", "Type"],
        [36, "b"],
    ]
    second = function.compute(TABLE, MODEL, OMITTED, OMITTED, "second", OMITTED)
    assert second[1] == ["AIC", CellError("#NUM!")]


def test_help_fits_excels_dialog_and_names_suit_vba():
    for function in *FUNCTIONS.values(), *EXCEL_FUNCTIONS.values():
        names = [each.name for each in function.arguments]
        assert len(set(names)) == len(names), function.name
        assert all(re.fullmatch(r"[a-z][a-z0-9_]*", name) for name in names)
        assert not {"const", "new", "type"} & set(names)
        assert all(0 < len(each.help) <= 255 for each in (function, *function.arguments))
        optional = [each.optional for each in function.arguments]
        assert optional == sorted(optional)


@pytest.mark.parametrize("show", diagnostics.TABLES)
def test_a_table_of_diagnostics_made_alone_is_the_one_among_the_rest(show, monkeypatch):
    arguments = on_sheet(changed(CLASS, "Hours", 2, None)), MODEL, None, show
    alone = cells("SF_DIAGNOSE", *arguments)
    monkeypatch.delitem(diagnostics.TABLES, show)
    assert alone == cells("SF_DIAGNOSE", *arguments)


def test_text_is_cut_to_what_excel_takes():
    assert as_cell("a" * 255) == "a" * 255
    assert as_cell("a" * 256) == "a" * 254 + "…"
    assert as_cell("a" + "📈" * 200) == "a" + "📈" * 126 + "…"


def test_a_wrong_call_is_an_error_with_its_reason():
    assert failure("SF_COEFF", TABLE, MODEL)[0] == "#NAME?"
    assert "x_or_model" in failure("SF_COEF", TABLE)[1]
    assert "at most 4" in failure("SF_COEF", TABLE, MODEL, 1.0, 2.0, 3.0)[1]
    assert "too few rows" in failure("SF_COEF", *y_and_x([[1, 2, 3], [2, 5, 1]]))[1]
    for arguments in [CellError("#REF!"), MODEL], [TABLE, CellError("#REF!")]:
        assert failure("SF_COEF", *arguments)[0] == "#REF!"
    assert call("SF_COEF", [Range([[1.0], []]), object()]).cells == [[CellError("#VALUE!")]]


def test_the_manuals_reference_is_current():
    page = reference.PAGE.read_text(encoding="utf-8")
    assert page == reference.current_page(), f"Run: {reference.COMMAND}"


@pytest.mark.parametrize(
    ("typed", "term"),
    [
        ("Hours:Sleep", "Hours:Sleep"),
        ("hours * sleep", "Hours:Sleep"),
        ("(Intercept)", "Intercept"),
    ],
)
def test_a_term_may_be_typed_as_in_a_formula(typed, term):
    expected = smf.ols("Score ~ Hours * Sleep", pd.DataFrame(CLASS)).fit().params[term]
    found = cells("SF_STAT", on_sheet(CLASS), "Score ~ Hours * Sleep", "estimate", typed)
    assert found == [[pytest.approx(expected)]]


def test_sums_of_squares_as_single_statistics():
    fit, names = (
        smf.ols("Score ~ Hours", pd.DataFrame(CLASS)).fit(),
        ("ss_regression", "SS residual", "ss_total"),
    )
    found = [cells("SF_STAT", on_sheet(CLASS), "Score ~ Hours", name)[0][0] for name in names]
    assert found == pytest.approx([fit.ess, fit.ssr, fit.centered_tss])


def test_dfbetas_are_row_for_row():
    data = changed({name: column * 2 for name, column in CLASS.items()}, "Hours", 1, None)
    headings, first, gap, *rest, _ = cells(
        "SF_RESIDUALS", on_sheet(data), "Score ~ Hours", "DFBETAS"
    )
    expected = smf.ols("Score ~ Hours", pd.DataFrame(data)).fit().get_influence().dfbetas
    assert headings == ["Row", "Intercept", "Hours"]
    assert gap == [3, CellError("#N/A"), CellError("#N/A")]
    assert np.array([first, *rest])[:, 1:] == pytest.approx(expected)


def test_a_wrong_name_to_show_is_answered_with_every_table():
    _, reason = failure("SF_DIAGNOSE", on_sheet(CLASS), "Score ~ Hours", True, "this")
    assert all(f'"{name}"' in reason for name in ("tests", "dfbetas", "notes", "advice"))


def test_estimated_weights_keep_a_predictor_of_that_name():
    data = {"Score": CLASS["Score"], "Hours": CLASS["Hours"], "Estimated": CLASS["Sleep"]}
    found = cells("SF_COEF", *y_and_x(data), "term", "weights=estimated")
    assert found == [["Term"], ["Intercept"], ["Hours"], ["Estimated"]]


@pytest.mark.parametrize("times", [1, 700])
def test_numbers_that_excel_cannot_hold(times):
    table = ResultTable("", {"p": [1e-310, np.inf, 0.5] * times, "term": ["a", "b", "c"] * times})
    assert labelled(table)[1:] == [[0, "a"], [CellError("#NUM!"), "b"], [0.5, "c"]] * times
    assert {type(row[0]) for row in labelled(table)[1:]} == {float, CellError}
    texts = ResultTable("", {"long": ["a" * 256] * times, "some": [None] * times})
    assert labelled(texts)[1:] == [["a" * 254 + "…", ""]] * times
