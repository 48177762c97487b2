"""What calamine does not tell of an xlsx sheet, from a quick scan of its XML."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

from sheetfit.core.cells import MAX_COLUMNS, MAX_ROWS, Area, address, column_letters, column_number
from sheetfit.workbooks.reading.references import parse_range

BAND = 1 << 20

SHEET_DATA = re.compile(rb"<([\w.-]+:)?sheetData[^>]*>")
_CELL = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,7})"')
_FULL_CELL = re.compile(_CELL.pattern + rb"([^>]*+(?<!/)>.*?</c>)", re.DOTALL)
_ROW = re.compile(rb'<row r="([0-9]+)"')
_HIDDEN = re.compile(rb"""hidden\s*=\s*["'](?:1|true)""")
_TAG = re.compile(rb"<(c|row)(?=[\s/>])([^>]*)>")
_PLACE = re.compile(rb"""\sr\s*=\s*["']\$?([A-Za-z]*)\$?([0-9]+)["']""")
_FORMULA = rb"<f(?=[\s/>])([^>]*+)>(?:(?<=/>)|[^<]*+</f>)\s*+"
_VALUE = rb"<v[^>]*+(?<!/)>[^<]|<is"
_NO_VALUE = re.compile(_FORMULA + rb"(?!" + _VALUE + rb")(<v)?")
_ZERO = re.compile(_FORMULA + rb"(?=<v>0</v>)()")
_NOT_ZERO = re.compile(_FORMULA + rb"(?!<v>0</v>)(?:" + _VALUE + rb")")
_ARRAY = re.compile(rb'(?=.*\st="array").*\sref="([^"]+)"')


class UnaddressedError(ValueError):
    """A row or cell does not start with its address, which the format allows."""


@dataclass
class Survey:
    """`rows` and `columns` bound the cells that hold something, at most twice too high."""

    rows: int = 9
    columns: int = 1
    hidden_rows: set[int] = field(default_factory=set)
    uncalculated: list[Area] = field(default_factory=list)


