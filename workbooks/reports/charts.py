"""Placing plots on a page as native charts."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sheetfit.core.arrays import Floats
from sheetfit.core.cells import Area
from sheetfit.workbooks.layout import ROW_HEIGHT, Axis, Chart, Series, Strip
from sheetfit.workbooks.pictures.plots import Plot, point_size, shown
from sheetfit.workbooks.reports.page import Page
from sheetfit.workbooks.style import MUTED

CHART_WIDTH, CHART_ROWS = 500, 16
_MOST_SERIES = 255


class Placed(NamedTuple):
    plot: Plot
    row: int
    column: int
    width: int = CHART_WIDTH
    rows: int = CHART_ROWS


def in_grid(plots: Sequence[Plot], top: int, left: int, across: int, span: int) -> list[Placed]:
    """So many charts `across`, each over `span` columns."""
    return [
        Placed(plot, top + index // across * CHART_ROWS, left + index % across * span)
        for index, plot in enumerate(plots)
    ]


def draw_all(page: Page, placed: Sequence[Placed], data_column: int) -> None:
    """Add the charts, and their points from `data_column` on, where they are not printed."""
    if placed:
        page.sheet.strips.append(Strip(1, data_column, ["The points of the charts"], MUTED))
    for each in placed:
        data_column = _draw(page, each, data_column)


def _draw(page: Page, placed: Placed, data_column: int) -> int:
    """Returns the next free data column."""
    series, xs, ys = [], [], []
    plot = _within_limit(placed.plot)
    for points in plot.series:
        x, y = shown(points)
        if not len(x):
            continue
        areas = []
        for title, values in (plot.x_title, x), (points.name or plot.y_title, y):
            cells = values.tolist()
            if points.mark == "line":
                cells = [each if each == each else None for each in cells]
            page.sheet.strips.append(Strip(2, data_column, [title, *cells], MUTED))
            areas.append(Area(3, data_column, 2 + len(x), data_column))
            data_column += 1
        size = point_size(len(x))
        series.append(Series(points.name, areas[0], areas[1], points.colour, points.mark, size))
        xs.append(x)
        ys.append(y)
    if series:
        axes = (
            _slots(plot.x_title, plot.x_slots) or _axis(plot.x_title, xs, plot.x_format),
            _slots(plot.y_title, plot.y_slots) or _axis(plot.y_title, ys, None),
        )
        box = placed.row, placed.column, placed.width, placed.rows * ROW_HEIGHT - 10
        page.sheet.charts.append(Chart(plot.title, *axes, tuple(series), *box))
    return data_column


def _within_limit(plot: Plot) -> Plot:
    """Excel takes no more series in a chart. Labels are the first to go, and the title says so."""
    if (size := len(plot.series)) <= _MOST_SERIES:
        return plot
    kept = sorted(plot.series, key=lambda each: each.mark == "label")[:_MOST_SERIES]
    what = "labels" if kept[-1].mark == "label" else "series"
    return plot._replace(title=f"{plot.title} ({size - len(kept):,} {what} left off)", series=kept)


def _slots(title: str, slots: int) -> Axis | None:
    return Axis(title, 0, slots, ";;;") if slots else None


def _axis(title: str, parts: Sequence[Floats], number_format: str | None) -> Axis:
    """Excel starts most axes at 0, which would squeeze the points into a corner."""
    values = np.concatenate(parts)
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    span = high - low
    if not (1e-300 < span < 1e300 and span > 1e-9 * abs(high)) or low <= 0 <= high:
        return Axis(title, number_format=number_format)
    # A multiple of any step that Excel may choose for this span, so that the labels stay round.
    decade = 10.0 ** math.floor(math.log10(span / 4))
    step = next(decade * each for each in (1, 2, 10) if decade * each >= span / 4)
    if low > 0:
        start = max(step * math.floor((low - span / 50) / step), 0)
        return Axis(title, low=float(f"{start:.12g}"), number_format=number_format)
    end = min(step * math.ceil((high + span / 50) / step), 0)
    return Axis(title, high=float(f"{end:.12g}"), number_format=number_format)
