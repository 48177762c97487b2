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
from sheetfit.core.table.totals.evidence import Claim, Column, holds, proves_its_span, weigh
from sheetfit.core.table.totals.suspects import Label, Suspects, adding_up, runs_beside
from sheetfit.core.table.totals.verdict import Verdict
from sheetfit.core.table.totals.words import is_likelier_a_name, is_subtotal_label, word_in

_SET_APART = math.log(30)  # the evidence in a blank for a name, or in the group's name in a label
_NEAR_MISS = math.log(1000)  # rows that fall short by less are doubtful
_PEERS = 100
_TALLEST_STACK = 20
_MOST_ROUNDS = 8
_MOST_FAILURES = 200  # in a round, beyond the successes: each may cost a pass over the table


@dataclass
class Trial:
    """Rows count from 0, with blank rows and headers left out."""

    size: int
    labels: dict[int, Label]
    breaks: list[int]  # rows that follow a blank row or a repeated header, in order
    used: list[Column]
    unused: Callable[[], Iterator[Column]]  # each is read when it is reached
    is_set_apart: Callable[[int, Sequence[int]], bool]  # a row, given the others of its kind
    nameless_like: Callable[[Sequence[int]], list[int]]

    def __post_init__(self) -> None:
        self._labelled, self._data = sorted(self.labels), np.ones(self.size, bool)
        self._summed = np.zeros(self.size, bool)  # a total takes them in, like a Range Rover
        self._doubtful, self._failures = set[int](), 0

    @np.errstate(all="ignore")
    def run(self) -> tuple[list[int], set[int]]:
        """The summaries, and the rows that nearly passed for such."""
        for _ in range(_MOST_ROUNDS):
            self._failures = 0
            found = [self._try(suspects) for suspects in self._by_label()]
            if not (any(found) or any(map(self._try, self._by_sums()))):
                break
        for look in -1, 1:
            self._believe_stacked(look)
        return np.flatnonzero(~self._data).tolist(), self._doubtful

    def _believe_stacked(self, look: int) -> None:
        """A label that we cannot check, or that is out of date, is believed next to a summary."""
        stack = self._stack(look)
        for row in self._labelled[::-look]:
            if row in stack or self.labels[row].statistic == "other":
                self._data[row] &= self._summed[row] or not self._follows(row, look)

    def _odds_needed(self, suspects: Suspects) -> float:
        """The less their label and their place say, the more their arithmetic must."""
        rows, look, at_an_end, _ = suspects
        if not (label := self._label(rows[0], suspects)):
            if at_an_end:
                return 100 if self._follows(rows[0], look) else 50_000
            return 1e6 if len(rows) > 1 else 1e5 * self.size  # a lone one is picked from all
        if at_an_end:
            return 100 * label.repeats**2 if label.categorical and len(rows) == 1 else 5
        if label.statistic != "sum":  # a mean, unlike a sum, looks like any other observation
            return 1e6
        return 2 if all(map(self._is_marked, rows)) else 1000

    def _label(self, row: int, suspects: Suspects) -> Label | None:
        """A category says nothing, so at an end its row is judged as if it had no label."""
        label = self.labels.get(row)
        alone = label and suspects.at_an_end and len(suspects.rows) == 1
        return None if alone and self._is_a_category(row, suspects.look) else label

    def _is_a_category(self, row: int, look: int) -> bool:
        """Does its word label two more rows that stay in, like the rating Average or an Ave?"""
        own = self.labels[row]
        cleared = (self.labels.get(each) for each in np.flatnonzero(~self._data).tolist())
        if own.repeats > 2 + sum(each.text == own.text for each in cleared if each):
            return True
        if own.statistic == "sum":  # "Colgate Total" casts no doubt on a row that adds up
            return False
        stack, word = self._stack(look), word_in(own.text)
        others = (self.labels[r] for r in self._labelled if self._data[r] and r not in stack)
        sharing = (each for each in others if word_in(each.text) == word)
        return is_likelier_a_name(own.text) or len([*islice(sharing, 2)]) == 2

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
            stack = [row for row in self._stack(look) if self._data[row]]
            alone = [r for r in stack if self.labels[r].repeats > 1 or self._is_a_category(r, look)]
            yield Suspects([row for row in stack if row not in alone], look, True)
            yield from (Suspects([row], look, True) for row in alone)

    def _by_sums(self) -> Iterator[Suspects]:
        """The labelled rows that remain may be observations, or summaries whose turn is to come."""
        left = np.flatnonzero(self._data)
        for rows in (left, np.setdiff1d(left, self._labelled, True)) if self.labels else (left,):
            for each in adding_up([column.values[rows] for column in self.used]):
                found = rows[each.rows].tolist()
                # Blank names place the subtotals better than sums do, as a 0 adds up anywhere.
                found = (not each.at_an_end and self.nameless_like(found)) or found
                yield each._replace(rows=[*set(found).difference(self.labels)])
        if (last := self.size - 1) not in self.labels and self.is_set_apart(last, [last]):
            yield Suspects([last], -1, at_an_end=True, nameless=True)

    def _stack(self, look: int) -> list[int]:
        """The labelled or cleared rows at the bottom (`look` is -1) or the top, outermost first."""
        rows = range(self.size)[::look][:_TALLEST_STACK]
        return list(takewhile(lambda row: row in self.labels or not self._data[row], rows))

    def _try(self, suspects: Suspects) -> bool:
        """Take out the rows that reach the odds, together or alone. Were there any?"""
        rows = sorted(filter(self._data.item, suspects.rows), reverse=suspects.look > 0)
        if not rows or (self._failures > _MOST_FAILURES and not suspects.at_an_end):
            return False
        suspects = suspects._replace(rows=rows)
        needed = math.log(self._odds_needed(suspects))
        held = (verdict := self._hear(suspects, needed)).held
        self._failures += verdict.failed - len(held)
        if not verdict.stands:
            apart = sum(self.is_set_apart(claim.row, rows) for claim, _ in held[:3])
            verdict.lacking -= apart * _SET_APART
        if not verdict.stands:
            if not verdict.failed and verdict.lacking < min(_NEAR_MISS, needed / 2):
                self._doubtful.update(claim.row for claim, _ in held)
            # The more of its kind are no summaries, the more a row has to show by itself.
            needed += 2 * math.log(10 * len(rows))
            held = [each for each in held if each[1] >= needed]
        for claim, _ in held:  # what its formula passed over is no observation either
            self._data[claim.row : claim.span[0] : suspects.look] = False
            self._summed[claim.span] |= proves_its_span(claim, self.used)
        return bool(held)

    def _hear(self, suspects: Suspects, needed: float) -> Verdict:
        """Go through the rows in the order that their groups follow each other."""
        rows, look, at_an_end, _ = suspects
        ordinary = self._data.copy()
        ordinary[[0, -1]] &= at_an_end  # where a grand total would be
        ordinary[rows] = False
        others, verdict, latest = ordinary.nonzero()[0], Verdict(needed), None
        for row, at in zip(rows, others.searchsorted(rows).tolist(), strict=True):
            peers = others[max(at - _PEERS, 0) : at + _PEERS]
            # A total that is stacked on subtotals has not failed: its turn comes later.
            if self._plead(row, peers, suspects, verdict) or (
                not at_an_end and (row + look == latest or self._follows(row, look))
            ):
                latest = row
            else:
                verdict.failed += 1
            if verdict.is_hopeless:
                break
        return verdict

    def _plead(self, row: int, peers: Integers, suspects: Suspects, verdict: Verdict) -> bool:
        """Add to the verdict the first claim that holds for a row. Was there one?"""
        (rows, _, at_an_end, nameless), label = suspects, self._label(row, suspects)
        trusted = label is not None and not (at_an_end and len(rows) == 1 and label.categorical)
        last = verdict.held[-1][0].row if verdict.held else None
        statistics, strict = self._statistics(label, at_an_end), not (trusted or nameless)
        for tries, span in enumerate(self._spans(row, suspects, last), 1):
            claim = Claim(row, span, peers, statistics, trusted, strict)
            if verdict.proven and holds(claim, self.used):
                verdict.held.append((claim, 0))
                return True
            if (weight := weigh(claim, self.used, self.unused())) is not None:
                # With no label, a row was picked from those at which its group might end.
                picked = 1 if label or at_an_end else len(span) + 1
                verdict.add(claim, weight - math.log(tries * picked), self._pattern(claim))
                return True
        return False

    def _statistics(self, label: Label | None, at_an_end: bool) -> tuple[str, ...]:
        """What a row may hold, the likeliest first."""
        if not label:
            return ("sum", "mean", "deviation") if at_an_end else ("sum",)
        if label.statistic != "sum":
            return (label.statistic,)
        statistics = ["sum"]
        if at_an_end and not self._data.all():
            statistics.append("double sum")
        if at_an_end and label.repeats == 1:
            statistics.append("stale sum")
        return (*statistics, "mean")

    def _spans(self, row: int, suspects: Suspects, last: int | None) -> Iterator[Integers]:
        """The runs of observations that a summary here could cover, the likeliest first."""
        (rows, look, at_an_end, _), label = suspects, self.labels.get(row)

        def is_stacked(other: int) -> bool:
            if theirs := self.labels.get(other):  # with the same label, it has to pass first
                return not (label and label.text == theirs.text and self._data[other])
            return at_an_end and other in rows

        near = row + look  # past the suspects that this one is stacked on
        while abs(near - row) < _TALLEST_STACK and is_stacked(near):
            near += look
        # A run stops short of the summary before it, or of the far end with or without its stack.
        if last is None or at_an_end:
            stops = {*self._stack(-look)[-1:], -1 if look < 0 else self.size}
        else:
            stops = {last}
        if not at_an_end and self._follows(row, look):  # a total of subtotals, like the one before
            ahead = self._data[row + look : last : look]
            height = int(ahead.argmax() if len(ahead) else 0)
            if (at := ahead.tobytes().find(bytes(height + 1), height)) > 0:
                stops.add(row + look * (at + 1))
        if label and not at_an_end:
            stops.update(_next(self._labelled, near, look))
            stops.update(each - (look < 0) for each in _next(self.breaks, near + (look < 0), look))
            stops.update([row - label.group_size - 1] * (label.group_size > 1))
        # Labelled rows in between may be observations, such as a shop called Max.
        for start in dict.fromkeys((row + look if row + look in self.labels else near, near)):
            yield from self._runs(start, sorted(stops)[::look], look)
        if not at_an_end and (not label or (len(rows) == 1 and label.statistic == "sum")):
            ends = runs_beside(row, [column.values for column in self.used])
            yield from islice(self._runs(near, ends[::look], look), _TALLEST_STACK)

    def _runs(self, start: int, stops: list[int], look: int) -> Iterator[Integers]:
        spans = (np.arange(start, stop, look) for stop in stops)
        return filter(len, (span[self._data[span]] for span in spans))

    def _pattern(self, claim: Claim) -> object:
        """Alike for groups that are multiples of each other, unless each has its own label."""
        if (label := self.labels.get(claim.row)) and label.repeats == 1:
            return claim.row
        shares = [each.values[claim.span[:_PEERS]] / each.values[claim.row] for each in self.used]
        return np.round(shares, 2).tobytes()


def _next(rows: list[int], row: int, look: int) -> list[int]:
    """The nearest of some sorted rows that lies beyond a row, if any does."""
    at = bisect_left(rows, row) - 1 if look < 0 else bisect_right(rows, row)
    return rows[at : at + 1] if at >= 0 else []
