import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sheetfit.core.errors import SheetfitError, UsageError
from sheetfit.core.table.bulk import bare_numbers
from sheetfit.workbooks.reading import open_book
from tests.workbooks.sheets import rows_of


def read(folder, content, **options):
    path = folder / "data.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    with open_book(path, **options) as book:
        return book.grid("data")


@pytest.mark.parametrize(
    ("text", "last", "hint"),
    [
        ("x,y\n1.5,2\n", ["1.5", "2"], "point"),
        ("x;y\r\n1,5;2,5\r\n", ["1,5", "2,5"], "comma"),
        ("x\ty\r1,5\t2\r", ["1,5", "2"], None),
        ("x|y\n1|2", ["1", "2"], None),
        ('x, y\n1, "2,5"', ["1", "2,5"], "point"),
        (
            "Sales, 2024\nBy shop, net\nPrice, EUR;Weight, kg\n1,5;2,5\n3,5;4,5",
            ["3,5", "4,5"],
            "comma",
        ),
        ("x,y,tags\n1,2,a;b\n3,4,c;d", ["3", "4", "c;d"], "point"),
        ("One; a title\nx,y\n1,2\n3,4", ["3", "4"], "point"),
        ("y\n1,5\n2\n2,5", ["2,5"], "comma"),
        ("a,b,c\n1,2,3\n4", ["4", None, None], "point"),
        ("Region,Sales\nSouth,12\nEast,15\nNorth\0,", ["North", None], "point"),
    ],
)
def test_separators(tmp_path, text, last, hint):
    grid = read(tmp_path, text)
    assert (rows_of(grid)[-1], grid.decimal_hint, grid.all_text) == (last, hint, True)


