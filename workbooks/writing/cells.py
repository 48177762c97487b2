"""The rows of a sheet as XML, a block at a time, so that a full sheet needs little memory.

Text is stored in its cell, which leaves the workbook's shared strings as they are. A number is
written with the shortest digits that read back as the same double.
"""

import datetime as dt
import math
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import compress
from operator import add, attrgetter
from typing import Any

import numpy as np
import orjson

from sheetfit.core.cells import Area, Cell, CellError, Uncalculated, column_letters
from sheetfit.workbooks.layout import ArrayFormula, Content, Formula, Strip, Style
from sheetfit.workbooks.text import coded, shortened
from sheetfit.workbooks.writing.dialect import Dialect
from sheetfit.workbooks.writing.styles import StyleSheet

NO_NUMERAL = "null"
_CELLS_IN_BLOCK = 1 << 14
_PIECES = 5  # of a cell: its start and column, its row, its style, its digits and its end
_FEW = 8  # cells, which are quicker written one by one
_TEXT_LENGTH = 32_767
_LONG_INTEGER = 1 << 63
_NO_STYLE = Style()
_VALUES = attrgetter("values")
# Excel itself stores newer errors, such as #SPILL!, as #VALUE!.
_ERRORS = {"#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A"}
_STARTS_A_FORMULA = ("=", "+", "-", "@", "'")


def rows_xml(
    strips: Sequence[Strip], styles: StyleSheet, dialect: Dialect, mark: Callable[[], int]
) -> Iterator[bytes]:
    """The content of <sheetData>. Where strips overlap, the later one counts.

    `mark` gives the workbook's mark of a dynamic-array formula, and is asked only if there is one.
    """
    pens = cache(lambda style: _Pen(style, styles, dialect, mark))
    for area, block in _blocks(strips):
        yield "".join(_pieces(area, block, pens)).encode()


def _pieces(area: Area, strips: Sequence[Strip], pens: Callable[[Style], "_Pen"]) -> list[str]:
    """Every row has the same places for pieces, so a slice can fill those of a whole column."""
    rows = list(map(str, range(area.top, area.bottom + 1)))
    columns = sorted({strip.column for strip in strips})
    places = {column: 2 + _PIECES * number for number, column in enumerate(columns)}
    line = ['<row r="', "", *[""] * _PIECES * len(columns), "</row>"]
    pieces, step = line * len(rows), len(line)
    pieces[1::step] = [f'{row}">' for row in rows]
    for row, column, values, style in strips:
        pen, start, top, size = pens(style), _start(column), row - area.top, len(values)
        first = top * step + places[column]
        others: Iterable[int] = range(size)
        if size > _FEW and (lacking := (digits := numerals(values)).count(NO_NUMERAL)) < size:
            # All are written as numbers, and then those that are none again.
            fields, own = digits.split(","), rows[top : top + size]
            starts, middles, ends = ([e] * size for e in (start, pen.before_number, "</v></c>"))
            for at, each in enumerate((starts, own, middles, fields, ends), first):
                pieces[at : at + size * step : step] = each
            others = compress(others, map(NO_NUMERAL.__eq__, fields)) if lacking else ()
        for down in others:
            at = first + down * step
            if pieces[at + 1]:
                pieces[at : at + _PIECES] = [""] * _PIECES
            pieces[at] = pen.cell(start + rows[top + down], values[down], row + down, column)
    return pieces


def used_area(strips: Sequence[Strip]) -> Area:
    if not (strips := list(filter(_VALUES, strips))):
        return Area(1, 1, 1, 1)
    rows, columns, values, _ = zip(*strips, strict=True)
    return Area(min(rows), min(columns), max(map(add, rows, map(len, values))) - 1, max(columns))


