"""A column as a category: which spellings are one level, and in what order the levels stand."""

import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np

from sheetfit.core.arrays import Integers
from sheetfit.core.cells import Cell
from sheetfit.core.errors import SheetfitError, option
from sheetfit.core.names import listing, name_key
from sheetfit.core.table.calendar_names import month_number, weekday_number
from sheetfit.core.table.columns import Labels, Reading, ReadingRules
from sheetfit.core.table.dates import date_text
from sheetfit.core.table.meanings import Kind, Meanings
from sheetfit.core.table.places import Places, quoted, spelt
from sheetfit.core.table.source import Source

_MISSING = {Kind.BLANK, Kind.ERROR, Kind.DECLARED_MISSING}
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
_OTHER_WIDTH = re.compile("[\uff01-\uffee]+")  # as East Asian keyboards type
_FULL_STOP = re.compile(r"\.(?<=[^\W\d]\.)\s*$")
_IDENTIFIER = re.compile(r"\s*(0\d+|\d{16,})\s*")  # digits that a number would lose
_GENOTYPE = re.compile(r"(?:([a-z])[/| ]?\1 ?){1,4}")
_INITIALS = ({"y", "n"}, {"m", "f"}, {"t", "f"}, {"m", "w"}, {"j", "n"})
_MOST_MERGERS_NOTED = 5


@dataclass(slots=True)
class _Item:
    """One of the distinct things in a column."""

    index: int
    typed: str | None  # as it stands, if it is text
    name: str  # of its level, were it the only spelling
    value: float  # NaN for a word


def label_key(label: str) -> str:
    """What is left of a label when case, spaces, a full stop and letters' width do not count."""
    return name_key(_plain(label))


def _plain(label: str) -> str:
    if "." in label:
        label = _FULL_STOP.sub("", label)
    if label.isascii():
        return label
    return _OTHER_WIDTH.sub(lambda found: unicodedata.normalize("NFKC", found[0]), label)


def as_labels(meanings: Meanings, places: Places, source: Source) -> Reading:
    """The column as a category, what was reinterpreted, and notes on the spellings merged."""
    declared = meanings.split.declared
    exact = source.rules.exact_labels or declared
    items, codes, size = _items(meanings, exact, source)
    groups: dict[str, list[_Item]] = {}
    for item in items:
        groups.setdefault(item.name if exact else label_key(item.name), []).append(item)
    mergers = {key: group for key, group in groups.items() if len(group) > 1}
    notes = _merge(mergers, set(groups), codes, places, source.rules) if mergers else []
    levels = list(groups.values()) if declared else _in_order(groups)

    level_of, respelt = np.full(size, -1, np.intp), np.zeros(size, bool)
    for number, group in enumerate(levels):
        for item in group:
            level_of[item.index] = number
            if item.typed is not None and item.typed != item.name:
                # A CSV has no other way to hold a number or TRUE than as text.
                respelt[item.index] = (
                    not source.all_text or len(group) > 1 or math.isnan(item.value)
                )
    names = tuple(group[0].name for group in levels)
    column = Labels(places.name, level_of[codes], names, places.cell, meanings.why_missing)

    def change(row: int) -> str:
        return f"{quoted(meanings.cell(row))} as {quoted(names[column.codes[row]])}"

    remarks = (
        places.remarks(respelt[codes], "label respelt", change) if np.count_nonzero(respelt) else []
    )
    return Reading(column, remarks, notes)


