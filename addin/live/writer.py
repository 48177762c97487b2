"""Report sheets into an open workbook."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from sheetfit.addin.live.book import LiveBook
from sheetfit.addin.live.cells import Cells
from sheetfit.addin.live.charts import chart_commands
from sheetfit.core.errors import SheetfitError
from sheetfit.workbooks.layout import Sheet
from sheetfit.workbooks.text import free_sheet_names
from sheetfit.workbooks.writing.dialect import Dialect
from sheetfit.workbooks.writing.worksheet import check_fits

_XLS_ROWS, _XLS_COLUMNS = 65_536, 256


def check_takes_sheets(book: LiveBook) -> None:
    if book.is_protected:
        raise SheetfitError(
            "The workbook's structure is protected, so it can take no report sheet; turn off "
            "Protect Workbook on the Review tab."
        )


def add_sheets(book: LiveBook, sheets: Sequence[Sheet]) -> list[str]:
    """Add all the sheets or none, and show the first. Returns their names."""
    check_takes_sheets(book)
    for sheet in sheets:
        _check_size(book, sheet)
    names, made = free_sheet_names((each.name for each in sheets), book.tabs), []
    with _paused(book):
        try:
            for name, sheet in zip(names, sheets, strict=True):
                book.link.ask(("add", name))
                made.append(name)
                _fill(book, name, sheet)
            book.link.ask(("sheet", names[0]), ("show",))
        except BaseException:
            back = [step for at in book.selection[:1] for step in (("sheet", at.sheet), ("show",))]
            book.link.ask(*(("remove", name) for name in made), *back)
            raise
    book.tabs += names
    return names


def replace_sheets(book: LiveBook, sheets: Mapping[str, Sheet]) -> None:
    """Each is cleared and filled again, so that references to its cells hold."""
    for sheet in sheets.values():
        _check_size(book, sheet)
    with _paused(book):
        for name, sheet in sheets.items():
            book.link.ask(("sheet", name), ("clear",))
            _fill(book, name, sheet)
        for at in book.selection[:1]:
            book.link.ask(("sheet", at.sheet), ("show",))


@contextmanager
def _paused(book: LiveBook) -> Iterator[None]:
    """Screen updating, events and calculation are off, and then as the user had them."""
    try:
        book.link.ask(("pause",))
        yield
    finally:
        book.link.ask(("resume",))


def _fill(book: LiveBook, name: str, sheet: Sheet) -> None:
    """Put a layout on the empty sheet `name`."""
    cells = Cells(sheet, Dialect(date1904=book.date1904))
    for area, rows in cells.blocks():
        book.link.write(replace(area, sheet=name), rows)
    book.link.ask(
        ("sheet", name),
        *cells.commands(),
        *(each for chart in sheet.charts for each in chart_commands(chart, sheet)),
        ("finish", sheet.gridlines, str(sheet.print_area or "")),
    )


def _check_size(book: LiveBook, sheet: Sheet) -> None:
    check_fits(sheet)
    if book.is_xls and any(
        each.row + len(each.values) - 1 > _XLS_ROWS or each.column > _XLS_COLUMNS
        for each in sheet.strips
    ):
        raise SheetfitError(
            "The report is too large for a workbook in Compatibility Mode; save the workbook as "
            "xlsx and open it again, or ask for less output."
        )
