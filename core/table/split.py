"""A column in any container, split into its numbers and the distinct other things in it."""

import datetime as dt
import math
import re
import struct
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import count
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from sheetfit.core.arrays import Floats, Integers, Mask
from sheetfit.core.cells import Cell, CellError, Uncalculated
from sheetfit.core.table.dates import serials
from sheetfit.core.table.texts import Texts

_TEXT = {str, type(None)}
_PLAIN = {float, int}
_SAMPLE = 2000
_PLAIN_NUMBER = re.compile(r"-?\d+[.,]?\d*")


class Split(NamedTuple):
    """Row i holds `others[codes[i]]` or, where its code is -1, the finite `numbers[i]`.

    `numbers` is None if there are none, and `codes` is None if there is nothing else.
    """

    numbers: Floats | None
    codes: Integers | None
    others: Sequence[Cell] = ()
    dated: bool = False  # the numbers were dates
    declared: bool = False  # the others are a Categorical's labels, in its order

    @property
    def plain(self) -> bool:
        """Is there nothing to read, but only numbers and perhaps blanks?"""
        return self.codes is None or (self.numbers is not None and self.others == [None])

    def spread(self, of_others: Any, of_numbers: Any) -> Any:
        """One value a row, from one for each of `others` and one for all the numbers."""
        if self.codes is None:
            assert self.numbers is not None
            return np.full(len(self.numbers), of_numbers)
        if self.numbers is None:
            return np.asarray(of_others)[self.codes]
        return np.concatenate((of_others, [of_numbers]))[self.codes]

    def where(self, test: Callable[[Cell], bool]) -> Mask:
        """The rows that hold no number and pass a test."""
        passed = np.fromiter(map(test, self.others), bool, len(self.others))
        return np.asarray(self.spread(passed, False))

    def holds(self, others: list[int]) -> Mask:
        """The rows that hold one of the `others` with these indices."""
        return np.asarray(self.spread(np.isin(np.arange(len(self.others)), others), False))

    def take(self, rows: Integers) -> "Split":
        numbers = None if self.numbers is None else self.numbers[rows]
        codes = None if self.codes is None else self.codes[rows]
        if codes is None or self.declared:
            return self._replace(numbers=numbers, codes=codes)
        present = np.bincount(codes + 1, minlength=len(self.others) + 1)[1:] > 0
        if present.any() or numbers is None:
            others = pick(self.others, np.flatnonzero(present))
            return Split(numbers, np.append(present.cumsum() - 1, -1)[codes], others, self.dated)
        return Split(numbers, None, (), self.dated)


