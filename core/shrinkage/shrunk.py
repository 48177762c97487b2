"""The result of shrinkage: one fit, the path that it lies on, and its predictions."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from sheetfit.core.arrays import Floats
from sheetfit.core.design.coding import distinct
from sheetfit.core.design.new_table import coded_rows
from sheetfit.core.fit import INTERCEPT, Fit
from sheetfit.core.names import listing
from sheetfit.core.results import ResultTable, Statistics
from sheetfit.core.selection.candidates import marked
from sheetfit.core.shrinkage.standardized import Standardized
from sheetfit.core.shrinkage.tuning import Tuning


class Shrunk(ResultTable):
    """The coefficients. `path` has a row for each fit, and `slopes` its standardized slopes."""

    def __init__(
        self,
        title: str,
        fit: Fit,
        data: Standardized,
        settings: Mapping[str, Any],
        slopes: Floats,
        tuning: Tuning,
        notes: Iterable[str],
    ) -> None:
        design, account, chosen = fit.design, fit.account, tuning.chosen
        self._design, self._data, self._slopes = design, data, slopes[:, chosen] + 0.0
        self.slopes, self.chosen = slopes, chosen
        centres, spreads = data.scaler
        estimates = self._slopes * data.y_spread / spreads[:-1]
        columns = {
            "term": [INTERCEPT, *design.names],
            "estimate": np.r_[centres[-1] - centres[:-1] @ estimates, estimates],
            "standardized": np.r_[0.0, self._slopes],
        }
        notes = [*notes, *tuning.notes, *_notes(fit, data)]
        first = 0 if design.constant else 1
        super().__init__(title, {k: each[first:] for k, each in columns.items()}, notes, account)

        along = {**settings, "r_squared": _r_squared(data, slopes), **tuning.curve}
        self.path = ResultTable("Path", along | marked(chosen, slopes.shape[1]), (), account)
        shown = (name for name in along if name not in ("cv_lower", "cv_upper"))
        figures = {"n": account.used} | {name: self.path[name][chosen].item() for name in shown}
        self.statistics = Statistics("The fit", figures, (), account)

    @property
    def fitted(self) -> Floats:
        return self._data.predict(self._design.x, self._slopes)

    @property
    def coefficient_path(self) -> ResultTable:
        """The slopes in the data's units: a column for each, and a row for each fit of the path."""
        setting, spreads = self.path.columns[0], self._data.scaler.spreads
        slopes = self.slopes * self._data.y_spread / spreads[:-1, None]
        names = distinct([setting, *self._design.names])
        columns = dict(zip(names, [self.path[setting], *slopes], strict=True))
        return ResultTable("Coefficients along the path", columns, (), self.account, names[1:])

    def predict(self, new_rows: Any = None) -> ResultTable:
        """A prediction for each new row; by default, for the rows that lack only y."""
        design = self._design
        new = coded_rows(new_rows, design)
        with np.errstate(all="ignore"):
            predicted = self._data.predict(new.x, self._slopes)
        lost = ~np.isfinite(predicted)
        reasons = np.where(lost, "too large to compute", "").astype(object)
        reasons[list(new.faults)] = list(new.faults.values())
        columns = {"row": new.rows, "predicted": np.where(lost, np.nan, predicted), "note": reasons}
        notes = [f"Converted in the new rows, {cell}: {why}" for _, cell, why in new.converted]
        return ResultTable(f"Predictions of {design.response}", columns, notes, self.account)


def _r_squared(data: Standardized, slopes: Floats) -> Floats:
    squares = (data.x @ slopes) ** 2 if data.gram is None else slopes * (data.gram @ slopes)
    return np.asarray(2 * data.overlaps @ slopes - squares.sum(axis=0))


def _notes(fit: Fit, data: Standardized) -> Iterable[str]:
    yield (
        "Estimates are in the data's units, and standardized ones in standard deviations. They are "
        "biased by design, so they have no standard errors or p-values."
    )
    if flat := [fit.design.names[at] for at in np.flatnonzero(~data.x.any(axis=0))]:
        yield f"What does not vary has the coefficient 0: {listing(flat)}."
    if fit.design.encoding.categories:
        yield "Each column of a category is shrunk by itself, so the reference level matters."
    if fit.weights is not None:
        yield "Means, standard deviations and errors are weighted."
    if not fit.design.constant:
        yield "With no constant, nothing is centred: spreads and R² are measured from 0."
