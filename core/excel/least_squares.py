"""LINEST, LOGEST, TREND and GROWTH."""

from typing import Any, Literal

import numpy as np

from sheetfit.core.arrays import Floats
from sheetfit.core.errors import ExcelError, UsageError, option
from sheetfit.core.excel.arguments import read, result
from sheetfit.core.excel.known import read_cells, read_known

Order = Literal["excel", "natural"]


def linest(
    y: Any, x: Any = None, const: Any = True, stats: Any = False, order: Order = "excel"
) -> Floats:
    """Excel's LINEST: the least-squares fit of y = b0 + b1·x1 + … + bk·xk, as an array.

    y      a list, a column or a row of numbers
    x      one variable shaped like y, or a table of several; by default 1, 2, 3 …
    const  False forces b0 to 0
    stats  True adds rows 2 to 5 below
    order  "natural" turns rows 1 and 2 round, to b0, b1 … bk

        bk              …  b1  b0
        their standard errors
        R²              standard error of y
        F               residual degrees of freedom
        SS regression   SS residual

    A cell is NaN where Excel shows an error. A redundant column has 0 in rows 1 and 2. Raises
    ExcelError: #REF! if the shapes do not go together, #VALUE! for any cell that is no number.

    >>> linest([3, 5, 7], [1, 2, 3])
    array([[2., 1.]])
    """
    return _estimates(y, x, const, stats, order, logarithm=False)


def logest(
    y: Any, x: Any = None, const: Any = True, stats: Any = False, order: Order = "excel"
) -> Floats:
    """Excel's LOGEST: the fit of y = b · m1^x1 · … · mk^xk, as the array mk … m1, b.

    It is linest of ln y with the first row exponentiated, so the other rows are on the scale of
    ln y. const=False forces b to 1. Raises ExcelError #NUM! if any y is 0 or less.

    >>> logest([6, 12, 24])
    array([[2., 3.]])
    """
    return _estimates(y, x, const, stats, order, logarithm=True)


def trend(y: Any, x: Any = None, new_x: Any = None, const: Any = True) -> Any:
    """Excel's TREND: the values of linest's fit at new_x, or at x if there is no new_x.

    With one variable the result has the shape of new_x. With several, new_x is laid out like x,
    or is one flat observation. Flat input gives a flat array, and a single number a float.

    >>> trend([3, 5, 7], [1, 2, 3], [4, 5])
    array([ 9., 11.])
    """
    return _predictions(y, x, new_x, const, logarithm=False)


def growth(y: Any, x: Any = None, new_x: Any = None, const: Any = True) -> Any:
    """Excel's GROWTH: the values of logest's curve at new_x, or at x. Shapes are as in trend.

    >>> growth([6, 12, 24], new_x=[4, 5])
    array([48., 96.])
    """
    return _predictions(y, x, new_x, const, logarithm=True)


def _estimates(y: Any, x: Any, const: Any, stats: Any, order: Order, *, logarithm: bool) -> Floats:
    if order not in ("excel", "natural"):
        choices = f"{option('order', 'excel')} or {option('order', 'natural')}"
        raise UsageError(f"There is no order {order!r}; use {choices}.")
    constant, with_stats = _switch("const", const, True), _switch("stats", stats, False)
    fit = read_known(y, x).fit(constant=constant, logarithm=logarithm)

    first = 0 if constant else 1
    table = np.zeros((5 if with_stats else 1, first + len(fit.coefficients)))
    natural = table if order == "natural" else table[:, ::-1]
    natural[0, first:] = _exp(fit.coefficients) if logarithm else fit.coefficients
    if logarithm and not constant:
        natural[0, 0] = 1
    if with_stats:
        table[1:] = np.nan
        natural[1, first:] = fit.std_errors
        table[2:, 0] = fit.r_squared, fit.f, fit.ss_regression
        table[2:, 1] = fit.sigma, fit.df_residual, fit.ss_residual
    return np.asarray(result(table))


def _predictions(y: Any, x: Any, new_x: Any, const: Any, *, logarithm: bool) -> Any:
    constant = _switch("const", const, True)
    given = None if new_x is None else read_cells("new_x", new_x)
    known = read_known(y, x)
    shape = known.shape_of_predictions(given) if given else known.y.numbers.shape
    if given:
        given.require_numbers()
    fit = known.fit(constant=constant, logarithm=logarithm)
    predicted = fit.predict(known.observations(given or known.x)).reshape(shape)
    return result(_exp(predicted) if logarithm else predicted)


def _switch(name: str, value: Any, default: bool) -> bool:
    """TRUE or any number but 0 is on. Of an array, Excel heeds the first cell."""
    if value is None:
        return default
    if isinstance(value, bool):
        return value
    argument = read(name, value)
    if argument.numbers.size == 0 or not isinstance(argument.cell(0), float | bool | None):
        raise ExcelError("#VALUE!", f"{name} is neither a boolean nor a number; use True or False.")
    return bool(argument.cell(0))


@np.errstate(over="ignore")
def _exp(values: Floats) -> Floats:
    return np.exp(values)
