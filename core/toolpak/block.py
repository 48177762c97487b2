"""A rectangle of numbers with labels along its edges, and the groups that stand in it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, TypeAlias, cast

import numpy as np

from sheetfit.core.account import Account, by_row, count
from sheetfit.core.arrays import Floats, Integers, Mask
from sheetfit.core.columns import Columns, numeric_names
from sheetfit.core.errors import SheetfitError
from sheetfit.core.names import listing
from sheetfit.core.table import Labels, Numbers, Records, Remark, Table
from sheetfit.core.table.places import spelt
from sheetfit.core.table.split import is_blank, split
from sheetfit.core.toolpak.margins import label_column, passed_over

Label: TypeAlias = str | float
Groups: TypeAlias = tuple[list[Label], list[Floats], Account]

# Between these, no sum of squares overflows or vanishes.
_SMALLEST, _LARGEST = 1e-120, 1e120


class Tally(Account):
    """An account by values, as a gap in one group takes nothing from the groups beside it."""

    @property
    def left_out(self) -> int:
        return len(self.excluded)

    @property
    def summary(self) -> str:
        places = {0: "none", 1: "1 cell or row"}.get(self.left_out)
        places = places or f"{self.left_out:,} cells or rows"
        return f"{count(self.used, 'value')} used, {places} left out."


@dataclass(frozen=True)
class Block:
    columns: list[Numbers]
    headers: list[Label]
    row_names: Labels | None
    records: Records
    cells: Mapping[str, Any]  # of each column by name, as they stand
    account: Account

    def __len__(self) -> int:
        return len(self.records.rows)

    @cached_property
    def blanks(self) -> Mask:
        """Rows by columns."""
        blanks = [split(self.cells[each.name]).where(is_blank) for each in self.columns]
        return np.array(blanks).T[self.records.positions]

    def row_label(self, index: int) -> Label:
        names = self.row_names
        if names is None or (code := names.codes[index]) < 0:
            return f"Row {index + 1}"
        return _label(self.cells[names.name][self.records.positions[index]], names.levels[code])

    def row_labels(self) -> list[Label]:
        if self.row_names is None:
            return [f"Row {place}" for place in range(1, len(self) + 1)]
        return [self.row_label(index) for index in range(len(self))]

    def matrix(self) -> Floats:
        """Rows by columns, each column in one piece."""
        return np.array([each.values for each in self.columns]).T

    def gap(self, row: int, column: int) -> Remark:
        numbers = self.columns[column]
        return Remark(int(self.records.rows[row]), numbers.cell(row), numbers.why_missing(row))

    def tally(self, used: int, gaps: Sequence[Remark], notes: Sequence[str] = ()) -> Tally:
        _, excluded, converted, own_notes = self.account
        return Tally(used, by_row(excluded, gaps), converted, (*own_notes, *notes))


def read_block(
    columns: Columns, *, labelled: bool, comparable: bool, unnamed: str = "Column {}"
) -> Block:
    """`labelled` rows may have names. Columns that must be `comparable` include no totals."""
    table = columns.table
    if not (len(table) and table.names):
        raise SheetfitError("There are no data; check that they stand under their headers.")
    label = label_column(columns) if labelled else None
    names, notes = numeric_names(columns, besides=label)
    if not names:
        raise SheetfitError(f"{listing([label or ''])} labels the rows; add columns of numbers.")
    as_labels = [] if label is None else [label]
    records = table.read([*names, *as_labels], as_labels=as_labels, as_numbers=set(names))
    numbers = [cast(Numbers, records.columns[name]) for name in names]
    if comparable and not columns.names:
        dropped = passed_over(numbers)
        if len(dropped) < len(numbers):
            numbers = [each for each in numbers if each.name not in dropped]
            notes += tuple(dropped.values())
    for each in numbers:
        if not _SMALLEST < np.vdot(each.values, each.values) < _LARGEST:  # quick to clear most
            _check_size(each)
    cells = {name: table.source.cells[table.number_of(name)] for name in records.columns}
    row_names = None if label is None else cast(Labels, records.columns[label])
    headers = column_labels(table, [each.name for each in numbers], unnamed)
    excluded = _before_the_end(records.excluded, records.rows)
    account = Account(len(records.rows), excluded, records.converted, (*records.notes, *notes))
    return Block(numbers, headers, row_names, records, cells, account)


def column_labels(table: Table, names: Sequence[str], unnamed: str = "Column {}") -> list[Label]:
    """As the ToolPak has them: a number stays a number, and a column with no header is counted."""
    headers = {each.name: each.header for each in table.columns}
    return [
        unnamed.format(place) if is_blank(headers[name]) else _label(headers[name], name)
        for place, name in enumerate(names, 1)
    ]


def _label(cell: Any, name: str) -> Label:
    return name if isinstance(cell, (str, bool)) or not isinstance(cell, Real) else float(cell)


def _before_the_end(excluded: Sequence[Remark], rows: Integers) -> tuple[Remark, ...]:
    last = rows[-1] if len(rows) else 0
    return tuple(each for each in excluded if each.row < last or each.reason != "blank row")


def _check_size(column: Numbers) -> None:
    values = column.values
    size = max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
    if size and not _SMALLEST < size < _LARGEST:
        cell = column.cell(int(np.nanargmax(abs(values))))
        raise SheetfitError(
            f"{cell} is too {'large' if size > 1 else 'small'} to square; use other units, so "
            f"that the values lie between {_SMALLEST:g} and {_LARGEST:g}."
        )


def groups_in(block: Block, by_rows: bool) -> Groups:
    """Each column or each row, without its gaps. Blanks at the end of one are no gaps."""
    labels = block.row_labels() if by_rows else block.headers
    lines = block.matrix() if by_rows else [each.values for each in block.columns]
    kept, groups, empty = [], [], []
    gaps: list[Remark] = []
    for place, (label, values) in enumerate(zip(labels, lines, strict=True)):
        missing = np.isnan(values)
        if np.count_nonzero(missing):
            gaps += _gaps(block, place, missing, by_rows)
            values = values[~missing]
        if len(values):
            kept.append(label)
            groups.append(values)
        else:
            empty.append(spelt(label))
    if not groups:
        raise SheetfitError(f"There are no numbers in {listing(empty)}; choose other cells.")
    notes = [f"Left out, as empty: {listing(empty)}."] if empty else []
    return kept, groups, block.tally(sum(map(len, groups)), gaps, notes)


def _gaps(block: Block, place: int, missing: Mask, by_rows: bool) -> Iterator[Remark]:
    blank = block.blanks[place] if by_rows else block.blanks[:, place]
    ended = np.logical_and.accumulate(missing[::-1])[::-1]
    for index in np.flatnonzero(missing & ~(ended & blank)).tolist():
        yield block.gap(place, index) if by_rows else block.gap(index, place)
