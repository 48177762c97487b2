"""Data that are not yet a table: plain rows, columns of unequal length, rows with an index."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from sheetfit.core.cells import MAX_COLUMNS
from sheetfit.core.errors import SheetfitError, UsageError
from sheetfit.core.table.frames import cells_of
from sheetfit.core.table.split import is_plain_array, unwrapped


def with_index(data: Any) -> Any:
    """A DataFrame whose rows go by its index, with that as its first column."""
    if not (hasattr(data, "iloc") and data.ndim == 2):
        return data
    index = data.index
    if index.dtype.kind in "iu" and index.name is None:  # positions, or what a filter left of them
        return data
    labelled = data.copy(deep=False)
    labelled.insert(0, "", index.get_level_values(0), allow_duplicates=True)
    return labelled


def is_list(cells: Any) -> bool:
    if isinstance(cells, np.ndarray):
        return cells.ndim > 0
    return isinstance(cells, Sequence) and not isinstance(cells, str | bytes)


def equally_long(data: Mapping[Any, Any]) -> dict[Any, Any]:
    raw = {header: cells_of(header, cells) for header, cells in data.items()}
    longest = max(map(len, raw.values()), default=0)
    return {header: _padded(cells, longest) for header, cells in raw.items()}


def _padded(cells: Any, size: int) -> Any:
    if not (lacking := size - len(cells)):
        return cells
    if is_plain_array(cells := unwrapped(cells)):
        return np.pad(cells.astype(float), (0, lacking), constant_values=np.nan)
    return [*cells, *[None] * lacking]


def transposed(rows: Any) -> Sequence[Any]:
    if isinstance(rows, np.matrix):
        rows = np.asarray(rows)
    if not is_list(rows[0]):
        return [rows]
    is_array = isinstance(rows, np.ndarray) and rows.ndim == 2
    if not is_array and not all(map(is_list, rows)):
        raise UsageError("Some rows are lists and some are not; make each row a list.")
    if (rows.shape[1] if is_array else max(map(len, rows))) > MAX_COLUMNS:
        raise SheetfitError(
            f"There are more than {MAX_COLUMNS:,} columns; give long groups as a dict of columns."
        )
    return list(rows.T if is_array else zip_longest(*rows))
