"""Some columns of a table: the subject of an analysis that needs no model."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, cast

import numpy as np

from sheetfit.core.account import Account, by_row
from sheetfit.core.arrays import Floats
from sheetfit.core.errors import SheetfitError, UsageError
from sheetfit.core.names import find_name, listing
from sheetfit.core.options import reading_rules
from sheetfit.core.table import Numbers, RawColumn, Table, as_table
from sheetfit.core.table.containers import equally_long, is_list, transposed, with_index
from sheetfit.core.table.meanings import Kind, glance
from sheetfit.core.table.places import spelt
from sheetfit.core.table.split import is_blank, is_plain_array, unwrapped

_SAMPLE = 200


@dataclass(frozen=True)
class Columns:
    """`names` is None for the whole table. `labels` is the ToolPak's tick box, if it was set."""

    table: Table
    names: tuple[str, ...] | None = None
    labels: bool | None = None
    width: int | None = None  # any columns past these are there only to show the rows of totals

    @staticmethod
    def of(data: Any, columns: Any = None, labels: bool | None = None, **rules: Any) -> "Columns":
        return as_columns(data, columns, rules, labels)


def as_columns(
    data: Any, columns: Any, rules: Mapping[str, Any], labels: Any = None, by_rows: bool = False
) -> Columns:
    """From what `as_table` takes, columns of unequal length, one column, or plain rows."""
    if isinstance(data, Columns):
        return data
    data, reading = with_index(data) if by_rows else data, reading_rules(rules)
    if columns is not None and (
        getattr(data, "ndim", 2) == 1 or (is_list(data) and len(data) and isinstance(data[0], Real))
    ):
        raise UsageError('Give all the columns as the first argument, as in {"A": a, "B": b}.')
    if hasattr(data, "iloc") and data.ndim == 1:
        data = data.to_frame("Column 1" if data.name is None else data.name)
    elif isinstance(data, Mapping):
        data = equally_long(data)
    elif is_list(data) and not (len(data) and isinstance(data[0], Mapping)):
        data = Table(_of_rows(data, None if by_rows else labels), reading)
    table = as_table(data, reading)
    if columns is None:
        return Columns(table, None, labels)
    wanted = [columns] if isinstance(columns, str | int | float) else columns
    texts = (each if isinstance(each, str) else spelt(each) for each in wanted)
    return Columns(table, tuple(find_name(text, table.names, "column") for text in texts), labels)


def _of_rows(rows: Any, has_header: bool | None) -> list[RawColumn]:
    if not len(rows):
        raise SheetfitError("There are no data; give at least one row.")
    columns = transposed(rows)
    first = [each[0] for each in columns]
    if not (is_header_row(first) if has_header is None else has_header):
        return [RawColumn(f"Column {i}", cells) for i, cells in enumerate(columns, 1)]
    return [
        RawColumn(f"Column {i}", cells[1:])
        if is_blank(header)
        else RawColumn(spelt(header), cells[1:], header=header)
        for i, (header, cells) in enumerate(zip(first, columns, strict=True), 1)
    ]


def holds_numbers(column: RawColumn) -> bool:
    """Are there at least as many numbers as words, dates and the like?"""
    cells = unwrapped(column.cells)
    if is_plain_array(cells) and len(cells) and math.isfinite(cells.item(0)):
        return True
    for step in dict.fromkeys((1 + len(cells) // _SAMPLE, 1)):
        meanings = glance(cells[::step])
        kinds = np.bincount(meanings.row_kinds, minlength=len(Kind))
        numbers = kinds[Kind.NUMBER] + kinds[Kind.TIME] + kinds[Kind.UNCALCULATED]
        if filled := kinds[Kind.WORD :].sum():
            return bool(2 * numbers >= filled) and not meanings.split.declared
    return False


def is_header_row(cells: Sequence[Any]) -> bool:
    """Are there words over the columns, and no numbers? The corner may hold anything."""
    kinds = glance(cells[1:] or cells).present
    return Kind.NUMBER not in kinds and not kinds.isdisjoint((Kind.WORD, Kind.LOADED))


def numeric_names(
    columns: Columns, besides: str | None = None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The columns named or else every numeric one, and a note on any that are passed over."""
    if columns.names:
        return tuple(name for name in dict.fromkeys(columns.names) if name != besides), ()
    numeric: list[str] = []
    others: list[str] = []
    for each in columns.table.columns[: columns.width]:
        if each.name != besides:
            (numeric if holds_numbers(each) else others).append(each.name)
    if not numeric:
        raise SheetfitError("No column holds numbers; check that the data are under their headers.")
    return tuple(numeric), (f"Left out, as not numeric: {listing(others)}.",) if others else ()


def complete_numbers(columns: Columns) -> tuple[tuple[str, ...], list[Floats], Account]:
    """The columns, over the rows in which all of them have a number. They may be no copies."""
    names, notes = numeric_names(columns)
    if clean := columns.table.clean_numbers(names):
        return names, clean, Account(len(clean[0]), notes=notes)
    records = columns.table.read(names, as_numbers=set(names))
    numbers = cast(list[Numbers], list(records.columns.values()))
    used, gaps = records.complete()
    excluded, notes = by_row(records.excluded, gaps), (*records.notes, *notes)
    account = Account(int(np.count_nonzero(used)), excluded, records.converted, notes)
    if not account.used:
        raise SheetfitError(
            f"No row has a number in all of {listing(names)}{account.example}; "
            "choose other columns."
        )
    return names, [each.values[used] for each in numbers], account
