"""A sheet's values, as calamine gives them."""

from itertools import chain
from typing import Any, NamedTuple

import python_calamine as calamine

from sheetfit.core.cells import Cell, CellError
from sheetfit.workbooks.reading.worker import TIMED


class Values(NamedTuple):
    columns: dict[int, list[Cell]]  # each from row 1
    timed: tuple[int, ...] = ()  # the columns that may hold a date or a time


def values_of(workbook: calamine.CalamineWorkbook, name: str) -> Values:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.start is None:
        return Values({})
    left, width = sheet.start[1] + 1, sheet.width
    # The rows start with the sheet's first, but the columns with the first that is used.
    rows = sheet.iter_rows(preserve_errors=True, empty_as_none=True)
    flat: list[Any] = list(chain.from_iterable(rows))
    del sheet, rows
    columns, timed = {}, []
    for offset in range(width):
        kinds = set(map(type, cells := flat[offset::width]))
        columns[left + offset] = (
            list(map(_own_error, cells)) if calamine.CellError in kinds else cells
        )
        if kinds & TIMED:
            timed.append(left + offset)
    return Values(columns, tuple(timed))


def _own_error(value: Any) -> Any:
    return CellError(value.value) if type(value) is calamine.CellError else value