def test_a_sep_line_is_obeyed_and_is_no_row(tmp_path):
    assert rows_of(read(tmp_path, "sep=;\na,b;c\n1,2;3")) == [["a,b", "c"], ["1,2", "3"]]


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("utf-8", "Größe"),
        ("utf-8-sig", "Größe"),
        ("utf-16", "Größe"),
        ("cp1252", "Größe"),
        ("utf-32", "Größe"),
    ],
)
def test_encodings(tmp_path, monkeypatch, encoding, header):
    monkeypatch.setattr("locale.getencoding", lambda: "UTF-8")
    grid = read(tmp_path, f"{header};y\n1;2\n3;4\n".encode(encoding))
    assert rows_of(grid)[0] == [header, "y"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
@pytest.mark.parametrize("word", ["Año", "Père", "São Paulo", "£", "Évry", "Tromsø", "Région"])
@pytest.mark.parametrize("rows_above", [0, 3000])
def test_few_accents(tmp_path, monkeypatch, encoding, word, rows_above):
    monkeypatch.setattr("locale.getencoding", lambda: "UTF-8")
    text = "North;12\n" * rows_above + f"{word};3\n" + "South;4\n" * 50
    assert read(tmp_path, text.encode(encoding)).cell(rows_above + 1, 1) == word


@pytest.mark.parametrize(
    ("page", "word"),
    [
        ("cp1250", "Ilość"),
        ("cp1251", "Продажи за месяц"),
        ("cp1252", "€"),
        ("cp1254", "Satış"),
        ("cp932", "価格"),
    ],
)
def test_the_machines_own_code_page(tmp_path, monkeypatch, page, word):
    monkeypatch.setattr("locale.getencoding", lambda: page)
    for encoding in page, "utf-8", "utf-8-sig", "utf-16":
        text = f"{word};y\n" + "12;3\n" * 20
        assert read(tmp_path, text.encode(encoding)).cell(1, 1) == word


def test_an_encoding_can_be_given(tmp_path):
    content = "Año,y\n1,2".encode("cp850")
    assert read(tmp_path, content, encoding="cp850").cell(1, 1) == "Año"
    with pytest.raises(SheetfitError, match="is not utf-8 text"):
        read(tmp_path, content, encoding="utf-8")
    with pytest.raises(UsageError, match="no encoding"):
        read(tmp_path, content, encoding="klingon")


def test_an_open_quote_does_not_swallow_rows(tmp_path):
    with pytest.raises(SheetfitError, match=r"Row 3 .* quotation mark"):
        read(tmp_path, 'a,b\n1,2\n3,"4\n5,6\n')


def test_a_row_wider_than_a_sheet_is_refused(tmp_path):
    with pytest.raises(SheetfitError, match="16,384 columns"):
        read(tmp_path, "a," * 20_000)


def test_ragged_rows_keep_their_places_in_a_long_file(tmp_path):
    grid = read(tmp_path, "1,2\n" * 600 + "1,2,3\n" + "1\n" * 600 + "1,2,4\n")
    assert [grid.cell(row, 3) for row in (600, 601, 602, 1202)] == [None, "3", None, "4"]


@given(
    st.lists(st.lists(st.text('a1,;\t"\n.', max_size=5), min_size=3, max_size=3), max_size=6),
    st.sampled_from(",;\t"),
)
def test_quoted_fields_come_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "quoted.csv"
    rows = [["a", "b", "c"], *rows]
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(rows)
    with open_book(path) as book:
        assert rows_of(book.grid("quoted")) == [[each or None for each in row] for row in rows]


@settings(max_examples=30)
@given(st.integers(1, 1300), st.integers(1, 1300), st.slices(1300))
def test_packed_columns_act_as_lists(tmp_path_factory, top, bottom, part):
    fields = [None if row % 7 == 0 or 500 < row < 1100 else f"é{row}" for row in range(1, 1201)]
    text = "".join(f"1,{each}\n" if each else "1\n" for each in fields)
    grid = read(tmp_path_factory.getbasetemp(), "sep=,\n" + text)
    expected = [*fields, *[None] * 100][top - 1 : bottom]
    view = grid.view(2, top, bottom)
    assert list(view) == grid.cells(2, top, bottom) == expected
    assert view[part] == expected[part]
    assert [view[at] for at in range(-len(view), 0)] == expected


@settings(max_examples=30)
@given(st.integers(1, 700), st.integers(700, 1700), st.sampled_from(["", "n/a", "2,5", "1e999"]))
def test_packed_columns_keep_their_numbers(tmp_path_factory, top, bottom, odd):
    fields = [odd if row in (3, 1100) else f"{row}.5" for row in range(1, 1701)]
    grid = read(tmp_path_factory.getbasetemp(), "".join(f"a;{each}\n" for each in fields))
    view, expected = grid.view(2, top, bottom), fields[top - 1 : bottom]
    odd_rows = np.arange(1, len(view), 2)
    for packed, texts in (view, expected), (view.take(odd_rows), expected[1::2]):
        numerals = [each for each in texts if each.endswith("5")]
        values = [float(each.replace(",", ".")) if each.endswith("5") else np.nan for each in texts]
        np.testing.assert_equal(bare_numbers(packed), (values, "\n".join(numerals)))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("header", ["x", "Größe", "Ilość", "売上", "Продажи"])
def test_utf_16_without_its_mark_is_named(tmp_path, monkeypatch, encoding, header):
    monkeypatch.setattr("locale.getencoding", lambda: "UTF-8")
    content = f"{header}\ty\r\n1\t2\r\n3\t4\r\n".encode(encoding)
    with pytest.raises(SheetfitError, match=f"UTF-16.*{encoding}"):
        read(tmp_path, content)
    rows = rows_of(read(tmp_path, content, encoding=encoding))
    assert rows == [[header, "y"], ["1", "2"], ["3", "4"]]


def test_fields_padded_with_nul_are_no_utf_16(tmp_path):
    assert rows_of(read(tmp_path, "a\0,b\0\0\0\n1\0,2\0\0\0\n")) == [["a", "b"], ["1", "2"]]
