"""What each column of a table holds, for a user who is yet to choose some."""

from typing import Any

from sheetfit.core.errors import SheetfitError
from sheetfit.core.results import ResultTable
from sheetfit.core.table.columns import Labels
from sheetfit.core.table.meanings import Kind
from sheetfit.core.table.observations import Observations, find_observations
from sheetfit.core.table.places import quoted
from sheetfit.core.table.source import Source

_HEADS = "column", "cells", "type", "used", "missing", "levels", "remark"
_MOST_LEVELS_SHOWN = 6
_MOST_ROWS_NAMED = 10


def describe(source: Source, width: int) -> ResultTable:
    found = find_observations(source, range(width))
    rows = [
        (raw.name, str(raw.area or ""), *_contents(found, number))
        for number, raw in enumerate(source.columns[:width])
    ]
    left_out = [f"Left out, {cell}: {why}." for _, cell, why in found.excluded[:_MOST_ROWS_NAMED]]
    if rest := len(found.excluded) - len(left_out):
        left_out.append(f"{rest} more rows are left out.")
    columns = {head: [row[i] for row in rows] for i, head in enumerate(_HEADS)}
    return ResultTable("Columns", columns, [*found.notes, *left_out])


def _contents(found: Observations, number: int) -> tuple[Any, ...]:
    size = len(found.positions)
    try:
        column, converted, notes = found.read(number, None)
    except SheetfitError as error:
        blank = int((found.meanings[number].row_kinds <= Kind.DECLARED_MISSING).sum())
        return "unclear", size - blank, blank, 0, str(error)
    missing = int(column.missing.sum())
    if isinstance(column, Labels):
        shown = column.levels[:_MOST_LEVELS_SHOWN]
        remark = ", ".join(map(quoted, shown)) + ", …" * (shown != column.levels)
        return "category", size - missing, missing, len(column.levels), " ".join([remark, *notes])
    kind = "empty" if missing == size else "number" if column.day_zero is None else "date"
    remark = f"{converted[0].cell}: {converted[0].reason}" if converted else ""
    return kind, size - missing, missing, 0, remark
