"""The search on thousands of models at once, for columns that are not too collinear.

The terms are kept or dropped in one order, by updates of the inverse Gram matrix. That squares the
condition number, so this only sifts: it rules out what clearly cannot win, and fits the rest.
"""

import numpy as np

from sheetfit.core.arrays import Floats
from sheetfit.core.selection.batches import Batch
from sheetfit.core.selection.bounding import Node, Search
from sheetfit.core.selection.space import echelon

_MARGIN = 1 - 1e-6
_MOST_ROUNDING = 1e-7
_MOST_COLUMNS = 62  # the bits of an integer
_BATCH = 300_000  # of work
_LITTLE_WORK = 15_000  # so few models are quicker to branch than to bound
_WORK_OF_FIT = 3_000
_SCOUTS = 6  # of each size


def can_sift(r: Floats) -> bool:
    """`r` is the triangle of the free columns and y."""
    if not r.shape[1] == len(r) <= _MOST_COLUMNS:
        return False
    rounding = np.finfo(float).eps * np.linalg.cond(r[:-1, :-1]) ** 2
    return bool(rounding < _MOST_ROUNDING * abs(r[-1, -1]))


class Sieve:
    def __init__(self, search: Search, root: Node) -> None:
        half = np.linalg.inv(root.block[:-1, :-1])
        slopes, inverse = half @ root.block[:-1, -1], half @ half.T
        # Wide terms go first, as the bounds suppose that any free column could leave by itself.
        widths = [search.widths[term] for term in root.free]
        worth = np.repeat(widths, widths) * len(slopes) + _staying_power(slopes, inverse)
        terms, columns = search.ranked(search.worth(root.free, worth))
        self._search, self._fixed, self._block = search, root.fixed, root.block[:, columns]
        self._terms = [term for term in terms for _ in range(search.widths[term])]  # by column
        self._bits = {term: 1 << place for place, term in enumerate(terms)}
        self._fitted, order = set[int](), columns[:-1]
        whole = 0, root.size, root.block[-1, -1] ** 2, slopes[order], inverse[order][:, order]
        self._root = Batch._make(np.array([each]) for each in whole)

    def sift(self) -> None:
        """First a few scouts find good models of all sizes to beat."""
        if len(self._bits) > _SCOUTS:
            scouts = self._root
            while scouts.slopes.size:
                scouts = self._branches(scouts)
                scouts = scouts.only((scouts.places() < _SCOUTS).nonzero()[0])
            self._fit(scouts)
        self._search.explore(self._root, self._visit)

    def _visit(self, batch: Batch) -> list[Batch]:
        (count, width), work = batch.slopes.shape, _work(batch)
        self._search.spend(work)
        if not (count and width):
            self._fit(batch)
            return []
        if work > _LITTLE_WORK and width > 2:
            to_beat = np.array(self._search.to_beat + [0.0] * width) / _MARGIN
            hopes = batch.least_shares() < to_beat[batch.sizes[:, None] + np.arange(width, -1, -1)]
            batch = batch.only(hopes.any(axis=1).nonzero()[0])
        batch = self._branches(batch)
        if _work(batch) <= _BATCH:
            return [batch]
        parts = np.array_split(np.argsort(-batch.places()), _work(batch) // _BATCH + 1)
        return [batch.only(part) for part in parts]

    def _branches(self, batch: Batch) -> Batch:
        """On the next term; without the models that are too large or lack its main effects."""
        search, term = self._search, self._terms[-batch.slopes.shape[1]]
        bit, needs = self._bits[term], sum(self._bits.get(each, 0) for each in search.needs[term])
        batch = batch.branches(search.widths[term], bit)
        allowed = batch.sizes < len(search.best)
        if needs:
            allowed &= (batch.members < bit) | (batch.members & needs == needs)
        return batch if allowed.all() else batch.only(allowed.nonzero()[0])

    def _fit(self, batch: Batch) -> None:
        """Enter those of these whole models that may win, the best first."""
        search, bits = self._search, self._bits
        hopeful = batch.shares * _MARGIN < np.take(search.to_beat, batch.sizes)
        models = (each[hopeful].tolist() for each in (batch.shares, batch.sizes, batch.members))
        for share, size, members in sorted(zip(*models, strict=True)):
            if share * _MARGIN < search.to_beat[size] and members not in self._fitted:
                self._fitted.add(members)
                search.spend(_WORK_OF_FIT)
                columns = [at for at, term in enumerate(self._terms) if members & bits[term]]
                share = echelon(self._block.take([*columns, -1], axis=1), 0)[0].item(-1) ** 2
                search.enter(size, share, {*self._fixed, *(self._terms[at] for at in columns)})


def _work(batch: Batch) -> int:
    """The entries of its matrices; all else takes as long as 100 more for each model."""
    return batch.inverse.size + 100 * len(batch.sizes)


def _staying_power(slopes: Floats, inverse: Floats) -> Floats:
    """The step at which each column would leave, if the least useful one left each time."""
    steps = np.full(len(slopes), np.inf)
    for step in range(len(steps)):
        left = np.isinf(steps).nonzero()[0]
        at = left[(slopes[left] ** 2 / inverse.diagonal()[left]).argmin()]
        moves, steps[at] = inverse[at] / inverse[at, at], step
        slopes, inverse = slopes - moves * slopes[at], inverse - moves[:, None] * inverse[at]
    return steps
