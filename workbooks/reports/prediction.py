"""The Predictions sheet: the equation, a calculator, and each new row beside its prediction."""

import datetime as dt
import re
from contextlib import suppress
from itertools import count
from typing import Any

import numpy as np

from sheetfit.core.cells import Cell, address
from sheetfit.core.design import Encoding, NewRows
from sheetfit.core.equation.formula import TooLongError, write_formula
from sheetfit.core.formula.expressions import Expression, label
from sheetfit.core.model import Model
from sheetfit.core.names import listing
from sheetfit.core.prediction import Predictions, fitted_range, shown, unlogging
from sheetfit.workbooks.analysing.outcome import Outcome
from sheetfit.workbooks.layout import Formula, Sheet, Style
from sheetfit.workbooks.reports.page import Column, Page
from sheetfit.workbooks.reports.tables import LINE, Stack, columns_of
from sheetfit.workbooks.style import MUTED, ORANGE, PLAIN

_LONGEST_HINT = 70
_BEFORE_A_TERM = re.compile(r" (?=[-+] [-+.e\d]+\*)")
_INPUT = Style(fill="#FFF8E1", align="right", top="thin", bottom="thin")
_RESULT = Style(bold=True)


def add_predictions(page: Page, row: int, predictions: Predictions) -> None:
    """A table under the title PREDICTIONS, spaced as the ToolPak's are."""
    page.heading(row, 1, "PREDICTIONS", PLAIN)
    page.table(row + 2, 1, _columns(predictions))


def lay_out(outcome: Outcome) -> list[Sheet]:
    predictions, stack = outcome["predictions"], Stack(outcome)
    assert isinstance(predictions, Predictions)
    stack.heading("Equation")
    lines = _lines(str(outcome["equation"]["text"][0]))
    stack.row = stack.page.paragraphs(stack.row, 1, lines, LINE) + 1
    try:
        example = _example(outcome, predictions)
        stack.row = _calculator(stack.page, stack.row, outcome.subject, *example) + 1
    except TooLongError as error:
        stack.notes([f"There is no calculator. {error}"])
    if len(predictions):
        stack.table(predictions, _columns(predictions))
    return stack.sheets()


def _lines(equation: str) -> list[str]:
    """Broken between terms."""
    lines: list[str] = []
    for term in _BEFORE_A_TERM.split(equation):
        if lines and len(lines[-1]) + len(term) < LINE:
            lines[-1] += f" {term}"
        else:
            lines.append(f"   {term}" if lines else term)
    return lines


def _columns(predictions: Predictions) -> list[Column]:
    columns = dict(zip(predictions.columns, columns_of(predictions), strict=True))
    for expression, name in predictions.inputs.items():
        values = columns[name].values
        if predictions.encoding.day_zero(expression) is not None:
            columns[name] = Column(name, list(map(_date, values)))
        elif predictions.encoding.holds_labels(expression):
            columns[name] = Column(name, values, style=Style(align="center"))
        else:
            columns[name] = Column(name, values, style=Style(number_format="General"))
    for name in "extrapolation", "note":
        texts = [each or None for each in columns[name].values]
        columns[name] = Column(
            columns[name].header, texts, style=Style(colour=ORANGE, align="center")
        )
    if not any(columns["note"].values):
        del columns["note"]
    return list(columns.values())


def _example(outcome: Outcome, predictions: Predictions) -> tuple[NewRows, int]:
    """The row that the calculator starts with: the first predicted, or else a fitted one."""
    if (predicted := np.isfinite(predictions["predicted"])).any():
        return predictions.new_rows, int(predicted.argmax())
    design = outcome.subject.design
    rows = design.encoding.apply(outcome.found.table)
    return rows, int(design.positions[rows.complete[design.positions].argmax()])


def _calculator(page: Page, top: int, model: Model, rows: NewRows, index: int) -> int:
    """Returns the first row below it."""
    encoding, back = model.design.encoding, unlogging(model)
    places = dict(zip(encoding.inputs, count(top + 1)))
    row = top + 1 + len(places)
    below = row + 1 + bool(back)
    cells = {each: address(place, 2) for each, place in places.items()}
    spare = (address(each, 2) for each in count(below))
    whole, parts = write_formula(model, cells, spare, rows.sample, index)

    page.heading(top, 1, "Calculator: type over the shaded cells")
    for expression, place in places.items():
        (value,) = shown(expression, rows.inputs[expression][index : index + 1], encoding).tolist()
        page.cell(place, 1, label(expression))
        page.cell(place, 2, *_input(expression, value, encoding))
        page.text(place, 3, _hint(expression, encoding), MUTED)
    page.cell(row, 1, f"Predicted {model.design.response}", _RESULT)
    page.cell(row, 2, Formula(*whole), _RESULT)
    if back:
        with np.errstate(over="ignore"):
            median = back.function(np.array(whole.value)).item()
        page.cell(row + 1, 1, f"Median {label(back.original)}", _RESULT)
        page.cell(row + 1, 2, Formula(back.in_excel.format(address(row, 2)), median), _RESULT)
    for number, part in enumerate(parts.values()):
        page.cell(below + number, 1, f"Formula, part {number + 1}", MUTED)
        page.cell(below + number, 2, Formula(*part), MUTED)
    return below + len(parts)


def _input(expression: Expression, value: Any, encoding: Encoding) -> tuple[Cell, Style]:
    if encoding.day_zero(expression) is not None:
        return _date(value), _INPUT
    # As text, a label such as 007 or 1-2 stays what is typed.
    form = "@" if encoding.holds_labels(expression) else "General"
    return value, _INPUT._replace(number_format=form)


def _hint(expression: Expression, encoding: Encoding) -> str:
    levels = [each.levels for each in encoding.categories if each.expression == expression]
    if levels:
        text = f" one of {listing(levels[0])}"
    elif expression in encoding.ranges:
        text = " fitted from {} to {}".format(*fitted_range(expression, encoding))
    else:
        text = " a date" if encoding.day_zero(expression) else ""
    return text if len(text) <= _LONGEST_HINT else f"{text[:_LONGEST_HINT]}…"


def _date(text: str | None) -> Cell:
    with suppress(ValueError):  # such as a year past 9999
        if text:
            return (dt.datetime if " " in text else dt.date).fromisoformat(text)
    return text
