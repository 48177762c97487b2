"""An open workbook as a Book. A sheet is read when first needed, and only where it has cells."""

import datetime as dt
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from sheetfit.addin.live.link import CELLS_AT_ONCE, Link
from sheetfit.core.cells import MAX_ROWS, Area, Cell, CellError
from sheetfit.core.table.dates import FALSE_LEAP_DAY, date_text
from sheetfit.core.worksheet.ranges import ERROR_CODES
from sheetfit.workbooks.reading import Book, Grid, NamedArea
from sheetfit.workbooks.reading.grid import MOST_CELLS, OversizedSheetError
from sheetfit.workbooks.reading.references import parse_range, split_sheet

TICK = 1  # seconds; an open workbook's times are read no finer
_PREVIEW_ROWS = 1000
_DATES = 1  # the kind of a run of cells; the other kinds are the numbers of errors
_LAST_DAY = 2_957_003  # 9999-12-31 in the later of Excel's calendars


class LiveBook(Book):
    """`selection` is empty on a chart sheet. `tabs` has the names of all sheets of any kind."""

    def __init__(self, link: Link) -> None:
        self.link = link
        facts = link.facts(("describe",))
        self.date1904, self.is_protected, self.is_xls = (each == "1" for each in facts["book"][0])
        self.tabs = [name for (name,) in facts["tab"]]
        self.selection = [_area(*each) for each in facts["selected"]]
        sheets = [name for (name,) in facts["sheet"]]
        super().__init__(link.name, sheets, [*_names(facts, sheets), *_tables(facts)])

    def _read_top(self, sheet: str) -> Grid:
        return self._read(sheet, _PREVIEW_ROWS)

    def _read(self, sheet: str, limit: int = MAX_ROWS) -> Grid:
        facts = self.link.facts(("sheet", sheet), ("survey", limit))
        ends = {int(column): int(last) for column, last in facts["column"]}
        if sum(ends.values()) > MOST_CELLS:
            raise OversizedSheetError(sheet)
        columns: dict[int, list[Any]] = {column: [] for column in ends}
        for area in _blocks(sheet, ends):
            for column, cells in enumerate(zip(*self.link.read(area), strict=True), area.left):
                columns[column] += [None if each == "" else each for each in cells]
        for run in facts["run"]:
            column, top, bottom, kind = map(int, run)
            held, span = columns[column], slice(top - 1, bottom)
            held[span] = [self._restored(each, kind) for each in held[span]]
        hidden = set(range(1, max(ends.values(), default=0) + 1))
        for first, last in {tuple(each) for each in facts["visible"]}:
            hidden.difference_update(range(int(first), int(last) + 1))
        return Grid(
            sheet,
            1,
            columns,
            hidden_rows=frozenset(hidden),
            tables=self.tables_on(sheet),
            date1904=self.date1904,
            partial=int(facts["used"][0][0]) > limit,
        )

    def _restored(self, value: Any, kind: int) -> Cell:
        """What Value2 does not tell."""
        if kind != _DATES:
            return CellError(ERROR_CODES.get(kind, "#VALUE!"))
        if not 1 <= value <= _LAST_DAY or (int(value) == FALSE_LEAP_DAY and not self.date1904):
            return float(value)
        text = date_text(value, self.date1904)
        return (dt.datetime if " " in text else dt.date).fromisoformat(text)


def _blocks(sheet: str, ends: Mapping[int, int]) -> Iterator[Area]:
    """Areas that cover the columns, each from the top down. Neighbours of like length join."""
    groups: list[Area] = []
    for column, end in ends.items():
        area = Area(1, column, end, column, sheet)
        if groups and groups[-1].right + 1 == column:
            short, long = sorted((end, groups[-1].bottom))
            if long <= 2 * short + _PREVIEW_ROWS:
                area = replace(groups.pop(), bottom=long, right=column)
        groups.append(area)
    for group in groups:
        height = CELLS_AT_ONCE // (group.right - group.left + 1)
        for top in range(1, group.bottom + 1, height):
            yield replace(group, top=top, bottom=min(top + height - 1, group.bottom))


def _area(sheet: str, address: str) -> Area:
    area = parse_range(address)
    assert area, address
    return replace(area, sheet=sheet)


def _names(facts: Mapping[str, list[list[str]]], sheets: list[str]) -> Iterator[NamedArea]:
    for qualified, meaning in facts["name"]:
        scope, name = split_sheet(qualified)
        if (area := parse_range(meaning)) and area.sheet in sheets:
            yield NamedArea(name, area, scope)


def _tables(facts: Mapping[str, list[list[str]]]) -> Iterator[NamedArea]:
    for name, sheet, address, header, totals in facts["table"]:
        area = _area(sheet, address)
        yield NamedArea(
            name,
            replace(area, bottom=area.bottom - int(totals)),
            columns=tuple(heading for table, heading in facts["heading"] if table == name),
            has_header=header == "1",
            has_totals=totals == "1",
        )
