"""Pictures of the residuals, and of how much each row matters."""

import math
from collections.abc import Callable

import numpy as np
import scipy

from sheetfit.core.arrays import Floats
from sheetfit.core.diagnostics.wording import figure
from sheetfit.core.influence import Influence
from sheetfit.workbooks.pictures.plots import MOST_POINTS, Plot, Points, straight
from sheetfit.workbooks.style import GREY, ORANGE

_STANDARDIZED = "Standardized residual"
_ROWS_IN_AVERAGE, _MOST_AVERAGES = 12, 10
_MOST_BARS = 40
_LARGE_COOKS = 0.5


def against_fitted(influence: Influence) -> Plot:
    fit = influence.fit
    x, y = fit.fitted, fit.whitened_residuals
    series = [Points(x, y), straight(x, 0, colour=GREY), *_averages(x, y)]
    return Plot("Residuals against predicted", _predicted(influence), _residual(influence), series)


def against_order(influence: Influence) -> Plot:
    design, y = influence.fit.design, influence.fit.whitened_residuals
    x, title = design.rows.astype(float), "Row"
    if (times := design.structure.times) is not None and (times[1:] < times[:-1]).any():
        x, title = np.argsort(np.argsort(times, kind="stable")) + 1.0, "Place in time order"
    series = [Points(x, y), straight(x, 0, colour=GREY), *_averages(x, y)]
    return Plot("Residuals in order", title, _residual(influence), series)


def normal_qq(influence: Influence) -> Plot:
    y = _standardized(influence)
    y = np.sort(y[np.isfinite(y)])
    offset = 3 / 8 if len(y) <= 10 else 1 / 2  # as in R's ppoints
    x = scipy.special.ndtri((np.arange(len(y)) + 1 - offset) / (len(y) + 1 - 2 * offset))
    ends = np.concatenate([x[:1], x[-1:]])
    series = [Points(x, y), Points(ends, ends, "If normal", ORANGE, "line")]
    return Plot("Normal Q-Q", "Normal quantile", _STANDARDIZED, series)


def scale_location(influence: Influence) -> Plot:
    x, y = influence.fit.fitted, np.sqrt(np.abs(_standardized(influence)))
    series = [Points(x, y), *_averages(x, y)]
    return Plot("Scale-location", _predicted(influence), "√|standardized residual|", series)


def against_leverage(influence: Influence) -> Plot:
    x, y = influence.leverage, influence.standardized
    series = [Points(x, y)]
    if (known := np.isfinite(y)).any() and (most := x[known].max()) > 0:
        # From where the curve enters the picture, if it does.
        reach = max(float(np.abs(y[known]).max()), 2.0)
        product = _LARGE_COOKS * influence.rank
        if (least := product / (product + reach**2)) < most:
            h = np.linspace(least, most, 20)
            curve = np.sqrt(product * (1 - h) / h)
            both = np.r_[h, most, h], np.r_[curve, np.nan, -curve]
            series.append(Points(*both, f"Cook's distance of {_LARGE_COOKS}", ORANGE, "line"))
    return Plot("Residuals against leverage", "Leverage", _STANDARDIZED, series)


def cooks_distances(influence: Influence) -> Plot:
    x, y, mark = influence.fit.design.rows.astype(float), influence.cooks_distance, 4 / influence.n
    line = straight(x, mark, f"4/n = {figure(mark)}")
    return Plot("Cook's distances", "Row", "Cook's distance", [Points(x, y), line])


def histogram(influence: Influence) -> Plot:
    fit, series = influence.fit, []
    if 0 < fit.sigma < math.inf:
        values = fit.whitened_residuals / fit.sigma
        bars = min(math.ceil(2 * len(values) ** (1 / 3)), _MOST_BARS)  # Rice's rule
        counts, edges = np.histogram(values, bars if np.ptp(values) > 1e-9 else [-2.0, 2.0])
        corners = np.column_stack([edges[:-1], edges[:-1], edges[1:], edges[1:]]).ravel()
        z = np.linspace(min(edges[0], -3), max(edges[-1], 3), 80)
        curve = len(values) * (edges[1] - edges[0]) * np.exp(-z * z / 2) / math.sqrt(math.tau)
        series = [
            Points(corners * fit.sigma, np.outer(counts, [0.0, 1, 1, 0]).ravel(), mark="line"),
            Points(z * fit.sigma, curve, "Normal density", ORANGE, "line"),
        ]
    return Plot("Histogram of the residuals", _residual(influence), "Rows", series)


def _predicted(influence: Influence) -> str:
    return f"Predicted {influence.fit.design.response}"


def _residual(influence: Influence) -> str:
    if influence.fit.correlated:
        return "Residual, decorrelated"
    return "Residual" if influence.fit.weights is None else "Weighted residual"


def _standardized(influence: Influence) -> Floats:
    fit = influence.fit
    if fit.correlated:  # and so without leverages
        return fit.whitened_residuals / (fit.sigma or math.nan)
    return influence.standardized


def _averages(x: Floats, y: Floats) -> list[Points]:
    """A line through the means of slices of x that hold equally many rows."""
    if not (known := np.isfinite(y)).all():
        x, y = x[known], y[known]
    slices = min(len(x) // _ROWS_IN_AVERAGE, _MOST_AVERAGES)
    if slices < 3:
        return []
    sample = np.sort(x[:: len(x) // MOST_POINTS + 1])
    slice_of = np.searchsorted(sample[np.arange(1, slices) * len(sample) // slices], x, "right")
    counts = np.bincount(slice_of)
    across, up = (np.bincount(slice_of, each)[counts > 0] / counts[counts > 0] for each in (x, y))
    return [Points(across, up, "Local average", ORANGE, "line")]


PLOTS: dict[str, Callable[[Influence], Plot]] = {
    "residuals": against_fitted,
    "order": against_order,
    "qq": normal_qq,
    "scale-location": scale_location,
    "leverage": against_leverage,
    "cooks": cooks_distances,
    "histogram": histogram,
}
