"""A script that reads sheets with calamine for the process that started it.

Requests and answers are pickles on standard input and output. It imports nothing of sheetfit,
so that it starts quickly.
"""

import io
import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time
from itertools import chain, islice
from pathlib import Path
from typing import Any

import python_calamine as calamine

TIMED = {date, datetime, time}
_TOO_MANY_CELLS = "Cell limit exceeded"
_BATCH = 4096
_LEAST_MEMORY = 1200 << 20
_MEMORY_PER_BYTE = 100
_ALL_BUT_ONE = 0.99999999
_DAY_59 = date(1900, 2, 28).toordinal()
# An XF record of [MS-XLS]: its type, its length and its font, and then its number format.
_XLS_FORMAT = re.compile(rb"(\xe0\x00[\x10\x14]\x00..)..", re.DOTALL)


def send(message: object) -> None:
    pickle.dump(message, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def limit_memory(size: int) -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # a lower limit is in force
            resource.setrlimit(resource.RLIMIT_AS, (size, size))


def load(path: Path) -> calamine.CalamineWorkbook:
    try:
        return calamine.CalamineWorkbook.from_path(path)
    except calamine.PasswordError:
        raise
    except calamine.CalamineError as error:
        if _TOO_MANY_CELLS in str(error):
            raise
        with path.open("rb") as file:  # by content, where the extension lies
            return calamine.CalamineWorkbook.from_filelike(file)


def batches(sheet: calamine.CalamineSheet) -> Iterator[list[Any]]:
    if sheet.start:
        rows = sheet.iter_rows(preserve_errors=True, empty_as_none=True)
        rows = islice(rows, sheet.start[0], None)
        while cells := list(chain.from_iterable(islice(rows, _BATCH))):
            yield cells


def unformatted(path: Path, name: str) -> Iterator[list[Any]]:
    """The same batches from a copy without number formats, in which a time is its number."""
    content = path.read_bytes()
    if content.startswith(b"PK"):
        if b"xl/styles.bin" not in content:  # ods keeps a time as text
            return
        content = content.replace(b"xl/styles.bin", b"xl/styles.off")
    else:
        content = _XLS_FORMAT.sub(rb"\1\0\0", content)
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
    yield from batches(book.get_sheet_by_name(name, load_merged_cells=False))


def may_be_altered(cell: object) -> bool:
    """calamine makes 18:00 of -6:00, 0:00 of a hair under 24:00, and day 59 of day 60.

    That is 29 February 1900, which only Excel's calendar has.
    """
    return type(cell) is time or (isinstance(cell, date) and cell.toordinal() == _DAY_59)


def mended(cell: object, number: Any) -> Any:
    if may_be_altered(cell) and type(number) in (int, float):
        return cell if 0 <= number < _ALL_BUT_ONE or 59 <= number < 60 else number
    return cell


def send_sheet(sheet: calamine.CalamineSheet, path: Path) -> None:
    """Its corner and size, then lists of cells row by row, an error as a tuple, then None."""
    send((sheet.start or (0, 0), sheet.height, sheet.width))
    plain = enumerate(unformatted(path, sheet.name))
    for place, cells in enumerate(batches(sheet)):
        if not TIMED.isdisjoint(map(type, cells)) and any(map(may_be_altered, cells)):
            numbers = next((each for at, each in plain if at == place), cells)
            cells = [mended(*pair) for pair in zip(cells, numbers, strict=True)]
        send([(each.value,) if type(each) is calamine.CellError else each for each in cells])
    send(None)


def serve(path: Path) -> None:
    limit_memory(_LEAST_MEMORY + _MEMORY_PER_BYTE * path.stat().st_size)
    try:
        book = load(path)
        sheets = book.sheets_metadata
        send([each.name for each in sheets if each.typ == calamine.SheetTypeEnum.WorkSheet])
        while True:
            name = pickle.load(sys.stdin.buffer)
            send_sheet(book.get_sheet_by_name(name, load_merged_cells=False), path)
    except calamine.PasswordError:
        send("encrypted")
    except BaseException as error:  # a panic in Rust is no Exception
        oversized = isinstance(error, MemoryError) or _TOO_MANY_CELLS in str(error)
        send("oversized" if oversized else "damaged")


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
