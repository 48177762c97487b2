"""Many models with the same free columns: what dropping some of those does, or must cost."""

from typing import NamedTuple

import numpy as np

from sheetfit.core.arrays import Floats, Integers


class Batch(NamedTuple):
    members: Integers  # a bit for each term that is in for good
    sizes: Integers  # without the free columns
    shares: Floats  # with them
    slopes: Floats  # of the free columns
    inverse: Floats  # their part of the inverse Gram matrix

    def only(self, chosen: Integers) -> "Batch":
        return Batch._make([each.take(chosen, axis=0) for each in self])

    def branches(self, width: int, bit: int) -> "Batch":
        """Each model with its first `width` free columns kept, and then each with them dropped."""
        members, sizes, shares, slopes, inverse = self
        kept = members + bit, sizes + width, shares, slopes[:, width:], inverse[:, width:, width:]
        for _ in range(width):
            row, moves = inverse[:, 0, 1:], slopes[:, 0] / inverse[:, 0, 0]
            shares, slopes = shares + moves * slopes[:, 0], slopes[:, 1:] - moves[:, None] * row
            inverse = inverse[:, 1:, 1:] - np.einsum("ni,nj->nij", row / inverse[:, 0, :1], row)
        dropped = members, sizes, shares, slopes, inverse
        return Batch._make(map(np.concatenate, zip(kept, dropped, strict=True)))

    def places(self) -> Integers:
        """Of each model among those of its size: 0 for the best."""
        order, places = np.lexsort((self.shares, self.sizes)), np.empty_like(self.sizes)
        places[order] = np.arange(len(order)) - self.sizes[order].searchsorted(self.sizes[order])
        return places

    def least_shares(self) -> Floats:
        """For each model and each d from 0: what it leaves at least, if d free columns go.

        With z the slopes over their errors, signed to be positive, and C their correlations, some
        columns cost z'C⁻¹z. That is at least each one's z²; the sum of each z² over its positive
        correlations (Gershgorin); and (Σz)² / ΣC (Cauchy-Schwarz). Only the last sees that columns
        which stand in for each other cost more together than apart.
        """
        scales = np.copysign(self.inverse.diagonal(0, 1, 2) ** -0.5, self.slopes)
        z, correlations = self.slopes * scales, np.einsum("ni,nj->nij", scales, scales)
        correlations *= self.inverse
        sums = np.einsum("nij->ni", correlations)
        apart = np.sort(2 * z * z / (np.einsum("nij->ni", np.abs(correlations)) + sums))
        z.sort()
        together = z.cumsum(axis=1) ** 2 / _greatest_sums(correlations, sums)
        costs = np.maximum(np.maximum(z * z, apart.cumsum(axis=1)), together)
        return self.shares[:, None] + np.column_stack([np.zeros(len(z)), costs])


def _greatest_sums(correlations: Floats, sums: Floats) -> Floats:
    """For each d from 1, a ceiling on the sum of the correlations of any d of m columns.

    Each correlation is split into a part for either column and a rest, whose rows sum to 0. The
    rests add at most d (m - d) / m times their largest eigenvalue, which their powers bound.
    """
    count, m = sums.shape
    d, rests = np.arange(1, m + 1), correlations
    parts = (sums - 1 - (sums.sum(axis=1, keepdims=True) - m) / (2 * m - 2)) / (m - 2)
    rests -= parts[:, :, None]
    rests -= parts[:, None]
    rests[:, d - 1, d - 1] = 0
    squared = rests @ rests
    fourth = (squared @ squared).reshape(count, -1)
    eigenvalue = np.vecdot(fourth, fourth)[:, None] ** (1 / 8)
    largest = np.sort(parts)[:, ::-1].cumsum(axis=1)
    return np.asarray(d + 2 * (d - 1) * largest + eigenvalue * (d * (m - d) / m))
