"""The link to an open workbook.

Cells' values pass through xlwings, as binary numbers. All else is done by the add-in's VBA, whose
objects are the same on Windows and macOS. It takes and gives plain ASCII: records between ";",
fields between "|", and any other sign as "~" with four hex digits.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeAlias

from sheetfit.core.cells import Area
from sheetfit.core.errors import SheetfitError

Record: TypeAlias = Sequence[str | float | None]

CELLS_AT_ONCE = 250_000
_LONG_PIECE, _SHORT_PIECE = 30_000, 250
_SPECIAL = re.compile(r"[^ -:<-{}]")
_CODES = re.compile(r"(?:~[0-9A-F]{4})+")


def encode(records: Iterable[Record]) -> str:
    return ";".join("|".join(map(_field, record)) for record in records)


def decode(text: str) -> list[list[str]]:
    records = text.split(";") if text else []
    return [[_CODES.sub(_signs, field) for field in record.split("|")] for record in records]


def rgb(colour: str) -> int:
    """Excel's number for "#RRGGBB"."""
    return int.from_bytes(bytes.fromhex(colour.removeprefix("#")), "little")


class Link:
    """`book` is an xlwings.Book, and `addin` the name of the add-in's file."""

    def __init__(self, book: Any, addin: str) -> None:
        self.name: str = book.name
        self.on_mac = sys.platform == "darwin"
        self._book = book
        self._exchange = book.app.macro("'" + addin.replace("'", "''") + "'!SheetfitExchange")
        self._piece_length = self._agree_on_pieces() if self.on_mac else _LONG_PIECE

    def ask(self, *commands: Record) -> list[list[str]]:
        text = encode([("book", self.name), *commands])
        step = self._piece_length
        *early, last = (text[at : at + step] for at in range(0, len(text), step))
        for piece in early:
            self._exchange(f"+{piece}")
        pieces = [self._exchange(f".{last}")]
        while pieces[-1].startswith("+"):
            pieces.append(self._exchange("?"))
        answer = decode("".join(piece[1:] for piece in pieces))
        if pieces[0].startswith("!"):
            reason = " ".join(answer[0][0].split()).rstrip(".") if answer else "no reason given"
            raise SheetfitError(f"Excel refused a step ({reason}).")
        return answer

    def facts(self, *commands: Record) -> dict[str, list[list[str]]]:
        """The answer's records, by their first field."""
        facts = defaultdict(list)
        for kind, *fields in self.ask(*commands):
            facts[kind].append(fields)
        return facts

    def read(self, area: Area) -> Sequence[Sequence[Any]]:
        """Rows of Value2. xlwings' own `value` would round currency to four decimals."""
        native = self._range(area).api
        rows = native.value2.get() if self.on_mac else native.Value2
        if not isinstance(rows, list | tuple):
            return [[rows]]
        return rows if isinstance(rows[0], list | tuple) else [rows]

    def write(self, area: Area, rows: Sequence[Sequence[Any]]) -> None:
        self._range(area).raw_value = rows

    def _agree_on_pieces(self) -> int:
        """Some of Excel's Apple events take only 255 characters, and no reference says which."""
        trial = "=" * (1 + _LONG_PIECE)
        with suppress(Exception):
            if self._exchange(trial) == trial:
                return _LONG_PIECE
        self._exchange(trial[: 1 + _SHORT_PIECE])
        return _SHORT_PIECE

    def _range(self, area: Area) -> Any:
        return self._book.sheets[area.sheet].range(str(replace(area, sheet=None)))


def _field(value: str | float | None) -> str:
    if isinstance(value, str):
        return _SPECIAL.sub(_codes, value)
    return "" if value is None else f"{value:.17G}"


def _codes(sign: re.Match[str]) -> str:
    return "~" + sign[0].encode("utf-16-be", "surrogatepass").hex("~", 2).upper()


def _signs(codes: re.Match[str]) -> str:
    return bytes.fromhex(codes[0].replace("~", "")).decode("utf-16-be", "surrogatepass")
