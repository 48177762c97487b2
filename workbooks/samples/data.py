"""The table that both samples work on. Its figures are invented."""

from sheetfit.core.cells import Area, Cell
from sheetfit.core.worksheet import Range
from sheetfit.workbooks.layout import Sheet, Strip, Style
from sheetfit.workbooks.style import BANNER, MUTED

_COLUMNS: dict[str, list[Cell]] = {
    "Score": [62, 71, 58, 80, 77, 66, 85, 74, 69, 91, 83, 72],
    "Hours": [2, 4, 3, 6, 5, 4, 7, 5, 6, 9, 8, 7],
    "Sleep": [7, 6, 5, 8, 7, 6, 7, 6, 5, 8, 7, 6],
    "Shift": ["Day", "Day", "Night"] * 4,
    "Mock": [55, 69, 60, None, 70, 61, 80, 77, 62, 84, 85, 66],
}
_ROWS = [list(_COLUMNS), *zip(*_COLUMNS.values(), strict=True)]


def data_sheet() -> Sheet:
    sheet = Sheet("Data", gridlines=True)
    for place, (header, values) in enumerate(_COLUMNS.items(), 1):
        sheet.strips.append(Strip(1, place, [header], BANNER._replace(align="right")))
        sheet.strips.append(Strip(2, place, values, Style(align="right")))
    sheet.strips.append(Strip(1, 7, ["Invented figures. One student missed the mock."], MUTED))
    return sheet


def cells(first: str, last: str | None = None, *, headers: bool = True) -> Range:
    """The columns from one header to another."""
    left, right = (list(_COLUMNS).index(each) + 1 for each in (first, last or first))
    area = Area(1 if headers else 2, left, len(_ROWS), right, "Data")
    return Range([row[left - 1 : right] for row in _ROWS[area.top - 1 :]], area)
