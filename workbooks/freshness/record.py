"""The record that a report sheet carries, as text in an unseen cell of its first row.

The cells to its right hold formulas: an anchor for each column of data and for any matrix, one for
each range among the options, and then the sums or, on a live sheet, the witnesses.
Excel keeps their references true, so the record names no place.
"""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from sheetfit.core.cells import MAX_COLUMNS
from sheetfit.core.errors import SheetfitError
from sheetfit.workbooks.reading import Grid

VERSION = 1
_OPENING = "sheetfit record "
_ROWS_SEARCHED = 20  # a user may have put rows above the first
_encode = json.JSONEncoder(separators=(",", ":")).encode
DAMAGED = "Its record of how it was made is damaged; make the report again."


class Record(NamedTuple):
    analysis: str
    options: dict[str, Any]
    ranges: list[str]  # for each range's anchor, the option that it belongs to
    home: int | None  # a column that is on the sheet to search
    open_ended: bool  # nothing stood right below the data
    outside: bool  # the new rows came from another file
    columns: list[tuple[bool, int, float]]  # each has a header or not, a digest and a sum
    matrix: bool  # the last of the columns is the errors' covariance matrix
    hidden: int  # a digest of the hidden rows, if they were left out
    places: int  # and of where the data stood
    sheets: Sequence[str] = ()  # the roles of the report's first sheets
    sheet: str = ""  # and that of this one
    cells: int = 0  # a digest of its values
    checks: tuple[int, int] = (0, 0)  # of the formulas to its right, with and without references
    formulas: tuple[int, int] = (0, 0)  # and two of its other formulas
    uses: tuple[int, ...] = ()  # of the range of each witness
    charts: int = 0
    series: int = 0
    titles: int = 0  # a digest of those of its charts and their axes
    linest: tuple[int, ...] = ()  # on a live sheet, the corners of the area that LINEST fills

    def text(self) -> str:
        return f"{_OPENING}{VERSION} {_encode(self._asdict())}"

    @classmethod
    def read(cls, text: str) -> "Record":
        version, _, content = text.removeprefix(_OPENING).partition(" ")
        if version != str(VERSION) and version.isdecimal():
            raise SheetfitError(
                f"It was made by a later sheetfit (record format {version}); upgrade to refresh it."
            )
        try:
            record = cls(**json.loads(content))
            (a, b), (c, d) = record.checks, record.formulas
            record = record._replace(checks=(a, b), formulas=(c, d), uses=tuple(record.uses))
            columns = [(bool(a), int(b), float(c)) for a, b, c in record.columns]
            names = [record.analysis, record.sheet, *record.sheets, *record.ranges]
            sound = (
                all(type(each) is str for each in names)
                and type(record.options) is dict
                and all(type(each) is int for each in (record.series, *record.uses))
                and record.home in (None, *range(len(columns)))
                and type(record.home) is not float
                and record.matrix in (False, True)
                and len(columns) > record.matrix
                and len(record.linest) in (0, 4)
                and all(type(each) is int and 0 < each <= MAX_COLUMNS for each in record.linest)
                and (not record.linest or record.linest[2] - record.linest[0] == 4)
            )
        except (ValueError, TypeError, OverflowError, RecursionError):
            sound = False
        if not sound:
            raise SheetfitError(DAMAGED)
        return record._replace(columns=columns)


def find_record(grid: Grid) -> tuple[int, int] | None:
    """Its row and column."""
    for row in range(1, _ROWS_SEARCHED + 1):
        for column in grid.columns:
            if isinstance(cell := grid.cell(row, column), str) and cell.startswith(_OPENING):
                return row, column
    return None
