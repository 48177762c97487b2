"""Pearson's and partial correlations of each pair of columns, with their tests and intervals."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy

from sheetfit.core.account import Account, count
from sheetfit.core.arrays import Floats
from sheetfit.core.columns import Columns, complete_numbers
from sheetfit.core.design.coding import distinct
from sheetfit.core.distributions import t_two_tailed
from sheetfit.core.errors import SheetfitError
from sheetfit.core.fit import confidence_level
from sheetfit.core.moments import moments
from sheetfit.core.names import listing
from sheetfit.core.results import ResultTable
from sheetfit.core.solver import solve
from sheetfit.core.solver.elimination import many_digits
from sheetfit.core.table.places import spelt

MOST_COLUMNS = 1_000  # half a million pairs
_NEARLY_PERFECT = 1e-3  # a smaller 1 - r² has lost digits that p needs


class Sample(NamedTuple):
    """Columns of numbers over the rows in which all of them are complete."""

    names: tuple[str, ...]
    values: list[Floats]
    account: Account

    @classmethod
    def of(cls, columns: Columns) -> "Sample":
        sample = cls(*complete_numbers(columns))
        if len(sample.names) < 2:
            raise SheetfitError(
                f"A correlation needs two numeric columns, and there is only "
                f"{listing(sample.names)}; give another."
            )
        if len(sample.names) > MOST_COLUMNS:
            raise SheetfitError(
                f"There are {len(sample.names):,} columns to correlate, and the most is "
                f"{MOST_COLUMNS:,}; name fewer."
            )
        return sample


class Correlations(ResultTable):
    """A row for each pair of columns. `matrix` has the same r as a square table."""

    def __init__(
        self,
        title: str,
        sample: Sample,
        r: Floats,
        unexplained: Floats,
        df: int,
        confidence: float,
        notes: Sequence[str],
    ) -> None:
        """`unexplained` is 1 - r², and `df` is that of the t test."""
        level = confidence_level(confidence)
        places = np.arange(len(r))
        first, second = np.nonzero(places[:, None] < places)
        names, each_r = np.array(sample.names, object), r[first, second]
        columns = {
            "first": names[first],
            "second": names[second],
            "n": np.full(len(first), sample.account.used),
            "r": each_r,
            "p": _p(each_r, unexplained[first, second], df),
            **_fisher_interval(each_r, df, level),
        }
        heading = f"{title}s, with {level * 100:g}% intervals"
        super().__init__(heading, columns, notes, sample.account)
        self.matrix = square(f"{title} matrix", "column", sample.names, r, notes, sample.account)


def square(
    title: str,
    corner: str,
    labels: Sequence[str | float],
    values: Floats,
    notes: Sequence[str],
    account: Account,
) -> ResultTable:
    """A row and a column for each variable."""
    headers = distinct([corner, *[each if type(each) is str else spelt(each) for each in labels]])
    columns = dict(zip(headers, [np.array(labels, object), *values], strict=True))
    return ResultTable(title, columns, notes, account, verbatim=set(headers[1:]))


def correlation(
    data: Any, columns: Iterable[Any] | None = None, *, confidence: float = 0.95, **rules: Any
) -> Correlations:
    """Pearson's r for each pair of columns, with p and Fisher's interval; `.matrix` is the matrix.

    `columns` defaults to every numeric one. Only rows complete in all of them are used. The other
    keywords say how to read cells, as in `fit`.
    """
    return pearson(Sample.of(Columns.of(data, columns, **rules)), confidence)


def partial_correlation(
    data: Any, columns: Iterable[Any] | None = None, *, confidence: float = 0.95, **rules: Any
) -> Correlations:
    """As `correlation`, but each pair is correlated with all the other columns held constant."""
    return partial(Sample.of(Columns.of(data, columns, **rules)), confidence)


def pearson(sample: Sample, confidence: float) -> Correlations:
    found, df = moments(sample.values), sample.account.used - 2
    assert found is not None
    r = found.correlations()
    unexplained = (1 - r) * (1 + r)
    close = unexplained < _NEARLY_PERFECT
    close.flat[:: len(r) + 1] = False
    # With many rows, p is below the smallest double however 1 - r² is rounded.
    if np.count_nonzero(close) and _p(np.ones(1), np.full(1, _NEARLY_PERFECT), df)[0] > 0:
        for i, j in np.argwhere(np.triu(close)).tolist():
            line = solve(sample.values[i][:, None], sample.values[j])
            unexplained[i, j] = 0 if line.perfect else df / (df + line.f)
            if line.df_model and not np.isnan(line.r_squared):
                r[i, j] = r[j, i] = np.copysign(np.sqrt(line.r_squared), r[i, j])
    notes = _too_few_rows(sample, df, "")
    if flat := [sample.names[each] for each in found.constant]:
        notes.append(f"The same in every row used, and so without correlations: {listing(flat)}.")
    return Correlations("Correlation", sample, r, unexplained, df, confidence, notes)


def partial(sample: Sample, confidence: float) -> Correlations:
    """From the inverse of the covariance matrix, which one regression gives with its digits."""
    size, df = len(sample.names), sample.account.used - len(sample.names)
    r, unexplained = np.full((2, size, size), np.nan)
    notes = ["A partial correlation holds all the other columns constant."]
    if df > 0:
        *x, y = sample.values
        weights, _, pivots, kept, rank = solve(np.array(x).T, y).elimination
        used, df = np.flatnonzero(kept[1:]), sample.account.used - (rank - 1)
        with many_digits():
            rows = weights[np.ix_(used + 1, used + 1)] / np.sqrt(pivots[used + 1])
            rows /= np.sqrt((rows * rows).sum(axis=1))[:, None]
            cosines = rows @ rows.T
            r[np.ix_(used, used)] = np.clip(0.0 - cosines.astype(float), -1, 1)
            unexplained[np.ix_(used, used)] = (1 - cosines) * (1 + cosines)
        r[used, used] = 1
        if redundant := [sample.names[each] for each in np.flatnonzero(~kept[1:])]:
            notes.append(
                "Left out of the partial correlations, as constant or as following from earlier "
                f"columns: {listing(redundant)}."
            )
    notes += _too_few_rows(sample, df, "partial ")
    return Correlations("Partial correlation", sample, r, unexplained, df, confidence, notes)


def _p(r: Floats, unexplained: Floats, df: int) -> Floats:
    if df < 1:
        return np.full_like(r, np.nan)
    with np.errstate(divide="ignore"):
        return np.asarray(t_two_tailed(r * np.sqrt(df / unexplained), df))


def _fisher_interval(r: Floats, df: int, confidence: float) -> dict[str, Floats]:
    margin = -scipy.special.ndtri((1 - confidence) / 2) / np.sqrt(df - 1) if df > 1 else np.nan
    with np.errstate(divide="ignore"):
        z = np.arctanh(r)
    return {"lower": np.tanh(z - margin), "upper": np.tanh(z + margin)}


def _too_few_rows(sample: Sample, df: int, kind: str) -> list[str]:
    if df > 1:
        return []
    n = sample.account.used
    return [
        f"With {count(n, 'complete row')}, there are too few for all the figures of the {kind}"
        f"correlations: p needs {n - df + 1:,} and an interval {n - df + 2:,}."
    ]
