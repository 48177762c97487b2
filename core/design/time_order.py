"""Which row comes before which, and by how many periods: for lags, and for errors in a series."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sheetfit.core.arrays import Floats, Integers
from sheetfit.core.errors import SheetfitError, option
from sheetfit.core.table import Numbers, RawColumn, Records, Table
from sheetfit.core.table.dates import LAST_DAY

_SAMPLE = 200  # cells, enough to see whether a column holds dates
_SLACK = 1e-4  # of a period; times of day are rounded, and so are twelfths of a year
_TIME_HEADER = re.compile(r"(year|yr|fy|quarter|month|week|day|date|period)s?", re.IGNORECASE)


def time_order(table: Table, records: Records, time: str | None) -> Integers | None:
    """The records from first to last in time, or None if they stand in that order."""
    if time is None:
        check_dates(table, records)
        return None
    column = records.columns[time]
    assert isinstance(column, Numbers)
    if _first_step_back(column) is None:
        return None
    if (unknown := np.isnan(column.values)).any():
        row = int(unknown.argmax())
        raise SheetfitError(
            f'The rows cannot be ordered by "{time}", since {column.cell(row)} has no time '
            f"({column.why_missing(row)}); fill it in or delete its row."
        )
    order, tied = _in_order(column, np.arange(len(column.values)))
    if tied:
        raise SheetfitError(
            f'The rows cannot be ordered by "{time}", since {tied} are the same; '
            "lags need one row for each time, or rows that are sorted already."
        )
    return order


def _in_order(column: Numbers, rows: Integers) -> tuple[Integers, str]:
    """Indices into `rows`, from first to last in time, and any two cells that hold one time."""
    order = np.argsort(column.values[rows], kind="stable")
    tied = np.diff(column.values[rows[order]]) == 0
    pair = rows[order[tied.argmax() :][:2]].tolist() if tied.any() else []
    return order, " and ".join(map(column.cell, pair))


def _first_step_back(column: Numbers) -> int | None:
    rows = np.flatnonzero(~np.isnan(column.values))
    back = column.values[rows[1:]] < column.values[rows[:-1]]
    return int(rows[back.argmax() + 1]) if back.any() else None


def check_dates(table: Table, records: Records, *, for_errors: bool = False) -> None:
    """Dates out of order stop the fit, unless other dates show that the rows are in order.

    Errors have the same neighbours backwards as forwards, so for them either way will do.
    """
    disordered = None
    for column in _time_columns(table, records):
        steps = _steps(column)
        if for_errors and (steps <= 0).all():
            steps = -steps
            column = replace(column, values=-column.values)
        if 2 * (steps.size + 1) > len(records.rows) and (steps > 0).all():
            return
        if disordered is None and (row := _first_step_back(column)) is not None:
            disordered = column, row, (steps <= 0).all()
    if disordered:
        column, row, backwards = disordered
        raise SheetfitError(
            f"{'AR(1) and Newey-West errors' if for_errors else 'Lags and differences'} "
            f'need the rows in time order, but "{column.name}" '
            f"{'runs backwards' if backwards else 'is out of order'} at {column.cell(row)}; "
            f"sort the rows, or name the column to order by with {option('time', column.name)}."
        )


def _time_columns(table: Table, records: Records) -> Iterator[Numbers]:
    """Columns of dates, and numbers under a header such as Year that only ever fall."""
    for raw in table.columns:
        by_header = _TIME_HEADER.fullmatch(raw.name.strip())
        start = next(_readings(replace(raw, cells=raw.cells[:_SAMPLE]), table, records), None)
        if start is None or (start.day_zero is None and not by_header):
            continue
        # Where day and month cannot be told apart, the dates get the benefit of the doubt.
        readings = _readings(raw, table, records)
        column = min(readings, key=lambda each: _first_step_back(each) is not None, default=None)
        if column and (column.day_zero is not None or (_steps(column) <= 0).all()):
            yield column


def _readings(raw: RawColumn, table: Table, records: Records) -> Iterator[Numbers]:
    """A column as numbers in each possible date order, blank outside the model's records."""
    chosen = table.rules.date_order
    for order in (chosen,) if chosen else (None, "dmy", "mdy"):
        try:
            alone = Table([raw], replace(table.rules, date_order=order)).read([raw.name])
        except SheetfitError:
            continue  # a column that the model does not use cannot stop it
        column = alone.columns[raw.name]
        if isinstance(column, Numbers):
            counts = np.isin(alone.positions, records.positions)
            yield replace(column, values=np.where(counts, column.values, np.nan))
        if order is None:
            return


def _steps(column: Numbers) -> Floats:
    return np.diff(column.values[~np.isnan(column.values)])


def periods(column: Numbers, rows: Integers) -> Floats:
    """From the first time; a month is one step whatever its length. Whole, if evenly spaced."""
    times = column.values[rows]
    order, tied = _in_order(column, rows)
    if tied:
        raise SheetfitError(
            f'"{column.name}" is the same in {tied}, but errors that follow one another need one '
            f"row for each time; for several series, use {option('cluster', 'COLUMN')}."
        )
    if len(times) < 2:
        return np.zeros(len(times))
    counts = _counted(times[order], column.day_zero)
    gaps = np.diff(counts)
    steps = gaps / gaps.min()
    even = (np.abs(steps - np.rint(steps)) < _SLACK * steps).all() and np.median(steps) < 100
    result = np.zeros(len(times))
    result[order[1:]] = np.cumsum(np.rint(steps) if even else gaps / np.median(gaps))
    return result


def _counted(times: Floats, day_zero: int | None) -> Floats:
    """Rising times as months or as working days, where that is what they are."""
    if (times % 1).any() or np.abs(times).max() > LAST_DAY:
        return times
    if day_zero is None:
        years, months = np.divmod(times, 100)  # as in 202401
        is_month = (years >= 1900) & (years <= 2200) & (months >= 1) & (months <= 12)
        return 12 * years + months if is_month.all() else times
    days, gaps = (times - day_zero).astype(np.int64).astype("datetime64[D]"), np.diff(times)
    calendar = days.astype("datetime64[M]").astype(float)
    if gaps.min() >= 25 and np.diff(calendar).all():
        return calendar
    if gaps.min() == 1 and np.is_busday(days).all():
        return np.asarray(np.busday_count(days[0], days), float)
    return times
