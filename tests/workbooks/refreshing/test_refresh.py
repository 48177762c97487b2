"""Rebuilding reports. Expected slopes come from numpy's least squares."""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.hyperlink import Hyperlink

import sheetfit as sf
from sheetfit.cli import main
from sheetfit.workbooks.freshness.record import Record
from sheetfit.workbooks.refreshing.files import refresh
from tests.samples import BASE, rows_of, workbook
from tests.workbooks.freshness.books import edited, moved, parts, reported, rewritten, rows, warns
from tests.workbooks.writing.validator import assert_valid, targets

SIMPLE = {"y": "y", "x": "x"}
Y = [3, 5, 6, 9, 10, 20]


def slope(y=Y):
    return pytest.approx(np.polyfit(range(1, len(y) + 1), y, 1)[0], rel=1e-12)


def verdict(done, sheet="Regression"):
    return next(each for each in done.reports if each.sheet == sheet)


@pytest.fixture
def stale(tmp_path):
    path = reported(tmp_path / "a.xlsx", BASE, **SIMPLE, residual_plots=True)
    return rewritten(path, rb'(<c r="C7"[^>]*><v>)14<', rb"\g<1>20<")


def test_an_unchanged_workbook_is_not_written(tmp_path):
    done = refresh(reported(tmp_path / "a.xlsx"))
    assert (verdict(done).state, done.output) == ("current", None)


def test_a_report_is_replaced_where_it_stands(stale):
    before, done = parts(stale), refresh(stale)
    assert (parts(stale), done.output.name) == (before, "a refreshed.xlsx")
    assert (verdict(done).state, rows(done.output)[17][1]) == ("replaced", slope())
    after = parts(done.output)
    assert after["xl/worksheets/sheet1.xml"] == before["xl/worksheets/sheet1.xml"]
    assert verdict(refresh(done.output)).state == "current"
    assert not warns(done.output)
    assert_valid(done.output, stale)


def test_no_part_is_left_over(stale):

    with zipfile.ZipFile(refresh(stale).output) as archive:
        reached = [""]
        for owner in reached:
            reached += (part for _, part in targets(archive, owner).values())
        names = {each for each in archive.namelist() if not each.endswith((".rels", "].xml"))}
        assert names == set(reached[1:])
        types = archive.read("[Content_Types].xml").decode().split('PartName="/')[1:]
        assert {each.partition('"')[0] for each in types} <= set(archive.namelist())


def test_formulas_that_read_the_report_are_calculated_on_opening(stale):
    assert b"fullCalcOnLoad" in parts(stale)["xl/workbook.xml"]
    for change, wanted in ({}, False), ({"H1": "=Regression!B18"}, True):
        rewritten(edited(stale, change), b' fullCalcOnLoad="1"', b"")
        assert (b"fullCalcOnLoad" in parts(refresh(stale).output)["xl/workbook.xml"]) == wanted


@pytest.mark.parametrize(
    "options",
    [
        SIMPLE,
        {"y": "C1:C7", "x": "A1:A7"},
        {"y": "C2:C7", "x": "A2:A7"},
        SIMPLE | {"range": "A1:C7"},
    ],
)
def test_added_rows_are_taken_in(tmp_path, options):
    path = reported(tmp_path / "a.xlsx", BASE, **options)
    done = refresh(edited(path, {"A8": 7, "C8": 11, "A9": 8, "C9": 30}))
    assert rows(done.output)[17][1] == slope([*BASE["y"], 11, 30])
    assert verdict(done).state == "replaced"


def test_a_range_that_left_rows_out_does_not_grow(tmp_path):
    path = reported(tmp_path / "a.xlsx", BASE, y="C1:C5", x="A1:A5")
    assert rows(refresh(edited(path, {"C5": 1})).output)[17][1] == slope([3, 5, 6, 1])


