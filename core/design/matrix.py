"""Multiplying variables and contrasts into the design matrix."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from sheetfit.core.arrays import Floats, Integers
from sheetfit.core.design.categories import Category
from sheetfit.core.design.coding import CodedColumn, Contrast
from sheetfit.core.double_double import multiply
from sheetfit.core.formula.expressions import Expression
from sheetfit.core.solver.problem import Products

_BLOCK = 8192  # rows, so that the many temporaries of double-double arithmetic stay in the cache


class Sample(NamedTuple):
    """What the columns are made from, over some rows."""

    size: int
    variables: Mapping[Expression, Floats]
    codes: Mapping[Category, Integers]


@np.errstate(all="ignore")
def matrix(columns: Sequence[CodedColumn], sample: Sample) -> Floats:
    """Column-major, with infinity or NaN where a product is too large."""
    x = np.empty((len(columns), sample.size))
    for column, out in zip(columns, x, strict=True):
        contrasts, others = column.contrasts, _operands(column, sample)
        if others:
            out[:] = others.pop(0)
        else:
            (category, weights), contrasts = contrasts[0], contrasts[1:]
            weights.take(sample.codes[category], out=out, mode="wrap")  # "raise" makes a copy
        if others := others + _weights(contrasts, sample):
            for other in others:
                out *= other
            out += 0.0  # a negative number times an indicator would show as -0
    return x.T


def is_product(column: CodedColumn) -> bool:
    return column.degree > 1 or column.multiplier != 1


def multiplies_variables(columns: Sequence[CodedColumn]) -> bool:
    return any(column.degree > 1 for column in columns)


def products(columns: Sequence[CodedColumn], sample: Sample) -> Products | None:
    if not multiplies_variables(columns):
        return None
    place = {variable: index for index, variable in enumerate(sample.variables)}
    powers = np.zeros((len(place), len(columns)), dtype=np.intp)
    for index, column in enumerate(columns):
        for variable, exponent in column.powers:
            powers[place[variable], index] = exponent
    # Dummies that the user made are as exact as a category's own.
    powers[[bool(((each == 0) | (each == 1)).all()) for each in sample.variables.values()]] = 0
    return Products(powers, partial(remainders, columns, sample))


def remainders(columns: Sequence[CodedColumn], sample: Sample) -> Floats:
    """What rounding took from each entry of the matrix."""
    lost = np.zeros((sample.size, len(columns)), order="F")
    with np.errstate(all="ignore"):
        for column, out in zip(columns, lost.T, strict=True):
            if not is_product(column):
                continue
            first, *others = _operands(column, sample)
            for start in range(0, sample.size, _BLOCK):
                rows = slice(start, start + _BLOCK)
                high, low = first[rows], out[rows]
                for other in others:
                    high, low = multiply(high, low, other[rows], 0.0)
                out[rows] = low
            for weights in _weights(column.contrasts, sample):  # 0, 1 or -1, which round nothing
                out *= weights
    return lost


def _operands(column: CodedColumn, sample: Sample) -> list[Floats]:
    operands = [] if column.multiplier == 1 else [np.broadcast_to(column.multiplier, sample.size)]
    for variable, exponent in column.powers:
        operands += [sample.variables[variable]] * exponent
    return operands


def _weights(contrasts: Sequence[Contrast], sample: Sample) -> list[Floats]:
    return [weights.take(sample.codes[category]) for category, weights in contrasts]
