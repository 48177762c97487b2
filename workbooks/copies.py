"""Copies of the data's sheets, for a report on a file that cannot take a sheet itself."""

import re
from array import array
from collections.abc import Iterable, Iterator

import numpy as np

from sheetfit.core.cells import Area
from sheetfit.core.errors import SheetfitError
from sheetfit.core.table import Numbers, RawColumn, ReadingRules, Table
from sheetfit.core.table.bulk import bare_numbers
from sheetfit.workbooks.analysing.outcome import Outcome
from sheetfit.workbooks.layout import Sheet, Strip, Style
from sheetfit.workbooks.reading import Book, Grid
from sheetfit.workbooks.style import pixels

_SAMPLE = 50
# Codes that only look like numbers: a leading zero, or more digits than Excel keeps.
_CODE = re.compile(r"\n\s*+(?:0\d|\d{16})\d*+[^\S\n]*+\n")


def copies_of_data(book: Book, outcomes: Iterable[Outcome]) -> list[Sheet]:
    """The sheets that were analysed, for a workbook that cannot take the report itself."""
    tables = (table for each in outcomes for table in each.sources)
    return list({each.name: each for table in tables for each in _copies(book, table)}.values())


def _copies(book: Book, table: Table) -> list[Sheet]:
    """Every cell keeps its address, so that those named in the report are still right."""
    areas = {each.area.sheet: each.area for each in table.columns if each.area}
    sheets = []
    for name, area in areas.items():
        grid = book.grid(name or book.sheet_names[0])
        sheet = Sheet(grid.name, gridlines=True)
        numbers = dict(_numbers(grid, area, table.rules)) if grid.all_text else {}
        for column, cells in grid.columns.items():
            if typed := numbers.get(column):
                above = Strip(grid.top, column, grid.cells(column, grid.top, area.top - 1))
                below = Strip(
                    area.bottom + 1, column, grid.cells(column, area.bottom + 1, grid.bottom)
                )
                sheet.strips += [each for each in (above, typed, below) if each.values]
            else:
                sheet.strips.append(Strip(grid.top, column, cells))
            seen = grid.cells(column, max(area.top - 1, 1), area.top + _SAMPLE)
            longest = max(len(str(cell or "")) for cell in seen)
            sheet.widths[column] = pixels(min(max(longest, 8), 30))
        sheets.append(sheet)
    return sheets


def _numbers(grid: Grid, rows: Area, rules: ReadingRules) -> Iterator[tuple[int, Strip]]:
    """The numbers and dates of a text file by column, to be written in place of their texts."""
    columns = [
        RawColumn(str(column), grid.view(column, rows.top, rows.bottom)) for column in grid.columns
    ]
    table = Table(columns, rules, all_text=True, decimal_hint=grid.decimal_hint)
    for place, raw in zip(grid.columns, columns, strict=True):
        try:
            read = table.read_every_row(raw.name, None, words=True).column
        except SheetfitError:  # what is unclear stays text
            continue
        if not isinstance(read, Numbers):
            continue
        has_whole = (np.floor(read.values) == read.values).any()
        if has_whole and _CODE.search(f"\n{bare_numbers(raw.cells)[1]}\n"):
            continue
        if (known := np.isfinite(read.values)).all():
            values = array("d", read.values.tobytes())  # a quarter of the memory of a list
        else:
            values = np.where(known, read.values, np.fromiter(raw.cells, object)).tolist()
        form = None
        if read.day_zero is not None:
            form = "yyyy-mm-dd hh:mm:ss" if (read.values[known] % 1).any() else "yyyy-mm-dd"
        yield place, Strip(rows.top, place, values, Style(number_format=form))
