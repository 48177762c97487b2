"""The entries for collinearity, correlation and coded columns."""

from sheetfit.core import coded, correlation
from sheetfit.core.catalogue.entries import Analysis, Tables
from sheetfit.core.columns import Columns
from sheetfit.core.design import Coding
from sheetfit.core.model import Model
from sheetfit.core.options import FITTING, Option, reference_levels


def _vif(model: Model) -> Tables:
    return {
        "vif": model.vif(),
        "condition_indices": model.condition_indices(),
        "standardized": model.standardized(),
    }


def _correlate(columns: Columns, *, confidence: float) -> Tables:
    sample = correlation.Sample.of(columns)
    pairs = correlation.pearson(sample, confidence)
    tables = {"matrix": pairs.matrix, "correlations": pairs}
    if len(sample.names) > 2:
        tables["partial_correlations"] = correlation.partial(sample, confidence)
    return tables


def _dummies(columns: Columns, *, coding: Coding, reference: tuple[str, ...]) -> Tables:
    return {"dummies": coded.dummies(columns, coding=coding, reference=reference_levels(reference))}


def _as_in_fitting(*names: str) -> tuple[Option, ...]:
    return tuple(each for each in FITTING if each.name in names)


ENTRIES = (
    Analysis(
        "vif",
        "Collinearity",
        "Give a model's VIFs, condition indices and standardized coefficients.",
        "model",
        _vif,
    ),
    Analysis(
        "correlation",
        "Correlations",
        "Correlate each pair of columns, with p-values, intervals and partial correlations.",
        "columns",
        _correlate,
        _as_in_fitting("confidence"),
    ),
    Analysis(
        "design-matrix",
        "Design matrix",
        "Write a model's y and coded columns, row for row with the data, ready for LINEST.",
        "model",
        lambda model: {"design": model.design_matrix()},
    ),
    Analysis(
        "dummies",
        "Dummies",
        "Write the dummy columns of categories, row for row with the data.",
        "columns",
        _dummies,
        _as_in_fitting("coding", "reference"),
    ),
)
