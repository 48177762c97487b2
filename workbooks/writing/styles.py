"""Cell formats, added after a workbook's own so that none of those changes its number."""

import re
from collections.abc import Mapping
from functools import cache
from itertools import compress

from sheetfit.core.errors import SheetfitError
from sheetfit.workbooks.layout import Border, Style
from sheetfit.workbooks.reading.markup import Document
from sheetfit.workbooks.text import coded, escaped

_MOST_FORMATS = 65_490
_LAST_BUILT_IN_NUMBER_FORMAT = 163
_TYPEFACE = {"sz": "11", "name": "Calibri", "family": "2"}
_PLAIN = '<xf numFmtId="0" fontId="0" fillId="0" borderId="0"'
_APPLIED = "NumberFormat", "Font", "Fill", "Border", "Alignment"
_SWITCHES = ' quotePrefix="1"', *(f' apply{each}="1"' for each in _APPLIED)

# The lists of a style sheet in the schema's order, with the entries that Excel expects first.
_LISTS = {
    "numFmts": [],
    "fonts": ['<font><sz val="11"/><name val="Calibri"/><family val="2"/></font>'],
    "fills": [f'<fill><patternFill patternType="{kind}"/></fill>' for kind in ("none", "gray125")],
    "borders": ["<border><top/><bottom/></border>"],
    "cellStyleXfs": [f"{_PLAIN}/>"],
    "cellXfs": [f'{_PLAIN} xfId="0"/>'],
    "cellStyles": ['<cellStyle name="Normal" xfId="0" builtinId="0"/>'],
}
_ORDER = [*_LISTS, "dxfs", "tableStyles", "colors", "extLst"]


class _List:
    """One list of a style sheet. An entry that is there already, from an earlier run, is reused."""

    def __init__(self, document: Document, name: str) -> None:
        self._document, self._name = document, name
        self._element = document.root.first(name)
        entries = self._element.children if self._element else []
        self._places = {document.bytes_of(entry): place for place, entry in enumerate(entries)}
        self._count = len(entries)
        self._added: list[str] = []
        for entry in _LISTS[name][len(entries) :]:
            self._append(entry)

    def place(self, entry: str) -> int:
        if (spelt := self._spelt(entry)) not in self._places:
            self._append(entry)
        return self._places[spelt]

    def finish(self) -> None:
        document, name, entries = self._document, self._name, "".join(self._added)
        if entries and self._element:
            document.set(self._element, "count", self._count)
            document.add(self._element, entries)
        elif entries:
            whole = f'<{name} count="{self._count}">{entries}</{name}>'
            document.add(document.root, whole, before=_ORDER[_ORDER.index(name) :])

    def _append(self, entry: str) -> None:
        self._places[self._spelt(entry)] = self._count
        self._added.append(entry)
        self._count += 1

    def _spelt(self, entry: str) -> bytes:
        return self._document.spelt(self._element or self._document.root, entry)


class StyleSheet:
    def __init__(self, document: Document) -> None:
        self._lists = {name: _List(document, name) for name in _LISTS}
        self._number_formats = {"General": 0} | {
            escaped(entry.get("formatCode")): entry.number("numFmtId")
            for entry in document.root.all("numFmts", "numFmt")
        }
        # Conditional formats hold number formats of their own, outside that list.
        used = re.findall(rb"""numFmtId\s*=\s*["'](\d{1,10})""", document.source)
        self._last_number_format = max([_LAST_BUILT_IN_NUMBER_FORMAT, *map(int, used)])
        # Column widths are measured in the workbook's first font, so text must be set in it too.
        font = document.root.first("fonts", "font")
        own = {each.name: each.get("val") for each in font.children} if font else {}
        typeface = own if own.get("sz") and own.get("name") else _TYPEFACE
        self.index = cache(self._index)
        self._size = _values(typeface, "sz")
        self._family = _values(typeface, "name", "family", "charset", "scheme")

    def _index(self, style: Style, *, quoted: bool = False) -> int:
        """A cell's `s`. A `quoted` cell stays text even when it is edited."""
        number = self._number_format(style.number_format or "General")
        font = self._lists["fonts"].place(self._font(style))
        fill = self._lists["fills"].place(_fill(style.fill)) if style.fill else 0
        edges = _edge("top", style.top) + _edge("bottom", style.bottom)
        border = self._lists["borders"].place(f"<border>{edges}</border>")
        alignment = _alignment(style)
        switches = compress(_SWITCHES, (quoted, number, font, fill, border, alignment))
        tag = (
            f'<xf numFmtId="{number}" fontId="{font}" fillId="{fill}" borderId="{border}" xfId="0"'
            + "".join(switches)
        )
        index = self._lists["cellXfs"].place(f"{tag}>{alignment}</xf>" if alignment else f"{tag}/>")
        if index >= _MOST_FORMATS:
            raise SheetfitError(
                f"The workbook has reached Excel's limit of {_MOST_FORMATS:,} cell formats, so it "
                "can take no report; copy the table into a new workbook."
            )
        return index

    def finish(self) -> None:
        for each in self._lists.values():
            each.finish()

    def _number_format(self, code: str) -> int:
        code = coded(code)
        if code not in self._number_formats:
            number = self._number_formats[code] = self._last_number_format + 1
            self._last_number_format = number
            self._lists["numFmts"].place(f'<numFmt numFmtId="{number}" formatCode="{code}"/>')
        return self._number_formats[code]

    def _font(self, style: Style) -> str:
        emphasis = "<b/>" * style.bold + "<i/>" * style.italic
        colour = f'<color rgb="{_argb(style.colour)}"/>' if style.colour else ""
        return f"<font>{emphasis}{self._size}{colour}{self._family}</font>"


def _values(known: Mapping[str, str | None], *names: str) -> str:
    return "".join(f'<{name} val="{escaped(val)}"/>' for name in names if (val := known.get(name)))


def _argb(colour: str) -> str:
    return f"FF{int(colour.removeprefix('#'), 16):06X}"


def _fill(colour: str) -> str:
    colours = f'<fgColor rgb="{_argb(colour)}"/><bgColor indexed="64"/>'
    return f'<fill><patternFill patternType="solid">{colours}</patternFill></fill>'


def _edge(side: str, border: Border | None) -> str:
    return f'<{side} style="{border}"><color auto="1"/></{side}>' if border else f"<{side}/>"


def _alignment(style: Style) -> str:
    horizontal = "centerContinuous" if style.align == "center_across" else style.align
    attributes = f' horizontal="{horizontal}"' * bool(horizontal) + ' wrapText="1"' * style.wrap
    return f"<alignment{attributes}/>" if attributes else ""
