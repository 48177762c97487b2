"""The few rows of a table that may be summaries: by their label, or by adding up."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from sheetfit.core.arrays import Floats, Integers
from sheetfit.core.table.split import Split, holds_only_numbers, pick, split
from sheetfit.core.table.totals.evidence import ROUNDOFF, last_place
from sheetfit.core.table.totals.words import statistics_named

# Groups are seldom longer, so a column with subtotals has one within this many rows of an end.
_LONGEST_GROUP = 500
_TALLEST_UNLABELLED = 3
_CHAINED_COLUMNS = 10  # enough to find the rows; the trial asks the other columns


class Label(NamedTuple):
    text: str
    statistic: str
    column: int
    repeats: int  # how many rows carry this label
    categorical: bool  # it may be one of the few values that make up its column
    group_size: int  # how many rows just above share one value in its column


class Suspects(NamedTuple):
    """Rows of one kind, such as all those labelled "Subtotal"."""

    rows: Sequence[int]
    look: int  # -1 if they would sum up the rows above them, 1 if those below
    at_an_end: bool = False
    nameless: bool = False  # a last row with a blank for its name, which may hold ratios too


def find_suspects(columns: Sequence[Any], numeric: list[Floats], rows: Integers) -> bool:
    """Might any row be a summary?"""
    return bool(labelled(columns, {}, rows)) or suspects_unlabelled(columns, numeric, rows)


def suspects_unlabelled(columns: Sequence[Any], numeric: list[Floats], rows: Integers) -> bool:
    return _ends_nameless(columns, rows) or bool(adding_up(numeric))


def _ends_nameless(columns: Sequence[Any], rows: Integers) -> bool:
    """Does a column of texts stop one row short of the end?"""

    def has_text(cells: Any, row: int) -> bool:
        return isinstance(cell := cells[rows.item(row)], str) and bool(cell.strip())

    texts = (cells for cells in columns if len(rows) >= 4 and not holds_only_numbers(cells))
    return any(has_text(cells, -2) and not has_text(cells, -1) for cells in texts)


def labelled(columns: Sequence[Any], known: dict[int, Split], rows: Integers) -> dict[int, Label]:
    """By index into `rows`. `known` holds the columns that were split at those rows already."""
    labels: dict[int, Label] = {}
    for number, cells in enumerate(columns):
        if holds_only_numbers(cells):
            continue
        column = known.get(number)
        few = column is not None and len(column.others) <= 2 * _LONGEST_GROUP
        if not statistics_named(column.others if column and few else _near_the_ends(cells, rows)):
            continue
        for row, label in _in_column(column or split(pick(cells, rows)), number):
            if row not in labels or label.repeats < labels[row].repeats:
                labels[row] = label
    return labels


def _near_the_ends(cells: Any, rows: Integers) -> Sequence[Any]:
    if len(rows) > 2 * _LONGEST_GROUP:
        rows = np.concatenate((rows[:_LONGEST_GROUP], rows[-_LONGEST_GROUP:]))
    return split(cells if len(rows) == len(cells) else pick(cells, rows)).others


def _in_column(column: Split, number: int) -> Iterator[tuple[int, Label]]:
    codes, named = column.codes, statistics_named(column.others)
    assert codes is not None
    rows = np.flatnonzero(column.holds(list(named)))
    _, label_of, repeats = np.unique(codes[rows], return_inverse=True, return_counts=True)
    # Four alike in a row are a category, such as the rating "Average".
    alike = (rows[3:] - rows[:-3] == 3) & (label_of[3:] == label_of[:-3])
    doubtful = ~np.isin(label_of, label_of[3:][alike]) | (rows == 0) | (rows == len(codes) - 1)
    changes = np.append(0, np.flatnonzero(np.diff(codes)) + 1)
    sizes = rows - changes[np.maximum(changes.searchsorted(rows) - 1, 0)]
    categories = column.numbers is None and len(column.others) < len(codes) - 1
    for row, count, size in zip(
        *(each[doubtful].tolist() for each in (rows, repeats[label_of], sizes)), strict=True
    ):
        code = codes.item(row)
        categorical = count > 1 or (categories and named[code] != "sum")
        yield row, Label(str(column.others[code]), named[code], number, count, categorical, size)


@np.errstate(all="ignore")
def adding_up(columns: list[Floats]) -> list[Suspects]:
    """The rows that add up in all these columns. The first column clears most tables alone."""
    if not columns or len(first := columns[0]) < 4:
        return []
    count, total = len(first), float(np.add.reduce(first))
    if math.isnan(total):
        count, first = count - int(np.isnan(first).sum()), np.nan_to_num(first)
        total = float(first.sum())
    found = [*_at_an_end(columns, -1, total, count), *_at_an_end(columns, 1, total, count)]
    # If a table has subtotals, its largest number is one of them.
    high, low = int(first.argmax()), int(first.argmin())
    largest = high if first.item(high) >= -first.item(low) else low
    if runs_beside(largest, columns):
        for look in -1, 1:
            chain = _chain(columns[:_CHAINED_COLUMNS], look)
            found += [Suspects(rows, look) for rows in (chain, [largest]) if rows]
    return found


def runs_beside(row: int, columns: list[Floats]) -> list[int]:
    """The rows just past the runs that start next to a row and add up to it in every column.

    A run with subtotals in it adds up to twice the row, or with two levels to three times.
    """
    if not columns or len(first := columns[0]) < 3:
        return []
    reach = _LONGEST_GROUP
    if abs(first.item(row)) > 100 * (abs(first.item(row - 1)) + abs(first.item(row - 2))) > 0:
        reach = len(first)  # the sum of still more rows stands out by its size
    start, ends = max(row - reach, 0), None
    for column in columns:
        if abs(value := column.item(row)) > 0:
            sums = np.zeros(len(window := column[start : row + reach]) + 1)
            if math.isnan(np.add.accumulate(window, out=sums[1:]).item(-1)):
                np.nancumsum(window, out=sums[1:])
            times = (sums - sums.item(row - start)) / value  # 0 and 1 are the row's own two edges
            if ends is None:
                ends = (abs(times - (wanted := np.rint(times))) < ROUNDOFF).nonzero()[0]
                if len(ends) <= 2:
                    return []
                ends = ends[abs(abs(wanted[ends] - 0.5) - 2.5) < 2]  # -3 to -1, and 2 to 4
            if not len(ends := ends[abs(times[ends] - wanted[ends]) < ROUNDOFF]):
                return []
    return [] if ends is None else list((start + ends - (start + ends <= row)).tolist())


def _chain(columns: list[Floats], look: int) -> list[int]:
    """Subtotals from one end of the table on, each the sum of the rows since the one before."""
    rows, start, found, shapes = range(len(columns[0]))[::-look], 0, list[int](), set[float]()
    while start < len(rows):
        if len(found) == 20 and len(shapes) < 5:
            return []  # a pattern, such as a dummy's 0, 1, 1, which may go on for a million rows
        block = np.array([each[::-look][start : start + _LONGEST_GROUP] for each in columns])
        misses = abs(np.nancumsum(block, axis=1) - 2 * block) > ROUNDOFF * abs(block)
        sizes = np.nansum(abs(block), axis=0) * ~misses.any(axis=0)
        sizes[: 1 if found else 2] = 0
        if sizes.any():  # the largest, as within a group 2 and 2 may be followed by 4
            start += int(sizes.argmax()) + 1
            found.append(rows[start - 1])
            shapes.add(round(np.nansum(abs(block[:, 0])) / sizes.max(), 4))
        elif found and all(not abs(each[rows[start]]) < abs(each[found[-1]]) for each in columns):
            start += 1  # perhaps a total of subtotals
        else:  # nothing bears out the last link
            return found[:-1]
    return found


def _at_an_end(columns: list[Floats], look: int, total: float, count: int) -> Iterator[Suspects]:
    """The last or first few rows, from one that looks like the sum or the mean of all the rest.

    `total` and `count` are those of the first column.
    """
    rows = range(len(columns[0]))[::look]
    for depth, row in enumerate(rows[: min(_TALLEST_UNLABELLED, len(rows) - 3)], 1):
        if not (blank := math.isnan(value := columns[0].item(row))):
            total, count = total - value, count - 1
        if blank or _sums_up(value, total, count):
            rest = (each[::look][depth - 1 :] for each in columns if not math.isnan(each.item(row)))
            if all(_sums_up(v.item(0), np.nansum(v[1:]), np.isfinite(v).sum() - 1) for v in rest):
                yield Suspects(rows[:depth], look, True)


def _sums_up(value: float, total: float, count: int) -> bool:
    if abs(value - total) <= abs(value) / 50:
        return True
    if not count or (value.is_integer() and abs(value) < 100):  # too coarse to tell from chance
        return False
    off = abs(value - total / count)
    coarsest = 0.1 if value % 1 else 1  # spares most rows the look at their digits
    return (off <= coarsest or abs(value) >= 1e11) and off <= last_place(value)
