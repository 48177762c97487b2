"""Packages written by hand, with traits that the format allows and that few programs use."""

import datetime as dt
import zipfile

import pytest

from sheetfit.core.cells import CellError
from sheetfit.core.errors import SheetfitError
from sheetfit.workbooks.reading import open_book, xlsx
from tests.workbooks.sheets import rows_of

MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
KINDS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
DATE, CLOCK, ELAPSED, TEXT = 's="1"', 's="2"', 's="3"', 't="s"'
SHEET = "xl/worksheets/sheet1.xml"


def links(**targets):
    entries = "".join(
        f'<Relationship Id="{kind}" Type="{KINDS}/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{entries}</Relationships>'


def package(*cells, strings="<si><t>a</t></si>"):
    """One row of cells, each given as its attribute and its value."""
    row = "".join(
        f'<c r="{letter}1" {attribute}><v>{value}</v></c>'
        for letter, (attribute, value) in zip("ABCDEFGH", cells, strict=False)
    )
    formats = "".join(f'<xf numFmtId="{number}"/>' for number in (0, 164, 20, 46))
    return {
        "_rels/.rels": links(officeDocument="xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{KINDS}"><workbookPr/><sheets>'
        '<sheet name="Data" sheetId="1" r:id="worksheet"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": links(
            worksheet="worksheets/sheet1.xml",
            styles="styles.xml",
            sharedStrings="sharedStrings.xml",
        ),
        "xl/styles.xml": f'<styleSheet {MAIN}><numFmts><numFmt numFmtId="164" formatCode="d mmm"/>'
        f"</numFmts><cellXfs>{formats}</cellXfs></styleSheet>",
        "xl/sharedStrings.xml": f"<sst {MAIN}>{strings}</sst>",
        SHEET: f'<worksheet {MAIN}><sheetData><row r="1">{row}</row></sheetData></worksheet>',
    }


def replaced(parts, old, new):
    """In the parts' names and in their content."""
    changed = {name.replace(old, new): xml.replace(old, new) for name, xml in parts.items()}
    assert changed != parts
    return changed


@pytest.fixture(params=["whole", "excerpt"])
def read(request, tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "_EXCERPT_COST", 1000 * (request.param == "whole"))

    def read(parts, encoding="utf-8"):
        with zipfile.ZipFile(tmp_path / "a.xlsx", "w") as archive:
            for name, xml in parts.items():
                archive.writestr(name, xml.encode(encoding))
        with open_book(tmp_path / "a.xlsx") as book:
            assert book.sheet_names == ("Data",)
            return book.grid("Data")

    return read


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("styles.xml", "styles2.xml"),
        ("sharedStrings.xml", "sharedStrings2.xml"),
        ("sharedStrings.xml", "SharedStrings.xml"),
        ("xl/", "book/"),
        ("sheet1.xml", "my%20sheet.xml"),
        ('"worksheets/', '"../xl/worksheets/'),
        ('"worksheets/', '"worksheets\\'),
        ("</sheets>", '<sheet name="Module1" sheetId="2" state="veryHidden" r:id=""/></sheets>'),
        ("<sheetData>", '<dimension ref="A1:"/><sheetData>'),
        ("</c>", "<extLst/></c>"),
        ("<sst ", '<sst uniqueCount="99999999999" '),
    ],
)
def test_unusual_packages(read, old, new):
    grid = read(replaced(package((DATE, 45000), (TEXT, 0)), old, new))
    assert rows_of(grid) == [[dt.date(2023, 3, 15), "a"]]


def test_parts_in_utf_16(read):
    grid = read(package((DATE, 45000), (TEXT, 0)), "utf-16")
    assert rows_of(grid) == [[dt.date(2023, 3, 15), "a"]]


@pytest.mark.parametrize("prefix", ["", "x:"])
def test_shared_strings(read, prefix):
    strings = (
        "<si><t>a_x000D_b_x005F_x0041_ &amp;</t></si><si/><si><t/></si>\n"
        '<si><r><t>a</t></r><r><t xml:space="preserve"> b</t></r><rPh><t>z</t></rPh></si>'
        "<si><t>_xD83D__xDE00_</t></si>"
    )
    strings = strings.replace("<", f"<{prefix}").replace(f"<{prefix}/", f"</{prefix}")
    grid = read(package(*((TEXT, index) for index in range(5)), strings=strings))
    assert rows_of(grid) == [["a\rb_x0041_ &", "", "", "a b", "😀"]]


