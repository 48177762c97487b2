"""Scatter plots described by their points, and which of those are shown."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sheetfit.core.arrays import Floats, Integers
from sheetfit.core.design import Design
from sheetfit.core.formula.expressions import Expression
from sheetfit.workbooks.layout import Mark
from sheetfit.workbooks.style import BLUE, ORANGE

MOST_POINTS = 2_000
THINNED = (
    f"Charts show about {MOST_POINTS:,} of the rows: the most extreme, and a random sample "
    "of the rest. All rows were used in the figures."
)
_EXTREMES = 100  # kept at each end of each axis


class Points(NamedTuple):
    """A line has a gap where y is NaN."""

    x: Floats
    y: Floats
    name: str | None = None
    colour: str = BLUE
    mark: Mark = "points"


class Plot(NamedTuple):
    title: str
    x_title: str
    y_title: str
    series: Sequence[Points]
    x_format: str | None = None
    # An axis of so many slots, each 1 wide from 0, is named by labels and shows no numbers.
    x_slots: int = 0
    y_slots: int = 0

    @property
    def thinned(self) -> bool:
        return any(len(each.x) > MOST_POINTS for each in self.series)


def straight(x: Floats, y: Floats | float, name: str | None = None, colour: str = ORANGE) -> Points:
    """A line from the least x to the greatest, through points that lie on it or at one height."""
    ends = [x.argmin(), x.argmax()]
    return Points(x[ends], np.broadcast_to(y, x.shape)[ends].astype(float), name, colour, "line")


def point_size(points: int) -> int:
    return 6 if points <= 60 else 4 if points <= 600 else 2


def shown(points: Points) -> tuple[Floats, Floats]:
    """The x and y that a chart holds."""
    (usable,) = (np.isfinite(points.x) & np.isfinite(points.y)).nonzero()
    if len(usable) > MOST_POINTS:
        usable = _thinned(points, usable)
    elif points.mark == "line" and 0 < len(usable) < len(points.x) <= MOST_POINTS:
        usable = np.flatnonzero(np.isfinite(points.x) & ~np.isinf(points.y))
    return points.x[usable], points.y[usable]


def _thinned(points: Points, usable: Integers) -> Integers:
    """The outermost points, and a sample of the rest."""
    # Not every nth point: that could fall into step with a season.
    chosen = [np.random.default_rng(0).choice(len(usable), MOST_POINTS - 4 * _EXTREMES, False)]
    for values in points.x, points.y:
        order = np.argpartition(values[usable], (_EXTREMES, -_EXTREMES))
        chosen += [order[:_EXTREMES], order[-_EXTREMES:]]
    return usable[np.unique(np.concatenate(chosen))]


def axis_format(design: Design, variable: Expression) -> str | None:
    return None if design.encoding.day_zero(variable) is None else "yyyy-mm-dd"
