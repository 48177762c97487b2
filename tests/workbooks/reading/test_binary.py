"""xls and xlsb files written by hand, with one row of numbers in the format h:mm."""

import datetime as dt
import zipfile
from struct import pack

import pytest

from sheetfit.workbooks.reading import open_book
from tests.workbooks.sheets import rows_of

CLOCK = 20
FREE, END, FAT = -1, -2, -3


def xls(path, numbers):
    def record(kind, content=b""):
        return pack("<HH", kind, len(content)) + content

    def start(kind):
        return record(0x809, pack("<HH12x", 0x600, kind))

    def book(offset):
        sheet = record(0x85, pack("<I2xBx", offset, 4) + b"Data")
        return start(5) + record(0xE0, pack("<2xH16x", CLOCK)) + sheet + record(0xA)

    def entry(name, kind, child, sector, size):
        spelt = f"{name}\0".encode("utf-16-le")
        return pack("<64sHBx3i36xiQ", spelt, len(spelt), kind, FREE, FREE, child, sector, size)

    cells = b"".join(record(0x203, pack("<3Hd", 0, at, 0, n)) for at, n in enumerate(numbers))
    stream = book(len(book(0))) + start(0x10) + cells + record(0xA)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + pack(
        "<16x5H10x9i", 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, END, 0, END, 0, 0
    )
    table = pack("<10i", FAT, END, *range(3, 10), END)
    directory = entry("Root Entry", 5, 1, END, 0) + entry("Workbook", 2, FREE, 2, 4096)
    sectors = header.ljust(512, b"\xff"), table.ljust(512, b"\xff"), directory.ljust(512, b"\0")
    path.write_bytes(b"".join(sectors) + stream.ljust(4096, b"\0"))


def xlsb(path, numbers):
    def record(kind, content=b""):
        code = [kind] if kind < 128 else [kind & 127 | 128, kind >> 7]
        return bytes([*code, len(content)]) + content

    def text(value):
        return pack("<I", len(value)) + value.encode("utf-16-le")

    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"
    cells = b"".join(record(5, pack("<IId", at, 0, n)) for at, n in enumerate(numbers))
    size = record(0x94, pack("<4I", 0, 0, 0, len(numbers) - 1))
    parts = {
        "workbook.bin": record(0x9C, pack("<II", 0, 1) + text("a") + text("Data"))
        + record(0x90)
        + record(0x9D),
        "_rels/workbook.bin.rels": f'<Relationships><Relationship Id="a" Type="{kind}" '
        'Target="worksheets/sheet1.bin"/></Relationships>',
        "styles.bin": record(0x269, pack("<I", 1)) + record(0x2F, pack("<2xH12x", CLOCK)),
        "worksheets/sheet1.bin": size + record(0x91) + record(0, bytes(17)) + cells + record(0x92),
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(f"xl/{name}", content)


@pytest.mark.parametrize("write", [xls, xlsb])
def test_times_that_are_not_on_the_clock_keep_their_values(tmp_path, write):
    path = tmp_path / f"a.{write.__name__}"
    write(path, [-0.25, 0.75, 1 - 2**-53, 45000, 59, 60, 60.5])
    with open_book(path) as book:
        expected = [-0.25, dt.time(18), 1 - 2**-53, dt.date(2023, 3, 15)]
        expected += [dt.date(1900, 2, 28), 60, 60.5]
        assert rows_of(book.grid("Data")) == [expected]
