"""Branch and bound over subsets of terms: the models to beat, and the limits on a search."""

import math
from bisect import insort
from collections.abc import Callable, Iterable
from itertools import accumulate
from random import Random
from typing import Any, NamedTuple

import numpy as np

from sheetfit.core.arrays import Floats
from sheetfit.core.errors import SheetfitError, option
from sheetfit.core.selection.candidates import Candidates
from sheetfit.core.selection.space import PERFECT

MOST_TERMS = 40
_MOST_UNBOUNDED = 2e8  # subsets times columns squared, where none may be ruled out
_MOST_WORK = 4e9  # in entries of matrices sifted; under a minute
_FIRST_LOOK = 7e7
_SAMPLE = 1e6  # the work of a look ahead, at each depth


class Subset(NamedTuple):
    share: float
    terms: tuple[int, ...]
    size: int


class Node(NamedTuple):
    """The models that have the fixed terms and any of the free ones."""

    fixed: tuple[int, ...]
    size: int  # of the fixed terms
    free: list[int]
    block: Floats  # what the fixed terms leave of the free ones and y
    bound: float  # no model leaves a smaller share


def check_size(candidates: Candidates) -> None:
    free, width = len(candidates.labels) - len(candidates.forced), candidates.space.rows.shape[1]
    if free <= MOST_TERMS and not candidates.saturated:
        return
    sizes = range(min(candidates.max_size, free) + 1)
    for size, subsets in enumerate(accumulate(math.comb(free, each) for each in sizes)):
        if subsets * width**2 > _MOST_UNBOUNDED:
            why = "with too few rows" if candidates.saturated else f"(the most is {MOST_TERMS})"
            smaller = f", or {option('max_size', size - 1)}" if size > 1 else ""
            raise SheetfitError(
                f"An exact search of {free:,} terms {why} would not finish; "
                f"use stepwise or lasso{smaller}."
            )


class Search:
    """`best[size]` holds the `wanted` subsets with the least residual, in order."""

    def __init__(self, candidates: Candidates, root: Node, floor: float, wanted: int) -> None:
        self.needs, self.floor, self.wanted, self._work = candidates.needs, floor, wanted, 0
        self.widths = [len(each) for each in candidates.spans]
        sizes, sums = range(candidates.max_size + 1), 1 << root.size
        for term in root.free:
            sums |= sums << self.widths[term]
        self.best: list[list[Subset]] = [[] for _ in sizes]
        # No search waits for a size that no terms add up to.
        self.to_beat = [math.inf if floor or sums >> size & 1 else 0.0 for size in sizes]
        self.enter(root.size, float(root.block[:, -1] @ root.block[:, -1]), root.fixed)

    def enter(self, size: int, share: float, terms: Iterable[int]) -> None:
        best, terms = self.best[size], tuple(sorted(terms))
        if all(terms != each.terms for each in best):
            insort(best, Subset(share if share > PERFECT else 0.0, terms, size))
        del best[self.wanted :]
        if len(best) == self.wanted:
            self.to_beat[size] = best[-1].share

    def spend(self, work: int) -> None:
        self._work += work
        if self._work > _MOST_WORK:
            raise _hopeless()

    def explore(self, root: Any, visit: Callable[[Any], Iterable[Any]]) -> None:
        """Depth first. Now and then it looks ahead: twice, as looking finds better models.

        A visit enters a node's own models, and gives its children with the most promising last.
        """
        stack, next_look = [root], _FIRST_LOOK
        while stack:
            stack += visit(stack.pop())
            if self._work > next_look:
                if all(self._likely_work(root, visit) > 2 * _MOST_WORK for _ in range(2)):
                    raise _hopeless()
                next_look = 4 * self._work

    def _likely_work(self, root: Any, visit: Callable[[Any], Iterable[Any]]) -> float:
        """Of the whole search, from a random sample at each depth (Knuth's estimate)."""
        nodes, random, work, weight = [root], Random(self._work), 0.0, 1.0
        while nodes:
            waiting, before, children = random.sample(nodes, len(nodes)), self._work, list[Any]()
            while waiting and self._work < before + _SAMPLE:
                children += visit(waiting.pop())
            weight *= len(nodes) / (len(nodes) - len(waiting))
            work, nodes = work + weight * (self._work - before), children
        return work

    def worth(self, terms: list[int], of_columns: Floats) -> dict[int, float]:
        """Of each term: that of its best column, or of an interaction that would leave with it."""
        starts = [0, *accumulate(map(self.widths.__getitem__, terms[:-1]))]
        worth = dict(zip(terms, np.maximum.reduceat(of_columns, starts).tolist(), strict=True))
        for term in filter(self.needs.__getitem__, terms):
            for needed in self.needs[term].intersection(terms):
                worth[needed] = max(worth[needed], worth[term])
        return worth

    def ranked(self, worth: dict[int, float]) -> tuple[list[int], list[int]]:
        """The terms, the worthiest first and main effects before their interactions.

        Also the new order of their columns, with y's last.
        """
        stops = dict(zip(worth, accumulate(map(self.widths.__getitem__, worth)), strict=True))
        terms = sorted(sorted(worth), key=worth.__getitem__, reverse=True)
        columns = [at for t in terms for at in range(stops[t] - self.widths[t], stops[t])]
        return terms, [*columns, -1]


def _hopeless() -> SheetfitError:
    return SheetfitError(
        "Too many subsets fit about equally well for an exact search to finish; "
        f"use stepwise or lasso, or {option('max_size', 3)}."
    )
