"""How a fitted model turns cells into columns, kept so that new rows are coded alike."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sheetfit.core.arrays import Floats, Integers, Mask
from sheetfit.core.design.categories import Category, Coding
from sheetfit.core.design.coding import CodedColumn, check_size
from sheetfit.core.design.every_row import read_every_row
from sheetfit.core.design.matrix import Sample, matrix, multiplies_variables, remainders
from sheetfit.core.design.time_order import time_order
from sheetfit.core.design.values import Values, unlagged
from sheetfit.core.formula.expressions import (
    SHIFTS,
    Call,
    Column,
    Expression,
    Factor,
    columns_in,
    parts,
    walk,
)
from sheetfit.core.names import name_key
from sheetfit.core.solver import Solution
from sheetfit.core.table import ReadingRules, Remark, Table
from sheetfit.core.table.places import quoted


@dataclass(frozen=True, eq=False)
class NewRows:
    """Rows to predict. They share no memory with the table that they came from."""

    columns: tuple[CodedColumn, ...]
    sample: Sample
    rows: Integers  # on the sheet
    inputs: Mapping[Expression, NDArray[Any]]  # numbers or NaN; labels or None
    faults: Mapping[int, str]  # by index: why a row cannot be coded
    converted: tuple[Remark, ...] = ()
    weights: Floats | None = None  # if the fit has weights, and these rows have their columns

    @cached_property
    def complete(self) -> Mask:
        complete = np.ones(self.sample.size, dtype=bool)
        complete[list(self.faults)] = False
        return complete

    @cached_property
    def x(self) -> Floats:
        """NaN in a row that has a fault."""
        x = matrix(self.columns, self.sample)
        x[list(self.faults)] = np.nan
        return x

    @property
    def remainders(self) -> Floats | None:
        return remainders(self.columns, self.sample) if multiplies_variables(self.columns) else None

    def columns_for(self, solution: Solution) -> tuple[Floats, Floats | None]:
        return self.x, self.remainders if solution.elimination.exact else None


@dataclass(frozen=True, eq=False)
class Encoding:
    """In these expressions, center() and scale() are spelled out with the fitted figures."""

    response: Expression
    columns: tuple[CodedColumn, ...]
    categories: tuple[Category, ...]
    coding: Coding
    fitted: Mapping[Expression, Floats]  # each numeric input's values, or only their extremes
    numeric: Mapping[str, int | None]  # the headers read as numbers, each with its day_zero
    labelled: tuple[str, ...]  # the headers read as labels
    rules: ReadingRules
    time: str | None
    weighting: Expression | None = None  # the weights, which new rows may have or lack

    @cached_property
    def ranges(self) -> dict[Expression, tuple[float, float]]:
        """Of each numeric column, lag or difference."""
        return {key: (float(each.min()), float(each.max())) for key, each in self.fitted.items()}

    @cached_property
    def needed(self) -> list[Expression]:
        """What a row must have a value of, in the order of the columns."""
        needed = []
        for column in self.columns:
            needed += [power.variable for power in column.powers]
            needed += [contrast.category.expression for contrast in column.contrasts]
        return list(dict.fromkeys(needed))

    @cached_property
    def inputs(self) -> list[Expression]:
        """The columns, lags and differences that a prediction is a function of."""
        return list(dict.fromkeys(each for need in self.needed for each in inputs_of(need)))

    @property
    def weight_headers(self) -> list[str]:
        return columns_in(self.weighting) if self.weighting else []

    def holds_labels(self, expression: Expression) -> bool:
        column = unlagged(expression)
        return isinstance(column, Column) and column.name in self.labelled

    def day_zero(self, expression: Expression) -> int | None:
        """For an input that holds dates, the serial number of 1970-01-01."""
        column = unlagged(expression)
        return self.numeric.get(column.name) if isinstance(column, Column) else None

    def apply(self, table: Table) -> NewRows:
        """Code every row of a table as the fitted ones were. The table needs no y."""
        check_size(len(table), len(self.columns))
        levels = {
            name: {
                level
                for category in self.categories
                if unlagged(category.expression) == Column(name)
                for level in category.levels
            }
            for name in self.labelled
        }
        numeric, wanted = self.numeric, set(map(name_key, self.weight_headers))
        if wanted and wanted.issubset(map(name_key, table.names)):
            numeric = {**dict.fromkeys(self.weight_headers), **numeric}
        records = read_every_row(table, self.rules, numeric, levels)
        order = time_order(table, records, self.time) if has_shifts(self.needed) else None
        return self.gather(Values(records, order), slice(None), records.converted)

    def no_rows(self) -> NewRows:
        none, no_codes = np.empty(0), np.empty(0, np.intp)
        variables = dict.fromkeys(variables_of(self.columns), none)
        sample = Sample(0, variables, dict.fromkeys(self.categories, no_codes))
        return NewRows(self.columns, sample, no_codes, dict.fromkeys(self.inputs, none), {})

    def gather(
        self, values: Values, chosen: Integers | slice, converted: tuple[Remark, ...] = ()
    ) -> NewRows:
        """Some rows of a table that has been read."""
        records = np.arange(len(values))[chosen]
        faults: dict[int, str] = {}

        def blame(row: int, expression: Expression, reason: str | None = None) -> None:
            if row not in faults:
                _, cell, reason = values.remark(expression, int(records[row]), reason)
                faults[row] = f"{cell}: {reason}"

        for expression in self.needed:
            for row in np.flatnonzero(values.missing(expression)[chosen]).tolist():
                blame(row, expression)
        codes = {}
        for category in self.categories:
            coded = values.coded(category.expression)
            typed = coded.codes[chosen]
            known = codes[category] = category.recode(coded._replace(codes=typed))
            for row in np.flatnonzero((known < 0) & (typed >= 0)).tolist():
                reason = f"{quoted(coded.levels[typed[row]])} is not among the fitted levels"
                blame(row, category.expression, reason)

        def shown(expression: Expression) -> NDArray[Any]:
            if not self.holds_labels(expression):
                return values.numbers(expression)[chosen]
            codes, levels = values.coded(expression)
            return np.array([*levels, None], object)[codes[chosen]]

        variables = {each: values.numbers(each)[chosen] for each in variables_of(self.columns)}
        sample = Sample(len(records), variables, codes)
        inputs = {each: shown(each) for each in self.inputs}
        weights = None
        if self.weighting and values.records.columns.keys() >= set(self.weight_headers):
            weights = values.numbers(self.weighting)[chosen].copy()
        rows = values.records.rows[chosen]
        return NewRows(self.columns, sample, rows, inputs, faults, converted, weights)


def variables_of(columns: Iterable[CodedColumn]) -> list[Expression]:
    return list(dict.fromkeys(power.variable for column in columns for power in column.powers))


def has_shifts(factors: Iterable[Factor]) -> bool:
    nodes = (node for factor in factors for node in walk(factor))
    return any(isinstance(node, Call) and node.function in SHIFTS for node in nodes)


def inputs_of(expression: Expression) -> Iterator[Expression]:
    """The columns, lags and differences that an expression is a function of."""
    if isinstance(expression, Column) or (
        isinstance(expression, Call) and expression.function in SHIFTS
    ):
        yield expression
    else:
        for part in parts(expression):
            yield from inputs_of(part)
