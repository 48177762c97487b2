"""The columns around a block of data that are not data: labels, row numbers and totals."""

import re
from collections.abc import Sequence

import numpy as np

from sheetfit.core.arrays import Floats
from sheetfit.core.columns import Columns, holds_numbers
from sheetfit.core.errors import SheetfitError, option
from sheetfit.core.names import listing, name_key
from sheetfit.core.table import Numbers, RawColumn, Table, is_summary_label
from sheetfit.core.table.meanings import glance
from sheetfit.core.table.split import is_blank, split, unwrapped

_COUNTER = re.compile(
    r"(.* )?(id|no\.?|nr\.?|number|#)|unnamed: 0|s\.? ?no\.?|n|index|row|case|obs\.?|observation|"
    r"subject|participant|student|patient|trial|run|rep|replicate|replication|block|plot|"
    r"day|week|month|year"
)
_WITNESSES = 20


def label_column(columns: Columns) -> str | None:
    """The column that names the rows, if there is one."""
    if columns.labels is False:
        return None
    table, chosen = columns.table, columns.names or columns.table.names
    first = table.columns[table.names.index(chosen[0])]
    if columns.labels or _holds_words(first):
        return first.name
    if columns.names:
        return table.names[0] if _holds_words(table.columns[0]) else None
    has_headers = any(each.header is not None for each in table.columns)
    return first.name if has_headers and holds_numbers(first) and _numbers_label(first) else None


def _holds_words(column: RawColumn) -> bool:
    return not holds_numbers(column) and not split(unwrapped(column.cells)).where(is_blank).all()


def _numbers_label(column: RawColumn) -> bool:
    """Do these numbers name the rows? Doses and codes come in order, but so may data."""
    values = glance(unwrapped(column.cells)).row_values
    filled = np.flatnonzero(~np.isnan(values))
    size = len(values) // max(len(filled), 1)
    heads_samples = size > 1 and np.array_equal(filled, np.arange(0, len(values), size))
    values = values[filled]
    if heads_samples or is_blank(column.header) or _is_counter(column.name, values):
        return True
    steps = np.diff(values)
    if not steps.any() or (steps.min() < 0 < steps.max()):
        return False
    raise SheetfitError(
        f"The first column, {listing([column.name])}, holds numbers in order, which may label the "
        f"rows or be data; give {option('labels')} if they are labels, or name the columns to use."
    )


def _is_counter(name: str, values: Floats) -> bool:
    """Is this "Subject" 1, 2, 3, or "Rep" 1, 2, 1, 2?"""
    if not _COUNTER.fullmatch(name_key(name)):
        return False
    values = values[~np.isnan(values)]
    steps = np.diff(values)
    return bool(steps.any() and (np.isin(steps, (0, 1)) | (values[1:] == values[0])).all())


def passed_over(numbers: Sequence[Numbers]) -> dict[str, str]:
    """The columns that number the rows or sum up the others, each with a note."""
    notes = {
        each.name: f"Left out, as it only numbers the rows: {listing([each.name])}."
        for each in numbers
        if _is_counter(each.name, each.values)
    }
    for name in _summaries([each for each in numbers if each.name not in notes]):
        notes[name] = f"Left out, as it sums up the other columns: {listing([name])}."
    return notes


def _summaries(numbers: Sequence[Numbers]) -> list[str]:
    """On its side, a column of totals is a row of totals, which a table knows how to find."""
    names = [each.name for each in numbers]
    if not any(map(is_summary_label, names)):
        return []
    rows = np.array([each.values[:_WITNESSES] for each in numbers]).T
    table = Table([RawColumn("", names), *(RawColumn(str(i), row) for i, row in enumerate(rows))])
    kept = set(table.read(table.names[1:]).positions.tolist())
    return [name for i, name in enumerate(names) if i not in kept and is_summary_label(name)]
