import datetime as dt
import math
import re
import zipfile
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from sheetfit.core.cells import MAX_COLUMNS, MAX_ROWS, Area, CellError, Uncalculated
from sheetfit.core.errors import SheetfitError
from sheetfit.workbooks.layout import Axis, Chart, Formula, Sheet, Strip, Style
from sheetfit.workbooks.writing import free_path, write_workbook
from tests.workbooks.writing.samples import parts_of, report
from tests.workbooks.writing.validator import assert_sound, assert_valid

SHEET = "xl/worksheets/sheet1.xml"
TRICKY = [
    "=1+1", "@x", "+1", "<b>&", "{=A1}", "<r><t>x</t></r>", "Sheet1!$A$1", "=Sheet1!$A$1",
    "_x0041_", "_x005F_x0041_", "it's \"so\"", "'quoted'", "📈 up", "מכירות", "#N/A", "1.50",
    "http://example.com", "text 0", r"\1 \g<0>", "]]>",
]  # fmt: skip
UNPRINTABLE = [" padded ", "two\nlines", "a\r\nb\tc", "bell\x07\x00", "_x0041\x01"]


def written(folder, *strips):
    path = write_workbook(free_path(folder / "new.xlsx"), [Sheet("S", list(strips))]).path
    assert_sound(path, 1)
    return path


def cells(path, **options):
    return [row[0] for row in openpyxl.load_workbook(path, **options).active.iter_rows()]


def uncoded(text):
    return re.sub("_x([0-9A-Fa-f]{4})_", lambda found: chr(int(found[1], 16)), text)


def test_doubles_read_back_bit_for_bit(tmp_path):
    patterns = np.random.default_rng(1).integers(0, 2**64, 3000, dtype=np.uint64).view(float)
    values = [*patterns[np.isfinite(patterns)].tolist(), 0.1 + 0.2, -0.0, 1.7976931348623157e308]
    back = [cell.value for cell in cells(written(tmp_path, Strip(1, 1, values)))]
    assert [value.hex() for value in back] == [value.hex() for value in values]


def test_kinds_of_value(tmp_path):
    cases = [
        (3, 3, "n"),
        (np.float64(0.1), 0.1, "n"),
        (np.int64(7), 7, "n"),
        (True, True, "b"),
        (np.False_, False, "b"),
        (None, None, "n"),
        (math.nan, "#N/A", "e"),
        (-math.inf, "#NUM!", "e"),
        (CellError("#DIV/0!"), "#DIV/0!", "e"),
        (CellError("#SPILL!"), "#VALUE!", "e"),
        (Uncalculated(), "#N/A", "e"),
        (dt.date(2024, 2, 29), dt.datetime(2024, 2, 29), "d"),
        (dt.date(1900, 2, 28), dt.datetime(1900, 2, 28), "d"),
        (dt.date(1900, 3, 1), dt.datetime(1900, 3, 1), "d"),
        (dt.datetime(2024, 1, 2, 3, 4, 5), dt.datetime(2024, 1, 2, 3, 4, 5), "d"),
        (dt.time(18, 30), dt.time(18, 30), "d"),
        (dt.timedelta(hours=30), dt.timedelta(hours=30), "d"),
        (dt.date(1850, 6, 1), "1850-06-01", "s"),
    ]
    path = written(tmp_path, Strip(1, 1, [case[0] for case in cases]))
    assert [(cell.value, cell.data_type) for cell in cells(path)] == [case[1:] for case in cases]


def test_formulas_keep_their_values(tmp_path):
    formulas = [
        Formula("1/3", 1 / 3),
        Formula('"<a>"&"b"', "<a>b"),
        Formula("1<2", True),
        Formula("NA()", math.nan),
        Formula("DATE(2024,1,2)", dt.date(2024, 1, 2)),
        Formula("RAND()", Uncalculated()),
    ]
    path = written(tmp_path, Strip(1, 1, formulas))
    assert [cell.value for cell in cells(path)] == [f"={each.text}" for each in formulas]
    values = [cell.value for cell in cells(path, data_only=True)]
    assert values == [1 / 3, "<a>b", True, "#N/A", dt.datetime(2024, 1, 2), None]


def test_text_stays_text(tmp_path):
    texts = TRICKY + UNPRINTABLE
    path = written(tmp_path, Strip(1, 1, texts))
    with CalamineWorkbook.from_path(path) as book:
        sheet = book.get_sheet_by_index(0, load_merged_cells=False)
    assert sheet.to_python() == [[text] for text in texts]
    assert {cell.data_type for cell in cells(path)} == {"s"}
    assert [cell.quotePrefix for cell in cells(path)[:4]] == [True, True, True, False]


@settings(max_examples=30)
@given(st.lists(st.text(st.sampled_from("_x05F\x01\r\ud800<") | st.characters()), max_size=20))
def test_any_text_survives(tmp_path_factory, texts):
    path = written(tmp_path_factory.mktemp("text"), Strip(1, 1, texts))
    stored = ElementTree.fromstring(parts_of(path)[SHEET]).findall(".//{*}t")
    assert [uncoded(element.text or "") for element in stored] == texts


