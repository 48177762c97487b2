"""From a click to a report, through the real VBA, the real form's code and xlwings."""

import datetime as dt
from contextvars import copy_context
from itertools import combinations

import numpy as np
import openpyxl
import pytest
from pyopenvba.apps.excel import Workbook, Worksheet

import sheetfit as sf
from sheetfit.addin.ribbon.tab import label_of
from sheetfit.core.catalogue import ANALYSES, Analysis
from sheetfit.core.errors import in_dialog, option
from sheetfit.core.options import Option
from sheetfit.core.results import ResultTable
from tests.addin.live.stand_in import Part
from tests.addin.ribbon.user import User
from tests.samples import STUDY, rows_of, text_of, workbook

SHIFTS = STUDY | {"Shift": list("ababbaab")}
PLOTS = {"residuals": True, "residual_plots": True, "line_fit_plots": True, "normal_plot": True}
# What an analysis needs beyond the dialog's suggestions. One that is not here needs nothing.
NEEDS = {
    "report": PLOTS,
    "predict": {"at": ["Hours=4", "Sleep=7"]},
    "test": {"hypothesis": ["Hours = Sleep"]},
    "tukey": {"x": ["Hours", "Shift"]},
    "anova-two-factor": {"column": ["Sleep", "Score"]},
    "dummies": {"column": ["Shift"]},
}
SUGGESTED = {
    "model": {"y": "Score", "x": ["Hours", "Sleep"]},
    "models": {"model": ["Score ~ Hours", "Score ~ Hours + Sleep"]},
    "columns": {},
}


@pytest.fixture
def user_of(monkeypatch, tmp_path):
    return lambda data, **more: User(monkeypatch, workbook(tmp_path / "Study.xlsx", data), **more)


def file_report(*arguments, **settings):
    """With notes that name options as the dialog does."""
    context = copy_context()
    context.run(in_dialog.set, True)
    return context.run(sf.report, *arguments, **settings)


def shown(dialog, *names):
    return [dialog.field(name).value for name in names]


def looks(sheet):
    """An edge between two cells may be stored with either."""

    def edge(cell):
        sides = cell.border.bottom, cell.offset(1).border.top
        return next((each.style for each in sides if each and each.style), None)

    return {
        cell.coordinate: (
            pytest.approx(cell.value, rel=1e-15) if type(cell.value) is float else cell.value,
            (cell.data_type, cell.number_format, cell.alignment.horizontal, edge(cell)),
            (cell.font.b, cell.font.i, bool(cell.alignment.wrap_text), cell.fill.fgColor.rgb),
        )
        for row in list(sheet.iter_rows())
        for cell in row
        if cell.value not in (None, "")
    }


@pytest.mark.parametrize("name", ANALYSES)
def test_each_analysis_gives_the_sheets_of_the_file_report(user_of, name):
    analysis, needs = ANALYSES[name], NEEDS.get(name, {})
    user = user_of(SHIFTS if "Shift" in str(needs) else STUDY)
    filed = file_report(user.path, name, **SUGGESTED[analysis.takes] | needs)
    typed = {k: "\r\n".join(v) if k in ("at", "hypothesis") else v for k, v in needs.items()}
    before = user.settings
    dialog = user.click(label_of(analysis), typed)
    assert len(user.shown) == 1, dialog.text
    assert (user.tabs, user.settings, user.messages) == (["Data", *filed.sheets], before, [])
    live, file = user.saved(), openpyxl.load_workbook(filed.output)
    for sheet in file:
        assert looks(live[sheet.title]) == looks(sheet)
    assert len(user.charts) == sum(len(each._charts) for each in file)
    assert len(user.calls) <= 20 + 8 * len(filed.sheets)

    for _ in range(4):
        width, height = dialog["Width"] - 12, dialog["ScrollHeight"]
        boxes = [each["box"] for each in dialog.controls.values() if each["Visible"]]
        assert all(x + w <= width and y + h <= height for x, y, w, h in boxes)
        for (x, y, w, h), (p, q, r, s) in combinations(boxes, 2):
            assert x + w <= p or p + r <= x or y + h <= q or q + s <= y
        dialog.press("More")


def test_a_mac_gets_the_same_report_from_a_larger_dialog(user_of):
    user = user_of(STUDY, mac=True)
    dialog = user.click("Regression", {})
    expected = sf.linest(STUDY["Score"], list(zip(STUDY["Hours"], STUDY["Sleep"], strict=True)))
    assert user.app.sheet("Regression").value("B17") == pytest.approx(expected[0, -1], rel=1e-14)
    assert dialog.field("y")["Font.Size"] == 11


