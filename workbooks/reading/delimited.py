"""CSV and its kin, as Excel saves them around the world."""

import csv
import locale
import math
import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Literal

from sheetfit.core.cells import MAX_COLUMNS, MAX_ROWS
from sheetfit.core.errors import SheetfitError, UsageError, option
from sheetfit.core.table.bulk import packed
from sheetfit.core.table.texts import BETWEEN, RUN
from sheetfit.workbooks.reading import faults
from sheetfit.workbooks.reading.grid import MOST_CELLS, Book, Grid

_SEPARATORS = "\t;,|"  # the rarer in ordinary text wins a tie
_DECIMAL_HINTS: dict[str, Literal["point", "comma"]] = {",": "point", ";": "comma"}
_SAMPLE_LINES = 200
_SAMPLE_WIDTH = 2000
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
# Text in which a comma is followed by a space, or a number with a decimal comma.
_WHOLE_FIELD = re.compile(r"(?:[^\t;,|]|, )*+|[^\w\t;,|]*+\d[\d. ]*+,\d++[^\w\t;,|]*+")
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")
_WIDE_LETTERS = re.compile(r"(?:[^\0]\0){4}")
_DECIMAL_COMMA = re.compile(r"-?\d+(,\d+)?\s*")


class TextBook(Book):
    """One sheet, named after the file as Excel names it."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        super().__init__(path.name, [re.sub(r"[][:*?/\\]", "_", path.stem)[:31]])
        self._path = path
        self._encoding = encoding or _encoding_of(path.name, path.read_bytes())
        if not encoding and not self._encoding.startswith("utf"):
            self.doubt = (
                f"The file's encoding was guessed to be {self._encoding}; if letters look wrong, "
                f"give the right one, as in {option('encoding', 'cp1252')}."
            )

    def _read(self, sheet: str) -> Grid:
        try:
            with self._path.open(encoding=self._encoding, newline="") as lines:
                return self._parse(sheet, lines)
        except OSError as error:
            raise SheetfitError(f'"{self._path}" cannot be read: {error.strerror}.') from None
        except LookupError:
            raise UsageError(
                f'There is no encoding "{self._encoding}"; try {option("encoding", "cp1252")}.'
            ) from None
        except UnicodeError:
            raise SheetfitError(
                f'"{self.name}" is not {self._encoding} text; give another encoding, such as '
                f"{option('encoding', 'cp1252')}."
            ) from None

    def _parse(self, sheet: str, lines: Iterator[str]) -> Grid:
        sample = [line.removeprefix("\ufeff") for line in islice(lines, _SAMPLE_LINES)]
        self._check_is_text(sample)
        if sample and (declared := _SEP_LINE.fullmatch(sample[0])):
            separator, sample = declared[1], sample[1:]  # Excel does not count it as a row
        else:
            separator = _separator(sample)
        # Fixed-width exports pad their fields with NUL.
        rows = self._rows((line.replace("\0", "") for line in chain(sample, lines)), separator)
        runs: dict[int, list[str]] = {}
        counts = array("i")
        while batch := list(islice(rows, RUN)):
            above = len(counts)
            counts.extend(map(len, batch))
            width = max(len(runs), *counts[above:])
            if len(counts) > MAX_ROWS or width > MAX_COLUMNS or width * len(counts) > MOST_CELLS:
                raise SheetfitError(
                    f'"{self.name}" holds more than {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or '
                    f"{MOST_CELLS:,} cells; split it, or fit it from a DataFrame."
                )
            for number, fields in enumerate(zip_longest(*batch, fillvalue=""), 1):
                held = runs.setdefault(number, [])
                held += [*[""] * (above // RUN - len(held)), BETWEEN.join(fields)]
        columns = {n: packed(held, min(RUN * len(held), len(counts))) for n, held in runs.items()}
        hint = _DECIMAL_HINTS.get(separator)
        return Grid(sheet, 1, columns, decimal_hint=hint, field_counts=counts)

    def _check_is_text(self, sample: list[str]) -> None:
        text = "".join(sample)
        if 4 * text.count("\0") > len(text) and (wide := _WIDE_LETTERS.search(text)):
            encoding = option("encoding", "utf-16-be" if wide.start() % 2 else "utf-16-le")
            raise SheetfitError(
                f'"{self.name}" seems to be UTF-16 text without the mark that says so; give '
                f"{encoding}."
            )
        if len(_CONTROL.findall(text)) > len(sample) // 10 + 1:
            raise faults.foreign(self.name)

    def _rows(self, lines: Iterable[str], separator: str) -> Iterator[list[str]]:
        # Strict, because a quote that is never closed would swallow the rows after it.
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        done = 0
        try:
            for done, row in enumerate(reader, 1):  # noqa: B007
                yield row
        except csv.Error:
            raise SheetfitError(
                f'Row {done + 1} of "{self.name}" has a quotation mark that does not close at the '
                "end of its field, or a field too long for a cell; mend that row."
            ) from None


def _encoding_of(name: str, content: bytes) -> str:
    """Unicode or, as Excel has it, the code page of this machine."""
    from charset_normalizer import from_bytes

    page = own if re.fullmatch(r"cp\d{3,4}", own := locale.getencoding()) else "cp1252"
    # Only whether the bytes decode may count: how text looks says little of a table of numbers.
    best = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "utf_32", page],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        language_threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if best is None:
        raise SheetfitError(
            f'"{name}" is not a workbook, nor text in a known encoding; if it is text, give its '
            f"encoding, such as {option('encoding', 'cp1252')}."
        )
    return best.encoding


def _separator(lines: list[str]) -> str:
    """The separator that splits most lines, and into the most believable fields."""
    lines = [line[:_SAMPLE_WIDTH] for line in lines if line.strip()]
    if lines and "," not in lines[0] and all(map(_DECIMAL_COMMA.fullmatch, lines[1:])):
        return next((each for each in _SEPARATORS if each in lines[0]), ";")
    # What is quoted says nothing about the separator.
    lines = re.sub(r'"[^"]*"', "q", "".join(line.rstrip("\r\n") + "\n" for line in lines)).split(
        "\n"
    )
    split = {each: [line.split(each) for line in lines if each in line] for each in _SEPARATORS}
    most = max(map(len, split.values()))

    def believable(separator: str) -> float:
        rows = split[separator]
        if 2 * len(rows) <= most:
            return -1
        return sum(all(map(_WHOLE_FIELD.fullmatch, fields)) for fields in rows) / len(rows)

    return max(_SEPARATORS, key=believable) if most else ","
