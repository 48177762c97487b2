"""A long column of a text file, in a third of the memory that a list of its fields takes."""

from collections.abc import Iterator, Sequence
from itertools import chain, compress
from typing import Any

import numpy as np

from sheetfit.core.arrays import Floats, Integers

RUN = 512
BETWEEN = "\0"  # no field holds one


class Texts(Sequence[str | None]):
    """The fields at `places` among `runs`, each of which joins RUN fields. An empty one is None.

    `numbers` has the value of each field that is a bare number, else NaN, so that all who read the
    column share one parse.
    """

    def __init__(self, runs: Sequence[str], numbers: Floats, places: range | None = None) -> None:
        self._runs, self.numbers = runs, numbers
        self._places = range(len(numbers)) if places is None else places
        self._last: tuple[int, list[str | None]] = -1, []

    def view(self, start: int, stop: int) -> "Texts":
        """Like a slice, but still packed."""
        return Texts(self._runs, self.numbers[start:stop], self._places[start:stop])

    def take(self, rows: Integers) -> "Texts":
        """The fields at these positions, packed anew."""
        fields = list(self) if len(rows) > max(RUN, len(self) // 8) else self
        taken = [fields[row] or "" for row in rows.tolist()]
        runs = [BETWEEN.join(taken[start : start + RUN]) for start in range(0, len(taken), RUN)]
        return Texts(runs, self.numbers[rows])

    def numerals(self) -> str:
        """The fields that have a number, one a line."""
        known, lines, top = np.isfinite(self.numbers), [], self._places.start
        for start in range(top - top % RUN, self._places.stop, RUN):
            part = slice(max(start - top, 0), start - top + RUN)
            if (count := np.count_nonzero(known[part])) == RUN:
                lines.append(self._runs[start // RUN].replace(BETWEEN, "\n"))
            elif count:
                lines += compress(self[part], known[part].tolist())
        return "\n".join(lines)

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[str | None]:
        return self._fields(self._places)

    def __getitem__(self, index: Any) -> Any:
        places = self._places[index]
        if not isinstance(places, range):
            return self._run(places // RUN)[places % RUN]
        return list(self._fields(places)) if places.step == 1 else list(self)[index]

    def _fields(self, places: range) -> Iterator[str | None]:
        return chain.from_iterable(
            self._run(start // RUN)[max(places.start - start, 0) : places.stop - start]
            for start in range(places.start - places.start % RUN, places.stop, RUN)
        )

    def _run(self, number: int) -> list[str | None]:
        """RUN fields, with None for those that are empty or lacking."""
        if self._last[0] != number:
            fields: list[Any] = self._runs[number].split(BETWEEN)
            if not all(fields):
                fields = [each or None for each in fields]
            self._last = number, fields + [None] * (RUN - len(fields))
        return self._last[1]
