"""Rows to predict, typed as texts such as "Hours=7"."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from sheetfit.core.design.build import Design
from sheetfit.core.design.encoding import Encoding
from sheetfit.core.design.new_table import headers_needed
from sheetfit.core.errors import UsageError, option
from sheetfit.core.formula.expressions import Column
from sheetfit.core.names import find_name, listing, name_key
from sheetfit.core.options import Option
from sheetfit.core.table import RawColumn, Table
from sheetfit.core.table.numerals import read_numeral
from sheetfit.core.table.places import spelt

# A cell's 5% is 0.05 and its 5k is 5, but data may hold them as 5 and 5000.
_SCALES = {"%": 100, "‰": 1e3, "k": 1e3, "K": 1e3, "M": 1e6, "million": 1e6}
_SCALES |= {"bn": 1e9, "billion": 1e9}
AT = Option("at", "a predictor's value in one new row", many=True, placeholder="COLUMN=VALUE")


def rows_asked(design: Design, new_rows: Any, at: Any) -> Any:
    """Whichever of the two options was given, as rows to predict; None if neither was."""
    if at is None or (isinstance(at, tuple) and not at):
        return new_rows
    if new_rows is not None:
        both = option("new_rows", "PLACE"), option("at", "COLUMN=VALUE")
        raise UsageError("Give either {} or {}, not both.".format(*both))
    return at if isinstance(at, Mapping) else _typed_rows(AT.checked(at), design)


def _typed_rows(settings: Sequence[str], design: Design) -> Table:
    """A row for each time that a column is named. A single value stands for every row."""
    headers = headers_needed(design)
    known = list(dict.fromkeys([*headers, *design.encoding.weight_headers]))
    cells: dict[str, list[str]] = {}
    for setting in settings:
        name, text = _split(setting, known)
        if design.encoding.day_zero(Column(name)) is None and name not in design.encoding.labelled:
            _check_one_number(name, text, design.encoding)
            _check_scale(name, text, design.encoding)
        cells.setdefault(name, []).append(text)
    if absent := [name for name in headers if name not in cells]:
        example = option("at", f"{absent[0]}=…")
        raise UsageError(f"The model also needs {listing(absent)}; add {example}.")
    longest = max(cells, key=lambda name: len(cells[name]))
    size = len(cells[longest])
    for name, texts in cells.items():
        if len(texts) not in (1, size):
            raise UsageError(
                f'"{longest}" has {size} values but "{name}" has {len(texts)}; give each predictor '
                "one value, or one for every row."
            )
    columns = [RawColumn(name, texts * (size // len(texts))) for name, texts in cells.items()]
    return Table(columns, all_text=True)


def _split(setting: str, known: Sequence[str]) -> tuple[str, str]:
    """A header may hold an equals sign, and so may a label."""
    signs = [place for place, each in enumerate(setting) if each == "="]
    if not signs:
        example = option("at", f"{known[0] if known else 'Hours'}=7")
        raise UsageError(f'"{setting}" needs a predictor and its value, as in {example}.')
    keys = set(map(name_key, known))
    sign = next((each for each in reversed(signs) if name_key(setting[:each]) in keys), signs[0])
    return find_name(setting[:sign].strip(), known, "predictor"), setting[sign + 1 :].strip()


def _check_one_number(name: str, text: str, encoding: Encoding) -> None:
    """Unlike a cell, a typed 10,20 may be a list, unless the decimal mark has been given."""
    mark, numeral = encoding.rules.decimal, read_numeral(text)
    if not re.search(r"\d\s*[,;]\s*[-+.]?\d", text):
        return
    if mark and numeral and math.isfinite(getattr(numeral, mark)):
        return
    readings = [spelt(each) for each in (numeral or ())[:2] if math.isfinite(each)]
    mend = f"for one number, write {' or '.join(readings)}; " if readings else ""
    first, second = (f"{name}={each.strip()}" for each in re.split("[,;]", text)[:2])
    raise UsageError(
        f"{option('at', f'{name}={text}')} {'may be' if readings else 'is'} several values; "
        f"{mend}for several rows, give each by itself: {option('at', first)} and "
        f"{option('at', second)}."
    )


def _check_scale(name: str, text: str, encoding: Encoding) -> None:
    """Stop where the fitted range speaks for another reading than a cell would get."""
    mark = encoding.rules.decimal
    if numeral := read_numeral(text):
        value = numeral.comma if mark == "comma" or math.isnan(numeral.point) else numeral.point
        others = [value * _SCALES.get(numeral.symbol, 1), value if mark else numeral.comma]
    elif clock := re.fullmatch(r"(\d{1,9}):(\d\d?)", text):
        hours = int(clock[1]) + int(clock[2]) / 60
        value, others = hours / 24, [hours]
    else:
        return
    low, high = encoding.ranges.get(Column(name), (-math.inf, math.inf))
    for other in others:
        if _times_outside(other, low, high) < _times_outside(value, low, high):
            raise UsageError(
                f"{option('at', f'{name}={text}')} reads as {spelt(value)}, but the data run from "
                f"{spelt(low)} to {spelt(high)}; write {spelt(other)} or {spelt(value)}, "
                "whichever is meant."
            )


def _times_outside(value: float, low: float, high: float) -> float:
    """By what factor a value's size lies beyond those of a range: 1 if it is among them."""
    size, largest = abs(value), max(abs(low), abs(high))
    smallest = 0 if low <= 0 <= high else min(abs(low), abs(high))
    return max(size / largest, smallest / size, 1) if size and largest else 1
