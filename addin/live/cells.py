"""A layout's cells as a few blocks of values, and commands that each set many cells at once."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import Any

from sheetfit.addin.live.link import CELLS_AT_ONCE, Record, rgb
from sheetfit.core.cells import Area, CellError
from sheetfit.core.worksheet.ranges import ERROR_CODES
from sheetfit.workbooks.addresses import copied
from sheetfit.workbooks.layout import ArrayFormula, Content, Formula, Sheet, Style
from sheetfit.workbooks.text import shortened
from sheetfit.workbooks.writing.cells import date_format_of, stored
from sheetfit.workbooks.writing.dialect import Dialect

_ADDRESS_LENGTH = 255
_TEXT_LENGTH = 32_766  # and the apostrophe
_LONGEST_IN_BLOCK = 250  # Users report that longer texts in an array fail.
_DIGIT_WIDTH, _WIDEST_COLUMN, _PADDING = 7, 255, 5
_ERROR_NUMBERS = {code: number for number, code in ERROR_CODES.items()}
_BORDERS = {"thin": 2, "medium": -4138}
_ALIGNMENTS = {"left": -4131, "center": -4108, "right": -4152, "center_across": 7}
_IN_EXCELS_TERMS: dict[str, Any] = {
    "colour": rgb,
    "fill": rgb,
    "align": _ALIGNMENTS.__getitem__,
    "top": _BORDERS.__getitem__,
    "bottom": _BORDERS.__getitem__,
}
# A file spells newer functions with a prefix that Excel itself never shows.
_FILE_PREFIX = re.compile(r"""("[^"]*"|'[^']*')|\b_xl(?:fn|ws|pm)\.""")

_Setting = tuple[str, Any]


