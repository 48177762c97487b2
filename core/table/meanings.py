"""What each cell of a column means: a number, a date, a word, or nothing."""

import datetime as dt
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sheetfit.core.arrays import Floats, Mask
from sheetfit.core.cells import Cell, CellError, Uncalculated
from sheetfit.core.names import name_key
from sheetfit.core.table.bulk import DATES, NUMERALS, Readings, bare_numbers, by_shape
from sheetfit.core.table.dates import TypedDate, read_date, read_time, serial
from sheetfit.core.table.numerals import Numeral, read_number, read_numeral
from sheetfit.core.table.places import quoted, spelt
from sheetfit.core.table.split import Split, split


class Kind(IntEnum):
    BLANK = 0
    ERROR = 1
    DECLARED_MISSING = 2
    PLACEHOLDER = 3  # "n/a": missing among numbers, a label among words
    WORD = 4
    LOADED = 5  # "3+": no number, yet it says something about one
    LOGICAL = 6
    NUMBER = 7
    DATE = 8
    TIME = 9
    UNCALCULATED = 10


_PLACEHOLDER = re.compile(
    r"[-–—?.*_/\\#… ]+|x+|n[./ ]{0,2}[adkrc]\.?|<na>|na[nt]|null|none|[-+]?inf(inity)?|k\.? ?a\.?|"
    r"t\.?b\.?[acd]\.?|missing|unknown|unk|pending|blank|\(blank\)|empty|error|void|dk|dn[fs]|"
    r"no (data|value|answer|response|reading|result)|refused|don['’]?t know|"
    r"not (available|applicable|known|recorded|measured|reported|stated|given|yet)"
)
_LOADED = re.compile(
    r".*[¼-¾⅐-⅞].*|[<>≤≥~≈].*|trace|bdl|lo[dq]|below .*|above .*|nil|zero|free|half|"
    r"one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty|hundred"
)
_ERROR = re.compile(r"#(?:N/A|N/D|N/B|NV|GETTING_DATA|DIV/0!|[¡¿]?[A-ZÜ]{3,}[!?])|Err:5\d\d")
_LOGICALS = {"true": 1.0, "false": 0.0, "wahr": 1.0, "falsch": 0.0, "vrai": 1.0, "faux": 0.0}
_DIGIT = re.compile(r"\d")
_NO_NUMERALS, _NO_DATES = np.empty(0, NUMERALS), np.empty(0, DATES)
# The kinds, values and bareness of a plain column's others: of none, and of a blank.
_OF_PLAIN = [(np.zeros(n, np.int8), np.full(n, np.nan), np.zeros(n, bool)) for n in (0, 1)]


class Doubt(NamedTuple):
    """A reason to stop if the column is wanted as numbers: the end of a sentence on one cell."""

    other: int
    complaint: str


@dataclass
class Meanings:
    """A kind and a value (NaN if it has none) for each of a split column's `others`.

    Texts whose value depends on the rest of the column wait in `numerals` and `dates` until
    `settle_numerals` and `settle_dates` have weighed it.
    """

    split: Split
    kinds: NDArray[np.int8]
    values: Floats
    bare: Mask  # texts of digits with at most a sign, an exponent and a decimal mark
    bare_lines: str = ""  # those texts, one a line
    numerals: Readings = field(default_factory=lambda: _NO_NUMERALS)
    dates: Readings = field(default_factory=lambda: _NO_DATES)
    swapped: list[int] = field(default_factory=list)  # dates whose day and month were exchanged
    doubts: list[Doubt] = field(default_factory=list)

    @property
    def stored_kind(self) -> Kind:
        return Kind.DATE if self.split.dated else Kind.NUMBER

    @cached_property
    def row_kinds(self) -> NDArray[np.int8]:
        return np.asarray(self.split.spread(self.kinds, np.int8(self.stored_kind)))

    @cached_property
    def row_values(self) -> Floats:
        numbers, codes = self.split.numbers, self.split.codes
        if numbers is None:
            return self.values[codes]
        if codes is None or np.isnan(self.values).all():
            return numbers
        return np.where(codes < 0, numbers, self.values[codes])

    @cached_property
    def present(self) -> set[int]:
        """The kinds that occur."""
        found, codes = set(self.kinds.tobytes()), self.split.codes
        if self.split.numbers is not None and (codes is None or np.count_nonzero(codes < 0)):
            found.add(self.stored_kind)
        return found

    def cell(self, row: int) -> Cell:
        numbers, codes = self.split.numbers, self.split.codes
        if codes is not None and (code := codes.item(row)) >= 0:
            return self.split.others[int(code)]
        assert numbers is not None
        return float(numbers[row])

    def first(self, *kinds: Kind) -> int:
        """The first row of one of these kinds."""
        return int(np.isin(self.row_kinds, kinds).argmax())

    def why_missing(self, row: int) -> str:
        if (cell := self.cell(row)) is None or (kind := self.row_kinds.item(row)) == Kind.BLANK:
            return "blank"
        if kind == Kind.ERROR:
            return "infinite" if isinstance(cell, float) else f"error {str(cell).strip()}"
        if kind == Kind.DECLARED_MISSING:
            return f"{quoted(cell)} stands for a missing value"
        return f"{quoted(cell)} is not a number"