def test_text_too_long_for_a_cell_is_cut_between_characters(tmp_path):
    path = written(tmp_path, Strip(1, 1, ["a" * 32_767, "a" * 32_768, "a" + "📈" * 20_000]))
    expected = ["a" * 32_767, "a" * 32_766 + "…", "a" + "📈" * 16_382 + "…"]
    assert [cell.value for cell in cells(path)] == expected


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(1, 30), st.integers(1, 4), st.integers(0, 30)), max_size=8))
def test_strips_in_any_order_across_blocks_with_the_later_on_top(tmp_path_factory, shapes):
    strips, expected = [], {}
    for number, (row, column, length) in enumerate(shapes):
        strips.append(Strip(row, column, [100.0 * number + step for step in range(length)]))
        expected |= {(row + step, column): 100 * number + step for step in range(length)}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sheetfit.workbooks.writing.cells._CELLS_IN_BLOCK", 50)
        path = written(tmp_path_factory.mktemp("strips"), *strips)
    found = [
        cell
        for row in openpyxl.load_workbook(path).active
        for cell in row
        if cell.value is not None
    ]
    assert {(cell.row, cell.column): cell.value for cell in found} == expected


def test_a_strip_of_no_cells_adds_no_row(tmp_path):
    path = written(tmp_path, Strip(1, 1, [1.5]), Strip(30_000, 1, []), Strip(60_000, 1, [2.5]))
    with zipfile.ZipFile(path) as package:
        rows = re.findall(rb'<row r="(\d+)"', package.read("xl/worksheets/sheet1.xml"))
    assert rows == [b"1", b"60000"]


def test_an_empty_cell_keeps_its_style(tmp_path):
    style = Style(bottom="thin", align="center_across", wrap=True)
    (cell,) = cells(written(tmp_path, Strip(1, 1, [None], style)))
    assert (cell.value, cell.border.bottom.style) == (None, "thin")
    assert (cell.alignment.horizontal, cell.alignment.wrap_text) == ("centerContinuous", True)


def test_widths_view_and_page(tmp_path):
    sheet = openpyxl.load_workbook(write_workbook(tmp_path / "new.xlsx", [report()]).path).active
    assert [sheet.column_dimensions[letter].width for letter in "AB"] == [10, 20]
    assert sheet.sheet_view.showGridLines is False
    assert sheet.sheet_properties.pageSetUpPr.fitToPage
    assert (sheet.page_setup.orientation, sheet.page_setup.fitToHeight) == ("landscape", 0)


def test_the_last_cell_of_a_sheet(tmp_path):
    path = written(tmp_path, Strip(1, 1, [1.0]), Strip(MAX_ROWS, MAX_COLUMNS, [2.0]))
    assert b'<c r="XFD1048576"' in parts_of(path)[SHEET]


@pytest.mark.parametrize(
    ("sheet", "needs"),
    [
        (Sheet("S", [Strip(MAX_ROWS, 1, [1.0, 2.0])]), "row 1,048,577"),
        (Sheet("S", [Strip(1, MAX_COLUMNS + 1, [1.0])]), "column 16,385"),
        (Sheet("S", [Strip(0, 1, [1.0])]), "row 0"),
        (Sheet("S", print_area=Area(1, 1, MAX_ROWS + 1, 1)), "row 1,048,577"),
        (Sheet("S", [], [Chart("", Axis(""), Axis(""), (), MAX_ROWS, 1, 99, 99)]), "row 1,048,580"),
        (Sheet("S", [], [Chart("", Axis(""), Axis(""), (), 1, MAX_COLUMNS, 99, 9)]), "16,385"),
    ],
)
def test_a_layout_beyond_the_sheet_is_refused(tmp_path, sheet, needs):
    with pytest.raises(SheetfitError, match=f'The sheet "S" needs .*{needs}'):
        write_workbook(tmp_path / "new.xlsx", [sheet])
    assert list(tmp_path.iterdir()) == []


def test_sheet_names_are_made_legal_and_free(tmp_path):
    names = {
        '=1+1 <b>&"': '=1+1 <b>&"',
        "'it's'": "it's",
        "a/b:[c]?": "a-b--c--",
        "": "Sheet",
        "SHEET": "SHEET 2",
        "history": "history 2",
        "two\nlines": "two lines",
        "_x0041_": "-x0041_",
        "מכירות": "מכירות",
        "A1": "A1",
        "x" * 40: "x" * 30 + "…",
        "x" * 41: "x" * 28 + "… 2",
        "📈" * 16: "📈" * 15 + "…",
    }
    saved = write_workbook(tmp_path / "new.xlsx", [report(wish) for wish in names])
    assert list(saved.sheet_names) == list(names.values())
    assert openpyxl.load_workbook(saved.path).sheetnames == list(names.values())
    assert_sound(saved.path, len(names))


@pytest.mark.parametrize("text", TRICKY)
def test_text_stays_text_in_charts(tmp_path, text):
    path = write_workbook(tmp_path / "new.xlsx", [report(text, text)]).path
    assert_sound(path, 1)
    chart = ElementTree.fromstring(parts_of(path)["xl/charts/chart1.xml"])
    runs = [title.findall(".//{*}t") for title in chart.findall(".//{*}title")]
    assert ["".join(uncoded(run.text) for run in title) for title in runs] == [text] * 3
    assert ["".join(run.text for run in title) for title in runs] == [text] * 3
    assert uncoded(chart.findtext(".//{*}ser/{*}tx/{*}v")) == text


def test_the_validator_accepts_all_of_it(tmp_path):
    sheets = [report(text, text) for text in [*TRICKY, *UNPRINTABLE, "long " * 9000, ""]]
    others = [True, None, math.nan, dt.date.max, Formula("1/0", math.inf), Formula('"a"', "a")]
    sheets[0].strips.append(Strip(9, 1, others, Style(wrap=True, number_format='0.0" <€>"')))
    assert_valid(write_workbook(tmp_path / "new.xlsx", [*sheets, Sheet("Empty")]).path)
