"""Columns before and after their cells are read, and the account of what was done to them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from sheetfit.core.account import Remark as Remark
from sheetfit.core.account import Remarks, by_row
from sheetfit.core.arrays import Floats, Integers, Mask
from sheetfit.core.cells import Area, Cell

Mark: TypeAlias = Literal["point", "comma"]
Order: TypeAlias = Literal["dmy", "mdy"]


@dataclass(frozen=True)
class ReadingRules:
    """The user's answers to what a sheet leaves open. None means: decide, or stop and ask."""

    decimal: Mark | None = None
    date_order: Order | None = None
    exact_labels: bool = False
    visible_only: bool = False
    missing: tuple[str, ...] = ()
    merge_labels: bool = False
    keep_totals: bool = False


@dataclass(frozen=True)
class RawColumn:
    """The cells under one header, as they stand. `area` is where they are, header not included."""

    name: str
    cells: Sequence[Cell] | Any  # or a NumPy array, or a pandas Series
    area: Area | None = None
    header: Cell = None  # as it stood: a number stays a number in a report


@dataclass(frozen=True)
class Numbers:
    """A numeric column, NaN where a value is missing. Dates are Excel's serial numbers."""

    name: str
    values: Floats
    cell: Callable[[int], str]  # the address of values[i]
    why_missing: Callable[[int], str]
    day_zero: int | None = None  # for dates: the serial number of 1970-01-01 in their date system

    @property
    def missing(self) -> Mask:
        return np.isnan(self.values)


@dataclass(frozen=True)
class Labels:
    """A category column: `codes` index the sorted `levels`, and are -1 where one is missing."""

    name: str
    codes: Integers
    levels: tuple[str, ...]
    cell: Callable[[int], str]
    why_missing: Callable[[int], str]

    @property
    def missing(self) -> Mask:
        return self.codes < 0


def only_blank(_: int) -> str:
    """Why a value is missing, in a column that has nothing but numbers and blanks."""
    return "blank"


def reasons(column: Numbers | Labels, rows: Integers) -> list[str]:
    if column.why_missing is only_blank:
        return ["blank"] * len(rows)
    return list(map(column.why_missing, rows.tolist()))


Wanted: TypeAlias = type[Numbers | Labels] | None  # None leaves it to the cells


class Reading(NamedTuple):
    """One column, read, with what was reinterpreted in it."""

    column: Numbers | Labels
    converted: Sequence[Remark] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Records:
    """Some columns of a table, read, over the rows that are observations (complete or not)."""

    columns: Mapping[str, Numbers | Labels]
    positions: Integers  # of each observation among all of the table's rows, from 0
    rows: Integers  # its sheet row, or its position from 1 where there is no sheet
    excluded: Sequence[Remark]  # rows that are no observations: totals, repeated headers
    converted: tuple[Remark, ...]  # text read as a number or date, spellings merged
    notes: tuple[str, ...]

    def gaps(self, name: str, lacking: Mask) -> Sequence[Remark]:
        """Why a column has no value in each of some rows."""
        column, indices = self.columns[name], lacking.nonzero()[0]
        # The reasons are taken now, so that a result does not keep the column's cells alive.
        rows, cell, why = self.rows[indices], column.cell, reasons(column, indices)
        return Remarks(
            len(rows), lambda: map(Remark, rows.tolist(), map(cell, indices.tolist()), why)
        )

    def complete(self) -> tuple[Mask, Sequence[Remark]]:
        """The rows that have a value in every column, and the first gap in each of the others."""
        complete, gaps = np.ones(len(self.rows), bool), []
        for name, column in self.columns.items():
            if np.count_nonzero(lacking := column.missing & complete):
                gaps.append(self.gaps(name, lacking))
                complete &= ~lacking
        return complete, by_row(*gaps)
