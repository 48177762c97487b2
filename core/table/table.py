"""A table of raw columns, each read when it is asked for."""

import math
from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from sheetfit.core.arrays import Floats, Integers
from sheetfit.core.errors import SheetfitError
from sheetfit.core.names import find_name
from sheetfit.core.results import ResultTable
from sheetfit.core.table.columns import (
    Labels,
    Mark,
    Numbers,
    RawColumn,
    Reading,
    ReadingRules,
    Records,
    Wanted,
)
from sheetfit.core.table.description import describe
from sheetfit.core.table.meanings import Kind
from sheetfit.core.table.observations import Observations, find_observations
from sheetfit.core.table.places import Places, quoted
from sheetfit.core.table.source import Source
from sheetfit.core.table.split import is_plain_array
from sheetfit.core.table.totals import find_suspects


class Table:
    """Named columns of equal length. A row's number is its sheet row in the first column.

    `hidden_rows` are sheet rows. `all_text` says that the cells come from a CSV, and
    `decimal_hint` is the decimal mark that the form of that file suggests. The `margin` has
    unnamed columns beside the table, which serve only to tell its rows of totals.
    """

    def __init__(
        self,
        columns: Sequence[RawColumn],
        rules: ReadingRules = ReadingRules(),  # noqa: B008
        *,
        margin: Sequence[RawColumn] = (),
        hidden_rows: Collection[int] = (),
        date1904: bool = False,
        all_text: bool = False,
        decimal_hint: Mark | None = None,
    ) -> None:
        self.columns, self.margin = tuple(columns), tuple(margin)
        self.names = tuple(column.name for column in columns)
        self.rules = rules
        self.source = Source(
            self.columns + self.margin, rules, hidden_rows, date1904, all_text, decimal_hint
        )
        self._numbers: dict[str, list[int]] = {}
        for number, name in enumerate(self.names):
            self._numbers.setdefault(name, []).append(number)

    def __len__(self) -> int:
        return self.source.size

    def under(self, rules: ReadingRules) -> "Table":
        """The same cells, to be read by other rules."""
        table = copy(self)
        table.rules, table.source = rules, replace(self.source, rules=rules)
        return table

    @property
    def rows(self) -> Integers:
        return np.arange(len(self)) + self.source.first_row

    def places(self, name: str) -> Places:
        return self.source.places(self.number_of(name), np.arange(len(self)))

    def read(
        self,
        names: Sequence[str],
        *,
        as_labels: Collection[str] = (),
        as_numbers: Collection[str] = (),
    ) -> Records:
        """These columns, each as numbers or labels, over the rows that are observations."""
        kinds: dict[int, Wanted] = {}
        for number in map(self.number_of, names):
            name = self.names[number]
            kinds[number] = Labels if name in as_labels else Numbers if name in as_numbers else None
        return self._read(kinds)

    def _read(self, kinds: Mapping[int, Wanted]) -> Records:
        found = find_observations(self.source, list(kinds))
        return found.records([found.read(number, kind) for number, kind in kinds.items()])

    def clean_numbers(self, names: Sequence[str]) -> list[Floats] | None:
        """Arrays of finite numbers, uncopied, if no cell needs reading and no row is in doubt."""
        source, columns = self.source, []
        if self.rules.missing or len(source.hidden_rows) or not source.size:
            return None
        for name in names:
            if not is_plain_array(cells := source.cells[self.number_of(name)]):
                return None
            columns.append(values := np.ascontiguousarray(cells, float))
            if not math.isfinite(np.vdot(values, values)):
                return None
        return None if find_suspects(source.cells, columns, np.arange(source.size)) else columns

    def read_every_row(self, name: str, wanted: Wanted, *, words: bool) -> Reading:
        """One column, with no search for totals. Without `words`, a word is a missing value."""
        number = self.number_of(name)
        meanings = self.source.interpret(self.source.split(number)._replace(declared=False))
        why_missing = meanings.why_missing
        if not words:
            kinds = meanings.kinds.copy()
            kinds[(kinds == Kind.WORD) | (kinds == Kind.LOADED)] = Kind.ERROR
            meanings = replace(meanings, kinds=kinds)
        every_row = Observations(self.source, np.arange(len(self)), {number: meanings})
        column, converted, _ = every_row.read(number, wanted)
        return Reading(replace(column, why_missing=why_missing), converted)

    def describe(self) -> ResultTable:
        """One row a column: where it is, what it holds, and what would stop it from being read."""
        return describe(self.source, len(self.columns))

    def number_of(self, name: str) -> int:
        name = name if name in self._numbers else find_name(name, self.names, "column")
        twins = self._numbers[name]
        if len(twins) == 1:
            return twins[0]
        where = " and ".join(
            str(replace(area, top=area.top - 1, bottom=area.top - 1))
            if (area := self.columns[i].area) and area.top > 1
            else f"column {i + 1}"
            for i in twins[:2]
        )
        raise SheetfitError(f"The header {quoted(name)} stands in both {where}; rename one.")
