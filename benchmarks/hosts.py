"""Python's side of a cell and of a ribbon macro, with an Excel that takes no time."""

import json
from types import SimpleNamespace
from unittest.mock import patch

from sheetfit.addin import functions
from sheetfit.addin.live.link import decode, encode
from sheetfit.addin.ribbon import macros
from sheetfit.addin.ribbon.fields import fields_of
from sheetfit.addin.ribbon.form import INPUT
from sheetfit.core.worksheet.remembering import RESULTS
from sheetfit.core.worksheet.subjects import FITS
from sheetfit.workbooks.reading.references import parse_range


def delivered(rows, left=1):
    """As the VBA hands over a range."""
    return "areas", [(rows, "Data", 1, left, "", False, False)]


def rows_of(frame, headers=True):
    return (*[tuple(frame)] * headers, *frame.itertuples(index=False, name=None))


def call(name, *arguments, afresh=True):
    if afresh:
        FITS.clear()
        RESULTS.clear()
    [[reason, *_]] = functions.answer(name, arguments)
    assert not reason, reason


def submit(analysis, rows, typed):
    """What follows OK in the dialog, with some fields `typed` in."""
    answers = {each.name: each.default for each in fields_of(analysis)}
    answers |= {name: [text] for name, text in typed.items()}
    with patch("xlwings.Book.caller", lambda: _Book(rows, answers)):
        macros.run("submit", f"{analysis.name}/sheetfit.xlam")


class _Book:
    """The least of an xlwings.Book with one sheet, and of the VBA that answers for it."""

    name = "Book.xlsx"

    def __init__(self, rows, answers):
        self.app = SimpleNamespace(macro=lambda _: self._exchange)
        self.sheets = self
        self._rows, self._heard = rows, ""
        self._answers = encode((INPUT + name, *texts) for name, texts in answers.items())

    def __getitem__(self, _):
        return self

    def range(self, address):
        area = parse_range(address)
        value2 = self._rows[area.top - 1 : area.bottom]
        if area.right - area.left + 1 < len(self._rows[0]):
            value2 = [row[area.left - 1 : area.right] for row in value2]
        api = SimpleNamespace(Value2=value2, value2=SimpleNamespace(get=lambda: value2))
        return SimpleNamespace(api=api)

    def _exchange(self, piece):
        self._heard += piece[1:]
        if piece[0] == "+":
            return ""
        asked, self._heard = decode(self._heard), ""
        return "." + encode(record for command in asked for record in self._answer(*command))

    def _answer(self, command, *fields):
        assert command != "post", fields  # a message, or the dialog again with its complaint
        n = len(self._rows)
        if command == "survey":
            last = min(n, int(fields[0]))
            ends = [("column", column + 1, last) for column in range(len(self._rows[0]))]
            return [("used", n), *ends, ("visible", 1, last)]
        return {
            "describe": [("book", 0, 0, 0), ("tab", "Data"), ("sheet", "Data")],
            "recall": [("text", json.dumps({self.name: ["Data"]}))],
            "answers": [("text", self._answers)],
        }.get(command, [])
