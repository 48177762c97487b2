"""Digests of a report's sheet, by which anything that a user has typed on it is noticed."""

import re
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any
from zlib import crc32

import numpy as np

from sheetfit.core.cells import Area
from sheetfit.workbooks.addresses import without_references
from sheetfit.workbooks.freshness.values import Values, digest
from sheetfit.workbooks.layout import Formula, Strip
from sheetfit.workbooks.reports.live import LEVEL
from sheetfit.workbooks.text import one_line

_TITLE_START = 100
_ROW_BITS = 21
# What programs spell differently in a formula.
_NUMBER = re.compile(rb"[0-9](?:[0-9]*\.[0-9]+(?:E[-+][0-9]+)?|[0-9]*E[-+][0-9]+|[0-9]{12,})")
_OPTIONAL = b" \t\r\n@'"


def cells_digest(strips: Sequence[Strip], date1904: bool) -> tuple[int, list[str]]:
    """Of the values and where the formulas stand, and the formulas. A later strip counts."""
    cells: list[Any] = []
    starts, sizes = [], []
    for row, column, values, _ in strips:
        starts.append((column << _ROW_BITS) + row - len(cells))
        sizes.append(len(values))
        cells += values
    places = np.repeat(np.array(starts, np.int64), sizes) + np.arange(len(cells))
    order = np.argsort(places, kind="stable")
    places = places[order]
    last = np.append(places[1:] != places[:-1], True)[: len(places)]
    cells = np.fromiter(cells, object, len(cells))[order[last]].tolist()
    held = Values.of(cells, date1904)
    formulas = [each.text for each in held.others.values() if isinstance(each, Formula)]
    return digest(held, places[last]), formulas


def formulas_digests(formulas: Iterable[str]) -> tuple[int, int]:
    """Of the whole, and without the references to other sheets, which Excel may move."""
    text = ";".join(formulas).encode(errors="replace").upper()
    text = text.replace(b"_XLFN.", b"").replace(b"()", b"")
    text = _NUMBER.sub(lambda found: b"%.12g" % float(found[0]), text)
    shapes = without_references(text.decode()).encode()
    return crc32(text.translate(None, _OPTIONAL)), crc32(shapes.translate(None, _OPTIONAL))


def unsteady(linest: Sequence[int]) -> list[tuple[int, int]]:
    """The cells of a live sheet that change though they hold no formula, by row and column."""
    if not linest:
        return []
    top, left, bottom, right = linest
    return [LEVEL, *list(product(range(top, bottom + 1), range(left, right + 1)))[1:]]


def titles_digest(titles: Iterable[str]) -> int:
    """In any order. Only their starts count, since a chart cuts a long title short."""
    starts = ("".join(one_line(each).split())[:_TITLE_START] for each in titles)
    return sum(crc32(each.encode()) for each in starts)


def areas_digest(areas: Iterable[Area]) -> int:
    return crc32(repr([(e.sheet, e.top, e.left, e.bottom, e.right) for e in areas]).encode())