def test_truth_values_errors_and_the_text_of_formulas(read):
    cells = ('t="b"', 0), ('t="b"', "false"), ('t="e"', "#SPILL!"), ('t="str"', "a_x000A_b")
    assert rows_of(read(package(*cells))) == [[False, False, CellError("#SPILL!"), "a\nb"]]


def test_1904_outlasts_the_settings_of_later_versions(read):
    parts = replaced(package((DATE, 1)), "<workbookPr/>", '<workbookPr date1904="1"/>')
    later = '<extLst><ext><x15:workbookPr xmlns:x15="x15"/></ext></extLst>'
    grid = read(replaced(parts, "</sheets>", "</sheets>" + later))
    assert (grid.date1904, grid.cell(1, 1)) == (True, dt.date(1904, 1, 2))


@pytest.mark.parametrize("formula", ["", "<f>B9-A9</f>"])
def test_times_that_are_not_on_the_clock_keep_their_values(read, formula):
    cells = (CLOCK, -0.25), (CLOCK, 0.75), (CLOCK, 1 - 2**-53), (DATE, -3), (ELAPSED, -1.25)
    parts = package(*cells)
    parts[SHEET] = parts[SHEET].replace("<v>", formula + "<v>")
    expected = [-0.25, dt.time(18), 1 - 2**-53, -3, dt.timedelta(hours=-30)]
    assert rows_of(read(parts)) == [expected]


def test_the_day_that_only_excel_has_keeps_its_number(read):
    cells = [(DATE, number) for number in (59, 60, 60.25, 61, 600)]
    expected = [dt.date(1900, 2, 28), 60, 60.25, dt.date(1900, 3, 1), dt.date(1901, 8, 22)]
    assert rows_of(read(package(*cells))) == [expected]


def test_an_elapsed_time_beyond_all_calendars(read):
    with pytest.raises(SheetfitError, match="ten digits or more in a format for elapsed time"):
        read(package((ELAPSED, 5551234567)))


def test_a_sheet_that_stops_after_a_whole_row_is_damaged(read):
    with pytest.raises(SheetfitError, match="damaged"):
        read(replaced(package((TEXT, 0)), "</sheetData></worksheet>", ""))


def test_a_tables_header_of_two_lines(read):
    parts = package((TEXT, 0))
    parts["xl/worksheets/_rels/sheet1.xml.rels"] = links(table="../tables/table1.xml")
    parts["xl/tables/table1.xml"] = (
        f'<table {MAIN} displayName="T" ref="A1:A3"><tableColumns>'
        '<tableColumn name="Net_x000a_sales"/></tableColumns></table>'
    )
    assert read(parts).tables[0].columns == ("Net\nsales",)


@pytest.mark.parametrize(
    ("number", "value", "expected"),
    [
        (31, 45000, dt.date(2023, 3, 15)),
        (58, 45000, dt.date(2023, 3, 15)),
        (70, 45000, 45000),
        (71, 45000, dt.date(2023, 3, 15)),
        (75, 0.25, dt.time(6)),
        (79, 1.25, dt.timedelta(hours=30)),
        (81, 45000, dt.date(2023, 3, 15)),
    ],
)
def test_the_built_in_formats_of_east_asia_and_thailand(read, number, value, expected):
    parts = replaced(package((CLOCK, value)), 'numFmtId="20"', f'numFmtId="{number}"')
    assert read(parts).cell(1, 1) == expected


def test_a_files_own_format_outranks_a_thai_one(read):
    parts = replaced(replaced(package((DATE, 5)), '"164"', '"71"'), "d mmm", "0.0")
    assert read(parts).cell(1, 1) == 5


def test_nothing_between_shared_strings_shifts_them(read):
    strings = f"<si {MAIN}/><!-- <si><t>old</t></si> --><si><t>a</t></si><si><t>b</t></si>"
    assert rows_of(read(package((TEXT, 1), (TEXT, 2), strings=strings))) == [["a", "b"]]


def test_codes_in_a_sheets_name(read):
    assert read(replaced(package((TEXT, 0)), '"Data"', '"D_x0061_ta"')).cell(1, 1) == "a"
