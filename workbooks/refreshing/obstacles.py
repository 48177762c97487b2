"""What forbids putting a fresh report in the place of a stale one."""

from collections.abc import Iterator

from sheetfit.core.cells import CellError, Uncalculated, address
from sheetfit.workbooks.finding import REPORT_MARK
from sheetfit.workbooks.freshness.fingerprint import (
    cells_digest,
    formulas_digests,
    titles_digest,
    unsteady,
)
from sheetfit.workbooks.freshness.values import as_grid
from sheetfit.workbooks.freshness.witnesses import agree
from sheetfit.workbooks.layout import Formula, Sheet, Strip
from sheetfit.workbooks.reading import Grid
from sheetfit.workbooks.refreshing.host import Host
from sheetfit.workbooks.refreshing.standing import Report
from sheetfit.workbooks.reports.live import LEVEL

_FIGURES = (int, float, CellError, Uncalculated)


def obstacle(report: Report, fresh: Sheet, host: Host) -> str | None:
    record, contents = report.record, host.contents(report.grid.name)
    if contents.extras or contents.charts != record.charts:
        return "It has comments, drawings, page headers, rules or protection of yours"
    if contents.series > record.series:
        return "A chart has a series or a trendline of yours"
    known = {titles_digest([each]) for each in contents.titles}  # a chart is described by its title
    described = (each for each in contents.descriptions if titles_digest([each]) not in known)
    if titles_digest([*contents.titles, *described]) != record.titles:
        return "A chart's title or alternative text has been edited"
    if _is_edited(report):
        return "Cells on it have been edited"
    old, new = report.grid, as_grid(fresh)
    moved = (at for at in _labels(old) if str(old.cell(*at)).split() != str(new.cell(*at)).split())
    if (at := next(moved, None)) and host.is_referred_to(old.name):
        label = f'"{str(old.cell(*at)).strip()}" is in {address(*at)}'
        return f"The workbook may refer to it, and its terms or tables would move ({label})"
    return None


def _is_edited(report: Report) -> bool:
    grid, record, (row, column) = report.grid, report.record, report.place
    formulas = {at: text.removeprefix("=") for at, text in report.formulas.items()}
    checks = sorted(at for at in formulas if at[0] == row and at[1] > column)
    blanks, (top, left, *_) = [report.place, *checks], record.linest or (0, 0)
    for at in unsteady(record.linest):
        cell = grid.cell(*at)
        if at == LEVEL:
            is_ours = cell == report.settings.get("confidence")
        else:  # What is typed in LINEST's way makes it fail.
            failed = isinstance(grid.cell(top, left), CellError)
            is_ours = isinstance(cell, CellError if failed else _FIGURES)
            if formulas.get(at) in ("", formulas.get((top, left))):
                formulas.pop(at, None)
        blanks += [at] * is_ours
    unseen = [formulas.pop(at) for at in checks]
    strips = [
        *(Strip(grid.top, number, cells) for number, cells in grid.columns.items()),
        *(Strip(*at, [None]) for at in blanks),
        *(Strip(*at, [Formula(text, None)]) for at, text in formulas.items()),
    ]
    cells, texts = cells_digest(strips, grid.date1904)
    which = int(report.has_moved)  # then Excel has rewritten the references to the data
    now = cells, formulas_digests(unseen)[which], formulas_digests(texts)[which]
    then = record.cells, record.checks[which], record.formulas[which]
    return now != then or (report.has_moved and not agree(texts, unseen, record.uses))


def _labels(grid: Grid) -> Iterator[tuple[int, int]]:
    """The texts that say what a figure is: those to its left, and the one above its column."""
    mark = max((n for n in grid.columns if grid.cell(1, n) == REPORT_MARK), default=0)
    rows = zip(*(grid.cells(n, 1, grid.bottom) for n in range(1, mark + 1)), strict=True)
    above: tuple[type, ...] = (type(None),) * mark
    for row, cells in enumerate(rows, 1):
        kinds = tuple(map(type, cells))
        if kinds != above or str in kinds:
            figures = [n for n, kind in enumerate(kinds) if kind in _FIGURES]
            yield from ((row - 1, n + 1) for n in figures if above[n] is str and row > 2)
            yield from ((row, n + 1) for n in range(max(figures, default=0)) if kinds[n] is str)
        above = kinds
