"""The odds against a row's matching a statistic of other rows by chance.

Evidence is the logarithm of those odds, so it adds up over columns and rows. Only what is
independent may be added: each column counts for what the columns before it do not predict, and a
row's being large counts once, as a large shop is large in every column.
"""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from sheetfit.core.arrays import Floats, Integers, Mask

ROUNDOFF = 1e-9
_AGAINST = math.log(0.3)  # the share of a summary's cells that hold a ratio or the like instead
_SECOND_CHOICE = math.log(10)  # a total's row may hold a mean, but that says less
_DESPITE_MISSES, _DECISIVE = math.log(100), math.log(1e14)
_A_COPY = math.log(20)  # the sum of one row may as well be that row entered twice
_UNCONFIRMED = 10  # an outlier in one column, however often copied, says this much less
_SAMPLE = 20
_SPREADS = ("deviation", "variance", "error")
_QUANTILES = {"minimum": 0, "median": 0.5, "maximum": 1}


class Column(NamedTuple):
    values: Floats
    counted: list[Mask]  # the sets of rows that a formula may have seen, besides all of them


class Claim(NamedTuple):
    row: int
    span: Integers  # the rows that it is to sum up, the nearest first
    peers: Integers  # ordinary rows around it, which show what an observation looks like
    statistics: tuple[str, ...]  # what its cells should hold, and then what else they may
    trusted: bool  # it has a label that no observation is likely to have
    strict: bool  # it must hold in every column that is used


@lru_cache(maxsize=1024)
def last_place(number: float) -> float:
    """The worth of a number's last digit: 0.01 for 7.83, and 1 for 4700."""
    if abs(number) >= 1e12:
        return abs(number) * 1e-11
    digits, _, exponent = f"{number:.12g}".partition("e")
    return max(10.0 ** min(int(exponent or 0) - len(digits.partition(".")[2]), 0), 1e-300)


def weigh(claim: Claim, used: list[Column], unused: Iterable[Column]) -> float | None:
    """The evidence for a claim, or None if it does not hold."""
    evidence, oddness, hits, misses = 0.0, 1.0, 0, 0
    heard: list[Floats] = []
    for number, column in enumerate(chain(used, unused)):
        if evidence > _DECISIVE and (claim.trusted or number >= len(used)):
            break
        if math.isnan(value := column.values.item(claim.row)):
            continue
        peers = column.values[claim.peers]
        peers = peers[~np.isnan(peers)]
        place = min(map(last_place, peers[:_SAMPLE].tolist()), default=1.0)
        if not (match := _match(claim, column, place)):
            if claim.strict and number < len(used):
                return None
            evidence, misses = evidence + _AGAINST, misses + 1
            continue
        (statistic, width), hits = match, hits + 1
        numbers, summed = column.values[np.append(claim.row, claim.span)], "sum" in statistic
        leeway = _leeway(numbers, summed, heard)
        if statistic in _SPREADS:  # one of 1 or 3, to one digit, is easily met
            leeway = min(leeway, value)
        in_a_series = summed and _is_in_a_series(claim, column.values)
        if summed and not claim.trusted and (in_a_series or abs(value) in abs(numbers[1:])):
            continue  # observations grow and repeat too
        finer = not summed and last_place(value) < place
        width = width if finer else max(width, _step(numbers[:_SAMPLE]))
        alike = np.count_nonzero(abs(peers - value) <= width / 2) / max(len(peers), 1)
        weight = -math.log(max(width / max(leeway, width), alike, in_a_series))
        if not summed and statistic != claim.statistics[0]:
            evidence += max(weight - _SECOND_CHOICE, 0)
            continue
        evidence += weight
        oddness = max(oddness, _oddness(abs(value), np.sort(abs(peers[peers != 0])), finer))
    if not claim.trusted and len(heard) < 2:
        oddness = max(oddness / _UNCONFIRMED, 1)
    evidence = min(evidence + math.log(oddness), _A_COPY if len(claim.span) == 1 else math.inf)
    return evidence if hits and (not misses or evidence >= _DESPITE_MISSES) else None


def holds(claim: Claim, used: list[Column]) -> bool:
    """A quick check for a row whose kind is proven: do its first few numbers match?"""
    telling = [*islice((each for each in used if abs(each.values.item(claim.row)) > 0), 3)]
    return bool(telling) and all(_match(claim, each, place=0) for each in telling)


def proves_its_span(claim: Claim, used: list[Column]) -> bool:
    """Would it fail without any one of its rows? A maximum or a stale sum would not."""
    if "stale sum" in claim.statistics:
        return holds(claim._replace(statistics=("sum",)), used)
    return claim.statistics[0] in ("sum", "mean")


