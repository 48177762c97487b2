"""The charts of the Regression sheet: the ToolPak's three kinds, and ours when none is asked."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sheetfit.core.arrays import Floats
from sheetfit.core.formula.expressions import Column
from sheetfit.core.model import Model
from sheetfit.workbooks.pictures.plots import Plot, Points, axis_format, straight
from sheetfit.workbooks.style import ORANGE


def chosen_plots(model: Model, settings: Mapping[str, Any]) -> list[Plot]:
    # The doubled spaces in the titles are the ToolPak's.
    design, y = model.design, model.design.response
    formats = (axis_format(design, Column(name)) for name in design.names)
    predictors = list(zip(design.names, design.x.T, formats, strict=True))
    plots = []
    for name, x, form in predictors if settings["residual_plots"] else ():
        series = [Points(x, model.residuals)]
        plots.append(Plot(f"{name}  Residual Plot", name, "Residuals", series, form))
    for name, x, form in predictors if settings["line_fit_plots"] else ():
        series = [Points(x, design.y, y), Points(x, model.fitted, f"Predicted {y}", ORANGE)]
        plots.append(Plot(f"{name} Line Fit  Plot", name, y, series, form))
    if settings["normal_plot"]:
        series = [Points(*sample_percentiles(model))]
        plots.append(Plot("Normal Probability Plot", "Sample Percentile", y, series))
    # The Diagnostics sheet has the residuals, if there is one.
    return plots or [_fit(model), *([] if settings["diagnostics"] else [_residuals(model)])]


def sample_percentiles(model: Model) -> tuple[Floats, Floats]:
    n = model.solution.n
    return 100 * (np.arange(n) + 0.5) / n, np.sort(model.design.y)


def _fit(model: Model) -> Plot:
    design, y = model.design, model.design.response
    if len(design.names) != 1:
        return observed(model)
    name = design.names[0]
    return _against(model, f"{y} against {name}", name, design.x[:, 0])


def observed(model: Model) -> Plot:
    name = f"Predicted {model.design.response}"
    return _against(model, "Observed against predicted", name, model.fitted)


def _against(model: Model, title: str, name: str, x: Floats) -> Plot:
    series = [Points(x, model.design.y), straight(x, model.fitted)]
    return Plot(title, name, model.design.response, series, axis_format(model.design, Column(name)))


def _residuals(model: Model) -> Plot:
    series = [Points(model.fitted, model.residuals), straight(model.fitted, 0)]
    x_title = f"Predicted {model.design.response}"
    return Plot("Residuals against predicted", x_title, "Residuals", series)
