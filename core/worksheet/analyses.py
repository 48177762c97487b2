"""A worksheet function for every analysis of the catalogue."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sheetfit.core import diagnostics
from sheetfit.core.catalogue import Analysis, Tables
from sheetfit.core.errors import UsageError
from sheetfit.core.fit import Fit
from sheetfit.core.names import listing
from sheetfit.core.options import Option
from sheetfit.core.results import Result, ResultTable, Statistics
from sheetfit.core.table.places import spelt
from sheetfit.core.worksheet import subjects
from sheetfit.core.worksheet.function import Argument, Function, in_vba
from sheetfit.core.worksheet.new_rows import new_rows
from sheetfit.core.worksheet.ranges import OMITTED, Value
from sheetfit.core.worksheet.remembering import remembered
from sheetfit.core.worksheet.settings import FOR_COLUMNS, FOR_MODELS, keyword, read_settings
from sheetfit.core.worksheet.showing import Cells, labelled, lines, rectangle, with_account
from sheetfit.core.worksheet.signatures import in_fixed_order

MODEL = (
    Argument("y_or_table", "the column to explain, or a whole table with its headers"),
    Argument(
        "x_or_model", 'the predictors\' columns or, after a table, a model such as "Score ~ Hours"'
    ),
)
OPTIONS = Argument("options", 'other settings, as in "confidence=0.9; missing=-99"', optional=True)
SHOW = Option("show", 'another of its tables, one column of this one, or "notes"')

_SUBJECT_ARGUMENTS = {
    "model": MODEL,
    "models": (
        MODEL[0],
        Argument("x_or_model", "the first model's x range or formula, or a range of formulas"),
        Argument("other_model", "the next model's x range or formula, or more formulas", True),
    ),
    "columns": (Argument("data", "the columns, with their headers or without"),),
}
_NEW = Argument("new_rows", "the rows to predict (default: those where only y is blank)", True)
_NOT_IN_TEXT = "new_rows", "diagnostics"  # the one is a range, and the other is SF_DIAGNOSE's job


@dataclass(frozen=True)
class View:
    """Where a function departs from SF_ plus the analysis's name, giving its first table whole."""

    name: str | None = None
    help: str | None = None
    table: str | None = None
    without: tuple[str, ...] = ()  # columns
    arguments: tuple[str, ...] | None = None  # the options that have one; by default, all
    alone: Mapping[str, Callable[[Fit], Result]] = field(default_factory=dict)  # quicker singly


_CODED = "row", "reason"  # so that the columns can be handed to another function
_VIEWS = {
    "report": View(
        "SF_COEF",
        "Give a regression's coefficients, with standard errors, t, p and intervals.",
        "coefficients",
        arguments=(),
    ),
    "anova": View(table="terms"),
    "correlation": View(help="Give the matrix of correlations of some columns."),
    "design-matrix": View(without=_CODED),
    "diagnose": View(table="findings", alone=diagnostics.TABLES),
    "dummies": View(without=_CODED),
    "predict": View(
        help="Predict new rows, with intervals for the mean and for a single row.",
        table="predictions",
        arguments=("new_rows",),
    ),
    "vif": View(help="Give the variance inflation factor of each term of a model."),
}


def function_of(analysis: Analysis) -> Function:
    view, leading = _VIEWS.get(analysis.name, View()), _SUBJECT_ARGUMENTS[analysis.takes]
    name = view.name or f"SF_{keyword(analysis.name).upper()}"
    own = [o for o in analysis.options if view.arguments is None or o.name in view.arguments]
    arguments = in_fixed_order(name, [*leading, *map(argument_of, [*own, SHOW]), OPTIONS])

    def compute(*values: Value) -> Cells:
        given = {a.name.removesuffix("_"): v for a, v in zip(arguments, values, strict=True)}
        data, text = [given.pop(each.name) for each in leading], given.pop(OPTIONS.name)
        new = given.pop("new_rows", OMITTED)
        settings = read_settings([*options_of(analysis), SHOW], given, text)
        subject, settings["new_rows"] = _subject(analysis, data, new, settings)
        if make := view.alone.get(keyword(settings["show"] or view.table or "")):
            return with_account(labelled(make(subject)), subject.account)
        return _shown(run(analysis, subject, settings), view, settings["show"])

    return Function(name, view.help or analysis.help, arguments, compute)


def options_of(analysis: Analysis) -> list[Option]:
    """All that may stand in the options text."""
    shared = FOR_COLUMNS if analysis.takes == "columns" else FOR_MODELS
    return [*shared, *(each for each in analysis.options if each.name not in _NOT_IN_TEXT)]


def run(analysis: Analysis, subject: Any, settings: subjects.Settings) -> Tables:
    given = {each.name: settings[each.name] for each in analysis.options if each.name in settings}
    return remembered(analysis, subject, given)


def argument_of(declared: Option) -> Argument:
    if declared.name == "new_rows":
        return _NEW
    help, _, default = declared.help.partition(" (default: ")
    if declared.kind is bool and declared.default is not None:
        # The help of a switch describes its flag, which is the departure from the default.
        help = f"if {spelt(not declared.default)}, {help}"
    if declared.choices:
        help += f": {', '.join(map(str, declared.choices))}"
    if declared.many:
        help += ", or a range of several"
    if default or declared.default is not None:
        help += f" (default: {default.removesuffix(')') or spelt(declared.default)})"
    return Argument(in_vba(declared.name), help, optional=True)


def _subject(
    analysis: Analysis, values: Sequence[Value], new: Value, settings: subjects.Settings
) -> tuple[Any, Any]:
    """What the analysis takes, and any new rows."""
    if analysis.takes == "columns":
        return subjects.columns(values[0], settings), None
    if analysis.takes == "model":
        fitted = subjects.one_fitted(values[0], values[1], settings)
        return fitted.model, new_rows(new, fitted)
    models = subjects.fitted(values[0], values[1:], settings).models
    if len(models) < 2:
        raise UsageError("Give two or more models: another as the third argument, or a range.")
    return models, None


def _shown(tables: Tables, view: View, show: str | None) -> Cells:
    account = next((each.account for each in tables.values() if each.account), None)
    usual = tables[view.table] if view.table else next(iter(tables.values()))
    usual = usual.upright(readable=True) if isinstance(usual, Statistics) else usual
    if show is None:
        kept = [name for name in usual.columns if name not in view.without]
        return with_account(labelled(usual, kept), account)
    if keyword(show) in tables:
        return with_account(labelled(tables[keyword(show)]), account)
    if keyword(show) == "notes":
        notes = [note for each in tables.values() for note in each.notes]
        notes += account.notes if account else ()
        texts = [line for note in dict.fromkeys(notes) for line in lines(note)]
        return rectangle([text] for text in ["Notes", *texts])
    return with_account(labelled(usual, [column_named(show, usual, [*tables, "notes"])]), account)


def column_named(text: str, table: ResultTable, others: Sequence[str] = ()) -> str:
    """By its name or its heading. `others` is what else the text might have meant."""
    for name in table.columns:
        if keyword(text) in (keyword(name), keyword(table.heading(name))):
            return name
    tables = f"{listing(others)}, or " if others else ""
    raise UsageError(
        f'There is no "{text}" to show; choose {tables}one of the columns {listing(table.columns)}.'
    )
