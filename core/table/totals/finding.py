"""A table's summary rows, and notes on the rows that may be such but stay in."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

import numpy as np

from sheetfit.core.arrays import Integers, Mask
from sheetfit.core.errors import option
from sheetfit.core.table.columns import Remark
from sheetfit.core.table.meanings import Kind, Meanings, glance
from sheetfit.core.table.places import quoted
from sheetfit.core.table.source import Source
from sheetfit.core.table.split import is_blank, pick, split
from sheetfit.core.table.totals.evidence import Column
from sheetfit.core.table.totals.suspects import labelled, suspects_unlabelled
from sheetfit.core.table.totals.trial import Trial
from sheetfit.core.table.totals.words import is_grand_total, is_subtotal_label

_UNUSED = 30  # the most columns outside the model that are asked
_MOST_NOTED = 3
_NEIGHBOURS = 10


def find_totals(
    source: Source, used: dict[int, Meanings], filled: Integers, hidden: Mask | None
) -> tuple[list[Remark], list[str]]:
    """Among the rows at the positions `filled`."""
    whole = len(filled) == source.size
    rows = slice(None) if whole else filled
    numeric = [
        n for n, each in used.items() if Kind.NUMBER in each.present and not each.split.declared
    ]
    splits = {number: each.split for number, each in used.items()} if whole else {}
    labels = labelled(source.cells, splits, filled)
    if not labels and not suspects_unlabelled(
        source.cells, [used[number].row_values[rows] for number in numeric], filled
    ):
        return [], []

    @cache
    def column(number: int) -> Column:
        meanings = used.get(number) or source.interpret(source.split(number))
        # A table's total row skips the rows filtered out, and SUM skips numbers stored as text.
        counted = [] if hidden is None else [~hidden[rows]]
        if meanings.split.numbers is not None and (meanings.kinds == Kind.NUMBER).any():
            counted.append(~np.isnan(meanings.split.numbers[rows]))
        return Column(meanings.row_values[rows], counted)

    @cache
    def others() -> list[int]:
        numbers = (number for number in range(len(source.cells)) if number not in used)
        return [*islice((n for n in numbers if Kind.NUMBER in source.sample(n).present), _UNUSED)]

    def unused() -> Iterator[Column]:
        yield from map(column, others())

    def is_set_apart(row: int, alike: Sequence[int]) -> bool:
        return names_its_group(row) or blank_column(row, alike) is not None

    def names_its_group(row: int) -> bool:
        """Is it like "East Max", next to a row of East?"""
        if not (label := labels.get(row)):
            return False
        beside = [at for at in (row - 1, row + 1) if 0 <= at < len(filled) and at not in labels]
        names = split(pick(source.cells[label.column], filled[beside])).others
        return any(f" {name} " in f" {label.text} " for name in names if name != label.text)

    def blank_column(row: int, alike: Sequence[int]) -> int | None:
        """A column in which a row is blank, while the ordinary rows around it all have text."""
        around = range(max(row - _NEIGHBOURS, 0), min(row + _NEIGHBOURS, len(filled)))
        at = filled[[row, *(each for each in around if each not in alike)]]
        for number, cells in enumerate(source.cells):
            own, *theirs = glance(pick(cells, at)).row_kinds.tolist()
            if own == Kind.BLANK and set(theirs) <= {Kind.WORD, Kind.LOADED}:
                return number
        return None

    def nameless_like(alike: Sequence[int]) -> list[int]:
        """All the rows that lack a name, if one of the first or last of these does."""
        for row in (*alike[:2], *alike[-2:]):
            if (number := blank_column(row, alike)) is not None:
                names = split(pick(source.cells[number], filled))
                return [*np.flatnonzero(names.where(is_blank)).tolist()]
        return []

    def remark(row: int) -> Remark:
        label = labels.get(row)
        places = source.places(label.column if label else next(iter(used)), filled)
        reason = f" {quoted(label.text.strip())}" if label else ", by its arithmetic"
        return Remark(places.row(row), places.cell(row), f"summary row{reason}")

    breaks = (np.flatnonzero(np.diff(filled) > 1) + 1).tolist()
    trial = Trial(
        len(filled), labels, breaks, [*map(column, numeric)], unused, is_set_apart, nameless_like
    )
    (found, doubtful), notes = trial.run(), []
    if not all(row in labels for row in found):
        notes.append(
            f"If a row that adds up others is an observation, give {option('keep_totals')}."
        )
    # These promise a summary, whatever their numbers say.
    doubtful.update(row for row, label in labels.items() if is_subtotal_label(label.text))
    last = labels.get(len(filled) - 1)
    if last and last.repeats == 1 and is_grand_total(last.text) and len(filled) - 1 not in found:
        found = [*found, len(filled) - 1]
    elif last and last.statistic in ("sum", "mean"):
        block = filled[-last.repeats :]  # one row, or such as a total for each month
        alike = len(split(pick(source.cells[last.column], block)).others) == 1
        if alike and len(block) <= max(len(filled) // 2, 1):
            doubtful.add(len(filled) - 1)
    for row in sorted(doubtful.difference(found))[:_MOST_NOTED]:
        notes.append(
            f"The row labelled {quoted(labels[row].text)} ({remark(row).cell}) does not clearly "
            "sum up other rows, so it counts as an observation; if it is none, delete it."
            if row in labels
            else f"The row of {remark(row).cell} may sum up the rows next to it. Chance could "
            'explain that, so it counts as an observation; if it is none, label it "Total" or '
            '"Subtotal", or delete it.'
        )
    return list(map(remark, found)), notes
