"""Regression for people who live in Excel: `fit` for data in Python, `report` for a workbook."""

# ruff: noqa: F401

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sheetfit.core.cells import CellError
    from sheetfit.core.coded import dummies
    from sheetfit.core.comparison import compare
    from sheetfit.core.correlation import correlation, partial_correlation
    from sheetfit.core.errors import ExcelError, SheetfitError, UsageError
    from sheetfit.core.excel import (
        correl,
        covariance_p,
        covariance_s,
        devsq,
        f_dist_rt,
        f_inv_rt,
        forecast,
        growth,
        intercept,
        linest,
        logest,
        pearson,
        rsq,
        slope,
        steyx,
        t_dist_2t,
        t_inv_2t,
        trend,
    )
    from sheetfit.core.fitting import fit
    from sheetfit.core.model import Model
    from sheetfit.core.results import ResultTable
    from sheetfit.core.shrinkage import pca
    from sheetfit.core.toolpak import (
        anova_single,
        anova_two_factor,
        covariance,
        describe,
        toolpak_correlation,
    )
    from sheetfit.workbooks.batch.running import batch
    from sheetfit.workbooks.contents import tables
    from sheetfit.workbooks.pictures.figures import plot
    from sheetfit.workbooks.recalc import recalc
    from sheetfit.workbooks.refreshing.files import refresh
    from sheetfit.workbooks.reporting import report

# Each name is loaded on first use, so that a process that needs one layer does not pay for all.
_NAMES = {
    "core.cells": "CellError",
    "core.coded": "dummies",
    "core.comparison": "compare",
    "core.correlation": "correlation partial_correlation",
    "core.errors": "ExcelError SheetfitError UsageError",
    "core.excel": "correl covariance_p covariance_s devsq f_dist_rt f_inv_rt forecast growth "
    "intercept linest logest pearson rsq slope steyx t_dist_2t t_inv_2t trend",
    "core.fitting": "fit",
    "core.model": "Model",
    "core.results": "ResultTable",
    "core.shrinkage": "pca",
    "core.toolpak": "anova_single anova_two_factor covariance describe toolpak_correlation",
    "workbooks.batch.running": "batch",
    "workbooks.contents": "tables",
    "workbooks.pictures.figures": "plot",
    "workbooks.recalc": "recalc",
    "workbooks.refreshing.files": "refresh",
    "workbooks.reporting": "report",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sheetfit' has no attribute '{name}'")
    globals()[name] = value = getattr(import_module(f"sheetfit.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
