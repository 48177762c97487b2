"""A worksheet's XML as it is stored, and the formulas in it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from html import unescape
from typing import NamedTuple, TypeAlias

from sheetfit.core.cells import Area
from sheetfit.workbooks.reading.markup import MalformedError
from sheetfit.workbooks.reading.references import parse_range
from sheetfit.workbooks.reading.sheet_xml import SHEET_DATA, addressed, column_of, unprefixed
from sheetfit.workbooks.text import decoded

# One pattern for both would stop at every tag, and take three times as long.
_UNADDRESSED = rb'<c(?! r="[A-Z]++[0-9]++")[\s/>]', rb'<row(?! r=")[\s/>]'
CELL = re.compile(rb'<c r="([A-Z]+)([0-9]+)"([^>]*?)(?:/>|>(.*?)</c>)', re.DOTALL)
FORMULA = re.compile(rb"<f(?=[\s/>])([^>]*?)(?:/>|>([^<]*+)</f>)")
_FORMULA_CELL = re.compile(
    rb'<c r="([A-Z]++)([0-9]++)"([^>]*+)>[^<]*+%b(<v>0</v></c>)?' % FORMULA.pattern
)
_ATTRIBUTE = re.compile(rb"""\s([\w:]+)\s*=\s*["']([^"']*)["']""")

# The attributes of a formula's cell, its own, and whether its value is stored as a bare 0.
Form: TypeAlias = tuple[Mapping[str, str], Mapping[str, str], bool]


class Entry(NamedTuple):
    """A formula as it is stored."""

    row: int
    column: int
    text: str
    form: Form


class SheetPart:
    def __init__(self, xml: bytes) -> None:
        start = SHEET_DATA.search(xml)
        if not start:
            raise MalformedError("a worksheet has no cells")
        self.prefix = prefix = start[1] or b""
        end = max(xml.rfind(b"</%bsheetData" % prefix), start.end())
        self.head, rows, self.tail = xml[: start.end()], xml[start.end() : end], xml[end:]
        rows = unprefixed(rows, prefix)
        unaddressed = any(re.search(each, rows) for each in _UNADDRESSED)
        self.rows = next(addressed([rows])) if unaddressed else rows
        self.formula_cells: dict[int, dict[int, int]] = defaultdict(dict)  # Where each starts.

    def formulas(self) -> Iterator[Entry]:
        rows = self.rows
        for tag in re.finditer(rb"<f[\s/>]", rows):
            start = rows.rfind(b"<c ", 0, tag.start())
            if not (found := _FORMULA_CELL.match(rows, max(start, 0))):
                raise MalformedError("a formula stands outside a cell")
            letters, digits, attributes, settings, stored, zero = found.groups(b"")
            text, form = stored.decode(), _form(attributes, settings, zero)
            if "&" in text or "_x" in text:
                text = decoded(unescape(text))
            if text or form[1].get("t") in ("shared", "dataTable"):
                row, column = int(digits), column_of(letters)
                self.formula_cells[column][row] = start
                yield Entry(row, column, text, form)

    def rich_cells(self) -> Iterator[tuple[int, int]]:
        """Pictures, stocks and the like, whose stored #VALUE! only stands in for them."""
        for found in re.finditer(rb' vm="(?=[^<>]*>)', self.rows):
            cell = self.cell_around(found.start())
            yield int(cell[2]), column_of(cell[1])

    def numbers(self, letters: list[str]) -> Iterator[tuple[int, int, float]]:
        """The numbers of some columns as they are stored, whatever their format."""
        cell = rf'<c r="({"|".join(letters)})([0-9]+)"(?: s="[0-9]+"| t="n")*>'
        number = rb"(?:<f[^>]*>[^<]*(?:</f>)?)?<v>([^<]+)"
        for column, row, digits in re.findall(cell.encode() + number, self.rows):
            yield int(row), column_of(column), float(digits)

    @cached_property
    def merged(self) -> list[Area]:
        areas = (parse_range(each.get("ref", "")) for each in elements(self.tail, "mergeCell"))
        return [area for area in areas if area]

    def cell_around(self, position: int) -> re.Match[bytes]:
        cell = CELL.match(self.rows, max(self.rows.rfind(b"<c ", 0, position), 0))
        if not cell:
            raise MalformedError("a formula stands outside a cell")
        return cell


@lru_cache(maxsize=1024)
def attributes_of(xml: bytes) -> Mapping[str, str]:
    return {name.decode(): value.decode() for name, value in _ATTRIBUTE.findall(xml)}


@lru_cache(maxsize=1024)
def _form(cell: bytes, formula: bytes, zero: bytes) -> Form:
    return attributes_of(cell), attributes_of(formula), bool(zero)


def elements(xml: bytes, name: str) -> Iterator[Mapping[str, str]]:
    return map(attributes_of, re.findall(rf"<(?:[\w.-]+:)?{name}(\s[^>]*)>".encode(), xml))
