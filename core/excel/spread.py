"""Spread and association: DEVSQ, COVARIANCE.S and .P, CORREL, PEARSON and RSQ."""

from typing import Any

import numpy as np

from sheetfit.core.arrays import Floats
from sheetfit.core.errors import ExcelError
from sheetfit.core.excel.arguments import Argument, read, result
from sheetfit.core.excel.pairs import over_pairs
from sheetfit.core.moments import Moments, moments


def devsq(*values: Any) -> float:
    """Excel's DEVSQ: the sum of squared deviations from the mean, over all the arguments.

    Blanks, text and booleans in a list or range are skipped; as arguments of their own, booleans
    and text that spells a number count. Raises ExcelError #NUM! if there is no number.

    >>> devsq([1, 2, "n/a"], 3)
    2.0
    """
    names = ["values"] if len(values) == 1 else [f"values[{i}]" for i in range(len(values))]
    arguments = list(map(read, names, values))
    spread = moments([arguments[0].numbers.ravel()]) if len(arguments) == 1 else None
    spread = spread or moments([np.concatenate([[], *map(_counted, arguments)])])
    if spread is None:
        raise ExcelError("#NUM!", "There is no number among the values; give at least one.")
    return float(result(spread.products().item()))


def _counted(argument: Argument) -> Floats:
    numbers = argument.numbers
    if numbers.ndim == 0 and argument.cell(0) is not None:
        numbers = argument.coerced()
    argument.require_no_error()
    return numbers[np.isfinite(numbers)]


def covariance_s(x: Any, y: Any) -> float:
    """Excel's COVARIANCE.S: the sample covariance, which divides by n − 1.

    A pair with a blank, text or a boolean on either side is skipped. Raises ExcelError: #N/A if
    x and y differ in size, #DIV/0! if there are fewer than two pairs.
    """
    pairs = _moments(read("x", x), read("y", y), fewest=2)
    return float(result(pairs.products(pairs.n - 1)[0, 1]))


def covariance_p(x: Any, y: Any) -> float:
    """Excel's COVARIANCE.P and COVAR: the population covariance, which divides by n.

    The rules are those of covariance_s, but one pair is enough.
    """
    pairs = _moments(read("x", x), read("y", y), fewest=1)
    return float(result(pairs.products(pairs.n)[0, 1]))


def correl(x: Any, y: Any) -> float:
    """Excel's CORREL: Pearson's correlation coefficient, from −1 to 1.

    A pair with a blank, text or a boolean on either side is skipped. Raises ExcelError: #N/A if
    x and y differ in size, #DIV/0! if either is constant or there are fewer than two pairs.

    >>> correl([1, 2, 3], [1, 3, 2])
    0.5
    """
    return _correlation(read("x", x), read("y", y))


def pearson(x: Any, y: Any) -> float:
    """Excel's PEARSON: Pearson's correlation coefficient, the same as correl."""
    return correl(x, y)


def rsq(y: Any, x: Any) -> float:
    """Excel's RSQ: R² of the line of y on x, the square of correl, whose rules it follows."""
    return _correlation(read("y", y), read("x", x)) ** 2


def _moments(first: Argument, second: Argument, fewest: int) -> Moments:
    return over_pairs(lambda a, b: moments([a, b]), first, second, fewest=fewest)


def _correlation(first: Argument, second: Argument) -> float:
    pairs = _moments(first, second, fewest=2)
    if constant := pairs.constant:
        name = (first, second)[constant[0]].name
        raise ExcelError("#DIV/0!", f"{name} is the same in every pair; it must vary to correlate.")
    return float(pairs.correlations()[0, 1])
