import datetime as dt

import openpyxl
import pytest
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

from sheetfit.core.cells import Area, CellError
from sheetfit.workbooks.reading import open_book
from tests.addin.live.stand_in import Excel
from tests.samples import STUDY, rows_of, workbook

MIXED = [
    ["When", "Price", "Note"],
    [dt.date(2024, 2, 29), 1.234567891234, "007"],
    [dt.datetime(2024, 3, 1, 6, 30), "#DIV/0!", True],
    ["#N/A", "#DIV/0!", None],
    [1e15, 0.1, "é|;~"],
    [dt.date(1999, 12, 31), -2146826246, "x"],
]


@pytest.mark.parametrize("mac", [False, True])
def test_cells_keep_their_kind_and_all_their_digits(monkeypatch, tmp_path, mac):
    excel = Excel(monkeypatch, workbook(tmp_path / "Mixed.xlsx", MIXED), mac=mac)
    excel.do('Range("B2").NumberFormat = "$#,##0.00"', 'Range("A5").NumberFormat = "m/d/yyyy"')
    grid = excel.book().grid("Data")
    expected = [[CellError(c) if str(c)[0] == "#" else c for c in row] for row in MIXED]
    assert [[grid.cell(row, column) for column in (1, 2, 3)] for row in range(1, 7)] == expected


def test_dates_follow_the_1904_calendar(monkeypatch, tmp_path):
    excel = Excel(monkeypatch, workbook(tmp_path / "Mac.xlsx", [[366]]))
    excel.do('Range("A1").NumberFormat = "m/d/yyyy"')
    excel.date1904 = True
    assert excel.book().grid("Data").cell(1, 1) == dt.date(1905, 1, 1)


def test_the_day_that_only_excel_has_keeps_its_number(monkeypatch, tmp_path):
    excel = Excel(monkeypatch, workbook(tmp_path / "Days.xlsx", [[59], [60], [60.5], [61]]))
    excel.do('Range("A1:A4").NumberFormat = "m/d/yyyy"')
    expected = [dt.date(1900, 2, 28), 60, 60.5, dt.date(1900, 3, 1)]
    assert excel.book().grid("Data").cells(1, 1, 4) == expected
    excel.date1904 = True
    assert excel.book().grid("Data").cell(2, 1) == dt.date(1904, 3, 1)


@pytest.mark.parametrize("protection", ["", "ActiveSheet.Protect"])
def test_hidden_and_filtered_rows_are_read_and_known(monkeypatch, tmp_path, protection):
    excel = Excel(monkeypatch, workbook(tmp_path / "Study.xlsx", STUDY))
    excel.do(
        'Range("A1:C9").AutoFilter 3, "<88"',
        "Rows(3).Hidden = True",
        "Columns(1).Hidden = True",
        protection,
    )
    grid = excel.book().grid("Data")
    assert grid.hidden_rows == {3, 8, 9}
    assert grid.cells(1, 2, 9) == STUDY["Hours"]


def test_names_and_tables_are_those_of_the_file(monkeypatch, tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Bob's data"
    for row in rows_of(STUDY):
        sheet.append(row)
    sheet.add_table(Table(displayName="Study", ref="A1:C9", totalsRowCount=1))
    book.defined_names["Y"] = DefinedName("Y", attr_text="'Bob''s data'!$C$1:$C$9")
    book.defined_names["Rate"] = DefinedName("Rate", attr_text="0.5")
    sheet.defined_names["Own"] = DefinedName("Own", attr_text="'Bob''s data'!$A:$A")
    book.save(tmp_path / "Named.xlsx")
    with open_book(tmp_path / "Named.xlsx") as file:
        assert len(file.names) == 3
        assert set(Excel(monkeypatch, tmp_path / "Named.xlsx").book().names) == set(file.names)


def test_only_filled_areas_of_the_sheet_asked_for_are_read(monkeypatch, tmp_path):
    excel = Excel(monkeypatch, workbook(tmp_path / "Study.xlsx", STUDY))
    excel.do(
        'Range("H2").Value = "note"',
        'Range("K50000").Font.Bold = True',
        'Worksheets.Add.Range("A1").Value = 1',
        'Application.Goto Worksheets("Data").Range("B2:B4,C:C")',
    )
    book = excel.book()
    assert book.selection == [Area(2, 2, 4, 2, "Data"), Area(1, 3, 1_048_576, 3, "Data")]
    assert excel.reads == []
    assert book.grid("data").cell(2, 8) == "note"
    assert excel.reads == ["Data!A1:C9", "Data!H1:H2"]


def test_a_long_sheet_has_a_preview_and_is_read_in_bands(monkeypatch, tmp_path):
    monkeypatch.setattr("sheetfit.addin.live.book.CELLS_AT_ONCE", 1100)
    excel = Excel(monkeypatch, workbook(tmp_path / "Long.xlsx", [[n] for n in range(1101)]))
    book = excel.book()
    assert (book.preview("Data").partial, book.preview("Data").bottom) == (True, 1000)
    assert book.grid("Data").columns[1] == list(range(1101))
    assert excel.reads == ["Data!A1:A1000", "Data!A1:A1100", "Data!A1101"]
