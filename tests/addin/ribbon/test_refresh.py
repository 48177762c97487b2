"""The Refresh button, through the add-in's real VBA."""

import numpy as np
import pytest
from pyopenvba.apps.excel import Range, Worksheet
from pyopenvba.exceptions import VBARuntimeError
from pyopenvba.interpreter._values import VBAInt

from tests.addin.live.stand_in import Part
from tests.addin.ribbon.user import User
from tests.samples import STUDY, workbook

SLOPE = pytest.approx(np.polyfit(STUDY["Hours"], [*STUDY["Score"][:-1], 99], 1)[0], rel=1e-12)
EDIT = 'Worksheets("Data").Range("C9").Value = 99'


@pytest.fixture
def user(monkeypatch, tmp_path):
    user = User(monkeypatch, workbook(tmp_path / "Study.xlsx", STUDY))
    user.add(Worksheet, "EnableCalculation", lambda _: False)
    user.click("Regression", {"x": ["Hours"], "residual_plots": True})
    return user


def test_a_report_is_rebuilt_where_it_stands_after_the_data_have_moved(user):
    user.click("Refresh")
    assert '"Regression" is up to date' in str(user.messages[-1])
    before, charts = user.settings, len(user.charts)
    user.do(EDIT, 'Worksheets("Data").Rows(1).Insert')
    user.click("Refresh")
    assert user.app.sheet("Regression").value("B18") == SLOPE
    assert ("Regression 2" in user.tabs, user.settings) == (False, before)
    assert sum(each["sheet"].name in user.tabs[:3] for each in user.charts) == charts


@pytest.mark.parametrize(
    "step",
    [
        'Range("C2").Value = "mine"',
        'Range("C2").AddComment "mine"',
        'Range("A16:B18").AutoFilter',
        'ChartObjects(1).Chart.ChartTitle.Text = "mine"',
        "ChartObjects(1).Chart.SeriesCollection.NewSeries",
        "ChartObjects(1).Chart.SeriesCollection(1).Trendlines.Add",
        'Shapes(1).AlternativeText = "mine"',
        'Shapes(1).Title = "mine"',
        'PageSetup.RightFooter = "&P"',
        "PageSetup.DifferentFirstPageHeaderFooter = True",
    ],
)
def test_a_users_work_is_kept(user, step):
    old = user.app.sheet("Regression").value("B18")
    user.do(EDIT, f'Worksheets("Regression").{step}')
    user.click("Refresh")
    assert user.app.sheet("Regression").value("B18") == old
    assert user.app.sheet("Regression 2").value("B18") == SLOPE
    assert '"Regression" was left as it is' in str(user.messages[-1])


def test_page_setup_is_asked_only_of_stale_sheets_and_may_fail(user):
    def no_printer(sheet):
        asked.append(sheet.name)
        raise VBARuntimeError(1004, "Unable to get the PageSetup property")

    asked = []
    user.add(Worksheet, "PageSetup", no_printer)
    user.click("Refresh")
    assert asked == []
    user.do(EDIT)
    user.click("Refresh")
    assert set(asked) == {"Regression", "Diagnostics"}
    assert user.app.sheet("Regression").value("B18") == SLOPE


@pytest.mark.parametrize(("typed", "is_kept"), [("$C$3", False), ("$C$4", True)])
def test_an_address_retyped_after_the_data_have_moved_is_kept(
    monkeypatch, tmp_path, typed, is_kept
):
    user = User(monkeypatch, workbook(tmp_path / "Study.xlsx", STUDY))
    user.add(Worksheet, "EnableCalculation", lambda _: False)
    user.click("Regression", {"x": ["Hours"], "live": True, "diagnostics": True})  # ticked: none
    user.do(EDIT, 'Worksheets("Data").Rows(1).Insert')
    count = 'Worksheets("Regression").Range("B8").Formula'
    assert "COUNT(Data!$C$3:$C$10)" in user.app.evaluate(count)
    user.do(f'{count} = Replace({count}, "$C$3", "{typed}")')
    user.click("Refresh")
    assert f"COUNT(Data!{typed}:$C$10)" in user.app.evaluate(count)
    assert ("Regression 2" in user.tabs) == is_kept
    assert ('"Regression" was rebuilt' in str(user.messages[-1])) != is_kept


@pytest.mark.parametrize(
    ("live", "step", "sheet"),
    [
        (True, 'Worksheets("Data").Range("H1").Formula = "=1+2"', "Regression"),
        (False, 'Worksheets("Data").Range("H1").Formula = "=Regression!B19"', "Regression 2"),
        (False, 'ActiveWorkbook.Names.Add "slope", "=Regression!$B$19"', "Regression 2"),
    ],
)
def test_terms_move_only_where_nothing_refers_to_them(monkeypatch, tmp_path, live, step, sheet):
    data = {"g": list("abababab"), "x": STUDY["Hours"], "y": STUDY["Score"]}
    user = User(monkeypatch, workbook(tmp_path / "Study.xlsx", data))
    user.add(Worksheet, "EnableCalculation", lambda _: False)
    user.click("Regression", {"x": ["g", "x"], "live": live})
    user.do(step, 'Worksheets("Data").Range("A2:A3").Value = "c"')
    user.click("Refresh")
    assert ("would move" in str(user.messages[-1])) == (sheet != "Regression")
    assert user.app.sheet(sheet).value("A20") == "x"
    assert user.app.evaluate(f'Worksheets("{sheet}").Range("B20").HasFormula') == live


@pytest.mark.parametrize(("kind", "name"), [(Worksheet, "PivotTables"), (Range, "SparklineGroups")])
def test_pivot_tables_and_sparklines_may_refer_to_a_report(monkeypatch, tmp_path, kind, name):
    def on_the_data(holder):
        sheet = holder if kind is Worksheet else holder.vba_get("Worksheet")
        return Part(name, count=VBAInt(int(sheet.name == "Data"), "Long"))

    data = {"g": list("abababab"), "x": STUDY["Hours"], "y": STUDY["Score"]}
    user = User(monkeypatch, workbook(tmp_path / "Study.xlsx", data))
    user.add(Worksheet, "EnableCalculation", lambda _: False)
    user.click("Regression", {"x": ["g", "x"]})
    user.add(kind, name, on_the_data)
    user.do('Worksheets("Data").Range("A2:A3").Value = "c"')
    user.click("Refresh")
    assert "would move" in str(user.messages[-1])
    assert user.app.sheet("Regression").value("A19") == "x"
