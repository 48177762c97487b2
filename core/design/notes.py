"""What a reader must know to interpret a model's coefficients."""

from collections.abc import Iterator, Sequence

import numpy as np

from sheetfit.core.design.categories import Category, Coding
from sheetfit.core.design.coding import Factors
from sheetfit.core.design.selection import Selection
from sheetfit.core.formula import Formula
from sheetfit.core.formula.expressions import (
    CALENDAR,
    SHIFTS,
    Arithmetic,
    Call,
    Column,
    Expression,
    Number,
    Polynomial,
    columns_in,
    label,
    parts,
)
from sheetfit.core.names import listing
from sheetfit.core.table import Numbers


def reference_notes(
    terms: Sequence[Factors], full: Sequence[set[str]], coding: Coding
) -> Iterator[str]:
    has_reference: dict[Category, bool] = {}
    for term, whole in zip(terms, full, strict=True):
        for factor in term:
            if isinstance(factor, Category):
                has_reference[factor] = has_reference.get(factor) or factor.label not in whole
    for category, has_one in has_reference.items():
        level = listing([category.reference(coding)])
        if not has_one:
            yield f"{category.label} has a column for every level, and so no reference level."
        elif coding == "treatment":
            yield f"The reference level of {category.label} is {level}."
        else:
            yield (
                f"{category.label} is sum-coded: each level is compared with the mean of the "
                f"levels, and the reference level {level} is coded -1."
            )


def formula_notes(formula: Formula, terms: Sequence[Factors], selection: Selection) -> list[str]:
    notes = [
        note
        for typed, fitted in selection.fitted.items()
        if not isinstance(typed, Column)
        for note in _function_notes(typed, fitted, selection)
    ]
    main = {term[0].label for term in terms if len(term) == 1}
    main.update(label(each.argument) for each in formula.factors if isinstance(each, Polynomial))
    absent = dict.fromkeys(each.label for term in terms for each in term if each.label not in main)
    if absent:
        effects = "effects of {} are" if len(absent) > 1 else "effect of {} is"
        notes.append(
            f"The main {effects.format(listing(absent))} missing, though part of an interaction; "
            "write * in place of : to include main effects."
        )
    return list(dict.fromkeys(notes))


def _function_notes(typed: Expression, fitted: Expression, selection: Selection) -> Iterator[str]:
    if isinstance(typed, Column):
        return
    inner = parts(fitted)
    match typed, fitted:
        case Call("log"), _:
            yield "log is the natural logarithm, Excel's LN; Excel's LOG is log10."
        case Call("center"), Arithmetic((argument, Number(mean))):
            yield f"{label(typed)} subtracts {mean:.10g}, the mean of the rows used."
            inner = (argument,)
        case Call("scale"), Arithmetic((Arithmetic((argument, Number(mean))), Number(spread))):
            yield (
                f"{label(typed)} subtracts {mean:.10g} and divides by {spread:.10g}, "
                "the mean and standard deviation of the rows used."
            )
            inner = (argument,)
        case Call(function), _ if function in SHIFTS:
            yield from _order_notes(selection)
        case Call(function), _ if function in CALENDAR:
            column = selection.values.records.columns[columns_in(typed)[0]]
            if isinstance(column, Numbers) and column.day_zero is None:
                yield f'The numbers in "{column.name}" are taken as dates, as Excel counts them.'
    for pair in zip(parts(typed), inner, strict=True):
        yield from _function_notes(*pair, selection)


def _order_notes(selection: Selection) -> Iterator[str]:
    if selection.time is None:
        yield "Lags and differences go by the order of the rows."
        return
    yield f'Lags and differences go by the order of "{selection.time}".'
    times = selection.values.numbers(Column(selection.time))
    if (times[1:] == times[:-1]).any() or np.isnan(times).any():
        yield f'Rows whose "{selection.time}" is repeated or missing keep their order on the sheet.'
