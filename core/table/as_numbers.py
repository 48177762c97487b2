"""Whether a column holds numbers, and the column as numbers if it does."""

from itertools import repeat
from typing import NoReturn

import numpy as np

from sheetfit.core.arrays import Mask
from sheetfit.core.errors import SheetfitError, option
from sheetfit.core.names import name_key
from sheetfit.core.table.columns import Numbers, Reading, Remark
from sheetfit.core.table.dates import date_text, day_zero
from sheetfit.core.table.meanings import Kind, Meanings
from sheetfit.core.table.places import Places, quoted, spelt
from sheetfit.core.table.source import Source

_QUANTITIES = (Kind.NUMBER, Kind.DATE, Kind.TIME)
_TEXTS = (Kind.WORD, Kind.LOADED)
_FROM_1904 = "Dates count in days from 1904, as this workbook has them."
_MOST_CODES = 10
_DAYS_APART = 5000
_DAYS_AMONG_TIMES = 366


def is_numeric(meanings: Meanings) -> bool:
    """A column is a category only if it holds no quantity, and something besides "n/a"."""
    present = meanings.present
    if meanings.split.declared:
        return False
    return not present.isdisjoint(_QUANTITIES) or present.isdisjoint((*_TEXTS, Kind.LOGICAL))


def as_numbers(meanings: Meanings, places: Places, source: Source, *, required: bool) -> Reading:
    """The column as numbers, and what was reinterpreted. If `required`, no category will do."""
    dated = meanings.split.dated
    if not meanings.present <= {meanings.stored_kind, Kind.BLANK, Kind.ERROR}:
        _check_texts(meanings, places, required)
        _check_mixture(meanings, places, required)
        kinds = meanings.row_kinds
        dated = bool((kinds == Kind.DATE).sum() > (kinds == Kind.NUMBER).sum())
    for other, complaint in meanings.doubts:
        _stop(meanings, places, int(np.argmax(meanings.split.codes == other)), complaint)
    remarks = _conversions(meanings, places, source, dated)
    zero = day_zero(source.date1904) if dated else None
    column = Numbers(places.name, meanings.row_values, places.cell, meanings.why_missing, zero)
    return Reading(column, remarks, [_FROM_1904] * (dated and source.date1904))


def _stop(meanings: Meanings, places: Places, row: int, complaint: str) -> NoReturn:
    raise SheetfitError(f"{places.subject(row)} holds {quoted(meanings.cell(row))}, {complaint}")


def _choices(meanings: Meanings, places: Places, row: int, required: bool) -> str:
    name = places.name if places.name.isidentifier() else f"[{' '.join(places.name.split())}]"
    category = "" if required else f"write C({name}) in a model formula to make it a category, "
    text = spelt(meanings.cell(row))
    return f"{category}give {option('missing', text[:100])} to leave such rows out, or retype it."


def _check_texts(meanings: Meanings, places: Places, required: bool) -> None:
    """Stop at text that it would be wrong to take for a missing value."""
    present, kinds = meanings.present, meanings.row_kinds
    if present.isdisjoint((*_TEXTS, Kind.PLACEHOLDER)):
        return
    quantities = np.isin(kinds, (*_QUANTITIES, Kind.LOGICAL))
    if not quantities.any():
        if not present.isdisjoint(_TEXTS):
            complaint = "and its column has no numbers, but numbers are needed here."
            _stop(meanings, places, meanings.first(*_TEXTS), complaint)
        return
    words = kinds == Kind.WORD
    example = quoted(meanings.cell(int(quantities.argmax())))
    if Kind.LOADED in present:
        row = meanings.first(Kind.LOADED)
        problem = f"which is neither a value like {example} in its column nor a missing one"
    elif words.sum() > quantities.sum() / (1 if required else 2):
        row, problem = int(words.argmax()), f"and its column mixes such words with {example}"
    elif not required and (level := _level_among_codes(meanings, quantities)) is not None:
        row, problem = level, f"which may be a level beside {example}, not a missing value"
    else:
        return
    _stop(meanings, places, row, f"{problem}; {_choices(meanings, places, row, required)}")


