"""The Diagnostics sheet: the findings first, then the pictures and figures behind them."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from sheetfit.core.account import Account, count
from sheetfit.core.catalogue import Tables
from sheetfit.core.cells import quote_sheet
from sheetfit.core.diagnostics import Findings
from sheetfit.core.diagnostics.battery import obstacle
from sheetfit.core.results import display, wrapped
from sheetfit.workbooks.analysing.outcome import Outcome
from sheetfit.workbooks.layout import Content, Formula, Sheet, Style
from sheetfit.workbooks.pictures.residuals import PLOTS
from sheetfit.workbooks.reports.document import Document
from sheetfit.workbooks.reports.margin import add_account, finish
from sheetfit.workbooks.reports.page import Column
from sheetfit.workbooks.reports.tables import Stack, columns_of, finite
from sheetfit.workbooks.style import (
    ANY_P,
    BLUE,
    GREEN,
    MUTED,
    ORANGE,
    PLAIN,
    RED,
    WHOLE,
    restyled,
    tint,
)

_WIDTHS = 210, *[80] * 7, 170
_BESIDE_LABEL, _BESIDE_TEST, _IN_LAST_COLUMN = 128, 58, 25  # characters
_LEVELS = {
    "warning": ("Warning", Style(bold=True, fill=tint(RED, 0.6))),
    "note": ("Note", Style(fill=tint(ORANGE, 0.4))),
    "ok": ("OK", Style(fill=tint(GREEN, 0.3))),
}
_PLOT_FOR_TOPIC = {
    "Influence": "leverage",
    "Outliers": "cooks",
    "Unequal spread": "scale-location",
    "Autocorrelation": "order",
    "Normality": "histogram",
}
_ADVICE, _LINK = Style(italic=True, colour=BLUE), Style(colour=BLUE, align="left")
_INDENTED = '"  "@'
_STYLES = {
    name: Style(number_format=form)
    for form, names in {
        ANY_P: ("p", "p_hc3", "p_without", "bonferroni_p"),
        WHOLE: ("df", "df2"),
        "#,##0.000": ("statistic", "studentized", "dffits", "vif", "tolerance", "gvif_adjusted"),
    }.items()
    for name in names
}
_SHORT_HEADERS = {
    "std_error": "Std. error",
    "std_error_hc3": "HC3 error",
    "p_hc3": "HC3 p",
    "estimate_without": "Without",
    "cooks_distance": "Cook's D",
    "gvif_adjusted": "Adj. GVIF",
}


def lay_out(outcome: Outcome) -> list[Sheet]:
    findings, tables = outcome["findings"], outcome.tables
    assert isinstance(findings, Findings)
    if "tests" not in tables:
        tables = findings.with_evidence(outcome.settings["all_rows"])
    sheet = Document(outcome, "Diagnostics", _WIDTHS)
    _findings(sheet, findings)
    _sentences(sheet, tables["interpretation"])
    if not obstacle(outcome.subject):
        sheet.charts([PLOTS[name](findings.influence) for name in _telling_plots(findings)])
        sheet.row += 1
    _conclusion(sheet, tables["sensitivity"])
    _unusual_rows(sheet, tables["unusual_rows"], outcome)
    _tests(sheet, tables["tests"])
    if len(tables["vif"]):
        sheet.table(tables["vif"], list(_columns(tables["vif"]).values()))
    sheet.table(tables["press"])
    if outcome.analysis.name == "diagnose":  # else the Regression sheet has them
        sheet.row = add_account(sheet.page, sheet.row, 1, outcome.account)
    sheet.page.sheet.widths[len(_WIDTHS)] = _WIDTHS[-1]  # its lines are known to fit
    return [*sheet.finished(), *_every_row(outcome, tables)]


def _findings(sheet: Document, findings: Findings) -> None:
    levels = [each.level for each in findings.listed]
    warnings, notes = (levels.count(each) for each in ("warning", "note"))
    tally = [count(n, word) for n, word in ((warnings, "warning"), (notes, "note")) if n]
    sheet.heading(f"Findings: {' and '.join(tally) or 'nothing amiss'}")
    for level, topic, finding, cells, advice in findings.listed:
        word, style = _LEVELS[level]
        parts = [(finding, PLAIN), (cells and f"Cells: {cells}", MUTED), (advice, _ADVICE)]
        _labelled(sheet, f"{word}: {topic}", style, parts)
        sheet.row += level != "ok"
    sheet.row += levels[-1] == "ok"


def _sentences(sheet: Document, table: Any) -> None:
    if len(table):
        sheet.heading(table.title)
        for term, sentence in zip(table["term"].tolist(), table["sentence"].tolist(), strict=True):
            _labelled(sheet, term, PLAIN, [(sentence, PLAIN)])
        sheet.notes(table.notes)
        sheet.row += 1


def _labelled(
    sheet: Document, label: str, style: Style, parts: Sequence[tuple[str, Style]]
) -> None:
    """Paragraphs beside a label, whose fill runs down their whole height."""
    page, top = sheet.page, sheet.row
    for text, own in parts:
        if text:
            lines = wrapped(display(text), _BESIDE_LABEL)
            page.texts(sheet.row, 2, lines, restyled(own, number_format=_INDENTED))
            sheet.row += len(lines)
    page.cell(top, 1, label, style)
    page.tie(top + 1, sheet.row - 1)
    if style.fill and sheet.row > top + 1:
        page.texts(top + 1, 1, [None] * (sheet.row - top - 1), style)


def _telling_plots(findings: Findings) -> list[str]:
    """Two that every fit deserves, and two more if a finding calls for any."""
    topics = [each.topic for each in findings.listed if each.level != "ok"]
    called = [_PLOT_FOR_TOPIC[each] for each in topics if each in _PLOT_FOR_TOPIC]
    spare = ["histogram", "order"] if findings.influence.fit.correlated else ["leverage", "cooks"]
    return ["residuals", "qq", *list(dict.fromkeys(called and called + spare))[:2]]


def _conclusion(sheet: Document, table: Any) -> None:
    columns = _columns(table)
    holds, changes = columns.pop("holds").values, columns.pop("change").values
    verdicts = [
        change if each == "n/a" else f"{each.capitalize()}{change and '. '}{change}"
        for each, change in zip(holds, changes, strict=True)
    ]
    places, lines = _lines(verdicts, _IN_LAST_COLUMN)
    fill = _LEVELS["note"][1].fill
    shown = [*_spaced(columns.values(), places), Column("Holds?", lines)]
    sheet.table(table, shown, lambda i, j: fill if j == 8 and holds[places[i]] == "no" else None)


def _unusual_rows(sheet: Document, table: Any, outcome: Outcome) -> None:
    if not len(table):
        sheet.heading(table.title)
        sheet.notes(table.notes)
        sheet.row += 1
        return
    columns = _columns(table)
    del columns["row"], columns["residual"]
    cell, why = columns.pop("cell"), columns.pop("why")
    if area := outcome.subject.design.y_area:
        home = outcome.homes.get(area.sheet)  # a copy of the data may go by another name
        links = [_link(each, home.name if home else area.sheet) for each in cell.values]
        cell = Column("Cell (click to go there)", links, style=_LINK)
    reasons = [each.replace("Cook's distance past", "Cook's D >") for each in why.values]
    places, lines = _lines(reasons, _IN_LAST_COLUMN)
    sheet.table(table, [*_spaced([cell, *columns.values()], places), Column("Why", lines)])


def _link(cell: str, sheet: str | None) -> Content:
    if sheet:
        cell = f"{quote_sheet(sheet)}!{cell.rpartition('!')[2]}"
    text = cell.replace('"', '""')
    return Formula(f'HYPERLINK("#{text}","{text}")', cell)


def _tests(sheet: Document, table: Any) -> None:
    """The remarks run on to the right of the table."""
    columns, page, top = _columns(table), sheet.page, sheet.row + 2
    places, lines = _lines(columns.pop("remark").values, _BESIDE_TEST)
    width = page.sheet.widths[1]  # in which the tests' names are known to fit
    sheet.table(table, _spaced([columns.pop("test"), *columns.values()], places))
    page.sheet.widths[1] = width
    page.texts(top, 7, [each or None for each in lines], restyled(MUTED, number_format=_INDENTED))


def _lines(texts: Sequence[str], characters: int) -> tuple[list[int], list[str]]:
    """For each line, the number of its text. Not every viewer heightens a cell that wraps."""
    pairs = [(i, line) for i, text in enumerate(texts) for line in wrapped(text, characters)]
    return [i for i, _ in pairs], [line for _, line in pairs]


def _spaced(columns: Iterable[Column], places: list[int]) -> list[Column]:
    """With each value beside the first of its lines."""
    if places[-1:] == [len(places) - 1]:
        return list(columns)
    steps = list(pairwise([-1, *places]))
    return [
        each._replace(values=[each.values[i] if i > before else None for before, i in steps])
        for each in columns
    ]


def _every_row(outcome: Outcome, tables: Tables) -> list[Sheet]:
    """On a sheet of its own, which is too wide and long to print with the findings."""
    if "observations" not in tables:
        return []
    _, *moves = columns_of(tables["dfbetas"])
    named = [each._replace(header=f"DFBETAS {each.header}") for each in moves]
    *figures, why = columns_of(tables["observations"])
    stack = Stack(outcome, title="Observations")
    stack.table(tables["observations"], [*figures, *named, why])
    return finish(stack.page, Account(outcome.account.used))


def _columns(table: Any) -> dict[str, Column]:
    """Under headers that fit the sheet's narrow columns."""
    return {
        name: finite(column)._replace(
            header=_SHORT_HEADERS.get(name, column.header), style=_STYLES.get(name, column.style)
        )
        for name, column in zip(table.columns, columns_of(table), strict=True)
    }
