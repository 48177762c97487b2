"""Whole columns for the functions that keep Excel's rules, and so want nothing but numbers."""

from sheetfit.core.worksheet.block import Block
from sheetfit.core.worksheet.headers import header_over
from sheetfit.core.worksheet.ranges import Value, areas_of


def data_within(*values: Value) -> list[Value]:
    """Level whole columns without what is above and below their data. Anything else is as it was.

    These functions cannot say that a row was left out, so one with a number is never a header.
    """
    ranges = [each for value in values for each in areas_of(value)]
    tops = {each.area.top if each.area and each.open_ended else None for each in ranges}
    if len(tops) != 1 or None in tops:
        return list(values)
    block = Block(ranges)
    block.leave_off_footnotes()
    header = header_over(block.first_rows, [0])
    if header is None or not all(isinstance(cell, str | None) for cell in block.row(header)):
        header = -1
    top = next((index for index, _ in block.first_rows() if index > header), max(header, 0))
    groups = (tuple(each.cut(top, block.height) for each in areas_of(v)) for v in values)
    return [group or value for group, value in zip(groups, values, strict=True)]
