"""Which suspects are summaries.

Rows of one kind pool their evidence, and stand or fall together. Those that stand are taken out,
and the rest are tried again on what remains: subtotals go first, then the totals of those.
"""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

import numpy as np

from sheetfit.core.arrays import Integers
from sheetfit.core.table.totals.evidence import Claim, Column, weigh
from sheetfit.core.table.totals.suspects import Label, Suspects, adding_up, runs_beside
from sheetfit.core.table.totals.words import is_subtotal_label

_NAMELESS = math.log(30)  # the evidence in a blank where the other rows have a name
_NEAR_MISS = math.log(1000)  # rows that fall short by less are doubtful
_PEERS = 100
_TALLEST_STACK = 20
_MOST_ROUNDS = 8
# A failure may cost a pass over the table, so only so many go unbalanced by successes.
_MOST_FAILURES_IN_A_KIND, _MOST_FAILURES = 20, 200


@dataclass
class Trial:
    """Rows count from 0, with blank rows and headers left out."""

    size: int
    labels: dict[int, Label]
    breaks: list[int]  # rows that follow a blank row or a repeated header, in order
    used: list[Column]
    unused: Callable[[], Iterator[Column]]  # each is read when it is reached
    is_nameless: Callable[[int, Sequence[int]], bool]  # a row, given the others of its kind

    def __post_init__(self) -> None:
        self._labelled, self._data = sorted(self.labels), np.ones(self.size, bool)
        self._doubtful, self._failures = set[int](), 0

    @np.errstate(all="ignore")
    def run(self) -> tuple[list[int], set[int]]:
        """The summaries, and the rows that nearly passed for such."""
        for _ in range(_MOST_ROUNDS):
            self._failures = 0
            if not (sum(map(self._try, self._by_label())) or any(map(self._try, self._by_sums()))):
                break
        # A label that we cannot check, or that is out of date, is believed in a stack of others.
        for look in -1, 1:
            stack = self._stack(look)
            for row in self._labelled[::-look]:
                if row in stack or self.labels[row].statistic == "other":
                    self._data[row] &= not self._follows(row, look)
        return np.flatnonzero(~self._data).tolist(), self._doubtful

    def _odds_needed(self, suspects: Suspects) -> float:
        """The less their label and their place say, the more their arithmetic must."""
        rows, look, at_an_end = suspects
        if not (label := self.labels.get(rows[0])):
            if at_an_end:
                return 100 if self._follows(rows[0], look) else 50_000
            return 1e6 if len(rows) > 1 else 1e5 * self.size  # a lone one is picked from all
        if at_an_end:
            return 100 * label.repeats**2 if label.categorical and len(rows) == 1 else 5
        if label.statistic != "sum":  # a mean, unlike a sum, looks like any other observation
            return 1e6
        return 2 if all(map(self._is_marked, rows)) else 1000

    def _is_marked(self, row: int) -> bool:
        """No shop is called Subtotal, or is called Total and set off by blank rows."""
        at = bisect_left(self.breaks, row)
        apart = self.breaks[at : at + 2] == [row, row + 1] and 2 * len(self.breaks) < self.size
        return apart or is_subtotal_label(self.labels[row].text)

    def _follows(self, row: int, look: int) -> bool:
        """Is a row stacked on a summary?"""
        return 0 <= row + look < self.size and not self._data[row + look]

    def _by_label(self) -> Iterator[Suspects]:
        kinds: dict[object, list[int]] = defaultdict(list)
        for row in self._labelled:  # all "Subtotal", or "North Total" and its like
            label = self.labels[row]
            kinds[label.statistic, label.column, label.repeats > 1 and label.text].append(row)
        yield from (Suspects(rows, look) for rows in kinds.values() for look in (-1, 1))
        for look in -1, 1:
            stack = {row: self.labels[row].repeats for row in self._stack(look) if self._data[row]}
            yield Suspects([row for row in stack if stack[row] == 1], look, True)
            yield from (Suspects([row], look, True) for row in stack if stack[row] > 1)

    def _by_sums(self) -> Iterator[Suspects]:
        """The labelled rows that remain may be observations, or summaries whose turn is to come."""
        left = np.flatnonzero(self._data)
        for rows in (left, np.setdiff1d(left, self._labelled, True)) if self.labels else (left,):
            for found, look, at_an_end in adding_up([each.values[rows] for each in self.used]):
                yield Suspects(
                    [*set(rows[found].tolist()).difference(self.labels)], look, at_an_end
                )

    def _stack(self, look: int) -> list[int]:
        """The labelled or cleared rows at the bottom (`look` is -1) or the top, outermost first."""
        rows = range(self.size)[::look][:_TALLEST_STACK]
        return list(takewhile(lambda row: row in self.labels or not self._data[row], rows))

    def _try(self, suspects: Suspects) -> bool:
        """Take out the rows that reach the odds, together or alone. Were there any?"""
        rows = sorted(filter(self._data.item, suspects.rows), reverse=suspects.look > 0)
        if not rows or (self._failures > _MOST_FAILURES and not suspects.at_an_end):
            return False
        held, failed = self._hear(suspects := suspects._replace(rows=rows))
        self._failures += failed - len(held)
        # A pattern that repeats, such as 1, 2, 3, 1, 2, 3, is one coincidence and not many.
        weights = {self._shape(claim): weight for claim, weight in held if weight}.values()
        unlabelled = (claim.row for claim, _ in held[:3] if claim.row not in self.labels)
        nameless = sum(self.is_nameless(row, rows) for row in unlabelled)
        needed = math.log(self._odds_needed(suspects))
        short = needed - sum(weights) - nameless * _NAMELESS
        if short > 0 or len(weights) <= 2 * failed:
            if not failed and short < min(_NEAR_MISS, needed / 2):
                self._doubtful.update(claim.row for claim, _ in held)
            # The more of its kind are no summaries, the more a row has to show by itself.
            held = [each for each in held if each[1] >= needed + 2 * math.log(10 * len(rows))]
        for claim, _ in held:  # what its formula passed over is no observation either
            self._data[np.arange(claim.row, claim.span[0], suspects.look)] = False
        return bool(held)

    def _hear(self, suspects: Suspects) -> tuple[list[tuple[Claim, float]], int]:
        """The claims that hold, each with its evidence, and how many rows have none."""
        rows, look, at_an_end = suspects
        ordinary = self._data.copy()
        ordinary[[0, -1]] &= at_an_end  # where a grand total would be
        ordinary[rows] = False
        others, held, failed, top = ordinary.nonzero()[0], list[tuple[Claim, float]](), 0, None
        for row in rows:
            label, at = self.labels.get(row), others.searchsorted(row)
            peers = others[max(at - _PEERS, 0) : at + _PEERS]
            trusted = label is not None and not (at_an_end and len(rows) == 1 and label.categorical)
            spans = self._spans(row, suspects, held[-1][0].row if held else None)
            for tries, span in enumerate(spans, 1):
                claim = Claim(row, span, peers, self._statistics(label, at_an_end), trusted)
                if (weight := weigh(claim, self.used, self.unused())) is not None:
                    # With no label, a row was picked from those at which its group might end.
                    picked = 1 if label or at_an_end else len(span) + 1
                    held.append((claim, weight - math.log(tries * picked)))
                    top = row
                    break
            else:
                if not at_an_end and (row + look == top or self._follows(row, look)):
                    top = row  # a total that is stacked on subtotals has its turn later
                elif (failed := failed + 1) - len(held) > _MOST_FAILURES_IN_A_KIND:
                    break
        return held, failed

    def _statistics(self, label: Label | None, at_an_end: bool) -> tuple[str, ...]:
        if not label:
            return ("sum", "mean", "deviation") if at_an_end else ("sum",)
        if label.statistic != "sum":
            return (label.statistic,)
        double, stale = at_an_end and not self._data.all(), at_an_end and label.repeats == 1
        return ("sum", *["double sum"] * double, *["stale sum"] * stale, "mean")

    def _spans(self, row: int, suspects: Suspects, last: int | None) -> Iterator[Integers]:
        """The runs of observations that a summary here could cover, the likeliest first."""
        (rows, look, at_an_end), label = suspects, self.labels.get(row)
        near = row + look  # past the suspects that this one is stacked on
        while abs(near - row) < _TALLEST_STACK and (
            near in self.labels or (at_an_end and near in rows)
        ):
            near += look
        # A run stops short of the summary before it, or of the far end with or without its stack.
        far = (*self._stack(-look)[-1:], -1 if look < 0 else self.size)
        stops = set(far if last is None or at_an_end else [last])
        if label and not at_an_end:
            stops.update(_next(self._labelled, near, look))
            stops.update(each - (look < 0) for each in _next(self.breaks, near + (look < 0), look))
            stops.update([row - label.group_size - 1] * (label.group_size > 1))
        # Labelled rows in between may be observations, such as a shop called Max.
        for start in (row + look, near) if row + look in self.labels else (near,):
            yield from self._runs(start, sorted(stops)[::look], look)
        if not at_an_end and (not label or (len(rows) == 1 and label.statistic == "sum")):
            ends = runs_beside(row, [column.values for column in self.used])
            yield from islice(self._runs(near, ends[::look], look), _TALLEST_STACK)

    def _runs(self, start: int, stops: list[int], look: int) -> Iterator[Integers]:
        spans = (np.arange(start, stop, look) for stop in stops)
        return filter(len, (span[self._data[span]] for span in spans))

    def _shape(self, claim: Claim) -> object:
        if (label := self.labels.get(claim.row)) and label.repeats == 1:
            return claim.row
        shares = [each.values[claim.span[:_PEERS]] / each.values[claim.row] for each in self.used]
        return np.round(shares, 2).tobytes()


def _next(rows: list[int], row: int, look: int) -> list[int]:
    """The nearest of some sorted rows that lies beyond a row, if any does."""
    at = bisect_left(rows, row) - 1 if look < 0 else bisect_right(rows, row)
    return rows[at : at + 1] if at >= 0 else []
