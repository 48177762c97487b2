"""The value of an expression in each row of a table, and the cell at fault where it has none."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sheetfit.core.arrays import Floats, Integers, Mask
from sheetfit.core.errors import SheetfitError
from sheetfit.core.formula.expressions import (
    SHIFTS,
    Arithmetic,
    Call,
    Column,
    Expression,
    Number,
    columns_in,
    is_calendar,
    label,
    parts,
)
from sheetfit.core.table import Labels, Numbers, Records, Remark
from sheetfit.core.table.dates import LAST_DAY, are_no_dates, day_zero

_OPERATIONS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}
_COMPARISONS = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "=": np.equal,
    "<>": np.not_equal,
}
_FUNCTIONS = {
    "-": np.negative,
    "log": np.log,
    "ln": np.log,
    "log10": np.log10,
    "sqrt": np.sqrt,
    "exp": np.exp,
}
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
CALENDAR_LEVELS = {
    "month": MONTHS,
    "quarter": ("Q1", "Q2", "Q3", "Q4"),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
}


class Coded(NamedTuple):
    codes: Integers  # -1 where there is no level
    levels: tuple[str, ...]


class Values:
    """`order` lists the rows from first to last in time, where that is not the table's order."""

    def __init__(self, records: Records, order: Integers | None = None) -> None:
        self.records = records
        self._order = order
        self._numbers: dict[Expression, Floats] = {}
        self._earlier: dict[int, Integers] = {}

    def __len__(self) -> int:
        return len(self.records.rows)

    def is_category(self, expression: Expression) -> bool:
        column = unlagged(expression)
        if isinstance(column, Column):
            return isinstance(self.records.columns[column.name], Labels)
        return is_calendar(expression)

    def numbers(self, expression: Expression) -> Floats:
        """NaN where there is no value. A column of labels gives its codes."""
        if isinstance(expression, Number):
            return np.broadcast_to(expression.value, len(self))
        if isinstance(expression, Column):
            column = self.records.columns[expression.name]
            if isinstance(column, Numbers):
                return column.values
        values = self._numbers.get(expression)
        if values is None:
            with np.errstate(all="ignore"):
                values = self._numbers[expression] = self._computed(expression)
            values[np.isinf(values)] = np.nan
        return values

    def coded(self, expression: Expression) -> Coded:
        """An expression as a category, with every level that any row has."""
        column = unlagged(expression)
        if isinstance(column, Column):
            labels = self.records.columns[column.name]
            if isinstance(labels, Labels):
                codes = labels.codes if column is expression else self._codes(expression)
                return Coded(codes, labels.levels)
        if isinstance(expression, Call) and is_calendar(expression):
            return Coded(self._codes(expression), CALENDAR_LEVELS[expression.function])
        distinct, codes = np.unique(self.numbers(expression), return_inverse=True)
        # Numbers that Excel shows alike, such as 0.1 + 0.2 and 0.3, are one level.
        place: dict[str, int] = {}
        merged = [
            place.setdefault(f"{value + 0.0:.15g}", len(place)) if value == value else -1
            for value in distinct.tolist()
        ]
        return Coded(np.array(merged, dtype=np.intp)[codes], tuple(place))

    def missing(self, expression: Expression) -> Mask:
        if isinstance(expression, Column):
            return self.records.columns[expression.name].missing
        return np.isnan(self.numbers(expression))

    def remark(self, expression: Expression, row: int, reason: str | None = None) -> Remark:
        """Why an expression has no value in a row or, given a reason, what else is wrong there."""
        fault = (self._cell(expression, row), reason) if reason else self._fault(expression, row)
        return Remark(int(self.records.rows[row]), *fault)

    def remarks(
        self, expression: Expression, rows: Mask, reason: str | None = None
    ) -> Sequence[Remark]:
        if isinstance(expression, Column) and not reason:
            return self.records.gaps(expression.name, rows)
        return [self.remark(expression, row, reason) for row in rows.nonzero()[0].tolist()]

    def standardized(self, expression: Expression, rows: Mask) -> Expression:
        """The expression with center() and scale() spelled out by these rows' mean and spread."""
        if isinstance(expression, Column | Number):
            return expression
        inner = tuple(self.standardized(part, rows) for part in parts(expression))
        if isinstance(expression, Arithmetic):
            return Arithmetic(inner, expression.operators)
        if expression.function not in ("center", "scale"):
            return replace(expression, argument=inner[0])
        values = self.numbers(inner[0])[rows & ~self.missing(inner[0])]
        with np.errstate(all="ignore"):
            mean = float(values.mean()) if values.size else 0.0
            spread = float(values.std(ddof=1)) if values.size > 1 else 1.0
        centred = Arithmetic((inner[0], Number(mean)), "-")
        if expression.function == "center":
            return centred
        if values.size and values.min() == values.max():
            raise SheetfitError(
                f"{label(expression)} is undefined, since {label(expression.argument)} is the same "
                "in every row used; leave it out of the model."
            )
        return Arithmetic((centred, Number(spread)), "/")

    def _codes(self, expression: Expression) -> Integers:
        return np.nan_to_num(self.numbers(expression), nan=-1).astype(np.intp)

    def _computed(self, expression: Column | Arithmetic | Call) -> Floats:
        if isinstance(expression, Column):
            codes = self.coded(expression).codes
            return np.where(codes < 0, np.nan, codes)
        values, *others = map(self.numbers, parts(expression))
        if isinstance(expression, Arithmetic):
            if expression.operators == "^":  # NumPy makes 1 of both NaN^0 and 1^NaN
                values = np.where(np.isnan(values + others[0]), np.nan, values)
                return np.where(np.isnan(values), np.nan, values ** others[0])
            if compare := _COMPARISONS.get(expression.operators[0]):
                return np.where(np.isnan(values + others[0]), np.nan, compare(values, others[0]))
            for operator, operand in zip(expression.operators, others, strict=True):
                values = _OPERATIONS[operator](values, operand)
            return values
        if expression.function in SHIFTS:
            earlier = self._rows_before(expression.rows)
            lagged = np.where(earlier < 0, np.nan, values[earlier])
            return lagged if expression.function == "lag" else values - lagged
        if is_calendar(expression):
            return self._calendar(expression, values)
        return _FUNCTIONS[expression.function](values)

    def _rows_before(self, distance: int) -> Integers:
        """For each row, the row that is this far before it in time, or -1."""
        if distance not in self._earlier:
            order = np.arange(len(self)) if self._order is None else self._order
            earlier = self._earlier[distance] = np.full(len(self), -1, dtype=np.intp)
            earlier[order[distance:]] = order[:-distance]
        return self._earlier[distance]

    def _calendar(self, call: Call, serials: Floats) -> Floats:
        column = self.records.columns[columns_in(call)[0]]
        zero = column.day_zero if isinstance(column, Numbers) else None
        if zero is None and (odd := are_no_dates(serials)).any():
            raise SheetfitError(
                f"{label(call)} needs dates, but {self._cell(call, int(odd.argmax()))} holds "
                "a plain number; use C() to make a category of numbers."
            )
        # Half a second is added because Excel's date functions round the time to whole seconds.
        days = np.floor(serials - (zero or day_zero(date1904=False)) + 0.5 / 86_400)
        known = np.abs(days) < LAST_DAY
        days = np.where(known, days, 0).astype(np.int64)
        if call.function == "weekday":
            return np.where(known, (days + 3) % 7, np.nan)  # 1970-01-01 was a Thursday
        months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) % 12
        return np.where(known, months // 3 if call.function == "quarter" else months, np.nan)

    def _cell(self, expression: Expression, row: int) -> str:
        """The first cell that an expression reads for a row."""
        if isinstance(expression, Column):
            return self.records.columns[expression.name].cell(row)
        if isinstance(expression, Call) and expression.function == "lag":
            earlier = int(self._rows_before(expression.rows)[row])
            row = row if earlier < 0 else earlier
        return self._cell(next(filter(columns_in, parts(expression))), row)

    def _fault(self, expression: Expression, row: int) -> tuple[str, str]:
        if isinstance(expression, Column):
            column = self.records.columns[expression.name]
            return column.cell(row), column.why_missing(row)
        if isinstance(expression, Call) and expression.function in SHIFTS:
            earlier = int(self._rows_before(expression.rows)[row])
            if earlier < 0:
                return self._cell(expression, row), f"too early for {label(expression)}"
            if np.isnan(self.numbers(expression.argument)[earlier]):
                cell, reason = self._fault(expression.argument, earlier)
                return cell, f"{reason}, and {label(expression)} needs it"
        operands = [float(self.numbers(part)[row]) for part in parts(expression)]
        for part, value in zip(parts(expression), operands, strict=True):
            if value != value and columns_in(part):
                return self._fault(part, row)
        return self._cell(expression, row), _undefined(expression, operands)


def unlagged(expression: Expression) -> Expression:
    """What is under any lag(), the one function that takes labels as well as numbers."""
    while isinstance(expression, Call) and expression.function == "lag":
        expression = expression.argument
    return expression


def _undefined(expression: Expression, operands: list[float]) -> str:
    name = label(expression)
    match expression:
        case Arithmetic(_, operators) if ("/", 0) in zip(operators, operands[1:], strict=True):
            return f"{name} divides by 0"
        case Call("log" | "ln" | "log10" | "sqrt" | "month" | "quarter" | "weekday"):
            return f"{name} is undefined for {operands[0]:.15g}"
        case Arithmetic(_, "^") if operands[0] == 0 or (operands[0] < 0 and operands[1] % 1):
            return f"{name} is undefined for {operands[0]:.15g}"
    return f"{name} is undefined or too large"
