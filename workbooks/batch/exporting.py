"""The files of a batch's summary: a workbook, and CSV or JSON."""

import csv
import json
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from sheetfit.core.account import Account
from sheetfit.core.errors import SheetfitError
from sheetfit.core.results import ResultTable
from sheetfit.workbooks.batch import records
from sheetfit.workbooks.batch.summary import Summary
from sheetfit.workbooks.layout import Sheet, Style
from sheetfit.workbooks.reports.charts import CHART_ROWS, CHART_WIDTH, draw_all, in_grid
from sheetfit.workbooks.reports.groups import coefficient_plots, entry_label, number_axes
from sheetfit.workbooks.reports.margin import finish
from sheetfit.workbooks.reports.page import Page
from sheetfit.workbooks.reports.tables import LINE, aligned, columns_of
from sheetfit.workbooks.style import HEADING, MUTED, ORANGE
from sheetfit.workbooks.writing import write_workbook
from sheetfit.workbooks.writing.files import check_replaceable, numbered

_FORMULA_STARTS = "=", "+", "-", "@", "\t", "\r", "\n"
_SPAN = 6  # columns under a chart
_NARROW = 56  # pixels


def write_summary(summary: Summary, path: Path, form: str, *, force: bool) -> Summary:
    summary = replace(summary, outputs=(path,))
    files: dict[Path, Callable[[Path], object]] = {path: partial(_workbook, summary)}
    if form == "json":
        files[path.with_suffix(".json")] = partial(_json, summary)
    else:
        for name, table in summary.tables.items():
            files[path.with_name(f"{path.stem} {name}.csv")] = partial(_csv, table)
    made_from = records.digest([summary.about, *map(_column_digests, summary.tables.values())])
    outputs, notes = [], list(summary.notes)
    for wanted, write in files.items():
        outputs.append(_place(wanted, write, made_from, notes, force))
    return replace(summary, outputs=tuple(outputs), notes=notes)


def _column_digests(table: ResultTable) -> list[str]:
    return [records.digest([name, table[name].tolist()]) for name in table.columns]


def _place(
    wanted: Path, write: Callable[[Path], object], made_from: str, notes: list[str], force: bool
) -> Path:
    """Write a file or, rather than lose a long run's results, the next of its name that is free."""
    for path in numbered(wanted):
        try:
            record, content = records.read_record(path), records.file_digest(path)
            if record and (record.made_from, record.content) == (made_from, content):
                return path
            if not force:
                records.check_ours(path, record, content)
            if content:
                check_replaceable(path)
            break
        except (SheetfitError, OSError) as error:
            if not path.exists():
                raise
            notes.append(str(error))
    with records.staging(path) as staged:
        write(staged)
        records.publish(staged, path, made_from, content, None, in_place=False)
    return path


def _json(summary: Summary, path: Path) -> None:
    path.write_text(json.dumps(summary.rows()), encoding="ascii")


def _csv(table: ResultTable, path: Path) -> None:
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(map(_field, table.columns))
        rows.writerows(map(_field, row.values()) for row in table)


def _field(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS):
        return f"'{value}"
    return None if isinstance(value, float) and math.isnan(value) else value


def _workbook(summary: Summary, path: Path) -> None:
    write_workbook(path.with_suffix(".xlsx"), list(_sheets(summary))).path.rename(path)


def _sheets(summary: Summary) -> Iterator[Sheet]:
    """The overview and its charts, then each table on a sheet of its own, ready to filter."""
    page = Page("Summary")
    page.text(1, 1, "BATCH SUMMARY", Style(bold=True))
    row = page.paragraphs(2, 1, [*summary.about, summary.tally()], LINE)
    row = page.paragraphs(row, 1, summary.failure_lines(), LINE, Style(colour=ORANGE))
    labels = [entry_label(each) for each in summary["fits"]]
    plots = coefficient_plots(summary.tables, labels)
    page.sheet.widths |= dict.fromkeys(range(1, 2 * _SPAN + 1), (CHART_WIDTH + 10) // _SPAN)
    page.right, page.bottom = 2 * _SPAN, row + math.ceil(len(plots) / 2) * CHART_ROWS
    draw_all(page, in_grid(plots, row + 1, 1, 2, _SPAN), page.right + 2)
    number_axes(page.sheet, len(labels))
    if any(plot.thinned for plot in plots):
        page.text(
            row, 1, "The charts show the most extreme points, and a sample of the rest.", MUTED
        )
    yield from finish(page, Account(0))
    for name, table in summary.tables.items():
        page = Page(table.heading(name))
        page.text(1, 1, table.title, HEADING)
        page.table(3, 1, aligned(columns_of(table)))
        page.sheet.widths[1] = _NARROW
        yield from finish(page, Account(0))
