"""The sheet that compares groups, and the charts that compare any fits."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sheetfit.core.fit import INTERCEPT
from sheetfit.core.results import Result, ResultTable
from sheetfit.workbooks.analysing.outcome import Outcome
from sheetfit.workbooks.layout import Axis, Sheet
from sheetfit.workbooks.pictures.plots import Plot, Points
from sheetfit.workbooks.reports.tables import lay_out

_MOST_CHARTS = 12
_PALE = "#A9B4C2"
_MOST_WHISKERS = 30  # each is a series of its own
_LONGEST_KEY = 70  # characters under a chart
_LEAST_AXIS = 6  # on a shorter one, Excel marks the halves


def comparison(outcome: Outcome) -> list[Sheet]:
    labels = [entry_label(row) for row in outcome.table("fits")]
    sheets = lay_out(outcome, coefficient_plots(outcome.tables, labels))
    number_axes(sheets[0], len(labels))
    return sheets


def entry_label(fit: Mapping[str, object]) -> str:
    return " ".join(str(fit[key]) for key in ("file", "sheet", "group") if fit.get(key))


def coefficient_plots(tables: Mapping[str, Result], labels: list[str]) -> list[Plot]:
    """For each term, its estimate and interval in each fit. The intercept comes last."""
    table = tables.get("coefficients")
    if not isinstance(table, ResultTable) or not {"term", "estimate"} <= set(table.columns):
        return []
    key = ",  ".join(f"{number}: {label}" for number, label in enumerate(labels, 1))
    x_title = key if len(key) <= _LONGEST_KEY else "Fit, by its number in the table"
    models = table["model"].tolist() if "model" in table else [None] * len(table)
    rows: dict[tuple[str | None, str], list[int]] = {}
    for index, (model, term) in enumerate(zip(models, table["term"].tolist(), strict=True)):
        rows.setdefault((model, term), []).append(index)
    plots = []
    for model, term in sorted(rows, key=lambda each: each[1] == INTERCEPT)[:_MOST_CHARTS]:
        title = f"{term}, in {model}" if len(set(models)) > 1 else term
        plots.append(Plot(title, x_title, "Coefficient", _series(table, rows[model, term])))
    return plots


def _series(table: ResultTable, rows: list[int]) -> list[Points]:
    fit, estimate = (table[name][rows].astype(float) for name in ("fit", "estimate"))
    series = []
    if "lower" in table and "upper" in table:
        x = np.column_stack([fit, fit])
        y = np.column_stack([table[name][rows].astype(float) for name in ("lower", "upper")])
        if len(rows) > _MOST_WHISKERS:
            series = [Points(x.ravel(), y.ravel(), "Ends of its confidence interval", _PALE)]
        else:
            names = ["Confidence interval", *[None] * len(rows)]
            series = [Points(*each, _PALE, "line") for each in zip(x, y, names, strict=False)]
    return [*series, Points(fit, estimate, "Estimate")]


def number_axes(sheet: Sheet, fits: int) -> None:
    high = max(fits + 1, _LEAST_AXIS) if fits <= _MOST_WHISKERS else None
    sheet.charts[:] = [
        replace(each, x_axis=Axis(each.x_axis.title, 0, high, "0")) for each in sheet.charts
    ]
