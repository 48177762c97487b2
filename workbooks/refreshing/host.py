"""What a refresh asks about a sheet besides its values. A file or Excel answers."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

Formulas = Mapping[tuple[int, int], str]  # by row and column

_SPAN_OF_SHEETS = re.compile(r":(?:[\w.]+|(?:[^:!'<>]|''){1,31}')!")


class Contents(NamedTuple):
    """What a sheet holds besides cells."""

    charts: int
    series: int  # of all its charts, with their trendlines
    titles: list[str]  # of its charts and their axes
    descriptions: list[str]  # its charts' alternative texts
    extras: bool  # comments, links, page headers, protection and the like


class Host(NamedTuple):
    """Each takes a sheet's name."""

    formulas: Callable[[str], Formulas]
    contents: Callable[[str], Contents]  # slow, and asked only of a sheet that is to be replaced
    is_referred_to: Callable[[str], bool]  # in doubt, it is
    tick: float = 0.001  # the seconds to which times are read


def may_refer(texts: Iterable[str], sheet: str) -> bool:
    """Does a formula among them name the sheet, or reach sheets that it does not name?"""
    name = sheet.casefold()
    quoted = name.replace("'", "''")
    signs = (f"{name}!", f"{quoted}'!", f'sheet="{name}"', "indirect(")
    return any(
        any(sign in text for sign in signs) or _SPAN_OF_SHEETS.search(text)
        for text in map(str.casefold, texts)
    )
