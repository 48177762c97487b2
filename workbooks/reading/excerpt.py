"""Cells of an xlsx sheet, read by calamine from a plain package that holds them and nothing else.

The cells are packed tight, so that stray ones cost no memory, and carry their own text, so that
the shared strings are not parsed for each sheet. The package has none of the traits that the
format allows and calamine does not: parts under other names, UTF-16, a sheet without a part,
the built-in Thai formats of dates.
"""

import io
import re
from array import array
from collections.abc import Iterable
from functools import cached_property
from zipfile import ZipFile

import python_calamine as calamine

from sheetfit.core.cells import Cell
from sheetfit.workbooks.reading import sheet_xml
from sheetfit.workbooks.reading.grid import place_cells
from sheetfit.workbooks.reading.xlsx_parts import Parts
from sheetfit.workbooks.reading.xlsx_values import Values, values_of

_WIDTH = 64
_LINK = (
    '<Relationships><Relationship Id="a" Target="{}" Type="http://schemas.openxmlformats.org'
    '/officeDocument/2006/relationships/{}"/></Relationships>'
)
_WORKBOOK = (
    '<workbook><workbookPr date1904="{:d}"/><sheets><sheet name="a" r:id="a"/></sheets></workbook>'
)
_PREFIX = rb"(?:[\w.-]++:)?+"
_STRING_START = re.compile(rb"<%bsi(?:\s[^>]*)?>" % _PREFIX)
_STRING_END = re.compile(rb"<(?:/%bsi\s*|%bsi(?:\s[^>]*)?/)>" % (_PREFIX, _PREFIX))
_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
_SHARED = re.compile(rb"""[^>]*\st\s*=\s*["']s["'].*?<v[^>]*>\s*([0-9]+)""", re.DOTALL)
_EXTENSION = re.compile(rb"<extLst.*(?=</c>)", re.DOTALL)
_THAI_FORMAT = re.compile(rb"""numFmtId\s*=\s*["'](?:7[1-9]|8[01])["']""")
_THAI_CODES = b"".join(
    b'<numFmt numFmtId="%d" formatCode="%b"/>' % (number, b"[h]" if number == 79 else b"d")
    for number in range(71, 82)
)


class Excerpts:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    @cached_property
    def are_needed(self) -> bool:
        """Would calamine misread the file itself, and not fail?"""
        styles = b"".join(self._parts.blocks(self._parts.styles))
        return not self._parts.usual_names or bool(_THAI_FORMAT.search(styles))

    def read(self, sheet: str, bands: Iterable[bytes]) -> Values:
        rows, numbers = array("i"), array("i")
        copy = io.BytesIO()
        with ZipFile(copy, "w") as package:
            package.writestr("_rels/.rels", _LINK.format("xl/workbook.xml", "officeDocument"))
            package.writestr("xl/_rels/workbook.xml.rels", _LINK.format("a.xml", "worksheet"))
            package.writestr("xl/workbook.xml", _WORKBOOK.format(self._parts.date1904))
            package.writestr("xl/styles.xml", self._number_formats)
            with package.open("xl/a.xml", "w", force_zip64=True) as xml:
                xml.write(b"<worksheet><sheetData><row>")
                for band in bands:
                    packed: list[bytes] = []
                    for row, column, rest in sheet_xml.full_cells(band):
                        rows.append(row)
                        numbers.append(column)
                        row_end = b"" if len(rows) % _WIDTH else b"</row><row>"
                        packed += b"<c", self._plain(rest), row_end
                    xml.write(b"".join(packed))
                xml.write(b"</row></sheetData></worksheet>")
        copy.seek(0)
        with calamine.load_workbook(copy) as workbook:
            read = values_of(workbook, "a")
        cells = (
            cell
            for at, values in read.columns.items()
            for cell in zip(rows[at - 1 :: _WIDTH], numbers[at - 1 :: _WIDTH], values, strict=False)
            if cell[2] is not None
        )
        columns: dict[int, list[Cell]] = {}
        place_cells(sheet, columns, cells)
        return Values(columns, tuple(columns) if read.timed else ())

    def _plain(self, cell: bytes) -> bytes:
        if shared := _SHARED.match(cell):
            text = _STRING_START.split(self._strings[int(shared[1])], 1)[-1]
            return b' t="inlineStr"><is>%b</is></c>' % text
        return _EXTENSION.sub(b"", cell) if b"<extLst" in cell else cell

    @cached_property
    def _strings(self) -> list[bytes]:
        """The XML of each shared string, up to its end tag."""
        xml = b"".join(self._parts.blocks(self._parts.strings))
        return _STRING_END.split(_COMMENT.sub(b"", xml))[:-1]

    @cached_property
    def _number_formats(self) -> bytes:
        """All of the styles that tells a date from a number."""
        xml = b"".join(self._parts.blocks(self._parts.styles))
        lists = (
            re.search(rb"%b[^>]*(?<!/)>(.*)</%b%b" % (name, _PREFIX, name), xml, re.DOTALL)
            for name in (b"numFmts", b"cellXfs")
        )
        codes, formats = (each[1] if each else b"" for each in lists)
        whole = b"<styleSheet><numFmts>%b</numFmts><cellXfs>%b</cellXfs></styleSheet>"
        return whole % (_THAI_CODES + codes, formats)
