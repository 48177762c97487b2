"""Users' text, made fit for XML and for Excel's limits while it stays text."""

import re
from collections.abc import Iterable
from itertools import count

from sheetfit.core.names import name_key

SHEET_NAME_LENGTH = 31
_NOT_IN_XML = r"\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff"
# Excel reads _x0041_ as "A", so the underscore that would start such a code needs a code too.
_NEEDS_CODE = re.compile(rf"[{_NOT_IN_XML}]|_(?=x[0-9A-Fa-f]{{4}}[_{_NOT_IN_XML}])")
_UNPRINTABLE = re.compile(rf"[\t\n{_NOT_IN_XML}]+")
CODE_START = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")


def escaped(text: str) -> str:
    """Printable text as the content of an element or an attribute."""
    text = text.replace("&", "&amp;").replace('"', "&quot;")
    return text.replace("<", "&lt;").replace(">", "&gt;")


def coded(text: str) -> str:
    """Any text as the file format's ST_Xstring, which can hold control characters."""
    if "_x" in text or not text.isprintable():
        text = _NEEDS_CODE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    return escaped(text)


def decoded(text: str) -> str:
    return re.sub(r"_x([0-9A-Fa-f]{4})_", lambda found: chr(int(found[1], 16)), text)


def one_line(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def shortened(text: str, length: int) -> str:
    """At most `length` characters as Excel counts them, an emoji being two."""
    units = text.encode("utf-16-le", "surrogatepass")
    if len(units) <= 2 * length:
        return text
    return units[: 2 * (length - 1)].decode("utf-16-le", "ignore") + "…"


def free_sheet_names(wishes: Iterable[str], taken: Iterable[str]) -> list[str]:
    """For each wish, the nearest name that Excel allows and that no other sheet has."""
    keys = {name_key(name) for name in (*taken, "History")}  # Excel keeps that one for itself.
    names = []
    for wish in wishes:
        # Readers disagree on codes in sheet names, and references would then lose their sheet.
        legal = CODE_START.sub("-", re.sub(r"[][:*?/\\]", "-", one_line(wish)))
        legal = legal.strip("' ") or "Sheet"
        endings = (f" {number}" if number > 1 else "" for number in count(1))
        choices = (shortened(legal, SHEET_NAME_LENGTH - len(end)) + end for end in endings)
        names.append(next(name for name in choices if name_key(name) not in keys))
        keys.add(name_key(names[-1]))
    return names