@pytest.mark.parametrize(
    "options", [SIMPLE | {"sheet": "Data"}, {"y": "C1:C7", "x": "A1:A7"}, SIMPLE | {"live": True}]
)
def test_sheets_renamed_and_data_moved(tmp_path, options):
    def move(book):
        book["Data"].insert_rows(1, 2)
        book["Data"].insert_cols(2)
        book["Data"]["D9"] = 20
        book["Data"].title, book["Regression"].title = "Jo's data", "Fit"

    path = edited(reported(tmp_path / "a.xlsx", BASE, **options), move)
    done = refresh(moved(path, 2, "CD", "'Jo''s data'"))
    assert (verdict(done, "Fit").state, rows(done.output, "Fit")[17][1]) == ("replaced", slope())


def draw(book):
    chart = BarChart()
    chart.add_data(Reference(book["Data"], 1, 2, 1, 7))
    book["Regression"].add_chart(chart, "A40")


@pytest.mark.parametrize(
    "change",
    [
        {"Regression!C2": "mine"},
        {"Regression!B5": 0.5},
        {"Regression!B8": "=2*3"},
        {"Regression!BZ900": 0},
        lambda book: setattr(book["Regression"]["B5"], "comment", Comment("Good", "A reader")),
        lambda book: book["Regression"].protection.enable(),
        lambda book: setattr(book["Regression"].oddFooter.center, "text", "For the board"),
        draw,
    ],
)
def test_a_users_work_is_kept(stale, change):
    done = refresh(edited(stale, change))
    assert (verdict(done).state, done.added[0]) == ("kept", "Regression 2")
    old = "xl/worksheets/sheet2.xml"
    assert parts(done.output)[old].partition(b"<sheetData")[2] in parts(stale)[old]
    assert rows(done.output, "Regression 2")[17][1] == slope()
    again = refresh(done.output)
    assert (again.added, '"Regression 2"' in verdict(again).reason) == ((), True)


@pytest.mark.parametrize(
    ("pattern", "replacement", "reason"),
    [
        (rb"<a:t>Residuals", b"<a:t>My residuals", "title or alternative text"),
        (rb'(name="Chart 1")( descr="[^"]*")?', rb'\1 descr="Mine"', "title or alternative text"),
        (rb'name="Chart 1"', b'name="Chart 1" title="Mine"', "title or alternative text"),
        (rb"(?s)(<(c:)?ser>.*?</(c:)?ser>)", rb"\1\1", "a series or a trendline"),
        (
            rb"<(c:|)xVal>",
            rb'<\1trendline><\1trendlineType val="linear"/></\1trendline><\1xVal>',
            "a series or a trendline",
        ),
    ],
)
def test_work_on_a_chart_is_kept(stale, pattern, replacement, reason):
    assert reason in verdict(refresh(rewritten(stale, pattern, replacement))).reason


def chart_of_the_report(book):
    chart = BarChart()
    chart.add_data(Reference(book["Regression"], 2, 17, 2, 19))
    book["Data"].add_chart(chart, "H1")


REFERENCES = {
    "formula": {"H1": "=regression!B19"},
    "quoted": {"H1": "='Regression'!B19"},
    "span of sheets": {"H1": "=SUM(Data:Diagnostics!B19)"},
    "indirect": {"H1": '=INDIRECT(H2&"!B19")'},
    "name": lambda book: book.defined_names.add(DefinedName("slope", attr_text="Regression!$B$19")),
    "chart": chart_of_the_report,
    "validation": lambda book: book["Data"].add_data_validation(
        DataValidation(type="list", formula1="Regression!$A$17:$A$19", sqref="H1")
    ),
    "rule": lambda book: book["Data"].conditional_formatting.add(
        "H1", FormulaRule(["Regression!$B$19>0"])
    ),
    "link": lambda book: setattr(
        book["Data"]["H1"], "hyperlink", Hyperlink("H1", location="Regression!B19")
    ),
}


@pytest.mark.parametrize("name", REFERENCES)
def test_terms_that_would_move_under_a_reference_get_a_new_sheet(tmp_path, name):
    path = reported(tmp_path / "a.xlsx", BASE, model="y ~ g + x")
    done = refresh(edited(edited(path, REFERENCES[name]), {"D2": "c"}))
    assert 'would move ("x" is in A19)' in verdict(done).reason
    assert "Regression 2" in done.added


