"""The one look of all reports: the ToolPak's rules and italics, and a few calm colours."""

import math
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

import numpy as np

from sheetfit.core.arrays import Floats
from sheetfit.workbooks.layout import Style

BLUE, ORANGE, GREY = "#2F6690", "#D9822B", "#6B7280"
RED, GREEN = "#C8453B", "#4C956C"

PLAIN = Style()
HEADER = Style(italic=True, align="center", top="medium", bottom="thin")
HEADING = Style(bold=True, colour=BLUE)
MUTED = Style(colour=GREY)
# For a header from the data, which may be a number.
LABEL = Style(align="left", number_format="General")
BANNER = Style(bold=True, colour="#FFFFFF", fill=BLUE)
restyled: Callable[..., Style] = lru_cache(1024)(Style._replace)  # few styles serve many cells

WHOLE, ANY_P = "0", "[<0.001]0.00E+00;0.0000"
INDENTED = '"   "@'  # text, clear of the number before it
_SCIENTIFIC = "0.000E+00"
_LONGEST_LINED_UP = 14  # characters
_FORMATS_FROM = (
    (1e12, _SCIENTIFIC),
    (1e7, "#,##0"),
    (1e4, "#,##0.00"),
    (1e-2, "#,##0.0000"),
    (1e-4, "#,##0.000000"),
)


def tint(colour: str, strength: float) -> str:
    """Between white and the colour, in ten steps, and always pale enough for black text."""
    share = 0.6 * round(strength, 1)
    parts = (round(255 - share * (255 - part)) for part in bytes.fromhex(colour[1:]))
    return f"#{bytes(parts).hex().upper()}"


def signed_tint(value: float) -> str:
    """Blue from 0 to 1, and orange from 0 to -1."""
    return tint(BLUE if value > 0 else ORANGE, abs(value))


def number_format(value: float) -> str:
    """At least three significant digits, and never more than a reader can take in."""
    size = abs(value) if math.isfinite(value) and value else 1
    for least, form in _FORMATS_FROM:
        if size >= least:
            return form
    return _SCIENTIFIC


def lined_up(values: Sequence[object]) -> list[str | None]:
    """A format for each float, with the same decimals for all that this does not make too long."""
    forms = [number_format(each) if type(each) is float else None for each in values]
    if len(set(forms) - {None, _SCIENTIFIC}) < 2:
        return forms
    fixed = {
        place: (each, form)
        for place, (each, form) in enumerate(zip(values, forms, strict=True))
        if isinstance(each, float) and form and form != _SCIENTIFIC
    }
    if finest := max([form for x, form in fixed.values() if x and x == x], key=len, default=None):
        for place, (each, _) in fixed.items():
            if shown_length(each, finest) <= _LONGEST_LINED_UP:
                forms[place] = finest
    return forms


def p_format(value: float) -> str:
    return "0.00E+00" if 0 < value < 1e-3 else "0.0000"


def column_format(values: Floats) -> str:
    """One format for values of one kind, so that their decimal points line up."""
    sizes = np.abs(values[np.isfinite(values)])
    if sizes.max(initial=0) >= _FORMATS_FROM[0][0]:
        return _SCIENTIFIC
    upper = 3 * len(sizes) // 4
    return number_format(float(np.partition(sizes, upper)[upper]) if len(sizes) else 0)


def pixels(characters: int) -> int:
    """The width of a column that shows so many characters, in any of the usual default fonts."""
    return math.ceil(7.6 * characters) + 12


def shown_length(value: float, form: str) -> int:
    if not math.isfinite(value):
        return len("#NUM!")
    if form == ANY_P:
        return len("0.00E+00") + 1
    return len(_SCIENTIFIC) + 2 if "E" in form else len(format(value, _in_python(form)))


@cache
def _in_python(form: str) -> str:
    return f"{',' * (',' in form)}.{len(form.partition('.')[2])}f"
