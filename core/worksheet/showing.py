"""Results as the cells that a function spills."""

import math
import sys
import textwrap
from collections.abc import Collection, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sheetfit.core.account import Account
from sheetfit.core.cells import Cell, CellError
from sheetfit.core.results import Result, Statistics

Cells: TypeAlias = list[list[Cell]]

NOT_AVAILABLE, TOO_LARGE = CellError("#N/A"), CellError("#NUM!")
_LONGEST = 255  # UTF-16 units; a longer text can spoil the whole array on its way to Excel
_MOST_NAMED = 10
_ROWS_AT_ONCE = 1024  # so that they stay in the processor's cache
_SMALLEST = sys.float_info.min  # Excel has no smaller number but 0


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
    rows, cells = [[as_cell(table.heading(n)) for n in names]], [_cells(table[n]) for n in names]
    for start in range(0, len(table), _ROWS_AT_ONCE):
        rows += np.array([each[start : start + _ROWS_AT_ONCE] for each in cells]).T.tolist()
    return rows


def rectangle(rows: Iterable[Sequence[Any]]) -> Cells:
    cells = [list(map(as_cell, row)) for row in rows]
    width = max(map(len, cells))
    return [row + [""] * (width - len(row)) for row in cells]


def with_account(cells: Cells, account: Account | None) -> Cells:
    """A last row tells of any rows left out and any cells converted."""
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
    return [*cells, [as_cell(" ".join(parts)), *[""] * (len(cells[0]) - 1)]]


def _cells(column: NDArray[Any]) -> NDArray[Any]:
    """As `as_cell` makes them, which most numbers and texts can do without."""
    if column.dtype.kind not in "fiu":
        values = column.tolist()
        plain = set(map(type, values)) == {str} and 2 * max(map(len, set(values))) <= _LONGEST
        return np.asarray(column, object) if plain else np.fromiter(map(as_cell, values), object)
    cells, sizes = np.asarray(column, float), np.abs(column)
    if (odd := ~(((sizes >= _SMALLEST) & (sizes < math.inf)) | (sizes == 0))).any():
        cells = cells.astype(object)
        cells[odd] = np.fromiter(map(as_cell, cells[odd]), object)
    return cells


def _units(text: str) -> bytes:
    return text.encode("utf-16-le", "surrogatepass")
