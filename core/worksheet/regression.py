"""The functions that show a regression otherwise than as one of its tables."""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from sheetfit.core.catalogue import ANALYSES
from sheetfit.core.errors import ExcelError, UsageError, option
from sheetfit.core.headings import heading
from sheetfit.core.model import Model
from sheetfit.core.names import find_name, name_key, suggestion
from sheetfit.core.options import Option
from sheetfit.core.results import ResultTable
from sheetfit.core.summary_output import STATISTICS, TITLES, summary_output
from sheetfit.core.worksheet.analyses import (
    MODEL,
    OPTIONS,
    argument_of,
    column_named,
    options_of,
    run,
)
from sheetfit.core.worksheet.function import Function
from sheetfit.core.worksheet.ranges import Value
from sheetfit.core.worksheet.settings import keyword, read_settings
from sheetfit.core.worksheet.showing import Cells, labelled, lines, rectangle, with_account
from sheetfit.core.worksheet.subjects import Fitted, one_fitted

_REPORT = ANALYSES["report"]

_STATISTIC = Option(
    "statistic",
    "n, df_model, df_residual, multiple_r, r_squared, adj_r_squared, std_error, f, f_p, "
    "log_likelihood, aic, bic, ss_regression, ss_residual or ss_total; "
    "with a term, estimate, std_error, t, p, lower or upper",
)
_TERM = Option("term", 'the coefficient that is meant, such as "Hours" or "Intercept"')
_SKIP = Option(
    "skip_bad", "leave out rows with an error or stray text, as blank ones are", bool, False
)
_SHOW = Option("show", 'one column alone, such as "residual", or the table "dfbetas"')

_SUMS = "ss_regression", "ss_residual", "ss_total"
_TOOLPAK_NAMES = {**STATISTICS, "Significance F": "f_p"}
_TOOLPAK_COLUMNS = {"Coefficient": "estimate", "t Stat": "t", "P-value": "p"}
# Reasons for leaving a row out that need no telling: it has a gap, or it is no observation.
_HARMLESS = re.compile(
    r"blank|too early for |summary row|repeated header|.* stands for a missing value", re.DOTALL
)
_PASSED_ON = re.compile(r"error (#NULL!|#DIV/0!|#REF!|#NAME\?|#NUM!|#N/A)")


def _function(
    name: str, help: str, show: Callable[..., Cells], *own: Option, required: int = 0
) -> Function:
    def compute(first: Value, second: Value, *values: Value) -> Cells:
        given = dict(zip((each.name for each in own), values, strict=False))
        settings = read_settings([*options_of(_REPORT), *own], given, values[-1])
        fitted = one_fitted(first, second, settings)
        if show is not _excluded:  # which is for finding out why a fit is refused
            run(_REPORT, fitted.model, settings)
        return show(fitted, **{each.name: settings[each.name] for each in own})

    arguments = (argument_of(o)._replace(optional=i >= required) for i, o in enumerate(own))
    return Function(name, help, (*MODEL, *arguments, OPTIONS), compute)


def _regress(fitted: Fitted) -> Cells:
    rows: dict[int, Any] = {row: [title] for row, title in TITLES.items()}
    for part in summary_output(fitted.model, fitted.numeric_headers):
        columns = ([each.header, *each.values] for each in part.columns)
        rows.update(enumerate(zip(*columns, strict=True), part.row))
    block = rectangle(rows.get(row, ()) for row in range(1, max(rows) + 1))
    return with_account(block, fitted.model.account)


def _stat(fitted: Fitted, statistic: str | None, term: str | None, skip_bad: bool) -> Cells:
    model = _vouched_for(fitted.model, skip_bad)
    if term is None:
        values = {**model.statistics, **dict(zip(_SUMS, model.regression_anova["ss"], strict=True))}
        name = _statistic_named(statistic or "", values, _TOOLPAK_NAMES)
    else:
        row = model.terms.index(_term_named(term, model.terms))
        values = {name: model.coefficients[name][row] for name in model.coefficients.columns[1:]}
        name = _statistic_named(statistic or "", values, _TOOLPAK_COLUMNS)
    if not math.isfinite(values[name]):
        reason = " ".join([f"This fit has no {heading(name)}.", *model.notes[:1]])
        raise ExcelError("#N/A" if math.isnan(values[name]) else "#NUM!", reason)
    return rectangle([[values[name]]])