def test_a_new_analysis_and_its_options_appear_by_themselves(user_of, monkeypatch):
    got = {}

    def run(model, **options):
        got.update(options)
        return {"table": ResultTable("Table", {"n": [1.0]}, [], model.account)}

    options = (
        Option("draws", "how many", int, 2000),
        Option("share", "how much", float),
        Option("strata", "a column", placeholder="COLUMN"),
        Option("kinds", "which", choices=("a", "b", "c"), many=True),
        Option("scale", "leave unscaled", bool, True),
        Option("exact", "whether exact", bool),
    )
    monkeypatch.setitem(ANALYSES, "new", Analysis("new", "Novel", "Try.", "model", run, options))
    user = user_of(STUDY)
    user.click("Novel", {"share": "2,5%", "strata": "Sleep", "kinds": ["c"], "scale": True})
    chosen = {"share": 0.025, "strata": "Sleep", "kinds": ("c",), "scale": False}
    assert got == chosen | {"draws": 2000, "exact": None}
    assert user.tabs == ["Data", "Novel"]


@pytest.mark.parametrize("old", [False, True])
def test_a_live_report_follows_its_data(user_of, old):
    user = user_of(STUDY)
    if old:
        user.become_2016()
    user.click("Regression", {"x": ["Hours"], "live": True, "residuals": True})
    user.do('Worksheets("Data").Range("C9").Value = 99')
    scores = [*STUDY["Score"][:-1], 99]
    line = np.polyfit(STUDY["Hours"], scores, 1)
    report = user.app.sheet("Regression")
    assert report.value("B17:B18") == [[pytest.approx(each)] for each in line[::-1]]
    top = 2 + [row[0] for row in report.rows()].index("Observation")
    residuals = scores - np.polyval(line, STUDY["Hours"])
    assert report.value(f"C{top}:C{top + 7}") == [[pytest.approx(each)] for each in residuals]


def test_excel_2016_gets_a_report_whose_checks_are_too_long_for_it(user_of):
    user = user_of(SHIFTS | {"Shift": [*"ababbaa", "#N/A"]})
    user.become_2016()
    user.add(Worksheet, "EnableCalculation", lambda _: False)
    user.do('Sheets(1).Name = "Hours and scores of last year"')
    user.click("Regression", {"x": ["Hours", "Shift"], "diagnostics": True})
    assert user.app.sheet("Regression").value("B8") == 7
    user.do('Sheets(1).Range("D9").Value = "b"')
    user.click("Refresh")
    assert user.app.sheet(user.tabs[-1]).value("B8") == 8


def test_messages_and_notes_name_options_as_the_dialog_does(user_of):
    user = user_of(STUDY)
    dialog = user.click("Regression", {"confidence": "300"})
    assert dialog.text.startswith('"Confidence: 300')
    user.do("Rows(3).Hidden = True")
    dialog = user.click("Regression", {"confidence": "0.95"})
    caption = dialog.field("visible_only")["Caption"]
    assert f'"{caption}" leaves such rows out' in text_of(user.saved()["Regression"])
    assert option("visible_only") == "visible_only=True"


def test_rarer_settings_reach_the_analysis(user_of):
    user = user_of(SHIFTS)
    chosen = {"x": ["Hours"], "weights": "1 / Sleep", "by": ["Shift"]}
    filed = file_report(user.path, y="Score", **chosen)
    user.click("Regression", chosen)
    name = filed.sheets[0]
    assert looks(user.saved()[name]) == looks(openpyxl.load_workbook(filed.output)[name])


def test_each_sheet_is_not_held_to_the_sheet_in_view(user_of):
    user = user_of(STUDY)
    user.do("Sheets(1).Copy After:=Sheets(1)", 'Sheets(2).Name = "Later"')
    dialog = user.click("Descriptive Statistics", {"each_sheet": True})
    assert len(user.shown) == 1, dialog.text
    assert {"Data", "Later"} <= set(text_of(user.saved().active).split())


def test_ids_dates_and_labels_are_offered_but_not_ticked(user_of):
    days = [dt.date(2024, 1, day) for day in range(1, 9)]
    dialog = user_of({"ID": list(range(1, 9)), "Day": days, **SHIFTS}).click("Regression")
    assert dialog.field("x").items == ["ID", "Day", "Hours", "Sleep", "Score", "Shift"]
    assert shown(dialog, "y", "x", "confidence") == ["Score", ["Hours", "Sleep"], "0.95"]
    assert not dialog.field("coding")["Visible"]


