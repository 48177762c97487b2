"""A sheet as a grid of cells, and a workbook as grids that are read when first asked for."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

from sheetfit.core.cells import Area, Cell
from sheetfit.core.errors import SheetfitError
from sheetfit.core.names import find_name
from sheetfit.core.table.texts import Texts

MOST_CELLS = 60_000_000


class OversizedSheetError(SheetfitError):
    """One sheet cannot be held in memory, though the others may be."""

    def __init__(self, sheet: str) -> None:
        super().__init__(
            f'The sheet "{sheet}" spreads over too many cells to read; delete any stray cells far '
            "from the data (Ctrl+End goes to the last), or copy the table to a new workbook."
        )


@dataclass(frozen=True)
class NamedArea:
    """A defined name or an Excel table. A table's `area` has its header but no totals row."""

    name: str
    area: Area
    scope: str | None = None  # the sheet that a local name belongs to
    columns: tuple[str, ...] = ()  # only a table has them
    has_header: bool = True
    has_totals: bool = False


@dataclass(frozen=True, eq=False)
class Grid:
    """`columns` maps a column's number to its cells from row `top` down. Lengths may differ."""

    name: str
    top: int
    columns: Mapping[int, Sequence[Cell]]
    hidden_rows: frozenset[int] | None = frozenset()  # None where the format does not tell
    tables: tuple[NamedArea, ...] = ()
    date1904: bool = False
    decimal_hint: Literal["point", "comma"] | None = None
    field_counts: Sequence[int] | None = None  # of each row of a text file
    partial: bool = False  # only the first rows of the sheet

    @property
    def all_text(self) -> bool:
        return self.field_counts is not None

    @cached_property
    def bottom(self) -> int:
        return self.top + max(map(len, self.columns.values()), default=0) - 1

    def cell(self, row: int, column: int) -> Cell:
        cells = self.columns.get(column, ())
        return cells[row - self.top] if 0 <= row - self.top < len(cells) else None

    def cells(self, column: int, top: int, bottom: int) -> list[Cell]:
        """The cells of one column from `top` to `bottom`, both included."""
        start, stop = max(top - self.top, 0), max(bottom + 1 - self.top, 0)
        cells: list[Cell] = [None] * (min(self.top, bottom + 1) - top)
        cells += self.columns.get(column, ())[start:stop]
        cells += [None] * (bottom + 1 - top - len(cells))
        return cells

    def view(self, column: int, top: int, bottom: int) -> Sequence[Cell]:
        """The same, for keeping: the fields of a text file stay packed."""
        held = self.columns.get(column, ())
        if isinstance(held, Texts) and self.top <= top <= bottom < self.top + len(held):
            return held.view(top - self.top, bottom + 1 - self.top)
        return self.cells(column, top, bottom)


def place_cells(
    sheet: str, columns: dict[int, list[Cell]], cells: Iterable[tuple[int, int, Cell]]
) -> None:
    """Put each (row, column, value) into columns that start at row 1, lengthening them to fit."""
    size = sum(map(len, columns.values()))
    for row, column, value in cells:
        held = columns.setdefault(column, [])
        if (short := row - len(held)) > 0:
            size += short
            if size > MOST_CELLS:
                raise OversizedSheetError(sheet)
            held += [None] * short
        held[row - 1] = value


class Book(ABC):
    """A workbook. `sheet_names` are its worksheets, hidden ones too, but no chart sheets."""

    def __init__(
        self, name: str, sheet_names: Sequence[str], names: Sequence[NamedArea] | None = ()
    ) -> None:
        self.name = name
        self.sheet_names = tuple(sheet_names)
        self.names = names  # None where the format does not tell
        self.doubt: str | None = None  # a sentence on how the file may have been misread
        self._grids: dict[str, Grid] = {}
        self._previews: dict[str, Grid] = {}

    def grid(self, sheet: str) -> Grid:
        sheet = find_name(sheet, self.sheet_names, "sheet")
        if sheet not in self._grids:
            self._grids[sheet] = self._read(sheet)
        return self._grids[sheet]

    def preview(self, sheet: str) -> Grid:
        """The grid or, where that saves much time, a partial one."""
        if sheet not in self._grids and sheet not in self._previews:
            grid = self._read_top(sheet)
            (self._previews if grid.partial else self._grids)[sheet] = grid
        return self._grids.get(sheet) or self._previews[sheet]

    def tables_on(self, sheet: str) -> tuple[NamedArea, ...]:
        return tuple(each for each in self.names or () if each.columns and each.area.sheet == sheet)

    def close(self) -> None:
        self._grids.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read_top(self, sheet: str) -> Grid:
        return self.grid(sheet)

    @abstractmethod
    def _read(self, sheet: str) -> Grid: ...
