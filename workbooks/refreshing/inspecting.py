"""What a file holds of a sheet besides its values, and what refers to the sheet."""

import re
from functools import partial
from html import unescape
from urllib.parse import unquote

from sheetfit.workbooks.addresses import copied
from sheetfit.workbooks.refreshing.host import Contents, Formulas, Host, may_refer
from sheetfit.workbooks.sheet_part import SheetPart
from sheetfit.workbooks.writing.book import BookPart

_CONSTANT = re.compile(r"#[A-Z/0]+[!?]?|TRUE\(\)|FALSE\(\)")  # LibreOffice saves them as formulas
_EXTRAS = re.compile(
    rb"<(?:\w+:)?(?:hyperlink|dataValidation|cfRule|sparkline|scenario|autoFilter)\b"
    rb'|<sheetProtection[^>]* sheet="(?:1|true)"'
    rb"|<(?:\w+:)?(?:odd|even|first)(?:Header|Footer)\b[^>/]*>[^<]"
)
_RUN = re.compile(rb"<a:t(?: [^>]*)?>([^<]*)")
_SERIES = re.compile(rb"<(?:\w+:)?(?:ser|trendline)[ >]")
_ALTERNATIVE = re.compile(rb' (?:descr|title)="([^"]+)"')
_PRINT_AREA = re.compile(rb'name="_xlnm\.Print_Area"[^<]*')
_ANCHORS = ("twoCellAnchor", "oneCellAnchor", "absoluteAnchor", "AlternateContent")


def file_host(source: BookPart) -> Host:
    return Host(
        partial(_formulas, source), partial(_contents, source), partial(_is_referred_to, source)
    )


def _contents(source: BookPart, name: str) -> Contents:
    package, part = source.package, source.sheet_parts[name][1]
    extras, charts, series = bool(_EXTRAS.search(SheetPart(package.content(part)).tail)), 0, 0
    titles, descriptions = list[str](), list[str]()
    for link in package.links(part):
        if link.kind == "drawing":
            shapes = [e for e in package.document(link.part).root.children if e.name in _ANCHORS]
            drawn = package.links(link.part)
            charts += len(shapes)
            for chart in (package.content(each.part) for each in drawn if each.kind == "chart"):
                series += len(_SERIES.findall(chart))
                titles += (_text(b"".join(_RUN.findall(e))) for e in chart.split(b"rich>")[1::2])
            descriptions += map(_text, _ALTERNATIVE.findall(package.content(link.part)))
            extras |= len(drawn) != len(shapes) or any(
                each.kind != "chart" or package.linked(each.part, "chartUserShapes")
                for each in drawn
            )
        else:
            extras |= link.kind != "printerSettings"
    return Contents(charts, series, titles, descriptions, extras)


def _formulas(source: BookPart, name: str) -> Formulas:
    """Of formulas that are copies of one another, Excel may spell only the first."""
    sheet = SheetPart(source.package.content(source.sheet_parts[name][1]))
    formulas, firsts = {}, dict[str, tuple[str, int, int]]()
    for row, column, text, (_, settings, _) in sheet.formulas():
        if _CONSTANT.fullmatch(text):
            continue
        if "si" in settings:
            first, top, left = firsts.setdefault(settings["si"], (text, row, column))
            text = text or copied(first, row - top, column - left)
        formulas[row, column] = text
    return formulas


def _is_referred_to(source: BookPart, name: str) -> bool:
    """All parts but the sheet's own are searched. Macros cannot be, and may refer to anything."""
    package, parts = source.package, {source.part}
    own, waiting = source.sheet_parts[name][1], [source.part]
    while waiting:
        for link in package.links(waiting.pop()):
            if link.kind == "vbaProject" or may_refer([unquote(link.part)], name):
                return True
            if link.part != own and link.part not in parts and link.part in package:
                parts.add(link.part)
                waiting.append(link.part)
    contents = (package.content(each) for each in parts if each.endswith((".xml", ".vml")))
    return may_refer((_text(_PRINT_AREA.sub(b"", each)) for each in contents), name)


def _text(xml: bytes) -> str:
    return unescape(xml.decode(errors="replace"))