@pytest.mark.parametrize(
    ("selection", "where", "y", "x"),
    [
        ("A:A", "A1:C9", "Hours", ["Sleep", "Score"]),
        ("A1,C1", "A1:C9", "Score", ["Hours"]),
        ("B1:C6", "B1:C6", "Score", ["Sleep"]),
        ("H20", "A1:C9", "Score", ["Hours", "Sleep"]),
    ],
)
def test_the_selection_fills_in_the_dialog(user_of, selection, where, y, x):
    user = user_of(STUDY)
    user.select(selection)
    dialog = user.click("Regression")
    assert (dialog.text.split("\n")[0], shown(dialog, "y", "x")) == (f"Data: Data!{where}", [y, x])
    assert user.tabs == ["Data"]


def test_the_table_under_the_cursor_is_meant_among_tables_with_the_same_headers(user_of):
    rows = rows_of(STUDY)
    user = user_of([*([*row, None, None, *row] for row in rows), *[[]] * 5, *rows[:6]])
    for cell, where in ("B17", "A15:C20"), ("G3", "F1:H9"):
        user.select(f"Data!{cell}")
        user.click("Regression", {})
        assert f"Data!{where}" in text_of(user.saved().active)


def test_a_table_without_headers_can_be_used(user_of):
    user = user_of(rows_of(STUDY)[1:])
    assert shown(user.click("Regression", {}), "y") == ["Column C"]
    assert user.app.sheet("Regression").value("B8") == 8


def test_choices_are_remembered_even_from_a_report_sheet_and_not_in_the_workbook(user_of):
    user = user_of(STUDY)
    user.click("Regression", {"y": "Sleep", "residuals": True, "coding": "sum"})
    again = user.click("Regression")
    assert shown(again, "y", "residuals", "coding") == ["Sleep", True, "sum"]
    assert "Set under More options: Coding." in again.text
    assert shown(user.click("VIF"), "y") == ["Sleep"]
    book = user.saved()
    assert (book["Data"].dimensions, list(book.defined_names)) == ("A1:C9", [])


@pytest.mark.parametrize(
    ("name", "text", "sentence"),
    [
        ("model", "Score ~ Huors", "Huors"),
        ("confidence", "high", 'Confidence must be a number, not "high".'),
        ("x", [], "tick at least one other column"),
    ],
)
def test_after_an_error_the_dialog_comes_back_as_it_was(user_of, name, text, sentence):
    user = user_of(STUDY)
    dialog = user.click("Regression", {name: text, "constant": True})
    assert sentence in dialog.text.split("\n")[0]
    assert (shown(dialog, name, "constant"), user.tabs) == ([text, True], ["Data"])


def test_other_data_can_be_selected_and_that_can_be_cancelled(user_of):
    user = user_of(STUDY)
    user.click("Regression", {"select": False}, {"select": "A1:C6", "y": "Hours"}, {})
    assert user.app.sheet("Regression").value("B8") == 5
    assert "Hours ~ Sleep" in text_of(user.saved()["Regression"])


def test_a_chart_sheet_means_the_first_table(user_of):
    user = user_of(STUDY)
    user.add(Workbook, "ActiveSheet", lambda _: Part("Chart"))
    assert shown(user.click("Regression"), "y") == ["Score"]


def test_a_workbook_needs_no_path(user_of):
    user = user_of(STUDY)
    for name in "Path", "FullName":
        user.add(Workbook, name, lambda _: pytest.fail("The path was asked for."))
    user.click("Regression", {})
    assert "Regression" in user.tabs


def test_what_stops_a_button_is_said_in_a_sentence(user_of, monkeypatch):
    nothing = User(monkeypatch)
    nothing.click("Regression")
    assert nothing.messages[0].startswith("Open a workbook first")
    for act, words in (
        ("ActiveWorkbook.Protect , True", "structure is protected"),
        ("Cells.Clear", "holds no table"),
    ):
        user = user_of(STUDY)
        user.do(act)
        assert user.click("Regression") is None
        assert words in user.messages[0]


@pytest.mark.parametrize("mac", [False, True])
def test_refresh_marks_every_sheet_where_the_functions_can_run(user_of, mac):
    user, switched = user_of(STUDY, mac=mac), []
    user.add(Worksheet, "EnableCalculation", lambda _: True, 0, lambda _, on: switched.append(on))
    user.click("Refresh")
    assert (switched, len(user.messages)) == (([], 1) if mac else ([False, True], 0))


def test_help_names_every_analysis(user_of):
    text = user_of(STUDY).click("Help").text
    assert all(each.help in text for each in ANALYSES.values())
