"""The search one node at a time, for columns that are redundant, very collinear or very many.

One QR of a node's free terms, most important first, gives the fit of each leading run of them.
Child j fixes the first j and drops the next, so no model below it fits better than the node does
without that term; if that is too poor, it is never visited.
"""

from collections.abc import Iterator
from functools import partial
from itertools import accumulate

import numpy as np
import scipy

from sheetfit.core.arrays import Floats, Mask
from sheetfit.core.selection.bounding import Node, Search
from sheetfit.core.selection.space import echelon

_WORK_OF_NODE = 8_000


def walk(search: Search, root: Node) -> None:
    search.explore(root, partial(_children, search, frozenset().union(*search.needs)))


def _children(search: Search, needed: frozenset[int], node: Node) -> Iterator[Node]:
    if not (len(node.block) and _may_win(search, node.bound, node.size, node.block.shape[1] - 1)):
        return
    search.spend(_WORK_OF_NODE)
    importance, certain = _costs(*echelon(node.block, search.floor), search.floor)
    costs = search.worth(node.free, certain)
    free, columns = search.ranked(
        costs if importance is certain else search.worth(node.free, importance)
    )
    r, kept = echelon(node.block.take(columns, axis=1), search.floor)
    left = [*accumulate((r[::-1, -1] ** 2).tolist(), initial=0.0)][::-1]
    ranks = [0, *accumulate(kept.tolist())]
    least, start, to_beat = left[ranks[-1]], 0, search.to_beat
    for place, term in enumerate(free):
        stop = start + search.widths[term]
        before, after = ranks[start], ranks[stop]
        bound, size = least + costs[term], node.size + before
        if _may_win(search, bound, size, len(kept) - stop):
            rest, block = free[place + 1 :], r[before:, stop:]
            if term in needed:
                rest, block = _without_dependants(search, term, rest, block)
            if rest:
                yield Node((*node.fixed, *free[:place]), size, rest, block, bound)
        size = node.size + after
        if size >= len(to_beat) or (after == before and term not in needed):
            return
        if after > before and left[after] < to_beat[size]:
            search.enter(size, left[after], (*node.fixed, *free[: place + 1]))
        start = stop


def _may_win(search: Search, bound: float, size: int, width: int) -> bool:
    return bound < max(search.to_beat[size + 1 : size + width + 1], default=0.0)


def _without_dependants(
    search: Search, term: int, free: list[int], block: Floats
) -> tuple[list[int], Floats]:
    stays = {each: term not in search.needs[each] for each in free}
    columns = [stay for each, stay in stays.items() for _ in range(search.widths[each])]
    return [each for each in free if stays[each]], block[:, [*columns, True]]


def _costs(r: Floats, kept: Mask, floor: float) -> tuple[Floats, Floats]:
    """What dropping each column adds to the residual: among the kept ones, and for certain."""
    x, costs = r[: np.count_nonzero(kept), :-1], np.zeros(len(kept))
    if not len(x):
        return costs, costs
    inverse = scipy.linalg.lapack.dtrtri(x.compress(kept, axis=1))[0]
    squares = np.vecdot(inverse, inverse)
    costs[kept] = inverse.dot(r[: len(x), -1]) ** 2 / squares
    if len(x) == len(kept):
        return costs, costs
    certain = costs.copy()
    certain[kept] *= np.abs(inverse @ x[:, ~kept]).max(axis=1) <= floor * np.sqrt(squares)
    return costs, certain
