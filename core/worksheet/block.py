"""Ranges side by side as one block of cells, and the columns of a table cut from it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from sheetfit.core.account import count
from sheetfit.core.cells import Area, Cell
from sheetfit.core.errors import SheetfitError
from sheetfit.core.table import RawColumn, ReadingRules, Table
from sheetfit.core.table.dates import day_zero
from sheetfit.core.table.places import spelt
from sheetfit.core.table.split import is_blank
from sheetfit.core.worksheet.headers import is_footnote
from sheetfit.core.worksheet.packing import Packed
from sheetfit.core.worksheet.ranges import Range

_ROWS_SEARCHED = 30  # for a header, not counting blank ones
_DATES = 61, 2_957_004  # below are times of day, and above is the year 10000
_MILLISECONDS = 86_400_000


class Block:
    """`height` leaves off the blank rows at the end, which whole columns bring."""

    def __init__(self, ranges: Sequence[Range]) -> None:
        self.ranges = ranges
        heights = [_filled_height(each) for each in ranges]
        for each, height in zip(ranges, heights, strict=True):
            if not height:
                raise SheetfitError(f"{each.area or 'An argument'} is empty; check the ranges.")
        self.height = max(heights)
        _check_heights(ranges, self.height)

    @cached_property
    def packed(self) -> list[Packed]:
        return [Packed(each.cut(0, self.height)) for each in self.ranges]

    def row(self, index: int) -> list[Cell]:
        return [cell for each in self.ranges for cell in each.row(index)]

    def first_rows(self) -> Iterator[tuple[int, list[Cell]]]:
        rows = ((index, self.row(index)) for index in range(self.height))
        return islice((each for each in rows if not all(map(is_blank, each[1]))), _ROWS_SEARCHED)

    def leave_off_footnotes(self) -> None:
        """A lone text below a blank row, such as "Source: …", is no row of the table."""
        for index in range(self.height - 1, max(self.height - _ROWS_SEARCHED, 0), -1):
            row = self.row(index)
            if all(map(is_blank, row)):
                self.height = index
            elif not is_footnote(row):
                return

    def settle_header(self, found: int | None, labels: bool | None) -> int | None:
        """`labels` overrules what was found."""
        if labels and found is None:
            return next(self.first_rows())[0]
        return None if labels is False else found

    def columns(self, header: int | None) -> list[RawColumn]:
        """Those without a header are named "" for now."""
        top = 0 if header is None else header + 1
        columns = []
        for each, packed in zip(self.ranges, self.packed, strict=True):
            heads = [None] * each.width if header is None else each.row(header)
            for place, cells in enumerate(packed.columns(top, self.height)):
                head, area = heads[place], each.area
                if place in each.date_columns:
                    cells = _dated(cells, each.date1904)
                if area:
                    left = area.left + place
                    area = Area(area.top + top, left, area.top + self.height - 1, left, area.sheet)
                name = "" if is_blank(head) else spelt(head)
                columns.append(RawColumn(name, cells, area, head if name else None))
        return columns

    def table(self, columns: Sequence[RawColumn], rules: ReadingRules) -> Table:
        return Table(columns, rules, date1904=any(each.date1904 for each in self.ranges))


def turned(given: Range) -> Range:
    """Rows as columns. Its cells lose their addresses, as a table's columns run downwards."""
    dated = given.width > 1 and len(given.rows) == 1 and 1 in given.date_columns
    rows = list(zip(*given.rows, strict=True))
    return replace(given, rows=rows, area=None, date_columns=[0] * dated)


def _filled_height(given: Range) -> int:
    height = len(given.rows)
    while height and all(map(is_blank, given.rows[height - 1])):
        height -= 1
    return height


def _check_heights(ranges: Sequence[Range], filled: int) -> None:
    """Ranges that start level may differ in their blank ends, as trimmed whole columns can."""
    short, *_, tall = sorted([*ranges, ranges[0]], key=lambda each: len(each.rows))
    level = all(each.area and short.area and each.area.top == short.area.top for each in ranges)
    if len(short.rows) < (filled if level else len(tall.rows)):
        raise SheetfitError(
            f"{tall.area or 'An array'} has {count(len(tall.rows), 'row')} but "
            f"{short.area or 'an array'} has {len(short.rows):,}; give ranges of equal length, "
            "all with a header or all without."
        )


def _dated(cells: Any, date1904: bool) -> Any:
    """A column with dates in place of its serial numbers."""
    if isinstance(cells, np.ndarray):
        dates = _dates(cells, date1904)
        return cells if dates is None else dates
    rows = [row for row, cell in enumerate(cells) if type(cell) in (float, int)]
    dates = _dates(np.array([cells[row] for row in rows], float), date1904)
    for row, date in zip(rows, [] if dates is None else dates.tolist(), strict=False):
        cells[row] = date
    return cells


def _dates(serials: Any, date1904: bool) -> Any:
    if ((serials < _DATES[0]) | (serials >= _DATES[1])).any():
        return None
    return np.round((serials - day_zero(date1904)) * _MILLISECONDS).astype("M8[ms]")
