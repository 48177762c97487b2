"""A worksheet part: the cells, and around them the view, the widths and the page setup."""

from collections.abc import Callable, Iterator
from itertools import chain

from sheetfit.core.cells import MAX_COLUMNS, MAX_ROWS, Area
from sheetfit.core.errors import SheetfitError
from sheetfit.workbooks.layout import ROW_HEIGHT, Sheet
from sheetfit.workbooks.reading.markup import DECLARATION
from sheetfit.workbooks.writing.cells import rows_xml, used_area
from sheetfit.workbooks.writing.dialect import Dialect
from sheetfit.workbooks.writing.styles import StyleSheet

_DIGIT_WIDTH = 7
_WIDEST_COLUMN = 255
_MOST_PAGES = 1000  # Excel takes 1,026 breaks
_POINTS_PER_PIXEL = 0.75
_PAGE_WIDTH, _PAGE_SHAPE = 960, 0.62  # what both A4 and Letter can print, in landscape


def check_fits(sheet: Sheet) -> None:
    areas = [used_area(sheet.strips), *(Area(1, column, 1, column) for column in sheet.widths)]
    if sheet.print_area:
        areas.append(sheet.print_area)
    for chart in sheet.charts:
        areas.append(Area(chart.row, chart.column, *sheet.far_corner(chart)[:2]))
        areas += [area for series in chart.series for area in (series.x, series.y)]
    for area in areas:
        for kind, first, last, limit in (
            ("row", area.top, area.bottom, MAX_ROWS),
            ("column", area.left, area.right, MAX_COLUMNS),
        ):
            if first < 1 or last > limit:
                raise SheetfitError(
                    f'The sheet "{sheet.name}" needs {kind} {first if first < 1 else last:,}, but '
                    f"Excel's {kind}s run from 1 to {limit:,}; ask for less output."
                )


def worksheet_xml(
    sheet: Sheet,
    styles: StyleSheet,
    dialect: Dialect,
    mark: Callable[[], int],
    *,
    selected: bool,
    drawing_id: str | None,
) -> Iterator[bytes]:
    view = ' showGridLines="0"' * (not sheet.gridlines) + ' tabSelected="1"' * selected
    widths = "".join(
        f'<col min="{column}" max="{column}" '
        f'width="{min(pixels / _DIGIT_WIDTH, _WIDEST_COLUMN):.4f}" customWidth="1"/>'
        for column, pixels in sorted(sheet.widths.items())
    )
    yield (
        f'{DECLARATION}<worksheet xmlns="{dialect.main}" xmlns:r="{dialect.relationships}">'
        '<sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>'
        f'<dimension ref="{used_area(sheet.strips)}"/>'
        f'<sheetViews><sheetView{view} workbookViewId="0"/></sheetViews>'
        f'<sheetFormatPr defaultRowHeight="{ROW_HEIGHT * _POINTS_PER_PIXEL:g}"/>'
        f"{widths and f'<cols>{widths}</cols>'}<sheetData>"
    ).encode()
    yield from rows_xml(sheet.strips, styles, dialect, mark)
    drawing = f'<drawing r:id="{drawing_id}"/>' if drawing_id else ""
    yield (
        "</sheetData>"
        '<pageMargins left="0.5" right="0.5" top="0.6" bottom="0.6" header="0.3" footer="0.3"/>'
        f'<pageSetup fitToHeight="0" orientation="landscape"/>'
        f"{_page_breaks(sheet)}{drawing}</worksheet>"
    ).encode()


def _page_breaks(sheet: Sheet) -> str:
    """Breaks that spare charts and tied rows, a little before a printer's own would fall."""
    if not sheet.print_area:
        return ""
    width = sum(map(sheet.width, range(1, sheet.print_area.right + 1)))
    rows = int(max(width, _PAGE_WIDTH) * _PAGE_SHAPE / ROW_HEIGHT)
    spans = (range(each.row + 1, sheet.far_corner(each).row + 1) for each in sheet.charts)
    in_charts = set(chain.from_iterable(spans))
    tops, last = [1], max(in_charts | sheet.tied, default=0)
    while tops[-1] + rows <= last and len(tops) < _MOST_PAGES:
        latest_first = range(tops[-1] + rows, tops[-1] + rows // 4, -1)
        tops.append(min(latest_first, key=lambda row: (row in in_charts, row in sheet.tied)))
    breaks = [f'<brk id="{top - 1}" max="{MAX_COLUMNS - 1}" man="1"/>' for top in tops[1:]]
    counts = f'count="{len(breaks)}" manualBreakCount="{len(breaks)}"'
    return f"<rowBreaks {counts}>{''.join(breaks)}</rowBreaks>" if breaks else ""
