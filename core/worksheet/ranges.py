"""What a worksheet function is given: values, and ranges of cells as Excel's Value2 holds them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import chain
from typing import Any, TypeAlias

from sheetfit.core.cells import Area, Cell, CellError
from sheetfit.core.errors import UsageError

ERROR_CODES = {
    2000: "#NULL!",
    2007: "#DIV/0!",
    2015: "#VALUE!",
    2023: "#REF!",
    2029: "#NAME?",
    2036: "#NUM!",
    2042: "#N/A",
    2043: "#GETTING_DATA",
    2045: "#SPILL!",
    2046: "#CONNECT!",
    2047: "#BLOCKED!",
    2048: "#UNKNOWN!",
    2049: "#FIELD!",
    2050: "#CALC!",
}
ERROR_BASE = -2146828288  # COM delivers an error cell as this plus its number
_ERRORS = {ERROR_BASE + number: CellError(code) for number, code in ERROR_CODES.items()}


class Omitted(Enum):
    OMITTED = "omitted"


OMITTED = Omitted.OMITTED


@dataclass(frozen=True, eq=False)
class Range:
    """Rows of cells. One without an `area` is an array constant or a computed array.

    Dates are serial numbers, and `date_columns` (from 0) are the columns formatted as dates.
    `ints_are_errors` says that every int is an error cell, as COM delivers one. A range that is
    `open_ended` ran to the sheet's last row, as B:B does, and was cut short.
    """

    rows: Sequence[Sequence[Cell]]
    area: Area | None = None
    date_columns: Collection[int] = ()
    date1904: bool = False
    ints_are_errors: bool = False
    open_ended: bool = False

    @property
    def width(self) -> int:
        return len(self.rows[0]) if self.rows else 0

    def row(self, index: int) -> list[Cell]:
        return self.with_errors(self.rows[index])

    def cells(self) -> list[Cell]:
        return self.with_errors(chain.from_iterable(self.rows))

    def cut(self, start: int, stop: int) -> "Range":
        area = self.area
        area = area and replace(area, top=area.top + start, bottom=area.top + stop - 1)
        return replace(self, rows=self.rows[start:stop], area=area)

    def with_errors(self, cells: Iterable[Any]) -> list[Cell]:
        found = list(cells)
        if self.ints_are_errors and int in map(type, found):
            return [_ERRORS.get(c, CellError("#VALUE!")) if type(c) is int else c for c in found]
        return found


Value: TypeAlias = Cell | Range | tuple[Range, ...] | Omitted


def areas_of(value: Value) -> tuple[Range, ...]:
    """Any argument as its areas: one for a single value, and none if it is omitted."""
    if isinstance(value, tuple):
        return value
    if isinstance(value, Omitted):
        return ()
    return (value if isinstance(value, Range) else Range([[value]]),)


def cells_of(value: Value) -> list[Cell]:
    return [cell for each in areas_of(value) for cell in each.cells()]


def check_side_by_side(ranges: Sequence[Range]) -> None:
    """Each area adds columns, so one that was meant to add rows must not pass for that."""
    areas = [each.area for each in ranges if each.area]
    for upper in areas:
        for lower in areas:
            if (upper.sheet, upper.left) == (lower.sheet, lower.left) and upper.bottom < lower.top:
                raise UsageError(
                    f"{lower} is below {upper}, but areas must stand side by side; "
                    "join them with VSTACK."
                )
