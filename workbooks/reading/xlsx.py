"""xlsx and xlsm: values from calamine, once a scan has shown that they will fit in memory."""

import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from zipfile import ZipFile

import python_calamine as calamine

from sheetfit.core.cells import MAX_ROWS, Cell, Uncalculated
from sheetfit.core.errors import SheetfitError
from sheetfit.workbooks.reading import faults, sheet_xml
from sheetfit.workbooks.reading.excerpt import Excerpts
from sheetfit.workbooks.reading.grid import (
    MOST_CELLS,
    Book,
    Grid,
    OversizedSheetError,
    place_cells,
)
from sheetfit.workbooks.reading.worker import may_be_altered
from sheetfit.workbooks.reading.xlsx_parts import Parts
from sheetfit.workbooks.reading.xlsx_values import Values, values_of

# calamine takes 32 bytes for each cell of the rectangle around a sheet's cells, full or not.
_AFFORDABLE_CELLS = 8_000_000
_XML_BYTES_PER_CELL = 8
_PREVIEW_ABOVE = 4 * sheet_xml.BAND
_EXCERPT_COST = 10  # of a byte of a sheet, in bytes of shared strings that need no parsing


class XlsxBook(Book):
    def __init__(self, path: Path, archive: ZipFile) -> None:
        """`archive` is the file at `path`, and is closed with the book."""
        self._path, self._archive, self._parts = path, archive, Parts(archive)
        self._calamine: calamine.CalamineWorkbook | None = None
        self._excerpts = Excerpts(self._parts)
        super().__init__(path.name, list(self._parts.sheets), list(self._parts.names()))

    def close(self) -> None:
        super().close()
        self._archive.close()
        if self._calamine is not None:
            self._calamine.close()
            self._calamine = None

    def _read_top(self, sheet: str) -> Grid:
        return self._read(sheet, partial=self._parts.sheets[sheet].file_size >= _PREVIEW_ABOVE)

    def _read(self, sheet: str, *, partial: bool = False) -> Grid:
        with faults.blaming(self.name):
            try:
                return self._grid(sheet, partial, addressed=True)
            except sheet_xml.UnaddressedError:
                return self._grid(sheet, partial, addressed=False)

    def _grid(self, sheet: str, partial: bool, addressed: bool) -> Grid:
        part = self._parts.sheets[sheet]

        def bands() -> Iterator[bytes]:
            plain = islice(sheet_xml.bands(self._parts.blocks(part)), 1 if partial else None)
            return plain if addressed else sheet_xml.addressed(plain)

        survey = sheet_xml.survey(bands(), zeros_are_placeholders=self._parts.calculates_on_opening)
        rectangle = min(survey.rows, MAX_ROWS) * survey.columns
        scattered = rectangle > _AFFORDABLE_CELLS + part.file_size // _XML_BYTES_PER_CELL
        if not (partial or scattered) and rectangle > 4 * MOST_CELLS:
            raise OversizedSheetError(sheet)
        try:
            values = None if partial or scattered else self._whole(sheet)
            columns, timed = values or self._excerpts.read(sheet, bands())
        except OverflowError:
            raise SheetfitError(
                f'The sheet "{sheet}" has a number of ten digits or more in a format for elapsed '
                "time, which Excel shows as #####; give that cell the General format."
            ) from None
        if doubtful := {at: columns[at] for at in timed if any(map(may_be_altered, columns[at]))}:
            _mend_times(doubtful, bands())
        marked = sum((a.bottom - a.top + 1) * (a.right - a.left + 1) for a in survey.uncalculated)
        if marked > MOST_CELLS:
            raise OversizedSheetError(sheet)
        mark = Uncalculated()
        marks = (
            (row, column, mark)
            for area in survey.uncalculated
            for column in range(area.left, area.right + 1)
            for row in range(area.top, area.bottom + 1)
        )
        place_cells(sheet, columns, marks)
        return Grid(
            sheet,
            1,
            dict(sorted(columns.items())),
            hidden_rows=frozenset(survey.hidden_rows),
            tables=self.tables_on(sheet),
            date1904=self._parts.date1904,
            partial=partial,
        )

    def _whole(self, sheet: str) -> Values | None:
        """The sheet straight from the file, unless an excerpt is quicker or calamine fails."""
        parts = self._parts
        strings = parts.strings.file_size if parts.strings else 0
        quicker = strings < _EXCERPT_COST * parts.sheets[sheet].file_size
        if quicker and not self._excerpts.are_needed:
            with suppress(calamine.CalamineError):
                values = values_of(self._workbook(), sheet)
                return values if values.columns else None  # it finds no cells in UTF-16
        return None

    def _workbook(self) -> calamine.CalamineWorkbook:
        if self._calamine is None:
            # zipfile holds a part to the size that it declares, and calamine does not.
            for part in self._parts.shared():
                with self._archive.open(part) as content:
                    while content.read(sheet_xml.BAND):
                        pass
            by_name = self._path.suffix in (".xlsx", ".xlsm")
            source = self._path if by_name else io.BytesIO(self._path.read_bytes())
            self._calamine = calamine.load_workbook(source)
        return self._calamine


def _mend_times(columns: dict[int, list[Cell]], bands: Iterator[bytes]) -> None:
    """Where calamine may have altered a date or a time, take the cell's own number."""
    for row, column, value in sheet_xml.off_the_calendar(bands, list(columns)):
        if may_be_altered(columns[column][row - 1]):
            columns[column][row - 1] = float(value)
