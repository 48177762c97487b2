"""Anova: Single Factor, and Anova: Two-Factor with and without replication."""

import math
import sys
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from sheetfit.core.account import Account, count
from sheetfit.core.arrays import Floats
from sheetfit.core.columns import as_columns
from sheetfit.core.distributions import f_critical, f_upper_tail
from sheetfit.core.errors import SheetfitError, UsageError, option
from sheetfit.core.names import listing
from sheetfit.core.results import ResultTable
from sheetfit.core.table.containers import with_index
from sheetfit.core.table.places import spelt
from sheetfit.core.toolpak.block import Block, Label, groups_in, read_block
from sheetfit.core.toolpak.samples import samples
from sheetfit.core.toolpak.spread import Spread, spread, spreads

Sources = dict[str, tuple[float, int]]  # each one's sum of squares and df, the error last

_NEGLIGIBLE = 1e-18  # as a share of the total sum of squares


class Anova(ResultTable):
    """The ANOVA table. `summaries` has the count, sum, mean and variance of what it compares."""

    summaries: Mapping[str, ResultTable]


def anova_single(
    data: Any,
    columns: Any = None,
    *,
    by_rows: bool = False,
    labels: bool | None = None,
    alpha: float = 0.05,
    **rules: Any,
) -> Anova:
    """Compare the means of groups that stand side by side, and may differ in length."""
    _check_alpha(alpha)
    subject = as_columns(data, columns, rules, labels, by_rows)
    block = read_block(subject, labelled=by_rows, comparable=True)
    names, values, account = groups_in(block, by_rows)
    if len(names) < 2:
        raise SheetfitError(
            f"There is only one group, {listing([spelt(names[0])])}; put each group in a "
            f"{'row' if by_rows else 'column'} of its own or, if a column names the groups, "
            "fit a model."
        )
    if account.used == len(names):
        raise SheetfitError(
            "Each group has only one value; add more or, if the groups run the other way, "
            + (f"drop {option('by_rows')}." if by_rows else f"give {option('by_rows')}.")
        )
    groups = spreads(values)
    between, within = groups.between(), float(groups.ss.sum())
    noise = _noise(account.used, abs(groups.mean).max(), between + within)
    sources = {
        "Between Groups": (between if between > noise else 0.0, len(names) - 1),
        "Within Groups": (within, account.used - len(names)),
    }
    summaries = {"groups": _summary("Groups", groups, group=names)}
    return _anova("Anova: Single Factor", sources, alpha, account, summaries)


def anova_two_factor(
    data: Any,
    columns: Any = None,
    *,
    rows_per_sample: int | None = None,
    labels: bool | None = None,
    alpha: float = 0.05,
    **rules: Any,
) -> Anova:
    """Test the rows and the columns of a layout and, with replication, their interaction.

    The first column, or a DataFrame's index, may label the rows. Rows that share a label are
    replicates, unless `rows_per_sample` says otherwise.
    """
    _check_alpha(alpha)
    subject = as_columns(with_index(data), columns, rules, labels)
    block = read_block(subject, labelled=True, comparable=True)
    names, places = samples(block, rows_per_sample)
    matrix = _complete(block)
    (height, size), width = places.shape, len(block.headers)
    if min(height, width) < 2:
        shape = f"{count(height, 'sample' if size > 1 else 'row')} by {count(width, 'column')}"
        raise SheetfitError(f"The numbers make {shape}; two factors need at least two of each.")
    if size == 1:
        rows, of_columns = spread(matrix.T), spread(matrix)
        means = matrix - of_columns.mean
    else:
        order = places.ravel()
        lines = matrix.T if (order[1:] > order[:-1]).all() else matrix.T.take(order, axis=1)
        grid = spread(lines.reshape(-1, size).T).arranged(lambda each: each.reshape(width, -1).T)
        rows, of_columns = grid.arranged(np.transpose).pooled(), grid.pooled()
        cells = grid.arranged(np.ravel)
        means = cells.offsets().reshape(height, width)
    means -= means.mean(axis=0)
    means -= means.mean(axis=1, keepdims=True)
    squares = rows.between(), of_columns.between(), size * float(np.square(means).sum())
    largest = max(abs(rows.mean).max(), abs(of_columns.mean).max())
    noise = _noise(matrix.size, largest, squares[1] + of_columns.ss.sum())
    df = height - 1, width - 1, (height - 1) * (width - 1)
    effects = [(ss if ss > noise else 0.0, each) for ss, each in zip(squares, df, strict=True)]

    summaries = {"columns": _summary("Columns", of_columns, column=block.headers)}
    if size == 1:
        sources = dict(zip(("Rows", "Columns", "Error"), effects, strict=True))
        summaries = {"rows": _summary("Rows", rows, row=names)} | summaries
    else:
        sources = dict(zip(("Sample", "Columns", "Interaction"), effects, strict=True))
        sources["Within"] = float(cells.ss.sum()), matrix.size - height * width
        of_cells = [name for name in names for _ in range(width)]
        summaries = {
            "cells": _summary("Cells", cells, sample=of_cells, column=block.headers * height),
            "samples": _summary("Samples", rows, sample=names),
        } | summaries
    title = f"Anova: Two-Factor {'With' if size > 1 else 'Without'} Replication"
    return _anova(title, sources, alpha, block.account, summaries)


def _check_alpha(alpha: Any) -> None:
    if not (isinstance(alpha, Real) and 0 < float(alpha) < 1):
        raise UsageError(f"{option('alpha', alpha)} must lie between 0 and 1; try 0.05.")


def _complete(block: Block) -> Floats:
    matrix = block.matrix()
    if (missing := np.isnan(matrix)).any():
        gap = block.gap(*np.argwhere(missing)[0].tolist())
        raise SheetfitError(
            f"{gap.cell} has no number ({gap.reason}), and a two-factor layout needs one in every "
            "cell; fill it in, or list one value a row and fit a model."
        )
    return matrix


def _noise(n: int, largest_mean: float, total: float) -> float:
    """A sum of squares up to this is the rounding of the data, and stands for 0."""
    rounding = sys.float_info.epsilon**2 * (n * largest_mean**2 + total)
    return float(min(rounding, _NEGLIGIBLE * total))


def _summary(title: str, groups: Spread, **labels: list[Label]) -> ResultTable:
    named = {name: np.array(each, object) for name, each in labels.items()}
    sums = {"count": groups.n, "sum": groups.sum, "mean": groups.mean, "variance": groups.variance}
    return ResultTable(title, named | sums)


def _anova(
    title: str,
    sources: Sources,
    alpha: float,
    account: Account,
    summaries: dict[str, ResultTable],
) -> Anova:
    ss, df = zip(*sources.values(), strict=True)
    ms = [each / degrees for each, degrees in sources.values()]
    f = [each / (ms[-1] or math.nan) for each in ms[:-1]]
    untested = [math.nan] * 2
    columns = {
        "source": [*sources, "Total"],
        "ss": [*ss, math.fsum(ss)],
        "df": [*df, sum(df)],
        "ms": [*ms, math.nan],
        "f": [*f, *untested],
        "p": [*(f_upper_tail(each, df[i], df[-1]) for i, each in enumerate(f)), *untested],
        "f_crit": [*(f_critical(alpha, each, df[-1]) for each in df[:-1]), *untested],
    }
    notes = [] if ms[-1] else [f"{[*sources][-1]} has no variation, so F and p are undefined."]
    table = Anova(title, columns, notes, account)
    table.summaries = summaries
    return table
