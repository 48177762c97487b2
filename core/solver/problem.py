"""What the solver is given. Its columns are always the constant (if any), then x, then y."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from sheetfit.core.arrays import Floats, Integers, Mask
from sheetfit.core.errors import SheetfitError
from sheetfit.core.solver.whitening import Scaling, Whitening

# Excel shows and exports 15 digits, so a value may be this far, relatively, from what it stands
# for. A column that others match as closely as that is redundant; for y, the fit is perfect.
BLUR = 5e-15
_BLOCK_CELLS = 32_000
_SHORT = 512  # rows


def cached_rows(width: int) -> int:
    """So many that a block, and what is made of it, stay in the processor's cache."""
    return max(_BLOCK_CELLS // 2 // width, _SHORT)


class NotFiniteError(SheetfitError):
    def __init__(self) -> None:
        super().__init__("The data hold a value that is missing or infinite.")


class Products(NamedTuple):
    """What lets powers and interactions keep their digits without being centred."""

    powers: Integers  # variables × columns: the exponent of each variable in each column of x
    remainders: Callable[[], Floats]  # n × k: what rounding took from each entry of x

    @property
    def rounded(self) -> Mask:
        """The columns of x that are products of two or more numbers."""
        return np.asarray(self.powers.sum(axis=0) > 1)


class Rounding(NamedTuple):
    """How rounding the variables moves the columns. It leaves the constant and indicators alone."""

    alone: Mask  # the columns that move by themselves
    families: Integers  # for each variable that moves several, or a power: its exponent in each

    @classmethod
    def of(cls, products: Products | None, constant: bool, width: int) -> "Rounding":
        if not products:
            return cls(np.arange(width) >= constant, np.zeros((0, width), np.intp))
        powers = np.pad(products.powers, ((0, 0), (int(constant), 1)))
        families = powers[powers.sum(axis=1) > 1]
        alone = powers.any(axis=0) & ~families.any(axis=0)
        alone[-1] = True
        return cls(alone, families)


class Problem(NamedTuple):
    x: Floats
    y: Floats
    constant: bool
    products: Products | None = None
    whitening: Whitening | None = None

    @property
    def width(self) -> int:
        return self.constant + int(self.x.shape[1]) + 1

    def extents(self) -> tuple[Floats, Floats]:
        """Each column's largest size (1 for a column of zeros), and its sum of squares."""
        largest, sizes = np.zeros((2, self.width))
        for _, block in self.blocks(max(_BLOCK_CELLS // self.width, 64), self.width > 64):
            sizes += np.vecdot(block, block)
            largest = np.maximum(largest, np.abs(block, out=block).max(axis=1))
        if not np.isfinite(largest).all():
            raise NotFiniteError
        return np.where(largest, largest, 1), sizes

    def noise(self) -> float:
        """The whitened sum of squares of an error of 1 in each row."""
        if not self.whitening:
            return len(self.y)
        errors = self.whitening.apply(np.random.default_rng(0).random(len(self.y)) - 0.5)
        return 12 * float(errors @ errors)

    def lost(self, remainders: Floats | None, rows: slice) -> Floats | None:
        """What rounding took from some rows, laid out as their block is."""
        if remainders is None:
            return None
        lost = np.zeros((self.width, len(remainders[rows])))
        lost[self.constant :][: remainders.shape[1]] = remainders[rows].T
        return lost

    def thinned(self, step: int) -> "Problem":
        """Every so many rows, or all of them if they are correlated."""
        if self.whitening and self.whitening.correlated:
            return self
        whitening = self.whitening and Scaling(self.whitening.diagonal[::step])
        return self._replace(x=self.x[::step], y=self.y[::step], whitening=whitening)

    def whole(self) -> Floats:
        """All columns, transposed, in memory of their own."""
        x, y, constant, _, _ = self
        block = np.empty((constant + x.shape[1] + 1, len(y)))
        block[0] = 1.0
        block[int(constant) : -1], block[-1] = x.T, y
        return block

    def blocks(self, rows: int, by_row: bool = False) -> Iterator[tuple[slice, Floats]]:
        """All columns, transposed, `rows` at a time, in one buffer whose x and y may be changed."""
        x, y, constant, _, _ = self
        if len(y) > _SHORT:
            # To broadcast, NumPy would first copy rows that are shorter than its buffer together,
            # which takes twice as long. This holds until the caller's np.errstate ends.
            np.setbufsize(_SHORT)
        buffer = np.empty((self.width, min(rows, len(y))), order="F" if by_row else "C")
        buffer[0] = 1
        for start in range(0, len(y), rows):
            part = slice(start, start + rows)
            block = buffer[:, : len(y) - start]
            block[int(constant) : -1] = x[part].T
            block[-1] = y[part]
            yield part, block
