"""Giving a report's sheets their record and their warning. No cell of the layout moves."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sheetfit.core.cells import MAX_COLUMNS, address
from sheetfit.workbooks.addresses import fixed
from sheetfit.workbooks.analysing.outcome import Outcome
from sheetfit.workbooks.finding import REPORT_MARK
from sheetfit.workbooks.freshness.fingerprint import (
    areas_digest,
    cells_digest,
    formulas_digests,
    titles_digest,
    unsteady,
)
from sheetfit.workbooks.freshness.probes import Watched, anchor
from sheetfit.workbooks.freshness.record import Record
from sheetfit.workbooks.freshness.sources import (
    columns_used,
    hidden_digest,
    is_filled,
    matrix_used,
    recorded_options,
)
from sheetfit.workbooks.freshness.values import as_grid
from sheetfit.workbooks.freshness.witnesses import witnesses
from sheetfit.workbooks.layout import Content, Formula, Sheet, Strip, Style
from sheetfit.workbooks.reading import Book
from sheetfit.workbooks.reports import lay_out
from sheetfit.workbooks.style import MUTED, pixels
from sheetfit.workbooks.text import free_sheet_names

WARNING = "OUT OF DATE: the data have changed. Refresh this report."
_UNWATCHED = "This report has too many columns to warn when they change."
_ALARM, _UNSEEN = Style(bold=True, colour="#C00000"), Style(number_format=";;;")
_LONGEST_TEXT = 32_767
_MOST_LISTED = 100  # sheets that a record lists, so that a refresh adds none that was deleted


def stamped(
    book: Book, outcome: Outcome, copies: Sequence[Sheet] = (), tick: float = 0.001
) -> list[Sheet]:
    """Lay an outcome out, and have its sheets watch the data, or the `copies` that go with them.

    `tick` is the seconds to which the book's times are exact.
    """
    names = free_sheet_names((each.name for each in copies), ())
    copied = {e.name: as_grid(replace(e, name=n)) for e, n in zip(copies, names, strict=True)}
    homes = {old: e.name for old, e in copied.items()} or {name: name for name in book.sheet_names}
    used = [(area, headed) for area, headed in columns_used(outcome) if area.sheet in homes]
    read = {area.sheet or "" for area, _ in used}
    grids = {name: copied.get(name) or book.grid(name) for name in read}
    sheets = lay_out(replace(outcome, homes=grids))
    if not used:
        return sheets
    watched = [Watched.column(grids[area.sheet or ""], area, headed, tick) for area, headed in used]
    if (matrix := matrix_used(book, outcome)) and (home := matrix.sheet or "") in homes:
        grid = copied.get(home) or book.grid(home)
        watched.append(Watched(grid, replace(matrix, sheet=grid.name), False, None, tick))
    record, anchors, probes = _watch(outcome, watched, homes)
    record = record._replace(sheets=[each.role for each in sheets[:_MOST_LISTED]])
    for sheet in sheets:
        linest = _linest(sheet) if outcome.settings.get("live") else ()  # it warns by itself
        own = record._replace(sheet=sheet.role, linest=linest)
        _stamp(sheet, own, anchors if linest else probes, watched[0].grid.date1904)
    return sheets


def _watch(
    outcome: Outcome, watched: list[Watched], homes: Mapping[str, str]
) -> tuple[Record, list[Formula], list[Formula]]:
    """The record that all the sheets share, the bare anchors, and the probes, which anchor too."""
    settings, sheet = outcome.settings, homes.get(outcome.found.sheet)
    own = [each for each in watched if each.below and each.area.sheet == sheet]
    options, ranges = recorded_options(outcome, homes)
    spread = len({each.area.sheet for each in outcome.found.table.columns if each.area}) > 1
    anchored = [*(each.areas for each in watched), *([area] for _, area in ranges)]
    anchors = [anchor(map(fixed, areas)) for areas in anchored]
    probes = [
        *(each.edges() for each in watched),
        *anchors[len(watched) :],
        *(probe for each in watched for probe in each.sums()),
    ]
    record = Record(
        outcome.analysis.name.removesuffix(" of each"),
        options,
        [name for name, _ in ranges],
        home=None if settings.get("each_sheet") or spread or not own else watched.index(own[0]),
        open_ended=not any(is_filled(e.grid, e.area.bottom + 1, e.area.left) for e in own),
        outside=bool(settings.get("new_rows")) and "new_rows" not in dict(ranges),
        columns=[(each.headed, each.digest, each.total) for each in watched],
        matrix=watched[-1].below is None,
        hidden=hidden_digest(watched, options),
        places=areas_digest(area for areas in anchored for area in areas),
    )
    return record, anchors, probes


def _linest(sheet: Sheet) -> tuple[int, ...]:
    for strip in sheet.strips:
        if len(strip.values) and (spill := getattr(strip.values[0], "spill", None)):
            return strip.row, strip.column, strip.row + spill[0] - 1, strip.column + spill[1] - 1
    return ()


def _stamp(sheet: Sheet, record: Record, probes: list[Formula], date1904: bool) -> None:
    spot, clear = _room(sheet)
    first = max(clear, *[each.column for each in sheet.strips], *sheet.widths) + 3
    added = []
    if not record.linest:
        span = f"{address(1, first + 1)}:{address(1, first + len(probes))}"
        warning = Formula(f'IF(IFERROR(SUMSQ({span}),1)=0,"","{WARNING}")', "")
        added.append(Strip(1, spot, [warning], _ALARM))
    blanks = [Strip(row, column, [None]) for row, column in unsteady(record.linest)]
    cells, formulas = cells_digest([*sheet.strips, *added, *blanks], date1904)
    witnessing, uses = witnesses(formulas)
    checks = [*probes, *witnessing]
    text = record._replace(
        cells=cells,
        checks=formulas_digests(each.text for each in checks),
        uses=uses,
        formulas=formulas_digests(formulas),
        charts=len(sheet.charts),
        series=sum(len(each.series) for each in sheet.charts),
        titles=titles_digest(e.title for c in sheet.charts for e in (c, c.x_axis, c.y_axis)),
    ).text()
    if len(text) > _LONGEST_TEXT or first + len(checks) > MAX_COLUMNS:
        sheet.strips += [] if record.linest else [Strip(1, spot, [_UNWATCHED], MUTED)]
        return
    unseen: list[Content] = [text, *checks]
    sheet.strips += [*added, *(Strip(1, n, [e], _UNSEEN) for n, e in enumerate(unseen, first))]
    if (printed := sheet.print_area) and printed.right < clear:
        sheet.print_area = replace(printed, right=clear)


def _room(sheet: Sheet) -> tuple[int, int]:
    """The first and last column of the first gap in row 1 that is wide enough for the warning."""
    cells = {e.column: e.values[0] for e in sheet.strips if e.row == 1 and len(e.values)}
    start, room, spill, column = 1, 0, 0, 0
    while room < 7 * len(WARNING):
        column += 1
        cell, width = cells.get(column), sheet.width(column)
        if cell is not None:
            spill = 1 if cell == REPORT_MARK else pixels(len(str(cell)))
        if spill > 0:
            start, room = column + 1, 0
        else:
            room += width
        spill -= width
    return start, column