def _level_among_codes(meanings: Meanings, quantities: Mask) -> int | None:
    """The row of a word that recurs as the numbers do: 10, 20, control; or 1, 2, none."""
    codes, others = meanings.split.codes, meanings.split.others
    assert codes is not None
    numbers = np.unique(meanings.row_values[quantities])
    if len(numbers) > min(_MOST_CODES, quantities.sum() / 2):
        return None
    counts = np.bincount(codes + 1, minlength=len(others) + 1)[1:]
    for i in np.flatnonzero(counts >= max(2, len(codes) / 50)).tolist():
        is_none = meanings.kinds[i] == Kind.PLACEHOLDER and name_key(str(others[i])) == "none"
        if meanings.kinds[i] == Kind.WORD or (is_none and 0 not in numbers):
            return int(np.argmax(codes == i))
    return None


def _check_mixture(meanings: Meanings, places: Places, required: bool) -> None:
    """Stop where numbers stand beside dates, times or TRUE and cannot be on their scale."""
    present = meanings.present & {*_QUANTITIES, Kind.LOGICAL}
    if len(present) < 2:
        return
    rows = {kind: meanings.row_kinds == kind for kind in map(Kind, sorted(present))}
    usual = max(rows, key=lambda kind: rows[kind].sum())
    values = meanings.row_values
    low, high = values[rows[usual]].min(), values[rows[usual]].max()
    for kind in rows.keys() - {usual}:
        both = rows[kind] | rows[usual]
        if Kind.LOGICAL in (kind, usual):
            fits = np.isin(values[both], (0, 1)).all()
            odd = rows[kind] & (not fits)
        elif Kind.DATE in (kind, usual):  # a date may be shown as its number, and the reverse
            # A time past 24:00 comes as a date, and in an unknown date system 1,462 days late.
            apart = _DAYS_AMONG_TIMES if Kind.TIME in (kind, usual) else _DAYS_APART
            odd = rows[kind] & ((values < low - apart) | (values > high + apart))
        else:  # beside 1:30, a plain 2 is hours or minutes, not days
            fits = values[rows[Kind.NUMBER]].max() < max(1, values[rows[Kind.TIME]].max())
            odd = rows[kind] & (not fits)
        if odd.any():
            row, example = int(odd.argmax()), quoted(meanings.cell(int(rows[usual].argmax())))
            choices = _choices(meanings, places, row, required)
            _stop(meanings, places, row, f"unlike {example} in its column; {choices}")


def _conversions(meanings: Meanings, places: Places, source: Source, dated: bool) -> list[Remark]:
    split, kinds = meanings.split, meanings.kinds
    changed = ~np.isnan(meanings.values) & ~(meanings.bare & source.all_text)
    if not changed.any():
        return []
    typed = np.fromiter(map(isinstance, split.others, repeat(str)), bool, len(kinds))
    swapped = np.isin(np.arange(len(kinds)), meanings.swapped)
    reasons = {
        "text read as a number": typed & (kinds == Kind.NUMBER),
        "text read as a time": typed & (kinds == Kind.TIME),
        "text read as a date": typed & (kinds == Kind.DATE),
        "day and month changed back": swapped,
        "date read as its serial number": ~typed & (kinds == Kind.DATE) & (not dated),
        "TRUE or FALSE read as a number": kinds == Kind.LOGICAL,
    }

    def change(row: int) -> str:
        value = float(meanings.row_values[row])
        is_date = dated and meanings.row_kinds[row] == Kind.DATE
        read = date_text(value, source.date1904) if is_date else quoted(value)
        return f"{quoted(meanings.cell(row))} as {read}"

    return [
        remark
        for reason, chosen in reasons.items()
        if (chosen & changed).any()
        for remark in places.remarks(split.spread(chosen & changed, False), reason, change)
    ]
