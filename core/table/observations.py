"""Which of a table's rows are observations, and its columns as numbers or labels over those."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sheetfit.core.account import by_row
from sheetfit.core.arrays import Integers, Mask
from sheetfit.core.cells import Cell
from sheetfit.core.errors import SheetfitError, option
from sheetfit.core.names import name_key
from sheetfit.core.table.as_labels import as_labels
from sheetfit.core.table.as_numbers import as_numbers, is_numeric
from sheetfit.core.table.columns import (
    Labels,
    Numbers,
    RawColumn,
    Reading,
    Records,
    Remark,
    Wanted,
    only_blank,
)
from sheetfit.core.table.meanings import Kind, Meanings
from sheetfit.core.table.numerals import read_number
from sheetfit.core.table.places import spelt
from sheetfit.core.table.source import Source
from sheetfit.core.table.split import Split, is_blank, pick, split
from sheetfit.core.table.totals import find_totals


class Observations(NamedTuple):
    source: Source
    positions: Integers
    meanings: dict[int, Meanings]  # of the columns used, by their number, at those positions
    excluded: Sequence[Remark] = ()
    notes: Sequence[str] = ()

    def read(self, number: int, wanted: Wanted) -> Reading:
        source, meanings = self.source, self.meanings[number]
        places = source.places(number, self.positions)
        if meanings.split.plain and not (wanted is Labels or meanings.split.dated):
            return Reading(Numbers(places.name, meanings.row_values, places.cell, only_blank))
        if Kind.UNCALCULATED in meanings.present:
            raise SheetfitError(
                f"{places.subject(meanings.first(Kind.UNCALCULATED))} holds a formula that was "
                "saved without its value; open the workbook in Excel or LibreOffice and save it."
            )
        if wanted is Labels:
            meanings = source.with_every_digit(number, self.positions, meanings)
        if wanted is Labels or (wanted is None and not is_numeric(meanings)):
            return as_labels(meanings, places, source)
        if meanings.split.declared:  # labels that no row has must not count
            undeclared = meanings.split._replace(declared=False)
            meanings = source.interpret(undeclared.take(np.arange(len(self.positions))))
        return as_numbers(meanings, places, source, required=wanted is Numbers)

    def records(self, readings: Sequence[Reading]) -> Records:
        columns = {each.column.name: each.column for each in readings}
        converted = tuple(by_row(*[each.converted for each in readings]))
        notes = (*self.notes, *[note for each in readings for note in each.notes])
        rows = self.positions + self.source.first_row
        return Records(columns, self.positions, rows, self.excluded, converted, notes)


def find_observations(source: Source, numbers: Sequence[int]) -> Observations:
    """Every row but the blank ones, repeated headers, totals and, if so asked, hidden ones."""
    used = {number: source.interpret(source.split(number)) for number in numbers}
    first, positions = numbers[0] if numbers else 0, np.arange(source.size)
    excluded: list[Remark] = []

    blank, headers = _blank_rows(source, used), _repeated_headers(source, used)
    if blank or headers:
        positions = np.delete(positions, blank + headers)
        if source.first_area:  # a range may reach far below its data; a DataFrame does not
            last = max([positions.max(initial=-1), *headers])
            blank = [row for row in blank if row < last]
        excluded += _remarks(source, first, blank, "blank row")
        excluded += _remarks(source, first, headers, "repeated header")

    hidden, notes = _hidden(source, numbers), list[str]()
    if not source.rules.keep_totals:
        totals, notes = find_totals(source, used, positions, hidden)
        if totals:
            excluded += totals
            places = [each.row - source.first_row for each in totals]
            positions = np.setdiff1d(positions, places, assume_unique=True)

    if hidden is not None and (count := int(hidden[positions].sum())):
        rows = "1 hidden row is" if count == 1 else f"{count:,} hidden rows are"
        if source.rules.visible_only:
            excluded += _remarks(source, first, positions[hidden[positions]].tolist(), "hidden row")
            positions = positions[~hidden[positions]]
            notes.append(f"{rows} left out.")
        else:
            notes.append(
                f"{rows} included, as in Excel; {option('visible_only')} leaves such rows out."
            )

    if len(positions) < source.size:
        used = {n: source.interpret(each.split.take(positions)) for n, each in used.items()}
    return Observations(source, positions, used, by_row(excluded), notes)


def _remarks(source: Source, number: int, positions: list[int], reason: str) -> list[Remark]:
    places = source.places(number, np.array(positions))
    return [Remark(places.row(i), places.cell(i), reason) for i in range(len(positions))]


def _hidden(source: Source, numbers: Sequence[int]) -> Mask | None:
    """The rows in which a used cell is hidden, or None if no row of the sheet is."""
    if not len(source.hidden_rows):
        return None
    sheet = source.first_area and source.first_area.sheet
    areas = [source.columns[number].area for number in numbers]
    tops = {area.top for area in areas if area and area.sheet == sheet} or {source.first_row}
    rows = np.fromiter(source.hidden_rows, np.intp)
    return np.isin(np.arange(source.size), np.concatenate([rows - top for top in tops]))


def _blank_rows(source: Source, used: dict[int, Meanings]) -> list[int]:
    """The rows with nothing in any column."""
    if not used or any(Kind.BLANK not in each.present for each in used.values()):
        return []
    rows = np.flatnonzero(next(iter(used.values())).row_kinds == Kind.BLANK)
    for number, cells in enumerate(source.cells):
        if len(rows):
            here = used[number].split.take(rows) if number in used else split(pick(cells, rows))
            rows = rows[here.where(is_blank)]
    return list(rows.tolist())


def _repeated_headers(source: Source, used: dict[int, Meanings]) -> list[int]:
    """The rows where two or more columns hold their own header, and no other holds a number."""
    candidates: set[int] = set()
    for number, meanings in used.items():
        if meanings.split.plain:
            continue
        # NumPy is slow to compare with an IntEnum.
        texts = (meanings.kinds <= int(Kind.LOADED)).nonzero()[0].tolist()
        others, key = meanings.split.others, _key(source.columns[number])
        if found := [i for i in texts if type(text := others[i]) is str and name_key(text) == key]:
            candidates.update(np.flatnonzero(meanings.split.holds(found)).tolist())
    if not candidates:
        return []
    rows = np.array(sorted(candidates))
    matches = np.zeros(len(rows), int)
    for column, each in zip(source.columns, source.cells, strict=True):
        if len(rows):
            here = split(pick(each, rows))
            same = _holds(here, _key(column))
            possible = same | here.where(_is_no_number)
            rows, matches = rows[possible], (matches + same)[possible]
    return list(rows[matches >= 2].tolist())


def _key(column: RawColumn) -> str:
    return name_key(column.name if column.header is None else spelt(column.header))


def _holds(column: Split, key: str) -> Mask:
    same = column.where(lambda cell: cell is not None and name_key(spelt(cell)) == key)
    if column.numbers is not None and (number := read_number(key)) is not None:
        same |= column.numbers == number
    return same


def _is_no_number(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, str) and read_number(cell) is None)
