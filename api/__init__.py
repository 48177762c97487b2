"""Regression for people who live in Excel: `fit` for data in Python, `report` for a workbook."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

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

if TYPE_CHECKING:  # A type checker takes a name for public only if it is spelt twice.
    from sheetfit.core.cells import CellError as CellError
    from sheetfit.core.coded import dummies as dummies
    from sheetfit.core.comparison import compare as compare
    from sheetfit.core.correlation import correlation as correlation
    from sheetfit.core.correlation import partial_correlation as partial_correlation
    from sheetfit.core.errors import ExcelError as ExcelError
    from sheetfit.core.errors import SheetfitError as SheetfitError
    from sheetfit.core.errors import UsageError as UsageError
    from sheetfit.core.excel import correl as correl
    from sheetfit.core.excel import covariance_p as covariance_p
    from sheetfit.core.excel import covariance_s as covariance_s
    from sheetfit.core.excel import devsq as devsq
    from sheetfit.core.excel import f_dist_rt as f_dist_rt
    from sheetfit.core.excel import f_inv_rt as f_inv_rt
    from sheetfit.core.excel import forecast as forecast
    from sheetfit.core.excel import growth as growth
    from sheetfit.core.excel import intercept as intercept
    from sheetfit.core.excel import linest as linest
    from sheetfit.core.excel import logest as logest
    from sheetfit.core.excel import pearson as pearson
    from sheetfit.core.excel import rsq as rsq
    from sheetfit.core.excel import slope as slope
    from sheetfit.core.excel import steyx as steyx
    from sheetfit.core.excel import t_dist_2t as t_dist_2t
    from sheetfit.core.excel import t_inv_2t as t_inv_2t
    from sheetfit.core.excel import trend as trend
    from sheetfit.core.fitting import fit as fit
    from sheetfit.core.model import Model as Model
    from sheetfit.core.results import ResultTable as ResultTable
    from sheetfit.core.shrinkage import pca as pca
    from sheetfit.core.toolpak import anova_single as anova_single
    from sheetfit.core.toolpak import anova_two_factor as anova_two_factor
    from sheetfit.core.toolpak import covariance as covariance
    from sheetfit.core.toolpak import describe as describe
    from sheetfit.core.toolpak import toolpak_correlation as toolpak_correlation
    from sheetfit.workbooks.batch.running import batch as batch
    from sheetfit.workbooks.contents import tables as tables
    from sheetfit.workbooks.pictures.figures import plot as plot
    from sheetfit.workbooks.recalc import recalc as recalc
    from sheetfit.workbooks.refreshing.files import refresh as refresh
    from sheetfit.workbooks.reporting import report as report
else:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'sheetfit' has no attribute '{name}'")
        globals()[name] = value = getattr(import_module(f"sheetfit.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return __all__
