"""The entries for ridge, lasso, elastic net, principal components, and regression on them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from sheetfit.core.catalogue.entries import Analysis, Tables
from sheetfit.core.catalogue.prediction import NEW_ROWS
from sheetfit.core.catalogue.selection import FOLDING
from sheetfit.core.columns import Columns
from sheetfit.core.design.typed_rows import rows_asked
from sheetfit.core.model import Model
from sheetfit.core.options import Option
from sheetfit.core.shrinkage import elastic_net, lasso, pca, pcr, ridge
from sheetfit.core.shrinkage.penalties import MIX
from sheetfit.core.shrinkage.shrunk import Shrunk
from sheetfit.core.shrinkage.tuning import RULES
from sheetfit.core.table import Table


def _shrink(
    method: Callable[..., Shrunk],
    model: Model,
    *,
    new_rows: Table | None,
    at: tuple[str, ...],
    **own: Any,
) -> Tables:
    asked, found = rows_asked(model.design, new_rows, at), method(model, **own)
    tables: Tables = {"coefficients": found, "statistics": found.statistics, "path": found.path}
    predictions = found.predict(asked)
    return {**tables, "predictions": predictions} if len(predictions) else tables


def _pca(columns: Columns, *, scores: bool, **options: Any) -> Tables:
    found = pca(columns, **options)
    rows = {"scores": found.scores} if scores else {}
    return {"variance": found, "loadings": found.loadings, **rows}


_PENALTY = Option(
    "penalty", "the penalty (default: by cross-validation)", float, placeholder="SIZE"
)
_MIX = Option("mix", "the lasso's share of the penalty", float, MIX, placeholder="SHARE")
_COMPONENTS = Option(
    "components", "how many components to use (default: by cross-validation)", int, placeholder="N"
)
_SHARED = (
    Option("rule", "the least error, or the simplest fit near it", str, "min", (*RULES,)),
    *FOLDING,
    *NEW_ROWS,
)

ENTRIES = (
    Analysis(
        "ridge",
        "Ridge regression",
        "Shrink a model's coefficients, to steady those of related predictors.",
        "model",
        partial(_shrink, ridge),
        (_PENALTY, *_SHARED),
        details=("path",),
    ),
    Analysis(
        "lasso",
        "Lasso",
        "Shrink a model's coefficients, and set the weakest to zero.",
        "model",
        partial(_shrink, lasso),
        (_PENALTY, *_SHARED),
        details=("path",),
    ),
    Analysis(
        "elastic-net",
        "Elastic net",
        "Shrink a model's coefficients by a mix of lasso and ridge.",
        "model",
        partial(_shrink, elastic_net),
        (_PENALTY, _MIX, *_SHARED),
        details=("path",),
    ),
    Analysis(
        "pca",
        "Principal components",
        "Find the principal components of some columns, with loadings and explained variance.",
        "columns",
        _pca,
        (
            Option("components", "how many components get loadings", int, placeholder="N"),
            Option("own_units", "do not standardize the columns", bool, False),
            Option("scores", "list each row's scores", bool, False),
        ),
    ),
    Analysis(
        "pcr",
        "Component regression",
        "Regress y on the leading principal components of the predictors.",
        "model",
        partial(_shrink, pcr),
        (_COMPONENTS, *_SHARED),
    ),
)
