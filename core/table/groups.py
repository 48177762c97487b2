"""A table divided into groups of rows, each of which keeps its addresses on the sheet."""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from sheetfit.core.account import Account, by_row
from sheetfit.core.arrays import Integers
from sheetfit.core.errors import SheetfitError
from sheetfit.core.names import listing
from sheetfit.core.table.columns import Labels, Numbers, Reading, Records, Remark, Wanted
from sheetfit.core.table.observations import Observations, find_observations
from sheetfit.core.table.table import Table

MOST_GROUPS = 1_000
_MOST_GROUPS_A_ROW = 0.8
_ROW = re.compile(r"\d+")


class Group(NamedTuple):
    levels: tuple[str, ...]
    table: Table  # without the columns that divide it; only the group's rows are ever read
    cells: Iterator[tuple[int, str]]  # each of its rows, with the cell that names the group


def divide(table: Table, by: Sequence[str]) -> tuple[list[Group], Account]:
    """The groups in the order of their levels, and the account of the rows that are in none."""
    records = table.read(by, as_labels=by)
    columns = [each for each in records.columns.values() if isinstance(each, Labels)]
    named, lacking = records.complete()
    gaps = [each._replace(reason=f"in no group: {each.reason}") for each in lacking]
    indices = np.flatnonzero(named)
    codes = np.column_stack([each.codes[indices] for each in columns])
    keys, inverse, sizes = np.unique(codes, axis=0, return_inverse=True, return_counts=True)
    _check_count(by, len(keys), len(indices))
    members = np.split(indices[np.argsort(inverse.ravel(), kind="stable")], sizes.cumsum()[:-1])
    whole = _Whole(table)
    groups = [
        Group(
            tuple(column.levels[code] for column, code in zip(columns, key, strict=True)),
            _Rows(whole, records.positions[own], by),
            zip(records.rows[own].tolist(), map(columns[0].cell, own), strict=True),
        )
        for key, own in zip(keys.tolist(), members, strict=True)
    ]
    excluded = by_row(records.excluded, gaps)
    return groups, Account(len(indices), excluded, records.converted, records.notes)


def undivided(table: Table) -> Table:
    """The table that a group was taken from, or the table itself if it is no group."""
    return table.whole.table if isinstance(table, _Rows) else table


def _check_count(by: Sequence[str], groups: int, rows: int) -> None:
    if not groups:
        raise SheetfitError(f"No row has a value for {listing(by)}; group by another column.")
    if groups > max(_MOST_GROUPS_A_ROW * rows, 1):
        raise SheetfitError(
            f"Grouping by {listing(by)} makes {groups:,} groups of {rows:,} rows, as an ID or a "
            "measurement would; group by a column whose values repeat."
        )
    if groups > MOST_GROUPS:
        raise SheetfitError(
            f"Grouping by {listing(by)} makes {groups:,} groups, and the limit is "
            f"{MOST_GROUPS:,}; use wider groups, or divide the file."
        )


class _Whole:
    """The table, read once for all groups: only all rows show its totals and its decimal mark."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.observations = cache(self._observations)
        self.column: Callable[..., Reading | None] = cache(self._column)

    def _observations(self, numbers: tuple[int, ...]) -> tuple[Observations, dict[int, Remark]]:
        found = find_observations(self.table.source, numbers)
        return found, {each.row: each for each in found.excluded}

    def _column(self, numbers: tuple[int, ...], number: int, wanted: Wanted) -> Reading | None:
        try:
            return self.observations(numbers)[0].read(number, wanted)
        except SheetfitError:
            return None


class _Rows(Table):
    def __init__(self, whole: _Whole, positions: Integers, without: Collection[str]) -> None:
        table, was = whole.table, whole.table.source
        super().__init__(
            [each for each in table.columns if each.name not in without],
            table.rules,
            hidden_rows=was.hidden_rows,
            date1904=was.date1904,
            all_text=was.all_text,
            decimal_hint=was.decimal_hint,
        )
        self.whole, self._positions = whole, positions

    def clean_numbers(self, names: Sequence[str]) -> None:
        """The arrays hold the other groups' rows too."""

    def _read(self, kinds: Mapping[int, Wanted]) -> Records:
        kinds = {self.whole.table.number_of(self.names[own]): kind for own, kind in kinds.items()}
        found, left_out = self.whole.observations(numbers := tuple(kinds))
        source = found.source
        own = np.searchsorted(found.positions, self._positions)
        own = own[own < len(found.positions)]
        own = own[found.positions[own] == self._positions[: len(own)]]
        every_row = (self._positions + source.first_row).tolist()
        excluded = tuple(left_out[row] for row in every_row if row in left_out)
        group = Observations(source, found.positions[own], {}, excluded, found.notes)

        def read(number: int, kind: Wanted) -> Reading:
            if reading := self.whole.column(numbers, number, kind):
                converted = _touching(reading.converted, group.positions + source.first_row)
                return Reading(_taken(reading.column, own), converted, reading.notes)
            # A cell that cannot be read stops only its own group.
            group.meanings[number] = source.interpret(found.meanings[number].split.take(own))
            return group.read(number, kind)

        return group.records(list(map(read, kinds, kinds.values())))


def _taken(column: Numbers | Labels, own: Integers) -> Numbers | Labels:
    places: dict[str, Any] = {
        "cell": lambda index: column.cell(int(own[index])),
        "why_missing": lambda index: column.why_missing(int(own[index])),
    }
    if isinstance(column, Numbers):
        return replace(column, values=column.values[own], **places)
    return replace(column, codes=column.codes[own], **places)


def _touching(remarks: Sequence[Remark], rows: Integers) -> list[Remark]:
    """Those of a column's remarks, each on a run of cells, that take in one of these rows."""
    if not remarks:
        return []
    latest = {row: bisect_right(remarks, row, key=lambda each: each.row) for row in rows.tolist()}
    touched = (after for row, after in latest.items() if after and row <= _end(remarks[after - 1]))
    return [remarks[after - 1] for after in dict.fromkeys(touched)]


def _end(remark: Remark) -> int:
    first, *last = (int(each) for each in _ROW.findall(remark.cell.rpartition("!")[2])[-2:])
    return remark.row + (last[0] - first if last else 0)
