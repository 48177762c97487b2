"""A model's error on rows that it was not fitted to: by k folds, or by one part held out."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from sheetfit.core.arrays import Floats, Mask
from sheetfit.core.equation.polynomial import Expander
from sheetfit.core.errors import SheetfitError
from sheetfit.core.fit import Fit
from sheetfit.core.results import ResultTable
from sheetfit.core.selection.folds import (
    FOLDS,
    SEED,
    Folds,
    has_correlated_errors,
    named_rows,
    weights_of,
)
from sheetfit.core.selection.scaling import lengths

_LEAST_LEFT = 0.05  # a fold that leaves less of some direction would cost digits


class Validation(ResultTable):
    """The errors held out and as fitted. `folds` has each fold's, and `predictions` each row."""

    def __init__(self, fit: Fit, folds: Folds) -> None:
        design, account, weights = fit.design, fit.account, weights_of(fit)
        y, predicted, errors = design.y, *np.full((2, account.used), np.nan)
        predict = _predictor(fit)
        for held in folds.held_out():
            predicted[held], errors[held] = predict(held)
        tried, scored = folds.numbers > 0, ~np.isnan(predicted)
        if not scored.any():
            raise SheetfitError(
                "No row that is held out can be predicted, since the other rows are too few to "
                "estimate every coefficient; use fewer terms, or ridge or lasso."
            )
        mean = np.average(y[scored], weights=weights[scored]) if design.constant else 0
        total = _errors((y - mean)[scored], weights[scored])[1]
        rows = [_errors(errors[scored], weights[scored]), _errors(fit.residuals, weights)]
        n, rmse, mae = zip(*rows, strict=True)
        ratio = rmse[0] / total if total else math.nan
        shares = [1 - ratio * ratio, fit.solution.r_squared]
        super().__init__(
            f"Error in predicting {design.response}",
            {"rows": ["Held out", "As fitted"], "n": n, "rmse": rmse, "mae": mae}
            | {"r_squared": shares},
            [folds.note, *_notes(fit, folds, tried & ~scored)],
            account,
        )
        rows = [_errors(errors[held & scored], weights[held & scored]) for held in folds.held_out()]
        n, rmse, mae = zip(*rows, strict=True)
        lost = np.bincount(folds.numbers, ~scored)[1:].astype(int)
        columns = {"fold": range(1, len(n) + 1), "n": n, "rmse": rmse, "mae": mae}
        self.folds = ResultTable("By fold", columns | {"not_predicted": lost}, (), account)
        by_row = {"row": design.rows, "fold": folds.numbers, "observed": y}
        by_row |= {"predicted": predicted, "error": errors}
        by_row = {name: values[tried] for name, values in by_row.items()}
        self.predictions = ResultTable("Rows held out", by_row, (), account)


def cross_validate(
    fit: Fit, folds: int = FOLDS, *, holdout: float | None = None, seed: int = SEED
) -> Validation:
    """`holdout` is the share of the rows to hold out once, in place of folds."""
    return Validation(fit, Folds.of(fit, folds, seed, holdout))


def _predictor(fit: Fit) -> Callable[[Mask], tuple[Floats, Floats]]:
    """Predicts a fold as a move away from the whole fit, or else by fitting the other rows anew.

    In the fit's orthonormal basis, the normal equations of the other rows are well conditioned
    unless the fold holds nearly all of some direction: a level, a far-out row, or the residuals.
    """
    solution = fit.solution
    if fit.correlated or fit.variance.function or not solution.elimination.kept.all():
        return lambda held: _refitted(fit, held)
    coordinates = solution.coordinates(fit.data.x, fit.remainders)
    length = solution.sigma * math.sqrt(solution.df_residual)
    basis = solution.whiten(np.c_[coordinates, fit.residuals / length])
    whole = basis.T @ basis

    def predict(held: Mask) -> tuple[Floats, Floats]:
        fold = basis[held]
        rest = whole - fold.T @ fold
        try:
            np.linalg.cholesky(rest - _LEAST_LEFT * np.identity(len(rest)))
        except np.linalg.LinAlgError:
            return _refitted(fit, held)
        moves = coordinates[held] @ np.linalg.solve(rest[:-1, :-1], rest[:-1, -1]) * length
        return fit.fitted[held] + moves, fit.residuals[held] - moves

    return predict


def _refitted(fit: Fit, held: Mask) -> tuple[Floats, Floats]:
    """Predictions and their errors; NaN where they depend on a coefficient that is arbitrary."""
    method = fit.variance.method._replace(errors="classical", lags=None)
    rest, new = Fit.of(fit.design.on_rows(~held), method=method), fit.design.on_rows(held)
    solution = rest.solution
    predicted = solution.predict(new.x, solution.remainders(new.products))
    if not solution.kept.all():
        for _, relation, slack in Expander(rest).relations():
            predicted[np.abs(relation.values(new.sample)) > slack] = np.nan
    return predicted, new.y - predicted


def _errors(errors: Floats, weights: Floats) -> tuple[int, float, float]:
    """How many, their root mean square, and their mean size."""
    if not len(errors):
        return 0, math.nan, math.nan
    shares = weights / weights.sum()
    rmse = lengths((errors * np.sqrt(shares))[:, None]).item()
    return len(errors), rmse, float(shares @ np.abs(errors))


def _notes(fit: Fit, folds: Folds, lost: Mask) -> Iterator[str]:
    yield (
        f"RMSE is the root mean squared error and MAE the mean absolute error"
        f"{'' if fit.weights is None else ', both weighted'}. Expect the held-out ones of new rows."
    )
    if lost.any():
        yield (
            f"The held-out error leaves out {named_rows(fit.design, lost)} in "
            f"{len(set(folds.numbers[lost]))} of the folds: the rows fitted lack a level, or "
            "the variation, that it takes to predict them."
        )
    if has_correlated_errors(fit) or fit.variance.method.timed:
        yield "A row held out resembles its fitted neighbours, so a forecast will err more."
