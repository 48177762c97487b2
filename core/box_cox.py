"""Box and Cox's power of y: the one under which the model's errors are most nearly normal."""

import math
from collections.abc import Iterator

import numpy as np
import scipy

from sheetfit.core.arrays import Floats
from sheetfit.core.errors import SheetfitError
from sheetfit.core.fit import Fit
from sheetfit.core.formula.expressions import Arithmetic, Call, Expression, Number, source
from sheetfit.core.results import ResultTable, Statistics
from sheetfit.core.search import highest

_GRID = np.arange(-20, 21) / 10
_SIMPLE = (-2, -1, -0.5, 0, 0.5, 2)
_NOTHING = 1e-28  # a smaller share of a sum of squares is rounding


class BoxCox(Statistics):
    """`profile` has the log-likelihood at each power; the interval is where it passes `cutoff`."""

    profile: ResultTable
    cutoff: float


class _Profile:
    """The log-likelihood of y itself, were a power of it to follow the model."""

    def __init__(self, fit: Fit) -> None:
        logs, self._solution = np.log(fit.design.y), fit.solution
        # Powers of y over its geometric mean need no Jacobian, and keep their digits near 0.
        self._logs, self._basis = logs - logs.mean(), fit.orthonormal()
        n, whitening = len(logs), fit.solution.whitening
        self._offset = -float(logs.sum()) - n * (math.log(math.tau / n) + 1) / 2
        if whitening:
            self._offset += float(np.log(whitening.diagonal).sum())

    def __call__(self, power: float) -> float:
        left = self.share_left(np.expm1(power * self._logs) / power if power else self._logs)
        return self._offset - len(self._logs) * math.log(left[0] * left[1]) / 2

    def share_left(self, values: Floats) -> tuple[float, float]:
        """The share of their sum of squares that the model leaves, and that sum."""
        values = self._solution.whiten(values)
        left, total = values - self._basis.dot(values.dot(self._basis)), float(values.dot(values))
        return max(float(left.dot(left)) / total, _NOTHING), total


def box_cox(fit: Fit) -> BoxCox:
    """As MASS's boxcox, over powers from -2 to 2. Weights and correlations stay as fitted."""
    _check(fit)
    profile = _Profile(fit)
    if not fit.solution.constant and profile.share_left(np.ones(fit.solution.n))[0] > 1e-20:
        raise SheetfitError(
            "Box-Cox shifts y as well as bending it, so the model needs a constant; give it one."
        )
    heights = np.array([profile(each) for each in _GRID.tolist()])
    power = highest(profile, _GRID, heights.tolist())
    best = profile(power)
    cutoff = best - float(scipy.special.chdtri(1, 1 - fit.confidence)) / 2
    lower, upper = (_end(profile, power, side, heights, cutoff) for side in (-1, 1))
    suggested = _suggested(power, lower, upper)
    values = {
        "power": power,
        "lower": lower,
        "upper": upper,
        "suggested_power": suggested,
        "suggested_y": source(_transformed(fit.design.formula.response, suggested)),
        "log_likelihood": best,
    }
    title = f"Box-Cox power of {fit.design.response}, with its {fit.confidence * 100:g}% interval"
    notes = (
        *_notes(fit, values["suggested_y"], suggested, lower, upper),
        *fit.variance.fitting_notes,
    )
    result = BoxCox(title, values, notes, fit.account)
    columns = {"power": _GRID, "log_likelihood": heights}
    result.profile, result.cutoff = ResultTable("Log-likelihood by power", columns), cutoff
    return result


def _check(fit: Fit) -> None:
    design = fit.design
    if (unfit := design.y <= 0).any():
        row = int(unfit.argmax())
        raise SheetfitError(
            f"Box-Cox needs a positive y, but {design.response} is {design.y[row]:.15g} in row "
            f"{design.rows[row]}; add a constant to it in the formula, as in I(y + 1)."
        )
    if design.y.max() / 1e60 > design.y.min():
        raise SheetfitError(f"{design.response} spans too much for its powers; fit its log().")
    if fit.solution.perfect or fit.solution.df_residual < 2:
        cause = "there are too few rows" if fit.solution.df_residual < 2 else "the fit is perfect"
        raise SheetfitError(f"Box-Cox has no power to choose, since {cause}.")


def _end(profile: _Profile, peak: float, side: int, heights: Floats, cutoff: float) -> float:
    """Where the likelihood falls below the cutoff for good on one side, or the end of the grid."""
    beyond = (_GRID - peak) * side > 0
    inside = max([peak, *_GRID[beyond & (heights >= cutoff)].tolist()], key=lambda at: at * side)
    outside = _GRID[(_GRID - inside) * side > 0][::side]
    if not len(outside):
        return inside
    end = scipy.optimize.brentq(lambda at: profile(at) - cutoff, inside, outside[0], xtol=1e-10)
    return float(end)


def _suggested(power: float, lower: float, upper: float) -> float:
    """No change if the data allow that, or else the simplest power that they do."""
    simple = sorted(_SIMPLE, key=lambda each: abs(each - power))
    candidates = (1, *simple, *(round(power, digits) for digits in range(1, 9)))
    return float(next((each for each in candidates if lower <= each <= upper), power))


def _transformed(y: Expression, power: float) -> Expression:
    if power < 0:
        return Arithmetic((Number(1.0), _transformed(y, -power)), "/")
    if power in (0, 0.5):
        return Call("sqrt" if power else "log", y)
    return y if power == 1 else Arithmetic((y, Number(power)), "^")


def _notes(fit: Fit, y: object, suggested: float, lower: float, upper: float) -> Iterator[str]:
    if suggested == 1:
        yield f"The interval holds 1, so there is no call to transform {fit.design.response}."
    else:
        yield f"Try {y} in place of {fit.design.response}."
    if suggested < 0:
        yield "A negative power reverses the order of y, and so the signs of the coefficients."
    if lower == _GRID[0] or upper == _GRID[-1]:
        yield "Powers from -2 to 2 were tried, and the interval stops at the end of that range."
    if fit.errors != "classical":
        yield "Robust errors do not apply: the interval comes from the normal likelihood."
    if fit.solution.whitening:
        yield "The weights and correlations of the fit were kept the same for every power."
