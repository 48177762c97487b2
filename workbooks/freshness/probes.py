"""Formulas that give 0 while some cells are as they were, and else another number or an error.

Each sums them under weights that differ from cell to cell, so that a swap shows too.
"""

import datetime as dt
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from zlib import crc32

import numpy as np

from sheetfit.core.arrays import Floats
from sheetfit.core.cells import Area, CellError, Uncalculated
from sheetfit.workbooks.addresses import fixed
from sheetfit.workbooks.freshness.values import Values, digest
from sheetfit.workbooks.layout import ArrayFormula, Formula
from sheetfit.workbooks.reading import Grid
from sheetfit.workbooks.reports.live.below import CLEANED, Below, retyped

_PRIME, _STEP = 1_048_583, 648_061  # more than a sheet's rows, and its golden section
_MOST_LETTERS, _LETTERS_IN_ALL = 64, 3_000_000  # compared in a cell, and in a column
_MOST_WIDE_SIGNS = 30
_TEXT_WEIGHT = 9
_WIDE = re.compile("[\U00010000-\U0010ffff]")  # one character to some programs, and two to others


class Watched:
    """A column of data with the cells `below` it, or a matrix, which has none.

    `area` starts with the header if it is `headed`. Times were read to `tick` seconds.
    """

    def __init__(
        self, grid: Grid, area: Area, headed: bool, below: Below | None, tick: float
    ) -> None:
        self.grid, self.area, self.headed, self.below = grid, area, headed, below
        self._body = body = Area(area.top + headed, area.left, area.bottom, area.right, area.sheet)
        columns = [grid.cells(n, body.top, body.bottom) for n in range(body.left, body.right + 1)]
        cells = columns[0] if len(columns) == 1 else [each for own in columns for each in own]
        self._values = numbers, _, kinds = Values.of(cells, grid.date1904)
        self._header = grid.cell(area.top, area.left) if headed else None
        self._near = below.near_cells if below else []
        self._filled_near = sum(
            each not in (None, "") and not isinstance(each, CellError) for each in self._near
        )
        # Texts count apart, since a row of data may be typed over a footnote.
        self._texts_near = [isinstance(each, str) and each != "" for each in self._near]
        self._filled = numbers == numbers
        with np.errstate(over="ignore", invalid="ignore"):
            total, slack = _sum(np.where(self._filled, numbers, 0))
        if kinds & {dt.datetime, dt.time, dt.timedelta}:
            slack += 2 * _PRIME * len(numbers) * tick / 86_400
        self.total: float = total if math.isfinite(slack) else 0  # the weighted sum of the numbers
        self.slack: float = slack if math.isfinite(slack) else math.inf  # for its rounding

    @classmethod
    def column(cls, grid: Grid, body: Area, headed: bool, tick: float) -> "Watched":
        area = replace(body, top=body.top - headed, sheet=grid.name)
        return cls(grid, area, headed, Below.of(grid, area), tick)

    @property
    def areas(self) -> list[Area]:
        return [self.area, self.below.near, self.below.head] if self.below else [self.area]

    @property
    def digest(self) -> int:
        header = " ".join(self._header.split()) if isinstance(self._header, str) else ""
        near = self._filled_near + _TEXT_WEIGHT * sum(self._texts_near[1:])
        edges = f"{header}|{near}|{self.below and self.below.far_score[0]}"
        return crc32(edges.encode(errors="replace"), digest(self._values))

    def edges(self) -> Formula:
        """It serves as an `anchor` too: the areas are its first two and its last references."""
        area, below = fixed(self.area), self.below
        tests = [f"(ROWS({area})<>{self.area.bottom - self.area.top + 1})"]
        if below and Uncalculated in map(type, self._near):
            tests.append(f"0*ROWS({fixed(below.near)})")
        elif below:
            near = fixed(below.near)
            count = f"SUMPRODUCT(ISNUMBER(1/LEN({near}))*(1+{_TEXT_WEIGHT}*ISTEXT({near})))"
            tests.append(f"({count}<>{self._filled_near + _TEXT_WEIGHT * sum(self._texts_near)})")
        tests += retyped(f"INDEX({area},1)", self._header)
        tests.append(f"({below.far_test()})" if below else "0")
        return Formula("+".join(tests), 0)

    def sums(self) -> Iterator[Formula]:
        (numbers, others, kinds), body = self._values, self._body
        if Uncalculated in kinds or not len(numbers):
            return
        cells, first = (
            fixed(body),
            fixed(Area(body.top, body.left, body.top, body.left, body.sheet)),
        )
        index = f"ROW({cells})-ROW({first})"
        if is_matrix := body.right > body.left:
            index += f"+(COLUMN({cells})-COLUMN({first}))*{body.bottom - body.top + 1}"
        weights = f"MOD(({index})*{_STEP},{_PRIME})+{_PRIME}"
        texts = {at: each for at, each in others.items() if isinstance(each, str)}
        # Errors must be stepped over, and only LibreOffice takes TRUE for a number.
        awkward = len(texts) < len(others) or bool in kinds

        def probe(term: str, total: float, slack: float, joint: str = "*") -> Formula:
            term = f"IFERROR({term},0)" if awkward else term
            now = f"SUMPRODUCT({term}{joint}({weights}))"
            text = f"--(ABS({now}-({_spelt(total, 15)}))>{_spelt(slack, 2)})"
            return (ArrayFormula if awkward else Formula)(text, 0)

        filled = self._filled
        count = np.count_nonzero(filled)
        if count and math.isfinite(self.slack):
            term = f"IF(ISTEXT({cells}),0,{cells}*1)" if awkward else cells
            yield probe(term, self.total, self.slack, ",")
        if count == len(numbers) and not awkward:
            yield Formula(f"COUNT({cells})-{len(numbers)}", 0)
            return
        labels = list(dict.fromkeys(texts.values()))
        wide = sorted(set(_WIDE.findall("".join(labels))))
        if len(wide) > _MOST_WIDE_SIGNS:
            return
        plain, stand_ins = f"CLEAN({cells})", {ord(s): chr(192 + n) for n, s in enumerate(wide)}
        for sign, letter in stand_ins.items():
            plain = f'SUBSTITUTE({plain},"{chr(sign)}","{letter}")'
        cleaned = [each.translate(CLEANED | stand_ins) for each in labels]
        number_of = {label: number for number, label in enumerate(labels)}
        rows, which = list(texts), [number_of[each] for each in texts.values()]
        sizes = filled.astype(float)
        sizes[rows] = np.array([len(each) + 2 for each in cleaned])[which]
        length = f"(LEN({plain})+1)" if texts else "1"
        yield probe(f"((LEN({cells})>0)+ISTEXT({cells})*{length})", *_sum(sizes))
        if texts and not is_matrix:
            places, factors, scores = _spelling(cleaned, _LETTERS_IN_ALL // len(numbers))
            spelt = np.zeros(len(numbers))
            spelt[rows] = scores[which]
            letters = f'_xlfn.UNICODE(MID({plain}&REPT("~",{max(places)}),{_row(places)},1))'
            yield probe(f"ISTEXT({cells})*{letters}*{_row(factors)}", *_sum(spelt))


def anchor(references: Iterable[str]) -> Formula:
    """It checks nothing, but Excel keeps its references true, so they tell where the cells are."""
    return Formula("0" + "".join(f"*ROWS({each})" for each in references), 0)


@lru_cache(maxsize=1)
def _weights(size: int) -> Floats:
    return (np.arange(size, dtype=np.int64) * _STEP % _PRIME + _PRIME).astype(float)


def _sum(numbers: Floats) -> tuple[float, float]:
    """The slack allows for numbers saved to 15 digits, and for adding them in any order."""
    terms = numbers * _weights(len(numbers))
    share = 2e-14 + 5e-16 * math.sqrt(len(terms))
    return float(np.add.reduce(terms)), share * float(np.add.reduce(np.abs(terms)))


def _spelling(labels: list[str], most: int) -> tuple[list[int], list[int], Floats]:
    """The places at which the labels differ most, a factor for each, and each label's score."""
    width = min(max(1, *map(len, labels)), _MOST_LETTERS)
    padded = "".join(each[:width].ljust(width, "~") for each in labels)
    codes = np.frombuffer(padded.encode("utf-32-le", "replace"), "<u4").reshape(-1, width)
    chosen = np.sort(np.argsort(-(codes != codes[0]).sum(axis=0), kind="stable")[:most])
    factors = [1000 + pow(7, place + 3, 997) for place in chosen.tolist()]
    return (chosen + 1).tolist(), factors, codes[:, chosen] @ np.array(factors, float)


def _spelt(number: float, digits: int) -> str:
    """As Excel writes a number in a formula."""
    text = f"{number:.{digits}G}"
    return f"{Decimal(text):f}" if "E" in text and 1e-15 < abs(number) < 1e20 else text


def _row(numbers: list[int]) -> str:
    return "{" + ",".join(map(str, numbers)) + "}"
