"""How LINEST, TREND and their kin tell observations from variables in y, x and new_x."""

from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from sheetfit.core.arrays import Floats
from sheetfit.core.errors import ExcelError
from sheetfit.core.excel.arguments import Argument, read
from sheetfit.core.solver import NotFiniteError, Solution, solve


class Variables(Enum):
    ONE = auto()
    IN_COLUMNS = auto()
    IN_ROWS = auto()


class Known(NamedTuple):
    """Excel's known_y's and known_x's, in shapes that go together."""

    y: Argument
    x: Argument
    variables: Variables

    def observations(self, x: Argument) -> Floats:
        """x or new_x with a row for each observation."""
        if self.variables is Variables.ONE:
            return x.numbers.reshape(-1, 1)
        numbers = x.numbers.T if self.variables is Variables.IN_ROWS else x.numbers
        return numbers if numbers.ndim == 2 else numbers.reshape(1, -1)

    def shape_of_predictions(self, new_x: Argument) -> tuple[int, ...]:
        flat = self.y.numbers.ndim < 2
        if self.variables is Variables.ONE:
            shape = new_x.numbers.shape
            table_of_one_variable = self.x.numbers.ndim == len(shape) == 2 and 1 in shape
            return (new_x.numbers.size,) if flat and table_of_one_variable else shape
        (m, given), k = self.observations(new_x).shape, self.observations(self.x).shape[1]
        in_rows = self.variables is Variables.IN_ROWS
        if given != k:
            raise ExcelError(
                "#REF!",
                f"{new_x.extent()} but x has {k} variables; "
                f"give new_x a {'row' if in_rows else 'column'} for each.",
            )
        if flat or new_x.numbers.ndim == 1:
            return (m,)
        return (1, m) if in_rows else (m, 1)

    def fit(self, *, constant: bool, logarithm: bool) -> Solution:
        y = self.y.numbers.reshape(-1)
        try:
            return solve(self.observations(self.x), _log(y) if logarithm else y, constant=constant)
        except NotFiniteError:
            pass
        self.y.require_numbers()
        self.x.require_numbers()
        place = self.y.describe(int(np.argmin(self.y.numbers > 0)))
        raise ExcelError("#NUM!", f"{place}; an exponential curve needs every y above 0.")


def read_cells(name: str, value: Any) -> Argument:
    """A typed value that is no number is refused at once, before any shapes are compared."""
    argument = read(name, value)
    if argument.numbers.ndim == 0:
        argument.require_numbers()
    return argument


def read_known(y: Any, x: Any) -> Known:
    known_y = read_cells("y", y)
    size, shape = known_y.numbers.size, known_y.numbers.shape
    if size == 0:
        raise ExcelError("#VALUE!", "y is empty; give at least one number.")
    known_x = read_cells("x", np.arange(1.0, size + 1).reshape(shape) if x is None else x)
    return Known(known_y, known_x, _variables(known_y, known_x))


def _variables(y: Argument, x: Argument) -> Variables:
    y_shapes = _shapes(y.numbers)
    if x.numbers.size == y.numbers.size and y_shapes & _shapes(x.numbers):
        return Variables.ONE
    if x.numbers.ndim == 2 and x.numbers.size:
        rows, columns = x.numbers.shape
        if (rows, 1) in y_shapes:
            return Variables.IN_COLUMNS
        if (1, columns) in y_shapes:
            return Variables.IN_ROWS
    raise ExcelError(
        "#REF!",
        f"{y.extent()} but {x.extent()}; give x the shape of y, "
        "or a row for each cell of a column y, or a column for each cell of a row y.",
    )


@np.errstate(all="ignore")
def _log(values: Floats) -> Floats:
    return np.log(values)


def _shapes(numbers: Floats) -> set[tuple[int, ...]]:
    """The shapes that an argument may be taken to have: a flat list is a column or a row."""
    return {numbers.shape} if numbers.ndim == 2 else {(numbers.size, 1), (1, numbers.size)}