@pytest.mark.parametrize("sheet", ["Data", "Jo's (2026) data"])
def test_a_sheet_that_nothing_refers_to_is_rebuilt_though_its_terms_move(tmp_path, sheet):
    path = reported(tmp_path / "a.xlsx", BASE, sheet, model="y ~ g + x")
    done = refresh(edited(path, {f"{sheet}!D2": "c", f"{sheet}!H1": "=SUM(A2:A7)"}))
    assert ({each.state for each in done.reports}, done.added) == ({"replaced"}, ())
    assert rows(done.output)[19][0] == "x"


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("typed", ["=1+2", 7, "mine", "=Data!A2"])
def test_nothing_typed_in_the_first_row_is_lost(tmp_path, typed, live):
    path = reported(tmp_path / "a.xlsx", BASE, **SIMPLE, live=live, diagnostics=False)
    first = openpyxl.load_workbook(path)["Regression"][1]
    places = [each.coordinate for each in first if each.data_type == "f"]
    assert len(places) == (3 if live else 7)
    for place in places:
        done = refresh(edited(path, {"C7": 20, f"Regression!{place}": typed}, tmp_path / "b.xlsx"))
        assert verdict(done).state in ("kept", "failed")
        if done.output:
            assert openpyxl.load_workbook(done.output)["Regression"][place].value == typed
            done.output.unlink()


def test_a_reference_retyped_within_a_check_is_kept(stale):
    done = refresh(rewritten(stale, rb"<f>COUNT\(Data!\$A", b"<f>COUNT(Data!$B"))
    assert verdict(done).state == "kept"


def test_a_formula_typed_over_a_check_is_kept_though_the_data_have_moved(stale):
    edited(stale, lambda book: book["Data"].insert_rows(1, 2))
    done = refresh(rewritten(moved(stale, 2), rb"<f>COUNT\(", b"<f>SUM("))
    assert verdict(done).state == "kept"


@pytest.mark.parametrize(
    ("model", "old", "new"),
    [
        ("y ~ x", b"", b""),
        ("y ~ x", rb"LINEST\(Data!\$C\$4", b"LINEST(Data!$C$5"),
        ("y ~ x", rb"LINEST\(Data!\$C\$4", b"LINEST(Data!C4"),
        ("y ~ x", rb"LINEST\(Data!", b"LINEST(Diagnostics!"),
        ("y ~ x", rb"LINEST\((Data![^,]*),(Data![^,]*)", rb"LINEST(\2,\1"),
        ("y ~ x", rb"\$A\$4:\$A\$9", b"$B$4:$B$9"),  # as Replace All would
        ("y ~ x + g", b"", b""),
        ("y ~ x + g", rb"\$A\$3:\$A\$9,4\),NA", b"$B$3:$B$9,4),NA"),
    ],
)
def test_an_address_retyped_on_a_live_sheet_is_kept_though_the_data_have_moved(
    tmp_path, model, old, new
):
    path = reported(tmp_path / "a.xlsx", BASE, model=model, live=True)
    moved(edited(edited(path, {"C7": 20}), lambda book: book["Data"].insert_rows(1, 2)), 2)
    done = refresh(rewritten(path, old, new) if old else path)
    assert verdict(done).state == ("kept" if old else "replaced")
    assert ("Regression 2" in done.added) == bool(old)


def test_a_link_retyped_is_kept_though_the_data_have_moved(tmp_path):
    data = {"x": range(12), "y": [1, 3, 2, 5, 4, 60, 7, 9, 8, 11, 10, 12]}
    path = edited(reported(tmp_path / "a.xlsx", data, **SIMPLE), {"B2": 2})
    moved(edited(path, lambda book: book["Data"].insert_rows(1, 2)), 2)
    assert verdict(refresh(path), "Diagnostics").state == "replaced"
    assert (
        verdict(refresh(rewritten(path, b"#Data!B7", b"#Data!B9")), "Diagnostics").state == "kept"
    )


