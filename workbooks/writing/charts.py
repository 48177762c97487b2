"""A sheet's charts, and the drawing that places them, as DrawingML.

Settings that Excel 2007 took for granted are spelt out. In a workbook saved by anything else, a
reader may assume the opposite: no axes, smoothed lines, titles over the plot, round corners.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from sheetfit.core.cells import Area
from sheetfit.workbooks.addresses import fixed
from sheetfit.workbooks.layout import Axis, Chart, Content, Formula, Series, Sheet, Strip
from sheetfit.workbooks.reading.markup import DECLARATION
from sheetfit.workbooks.text import CODE_START, coded, escaped, one_line, shortened
from sheetfit.workbooks.writing.cells import NO_NUMERAL, numerals, stored
from sheetfit.workbooks.writing.dialect import Dialect

_TEXT_LENGTH = 255
_PIXEL = 9525  # in English Metric Units
_INK, _SOFT_INK, _RULE, _FRAME, _GRID = "#404040", "#595959", "#BFBFBF", "#D9D9D9", "#E9E9E9"
_NO_LINE = "<a:ln><a:noFill/></a:ln>"


@dataclass(frozen=True)
class Drawing:
    """`xml` refers to `charts` as rId1, rId2 and so on."""

    xml: bytes
    charts: list[bytes]


def draw(sheet: Sheet, name: str, dialect: Dialect) -> Drawing:
    """The drawing of a sheet that has charts and whose final name is `name`."""
    by_column = defaultdict(list)
    for strip in sheet.strips:
        by_column[strip.column].append(strip)

    def points(area: Area) -> str:
        return _points(name, area, by_column[area.left], dialect)

    main, own, frames = (
        dialect.namespace("drawingml", each) for each in ("main", "chart", "spreadsheetDrawing")
    )
    names = f'xmlns:a="{main}" xmlns:c="{own}" xmlns:r="{dialect.relationships}"'
    anchors = (_anchor(sheet, chart, number, own) for number, chart in enumerate(sheet.charts, 1))
    drawing = f'<xdr:wsDr xmlns:xdr="{frames}" {names}>{"".join(anchors)}</xdr:wsDr>'
    start = f"<c:chartSpace {names}>" + '<c:date1904 val="1"/>' * dialect.date1904
    charts = (f"{start}{_chart(each, points)}</c:chartSpace>" for each in sheet.charts)
    drawing_xml, *charts_xml = ((DECLARATION + each).encode() for each in (drawing, *charts))
    return Drawing(drawing_xml, charts_xml)


def _anchor(sheet: Sheet, chart: Chart, number: int, uri: str) -> str:
    corners = {"from": (chart.row, chart.column, 2, 0), "to": sheet.far_corner(chart)}
    description = escaped(_label(chart.title))
    place = "".join(
        f"<xdr:{end}><xdr:col>{column - 1}</xdr:col><xdr:colOff>{x * _PIXEL}</xdr:colOff>"
        f"<xdr:row>{row - 1}</xdr:row><xdr:rowOff>{y * _PIXEL}</xdr:rowOff></xdr:{end}>"
        for end, (row, column, y, x) in corners.items()
    )
    return (
        f'<xdr:twoCellAnchor>{place}<xdr:graphicFrame macro=""><xdr:nvGraphicFramePr>'
        f'<xdr:cNvPr id="{number + 1}" name="Chart {number}" descr="{description}"/>'
        "<xdr:cNvGraphicFramePr/></xdr:nvGraphicFramePr>"
        '<xdr:xfrm><a:off x="0" y="0"/><a:ext cx="0" cy="0"/></xdr:xfrm>'
        f'<a:graphic><a:graphicData uri="{uri}"><c:chart r:id="rId{number}"/></a:graphicData>'
        "</a:graphic></xdr:graphicFrame><xdr:clientData/></xdr:twoCellAnchor>"
    )


def _chart(chart: Chart, points: Callable[[Area], str]) -> str:
    series = "".join(_series(index, each, points) for index, each in enumerate(chart.series))
    return (
        f'<c:roundedCorners val="0"/><c:chart>{_title(chart.title, 12, _INK, bold=True)}'
        f'<c:autoTitleDeleted val="{int(not chart.title)}"/><c:plotArea><c:layout/>'
        f'<c:scatterChart><c:scatterStyle val="lineMarker"/><c:varyColors val="0"/>{series}'
        '<c:axId val="50010001"/><c:axId val="50010002"/></c:scatterChart>'
        f"{_axis(chart.x_axis, upright=False)}{_axis(chart.y_axis, upright=True)}"
        f"<c:spPr><a:noFill/></c:spPr></c:plotArea>{_legend(chart)}"
        '<c:plotVisOnly val="0"/><c:dispBlanksAs val="gap"/></c:chart>'
        f"<c:spPr>{_fill('#FFFFFF')}{_line(_FRAME)}</c:spPr>"
    )


def _series(index: int, series: Series, points: Callable[[Area], str]) -> str:
    name = f"<c:tx><c:v>{coded(_label(series.name))}</c:v></c:tx>" if series.name else ""
    line, marker, label = _line(series.colour, 2), '<c:symbol val="none"/>', ""
    if series.mark == "points":
        line = _NO_LINE
        marker = (
            f'<c:symbol val="circle"/><c:size val="{series.point_size}"/>'
            f"<c:spPr>{_fill(series.colour)}{_NO_LINE}</c:spPr>"
        )
    elif series.mark == "label":
        line, label = _NO_LINE, _name_beside_point()
    return (
        f'<c:ser><c:idx val="{index}"/><c:order val="{index}"/>{name}<c:spPr>{line}</c:spPr>'
        f"<c:marker>{marker}</c:marker>{label}<c:xVal>{points(series.x)}</c:xVal>"
        f'<c:yVal>{points(series.y)}</c:yVal><c:smooth val="0"/></c:ser>'
    )


def _name_beside_point() -> str:
    parts = "LegendKey", "Val", "CatName", "SerName", "Percent", "BubbleSize"
    shown = "".join(f'<c:show{each} val="{int(each == "SerName")}"/>' for each in parts)
    text = _small_text(' wrap="none"')
    return f'<c:dLbls>{text}<c:dLblPos val="r"/>{shown}</c:dLbls>'


def _points(sheet: str, area: Area, strips: list[Strip], dialect: Dialect) -> str:
    """A reference with its values, which viewers that do not calculate draw from."""
    contents: list[Content] = [None] * (area.bottom - area.top + 1)
    for strip in strips:
        if strip.row <= area.bottom:
            values = strip.values[max(area.top - strip.row, 0) : area.bottom - strip.row + 1]
            first = max(strip.row - area.top, 0)
            contents[first : first + len(values)] = values
    if set(map(type, contents)) != {float}:
        values = [each.value if isinstance(each, Formula) else each for each in contents]
        contents = [stored(each, dialect) for each in values]
    pairs = zip(_point_starts(len(contents)), numerals(contents).split(","), strict=True)
    cached = "".join([f"{start}{each}</c:v></c:pt>" for start, each in pairs if each != NO_NUMERAL])
    return (
        f"<c:numRef><c:f>{escaped(fixed(replace(area, sheet=sheet)))}</c:f><c:numCache>"
        f'<c:formatCode>General</c:formatCode><c:ptCount val="{len(contents)}"/>'
        f"{cached}</c:numCache></c:numRef>"
    )


@lru_cache(16)
def _point_starts(points: int) -> list[str]:
    return [f'<c:pt idx="{index}"><c:v>' for index in range(points)]


def _axis(axis: Axis, *, upright: bool) -> str:
    limits = {"max": axis.high, "min": axis.low}
    scaling = "".join(f'<c:{end} val="{at!r}"/>' for end, at in limits.items() if at is not None)
    turn = ' rot="-5400000" vert="horz"' if upright else ""
    return (
        f'<c:valAx><c:axId val="{50010001 + upright}"/>'
        f'<c:scaling><c:orientation val="minMax"/>{scaling}</c:scaling><c:delete val="0"/>'
        f'<c:axPos val="{"l" if upright else "b"}"/>'
        f"<c:majorGridlines><c:spPr>{_line(_GRID)}</c:spPr></c:majorGridlines>"
        f"{_title(axis.title, 10, _SOFT_INK, turn=turn)}"
        f'<c:numFmt formatCode="{coded(axis.number_format or "General")}" sourceLinked="0"/>'
        '<c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="low"/>'
        f'<c:spPr>{_line(_RULE)}</c:spPr>{_small_text()}<c:crossAx val="{50010002 - upright}"/>'
        '<c:crosses val="autoZero"/><c:crossBetween val="midCat"/></c:valAx>'
    )


def _legend(chart: Chart) -> str:
    if not any(series.in_legend for series in chart.series):
        return ""
    unnamed = "".join(
        f'<c:legendEntry><c:idx val="{index}"/><c:delete val="1"/></c:legendEntry>'
        for index, series in enumerate(chart.series)
        if not series.in_legend
    )
    return (
        f'<c:legend><c:legendPos val="b"/>{unnamed}<c:overlay val="0"/>{_small_text()}</c:legend>'
    )


def _title(text: str, size: int, colour: str, *, bold: bool = False, turn: str = "") -> str:
    if not text:
        return ""
    # Readers disagree on whether a title can hold codes; none sees one across two runs.
    runs = "".join(
        f"<a:r>{_font('rPr', size, colour, bold)}<a:t>{escaped(run)}</a:t></a:r>"
        for run in CODE_START.sub("_\n", _label(text)).split("\n")
    )
    return (
        f"<c:title><c:tx><c:rich><a:bodyPr{turn}/><a:lstStyle/>"
        f"<a:p><a:pPr>{_font('defRPr', size, colour, bold)}</a:pPr>{runs}</a:p>"
        '</c:rich></c:tx><c:overlay val="0"/></c:title>'
    )


@cache
def _small_text(body: str = "") -> str:
    return (
        f"<c:txPr><a:bodyPr{body}/><a:lstStyle/><a:p><a:pPr>{_font('defRPr', 9, _SOFT_INK, False)}"
        '</a:pPr><a:endParaRPr lang="en-US"/></a:p></c:txPr>'
    )


@cache
def _font(tag: str, size: int, colour: str, bold: bool) -> str:
    return f'<a:{tag} sz="{size * 100}" b="{int(bold)}">{_fill(colour)}</a:{tag}>'


@cache
def _line(colour: str, pixels: int = 1) -> str:
    return f'<a:ln w="{pixels * _PIXEL}">{_fill(colour)}</a:ln>'


def _fill(colour: str) -> str:
    return f'<a:solidFill><a:srgbClr val="{colour.removeprefix("#")}"/></a:solidFill>'


def _label(text: str) -> str:
    return shortened(one_line(text), _TEXT_LENGTH)
