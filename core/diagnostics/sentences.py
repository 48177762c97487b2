"""A sentence on each coefficient, which says what goes with what and claims no cause."""

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import filterfalse, islice
from typing import TypeAlias

import numpy as np

from sheetfit.core.design import Category, CodedColumn, CodedTerm, Contrast
from sheetfit.core.design.encoding import inputs_of
from sheetfit.core.diagnostics import quantities
from sheetfit.core.diagnostics.quantities import LOG_BASES, Step, at_value, in_range, name
from sheetfit.core.diagnostics.wording import chance, figure, joined
from sheetfit.core.fit import Fit
from sheetfit.core.formula.expressions import Call, Expression, label
from sheetfit.core.results import ResultTable
from sheetfit.core.table.places import quoted

_Part: TypeAlias = Expression | Category
_MOST_CONDITIONS = 4


def interpretation(fit: Fit) -> ResultTable:
    reader, table = _Reader(fit), fit.coefficients
    design, first = fit.design, int(fit.solution.constant)
    estimates, chances = table["estimate"].tolist(), table["p"].tolist()
    sentences = [reader.prediction(estimates[0], [], [*reader.uses])] if first else []
    for term in design.terms:
        whole = _with_every_level(design.encoding.columns[term.columns])
        for j in range(term.columns.start, term.columns.stop):
            estimate, p = estimates[first + j], chances[first + j]
            if math.isnan(estimate):
                sentences.append(f"{design.names[j]} is redundant, so it has no coefficient.")
                continue
            text = reader.column(term, design.encoding.columns[j], whole, estimate)
            doubt = f" The data cannot tell this from zero ({chance(p)})."
            sentences.append(text + doubt * (p >= 1 - fit.confidence))
    notes = ["These say what goes together in the data, not what causes what."]
    if not fit.solution.kept.all():
        notes.append("A coefficient includes the part of any redundant term that moves with it.")
    columns = {"term": fit.terms, "sentence": sentences}
    return ResultTable("What the coefficients say", columns, notes, fit.account)


def _with_every_level(columns: Iterable[CodedColumn]) -> set[Category]:
    """A term's categories that have no reference level, and so pick rows but compare none."""
    levels = defaultdict(set)
    for column in columns:
        for contrast in column.contrasts:
            levels[contrast.category].add(_level(contrast))
    return {category for category, own in levels.items() if len(own) == len(category.levels)}


def _level(contrast: Contrast) -> str:
    return quoted(contrast.category.levels[int(contrast.weights.argmax())])


def _parts(column: CodedColumn) -> dict[_Part, int]:
    return dict(column.powers) | {each.category: 1 for each in column.contrasts}


