"""A table's raw cells with all that is known about them, and what each of them means."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np

from sheetfit.core.arrays import Integers
from sheetfit.core.errors import SheetfitError
from sheetfit.core.table.columns import Mark, RawColumn, ReadingRules
from sheetfit.core.table.date_order import settle_dates
from sheetfit.core.table.decimal_mark import proven_marks, settle_numerals
from sheetfit.core.table.meanings import Kind, Meanings, classify, glance
from sheetfit.core.table.places import Places, quoted
from sheetfit.core.table.split import Split, holds_only_numbers, pick, split, unwrapped

_SAMPLE = 200


@dataclass(eq=False)
class Source:
    columns: Sequence[RawColumn]
    rules: ReadingRules
    hidden_rows: Collection[int]
    date1904: bool
    all_text: bool
    decimal_hint: Mark | None

    def __post_init__(self) -> None:
        columns = self.columns
        self.cells = [unwrapped(column.cells) for column in columns]
        self.size = len(self.cells[0]) if columns else 0
        for column, cells in zip(columns, self.cells, strict=True):
            if len(cells) != self.size:
                raise SheetfitError(
                    f"The column {quoted(column.name)} has {len(cells)} rows but "
                    f"{quoted(columns[0].name)} has {self.size}; make them equally long."
                )
        self.first_area = columns[0].area if columns else None
        self.first_row = self.first_area.top if self.first_area else 1
        self._one_sheet = len({column.area.sheet for column in columns if column.area}) == 1

    def places(self, number: int, positions: Integers) -> Places:
        """Addresses name their sheet only if the table's columns stand on several."""
        column = self.columns[number]
        sheet = column.area.sheet if column.area and not self._one_sheet else None
        return Places(column.name, column.area, sheet, self.first_row, positions)

    def split(self, number: int) -> Split:
        return split(self.cells[number], self.date1904)

    def interpret(self, column: Split) -> Meanings:
        """Read a column's cells. This never raises: doubts are kept with the result."""
        meanings = classify(column, self.rules.missing, self.date1904)
        if meanings.bare_lines or len(meanings.numerals):
            with np.errstate(over="ignore"):
                settle_numerals(meanings, self.rules.decimal, self.decimal_hint, lambda: self._mark)
            meanings.bare_lines = ""  # as large as the file, and of no more use
        if len(meanings.dates):
            settle_dates(meanings, self.rules.date_order, self.date1904)
        return meanings

    def with_every_digit(self, number: int, positions: Integers, meanings: Meanings) -> Meanings:
        """The column read anew if it holds integers, such as long IDs, that floats run together."""
        numbers = meanings.split.numbers
        if numbers is None or not (abs(numbers) >= 2**53).any():
            return meanings
        cells = pick(self.cells[number], positions)
        return self.interpret(split([str(c) if isinstance(c, Integral) else c for c in cells]))

    def sample(self, number: int) -> Meanings:
        """The first cells of a column, to see what it is like without reading it all."""
        return glance(self.cells[number][:_SAMPLE])

    @cached_property
    def _mark(self) -> Mark | None:
        """The decimal mark, if the numeric columns that prove one agree."""
        marks: set[Mark] = set()
        for number, cells in enumerate(self.cells):
            if not holds_only_numbers(cells):
                sample = self.sample(number)
                if Kind.LOADED not in sample.present:  # such as sections 1.2 and 1.2.1
                    marks |= proven_marks(sample)
        return marks.pop() if len(marks) == 1 else None
