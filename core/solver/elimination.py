"""Gram-Schmidt carried out on a Gram matrix, in doubles or in Decimals."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from decimal import Context, Decimal, localcontext
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from sheetfit.core.arrays import Floats, Integers, Mask

Matrix = NDArray[Any]

_BAND = 24  # columns that are handled together

# Unlike Decimal(), this is allowed in any context that the caller may have set.
to_decimals: Callable[[Floats], Any] = np.frompyfunc(Decimal.from_float, 1, 1)


def many_digits(digits: int = 100) -> AbstractContextManager[Context]:
    """Enough for a Gram matrix of double-double columns, whatever context the caller has set."""
    return localcontext(Context(prec=digits, Emin=-999_999, Emax=999_999, traps=[]))


class Elimination(NamedTuple):
    """Each column less its regression on the kept columns before it.

    The triangles of an exact one give Decimals when indexed, but need not be arrays themselves.
    """

    weights: Any  # unit upper triangle: data @ weights[:, j] is what is left of column j
    loadings: Any  # its inverse: what is left of all columns @ loadings gives the data back
    pivots: Matrix  # the sum of squares of what is left
    kept: Mask
    rank: int

    @property
    def exact(self) -> bool:
        return bool(self.pivots.dtype.hasobject)


def cholesky(gram: Floats, floors: Floats, most: int) -> Elimination:
    """In doubles. A column is kept if its pivot is above its floor, up to `most` of them."""
    root, failed = scipy.linalg.lapack.dpotrf(gram)
    diagonal = root.diagonal()
    pivots = diagonal * diagonal
    kept, rank = pivots > floors, len(gram)
    if failed or rank > most or not all(kept.tolist()):
        root, pivots, kept = _with_gaps(gram, floors, most)
        diagonal, rank = root.diagonal(), int(kept.sum())
    loadings = root / diagonal[:, None]
    return Elimination(scipy.linalg.lapack.dtrtri(loadings, 0, 1)[0], loadings, pivots, kept, rank)


def _with_gaps(gram: Floats, floors: Floats, most: int) -> tuple[Floats, Floats, Mask]:
    """Cholesky's factor, with the identity's row for each column that is passed over."""
    size, start = len(gram), 0
    root, pivots, kept = np.identity(size), gram.diagonal().copy(), np.zeros(size, bool)
    while len(band := start + np.flatnonzero((pivots > floors)[start:])[: min(_BAND, most)]):
        start = band[0]
        rows = gram[band, start:] - (root[:start, band].T * kept[:start]) @ root[:start, start:]
        corner, failed = scipy.linalg.lapack.dpotrf(rows[:, band - start])
        good = corner.diagonal() ** 2 > floors[band]
        good[failed - 1] &= not failed
        if count := int(np.logical_and.accumulate(good).sum()):
            band = band[:count]
            rows = scipy.linalg.lapack.dtrtrs(corner[:count, :count], rows[:count], trans=1)[0]
            rows *= np.arange(start, size) >= band[:, None]
            root[band, start:], kept[band], most = rows, True, most - count
            pivots[start:] -= np.vecdot(rows.T, rows.T)
            pivots[band] = root[band, band] ** 2
            start = band[-1]
        start += 1
    return root, pivots, kept


def eliminate(gram: Any, is_redundant: Callable[[Integers, Matrix, Any], bool]) -> Elimination:
    """In Decimals. `is_redundant` gets the kept columns and the next, their weights, its pivot.

    Of `gram`, only its length and `gram[row, columns]` are used.
    """
    size, zero = len(gram), Decimal(0)
    weights, loadings = np.full((2, size, size), zero)
    pivots = np.full(size, zero)
    packed = weights.copy()  # the weights among the kept columns, with no gaps
    used: list[int] = []
    for j in range(size):
        rank, columns = len(used), np.array([*used, j])
        row, earlier = gram[j, columns], pivots[columns[:-1]]
        overlaps = earlier.copy()
        # In bands, to spare most of the products with the zeros under the diagonal.
        bands = [slice(start, min(start + _BAND, rank)) for start in range(0, rank, _BAND)]
        for band in bands:
            overlaps[band] = row[: band.stop] @ packed[: band.stop, band]
        slopes = overlaps / earlier
        for band in bands:
            packed[band, rank] = -(packed[band, band.start : rank] @ slopes[band.start :])
        packed[rank, rank] = loadings[j, j] = zero + 1
        own = packed[: rank + 1, rank]
        weights[columns, j], loadings[columns[:-1], j] = own, slopes
        pivots[j] = row[-1] - overlaps @ slopes
        if not is_redundant(columns, own, pivots[j]):
            used.append(j)
    kept = np.zeros(size, bool)
    kept[used] = True
    return Elimination(weights, loadings, pivots, kept, len(used))