def test_a_live_sheet_is_rebuilt_after_a_deletion_has_made_its_references_alike(tmp_path):
    path = reported(tmp_path / "a.xlsx", BASE, **SIMPLE, live=True)
    edited(path, lambda book: book["Data"].delete_rows(7, 20))
    rewritten(path, rb"Data!\$?[AC]\$?7(:\$?[AC]\$?11)?", b"Data!#REF!")
    done = refresh(rewritten(path, rb"(Data!\$?[AC]\$?[12]:\$?[AC]\$?)(7|11)", rb"\g<1>6"))
    assert (verdict(done).state, rows(done.output)[17][1]) == ("replaced", slope(Y[:5]))


def test_the_last_rows_may_be_deleted_with_those_below_them(stale):
    edited(stale, lambda book: book["Data"].delete_rows(7, 20))
    rewritten(stale, rb"Data!\$[AC]\$7:\$[AC]\$11", b"Data!#REF!")
    done = refresh(rewritten(stale, rb"(Data!\$[AC]\$[12]:\$[AC]\$)(7|11)", rb"\g<1>6"))
    assert (verdict(done).state, rows(done.output)[17][1]) == ("replaced", slope(Y[:5]))


def test_a_new_group_gets_its_sheet(tmp_path):
    path = reported(tmp_path / "a.xlsx", BASE, **SIMPLE, by="g")
    more = [[1, 0, 2, "c"], [2, 0, 3, "c"], [3, 0, 7, "c"]]
    done = refresh(edited(path, lambda book: [book["Data"].append(each) for each in more]))
    assert rows(done.output, "c Regression")[17][1] == slope([2, 3, 7])
    assert refresh(done.output).added == ()


def test_groups_whose_names_are_cut_alike_keep_their_own_sheets(tmp_path):
    first, second = (f"The shop that is in the {each} of the town" for each in ("north", "south"))
    data = {"x": [1, 2, 3] * 2, "y": [1, 2, 4, 9, 5, 4], "g": [first] * 3 + [second] * 3}
    path = reported(tmp_path / "a.xlsx", data, **SIMPLE, by="g", diagnostics=False)
    names = openpyxl.load_workbook(path).sheetnames[2:]
    done = refresh(edited(path, {"B2": 0}))
    assert [rows(done.output, each)[17][1] for each in names] == [
        slope([0, 2, 4]),
        slope([9, 5, 4]),
    ]


def test_a_record_need_not_list_every_sheet(tmp_path, monkeypatch):
    monkeypatch.setattr("sheetfit.workbooks.freshness.stamping._MOST_LISTED", 1)
    done = refresh(edited(reported(tmp_path / "a.xlsx", BASE, **SIMPLE, by="g"), {"C7": 20}))
    assert ({each.state for each in done.reports}, done.added) == ({"replaced"}, ())


def test_data_pasted_anew_with_their_columns_in_another_order(tmp_path):
    def paste(book):
        for x, other in book["Data"].iter_rows(max_col=2):
            x.value, other.value = other.value, x.value
        book["Data"]["C7"] = 20

    done = refresh(edited(reported(tmp_path / "a.xlsx", BASE, **SIMPLE), paste))
    assert (verdict(done).state, rows(done.output)[17][1]) == ("replaced", slope())


def test_new_rows_are_watched_and_another_file_is_never_read(tmp_path):
    beside = [[*row, None, x] for row, x in zip(rows_of(BASE), ["x", 7, 8], strict=False)]
    data = [*beside, *rows_of(BASE)[3:]]
    path = reported(
        tmp_path / "a.xlsx", data, "Data", "predict", **SIMPLE, range="A:D", new_rows="F1:F3"
    )
    done = refresh(edited(path, {"F3": 100}))
    wanted = pytest.approx(np.polyval(np.polyfit(BASE["x"], BASE["y"], 1), 100))
    assert any(wanted in row for row in rows(done.output, done.reports[0].sheet))
    other = workbook(tmp_path / "private.xlsx", {"x": [7, 8]})
    path = reported(tmp_path / "b.xlsx", BASE, "Data", "predict", **SIMPLE, new_rows=other)
    assert not any(tmp_path.name.encode() in each for each in parts(path).values())
    assert "not in this workbook" in refresh(edited(path, {"C2": 4})).reports[0].reason


