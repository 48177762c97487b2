"""Ridge, lasso and elastic net, along a path of penalties."""

import math
from functools import partial
from numbers import Real

import numpy as np

from sheetfit.core.arrays import Floats
from sheetfit.core.errors import SheetfitError, UsageError, option
from sheetfit.core.fit import Fit
from sheetfit.core.selection.folds import FOLDS, SEED, Folds
from sheetfit.core.shrinkage.descent import descend, finished
from sheetfit.core.shrinkage.shrunk import Shrunk
from sheetfit.core.shrinkage.standardized import Standardized
from sheetfit.core.shrinkage.tuning import Tuning

MIX = 0.5
_STEPS = 100


def ridge(
    fit: Fit,
    penalty: float | None = None,
    *,
    rule: str = "min",
    folds: int = FOLDS,
    seed: int = SEED,
) -> Shrunk:
    """Shrink all slopes towards 0. With no `penalty`, cross-validation chooses one by `rule`."""
    return _penalised("Ridge", "Σb² / 2", 0.0, fit, penalty, rule, folds, seed)


def lasso(
    fit: Fit,
    penalty: float | None = None,
    *,
    rule: str = "min",
    folds: int = FOLDS,
    seed: int = SEED,
) -> Shrunk:
    """Shrink the slopes, and set the weakest to exactly 0."""
    return _penalised("Lasso", "Σ|b|", 1.0, fit, penalty, rule, folds, seed)


def elastic_net(
    fit: Fit,
    penalty: float | None = None,
    *,
    mix: float = MIX,
    rule: str = "min",
    folds: int = FOLDS,
    seed: int = SEED,
) -> Shrunk:
    """Between the two: `mix` is the lasso's share of the penalty."""
    if not (isinstance(mix, Real) and 0 < mix <= 1):
        raise UsageError(f"{option('mix', mix)} must be above 0 and at most 1; for 0, use ridge.")
    size = f"({mix:g} Σ|b| + {1 - mix:g} Σb² / 2s), with s the standard deviation of y"
    return _penalised("Elastic net", size, float(mix), fit, penalty, rule, folds, seed)


def _penalised(
    name: str,
    size: str,
    mix: float,
    fit: Fit,
    penalty: float | None,
    rule: str,
    folds: int,
    seed: int,
) -> Shrunk:
    data = Standardized.of(fit)
    penalties = _penalties(data, mix)
    if penalty is None:
        path = partial(_slopes, penalties=penalties, mix=mix)
        tuning = Tuning.of(fit, path, rule, Folds.of(fit, folds, seed))
        if tuning.chosen == _STEPS - 1:
            tuning.notes.append("The least penalty tried did best, so shrinking may not help here.")
    elif isinstance(penalty, Real) and 0 <= penalty < math.inf:
        penalties = np.union1d(penalties, [float(penalty)])[::-1]
        tuning = Tuning(int((penalties > float(penalty)).sum()), {}, [])
    else:
        raise UsageError(f"{option('penalty', penalty)} must be a number, 0 or more.")
    slopes, chosen = _slopes(data, penalties, mix), float(penalties[tuning.chosen])
    settings = {"penalty": penalties}
    if mix:
        exact = finished(data, chosen / data.y_spread, mix, slopes[:, tuning.chosen])
        if exact is None:
            raise SheetfitError(
                f"The fit does not settle at {option('penalty', chosen)}; give a larger penalty."
            )
        slopes[:, tuning.chosen] = exact
        settings["nonzero"] = np.count_nonzero(slopes, axis=0)
    else:
        variances = data.axes[0].lengths[:, None] ** 2
        settings["effective_df"] = (variances / (variances + penalties)).sum(axis=0)
    convention = (
        "With b the slopes on standardized predictors, the fit minimises the mean squared residual "
        f"/ 2 + penalty × {size}."
    )
    return Shrunk(f"{name} coefficients", fit, data, settings, slopes, tuning, [convention])


def _penalties(data: Standardized, mix: float) -> Floats:
    """From one that leaves nothing of the slopes, or almost, down to one that hardly matters."""
    if not mix:
        variances = data.axes[0].lengths ** 2
        return np.geomspace(variances[0] * 1e3, max(variances[-1] * 1e-4, 1e-14), _STEPS)
    # A hair more, so that rounding lets no slope in.
    greatest = max(np.abs(data.overlaps).max(), 1e-12) * (1 + 1e-12) * data.y_spread / mix
    return np.geomspace(greatest, greatest * mix * (1e-2 if data.is_wide else 1e-4), _STEPS)


def _slopes(data: Standardized, penalties: Floats, mix: float) -> Floats:
    if not mix:
        (lengths, directions, _), y = data.axes
        along = lengths * y / (lengths**2 + penalties[:, None])
        return np.asarray(directions @ along.T)
    if not penalties[-1]:  # least squares, which descent would only creep towards
        return np.hstack([_slopes(data, penalties[:-1], mix), _slopes(data, penalties[-1:], 0)])
    return descend(data, penalties / data.y_spread, mix)