def _term_named(text: str, terms: Sequence[str]) -> str:
    """Also as in a model formula, since few keyboards have the × of an interaction."""

    def key(name: str) -> str:
        return re.sub(r" ?[:*×] ?", ":", name_key(name)).replace("(intercept)", "intercept")

    alike = [each for each in terms if key(each) == key(text)]
    return alike[0] if len(alike) == 1 else find_name(text, terms, "term")


def _statistic_named(text: str, values: Mapping[str, Any], aliases: Mapping[str, str]) -> str:
    if text in values:
        return text

    def key(name: str) -> str:
        return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())

    spellings = {name: name for name in values} | {heading(name): name for name in values}
    for spelling, name in (*spellings.items(), *aliases.items()):
        if key(spelling) == key(text):
            return name
    if "estimate" not in values and key(text) in ("estimate", "t", "p", "lower", "upper"):
        raise UsageError(f'"{text}" belongs to a coefficient; name its term in the next argument.')
    raise UsageError(f'There is no statistic "{text}"; {suggestion(text, values)}')


def _equation(fitted: Fitted, skip_bad: bool) -> Cells:
    return rectangle([line] for line in lines(_vouched_for(fitted.model, skip_bad).equation()))


def _vouched_for(model: Model, skip_bad: bool) -> Model:
    """A single value cannot say that rows were left out, so only a gap may cost it one."""
    for _, cell, reason in () if skip_bad else model.excluded:
        if not _HARMLESS.match(reason):
            error = _PASSED_ON.match(reason)
            raise ExcelError(
                error[1] if error else "#VALUE!",
                f"{cell}: {reason}; mend it, or leave such rows out with {option('skip_bad')}.",
            )
    return model


def _residuals(fitted: Fitted, show: str | None) -> Cells:
    model, rows = fitted.model, np.arange(fitted.rows.start, fitted.rows.stop)
    wants_dfbetas = keyword(show or "") == "dfbetas"
    table = model.dfbetas() if wants_dfbetas else model.observations
    names = (
        [column_named(show, table, ["dfbetas"])] if show and not wants_dfbetas else table.columns
    )

    def row_for_row(values: Any) -> Any:
        if len(values) == len(rows):
            return values
        column = np.full(len(rows), np.nan)
        column[model.design.positions] = values
        return column

    columns = {name: rows if name == "row" else row_for_row(table[name]) for name in names}
    shown = ResultTable(table.title, columns, verbatim=table.verbatim)
    return with_account(labelled(shown), model.account)


def _excluded(fitted: Fitted) -> Cells:
    account = fitted.model.account
    converted = [(row, cell, f"used; {reason}") for row, cell, reason in account.converted]
    return rectangle([("Row", "Cell", "Reason"), *account.excluded, *converted, [account.summary]])


FUNCTIONS = (
    _function("SF_REGRESS", "Give the Analysis ToolPak's regression output, live.", _regress),
    _function(
        "SF_STAT",
        "Give one statistic of a regression or of one of its coefficients.",
        _stat,
        _STATISTIC,
        _TERM,
        _SKIP,
        required=1,
    ),
    _function(
        "SF_RESIDUALS",
        "Give fitted values, residuals, leverage and influence, row for row with the data.",
        _residuals,
        _SHOW,
    ),
    _function("SF_EQUATION", "Write a regression's fitted equation as text.", _equation, _SKIP),
    _function(
        "SF_EXCLUDED",
        "List the rows that a regression leaves out and the cells that it converts, and why.",
        _excluded,
    ),
)