def _match(claim: Claim, column: Column, place: float) -> tuple[str, float] | None:
    """The statistic that the row holds, and the width of the range that it had to hit."""
    value, span = column.values.item(claim.row), claim.span[~np.isnan(column.values[claim.span])]
    width = last_place(value)
    for rows in filter(len, (span, *(span[each[span]] for each in column.counted))):
        for statistic in claim.statistics:
            for target, slack in _targets(statistic, column.values[rows], place):
                tolerance = max(width / 2 + slack, ROUNDOFF * abs(value))
                if (off := abs(value - target)) <= tolerance * (1 + ROUNDOFF):
                    # What holds exactly is not charged for the slack that it did not need.
                    return statistic, width if off <= width / 2 else 2 * tolerance
    return None


def _targets(statistic: str, numbers: Floats, place: float) -> Iterator[tuple[float, float]]:
    """Values of a statistic, each with how far the rounding of its inputs may have moved it."""
    count = len(numbers)
    drift = place / 2 / math.sqrt(count) if place < 1 and count > 1 else 0
    if statistic == "sum":
        total = numbers.sum()
        slack = place * min(count // 2, math.sqrt(count))
        # Whole numbers are more often exact than rounded, unless they are large.
        yield total, slack if place < 1 else min(slack, abs(total) / 100)
    elif statistic == "stale sum":  # rows were added or edited since; it still dwarfs them
        if count >= 5 and abs(total := numbers.sum()) >= 3 * np.abs(numbers).max():
            yield total, abs(total) / 4
    elif statistic == "double sum":  # a SUM that took in the subtotals
        yield 2 * numbers.sum(), 0
    elif statistic == "mean":
        yield numbers.mean(), drift
    elif statistic == "count" and count > 1:  # 1 is what a dummy holds beside an "N"
        yield count, 0
    elif statistic in _QUANTILES:
        yield np.quantile(numbers, _QUANTILES[statistic]), 0
    elif statistic in _SPREADS and count > 1:
        for deviation in (numbers.std(ddof=1), numbers.std()):
            if statistic == "variance":
                yield deviation**2, 2 * deviation * drift
            else:
                yield deviation / (math.sqrt(count) if statistic == "error" else 1), drift


def _leeway(numbers: Floats, summed: bool, heard: list[Floats]) -> float:
    """Over how wide a range the first number could have missed, given the columns `heard`.

    Once the units add up their cost has to, so the earlier columns are projected out
    (Gram-Schmidt). What is left joins `heard`.
    """
    rest = np.where(np.isnan(numbers), 0, numbers if summed else numbers - np.nanmean(numbers))
    noise = ROUNDOFF * math.sqrt(rest @ rest)
    for direction in heard:
        rest -= (rest @ direction) * direction
    if not noise < (length := math.sqrt(rest @ rest)) < math.inf:
        return 0
    heard.append(rest / length)
    return length * math.sqrt(2 * math.pi / (1 if summed else len(rest)))


def _step(numbers: Floats) -> float:
    """What all are multiples of: 500 for 1500 and 4000, or the price of costs, to the cent."""
    if len(sizes := np.unique(abs(numbers[abs(numbers) > 0]))) < 2:
        return 0
    place = min(map(last_place, sizes.tolist()))
    exact = place * np.gcd.reduce(np.rint(sizes / place).clip(0, 2**53).astype(np.int64))
    prices = sizes[0] / np.arange(1, 31)[:, None]
    fit = abs(sizes - np.rint(sizes / prices) * prices) <= place / 2 * (1 + sizes / sizes[0])
    return float(prices[(fit & (prices > 10 * place)).all(axis=1)].max(initial=exact))


def _oddness(size: float, others: Floats, finer: bool) -> float:
    """The odds against an observation's having the most digits, or being so much the largest."""
    if not len(others) or size <= others[-1]:
        return len(others) + 1 if finer else 1
    # The tail is taken for Pareto's, the heavier the further the others spread.
    power = np.clip(2 / np.log(others[-1] / others[(len(others) - 1) // 2]), 1, 3)
    return float((len(others) + 1) * min(size / others[-1], 1e6) ** power)


def _is_in_a_series(claim: Claim, values: Floats) -> bool:
    """Each term of a doubling or Fibonacci series is a sum of others, and none is a total."""
    terms = values[max(claim.row - 4, 0) : claim.row + 5][:: 1 if claim.span[0] > claim.row else -1]
    doubles = abs(2 * terms[1:] / terms[:-1] - 1) < 0.2
    adds = abs((terms[1:-1] + terms[2:]) / terms[:-2] - 1) < 0.01
    return any(b"\1\1\1" in each.tobytes() for each in (doubles, adds))  # three times running
