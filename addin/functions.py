"""What xlwings calls for every worksheet function. vba/Values.bas is the other end."""

from typing import Any

import xlwings

from sheetfit.core import worksheet
from sheetfit.core.cells import Area
from sheetfit.core.worksheet import ERROR_CODES, OMITTED, Range, Value
from sheetfit.core.worksheet.showing import errors_in

_MISSING = -2147352572  # COM's "parameter not found"
_ERROR_NUMBERS = {code: number for number, code in ERROR_CODES.items()}


# Raw, as xlwings' converters would walk every cell and lose a range's orientation.
@xlwings.func
@xlwings.arg("arguments", "raw")
@xlwings.arg("name", "raw")
@xlwings.ret("raw")
def answer(name: str, arguments: tuple[Any, ...]) -> list[list[Any]]:
    """One row, which reaches VBA as an array: the reason for a failure, the cells, the errors.

    COM cannot carry an error value, so each is listed as its row, column and number.
    """
    cells, reason = worksheet.call(name, [_value(each) for each in arguments])
    errors = list[int]()
    for row, column, error in errors_in(cells):
        errors += row, column, _ERROR_NUMBERS[error.code]
        cells[row][column] = ""
    return [[reason or "", cells, errors or None]]


def _value(packed: Any) -> Value:
    match packed:
        case ("areas", [area]):
            return _range(*area)
        case ("areas", areas):
            return tuple(_range(*area) for area in areas)
        case ("array", rows):  # Excel gives a single row one dimension.
            return Range(rows if isinstance(rows[0], tuple) else (rows,), ints_are_errors=True)
        case bool() | float() | str() | None:
            return packed
        case int() if packed == _MISSING:
            return OMITTED
        case int() if packed < -2_000_000_000:
            return Range([[packed]], ints_are_errors=True).cells()[0]
    return float(packed)  # A macro's Integer or Currency; a formula gives only doubles.


def _range(
    values: Any, sheet: str, top: int, left: int, marks: str, date1904: bool, open_ended: bool
) -> Range:
    rows = values if isinstance(values, tuple) else ((values,),)
    area = Area(top, left, top + len(rows) - 1, left + len(rows[0]) - 1, sheet)
    dates = tuple(column for column, mark in enumerate(marks) if mark == "d")
    return Range(rows, area, dates, date1904, ints_are_errors=True, open_ended=open_ended)
