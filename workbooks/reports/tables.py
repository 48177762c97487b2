"""The layout of an analysis that the ToolPak lacks: its result tables, one under another."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache

import numpy as np

from sheetfit.core.results import Result, Statistics
from sheetfit.workbooks.analysing.outcome import Outcome
from sheetfit.workbooks.layout import Sheet, Style
from sheetfit.workbooks.pictures.plots import Plot
from sheetfit.workbooks.reports.margin import finish
from sheetfit.workbooks.reports.page import Column, Page
from sheetfit.workbooks.style import HEADER, INDENTED, MUTED

Shade = Callable[[int, int], str | None]  # a cell's fill from its row and column, counted from 0

LINE = 100  # characters
_LEAST_COLUMNS = 9  # so that a line of text never runs into the margin
_SHORT = 60  # rows; notes under a longer table would not be found
_MOST_SHADED = 200  # rows; each shaded cell is laid out by itself
_WRAPPED_FROM = 26  # characters of a header
_INFINITE = math.inf, -math.inf


class Stack:
    """A titled page that is filled from the top. Each note stands once, by its first table."""

    top, line = 2, LINE

    def __init__(self, outcome: Outcome, lines: Iterable[str] = (), title: str = "") -> None:
        title = title or outcome.analysis.title
        self.page, self._outcome = Page(title), outcome
        self._said: set[str] = set()
        self.page.right = _LEAST_COLUMNS
        self.page.text(1, 1, title.upper(), Style(bold=True))
        self.row = self.page.paragraphs(self.top, 1, [*lines, *outcome.about], self.line)
        self.notes([*outcome.account.notes, *outcome.found.notes])
        self.row += 1

    def heading(self, text: str) -> None:
        self.page.heading(self.row, 1, text)
        self.row += 1

    def notes(self, notes: Iterable[str]) -> None:
        new = [note for note in dict.fromkeys(notes) if note not in self._said]
        self._said.update(new)
        top, self.row = self.row, self.page.paragraphs(self.row, 1, new, self.line, MUTED)
        self.page.tie(top, self.row - 1)

    def table(
        self, result: Result, columns: Sequence[Column] = (), shade: Shade | None = None
    ) -> None:
        """`columns` stand in for the result's own."""
        columns = aligned(columns or columns_of(result))
        height = len(columns[0].values)
        self.heading(result.title)
        if height > _SHORT:
            self.notes(result.notes)
        top = self.row
        self.row = self.page.table(top, 1, columns)
        if shade and height <= _MOST_SHADED:
            fills = {(top + 1 + i, 1 + j): shade(i, j) for i, j in np.ndindex(height, len(columns))}
            self.page.fill(fills)
        self.notes(result.notes)
        self.row += 1

    def sheets(self, plots: Sequence[Plot] = ()) -> list[Sheet]:
        self.notes(self._outcome.notes)
        return finish(self.page, self._outcome.account, plots=plots)


def lay_out(outcome: Outcome, plots: Sequence[Plot] = ()) -> list[Sheet]:
    stack = Stack(outcome)
    for result in outcome.tables.values():
        if len(result):
            stack.table(result)
    return stack.sheets(plots)


def columns_of(result: Result) -> list[Column]:
    """A result's columns under readable headers. What is undefined is left empty."""
    table = result.upright(readable=True) if isinstance(result, Statistics) else result
    alike = table.columns[0] == "row"
    return [
        Column(
            table.heading(name),
            [each if each == each else None for each in table[name].tolist()],
            name not in table.verbatim and (name == "p" or name.endswith("_p")),
            alike,
        )
        for name in table.columns
    ]


def finite(column: Column) -> Column:
    """A cell cannot hold infinity."""
    return column._replace(values=[None if each in _INFINITE else each for each in column.values])


def aligned(columns: Sequence[Column]) -> list[Column]:
    styled = []
    for place, (header, values, is_p, alike, style, _) in enumerate(columns):
        holds_text = isinstance(next(filter(None, values), None), str)
        styles = _styles(style, holds_text, place > 0, len(str(header)) > _WRAPPED_FROM)
        styled.append(Column(header, values, is_p, alike, *styles))
    return styled


@cache
def _styles(style: Style, holds_text: bool, inner: bool, long_header: bool) -> tuple[Style, Style]:
    """Of values and header: numbers to the right, and text to the left, clear of those before."""
    if style.align is None and holds_text:
        style = style._replace(align="left", number_format=INDENTED if inner else None)
    align, indent = style.align or "right", INDENTED if style.number_format == INDENTED else None
    wrap = long_header and align == "right"
    return style, HEADER._replace(align=align, number_format=indent, wrap=wrap)