class _Reader:
    def __init__(self, fit: Fit) -> None:
        self.fit, self.design = fit, fit.design
        self.coding = fit.design.encoding.coding
        y = fit.design.formula.response
        self.log_base = LOG_BASES.get(y.function) if isinstance(y, Call) else None
        self.y = name(y.argument if isinstance(y, Call) and self.log_base else y)
        # For each variable and category, the kinds of column that it is part of.
        self.uses: dict[_Part, list[dict[_Part, int]]] = defaultdict(list)
        for kind in dict.fromkeys(
            tuple(_parts(each).items()) for each in fit.design.encoding.columns
        ):
            for part, _ in kind:
                self.uses[part].append(dict(kind))
        self.multipliers: dict[_Part, float] = {
            each.powers[0].variable: each.multiplier
            for each in fit.design.encoding.columns
            if sum(_parts(each).values()) == 1 and each.powers
        }
        self.forms: dict[Expression, set[Expression]] = defaultdict(set)
        for variable in fit.design.sample.variables:
            for each in inputs_of(variable):
                self.forms[each].add(variable)

    def column(
        self, term: CodedTerm, column: CodedColumn, whole: set[Category], estimate: float
    ) -> str:
        if shape := self._shape(column, estimate):
            return shape
        parts = _parts(column)
        picked = [each for each in column.contrasts if each.category in whole]
        steps = [self._step(each.variable) for each in column.powers]
        steps += [self._contrast(each) for each in column.contrasts if each.category not in whole]
        if not steps:
            if not self.design.constant and term is self._first_category():
                return self.prediction(estimate, picked, [*filterfalse(parts.get, self.uses)])
            start, amount = self._conditions(picked, []), self._amount(estimate)
            return f"{start}, {self.y} is {amount} than the rest of the equation gives."
        # A column that is part of larger products is read with their other parts at zero.
        holders = [each for each in self.uses[next(iter(parts))] if each.keys() >= parts.keys()]
        at_zero = {part: 0 for each in holders for part in each if each[part] > parts.get(part, 0)}
        start = self._conditions(picked, [*at_zero])
        amount = self._amount(estimate * column.multiplier * math.prod(each.size for each in steps))
        if len(steps) == 1:
            rest = (each for each in self.uses if each not in parts and each not in at_zero)
            text = f"{start or 'On average'}, {self.y} is {amount} {steps[0].phrase}{_held(rest)}."
            if at_zero.keys() & parts.keys():
                text += " That is the slope at that one point of a curve."
            return text
        if len(steps) == 2:
            first = steps[0].phrase.replace(" than where it is ", " rather than ")
            gap = f"{'ratio' if self.log_base else 'difference'} in {self.y} {first}"
        else:
            *compared, last = (each for each in parts if each not in whole)
            gap = f"interaction of {joined(map(_name, compared))}"
            amount = _plain_amount(estimate * steps[-1].size * self.multipliers.get(last, 1))
        return f"{f'{start}, the' if start else 'The'} {gap} is {amount} {steps[-1].phrase}."

    def _first_category(self) -> CodedTerm:
        columns = self.design.encoding.columns
        return next(each for each in self.design.terms if columns[each.columns.start].contrasts)

    def _shape(self, column: CodedColumn, estimate: float) -> str | None:
        """For a column that cannot change while the others stand still."""
        if not column.powers and not column.contrasts:
            return f"{column.name} is the same in every row, and acts as a constant."
        for variable, exponent in column.powers:
            shared = self._shared(variable)
            is_square = not shared and _parts(column) == {variable: 2}
            if is_square and (bend := self._bend(variable, estimate * column.multiplier)):
                return bend
            if shared or exponent > 1:
                along = _name(shared[0] if shared else variable)
                return (
                    f"{column.name} helps to shape the curve of {self.y} against {along}, and "
                    "cannot be read alone; compare predictions instead."
                )
        return None

    def _shared(self, variable: Expression) -> list[Expression]:
        """Its inputs that the model also has in another form, as with x and log(x)."""
        return [each for each in inputs_of(variable) if len(self.forms[each]) > 1]

    def _bend(self, variable: Expression, square: float) -> str | None:
        uses = self.uses[variable]
        if any(len(each) > 1 or each[variable] > 2 for each in uses) or not square:
            return None
        slopes = self.fit.solution.coefficients[self.fit.solution.constant :]
        linear = sum(
            slope * column.multiplier
            for slope, column in zip(slopes, self.design.encoding.columns, strict=True)
            if column.powers == ((variable, 1),)
        )
        y, x = label(self.design.formula.response), _name(variable)
        text = f"The curve of {y} against {x} bends {'upward' if square > 0 else 'downward'}"
        if in_range(self.design, variable, turn := -linear / (2 * square)):
            where = at_value(self.design, variable, turn)
            return f"{text}, and is {'lowest' if square > 0 else 'highest'} where {where}."
        rises = (self.design.sample.variables[variable][0] > turn) == (square > 0)
        pace = "faster" if rises == (square > 0) else "more slowly"
        return f"{text}: within the data, it {'rises' if rises else 'falls'} ever {pace}."

    def _step(self, variable: Expression) -> Step:
        return quantities.step(self.design, variable, self.multipliers.get(variable, 1))

    def _contrast(self, contrast: Contrast) -> Step:
        category = contrast.category
        other = "the average over its levels"
        if self.coding == "treatment":
            other = f"where it is {quoted(category.reference(self.coding))}"
        return Step(f"where {_picking(contrast)} than {other}")

    def _conditions(self, picked: list[Contrast], at_zero: list[_Part]) -> str:
        """As in 'When Hours is 0 and Shift is "Day"'; empty if there is none."""
        categories = [each for each in at_zero if isinstance(each, Category)]
        variables = [each for each in at_zero if not isinstance(each, Category)]
        numbers = [at_value(self.design, each) for each in variables]
        levels = [f"{each.name} is {quoted(each.reference(self.coding))}" for each in categories]
        if len(numbers) > _MOST_CONDITIONS and len(at_zero) == len(self.uses):
            numbers = ["every numeric term is 0"]
        elif any(map(self._shared, variables)):
            numbers = [f"{label(each)} is 0" for each in variables]
        if len(levels) > _MOST_CONDITIONS and len(at_zero) == len(self.uses):
            levels = ["every category is at its reference level"]
        where = [*map(_picking, picked), *numbers, *levels * (self.coding == "treatment")]
        clauses = [f"when {joined(where, len(where))}"] if where else []
        if not all(in_range(self.design, each) for each in variables):
            clauses[0] += " (outside the data)"
        if categories and self.coding == "sum":
            clauses.append(
                f"averaged over the levels of {joined(each.name for each in categories)}"
            )
        text = ", ".join(clauses)
        return text[:1].upper() + text[1:]

    def prediction(self, estimate: float, picked: list[Contrast], at_zero: list[_Part]) -> str:
        start = self._conditions(picked, at_zero) or "Over all rows"
        if not self.log_base:
            return f"{start}, the model predicts {figure(estimate)} for {self.y}."
        with np.errstate(over="ignore"):
            value = figure(float(np.power(self.log_base, estimate)))
        return f"{start}, the model predicts a typical {self.y} of {value}."

    def _amount(self, change: float) -> str:
        if not self.log_base:
            return _plain_amount(change)
        with np.errstate(over="ignore"):
            return _plain_amount(100 * float(np.expm1(change * math.log(self.log_base))), "%")


def _plain_amount(change: float, unit: str = "") -> str:
    return f"{figure(abs(change))}{unit} {'lower' if change < 0 else 'higher'}"


def _name(part: _Part) -> str:
    return part.name if isinstance(part, Category) else name(quantities.unshifted(part))


def _held(parts: Iterable[_Part]) -> str:
    others = list(islice(parts, 3))
    names = joined(map(_name, others)) if 0 < len(others) < 3 else "the other predictors"
    return f", with {names} held constant" if others else ""


def _picking(contrast: Contrast) -> str:
    return f"{contrast.category.name} is {_level(contrast)}"
