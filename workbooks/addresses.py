"""The references in a formula's text: spelling, finding and moving them."""

import re
from functools import lru_cache

from sheetfit.core.cells import (
    MAX_COLUMNS,
    MAX_ROWS,
    Area,
    column_letters,
    column_number,
    quote_sheet,
)

_BREAK = r"\s(),;+*/<>=&^{}-"
# What stands before a reference, in long strides, and then the reference.
_UP_TO_REFERENCE = re.compile(
    rf"""( (?: "[^"]*" | [^"'!]*[{_BREAK}] | [^"'!{_BREAK}]++(?!!) )* )
    ( (?: '(?:[^']|'')+' | [^"'!{_BREAK}]* ) ! [$A-Z0-9:]* (?:\#REF!)? )?""",
    re.VERBOSE,
)
# What is quoted, to pass over it, or a cell that lacks a $.
_RELATIVE = re.compile(
    r""""[^"]*"|'[^']*'|(?<![\w.$])(?!\$[A-Z]+\$)(\$?)([A-Z]{1,3})(\$?)([0-9]{1,7})(?![\w.(!\[])"""
)
_quoted = lru_cache(quote_sheet)


def fixed(area: Area) -> str:
    """An absolute reference, as Excel spells it."""
    left, right = column_letters(area.left), column_letters(area.right)
    first, last = f"${left}${area.top}", f"${right}${area.bottom}"
    cells = first if first == last else f"{first}:{last}"
    if area.bottom - area.top + 1 == MAX_ROWS:
        cells = f"${left}:${right}"
    elif area.right - area.left + 1 == MAX_COLUMNS:
        cells = f"${area.top}:${area.bottom}"
    return cells if area.sheet is None else f"{_quoted(area.sheet)}!{cells}"


def references(formula: str) -> list[str]:
    """Those that name a sheet, in order."""
    return [each for _, each in _UP_TO_REFERENCE.findall(formula) if each]


def without_references(formula: str) -> str:
    """With a bare ! for each that names a sheet."""
    return "".join([rest + (each and "!") for rest, each in _UP_TO_REFERENCE.findall(formula)])


def copied(formula: str, down: int, right: int) -> str:
    """As Excel copies it to another cell."""

    def moved(found: re.Match[str]) -> str:
        fixes_column, letters, fixes_row, digits = found.groups()
        if not letters:
            return found[0]
        if right and not fixes_column:
            letters = column_letters(max(column_number(letters) + right, 1))
        return f"{fixes_column}{letters}{fixes_row}{int(digits) + down * (not fixes_row)}"

    return _RELATIVE.sub(moved, formula)
