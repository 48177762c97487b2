"""Pictures of what the model says: how y goes with a predictor while the others are held."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from sheetfit.core.arrays import Floats
from sheetfit.core.design import Design
from sheetfit.core.design.categories import Category
from sheetfit.core.design.encoding import inputs_of
from sheetfit.core.design.held import Factor, held_rows
from sheetfit.core.diagnostics.quantities import at_value, is_binary
from sheetfit.core.diagnostics.wording import figure
from sheetfit.core.formula.expressions import Expression, label
from sheetfit.core.influence import Influence
from sheetfit.core.model import Model
from sheetfit.core.prediction import Predictions
from sheetfit.workbooks.pictures.plots import Plot, Points, axis_format, straight
from sheetfit.workbooks.style import BLUE, GREEN, GREY, ORANGE, RED

Setting = dict[Factor, Any]  # values of variables, and codes of categories

LINE_COLOURS = BLUE, ORANGE, GREEN, RED, "#7A5AA6", GREY
_STEPS = 60
_MOST_NAMES, _NAMES_IN_A_TIER = 12, 4  # of the levels along an axis


def fitted_lines(model: Model) -> Iterator[Plot]:
    """Each point is its row's residual above the line, which with one predictor is its y."""
    design, level = model.design, f"{model.confidence * 100:g}%"
    for variable in _leading(design):
        x, own = design.sample.variables[variable], _with_kin(design, variable, slice(None))
        y, y_title = _held(model, own)
        along = _along(design, variable)
        line, across = _predictions(model, along), along[variable]
        series = [Points(x, y), Points(across, line["predicted"], "Fit", ORANGE, "line")]
        for name, kind, colour in ("confidence", "", BLUE), ("prediction", "prediction_", GREY):
            edges = np.r_[line[f"{kind}lower"], np.nan, line[f"{kind}upper"]]
            twice = np.r_[across, across[-1], across]
            series.append(Points(twice, edges, f"{level} {name}", colour, "line"))
        title = f"{design.response} against {label(variable)}"
        yield Plot(title, label(variable), y_title, series, axis_format(design, variable))


def _held(model: Model, own: Setting) -> tuple[Floats, str]:
    """Each row's y with only these predictors at their own values, and its title."""
    design = model.design
    if len(own) == len(design.sample.variables) + len(design.sample.codes):
        return design.y, design.response
    new = held_rows(design, own)
    y = model.solution.predict(new.x, new.remainders) + model.residuals
    return y, f"{design.response}, others held"


def added_variables(model: Model) -> Iterator[Plot]:
    """The slope of each is its coefficient, and its residuals are the model's."""
    influence, y = Influence(model), model.design.response
    lengths = np.hypot.reduce(model.coefficient_map(), axis=1, initial=0)
    for place in range(model.solution.constant, len(model.terms)):
        if model.solution.kept[place]:
            name, slope = model.terms[place], model.solution.coefficients[place]
            x = influence.q @ influence.directions[:, place] / lengths[place]
            line = straight(x, slope * x, f"Slope {figure(slope)}")
            series = [Points(x, slope * x + model.whitened_residuals), line]
            yield Plot(f"Added variable: {name}", f"{name} | others", f"{y} | others", series)


def interactions(model: Model) -> Iterator[Plot]:
    design, pairs = model.design, dict[frozenset[Factor], tuple[Factor, Factor]]()
    for column in design.encoding.columns:
        factors: list[Factor] = [each.variable for each in column.powers]
        factors += [each.category for each in column.contrasts]
        # What has most values goes along the axis, and the other gets a line for each of a few.
        factors.sort(key=lambda each: -_variety(design, each))
        pairs |= {frozenset(pair): pair for pair in combinations(factors, 2)}
    for first, second in pairs.values():
        if isinstance(first, Category) or second not in _with_kin(design, first, slice(1)):
            yield _interaction(model, first, second)