def test_a_record_cannot_name_a_file(stale):
    option = json.dumps({"output": str(stale.with_name("x.xlsx")), "new_rows": "x.csv"})[1:-1]
    added = option.replace('"', "&quot;").encode() + b","
    done = refresh(rewritten(stale, b"&quot;options&quot;:{", lambda found: found[0] + added))
    assert (verdict(done).state, len(list(stale.parent.iterdir()))) == ("replaced", 2)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (b"sheetfit record 1", b"sheetfit record 2", "later sheetfit (record format 2)"),
        (b"sheetfit record 1 {", b"sheetfit record 1 [", "damaged"),
        (rb"Data!\$A", b"#REF!$A", "have been deleted"),
    ],
)
def test_what_cannot_be_refreshed_gets_a_sentence(stale, capsys, old, new, words):
    assert main(["refresh", str(rewritten(stale, old, new))]) == 1
    assert words in capsys.readouterr().out


@given(st.text(), st.dictionaries(st.sampled_from(list(Record.__annotations__)), st.integers()))
def test_any_other_record_is_refused(text, fields):
    for content in text, json.dumps(dict.fromkeys(Record.__annotations__, text) | fields):
        with pytest.raises(sf.SheetfitError):
            Record.read(f"sheetfit record 1 {content}")


@pytest.mark.parametrize("inserted", [0, 2])
def test_format_1_is_still_understood(tmp_path, inserted):
    """The sample must never be made anew: it stands for the workbooks that users hold."""
    path = Path(shutil.copy(Path(__file__).with_name("format-1.xlsx"), tmp_path))
    sheets = ["Regression", "Diagnostics", "Regression 2"]  # the last is live
    assert [verdict(refresh(path), each).state for each in sheets] == ["current"] * 3
    edited(path, {"C7": 20})
    if inserted:
        moved(edited(path, lambda book: book["Data"].insert_rows(1, inserted)), inserted)
    done = refresh(path, in_place=True)
    assert [verdict(done, each).state for each in sheets] == ["replaced"] * 3
    assert [rows(path, each)[17][1] for each in sheets[::2]] == [slope()] * 2
    assert openpyxl.load_workbook(path).sheetnames == ["Data", *sheets]


def test_rows_added_after_a_long_gap_are_taken_in_but_a_remark_there_is_no_change(tmp_path):
    path = reported(tmp_path / "a.xlsx", {"x": [1, 2, 3, 4, 5, 6], "y": Y}, **SIMPLE)
    assert verdict(refresh(edited(path, {"A30": "Source: survey"}))).state == "current"
    done = refresh(edited(path, {"A11": 7, "B11": 19}), in_place=True)
    assert (verdict(done).state, rows(path)[17][1]) == ("replaced", slope([*Y, 19]))
    assert verdict(refresh(path)).state == "current"
    far = {"A30": None, "A90": 8, "B90": 21, "A91": 9, "B91": 30, "A92": 10, "B92": 28}
    assert rows(refresh(edited(path, far)).output)[17][1] == slope([*Y, 19, 21, 30, 28])


@pytest.mark.parametrize(("typed", "state"), [(None, "replaced"), ("=1+2", "kept")])
def test_a_formula_typed_over_one_of_the_report_is_kept(tmp_path, typed, state):
    path = reported(tmp_path / "a.xlsx", BASE, analysis="predict", **SIMPLE)
    cells = (e for row in openpyxl.load_workbook(path)["Predictions"][2:40] for e in row)
    cell = next(each for each in cells if each.data_type == "f")
    edited(path, {"C7": 20, f"Predictions!{cell.coordinate}": typed or cell.value})
    assert verdict(refresh(path), "Predictions").state == state
