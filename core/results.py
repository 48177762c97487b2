"""Results are plain tables, and every interface shows the same ones."""

import html
import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sheetfit.core.account import Account
from sheetfit.core.headings import heading
from sheetfit.core.names import find_name

if TYPE_CHECKING:
    import pandas as pd

LINE = 100  # characters
_MOST_ROWS_SHOWN = 60
_RELATION = re.compile(" ([=<>≤≥≈]) ")  # as in p = 0.42, which stays on one line
_NARROWEST_WRAP = 40
_WIDEST = 120  # a table wider than this goes on below, as terminals would break each of its lines


def display(value: object) -> str:
    """A value as a person reads it: six significant digits, and n/a for what is undefined."""
    if isinstance(value, float):
        if math.isnan(value):
            return "n/a"
        return f"{value:.0f}" if 999_999 < abs(value) < 1e12 else f"{value + 0.0:.6g}"
    text = "" if value is None else str(value)
    # A label may hold line breaks or a terminal's escape codes.
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else " " for each in text)


def wrapped(text: str, width: int, indent: str = "") -> list[str]:
    """Lines broken at spaces, unless a word is too long. All but the first have the indent."""
    lines, text = [], text.rstrip()
    while len(text) > width:
        glued = _RELATION.sub(r"_\1_", text[: width + 3])
        spaces = (each.rfind(" ", len(indent) + 1, width + 1) for each in (glued, text))
        end = next((space for space in spaces if space > 0), width)
        lines.append(text[:end].rstrip())
        text = indent + text[end:].lstrip()
    return [*lines, text]


def _folds(key: int, widths: Sequence[int]) -> Iterator[slice]:
    """Runs of columns that each fit beside the first column, which is `key` wide."""
    start, used = 0, key
    for place, width in enumerate(widths):
        if place > start and used + 2 + width > max(_WIDEST, 2 * key):
            yield slice(start, place)
            start, used = place, key
        used += 2 + width
    yield slice(start, None)


def _lines(columns: Sequence[Sequence[str]], wraps: bool) -> str:
    lines = ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
    if wraps:
        left = sum(len(texts[0]) + 2 for texts in columns[:-1])
        width = max(LINE, left + _NARROWEST_WRAP)
        lines = [part for line in lines for part in wrapped(line, width, " " * left)]
    return "\n".join(lines)


class ResultTable:
    """Named columns of equal length. `table["p"]` is a read-only array; NaN means undefined."""

    def __init__(
        self,
        title: str,
        columns: Mapping[str, Any],
        notes: Sequence[str] = (),
        account: Account | None = None,
        verbatim: Collection[str] = (),
    ) -> None:
        self.title = title
        self.notes = tuple(notes)
        self.account = account
        self._columns = columns
        self.verbatim = verbatim

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self._columns)

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._columns:
            name = find_name(name, self._columns, "column")
        column = np.asarray(self._columns[name]).view()
        column.flags.writeable = False
        return column

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __len__(self) -> int:
        return len(self[self.columns[0]])

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """The rows, each a dict of plain Python values."""
        for row in zip(*(self[name].tolist() for name in self._columns), strict=True):
            yield dict(zip(self._columns, row, strict=True))

    def heading(self, name: str) -> str:
        """A column's name as it reads on a sheet. The `verbatim` ones are the user's own."""
        return name if name in self.verbatim else heading(name)

    def is_numeric(self, name: str) -> bool:
        return all(type(value) in (int, float) for value in self[name][:20].tolist())

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame({name: self[name].copy() for name in self._columns}, copy=False)

    def _shown(self, name: str) -> list[str]:
        column, half = self[name], _MOST_ROWS_SHOWN // 2
        if len(column) > _MOST_ROWS_SHOWN:
            values = [*column[:half].tolist(), "...", *column[-half:].tolist()]
        else:
            values = column.tolist()
        return [display(value) for value in (name, *values)]

    def _footnotes(self) -> list[str]:
        return [*self.notes, *(self.account.lines() if self.account else ())]

    def __repr__(self) -> str:
        return "\n".join([self.grid(), *map(display, self._footnotes())])

    def grid(self) -> str:
        """The title and the columns as text, without the notes."""
        if self.columns == ("text",):
            return "\n".join([display(self.title), *self._shown("text")[1:]])
        first, *others = self.columns
        others = [name for name in others if not self._is_blank(name)]
        key, *columns = map(self._padded, [first, *others])
        # Sentences in the last column wrap within it, so they stay beside their figures.
        wraps = not self.is_numeric([first, *others][-1])
        widths = [len(each[0]) for each in columns[: len(columns) - wraps]]
        *blocks, last = ([key, *columns[each]] for each in _folds(len(key[0]), widths))
        texts = [*(_lines(each, False) for each in blocks), _lines(last, wraps)]
        return display(self.title) + "\n" + "\n\n".join(texts)

    def _is_blank(self, name: str) -> bool:
        column = self[name]
        return len(column) > 0 and column.dtype.kind in "OU" and bool((column == "").all())

    def _padded(self, name: str) -> list[str]:
        texts, pad = self._shown(name), str.rjust if self.is_numeric(name) else str.ljust
        width = max(map(len, texts))
        return [pad(text, width) for text in texts]

    def _repr_html_(self) -> str:
        def row(tag: str, texts: Sequence[str]) -> str:
            return f"<tr>{''.join(f'<{tag}>{html.escape(text)}</{tag}>' for text in texts)}</tr>"

        header, *body = zip(*map(self._shown, self._columns), strict=True)
        rows = row("th", header) + "".join(row("td", texts) for texts in body)
        notes = "".join(f"<p>{html.escape(note)}</p>" for note in self._footnotes())
        return f"<table><caption>{html.escape(self.title)}</caption>{rows}</table>{notes}"


class Statistics(Mapping[str, Any]):
    """A table of one row: `statistics["r_squared"]` is a number."""

    def __init__(
        self,
        title: str,
        values: Mapping[str, Any],
        notes: Sequence[str] = (),
        account: Account | None = None,
    ) -> None:
        self.title = title
        self.notes = tuple(notes)
        self.account = account
        self._values = values

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def to_frame(self) -> "pd.DataFrame":
        return ResultTable(self.title, {name: [value] for name, value in self.items()}).to_frame()

    def grid(self) -> str:
        return self.upright().grid()

    def upright(self, readable: bool = False) -> ResultTable:
        """A row for each statistic."""
        names = list(map(heading, self)) if readable else list(self)
        columns = {"statistic": names, "value": np.array(list(self.values()), object)}
        return ResultTable(self.title, columns, self.notes, self.account)

    def __repr__(self) -> str:
        return repr(self.upright())

    def _repr_html_(self) -> str:
        return self.upright()._repr_html_()


Result: TypeAlias = ResultTable | Statistics
