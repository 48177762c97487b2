"""The user's cells as formulas read them: the model's inputs, row by row."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from sheetfit.core.cells import Area
from sheetfit.core.design import Category, CodedColumn, Design
from sheetfit.core.design.coding import Power
from sheetfit.core.design.encoding import inputs_of, variables_of
from sheetfit.core.design.time_order import time_order
from sheetfit.core.equation.expressions import (
    Inputs,
    column_expression,
    level_test,
    literal,
    number,
)
from sheetfit.core.formula.expressions import Call, Column, Expression
from sheetfit.core.table import Labels, Numbers, Table
from sheetfit.core.table.groups import undivided
from sheetfit.workbooks.addresses import fixed
from sheetfit.workbooks.reading import Grid


class TooEarlyError(Exception):
    """A lag reaches back past the first row."""


class Source:
    """A `record` counts the table's observations, and a `position` all of its rows."""

    def __init__(self, design: Design, table: Table, homes: Mapping[str, Grid]) -> None:
        self.design, encoding = design, design.encoding
        whole = undivided(table)
        self.by = [name for name in whole.names if name not in table.names]
        self.names = list(dict.fromkeys(filter(None, [*design.formula.columns, encoding.time])))
        numeric = set(self.names) - set(encoding.labelled)
        self.records = table.read(self.names, as_labels=encoding.labelled, as_numbers=numeric)
        self.used = np.searchsorted(self.records.positions, design.positions).tolist()
        order = time_order(table, self.records, encoding.time) if encoding.time else None
        self._order = np.arange(len(self.records.rows)) if order is None else order
        self._ranks = np.argsort(self._order)

        self._raw = {each.name: each.cells for each in whole.columns}
        self.grids = {each.name: each for each in homes.values()}
        placed = [
            (each.name, replace(each.area, sheet=homes[each.area.sheet or ""].name))
            for each in (*whole.margin, *whole.columns)
            if each.area and each.area.sheet in homes
        ]
        self.areas, self.all_columns = dict(placed), [area for _, area in placed]
        self.columns = [self.areas[name] for name in self.names]
        self.headed = [each.name for each in whole.columns if each.header is not None]

        self._read, self._group = dict(self.records.columns), list[Category]()
        self.own = np.arange(len(table))  # the positions that belong to the group, if any
        if self.by:
            self._find_group(whole)
        zeros = {n: each.day_zero for n, each in self._read.items() if isinstance(each, Numbers)}
        self.encoding = replace(
            encoding,
            numeric=zeros,
            labelled=(*encoding.labelled, *self.by),
            categories=(*encoding.categories, *self._group),
        )
        self._inputs = Inputs(self.encoding, {})
        self._needed = [*inputs_of(encoding.response), *encoding.inputs]

    def cell(self, name: str, position: int) -> str:
        return indexed(self.areas[name], position)

    def held(self, column: Area, position: int) -> object:
        """What the workbook of the report has there. The header's position is -1."""
        return self.grids[column.sheet or ""].cell(column.top + position, column.left)

    def holds_text(self, position: int) -> bool:
        """Every row of a CSV does, though its numbers do not count as converted."""
        return any(isinstance(self._raw[name][position], str) for name in self.names)

    def row(self, record: int) -> tuple[str, list[str]]:
        """A test that the row's cells are of the kinds fitted, and its y and x."""
        leaves: list[tuple[str, int]] = []
        inputs = self._at(record, [*self._needed, *map(Column, self.by)], leaves)
        tests = [self._is_filled(*each) for each in leaves if each[0] in self.encoding.numeric]
        for category in self.encoding.categories:
            levels = (level_test(category, code, inputs) for code in range(len(category.levels)))
            tests.append(f"0+{'+'.join(levels)}=1")
        columns = [_alone(self.encoding.response), *self.encoding.columns]
        test = f"AND({','.join(dict.fromkeys(tests))})"
        return test, [column_expression(each, inputs) for each in columns]

    def filled_in(self) -> Iterator[str]:
        """For each observation that was left out, a test that it no longer would be."""
        variables = [self.encoding.response, *variables_of(self.encoding.columns)]
        for record in np.setdiff1d(np.arange(len(self._order)), self.used).tolist():
            leaves: list[tuple[str, int]] = []
            try:
                inputs = self._at(record, self._needed, leaves)
            except TooEarlyError:
                continue
            total = "+".join(column_expression(_alone(each), inputs) for each in variables)
            tests = dict.fromkeys(self._is_filled(*each) for each in leaves)
            yield f"IFERROR(AND({','.join(tests)},ISNUMBER({total})),FALSE)"

    def regrouped(self) -> Iterator[str]:
        """A test that more or fewer rows are labelled as the group's first is."""
        first, exact = int(self.design.positions[0]), self.encoding.rules.exact_labels
        test = "EXACT({},{})" if exact else "(TRIM({})=TRIM({}))"

        def key(cell: object) -> object:
            if exact:
                return cell
            text = number(cell) if isinstance(cell, float) else str(cell)
            return [word for word in text.lower().split(" ") if word]

        if self.by:
            own = [key(self._raw[name][first]) for name in self.by]
            counts = Counter(zip(*(self._raw[name] for name in self.by), strict=True))
            alike = sum(count for cells, count in counts.items() if [*map(key, cells)] == own)
            tests = (test.format(fixed(self.areas[n]), self.cell(n, first)) for n in self.by)
            yield f"SUMPRODUCT(--ISNUMBER(1/({'*'.join(tests)})))<>{alike}"

    def reordered(self) -> Iterator[str]:
        """For each step in time that the lags go by, a test that it now runs backwards."""
        if name := self.encoding.time:
            times = (self._value(name, each) for each in self._order.tolist())
            for a, b in pairwise(times):
                yield f"IF(AND(ISNUMBER({a}),ISNUMBER({b})),{a}>{b},FALSE)"

    def _find_group(self, whole: Table) -> None:
        """Each dividing column is a category with one level."""
        records = whole.read(self.by, as_labels=self.by)
        first = np.searchsorted(records.positions, self.design.positions[0])
        for name, column in records.columns.items():
            assert isinstance(column, Labels)
            level = column.levels[column.codes[first]]
            members = records.positions[column.codes == column.codes[first]]
            self.own = np.intersect1d(self.own, members)
            self._group.append(Category(name, name, Column(name), (level,)))
            self._read[name] = replace(column, codes=np.zeros_like(self._order), levels=(level,))

    def _at(self, record: int, needed: list[Expression], leaves: list[tuple[str, int]]) -> Inputs:
        """The same inputs serve every row. `leaves` gains each column and record that is read."""
        self._inputs.cells = {each: self._text(each, record, leaves) for each in needed}
        return self._inputs

    def _text(self, expression: Expression, record: int, leaves: list[tuple[str, int]]) -> str:
        if isinstance(expression, Column):
            leaves.append((expression.name, record))
            return self._value(expression.name, record)
        if (parts := list(inputs_of(expression))) != [expression]:
            return column_expression(_alone(expression), self._at(record, parts, leaves))
        assert isinstance(expression, Call)
        if (rank := self._ranks[record] - expression.rows) < 0:
            raise TooEarlyError
        before = self._text(expression.argument, int(self._order[rank]), leaves)
        if expression.function == "lag":
            return before
        return f"({self._text(expression.argument, record, leaves)}-{before})"

    def _value(self, name: str, record: int) -> str:
        """Text keeps the meaning it was given while it stays the same, in any language of Excel."""
        column, position = self._read[name], int(self.records.positions[record])
        cell, raw = self.cell(name, position), self._raw[name][position]
        if isinstance(column, Labels):
            if (code := column.codes[record]) < 0 or column.levels[code] == raw:
                return cell
            meaning = literal(column.levels[code])
        elif np.isnan(column.values[record]):
            return cell
        elif isinstance(raw, bool):
            return f"IF(ISLOGICAL({cell}),1*{cell},{cell})"
        else:
            meaning = number(column.values[record])
        if not isinstance(raw, str):
            return cell
        return f"IF(AND(ISTEXT({cell}),EXACT({cell},{literal(raw)})),{meaning},{cell})"

    def _is_filled(self, name: str, record: int) -> str:
        column, value = self._read[name], self._value(name, record)
        if isinstance(column, Numbers):
            return f"ISNUMBER({value})"
        raw = self._raw[name][self.records.positions[record]]
        marks_a_gap = column.codes[record] < 0 and isinstance(raw, str)
        return f'TRIM({value})<>""' + (f",{value}<>{literal(raw)}" if marks_a_gap else "")


def with_header(column: Area) -> Area:
    """So that a row inserted above the first is within it too."""
    return replace(column, top=max(column.top - 1, 1))


def indexed(column: Area, position: int) -> str:
    """A cell by its place in the column: a plain reference would follow one that is dragged."""
    return f"INDEX({_span(column)},{min(column.top, 2) + position})"


@lru_cache
def _span(column: Area) -> str:
    return fixed(with_header(column))


def _alone(expression: Expression) -> CodedColumn:
    return CodedColumn("", (Power(expression, 1),))
