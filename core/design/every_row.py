"""Reading rows to predict: each is an observation, and an odd cell spoils only its own."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np

from sheetfit.core.table import Labels, Numbers, ReadingRules, Records, Table, read_number
from sheetfit.core.table.as_labels import label_key
from sheetfit.core.table.columns import Reading
from sheetfit.core.table.dates import are_no_dates
from sheetfit.core.table.places import quoted, spelt

ISO_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?: (\d\d):(\d\d):(\d\d))?", re.ASCII)


def read_every_row(
    table: Table,
    rules: ReadingRules,
    numeric: Mapping[str, int | None],
    labelled: Mapping[str, Collection[str]],
) -> Records:
    """Columns under their fitted headers, with the fitted date system and spellings."""
    loose, exact = table.under(rules), table.under(replace(rules, exact_labels=True))
    read = {name: _numbers(loose, name, day_zero) for name, day_zero in numeric.items()}
    for name, levels in labelled.items():
        # The fitted levels, not the few new cells, tell whether "1.10" is a number or a label.
        values = not rules.exact_labels and all(map(_is_value, levels))
        spellings = {} if rules.exact_labels else _spellings(levels)
        read[name] = _labels(loose if values else exact, name, spellings, words=not values)
    columns = {name: each.column for name, each in read.items()}
    converted = sorted(remark for each in read.values() for remark in each.converted)
    return Records(columns, np.arange(len(table)), table.rows, (), tuple(converted), ())


def is_plain_number(level: str) -> bool:
    """Is a level spelt as a number would be, unlike 007 or 1.10?"""
    return (number := read_number(level)) is not None and spelt(number) == level


def case_matters(levels: Collection[str]) -> bool:
    return not _spellings(levels)


def _is_value(level: str) -> bool:
    return level in ("TRUE", "FALSE") or is_plain_number(level) or bool(ISO_DATE.fullmatch(level))


@lru_cache(maxsize=4096)
def _key(label: str) -> str:
    if not label.isprintable():
        label = "".join(each for each in label if each.isprintable() or each.isspace())
    return label_key(label)


def _spellings(levels: Collection[str]) -> dict[str, str]:
    """The levels by what is left of them without case and spaces, unless that is their meaning."""
    spellings = {_key(level): level for level in levels}
    return spellings if len(spellings) == len(levels) else {}


def _numbers(table: Table, name: str, day_zero: int | None) -> Reading:
    column, remarks, _ = table.read_every_row(name, Numbers, words=False)
    assert isinstance(column, Numbers)
    if day_zero is None:
        return Reading(column, remarks)
    if column.day_zero is not None:
        shifted = column.values + (day_zero - column.day_zero)
        return Reading(replace(column, values=shifted, day_zero=day_zero), remarks)
    odd = are_no_dates(column.values)

    def why_missing(row: int) -> str:
        number = spelt(column.values.item(row))
        return f"{number} is not a date" if odd[row] else column.why_missing(row)

    dates = np.where(odd, np.nan, column.values)
    return Reading(Numbers(column.name, dates, column.cell, why_missing, day_zero), remarks)


def _labels(table: Table, name: str, spellings: Mapping[str, str], words: bool) -> Reading:
    column, remarks, _ = table.read_every_row(name, Labels, words=words)
    assert isinstance(column, Labels)
    typed, codes = column.levels, column.codes
    levels = tuple(spellings.get(_key(each), each) for each in typed)
    if levels != typed:
        changed = np.array([*map(str.__ne__, typed, levels), False])[codes]
        respelt = table.places(name).remarks(
            changed,
            "label respelt",
            lambda row: f"{quoted(typed[codes[row]])} as {quoted(levels[codes[row]])}",
        )
        remarks = [*remarks, *respelt]
    return Reading(replace(column, levels=levels), remarks)