class Cells:
    """Write the `blocks` first, and then give the `commands`, which end with the formats."""

    def __init__(self, sheet: Sheet, dialect: Dialect) -> None:
        self._dialect, self._widths = dialect, sheet.widths
        self._values: dict[int, list[Any]] = defaultdict(list)
        self._styles: dict[int, list[Style | None]] = defaultdict(list)
        self._apart: dict[_Setting, list[Area]] = defaultdict(list)
        self._formulas: list[tuple[int, int, str, str]] = []  # column, row, kind, text
        self._spills: list[Record] = []
        for strip in sheet.strips:
            _put(self._values[strip.column], strip.row, strip.values)
            _put(self._styles[strip.column], strip.row, [strip.style] * len(strip.values))
        for column, values in sorted(self._values.items()):
            for index, value in enumerate(values):
                if type(value) is int:
                    values[index] = float(value)
                elif type(value) is not float or not math.isfinite(value):
                    values[index] = self._typed(value, index + 1, column)

    def blocks(self) -> Iterator[tuple[Area, list[list[Any]]]]:
        height = CELLS_AT_ONCE // max(len(self._values), 1)
        for start in range(0, max(map(len, self._values.values()), default=0), height):
            band = {n: values[start : start + height] for n, values in self._values.items()}
            filled = sorted(n for n, values in band.items() if values.count("") < len(values))
            for left, right in _runs(filled):
                columns = [band[number] for number in range(left, right + 1)]
                size = max(map(len, columns))
                rows = zip(*(each + [""] * (size - len(each)) for each in columns), strict=True)
                yield Area(start + 1, left, start + size, right), list(map(list, rows))

    def commands(self) -> Iterator[Record]:
        yield from self._spills
        for _, alike in groupby(enumerate(self._formulas), _fill_down):
            (column, row, kind, text), *below = (formula for _, formula in alike)
            yield ("set", str(Area(row, column, row + len(below), column)), kind, text)
        for (what, value), areas in (self._apart | self._formats()).items():
            yield from (("set", place, what, value) for place in _unions(areas))

    def _typed(self, content: Content, row: int, column: int) -> float | str | bool:
        """What a block holds for a cell. Excel reads a text there as if it had been typed."""
        if content is None:
            return ""
        value = content.value if isinstance(content, Formula) else content
        # Excel would give a formula the format of a cell that it refers to.
        form = date_format_of(value) or ("General" if isinstance(content, Formula) else None)
        if form and (style := self._styles[column][row - 1]) and not style.number_format:
            self._styles[column][row - 1] = style._replace(number_format=form)
        if isinstance(content, Formula):
            text = _FILE_PREFIX.sub(lambda found: found[1] or "", content.text)
            kind = "array" if isinstance(content, ArrayFormula) else "formula"
            if content.spill:
                height, width = content.spill
                area = Area(row, column, row + height - 1, column + width - 1)
                self._spills.append(("set", str(area), "spill", text))
                self._clear_spill(row, column, height, width)
            else:
                self._formulas.append((column, row, kind, text))
            return ""
        if isinstance(kept := stored(content, self._dialect), CellError):
            setting: _Setting = ("error", _ERROR_NUMBERS[kept.code])
        elif not isinstance(kept, str):
            return "" if kept is None else kept
        elif len(kept) <= _LONGEST_IN_BLOCK:
            return kept and f"'{kept}"
        else:
            setting = ("text", shortened(kept, _TEXT_LENGTH))
        self._apart[setting].append(Area(row, column, row, column))
        return ""

    def _clear_spill(self, row: int, column: int, height: int, width: int) -> None:
        """The values that a file keeps for a spill would block it here."""
        for number in self._values.keys() & range(column, column + width):
            values, span = self._values[number], slice(row - 1, row - 1 + height)
            values[span] = [None] * len(values[span])

    def _formats(self) -> dict[_Setting, list[Area]]:
        formats: dict[_Setting, list[Area]] = defaultdict(list)
        for column, styles in sorted(self._styles.items()):
            top = 1
            for style, alike in groupby(styles):
                end = top + len(list(alike))
                for setting in _settings(style) if style else ():
                    formats[setting].append(Area(top, column, end - 1, column))
                top = end
        for column, pixels in sorted(self._widths.items()):
            width = min(round(max(pixels - _PADDING, 0) / _DIGIT_WIDTH, 2), _WIDEST_COLUMN)
            formats["width", width].append(Area(1, column, 1, column))
        return formats


def _fill_down(numbered: tuple[int, tuple[int, int, str, str]]) -> object:
    """The same for formulas that Excel would make from the one above, if given it for them all."""
    number, (column, row, kind, text) = numbered
    return (column, row - number, copied(text, -row, 0)) if kind == "formula" else number


def _put(column: list[Any], row: int, values: Sequence[Any]) -> None:
    column += [None] * (row - 1 - len(column))
    column[row - 1 : row - 1 + len(values)] = values


@cache
def _settings(style: Style) -> list[_Setting]:
    given = ((name, value) for name, value in style._asdict().items() if value)
    return [(name, _IN_EXCELS_TERMS.get(name, str)(value)) for name, value in given]


def _runs(numbers: Iterable[int]) -> Iterator[tuple[int, int]]:
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        yield run[0], run[-1]


def _unions(strips: Iterable[Area]) -> Iterator[str]:
    """Addresses such as A1:C1,A5 for parts of columns, which come in order."""
    joined: list[Area] = []
    for strip in strips:
        above = joined and (joined[-1].left, joined[-1].bottom + 1) == (strip.left, strip.top)
        joined.append(replace(joined.pop(), bottom=strip.bottom) if above else strip)
    columns = defaultdict(list)
    for strip in joined:
        columns[strip.top, strip.bottom].append(strip.left)
    union = ""
    for (top, bottom), numbers in columns.items():
        for left, right in _runs(numbers):
            place = str(Area(top, left, bottom, right))
            if len(union) + len(place) >= _ADDRESS_LENGTH:
                yield union
                union = ""
            union += f",{place}" if union else place
    yield union