def bands(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """The XML of the rows, some whole rows at a time, without any namespace prefix."""
    prefix, held = None, bytearray()
    for block in blocks:
        seen = max(len(held) - 64, 0)
        held += block
        if prefix is None and (start := SHEET_DATA.search(held, seen)):
            prefix, held, seen = bytes(start[1] or b""), held[start.end() - 2 :], 0
        if prefix is not None and (end := held.rfind(b"</%brow>" % prefix, seen)) >= 0:
            end += len(b"</%brow>" % prefix)
            band, held = bytes(memoryview(held)[:end]), held[end:]
            yield unprefixed(band, prefix)
    if prefix is not None and not held.startswith(b"/>") and b"sheetData" not in held:
        raise ValueError("the sheet is cut short")


def unprefixed(xml: bytes, prefix: bytes) -> bytes:
    return xml.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</") if prefix else xml


def addressed(plain: Iterable[bytes]) -> Iterator[bytes]:
    """The same bands, with its address first in each row and cell."""
    row = column = 0

    def with_address(tag: re.Match[bytes]) -> bytes:
        nonlocal row, column
        place = _PLACE.search(tag[2])
        rest = tag[2].replace(place[0], b"") if place else tag[2]
        if tag[1] == b"row":
            row, column = int(place[2]) if place else row + 1, 0
            return b'<row r="%d"%b>' % (row, rest)
        column = column_number(place[1].decode()) if place else column + 1
        if not 0 < column <= MAX_COLUMNS:
            raise ValueError("a cell lies outside the sheet")
        return b'<c r="%b"%b>' % (address(int(place[2]) if place else row, column).encode(), rest)

    return (_TAG.sub(with_address, band) for band in plain)


def survey(rows: Iterable[bytes], *, zeros_are_placeholders: bool) -> Survey:
    """Some libraries save 0 for every formula, and ask Excel to calculate on opening."""
    found, zeros = Survey(), list[Area]()
    for band in rows:
        _widen(found, band)
        # A search for one byte is many times quicker, and often enough.
        if b"h" in band and b"hidden" in band:
            found.hidden_rows.update(_hidden_rows(band))
        if b"f" in band and b"<f" in band:
            found.uncalculated += _formulas(_NO_VALUE, band)
            zeros_are_placeholders = zeros_are_placeholders and not _NOT_ZERO.search(band)
            if zeros_are_placeholders:
                zeros += _formulas(_ZERO, band)
    if zeros_are_placeholders:
        found.uncalculated += zeros
    return found


def full_cells(band: bytes) -> Iterator[tuple[int, int, bytes]]:
    """The row, column and remaining XML of each cell that is more than a format."""
    for letters, digits, rest in _FULL_CELL.findall(band):
        yield int(digits), column_of(letters), rest


def off_the_calendar(rows: Iterable[bytes], columns: list[int]) -> Iterator[tuple[int, int, bytes]]:
    """The row, column and value of the cells in `columns` that are negative, all but 1, or 60."""
    letters = "|".join(map(column_letters, columns)).encode()
    cell = rb'<c r="(%b)([0-9]+)"[^>]*+>\s*+(?:%b)?' % (letters, _FORMULA)
    pattern = re.compile(cell + rb"<v>(-[^<]+|0\.9{8}[0-9]*|60(?:\.[0-9]*)?)<")
    for band in rows:
        for column, row, _, value in pattern.findall(band):
            yield int(row), column_of(column), value


@cache
def column_of(letters: bytes) -> int:
    return column_number(letters.decode())


def _place(band: bytes, start: int) -> tuple[int, int]:
    cell = _CELL.match(band, start)
    if not cell:
        raise UnaddressedError
    row, column = int(cell[2]), column_of(cell[1])
    if not 0 < row <= MAX_ROWS or column > MAX_COLUMNS:
        raise ValueError("a cell lies outside the sheet")
    return row, column


def _widen(found: Survey, band: bytes) -> None:
    """Only a cell beyond the bounds so far costs a step in Python. <dimension> may be false."""
    at = 0
    while beyond := _beyond(found.rows, found.columns).search(band, at):
        row, column = _place(band, beyond.start())
        digits, letters = str(row), column_letters(column)
        found.rows = max(found.rows, int(digits[0].ljust(len(digits), "9")))
        found.columns = max(found.columns, column_number(letters[0].ljust(len(letters), "Z")))
        at = beyond.end()


@cache
def _beyond(rows: int, columns: int) -> re.Pattern[bytes]:
    def up_to(last: str, low: str, high: str) -> str:
        rest = len(last) - 1
        shorter = f"|[{low}-{high}]{{1,{rest}}}+" if rest else ""
        return f"(?:[{low}-{last[0]}]{f'[{low}-{high}]' * rest}{shorter})"

    within = up_to(column_letters(columns), "A", "Z") + up_to(str(rows), "0", "9")
    return re.compile(rf'<c(?! r="{within}")(?=[\s>])[^>]*+(?<!/)>'.encode())


def _hidden_rows(band: bytes) -> Iterator[int]:
    for hidden in _HIDDEN.finditer(band):
        start = band.rfind(b"<", 0, hidden.start())
        if row := _ROW.match(band, start):
            yield int(row[1])
        elif band.startswith(b"<row", start):
            raise UnaddressedError


def _formulas(pattern: re.Pattern[bytes], band: bytes) -> Iterator[Area]:
    """Formulas that stand one below another make one area."""
    tops: dict[tuple[int, int], int] = {}  # by an area's last cell
    for formula in pattern.finditer(band):
        start = band.rfind(b"<c", 0, formula.start())
        if formula[2] and b't="str"' in band[start : formula.start()]:
            continue  # its value is the empty text
        row, column = _place(band, start)
        spill = _ARRAY.match(formula[1]) if formula[1] else None
        if spill and (area := parse_range(spill[1].decode())):
            yield area
        else:
            tops[row, column] = tops.pop((row - 1, column), row)
    yield from (Area(top, column, row, column) for (row, column), top in tops.items())
