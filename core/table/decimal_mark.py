"""What a whole column says of its typed numbers: is 1,234 a thousand, and are the units alike?"""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from sheetfit.core.arrays import Floats, Integers
from sheetfit.core.errors import option
from sheetfit.core.table.columns import Mark
from sheetfit.core.table.meanings import Doubt, Kind, Meanings, read_others
from sheetfit.core.table.numerals import read_numeral
from sheetfit.core.table.places import quoted

_SIGNS: dict[Mark, str] = {"point": ".", "comma": ","}
# A bare number whose mark cannot be there to set off thousands.
_PROOF = {
    mark: re.compile(rf"^(?![^\d\n]*[1-9]\d{{0,2}}[{sign}]\d{{3}}\s*$).*[{sign}]", re.MULTILINE)
    for mark, sign in _SIGNS.items()
}
_ALWAYS_WITH_A_POINT = {"$", "£", "¥", "₹", "円", "元"}


def proven_marks(meanings: Meanings) -> set[Mark]:
    """The marks that some text in the column can only be using as its decimal mark."""
    lines = meanings.bare_lines
    marks = {mark for mark, sign in _SIGNS.items() if sign in lines and _PROOF[mark].search(lines)}
    no_point, no_comma = np.isnan(meanings.numerals["point"]), np.isnan(meanings.numerals["comma"])
    if no_comma.any():
        marks.add("point")
    if no_point.any():
        marks.add("comma")
    return marks


def settle_numerals(
    meanings: Meanings, chosen: Mark | None, hint: Mark | None, elsewhere: Callable[[], Mark | None]
) -> None:
    """Give each typed number its value. `elsewhere` is the mark that other columns prove."""
    proven = {chosen} if chosen else proven_marks(meanings)
    mark = next(iter(proven)) if len(proven) == 1 else None
    if not proven:
        mark = _likely_mark(meanings, hint, elsewhere)
    # Bare digits were read with either mark as decimal, which the wrong mark is not.
    if misread := _bare_with(meanings, [sign for each, sign in _SIGNS.items() if each != mark]):
        read_others(meanings, misread)
        meanings.bare[misread] = False
    if not len(numerals := meanings.numerals):
        return
    indices, point, comma = numerals["index"], numerals["point"], numerals["comma"]
    value, other = (comma, point) if mark == "comma" else (point, comma)
    meanings.values[indices] = meant = value if chosen else np.where(np.isnan(value), other, value)
    failed = ~np.isfinite(meant)
    meanings.kinds[indices[failed]], meanings.values[indices[failed]] = Kind.LOADED, np.nan
    two_ways = ~failed & ((abs(value) > abs(other)) | ((abs(value) < abs(other)) & (mark is None)))
    if two_ways.any() and not chosen:
        index, point, comma, _ = numerals[two_ways.argmax()].item()
        if mark is None or _all_small(_peers(meanings, indices[two_ways])):
            complaint = (
                f"which is {quoted(point)} with {option('decimal', 'point')} and {quoted(comma)} "
                f"with {option('decimal', 'comma')}; say which is meant."
            )
            meanings.doubts.append(Doubt(index, complaint))
    _check_symbols(meanings)


def _likely_mark(
    meanings: Meanings, hint: Mark | None, elsewhere: Callable[[], Mark | None]
) -> Mark | None:
    """The decimal mark where every number that has a mark could be read both ways."""
    differ = meanings.numerals[meanings.numerals["point"] != meanings.numerals["comma"]]
    two_ways = differ["index"].tolist()
    texts = meanings.bare_lines + "".join(str(meanings.split.others[i]) for i in two_ways)
    seen = [mark for mark, sign in _SIGNS.items() if sign in texts]
    if not seen:
        return "point"
    as_decimal = meanings.values.copy()
    as_decimal[two_ways] = np.minimum(abs(differ["point"]), abs(differ["comma"]))
    two_ways += _bare_with(meanings, [".", ","])
    peers, typical = (
        _peers(meanings, two_ways),
        np.median(np.abs(as_decimal[two_ways] if two_ways else 1)),
    )
    if len(seen) == 1 and _all_small(peers):
        return seen[0]
    if outside := elsewhere():
        return None if (outside, hint) == ("comma", "point") and "point" in seen else outside
    looks_large = len(peers) > 0 and np.median(peers) >= max(100, 10 * typical)
    symbols = set(meanings.numerals["symbol"])
    if hint == "comma":
        # Programs other than Excel write semicolons and decimal points.
        return "comma" if seen == ["comma"] or looks_large else None
    if hint or symbols & _ALWAYS_WITH_A_POINT:
        return "point"
    if seen == ["comma"]:
        return "point" if looks_large else None
    return None if len(seen) > 1 or looks_large or "€" in symbols else "point"


def _peers(meanings: Meanings, without: Integers | list[int]) -> Floats:
    """The sizes of the column's other numbers."""
    values = np.where(meanings.kinds == Kind.NUMBER, meanings.values, np.nan)
    settled = meanings.numerals[meanings.numerals["point"] == meanings.numerals["comma"]]
    values[settled["index"]] = settled["point"]
    values[without] = np.nan
    if meanings.split.numbers is not None:
        values = np.concatenate((values, meanings.split.numbers))
    return np.abs(values[np.abs(values) > 0])


def _all_small(peers: Floats) -> bool:
    """Would a thousand be out of place among these?"""
    return len(peers) >= 3 and bool(peers.max() < 20 and (peers % 1).any())


def _bare_with(meanings: Meanings, signs: list[str]) -> list[int]:
    others: Any = meanings.split.others
    return [
        i
        for sign in signs
        if sign in meanings.bare_lines
        for i in np.flatnonzero(meanings.bare).tolist()
        if sign in others[i]
    ]


def _check_symbols(meanings: Meanings) -> None:
    """Doubt two currencies or units, and a unit or percent that other cells seem to lack."""
    indices, symbols = meanings.numerals["index"], meanings.numerals["symbol"]
    if not len(dressed := indices[has_symbol := symbols != ""]):
        return
    others = meanings.split.others
    first = read_numeral(str(others[dressed[0]]))
    assert first is not None
    unlike = indices[has_symbol & (symbols != first.symbol)].tolist()
    peers = _peers(meanings, dressed)
    if unlike:
        example = f"another cell of its column holds {quoted(others[dressed[0]])}"
    elif first.is_money or not len(peers):
        return
    else:
        # Beside 12%, a bare 0.15 is a cell formatted as a percentage, and a bare 15 is not.
        typical = np.median(np.abs(meanings.values[dressed]))
        if first.symbol == "%" and np.median(peers) <= max(1, 10 * typical):
            return
        example = "other cells of its column hold plain numbers"
    complaint = f"but {example}; retype them all in one unit or currency."
    meanings.doubts.append(Doubt(int((unlike or dressed)[0]), complaint))