def is_blank(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def unwrapped(cells: Any) -> Any:
    """A list, a NumPy array or a pandas array: something that is indexed by position."""
    if isinstance(cells, np.ndarray) or not hasattr(cells, "dtype"):
        return cells
    cells = getattr(cells, "array", cells)
    return np.asarray(cells) if type(cells).__name__ == "NumpyExtensionArray" else cells


def pick(cells: Any, rows: Integers) -> Any:
    return cells.take(rows) if hasattr(cells, "take") else [cells[i] for i in rows.tolist()]


def is_plain_array(cells: Any) -> bool:
    return type(cells) is np.ndarray and cells.dtype.kind in "fiu"


def holds_only_numbers(cells: Any) -> bool:
    """Is it known, without a look at any cell, that there is no text here?"""
    return hasattr(cells, "dtype") and cells.dtype.kind in "fiubmM"


def split(cells: Any, date1904: bool = False) -> Split:
    if not isinstance(cells, np.ndarray):
        return _from_pandas(cells, date1904) if hasattr(cells, "dtype") else _from_objects(cells)
    kind = cells.dtype.kind
    if kind not in "fiumM" or isinstance(cells, np.ma.MaskedArray):
        return _from_objects(cells.tolist())
    numbers = serials(cells, date1904) if kind in "mM" else cells.astype(float)
    return _from_floats(numbers, dated=kind == "M")


def _from_pandas(cells: Any, date1904: bool) -> Split:
    if cells.dtype.name == "category":
        labels = [*map(_cell, cells.categories.tolist()), None]
        return Split(None, cells.codes.astype(np.intp) % len(labels), labels, declared=True)
    if cells.dtype.kind in "fiu":
        return _from_floats(cells.to_numpy(float, na_value=np.nan, copy=True))
    if hasattr(cells, "tz"):
        return split(np.asarray(cells.tz_localize(None)), date1904)
    if cells.dtype.type is str and getattr(cells.dtype, "storage", None) == "pyarrow":
        codes, distinct = cells.factorize(use_na_sentinel=False)  # with no Python string a row
        return Split(None, codes, list(map(_cell, distinct.tolist())))
    return _from_objects((np.asarray(cells, object) if cells.dtype.kind == "O" else cells).tolist())


def _from_floats(numbers: Floats, dated: bool = False) -> Split:
    finite = np.isfinite(numbers)
    if np.count_nonzero(finite) == len(numbers):
        return Split(numbers, None, (), dated)
    infinite = np.isinf(numbers)
    codes = np.subtract(infinite, finite, dtype=np.int8)  # a byte a row, so quick to go through
    numbers[infinite] = np.nan
    return Split(numbers, codes, [None, math.inf] if np.count_nonzero(infinite) else [None], dated)


def _from_objects(cells: Sequence[Any]) -> Split:
    first = next((type(cell) for cell in cells if cell is not None), float)
    quick = _from_texts(cells) if first is str else _from_plain(cells) if first in _PLAIN else None
    if quick:
        return quick
    types = set(map(type, cells))
    if types <= {float, type(None)}:
        return _from_floats(np.array(cells, float))
    if not types <= {float, bool, dt.date, dt.datetime, CellError, *_TEXT}:
        cells = list(map(_cell, cells))
    objects = np.fromiter(cells, object, len(cells))
    numeric = np.fromiter(map(type, cells), object, len(cells)) == float  # noqa: E721
    numbers = np.full(len(cells), np.nan)
    numbers[numeric] = objects[numeric]
    objects[numeric & np.isnan(numbers)] = None
    objects[np.isinf(numbers)] = math.inf
    rest = ~np.isfinite(numbers)
    if not rest.any():
        return Split(numbers, None)
    numbers[rest] = np.nan
    codes = np.full(len(cells), -1, np.intp)
    codes[rest], others = coded(objects[rest].tolist())
    return Split(None if rest.all() else numbers, codes, others)


def _from_plain(cells: Sequence[Any]) -> Split | None:
    """The quick way for a column of nothing but numbers."""
    numbers = np.empty(len(cells))
    try:
        struct.pack_into(f"{len(cells)}d", numbers.data, 0, *cells)  # unlike NumPy, refuses text
    except (struct.error, OverflowError):
        return None
    if ((numbers == 0) | (numbers == 1)).any() and not set(map(type, cells)) <= _PLAIN:
        return None  # there may be a TRUE among them
    return _from_floats(numbers)


def _from_texts(cells: Sequence[Any]) -> Split | None:
    """The quick way for a column of nothing but text and blanks."""
    try:
        if len(cells) > _SAMPLE and _are_measurements(cells[:_SAMPLE]):
            plain = isinstance(cells, Texts) or set(map(type, cells)) <= _TEXT
            return Split(None, np.arange(len(cells)), cells) if plain else None
        codes, others = coded(cells)
    except TypeError:  # something that cannot be hashed
        return None
    others = [each if type(each) is str else _cell(each) for each in others]
    return Split(None, codes, others) if set(map(type, others)) <= _TEXT else None


def _are_measurements(texts: Sequence[Any]) -> bool:
    """Numbers that seldom repeat are read sooner than their repeats are found."""
    distinct = set(texts)
    return len(distinct) > 0.9 * len(texts) and bool(_PLAIN_NUMBER.fullmatch(str(texts[-1])))


def coded(cells: Sequence[Any]) -> tuple[Integers, list[Any]]:
    """Each cell's index among the distinct ones, and those in the order of their coming."""
    places: dict[Any, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(places.__getitem__, cells), np.intp, len(cells))
    return codes, list(places)


def _cell(value: Any) -> Cell:
    """Any Python object as the cell that would hold it."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = value.astype(f"{value.dtype.kind}8[us]")
    if isinstance(value, np.generic) and not isinstance(value, np.floating):
        value = value.item()
    if value is None or isinstance(value, bool | CellError | Uncalculated):
        return value
    if isinstance(value, Real | Decimal):
        try:
            number = float(value)
        except (OverflowError, ValueError):
            return math.inf
        return None if math.isnan(number) else number
    if pandas := sys.modules.get("pandas"):
        if value is pandas.NA or value is pandas.NaT:
            return None
        if isinstance(value, pandas.Period):
            value = value.start_time
    if isinstance(value, dt.date | dt.time | dt.timedelta):
        return value
    if value is np.ma.masked:
        return None
    if isinstance(value, complex | list | tuple | dict | set | np.ndarray):
        return CellError(f"a {type(value).__name__} value")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