def _items(meanings: Meanings, exact: bool, source: Source) -> tuple[list[_Item], Integers, int]:
    """The things that are not missing, each row's index among all things, and their number."""
    split, present = meanings.split, meanings.present
    cells: list[Cell] = list(split.others)
    kinds, values, bare = meanings.kinds.tolist(), meanings.values.tolist(), meanings.bare.tolist()
    codes = split.codes
    if split.numbers is not None:
        stored = ~np.isnan(split.numbers)
        distinct, inverse = np.unique(split.numbers[stored], return_inverse=True)
        codes = np.empty(len(stored), np.intp) if codes is None else codes.astype(np.intp)
        codes[stored] = inverse + len(cells)
        cells += distinct.tolist()
        values += distinct.tolist()
        kinds += [meanings.stored_kind] * len(distinct)
    assert codes is not None

    # Among words "NA" is a label and "007" or "1.10" is spelt on purpose; among numbers, not so.
    wordy = Kind.WORD in present or Kind.LOADED in present
    has_values = any(kind >= Kind.LOGICAL for kind in present)
    missing = _MISSING | {Kind.PLACEHOLDER} if has_values and not wordy else _MISSING
    items = []
    for i, (cell, kind, value) in enumerate(zip(cells, kinds, values, strict=True)):
        if cell is None or kind in ({Kind.DECLARED_MISSING} if split.declared else missing):
            continue
        if not isinstance(cell, str):
            name = date_text(value, source.date1904) if kind == Kind.DATE else spelt(cell)
            items.append(_Item(i, None, name, value))
            continue
        name = cell if exact else spelt(cell if cell.isascii() else cell.translate(_INVISIBLE))
        if meanings.doubts or (kind == Kind.LOGICAL and wordy):
            value = math.nan
        elif not exact and not wordy:
            if kind == Kind.DATE:
                name = date_text(value, source.date1904)
            elif kind == Kind.LOGICAL and source.all_text:
                name = spelt(bool(value))
            elif bare[i] and not _IDENTIFIER.fullmatch(cell):
                name = spelt(value)
        items.append(_Item(i, cell, name, value))
    return items, codes, len(cells)


def _merge(
    mergers: dict[str, list[_Item]],
    keys: set[str],
    codes: Integers,
    places: Places,
    rules: ReadingRules,
) -> list[str]:
    """Give the items of each group its commonest name, unless letter case may be the meaning."""
    counts, notes = np.bincount(codes + 1)[1:].tolist(), []
    for key, group in mergers.items():
        names: Counter[str] = Counter()
        for item in group:
            names[item.name] += counts[item.index]
        name = max(names, key=names.__getitem__)
        in_case = len(set(map(_plain, names))) > 1
        if in_case and not rules.merge_labels and _case_may_matter(key, names, keys):
            odd = next(item for item in group if item.name != group[0].name)
            raise SheetfitError(
                f"{places.subject(int(np.argmax(codes == odd.index)))} holds {quoted(odd.name)}, "
                f"which only letter case tells from {quoted(group[0].name)}; give "
                f"{option('exact_labels')} if they are different levels, or "
                f"{option('merge_labels')} if they are one."
            )
        spellings = dict.fromkeys(item.typed or item.name for item in group)
        if len(spellings) > 1:
            notes.append(
                f"In {quoted(places.name)}, {listing(spellings)} are one level, {quoted(name)}."
            )
        for item in group:
            item.name = name
    if (rest := len(notes) - _MOST_MERGERS_NOTED) > 1:
        notes[_MOST_MERGERS_NOTED:] = [
            f"In {quoted(places.name)}, {rest} more levels have several spellings."
        ]
    return notes


def _case_may_matter(key: str, names: Counter[str], keys: set[str]) -> bool:
    if _GENOTYPE.fullmatch(key):
        return True
    if len(key) == 1:  # alleles A and a, but not one slip of the shift key, nor Y and y
        systematic = min(names.values()) >= max(2, names.total() / 5)
        return len(keys) == 1 or (systematic and keys not in _INITIALS)
    # mW and MW, or 5 mM and 5 mm: a capital after a small letter is put there on purpose.
    return any(
        re.search(r"(?<![^\W\d])[a-z][A-Z][a-z]?\b", name) for name in names
    ) and key not in ("no", "yes")


def _in_order(groups: dict[str, list[_Item]]) -> list[list[_Item]]:
    """Values first, by size; then words, by the calendar if they are all in it."""
    valued = [group for group in groups.values() if not math.isnan(group[0].value)]
    words = [key for key, group in groups.items() if math.isnan(group[0].value)]
    words.sort(key=_alphabetical)
    for number in (month_number, weekday_number):
        if all(map(number, words)):
            words.sort(key=lambda word: number(word) or 0)
    valued.sort(key=lambda group: (group[0].value, group[0].name))
    return valued + [groups[word] for word in words]


def _alphabetical(word: str) -> tuple[str, str]:
    folded = word.casefold()
    if word.isascii():
        return folded, word
    letters = unicodedata.normalize("NFD", folded)
    return "".join(each for each in letters if not unicodedata.combining(each)), word
