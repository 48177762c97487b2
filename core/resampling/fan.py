"""The fitted line of each of a few refits, along one variable with the others held still."""

from typing import NamedTuple

import numpy as np

from sheetfit.core.arrays import Floats
from sheetfit.core.design.encoding import inputs_of
from sheetfit.core.design.held import Factor, held_rows
from sheetfit.core.formula.expressions import Expression
from sheetfit.core.resampling.spread import Refitted

_LINES = 30
_STEPS = 30  # along a curve


class Fan(NamedTuple):
    x: Floats
    fitted: Floats
    lines: Floats  # a row each
    data_x: Floats
    data_y: Floats  # moved to where the others are held
    holds_others: bool


def fan(result: Refitted, variable: Expression) -> Fan:
    fit, solution = result.fit, result.fit.solution
    sample, inputs = fit.design.sample, {*inputs_of(variable)}
    moving = [each for each in sample.variables if {*inputs_of(each)} == inputs]
    powers = (power for column in fit.design.encoding.columns for power in column.powers)
    curved = len(moving) > 1 or any(
        each.variable in moving and each.exponent > 1 for each in powers
    )
    x = sample.variables[variable]
    stops = np.linspace(x.min(), x.max(), _STEPS if curved else 2)
    rows = np.array([np.abs(x - stop).argmin() for stop in stops])
    along = dict[Factor, Floats]((each, sample.variables[each][rows]) for each in moving)
    grid = held_rows(fit.design, along if len(moving) > 1 else {variable: stops})
    fitted, coordinates = solution.locate(*grid.columns_for(solution))
    lines = fitted + result.moves.first(_LINES).along(coordinates).T
    y, others = fit.design.y, len(moving) < len(sample.variables) + len(sample.codes)
    if others:
        data = held_rows(fit.design, {each: sample.variables[each] for each in moving})
        y = solution.predict(*data.columns_for(solution)) + fit.residuals
    return Fan(grid.sample.variables[variable], fitted, lines, x, y, others)