def _interaction(model: Model, first: Factor, second: Factor) -> Plot:
    design, y_title = model.design, f"Predicted {model.design.response}"
    levels = first.levels if isinstance(first, Category) else ()
    along: Setting = {first: np.arange(len(levels))}
    form = None
    if not isinstance(first, Category):
        along, form = _along(design, first), axis_format(design, first)
    x = along[first] + 0.25 * bool(levels)
    lines = list(_few_values(design, second))
    series = [
        Points(x, _predictions(model, along | setting)["predicted"], name, colour, "line")
        for (name, setting), colour in zip(lines, LINE_COLOURS, strict=False)
    ]
    heights = np.concatenate([each.y for each in series])
    low, high = np.fmin.reduce(heights), np.fmax.reduce(heights)
    named = range(0, len(levels), math.ceil(len(levels) / _MOST_NAMES) or 1)
    tiers = math.ceil(len(named) / _NAMES_IN_A_TIER)
    for number, i in enumerate(named):
        floor = np.array([low - (high - low) * (1 + number % tiers) / 8])
        series.append(Points(x[[i]], floor, levels[i], mark="label"))
    if not isinstance(first, Category) and np.isfinite(_variety(design, second)):
        own = _with_kin(design, first, slice(None))
        if isinstance(second, Category):
            own[second] = design.sample.codes[second]
        else:
            own |= _with_kin(design, second, slice(None))
        y, y_title = _held(model, own)
        for (_, setting), colour in zip(lines, LINE_COLOURS, strict=False):
            rows = own[second] == setting[second]
            series.append(Points(own[first][rows], y[rows], colour=colour))
    title = f"{_name(first)} by {_name(second)}"
    if len(lines) > len(LINE_COLOURS):
        title += f" (first {len(LINE_COLOURS)} of {len(lines)} levels)"
    x_title = _name(first)
    if len(named) < len(levels):
        x_title += f" ({len(named)} of {len(levels):,} levels named)"
    slots = len(levels) + len(levels) // 5  # with room for the last name
    return Plot(title, x_title, y_title, series, form, x_slots=slots)


def _few_values(design: Design, factor: Factor) -> Iterator[tuple[str, Setting]]:
    """The levels of a category, or a low, a middle and a high value of a number."""
    if isinstance(factor, Category):
        for code, level in enumerate(factor.levels):
            yield level, {factor: code}
        return
    values = design.sample.variables[factor]
    chosen = np.unique(np.quantile(values, [0.1, 0.5, 0.9], method="nearest"))
    for value in chosen if len(chosen) > 1 else np.unique([values.min(), values.max()]):
        setting = _with_kin(design, factor, (values == value).argmax())
        yield at_value(design, factor, float(value)), setting


def _variety(design: Design, factor: Factor) -> float:
    if isinstance(factor, Category):
        return len(factor.levels)
    return 2 if is_binary(design, factor) else np.inf


def _name(factor: Factor) -> str:
    return factor.label if isinstance(factor, Category) else label(factor)


def _leading(design: Design) -> list[Expression]:
    """Of variables made from the same inputs, such as x and log(x), only the first."""
    leading: dict[frozenset[Expression], Expression] = {}
    for each in design.sample.variables:
        leading.setdefault(frozenset(inputs_of(each)), each)
    return list(leading.values())


def _with_kin(design: Design, variable: Expression, rows: Any) -> Setting:
    """Some rows of a variable, and of those that cannot be held while it moves."""
    inputs, variables = set(inputs_of(variable)), design.sample.variables
    return {each: variables[each][rows] for each in variables if set(inputs_of(each)) == inputs}


def _along(design: Design, variable: Expression) -> Setting:
    """From its least value to its greatest."""
    values = design.sample.variables[variable]
    steps = np.linspace(values.min(), values.max(), _STEPS)
    if len(_with_kin(design, variable, slice(1))) == 1:
        return {variable: steps}
    distinct, rows = np.unique(values, return_index=True)
    return _with_kin(design, variable, rows[np.unique(np.searchsorted(distinct, steps))])


def _predictions(model: Model, setting: Setting) -> Predictions:
    new = held_rows(model.design, setting)
    if function := model.variance.function:
        new = replace(new, weights=function.weights(new.x, new.remainders))
    return Predictions(model, new)
