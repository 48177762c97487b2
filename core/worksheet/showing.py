"""Results as the cells that a function spills."""

import math
import sys
import textwrap
from collections.abc import Collection, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sheetfit.core.account import Account
from sheetfit.core.arrays import Mask
from sheetfit.core.cells import Cell, CellError
from sheetfit.core.results import Result, Statistics

Cells: TypeAlias = list[list[Cell]]

NOT_AVAILABLE, TOO_LARGE = CellError("#N/A"), CellError("#NUM!")
_LONGEST = 255  # UTF-16 units; a longer text can spoil the whole array on its way to Excel
_MOST_NAMED = 10
_ROWS_AT_ONCE = 1024  # so that they stay in the processor's cache
_SMALLEST = sys.float_info.min  # Excel has no smaller number but 0


class _Spill(list[list[Cell]]):
    """Rows that know where an error may stand, since a search of a long table is slow."""

    doubtful: list[int]


def errors_in(cells: Cells) -> list[tuple[int, int, CellError]]:
    """Each with its row and column, from 0."""
    rows = cells.doubtful if isinstance(cells, _Spill) else range(len(cells))
    return [
        (row, column, cell)
        for row in rows
        if CellError in map(type, cells[row])
        for column, cell in enumerate(cells[row])
        if isinstance(cell, CellError)
    ]


def as_cell(value: Any) -> Cell:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool | CellError):
        return value
    if isinstance(value, int | float):
        if math.isfinite(value):
            return float(value) if abs(value) >= _SMALLEST else 0.0
        return NOT_AVAILABLE if math.isnan(value) else TOO_LARGE
    text = "" if value is None else str(value)
    if 2 * len(text) > _LONGEST and len(units := _units(text)) > 2 * _LONGEST:
        return units[: 2 * _LONGEST - 2].decode("utf-16-le", "ignore") + "…"
    return text


def lines(text: str) -> list[str]:
    """A text in as many cells as it takes. Joined, they are the text again."""
    width = _LONGEST if len(_units(text)) == 2 * len(text) else _LONGEST // 2
    return textwrap.wrap(text, width, drop_whitespace=False, break_on_hyphens=False)


def labelled(result: Result, columns: Collection[str] | None = None) -> Cells:
    """A row of headings, and the rows under it."""
    table = result.upright(readable=True) if isinstance(result, Statistics) else result
    names = table.columns if columns is None else columns
    rows, odd = _Spill([[as_cell(table.heading(n)) for n in names]]), np.zeros(len(table), bool)
    cells = [_cells(table[name], odd) for name in names]
    rows.doubtful = (np.flatnonzero(odd) + 1).tolist()
    for start in range(0, len(table), _ROWS_AT_ONCE):
        rows += np.array([each[start : start + _ROWS_AT_ONCE] for each in cells]).T.tolist()
    return rows


def rectangle(rows: Iterable[Sequence[Any]]) -> Cells:
    cells = [list(map(as_cell, row)) for row in rows]
    width = max(map(len, cells))
    return [row + [""] * (width - len(row)) for row in cells]


def with_account(cells: Cells, account: Account | None) -> Cells:
    """Add a last row that tells of any rows left out and any cells converted."""
    if not account or not (account.excluded or account.converted):
        return cells
    parts = [account.summary]
    if left_out := account.excluded[:_MOST_NAMED]:
        parts.append("; ".join(f"{each.cell}: {each.reason}" for each in left_out))
        parts[-1] += "; …" if len(account.excluded) > _MOST_NAMED else "."
    if converted := account.converted[:_MOST_NAMED]:
        parts.insert(1, f"Converted: {', '.join(each.cell for each in converted)}")
        parts[1] += ", …" if len(account.converted) > _MOST_NAMED else "."
        parts[2:] = [f"Left out: {each}" for each in parts[2:]]
    cells.append([as_cell(" ".join(parts)), *[""] * (len(cells[0]) - 1)])
    return cells


def _cells(column: NDArray[Any], marks: Mask) -> NDArray[Any]:
    """As `as_cell` makes them. Most numbers and texts can do without; the others are marked."""
    if column.dtype.kind not in "fiu":
        values = column.tolist()
        if set(map(type, values)) == {str} and 2 * max(map(len, set(values))) <= _LONGEST:
            return np.asarray(column, object)
        marks[:] = True
        return np.fromiter(map(as_cell, values), object)
    cells, sizes = np.asarray(column, float), np.abs(column)
    if (odd := ~(((sizes >= _SMALLEST) & (sizes < math.inf)) | (sizes == 0))).any():
        marks |= odd
        cells = cells.astype(object)
        cells[odd] = np.fromiter(map(as_cell, cells[odd]), object)
    return cells


def _units(text: str) -> bytes:
    return text.encode("utf-16-le", "surrogatepass")