def _blocks(strips: Sequence[Strip]) -> Iterator[tuple[Area, Sequence[Strip]]]:
    """What the strips have in each band of rows, from the top."""
    area = used_area(strips := list(filter(_VALUES, strips)))
    height = _CELLS_IN_BLOCK // max(len({strip.column for strip in strips}), 1) + 2 * _FEW
    if strips and area.bottom <= height:
        yield area, strips
        return
    bands = defaultdict(list)
    for strip in strips:
        last = strip.row + len(strip.values) - 1
        for band in range((strip.row - 1) // height, (last - 1) // height + 1):
            bands[band].append(strip)
    for band in sorted(bands):
        block = [_part(strip, band * height + 1, (band + 1) * height + 1) for strip in bands[band]]
        yield used_area(block), block


def _part(strip: Strip, top: int, end: int) -> Strip:
    top = max(top, strip.row)
    return strip._replace(row=top, values=strip.values[top - strip.row : end - strip.row])


@cache
def _start(column: int) -> str:
    return f'<c r="{column_letters(column)}'


def numerals(values: Sequence[Content]) -> str:
    """With commas between them: the digits of each finite number, and NO_NUMERAL for the rest."""
    if isinstance(values, array):
        numbers: Any = np.frombuffer(values)
    else:
        numbers = [
            e if type(e) is float or (type(e) is int and abs(e) < _LONG_INTEGER) else None
            for e in values
        ]
    # orjson finds the shortest digits ten times as fast as repr.
    return orjson.dumps(numbers, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].decode()


def stored(value: Cell, dialect: Dialect) -> float | str | bool | CellError | None:
    """A value as one of the kinds that a cell can hold."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, CellError):
        return value if value.code in _ERRORS else CellError("#VALUE!")
    if isinstance(value, Uncalculated):
        return CellError("#N/A")
    if isinstance(value, dt.date | dt.time | dt.timedelta):
        serial = dialect.serial(value)
        return str(value) if serial is None else serial
    if math.isfinite(value):
        return float(value)
    return CellError("#N/A" if math.isnan(value) else "#NUM!")


class _Pen:
    """Writes cells in one style."""

    def __init__(
        self, style: Style, styles: StyleSheet, dialect: Dialect, mark: Callable[[], int]
    ) -> None:
        self._style, self._styles, self._dialect, self._mark = style, styles, dialect, mark
        self._plain = self._attribute()
        self.before_number = f'"{self._plain}><v>'

    def cell(self, start: str, content: Content, row: int, column: int) -> str:
        if type(content) is float and math.isfinite(content):
            return f"{start}{self.before_number}{content!r}</v></c>"
        if isinstance(content, str):
            quoted = content.startswith(_STARTS_A_FORMULA)
            style = self._attribute(quoted=True) if quoted else self._plain
            return f'{start}"{style}{_inline(content)}'
        if content is None:
            return "" if self._style == _NO_STYLE else f'{start}"{self._plain}/>'
        value = content.value if isinstance(content, Formula) else content
        form, kept = date_format_of(value), stored(value, self._dialect)
        style = self._attribute(form) if form else self._plain
        if isinstance(content, Formula):
            kind, cached = ("", "") if isinstance(value, Uncalculated) else typed(kept)
            opening = self._formula_opening(content, row, column)
            return f'{start}"{style}{kind}{opening}{coded(content.text)}</f>{cached}</c>'
        if isinstance(kept, str):  # a date that the workbook cannot hold
            return self.cell(start, kept, row, column)
        kind, element = typed(kept)
        return f'{start}"{style}{kind}>{element}</c>'

    def _formula_opening(self, formula: Formula, row: int, column: int) -> str:
        if formula.spill:
            area = Area(row, column, row + formula.spill[0] - 1, column + formula.spill[1] - 1)
            return f' cm="{self._mark()}"><f t="array" ref="{area}">'
        if isinstance(formula, ArrayFormula):
            return f'><f t="array" ref="{column_letters(column)}{row}">'
        return "><f>"

    def _attribute(self, date_format: str | None = None, *, quoted: bool = False) -> str:
        style = self._style
        if date_format and not style.number_format:
            style = style._replace(number_format=date_format)
        index = self._styles.index(style, quoted=quoted)
        return f' s="{index}"' if index else ""


def typed(value: float | str | bool | CellError | None) -> tuple[str, str]:
    """A cell's type attribute and its <v>."""
    match value:
        case None:
            return "", ""
        case bool():
            return ' t="b"', f"<v>{value:d}</v>"
        case CellError():
            return ' t="e"', f"<v>{value}</v>"
        case str():
            return ' t="str"', f"<v>{_text(value)}</v>"
        case _:
            return "", f"<v>{value!r}</v>"


@lru_cache(maxsize=4096)  # categories and headings repeat
def _inline(text: str) -> str:
    space = ' xml:space="preserve"' if text != text.strip() else ""
    return f' t="inlineStr"><is><t{space}>{_text(text)}</t></is></c>'


def _text(text: str) -> str:
    return coded(shortened(text, _TEXT_LENGTH))


def date_format_of(value: Cell) -> str | None:
    match value:
        case dt.datetime() if value.time() != dt.time():
            return r"yyyy\-mm\-dd\ hh:mm:ss"
        case dt.date():
            return r"yyyy\-mm\-dd"
        case dt.time():
            return "hh:mm:ss"
        case dt.timedelta():
            return "[h]:mm:ss"
        case _:
            return None
