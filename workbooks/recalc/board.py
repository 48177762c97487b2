"""The cells of all sheets during one pass over the formulas, as a formula may read them."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any, TypeVar, cast

from sheetfit.core.cells import Area, CellError
from sheetfit.core.worksheet import Range
from sheetfit.core.worksheet.cache import Cache
from sheetfit.workbooks.recalc.formulas import Formula
from sheetfit.workbooks.recalc.sheet import Sheet, State
from sheetfit.workbooks.recalc.values import (
    BeyondReachError,
    Matrix,
    check_size,
    overlap,
    shape,
)
from sheetfit.workbooks.recalc.workbook import Workbook

MOST_READ = 500_000_000
_MOST_KEPT = 32 * 2**20  # bytes
T = TypeVar("T")
_UNSETTLED = frozenset({State.PENDING, State.UNKNOWN})


class PendingError(Exception):
    """Other formulas must be computed first."""

    def __init__(self, formulas: list[Formula]) -> None:
        self.formulas = formulas


class UnknownError(BeyondReachError):
    """A formula reads a cell whose value cannot be trusted, because of the one at `cause`."""

    def __init__(self, cause: Area) -> None:
        super().__init__(f"depends on {cause}, whose value is not known")
        self.cause = cause


@dataclass(frozen=True, slots=True)
class Computed:
    extent: Area
    needed: Area
    dynamic: bool
    error: CellError | None = None
    reason: str | None = None  # Why a call in it failed, or why it could not spill.


@dataclass(frozen=True, slots=True)
class Left:
    reason: str
    cause: Area
    trusted: bool = False


class Board:
    """`claims` are the cells that each formula is expected to fill, where the file differs."""

    def __init__(
        self,
        workbook: Workbook,
        claims: Mapping[Formula, Area],
        shadows: Mapping[str | None, list[tuple[Area, Formula]]],
    ) -> None:
        self.workbook, self._claims, self._shadows = workbook, claims, shadows
        self.sheets: dict[str | None, Sheet] = {}
        self.results: dict[Formula, Computed | Left] = {}
        # Calls that were filled down read the same data, each with a new row to predict.
        self.ranges: Cache[Range] = Cache(
            _MOST_KEPT, lambda each: 8 * len(each.rows) * (each.width + 7) + 1000
        )
        self._answers: dict[Hashable, Any] = {}
        self._read = 0

    def claim(self, formula: Formula) -> Area:
        return self._claims.get(formula, formula.saved)

    def sheet(self, area: Area) -> Sheet:
        if area.sheet not in self.sheets:
            source = self.workbook.sources[area.sheet or ""]
            sheet = self.sheets[area.sheet] = Sheet(source)
            sheet.shadows = self._shadows[area.sheet]
            for formula in source.formulas:
                if formula in self._claims:
                    sheet.fill(formula.saved, State.CHANGED, None)
            for formula in source.formulas:
                sheet.fill(self.claim(formula), State.PENDING, formula)
        return self.sheets[area.sheet]

    def settle(self, area: Area) -> Sheet:
        """The sheet, once it is certain that every value in `area` is final and sound."""
        sheet = self.sheet(area)
        sheet.note_read(area)
        if pending := [sheet.owner(*place) for place in sheet.find(area, State.PENDING)]:
            self._count(len(pending))
            raise PendingError(list(filter(None, dict.fromkeys(pending))))
        for row, column in sheet.find(area, State.UNKNOWN):
            owner = sheet.owner(row, column)
            left = self.results[owner] if owner else None
            cell = Area(row, column, row, column, area.sheet)
            raise UnknownError(left.cause if isinstance(left, Left) else cell)
        for shadow, formula in sheet.shadows:
            part = overlap(area, shadow)
            if part and sheet.values(part.left, part.top, part.top) == [None]:
                raise UnknownError(formula.cell)
        return sheet

    def cell(self, area: Area) -> Any:
        if cells := self._at_hand(area):
            return cells[0]
        return self.settle(area).values(area.left, area.top, area.top)[0]

    def rows(self, area: Area) -> Matrix:
        if cells := self._at_hand(area):
            return [cells]
        height, width = shape(area)
        check_size(height, width)
        sheet = self.settle(area)
        self._count(height * width)
        numbers = range(area.left, area.right + 1)
        return list(zip(*(sheet.values(n, area.top, area.bottom) for n in numbers), strict=True))

    def column(self, area: Area) -> list[Any]:
        """Cells that are each read by another formula of a run."""
        sheet = self.settle(area)
        values = sheet.values(area.left, area.top, area.bottom)
        if sheet.shadows and None in values:
            raise BeyondReachError("reads a blank cell that a spill may cover")
        return values

    def filled(self, area: Area) -> list[Any]:
        """The cells of `area` row by row, without the blank ones beyond the sheet's last."""
        if cells := self._at_hand(area):
            return cells
        rows = slice(area.top - 1, area.bottom)
        columns = [column.values[rows] for _, column in self.settle(area).within(area)]
        self._count(sum(map(len, columns)))
        return columns[0] if len(columns) == 1 else [*chain(*zip_longest(*columns))]

    def once(self, function: Hashable, operands: tuple[Any, ...], compute: Callable[[], T]) -> T:
        """Formulas that were filled down repeat the same summary or fit of a long range."""
        kinds = tuple(map(type, operands))  # TRUE equals 1 in Python.
        has_array = any(isinstance(each, list) for each in operands)
        if has_array or all(shape(each) == (1, 1) for each in operands):
            return compute()
        if (key := (function, operands, kinds)) not in self._answers:
            self._answers[key] = compute()
        return cast(T, self._answers[key])

    def _at_hand(self, area: Area) -> list[Any] | None:
        """The values of one row, if all are final. No spill can cover them, as none is blank."""
        if area.top != area.bottom:
            return None
        columns, row, cells = self.sheet(area).columns, area.top - 1, []
        for number in range(area.left, area.right + 1):
            column = columns.get(number)
            if not column or row >= len(column.values) or column.states[row] in _UNSETTLED:
                return None
            if (value := column.values[row]) is None:
                return None
            cells.append(value)
        if len(cells) > 1:
            self._count(len(cells))
        return cells

    def _count(self, cells: int) -> None:
        self._read += cells
        if self._read > MOST_READ:
            raise BeyondReachError(f"comes after others that read {MOST_READ:,} cells in all")
