"""The sheets, defined names and tables that an xlsx package declares."""

import codecs
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from zipfile import ZipFile, ZipInfo

from sheetfit.workbooks.reading import sheet_xml
from sheetfit.workbooks.reading.grid import NamedArea
from sheetfit.workbooks.reading.markup import Element
from sheetfit.workbooks.reading.package import StoredPackage, defined_names, key_of
from sheetfit.workbooks.reading.references import parse_range
from sheetfit.workbooks.text import decoded


class Parts:
    def __init__(self, archive: ZipFile) -> None:
        self._package = package = StoredPackage(archive)
        main = package.linked("", "officeDocument") or "xl/workbook.xml"
        self._workbook = package.document(main).root
        links = package.sheets(main).items()
        self._sheet_parts = {name: e.part for name, (_, e) in links if e.kind == "worksheet"}
        self.sheets = {name: package.members[key_of(e)] for name, e in self._sheet_parts.items()}
        self.date1904 = self._workbook.has_on("workbookPr", "date1904")
        self.calculates_on_opening = self._workbook.has_on("calcPr", "fullCalcOnLoad")
        # calamine goes by the usual names of these two, whatever the workbook refers to.
        kinds = "styles", "sharedStrings"
        usual = [key_of(f"{posixpath.dirname(main)}/{kind}.xml") for kind in kinds]
        actual = [key_of(package.linked(main, k) or u) for k, u in zip(kinds, usual, strict=True)]
        self.usual_names = actual == usual
        self.styles, self.strings = map(package.members.get, actual)

    def blocks(self, part: ZipInfo | None) -> Iterator[bytes]:
        """The XML of a part in UTF-8. The format allows UTF-16 too."""
        if part is not None:
            with self._package.archive.open(part) as xml:
                first = xml.read(sheet_xml.BAND)
                rest = iter(partial(xml.read, sheet_xml.BAND), b"")
                blocks: Iterator[bytes] = chain([first], rest)
                if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                    blocks = map(str.encode, codecs.iterdecode(blocks, "utf-16"))
                yield from blocks

    def shared(self) -> list[ZipInfo]:
        """The parts that calamine needs, whichever sheet it reads."""
        needed = re.compile(r"_rels/\.rels|(.*/)?(workbook|styles|sharedstrings)[^/]*")
        return [part for name, part in self._package.members.items() if needed.fullmatch(name)]

    def names(self) -> Iterator[NamedArea]:
        for scope, name, formula in defined_names(self._workbook):
            if (area := parse_range(formula)) and area.sheet in self.sheets:
                yield NamedArea(name.removeprefix("_xlnm."), area, scope)
        for sheet, part in self._sheet_parts.items():
            for link in self._package.links(part):
                if link.kind == "table" and link.part in self._package:
                    yield from _table(sheet, self._package.document(link.part).root)


def _table(sheet: str, table: Element) -> Iterator[NamedArea]:
    if area := parse_range(table.get("ref")):
        totals = int(table.get("totalsRowCount") or 0)
        columns = table.all("tableColumns", "tableColumn")
        yield NamedArea(
            table.get("displayName"),
            replace(area, bottom=area.bottom - totals, sheet=sheet),
            columns=tuple(decoded(each.get("name")) for each in columns),
            has_header=table.get("headerRowCount") != "0",
            has_totals=totals > 0,
        )
