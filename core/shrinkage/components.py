"""Principal components of some columns, and regression on those of a model's predictors."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from sheetfit.core.arrays import Floats
from sheetfit.core.checks import whole
from sheetfit.core.columns import Columns, complete_numbers
from sheetfit.core.errors import SheetfitError
from sheetfit.core.fit import Fit
from sheetfit.core.names import listing
from sheetfit.core.results import ResultTable
from sheetfit.core.selection.folds import FOLDS, SEED, Folds
from sheetfit.core.selection.scaling import Scaler
from sheetfit.core.selection.space import compressed
from sheetfit.core.shrinkage.shrunk import Shrunk
from sheetfit.core.shrinkage.standardized import Axes, Standardized
from sheetfit.core.shrinkage.tuning import Tuning


class Components(ResultTable):
    """The variance along each component. `loadings` and `scores` have a column for each."""

    def __init__(self, columns: Columns, own_units: bool, components: int | None) -> None:
        names, values, account = complete_numbers(columns)
        self._table, self._names, self._excluded = columns.table, names, account.excluded
        n = account.used
        scaler, scaled = Scaler.learn(np.array(values).T, np.ones(n), constant=True)
        varies = scaler.spreads < np.inf
        if not varies.any():
            raise SheetfitError("No column varies over the rows used; choose others, or add rows.")
        # Variances are those of a sample, with n - 1.
        spreads = np.where(varies, scaler.spreads, 0) * math.sqrt(n / (n - 1))
        self._scaled = scaled * spreads if own_units else scaled
        lengths, directions, _ = Axes.of(compressed(self._scaled))
        shares = (lengths / lengths[0]) ** 2 / ((lengths / lengths[0]) ** 2).sum()
        labels = [f"PC{number}" for number in range(1, len(lengths) + 1)]
        notes = [
            "The columns keep their units, so these are the components of the covariances."
            if own_units
            else "Each column was standardized, so these are the components of the correlations."
        ]
        if not varies.all():
            notes.append(f"What does not vary loads 0: {listing(np.array(names)[~varies])}.")
        figures = {"variance": lengths**2, "share": shares, "cumulative_share": shares.cumsum()}
        super().__init__("Explained variance", {"component": labels} | figures, notes, account)

        shown = len(labels) if components is None else whole("components", components, 1)
        largest = np.abs(directions).round(10).argmax(axis=0)
        signs = np.sign(directions[largest, np.arange(len(labels))])
        self._labels, self._directions = labels[:shown], (directions * signs + 0.0)[:, :shown]
        note = "Each component's loadings have squares that sum to 1, and its largest is positive."
        self.loadings = self._by_component("Loadings", {"column": names}, self._directions, note)

    @property
    def scores(self) -> ResultTable:
        rows = self._table.read(self._names, as_numbers=set(self._names)).rows
        rows = rows[~np.isin(rows, [each.row for each in self._excluded])]
        scores = self._scaled @ self._directions * math.sqrt(len(rows) - 1)
        return self._by_component("Scores", {"row": rows}, scores)

    def _by_component(
        self, title: str, first: dict[str, Any], values: Floats, *notes: str
    ) -> ResultTable:
        columns = first | dict(zip(self._labels, values.T, strict=True))
        return ResultTable(title, columns, notes, self.account, self._labels)


def pca(
    data: Any,
    columns: str | Iterable[Any] | None = None,
    *,
    own_units: bool = False,
    components: int | None = None,
    **rules: Any,
) -> Components:
    """Of the columns named, or of all numeric ones. `components` limits loadings and scores."""
    return Components(Columns.of(data, columns, **rules), own_units, components)


def pcr(
    fit: Fit,
    components: int | None = None,
    *,
    rule: str = "min",
    folds: int = FOLDS,
    seed: int = SEED,
) -> Shrunk:
    """Regress y on the predictors' leading components; by default, cross-validation counts them."""
    data = Standardized.of(fit)
    variances = np.r_[0, data.axes[0].lengths ** 2]
    path = partial(_slopes, most=len(variances) - 1)
    if components is None:
        tuning = Tuning.of(fit, path, rule, Folds.of(fit, folds, seed))
    else:
        tuning = Tuning(whole("components", components, 0, len(variances) - 1), {}, [])
    shares = variances.cumsum() / variances.sum()
    settings = {"components": np.arange(len(variances)), "share_of_x": shares}
    note = "The components are those of the standardized predictors, and take no account of y."
    title = "Coefficients from principal components"
    return Shrunk(title, fit, data, settings, path(data), tuning, [note])


def _slopes(data: Standardized, most: int) -> Floats:
    """With 0 to `most` components. A fold that has fewer goes on with all that it has."""
    (lengths, directions, _), y = data.axes
    steps, found = np.zeros((len(directions), most + 1)), min(len(lengths), most)
    steps[:, 1 : found + 1] = (directions * (y / lengths))[:, :found]
    return steps.cumsum(axis=1)