def glance(cells: Any) -> Meanings:
    """What some cells are, each by itself, whatever the user's rules."""
    return classify(split(cells), (), False)


def classify(split: Split, missing: Sequence[str], date1904: bool) -> Meanings:
    """Read each cell by itself. Bare digits are read in bulk, with either mark as decimal."""
    if split.plain and not missing:
        plain = Meanings(split, *_OF_PLAIN[len(split.others)])
        known = {"present": {plain.stored_kind}} if split.codes is None else {}
        vars(plain).update(known, row_values=split.numbers)
        return plain
    codes = [number for text in missing if (number := read_number(text)) is not None]
    if codes:
        split = _set_apart(split, codes)
    others = split.others
    kinds = np.frombuffer(bytearray([Kind.NUMBER]) * len(others), np.int8)
    values, lines = bare_numbers(others)
    unread = np.isnan(values)
    meanings = Meanings(split, kinds, values, ~unread, lines)
    indices = unread.nonzero()[0].tolist()
    if words := set(map(name_key, missing)):
        named = {
            i for i in indices if others[i] is not None and name_key(spelt(others[i])) in words
        }
        kinds[list(named)] = Kind.DECLARED_MISSING
        indices = [i for i in indices if i not in named]
    read_others(meanings, indices, date1904)
    if codes:
        coded = np.isin(values, codes) & (kinds == Kind.NUMBER)
        kinds[coded], values[coded], meanings.bare[coded] = Kind.DECLARED_MISSING, np.nan, False
    return meanings


def read_others(meanings: Meanings, indices: list[int], date1904: bool = False) -> None:
    """Give some of a column's others their kind, and their value or their two readings."""
    others = meanings.split.others
    many_numerals, many_dates, indices = by_shape(others, indices, date1904)
    numerals, dates = [], []
    for i in indices:
        cell = others[i]
        meanings.kinds[i], value = _of_text(cell) if isinstance(cell, str) else _of_cell(cell)
        if value is None:
            continue
        if isinstance(value, Numeral):
            numerals.append((i, value.point, value.comma, value.symbol))
        elif isinstance(value, TypedDate):
            dates.append((i, *(serial(each, date1904) if each else math.nan for each in value)))
        else:
            meanings.values[i] = value if isinstance(value, float) else serial(value, date1904)
    if numerals or many_numerals:
        earlier = meanings.numerals
        meanings.numerals = _in_order(earlier, *many_numerals, np.array(numerals, NUMERALS))
    if dates or many_dates:
        meanings.dates = _in_order(*many_dates, np.array(dates, DATES))
        meanings.kinds[meanings.dates["index"]] = Kind.DATE


def _in_order(*parts: Readings) -> Readings:
    readings = np.concatenate(parts)
    return readings[readings["index"].argsort(kind="stable")]


def _set_apart(split: Split, numbers: list[float]) -> Split:
    """Move some numbers among the others, where each has a kind of its own."""
    if split.numbers is None:
        return split
    others, kept = list(split.others), split.numbers.copy()
    codes = np.full(len(kept), -1) if split.codes is None else split.codes.astype(np.intp)
    for number in numbers:
        if (found := kept == number).any():
            codes[found], kept[found] = len(others), np.nan
            others.append(number)
    return split._replace(numbers=kept, codes=codes, others=others) if others else split


def _of_cell(cell: Cell) -> tuple[Kind, float | dt.date | dt.time | dt.timedelta | None]:
    if isinstance(cell, dt.date):
        return Kind.DATE, cell
    if isinstance(cell, dt.time | dt.timedelta):
        return Kind.TIME, cell
    if isinstance(cell, bool):
        return Kind.LOGICAL, float(cell)
    if isinstance(cell, float) and math.isfinite(cell):
        return Kind.NUMBER, cell
    if isinstance(cell, float | CellError):
        return Kind.ERROR, None
    return Kind.UNCALCULATED if isinstance(cell, Uncalculated) else Kind.BLANK, None


@lru_cache(maxsize=1024)
def _of_text(text: str) -> tuple[Kind, float | Numeral | TypedDate | dt.timedelta | None]:
    key = name_key(text)
    if not key:
        return Kind.BLANK, None
    if (key[0] == "#" or key.startswith("err:")) and _ERROR.fullmatch(text.strip()):
        return Kind.ERROR, None
    has_digits = _DIGIT.search(text)
    if (has_digits or "-" in text) and (numeral := read_numeral(text)):
        return Kind.NUMBER, numeral
    if has_digits:
        if ":" in text and (time := read_time(text)) is not None:
            return Kind.TIME, time
        date = read_date(text)
        return Kind.DATE if date else Kind.LOADED, date
    if key in _LOGICALS:
        return Kind.LOGICAL, _LOGICALS[key]
    if _PLACEHOLDER.fullmatch(key):
        return Kind.PLACEHOLDER, None
    return Kind.LOADED if _LOADED.fullmatch(key) else Kind.WORD, None
