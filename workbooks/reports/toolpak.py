"""The sheets of the Analysis ToolPak's tools besides Regression, cell for cell."""

from collections.abc import Sequence
from typing import Any

from sheetfit.core.cells import MAX_COLUMNS
from sheetfit.core.errors import SheetfitError, option
from sheetfit.core.fit import confidence_level
from sheetfit.core.results import ResultTable
from sheetfit.workbooks.analysing.outcome import Outcome
from sheetfit.workbooks.layout import Sheet, Style
from sheetfit.workbooks.reports.margin import finish
from sheetfit.workbooks.reports.page import Column, Page
from sheetfit.workbooks.style import HEADER, INDENTED, LABEL, MUTED

_SAMPLE = Style(italic=True, align="right", bottom="medium", number_format="General")
_ACROSS = HEADER._replace(align="center_across")

_SUMMARY = {"Count": "count", "Sum": "sum", "Average": "mean", "Variance": "variance"}
_STATISTICS = {
    "Mean": "mean",
    "Standard Error": "std_error",
    "Median": "median",
    "Mode": "mode",
    "Standard Deviation": "std_deviation",
    "Sample Variance": "variance",
    "Kurtosis": "kurtosis",
    "Skewness": "skewness",
    "Range": "range",
    "Minimum": "minimum",
    "Maximum": "maximum",
    "Sum": "sum",
    "Count": "count",
}
_MARGIN = 8  # columns that the notes may take
_ROOM_FOR_MARK = 140  # pixels
_LEAST_COLUMNS = 5  # so that the lines under a small table never run into the margin


def anova_single(outcome: Outcome) -> list[Sheet]:
    groups, page = outcome.table("groups"), _anova_page(outcome)
    page.text(3, 1, "SUMMARY")
    row = page.table(4, 1, [Column("Groups", groups["group"], style=LABEL), *_figures(groups)])
    return _with_anova(page, row, outcome)


def anova_two_factor(outcome: Outcome) -> list[Sheet]:
    page = _anova_page(outcome)
    summarise = _with_replication if "cells" in outcome.tables else _without_replication
    return _with_anova(page, summarise(page, outcome), outcome)


def _without_replication(page: Page, outcome: Outcome) -> int:
    rows, columns = outcome.table("rows"), outcome.table("columns")
    labels = Column("SUMMARY", [*rows["row"], None, *columns["column"]], style=LABEL)
    figures = [
        Column(header, [*rows[name].tolist(), None, *columns[name].tolist()])
        for header, name in _SUMMARY.items()
    ]
    return page.table(3, 1, [labels, *figures])


def _with_replication(page: Page, outcome: Outcome) -> int:
    cells, samples, columns = (outcome.table(name) for name in ("cells", "samples", "columns"))
    width, row = len(columns), 4
    _check_width(width + 2)
    page.cell(3, 1, "SUMMARY")
    for place, label in enumerate([*columns["column"], "Total"], 2):
        page.cell(3, place, label, LABEL._replace(align="right"))
    of_cells, of_samples = _lines(cells), _lines(samples)
    for i, label in enumerate(samples["sample"]):
        row = _sample(page, row, label, [*of_cells[i * width : (i + 1) * width], of_samples[i]])
    return _sample(page, row, "Total", [*_lines(columns), ()]) - 1


def _lines(summary: ResultTable) -> list[Sequence[float]]:
    return list(zip(*(summary[name].tolist() for name in _SUMMARY.values()), strict=True))


def _sample(page: Page, row: int, label: Any, columns: Sequence[Sequence[float]]) -> int:
    """A ruled name over four rows of figures. Returns the row where the next would start."""
    for place, values in enumerate([list(_SUMMARY), *columns], 1):
        page.cell(row, place, label if place == 1 else None, _SAMPLE)
        page.column(row + 1, place, Column(None, values))
    return row + len(_SUMMARY) + 2


def _figures(summary: ResultTable) -> list[Column]:
    return [Column(header, summary[name]) for header, name in _SUMMARY.items()]


def _anova_page(outcome: Outcome) -> Page:
    page = Page(outcome.analysis.title)
    page.text(1, 1, outcome["anova"].title)
    return page


def _with_anova(page: Page, row: int, outcome: Outcome) -> list[Sheet]:
    """`row` is the first below the summary."""
    anova = outcome.table("anova")

    def column(header: str, name: str, lacking: int = 0) -> Column:
        """The error row lacks F, and the total, which follows a blank row, lacks MS too."""
        *above, total = anova[name].tolist()
        cells = [*above, None, total]
        cells[len(cells) - lacking :] = [None] * lacking
        return Column(header, cells, is_p=name == "p")

    columns = [
        column("Source of Variation", "source"),
        column("SS", "ss"),
        column("df", "df"),
        column("MS", "ms", lacking=2),
        column("F", "f", lacking=3),
        column("P-value", "p", lacking=3),
        column("F crit", "f_crit", lacking=3),
    ]
    page.text(row + 2, 1, "ANOVA")
    page.table(row + 3, 1, columns)
    return _finish(page, outcome, f"F crit is for alpha = {outcome.settings['alpha']:g}.")


def triangle(outcome: Outcome) -> list[Sheet]:
    page = Page(outcome.analysis.title)
    square = outcome.table(next(iter(outcome.tables)))
    labels = square["variable"]
    columns = [
        Column(
            label, [*[None] * i, *square[name][i:].tolist()], alike=square.title == "Correlation"
        )
        for i, (label, name) in enumerate(zip(labels, square.columns[1:], strict=True))
    ]
    page.table(1, 1, [Column(None, labels, style=LABEL), *columns])
    return _finish(page, outcome)


def describe(outcome: Outcome) -> list[Sheet]:
    page, table = Page(outcome.analysis.title), outcome.table("statistics")
    _check_width(2 * len(table))
    settings, shown = outcome.settings, dict(_STATISTICS)
    for name in "largest", "smallest":
        if name in table:
            shown[f"{name.title()}({settings[name]})"] = name
    if "margin" in table:
        percent = round(confidence_level(settings["confidence"]) * 100, 10)
        shown[f"Confidence Level({percent!r}%)"] = "margin"
    for i, row in enumerate(table):
        figures = [row[name] for name in shown.values()]
        style = Style(number_format=INDENTED if i else None)
        names = Column(row["variable"], [None, *shown], style=style)
        page.table(1, 2 * i + 1, [names, Column(None, [None, *figures])], _ACROSS)
    return _finish(page, outcome)


def _check_width(columns: int) -> None:
    if columns + _MARGIN > MAX_COLUMNS:
        raise SheetfitError(
            f"The report needs {columns:,} columns, more than a sheet has room for; choose fewer "
            f"variables, or give {option('write', False)}."
        )


def _finish(page: Page, outcome: Outcome, *remarks: str) -> list[Sheet]:
    """Say under the ToolPak's cells where the data came from, and beside them what was left out."""
    for row, line in enumerate([*outcome.about, *remarks], page.bottom + 2):
        page.text(row, 1, line, MUTED)
    page.right = max(page.right + 1, _LEAST_COLUMNS)  # sheetfit's mark gets a column of its own
    page.sheet.widths[page.right] = _ROOM_FOR_MARK
    return finish(page, outcome.account, outcome.notes)
