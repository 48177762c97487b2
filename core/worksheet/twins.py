"""Excel's own regression functions, and the SF_ twins of four of them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from sheetfit.core import excel
from sheetfit.core.cells import Area, CellError
from sheetfit.core.errors import ExcelError
from sheetfit.core.excel.arguments import read
from sheetfit.core.names import name_key
from sheetfit.core.table.places import spelt
from sheetfit.core.worksheet.function import Argument, Function
from sheetfit.core.worksheet.packing import Packed
from sheetfit.core.worksheet.ranges import OMITTED, Range, Value, areas_of, check_side_by_side
from sheetfit.core.worksheet.settings import filled_cells
from sheetfit.core.worksheet.showing import NOT_AVAILABLE, TOO_LARGE, Cells
from sheetfit.core.worksheet.whole_columns import data_within

# Which error a cell of an array shows, from its row and column and the call's arguments.
_Fault = Callable[[int, int, Sequence[Any]], CellError]

_HELP = {
    "y": "the numbers to explain",
    "x": "the predictors, a column for each if y is a column",
    "new_x": "the values of x at which to predict",
    "constant": "FALSE forces the fit through zero (default: TRUE)",
    "stats": "TRUE adds four rows of statistics (default: FALSE)",
    "order": '"natural" puts the intercept first and the rest in the order of x (default: "excel")',
    "df": "the degrees of freedom",
    "df1": "the numerator's degrees of freedom",
    "df2": "the denominator's degrees of freedom",
    "probability": "the probability in the tail, or in both",
    "tails": "1 or 2",
}
_MOST_ARGUMENTS = 255
_PLACE = re.compile(r"\b(\w+)\[(\d+)\]\[(\d+)\]")


def _in_estimates(row: int, column: int, arguments: Sequence[Any]) -> CellError:
    return NOT_AVAILABLE if row == 1 or (row > 1 and column > 1) else TOO_LARGE


def _in_predictions(row: int, column: int, arguments: Sequence[Any]) -> CellError:
    return TOO_LARGE


def _cell_by_cell(row: int, column: int, arguments: Sequence[Any]) -> CellError:
    for argument in arguments:
        cells = np.atleast_2d(np.asarray(argument, getattr(argument, "dtype", object)))
        height, width = cells.shape
        try:
            read("", [[cells[row * (height > 1), column * (width > 1)]]]).coerced()
        except IndexError:
            return NOT_AVAILABLE
        except ExcelError as error:
            return CellError(error.code)
    return TOO_LARGE


def _in_forecast(row: int, column: int, arguments: Sequence[Any]) -> CellError:
    return _cell_by_cell(row, column, arguments[:1])


def _twin(
    name: str, twin: Callable[..., Any], signature: str, fault: _Fault = _cell_by_cell
) -> Function:
    """In the `signature`, the optional arguments stand in brackets."""
    arguments = tuple(
        Argument(word, _HELP[word], optional=bool(bracket))
        for bracket, word in re.findall(r"(\[?)(\w+)", signature)
    )

    def compute(*values: Value) -> Cells:
        given = list(map(_plain, values))
        try:
            answer = np.atleast_2d(twin(*given))
        except ExcelError as error:
            named = dict(zip((each.name for each in arguments), values, strict=True))
            raise ExcelError(error.code, _PLACE.sub(partial(_cell, named), error.reason)) from None
        cells: Cells = answer.tolist()
        for row, column in np.argwhere(np.isnan(answer)).tolist():
            cells[row][column] = fault(row, column, given)
        return cells

    return Function(name, f"Excel's {name}.", arguments, compute)


def _plain(value: Value) -> Any:
    """An argument as the twins take it. None is one that is omitted, and so cannot be a blank."""
    if value is OMITTED:
        return None
    if not isinstance(value, Range | tuple):
        return [[None]] if value is None else value
    ranges = areas_of(value)
    check_side_by_side(ranges)
    if len({len(each.rows) for each in ranges}) > 1:
        raise ExcelError("#REF!", "The areas differ in height; give each the same rows.")
    columns = [column for each in ranges for column in Packed(each).columns()]
    if columns and all(isinstance(each, np.ndarray) for each in columns):
        return np.ascontiguousarray(np.array(columns).T)
    return np.array(columns, object).T


def _cell(values: dict[str, Value], place: re.Match[str]) -> str:
    """The address for what a twin's message calls x[3][0]."""
    name, row, column = place[1], int(place[2]), int(place[3])
    left = column
    for each in areas_of(values.get(name, OMITTED)):
        if each.area and 0 <= left < each.width:
            top, left = each.area.top + row, each.area.left + left
            return str(Area(top, left, top, left, each.area.sheet))
        left -= each.width
    return f"row {row + 1}, column {column + 1} of {name}"


