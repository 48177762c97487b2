"""Tables from Python's own containers."""

import sys
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from sheetfit.core.errors import UsageError
from sheetfit.core.names import unlabelled_predictors
from sheetfit.core.table.columns import RawColumn, ReadingRules
from sheetfit.core.table.places import quoted, spelt
from sheetfit.core.table.table import Table


def as_table(data: Any, rules: ReadingRules = ReadingRules()) -> Table:  # noqa: B008
    """A Table as it is, or one made of a DataFrame, a dict of columns or a list of row dicts."""
    if isinstance(data, Table):
        return data
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        return Table(list(map(_column, data.columns.tolist(), _arrays(data))), rules)
    if isinstance(data, Sequence) and all(isinstance(row, Mapping) for row in data) and data:
        headers = dict.fromkeys(header for row in data for header in row)
        data = {header: [row.get(header) for row in data] for header in headers}
    if not isinstance(data, Mapping):
        raise UsageError(
            "The data must be a DataFrame, a dict of columns or a list of row dicts, "
            f"not this {type(data).__name__}."
        )
    return Table([_column(head, cells_of(head, each)) for head, each in data.items()], rules)


def _arrays(frame: Any) -> Iterable[Any]:
    """A DataFrame's columns. A Series for each takes longer to make than a small model to fit."""
    quick = getattr(frame, "_iter_column_arrays", None)
    return list(quick()) if quick else [cells for _, cells in frame.items()]


def _column(header: Any, cells: Any) -> RawColumn:
    if isinstance(header, str):
        return RawColumn(str(header), cells, None, str(header))
    if isinstance(header, tuple):  # the levels of a MultiIndex
        return _column(" ".join(map(spelt, header)).strip(), cells)
    is_number = isinstance(header, int | float | np.number) and not isinstance(header, bool)
    return RawColumn(spelt(header), cells, None, float(header) if is_number else spelt(header))


def cells_of(header: Any, cells: Any) -> Any:
    if isinstance(cells, list | tuple):
        return cells
    if (
        isinstance(cells, str | bytes | Mapping | Set)
        or not isinstance(cells, Iterable)
        or getattr(cells, "ndim", 1) != 1
    ):
        raise UsageError(
            f"The column {quoted(spelt(header))} must be a list or a one-dimensional array, "
            f"not this {type(cells).__name__}."
        )
    if isinstance(cells, np.ndarray) or type(cells).__module__.startswith("pandas"):
        return cells
    return list(cells)


def check_indexes(arguments: Mapping[str, Any]) -> None:
    """Rows are matched by position, which pandas users would not expect of unlike indexes."""
    indexed = [(name, each.index) for name, each in arguments.items() if hasattr(each, "iloc")]
    for (first, one), (second, other) in pairwise(indexed):
        if not one.equals(other):
            raise UsageError(
                f"{first} and {second} have different "
                "indexes; align them, or put them in one frame."
            )


def table_of(y: Any, x: Any, rules: ReadingRules) -> Table:
    """y and then the columns of x, under the ToolPak's names where they have none."""
    responses, predictors = _columns(y, "y"), _columns(x, "x")
    if len(responses) != 1:
        raise UsageError(f"y must be one column, not {len(responses)}; is it the first argument?")
    check_indexes({"y": y, "x": x})
    if predictors and len(predictors) == len(responses[0].cells) != len(predictors[0].cells):
        raise UsageError(
            f"x has {len(predictors):,} columns, one for each value of y; transpose it, so that "
            "each predictor is a column."
        )
    defaults = "Y", *unlabelled_predictors(len(predictors))
    columns = [
        column if column.name else replace(column, name=default, header=None)
        for column, default in zip([*responses, *predictors], defaults, strict=True)
    ]
    return Table(columns, rules)


def _columns(values: Any, argument: str) -> list[RawColumn]:
    """Columns under their own names, or under "" if they have none."""
    is_frame = hasattr(values, "iloc") and values.ndim == 2
    has_records = isinstance(values, list) and values and isinstance(values[0], Mapping)
    if is_frame or has_records or isinstance(values, Mapping):
        return list(as_table(values).columns)
    if hasattr(values, "iloc"):
        return list(as_table({"" if values.name is None else values.name: values}).columns)
    cells = np.asanyarray(values, None if hasattr(values, "dtype") else object)
    if cells.ndim not in (1, 2) or (cells.size and np.ndim(cells.flat[0])):
        raise UsageError(f"{argument} must be one column, or rows that all have the same length.")
    if isinstance(cells, np.matrix):
        cells = np.asarray(cells)
    return [RawColumn("", column) for column in (cells.T if cells.ndim == 2 else [cells])]
