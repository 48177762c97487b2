"""From a formula and a table to a design: the rows used, their matrix, and the account of both."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import get_args

import numpy as np

from sheetfit.core.arrays import Floats, Integers, Mask
from sheetfit.core.cells import Area
from sheetfit.core.design.categories import Category, Coding
from sheetfit.core.design.coding import (
    CodedColumn,
    CodedTerm,
    Factors,
    code_terms,
    fully_coded,
)
from sheetfit.core.design.encoding import Encoding, NewRows, has_shifts, inputs_of, variables_of
from sheetfit.core.design.factors import resolve_terms
from sheetfit.core.design.matrix import Sample, is_product, matrix, products
from sheetfit.core.design.notes import formula_notes, reference_notes
from sheetfit.core.design.selection import Selection, select
from sheetfit.core.design.structure import Roles, Structure, without_roles
from sheetfit.core.design.values import Values
from sheetfit.core.errors import SheetfitError, UsageError, option
from sheetfit.core.formula import Formula
from sheetfit.core.formula.expressions import Column, Expression, columns_in, label
from sheetfit.core.names import find_name
from sheetfit.core.solver.problem import Products
from sheetfit.core.table import Numbers, ReadingRules, Remark, Table
from sheetfit.core.table.columns import reasons

_LARGEST = 1e290  # above it, the solver's slices overflow
_CODINGS = get_args(Coding)


@dataclass(frozen=True, eq=False)
class Design:
    """`x` has no column for the constant. Rows are in the table's order."""

    formula: Formula
    y: Floats
    x: Floats
    terms: tuple[CodedTerm, ...]
    products: Products | None
    rows: Integers  # on the sheet
    positions: Integers  # among the table's physical rows
    y_area: Area | None  # where those rows of y's column stand, if on a sheet
    excluded: Sequence[Remark]
    converted: tuple[Remark, ...]
    encoding: Encoding
    blank_y: NewRows | None  # the table's rows that lack only y, if it has any
    sample: Sample = field(repr=False)  # the variables and levels that x is made from
    structure: Structure = field(repr=False)
    _factors: Sequence[Factors] = field(repr=False)
    _full: Sequence[set[str]] = field(repr=False)  # by term: the categories with every level
    _notes: tuple[str, ...] = field(repr=False)

    @property
    def response(self) -> str:
        return label(self.formula.response)

    @property
    def constant(self) -> bool:
        return self.formula.constant

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.encoding.columns)

    @property
    def notes(self) -> tuple[str, ...]:
        references = reference_notes(self._factors, self._full, self.encoding.coding)
        return (*references, *self._notes)

    @cached_property
    def has_plain_terms(self) -> bool:
        """Whether each term is a column as it stands."""
        terms = self.formula.terms
        return all(len(each.factors) == 1 and isinstance(each.factors[0], Column) for each in terms)

    def on_rows(self, keep: Mask) -> "Design":
        """Some of the rows used, with the same levels, centres and scales."""
        sample = Sample(
            int(np.count_nonzero(keep)),
            {key: each[keep] for key, each in self.sample.variables.items()},
            {key: each[keep] for key, each in self.sample.codes.items()},
        )
        return replace(
            self,
            y=self.y[keep],
            x=self.x[keep],
            products=products(self.encoding.columns, sample),
            rows=self.rows[keep],
            positions=self.positions[keep],
            sample=sample,
            structure=self.structure.on_rows(keep),
        )

    def recoded(self, coding: Coding) -> "Design":
        """The same rows with their categories coded another way."""
        _check_coding(coding)
        if coding == self.encoding.coding or not self.encoding.categories:
            return replace(self, encoding=replace(self.encoding, coding=coding))
        columns, _ = code_terms(self._factors, self._full, coding, len(self.y))
        return replace(
            self,
            x=_checked_matrix(columns, self.sample, self.rows),
            products=products(columns, self.sample),
            encoding=replace(self.encoding, columns=columns, coding=coding),
            blank_y=self.blank_y and replace(self.blank_y, columns=columns),
        )


