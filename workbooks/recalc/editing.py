"""Putting new values into a worksheet's XML, while all else stays as it is."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from sheetfit.core.cells import MAX_COLUMNS, Area, address
from sheetfit.workbooks.reading.references import parse_range
from sheetfit.workbooks.reading.sheet_xml import column_of
from sheetfit.workbooks.recalc.values import Scalar, span
from sheetfit.workbooks.sheet_part import CELL, FORMULA, SheetPart, attributes_of, elements
from sheetfit.workbooks.writing.cells import stored, typed
from sheetfit.workbooks.writing.dialect import Dialect

_ROW = re.compile(rb'<row r="([0-9]+)"([^>]*)>')
_PLAIN_CELL = re.compile(
    rb'(<c r="\w++"(?: s="\d++")?)(?: t="\w++")?(><f[^<]*+(?:</f>)?)<v[^<]*+(?:</v>)?</c>'
)
_VALUE = re.compile(rb"<(v|is)(?:\s[^>]*?)?(?:/>|>.*?</\1>)", re.DOTALL)
_KIND = re.compile(rb"""\s(?:t|vm)\s*=\s*["'][^"']*["']""")
_MARK = re.compile(rb"""\scm\s*=\s*["'][^"']*["']""")
_REF = re.compile(rb"""(?<=\sref=["'])[^"']*""")
_ANY_DIALECT = Dialect()  # No value here is a date.


class Spill(NamedTuple):
    """A formula's value with its new extent. `mark` makes it a dynamic-array formula."""

    value: Scalar
    extent: Area
    mark: int | None


class Bare(NamedTuple):
    """A value that replaces its cell's formula."""

    value: Scalar


Change: TypeAlias = Scalar | Spill | Bare  # None empties a cell.
Changes: TypeAlias = dict[int, dict[int, Change]]  # By column, and then by row.


class Editor:
    def __init__(self, part: SheetPart) -> None:
        self._part = part

    def edited(self, changes: Changes) -> bytes:
        results: list[tuple[int, Change]] = []
        by_row: dict[int, dict[int, Change]] = defaultdict(dict)
        for column, cells in sorted(changes.items(), reverse=True):
            starts = self._part.formula_cells[column]
            for row, change in cells.items():
                if row in starts:
                    results.append((starts[row], change))
                else:
                    by_row[row][column] = change
        rows = self._with_results(sorted(results, key=itemgetter(0)))
        if by_row:
            rows = self._with_cells(rows, by_row)
        if self._part.prefix:
            rows = re.sub(rb"</?+(?![!?]|[\w.-]+:)", lambda tag: tag[0] + self._part.prefix, rows)
        return b"".join([self._widened_head(changes), rows, self._part.tail])

    def _with_results(self, results: list[tuple[int, Change]]) -> bytes:
        """The rows with a new value in each cell that starts at one of these positions."""
        rows, pieces, position = self._part.rows, list[bytes](), 0
        for start, change in results:
            if type(change) is float and (cell := _PLAIN_CELL.match(rows, start)):
                new = b"%b%b<v>%a</v></c>" % (cell[1], cell[2], change)
            else:
                cell = self._part.cell_around(start + len(b"<c "))
                new = _cell(cell[1] + cell[2], cell[3], cell[4], change)
            pieces += rows[position:start], new
            position = cell.end()
        return b"".join([*pieces, rows[position:]])

    def _with_cells(self, rows: bytes, changes: dict[int, dict[int, Change]]) -> bytes:
        """The rows with cells changed or added, which are given by row, from right to left."""
        waiting, pieces, position = sorted(changes, reverse=True), [], 0

        def add_rows(before: float) -> None:
            while waiting and waiting[-1] < before:
                row = waiting.pop()
                if cells := self._cells(row, b"", b"", changes[row]):
                    pieces.append(b'<row r="%d">%b</row>' % (row, cells))

        for tag in _ROW.finditer(rows):
            if not waiting:
                break
            if (row := int(tag[1])) < waiting[-1]:
                continue
            pieces.append(rows[position : tag.start()])
            position = tag.start()
            add_rows(row)
            if waiting and waiting[-1] == row:
                empty = tag[0].endswith(b"/>")
                end = tag.end() if empty else rows.index(b"</row>", tag.end())
                cells = self._cells(row, tag[2], rows[tag.end() : end], changes[waiting.pop()])
                pieces += [tag[0][:-2], b">", cells, b"</row>"] if empty else [tag[0], cells]
                position = end
        pieces.append(rows[position:])
        add_rows(float("inf"))
        return b"".join(pieces)

    def _cells(self, row: int, settings: bytes, xml: bytes, changes: dict[int, Change]) -> bytes:
        """The content of a row. Results stand to the right of data, so it is walked backwards."""
        pieces, end = list[bytes](), len(xml)
        extension = xml.find(b"<extLst", xml.rfind(b"</c>") + 1)
        cursor = end if extension < 0 else extension
        cell, styles = _last_cell(xml, cursor), self._inherited_styles(settings)
        for column, change in changes.items():
            while cell and column_of(cell[1]) > column:
                cell = _last_cell(xml, cursor := cell.start())
            place = address(row, column).encode()
            if cell and column_of(cell[1]) == column:
                pieces += xml[cell.end() : end], _cell(place, cell[3], cell[4] or b"", change)
                cursor = end = cell.start()
                cell = _last_cell(xml, cursor)
            elif type(change) is float:
                new = b'<c r="%b"%b><v>%a</v></c>' % (place, styles[column], change)
                pieces += xml[cursor:end], new
                end = cursor
            elif change is not None:
                pieces += xml[cursor:end], _cell(place, styles[column], b"", change)
                end = cursor
        return xml[:end] + b"".join(reversed(pieces))

    def _inherited_styles(self, row: bytes) -> Mapping[int, bytes]:
        """A cell that is not stored looks as its row or its column says."""
        settings = attributes_of(row)
        if settings.get("customFormat") in ("1", "true"):
            return defaultdict(lambda: b' s="%d"' % int(settings.get("s", 0)))
        return self._column_styles

    @cached_property
    def _column_styles(self) -> Mapping[int, bytes]:
        styles: dict[int, bytes] = defaultdict(bytes)
        for each in elements(self._part.head, "col"):
            if "style" in each:
                columns = range(int(each["min"]), min(int(each["max"]), MAX_COLUMNS) + 1)
                styles |= dict.fromkeys(columns, b' s="%d"' % int(each["style"]))
        return styles

    def _widened_head(self, changes: Changes) -> bytes:
        """Some readers stop at the <dimension>."""
        rows = changes.values()
        changed = Area(min(map(min, rows)), min(changes), max(map(max, rows)), max(changes))

        def widened(found: re.Match[bytes]) -> bytes:
            old = parse_range(found[2].decode()) or changed
            new = span(old, changed)
            return found[0] if new == old else found[1] + str(new).encode()

        return re.sub(rb"""(dimension\s+ref=["'])([^"']*)""", widened, self._part.head, count=1)


def _cell(place: bytes, attributes: bytes, content: bytes, change: Change) -> bytes:
    new = change.value if isinstance(change, Spill | Bare) else change
    kind, value = typed(stored(new, _ANY_DIALECT))
    attributes = (attributes and _KIND.sub(b"", attributes).rstrip()) + kind.encode()
    formula = rest = b""
    if content:
        found = FORMULA.search(content)
        formula = found[0] if found else b""
        rest = _VALUE.sub(b"", content.replace(formula, b"", 1))
    if isinstance(change, Bare):
        attributes, formula = _MARK.sub(b"", attributes), b""
    elif isinstance(change, Spill):
        extent = str(change.extent).encode()
        if change.mark:
            attributes += b' cm="%d"' % change.mark
            tag, _, text = formula.removeprefix(b"<f").partition(b">")
            formula = b'<f t="array" ref="%b"%b>%b' % (extent, _KIND.sub(b"", tag), text)
        else:
            formula = _REF.sub(extent, formula, count=1)
    if content := formula + value.encode() + rest:
        return b'<c r="%b"%b>%b</c>' % (place, attributes, content)
    return b'<c r="%b"%b/>' % (place, attributes) if attributes else b""


def _last_cell(xml: bytes, end: int) -> re.Match[bytes] | None:
    return CELL.match(xml, max(xml.rfind(b"<c ", 0, end), 0), end)
