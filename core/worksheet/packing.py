"""A range's cells as columns, with its numbers in an array."""

import io
import math
import struct
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, compress, starmap
from operator import countOf, itemgetter
from typing import NamedTuple

import numpy as np

from sheetfit.core.arrays import Floats, Mask
from sheetfit.core.cells import Cell
from sheetfit.core.worksheet.ranges import ERROR_BASE, Range

_SAMPLED = 16  # rows
_NUMERIC = {float, type(None)}


class _Numbers(NamedTuple):
    packed: bytes  # eight for each cell
    odd: dict[int, Sequence[Cell]]  # by index, the rows that lack one of the numbers
    places: set[int]  # of the columns that are packed truly, but for the odd rows


class Packed:
    def __init__(self, given: Range) -> None:
        self._given, height = given, len(given.rows)
        self._sample = given.rows[height // 2 :: height // (2 * _SAMPLED) + 1]  # below any header

    @property
    def content(self) -> object:
        """What tells this range from others. Measurements hash faster packed than as cells."""
        # Each 0 and 1 must have its type checked, so indicators are no quicker packed.
        measured = all(type(c) is float and c not in (0, 1) for c in chain(*self._sample))
        if measured and len(self._numbers.places) == self._given.width:
            return replace(self._given, rows=()), self._numbers.packed, self._numbers.odd
        return self._given

    def columns(self, start: int = 0, stop: int | None = None) -> list[Floats | list[Cell]]:
        """Of some rows. A column of numbers and a few blanks is an array, with NaN for a blank."""
        given, (packed, odd, places) = self._given, self._numbers
        numbers = np.frombuffer(packed).reshape(len(given.rows), given.width)[start:stop]
        rows = given.rows[start:stop]
        gapped = [row for index, row in odd.items() if start <= index < start + len(rows)]
        return [
            numbers[:, place]
            if place in places and _NUMERIC.issuperset(map(type, map(itemgetter(place), gapped)))
            else given.with_errors(map(itemgetter(place), rows))
            for place in range(given.width)
        ]

    @cached_property
    def _numbers(self) -> _Numbers:
        """Packing whole rows reads memory in order, and so takes a third of NumPy's time."""
        rows, width = self._given.rows, self._given.width
        sample = zip(*self._sample, strict=True)
        tried = [countOf(map(type, cells), float) > 0.8 * len(cells) for cells in sample]
        layout = struct.Struct("".join("d" if each else "?7x" for each in tried))  # ? takes any
        pack, packed = layout.pack, io.BytesIO(bytes(layout.size * len(rows)))
        remaining, odd = starmap(pack, rows), {}
        for _ in range(10 + len(rows) // 8 if any(tried) else 0):
            try:
                packed.writelines(remaining)
                break
            except struct.error:  # the rows so far are kept, and the next try starts after this one
                index = packed.tell() // layout.size
                row = odd[index] = rows[index]
                packed.write(pack(*[cell if type(cell) is float else math.nan for cell in row]))
        else:  # with no numbers, or so many odd rows, this way is the slower
            return _Numbers(packed.getvalue(), {}, set())
        numbers = np.frombuffer(packed.getvalue()).reshape(len(rows), width)
        # TRUE, FALSE and the ints that stand for errors are packed as numbers too.
        doubtful = (numbers == 0) | (numbers == 1) | (numbers < ERROR_BASE + 2**16)
        places = set(compress(range(width), tried))
        if doubtful.any():
            suspects = places.intersection(doubtful.any(axis=0).nonzero()[0].tolist())
            places -= {each for each in suspects if not _are_floats(rows, each, doubtful[:, each])}
        return _Numbers(packed.getvalue(), odd, places)


def _are_floats(rows: Sequence[Sequence[Cell]], place: int, chosen: Mask) -> bool:
    marks = chosen.tobytes()
    cells = map(itemgetter(place), compress(rows, marks))
    return countOf(map(type, cells), float) == marks.count(1)
