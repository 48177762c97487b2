"""Choosing a place along a path of fits by cross-validation."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Self

import numpy as np

from sheetfit.core.arrays import Floats, Mask
from sheetfit.core.checks import one_of
from sheetfit.core.fit import Fit
from sheetfit.core.selection.folds import Folds, named_rows, weights_of
from sheetfit.core.selection.scaling import Scaler
from sheetfit.core.selection.space import compressed
from sheetfit.core.shrinkage.standardized import Standardized

RULES = {
    "min": "has the least cross-validated error",
    "1se": "is the simplest within one standard error of the least cross-validated error",
}

_TALL = 300  # rows in a fold

Path = Callable[[Standardized], Floats]  # standardized slopes: a column a fit, the simplest first


class Tuning(NamedTuple):
    chosen: int
    curve: dict[str, Floats]  # the error, and the same one standard error lower and higher
    notes: list[str]

    @classmethod
    @np.errstate(over="ignore", invalid="ignore")  # a wild row may be missed by any amount
    def of(cls, fit: Fit, path: Path, rule: str, folds: Folds) -> Self:
        """Each fold is predicted with centres and scales that were learned without it."""
        rule, design, weights = one_of("rule", rule, RULES), fit.design, weights_of(fit)
        data, unit = np.c_[design.x, design.y], np.ptp(design.y) or 1.0
        errors, sizes = [], []
        for held, rest in _splits(data, weights, design.constant, folds):
            misses = rest.predict(data[held, :-1], path(rest))
            misses -= design.y[held, None]
            misses /= unit
            sizes.append(weights[held].sum())
            errors.append(weights[held] @ np.square(misses, out=misses) / sizes[-1])
        mean = np.average(errors, 0, sizes)
        std_error = np.sqrt(np.average((errors - mean) ** 2, 0, sizes) / (len(sizes) - 1))
        chosen = int(mean.argmin())
        if rule == "1se":
            chosen = int((mean <= mean[chosen] + std_error[chosen]).argmax())
        squares = {"cv_rmse": mean, "cv_lower": mean - std_error, "cv_upper": mean + std_error}
        curve = {name: unit * np.sqrt(each.clip(0)) for name, each in squares.items()}
        notes = [f"The fit shown {RULES[rule]}. {folds.note}"]
        if (strangers := folds.strangers(design)).any():
            notes.append(
                f"In cross-validation, {named_rows(design, strangers)} had a level that the other "
                "folds lack, which was given no effect."
            )
        return cls(chosen, curve, notes)


def _splits(
    data: Floats, weights: Floats, constant: bool, folds: Folds
) -> Iterator[tuple[Mask, Standardized]]:
    """Each fold, and the other rows. Tall folds are compressed once, and then pooled."""

    def standardized(rows: Mask) -> Standardized:
        by_columns = data.T.compress(rows, axis=1).T  # `data[rows]` would have to be turned over
        return Standardized(*Scaler.learn(by_columns, weights[rows], constant))

    parts = []
    if len(data) > folds.numbers.max() * max(2 * data.shape[1], _TALL):
        for held in folds.held_out():
            own = standardized(held)
            parts.append((Standardized(own.scaler, compressed(own.columns)), weights[held].sum()))
    for at, held in enumerate(folds.held_out()):
        others = parts[:at] + parts[at + 1 :]
        yield held, Standardized.pooled(others) if others else standardized(~held)