def build_design(
    formula: Formula,
    table: Table,
    *,
    coding: Coding = "treatment",
    reference: Mapping[str, object] | None = None,
    time: str | None = None,
    keep: Mask | None = None,
    roles: Roles = Roles(),  # noqa: B008
) -> Design:
    """`reference` maps categories to levels; `keep` is a mask over the table's physical rows."""
    _check_coding(coding)
    time = None if time is None else find_name(time, table.names, "column")
    formula, skipped = without_roles(formula, roles)
    selection = select(formula, roles.beside(table) if roles.arrays else table, time, keep, roles)
    factors, codes = resolve_terms(formula, selection, reference or {}, table.names)
    records, size = selection.values.records, selection.size
    full = fully_coded(factors, formula.constant)
    columns, terms = code_terms(factors, full, coding, size)
    variables = {each: selection.numbers(each) for each in variables_of(columns)}
    rows = records.rows[selection.rows]
    x = _checked_matrix(columns, Sample(size, variables, codes), rows)
    sample = Sample(size, _detached(variables, columns, x), codes)
    response = selection.fitted[formula.response]
    y = selection.numbers(response).copy()
    y.setflags(write=False)
    for expression, values in (response, y), *variables.items():
        _check_size(expression, values, selection)
    encoding = _encoding(response, columns, sample, selection, coding, table.rules)
    if roles.weights:
        encoding = replace(encoding, weighting=selection.fitted[roles.weights])
    y_column = columns_in(response)[:1]
    return Design(
        formula=formula,
        y=y,
        x=x,
        terms=terms,
        products=products(columns, sample),
        rows=rows,
        positions=records.positions[selection.rows],
        y_area=next((each.area for each in table.columns if each.name in y_column), None),
        excluded=selection.excluded,
        converted=records.converted,
        encoding=encoding,
        blank_y=_blank_y(encoding, selection.values) if selection.excluded else None,
        _factors=factors,
        _full=full,
        sample=sample,
        structure=selection.structure,
        _notes=(*skipped, *formula_notes(formula, factors, selection), *records.notes),
    )


def _blank_y(encoding: Encoding, values: Values) -> NewRows | None:
    ready = np.ones(len(values), bool)
    for expression in encoding.needed:
        ready &= ~values.missing(expression)
    blank = np.zeros(len(values), bool)
    for column in map(values.records.columns.__getitem__, columns_in(encoding.response)):
        rows = np.flatnonzero(ready & column.missing)
        blank[rows] |= np.array(reasons(column, rows), object) == "blank"
    return encoding.gather(values, np.flatnonzero(blank)) if blank.any() else None


def _check_size(expression: Expression, values: Floats, selection: Selection) -> None:
    """Such as 9.99E+307, which stands in for a value in some sheets."""
    if np.vdot(values, values) == np.inf and abs(values[at := np.abs(values).argmax()]) > _LARGEST:
        row = np.arange(len(selection.values))[selection.rows][at]
        cell = selection.values.remark(expression, int(row), "too large").cell
        value, mend = f"{values[at]:.15G}", "use other units"
        if isinstance(expression, Column):
            mend += f" or, if it stands for no value, give {option('missing', value)}"
        raise SheetfitError(
            f"{label(expression)} is {value} at {cell}, above the limit of {_LARGEST:G}; {mend}."
        )


def _check_coding(coding: str) -> None:
    if coding not in _CODINGS:
        choices = " or ".join(option("coding", each) for each in _CODINGS)
        raise UsageError(f'There is no coding "{coding}"; use {choices}.')


def _checked_matrix(columns: Sequence[CodedColumn], sample: Sample, rows: Integers) -> Floats:
    x = matrix(columns, sample)
    for index, column in enumerate(columns):
        if is_product(column) and not (finite := np.isfinite(x[:, index])).all():
            raise SheetfitError(
                f"{column.name} is too large to compute in row {rows[finite.argmin()]}; "
                "use smaller units, or scale()."
            )
    x.setflags(write=False)
    return x


def _detached(
    variables: Mapping[Expression, Floats], columns: Sequence[CodedColumn], x: Floats
) -> dict[Expression, Floats]:
    """The variables in memory that the caller cannot change: x's own, where x has them."""
    in_x = {
        column.powers[0].variable: x[:, index]
        for index, column in enumerate(columns)
        if not column.contrasts and not is_product(column)
    }
    return {key: in_x[key] if key in in_x else each.copy() for key, each in variables.items()}


def _encoding(
    response: Expression,
    columns: tuple[CodedColumn, ...],
    sample: Sample,
    selection: Selection,
    coding: Coding,
    rules: ReadingRules,
) -> Encoding:
    categories: tuple[Category, ...] = tuple(sample.codes)
    fitted = {}
    for variable in sample.variables:
        for each in inputs_of(variable):
            values = sample.variables.get(each)
            if values is None:
                values = selection.numbers(each)
                values = np.array([values.min(), values.max()])
            fitted[each] = values
    needed = [*sample.variables, *(category.expression for category in categories)]
    names = [name for expression in needed for name in columns_in(expression)]
    time = selection.time if selection.time is not None and has_shifts(needed) else None
    if time is not None:
        names.append(time)
    read = {name: selection.values.records.columns[name] for name in names}
    numeric = {name: each.day_zero for name, each in read.items() if isinstance(each, Numbers)}
    labelled = tuple(name for name in read if name not in numeric)
    return Encoding(response, columns, categories, coding, fitted, numeric, labelled, rules, time)
