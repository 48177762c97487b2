"""The account that goes with every result: which rows it rests on, and what was done to them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple


class Remark(NamedTuple):
    """Why a row was left out, or how a cell was understood. `cell` may be a run of cells."""

    row: int
    cell: str
    reason: str


class Remarks(Sequence[Remark]):
    """Like a tuple, but made when first read: to name thousands of blanks outlasts a fit."""

    def __init__(self, size: int, make: Callable[[], Iterable[Remark]]) -> None:
        self._size = size
        self._source: Callable[[], Iterable[Remark]] | tuple[Remark, ...] = make

    def _made(self) -> tuple[Remark, ...]:
        if callable(source := self._source):
            source = self._source = tuple(source())
        return source

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, index: Any) -> Any:
        return self._made()[index]

    def __iter__(self) -> Iterator[Remark]:
        return iter(self._made())

    def __eq__(self, other: object) -> bool:
        return self._made() == other

    def __repr__(self) -> str:
        return repr(self._made())

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self._made(),)


def by_row(*parts: Sequence[Remark]) -> Sequence[Remark]:
    """The remarks of all the parts, in the order of their rows."""
    size = sum(map(len, parts))
    return Remarks(size, lambda: sorted(chain(*parts), key=itemgetter(0))) if size else ()


class Account(NamedTuple):
    used: int
    excluded: Sequence[Remark] = ()
    converted: tuple[Remark, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def left_out(self) -> int:
        return len({remark.row for remark in self.excluded})

    @property
    def example(self) -> str:
        """The first that was left out, as an aside in a message."""
        return "".join(f" ({each.cell}: {each.reason})" for each in self.excluded[:1])

    @property
    def summary(self) -> str:
        left_out = f"{self.left_out:,}" if self.excluded else "none"
        return f"{count(self.used, 'row')} used, {left_out} left out."

    def lines(self, most: int = 5) -> list[str]:
        """The summary, the first few remarks of each kind, and the notes."""
        lines = [self.summary]
        for verb, remarks in ("Left out", self.excluded), ("Converted", self.converted):
            lines += [f"{verb}, {cell}: {reason}" for _, cell, reason in remarks[:most]]
            if len(remarks) > most:
                lines.append(f"{verb}: {len(remarks) - most:,} more.")
        return [*lines, *self.notes]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
