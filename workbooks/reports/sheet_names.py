"""Names for the sheets of a group, or of one of a workbook's several tables."""

from dataclasses import replace
from zlib import crc32

from sheetfit.workbooks.layout import Sheet
from sheetfit.workbooks.text import SHEET_NAME_LENGTH


def of_group(label: str, sheets: list[Sheet]) -> list[Sheet]:
    """Their roles tell apart groups whose names were cut alike."""
    mark = crc32(label.encode(errors="replace"))
    return prefixed(label, [replace(each, role=f"{mark:x} {each.name}") for each in sheets])


def prefixed(label: str, sheets: list[Sheet]) -> list[Sheet]:
    room = (max(SHEET_NAME_LENGTH - 1 - len(e.name), SHEET_NAME_LENGTH // 2) for e in sheets)
    return [
        replace(each, name=f"{_cut(label, length)} {each.name}")
        for each, length in zip(sheets, room, strict=True)
    ]


def _cut(label: str, length: int) -> str:
    """In the middle, since labels often differ only at their ends."""
    head = length // 2
    return label if len(label) <= length else f"{label[:head]}…{label[head + 1 - length :]}"
