"""The strongest pattern of each kind in the residuals: how sure it is, and how large.

Each search allows for the number of places in which it looked, so that its p can be taken at face
value however many predictors there are.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from sheetfit.core.arrays import Floats, Integers
from sheetfit.core.design import Category, Design
from sheetfit.core.diagnostics import normality
from sheetfit.core.diagnostics.residuals import Residuals, centred, directions, remainder, scaled
from sheetfit.core.distributions import f_upper_tail, t_two_tailed
from sheetfit.core.formula.expressions import Expression

# The least that matters, however sure.
CURVE_SHARE = 0.02  # of the residual sum of squares
SPREAD_RATIO = 1.5
AUTOCORRELATION = 0.2
SKEWNESS, KURTOSIS = 0.75, (2, 4.5)

_FEWEST_IN_GROUP = 5
_FARTHEST = 2.5  # standard deviations: how far out a predictor counts in the search for spread
_NO_DIRECTION = 1e-10
NEARLY = 0.8  # of a gain, which a plainer mend need only reach


@dataclass(frozen=True, eq=False)
class Predictors:
    """What a pattern may follow."""

    design: Design

    @cached_property
    def numbers(self) -> dict[Expression, Floats]:
        return {key: centred(each) for key, each in self.design.sample.variables.items()}

    @cached_property
    def degrees(self) -> dict[Expression, int]:
        """The highest power of each variable that the model has."""
        powers = (each for column in self.design.encoding.columns for each in column.powers)
        return dict(sorted(powers, key=lambda power: power.exponent))


class Curve(NamedTuple):
    p: float
    share: float
    along: Expression | None  # None for the fitted values
    columns: tuple[Floats, Floats]  # that would take it up
    lacks_constant: bool  # a constant would do nearly as well as the bend

    @property
    def matters(self) -> bool:
        return self.share >= CURVE_SHARE

    def removed(self, residuals: Residuals) -> Residuals:
        return residuals.beside(*self.columns)


class Spread(NamedTuple):
    p: float
    ratio: float
    along: Expression | Category | None
    groups: Integers  # for each row: its level, or its third of the predictor from low to high
    widest: int
    narrowest: int
    key: Floats | None = None

    @property
    def matters(self) -> bool:
        return self.ratio >= SPREAD_RATIO

    def removed(self, residuals: Residuals) -> Residuals:
        parts = min(max(residuals.n // 10, 3), 50)
        groups = self.groups if self.key is None else _quantile_groups(self.key, parts)
        sizes = _group_sizes(residuals.values, groups)[groups]
        return replace(residuals, values=residuals.values / np.where(sizes > 0, sizes, 1))


class Drift(NamedTuple):
    p: float
    correlation: float
    durbin_watson: float

    @property
    def matters(self) -> bool:
        return abs(self.correlation) >= AUTOCORRELATION

    def removed(self, residuals: Residuals) -> Residuals:
        values = residuals.values
        before = np.r_[values[0] * self.correlation, values[:-1]]
        return replace(residuals, values=values - self.correlation * before)


class Tails(NamedTuple):
    p: float
    sample: normality.Sample

    @property
    def matters(self) -> bool:
        skewness, kurtosis = self.sample.skewness, self.sample.kurtosis
        return abs(skewness) >= SKEWNESS or not KURTOSIS[0] < kurtosis < KURTOSIS[1]

    def removed(self, residuals: Residuals) -> Residuals:
        return residuals


def curve(residuals: Residuals, predictors: Predictors) -> Curve | None:
    """The next power of each predictor in turn, and the square of the fitted values (Tukey)."""
    if residuals.df < 3:
        return None
    values, q = residuals.values, residuals.q
    keys: list[tuple[Expression | None, Floats, int]] = [
        (along, each[residuals.places], predictors.degrees[along])
        for along, each in predictors.numbers.items()
    ]
    if len(keys) != 1 or q.shape[1] > keys[0][2] + residuals.constant:
        keys.append((None, residuals.fitted, 1))
    columns = np.empty((len(keys), residuals.n))
    for (_, key, degree), column in zip(keys, columns, strict=True):
        np.multiply(key * key if degree == 1 else key ** (degree + 1), residuals.roots, out=column)
    whole = np.vecdot(columns, columns)
    sizes = whole - ((columns @ q) ** 2).sum(axis=1)
    if not (new := sizes > _NO_DIRECTION * whole).any():
        return None
    gains = np.where(new, (columns @ values) ** 2 / np.where(new, sizes, 1), -1)
    if keys[-1][0] is None:
        gains[-1] *= NEARLY  # a predictor is the more useful answer, if it does nearly as well
    best = int(gains.argmax())
    along, key, _ = keys[best]
    direction = directions(q, columns[best])
    gain = float((values @ direction)[0] ** 2)
    p = _cautious_p(gain, direction[:, 0], remainder(values, direction), residuals.df - 1)
    both = columns[best], columns[best] * key
    lacks_constant = not residuals.constant and bool(
        np.sum((values @ directions(q, residuals.roots)) ** 2) > NEARLY * gain
    )
    p = min(p * np.count_nonzero(new), 1)
    return Curve(p, gain / residuals.ss, along, both, lacks_constant)


def _cautious_p(gain: float, direction: Floats, left: Floats, df: int) -> float:
    """Of an added column, allowing for unequal spread and autocorrelation, which mimic a curve."""
    scores = direction * left
    variance = max(float(left.dot(left)), float(scores.dot(scores)) * len(left)) / df
    shared = max(_neighbours(left) * _neighbours(direction), 0)
    variance *= (1 + shared) / (1 - shared)
    return float(t_two_tailed(math.sqrt(gain / variance), df)) if variance else 0.0


def spread(residuals: Residuals, predictors: Predictors) -> Spread | None:
    """Brown and Forsythe's test, against each predictor and the fitted values."""
    if residuals.df < 2 * _FEWEST_IN_GROUP - 2:
        return None
    free = residuals.free
    values = residuals.values / np.sqrt(np.maximum(free, _NO_DIRECTION))
    n, middle = len(values), values.copy()
    middle.partition(n // 2)
    sizes = np.abs(values - (middle[: (n + 1) // 2].max() + middle[n // 2]) / 2)  # the median
    sizes[free < _NO_DIRECTION] = sizes.sum() / n  # a row that is fitted exactly tells nothing
    sizes -= sizes.sum() / n
    if not (length := math.sqrt(sizes.dot(sizes))) > 1e-9 * math.sqrt(n) * np.abs(values).max():
        return None
    sizes /= length
    searched = list(_spread_keys(residuals, predictors, sizes))
    if not searched:
        return None
    # Among those with the same degrees of freedom, the largest share has the least p.
    strongest = {each[1]: each for each in sorted(searched, key=itemgetter(0))}
    share, df, along, key = min(strongest.values(), key=lambda e: _share_p(e[0], e[1], residuals))
    is_category = isinstance(along, Category)
    groups = key if is_category else _quantile_groups(key, 3)
    widths = _group_sizes(values, groups)
    counted = (
        (np.bincount(groups) >= (_FEWEST_IN_GROUP if is_category else 1)).nonzero()[0].tolist()
    )
    if not is_category:
        counted = [counted[0], counted[-1]]
    narrowest, *_, widest = sorted(counted, key=widths.item)
    ratio = float(widths[widest] / widths[narrowest]) if widths[narrowest] > 1e-9 else math.inf
    p = min(_share_p(share, df, residuals) * len(searched), 1)
    return Spread(p, ratio, along, groups, widest, narrowest, None if is_category else key)


def _spread_keys(
    residuals: Residuals, predictors: Predictors, sizes: Floats
) -> Iterator[tuple[float, int, Expression | Category | None, np.ndarray]]:
    """What share of the residuals' sizes, centred and of length 1, each explains, and its df."""
    numbers: dict[Expression | None, Floats] = {
        along: each[residuals.places] for along, each in predictors.numbers.items()
    }
    if len(predictors.design.terms) > 1:
        numbers[None] = residuals.fitted
    for along, key in numbers.items():
        near = key - key.sum() / residuals.n
        reach = _FARTHEST * math.sqrt(near.dot(near) / residuals.n)
        if reach > 1e-9:
            np.maximum(np.minimum(near, reach, out=near), -reach, out=near)
            share = near.dot(sizes) ** 2 / (near.dot(near) - near.sum() ** 2 / residuals.n)
            yield share, 1, along, key
    for category, codes in predictors.design.sample.codes.items():
        codes = codes[residuals.places]
        counts, sums = np.bincount(codes), np.bincount(codes, sizes)
        if (df := np.count_nonzero(enough := counts >= _FEWEST_IN_GROUP) - 1) > 0:
            share = np.sum(sums[enough] ** 2 / counts[enough])
            yield share, int(df), category, codes


def _share_p(share: float, df: int, residuals: Residuals) -> float:
    f = share / df / (max(1 - share, 1e-300) / residuals.df)
    return float(f_upper_tail(f, df, residuals.df))


def _quantile_groups(key: Floats, parts: int) -> Integers:
    """Equal values stay together, and the lowest are always apart from the highest."""
    ordered = np.sort(key)
    highest = ordered.searchsorted(ordered[-1]) - 1
    ends = (min((len(key) - 1) * part // parts, highest) for part in range(1, parts))
    return np.array(sorted({ordered.item(end) for end in ends})).searchsorted(key)


def _group_sizes(values: Floats, groups: Integers) -> Floats:
    """The root mean square of each group."""
    return np.sqrt(np.bincount(groups, values**2) / np.maximum(np.bincount(groups), 1))


def drift(residuals: Residuals, _: Predictors) -> Drift | None:
    if residuals.df < 3:
        return None
    found = residuals.durbin_watson
    return Drift(found.two_sided, _neighbours(residuals.values), found.statistic)


def _neighbours(values: Floats) -> float:
    """The correlation of each value with the next."""
    return float(values[1:].dot(values[:-1]) / (values.dot(values) or 1))


def tails(residuals: Residuals, _: Predictors) -> Tails | None:
    if residuals.df < _FEWEST_IN_GROUP:
        return None
    free = residuals.free > _NO_DIRECTION  # rows that are fitted exactly would pile up at 0
    sample = residuals.sample if free.all() else normality.Sample(scaled(residuals.values[free]))
    test = normality.omnibus if sample.n > normality.MOST_FOR_SHAPIRO else normality.shapiro_wilk
    return Tails(test(sample).p, sample) if sample.varies else None