def _ordered(twin: Callable[..., Any]) -> Callable[..., Any]:
    def in_order(y: Any, x: Any, constant: Any, stats: Any, order: Any) -> Any:
        cells = np.ravel(np.array(order, object)).tolist()
        texts = [name_key(spelt(each)) for each in filled_cells("order", Range([cells]))]
        if texts not in ([], ["excel"], ["natural"]):
            raise ExcelError("#VALUE!", 'The order must be "excel" or "natural".')
        return twin(y, x, constant, stats, *texts)

    return in_order


def _t_dist(x: Any, df: Any, tails: Any) -> Any:
    count = np.trunc(read("tails", tails).coerced())
    if not np.isin(count, (1, 2)).all():
        raise ExcelError("#NUM!", "tails must be 1 or 2.")
    return excel.t_dist_2t(x, df) * count / 2


def _devsq(*values: Value) -> Cells:
    parts = [each for value in values for each in (value if isinstance(value, tuple) else [value])]
    return [[excel.devsq(*(_plain(each) for each in parts if each is not OMITTED))]]


def _ours(twin: Function, help: str) -> Function:
    """Unlike Excel's own, it takes whole columns with their headers."""

    def compute(y: Value, x: Value, *others: Value) -> Cells:
        rest = (
            data_within(value)[0] if argument.name == "new_x" else value
            for argument, value in zip(twin.arguments[2:], others, strict=True)
        )
        return twin.compute(*data_within(y, x), *rest)

    return Function(f"SF_{twin.name}", help, twin.arguments, compute)


_ESTIMATES = "y [x] [constant] [stats]"
_PREDICTIONS = "y [x] [new_x] [constant]"
_TREND = _twin("TREND", excel.trend, _PREDICTIONS, _in_predictions)
_STEYX = _twin("STEYX", excel.steyx, "y x")
_ORDERED = f"{_ESTIMATES} [order]"

FUNCTIONS = (
    _ours(
        _twin("LINEST", _ordered(excel.linest), _ORDERED, _in_estimates),
        "Fit a line or plane as Excel's LINEST does, in its order or the natural one.",
    ),
    _ours(
        _twin("LOGEST", _ordered(excel.logest), _ORDERED, _in_estimates),
        "Fit an exponential curve as Excel's LOGEST does, in its order or the natural one.",
    ),
    _ours(_TREND, "Give the fitted values at new_x, or at x, as Excel's TREND does."),
    replace(
        _STEYX,
        name="SF_STEYX",
        help="Give the standard error of y about its line on x, as Excel's STEYX does.",
    ),
)

EXCEL_FUNCTIONS = (
    _twin("LINEST", excel.linest, _ESTIMATES, _in_estimates),
    _twin("LOGEST", excel.logest, _ESTIMATES, _in_estimates),
    _TREND,
    _twin("GROWTH", excel.growth, _PREDICTIONS, _in_predictions),
    _STEYX,
    _twin("TDIST", _t_dist, "x df tails"),
    *(_twin(n, excel.forecast, "new_x y x", _in_forecast) for n in ("FORECAST", "FORECAST.LINEAR")),
    *(
        _twin(name, twin, signature)
        for names, twin, signature in (
            ("SLOPE", excel.slope, "y x"),
            ("INTERCEPT", excel.intercept, "y x"),
            ("RSQ", excel.rsq, "y x"),
            ("CORREL", excel.correl, "x y"),
            ("PEARSON", excel.pearson, "x y"),
            ("COVARIANCE.S", excel.covariance_s, "x y"),
            ("COVARIANCE.P COVAR", excel.covariance_p, "x y"),
            ("T.DIST.2T", excel.t_dist_2t, "x df"),
            ("T.INV.2T TINV", excel.t_inv_2t, "probability df"),
            ("F.DIST.RT FDIST", excel.f_dist_rt, "x df1 df2"),
            ("F.INV.RT FINV", excel.f_inv_rt, "probability df1 df2"),
        )
        for name in names.split()
    ),
    Function(
        "DEVSQ",
        "Excel's DEVSQ.",
        tuple(Argument(f"number_{n + 1}", "some numbers", n > 0) for n in range(_MOST_ARGUMENTS)),
        _devsq,
    ),
)
