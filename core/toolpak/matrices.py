"""The ToolPak's Correlation and Covariance."""

from typing import Any

import numpy as np

from sheetfit.core.account import Account
from sheetfit.core.columns import Columns, as_columns, complete_numbers
from sheetfit.core.correlation import square
from sheetfit.core.errors import SheetfitError, option
from sheetfit.core.moments import Moments, moments
from sheetfit.core.names import listing
from sheetfit.core.results import ResultTable
from sheetfit.core.table.places import spelt
from sheetfit.core.toolpak.block import Groups, Label, column_labels, read_block

_MOST_VARIABLES = 2000


def toolpak_correlation(
    data: Any,
    columns: Any = None,
    *,
    by_rows: bool = False,
    labels: bool | None = None,
    **rules: Any,
) -> ResultTable:
    """Pearson's r of each pair of variables, over the observations that all of them have."""
    names, found, account = _moments(as_columns(data, columns, rules, labels, by_rows), by_rows)
    r = found.correlations()
    r.flat[:: len(r) + 1] = 1
    notes = []
    if constant := [spelt(names[i]) for i in found.constant]:
        notes.append(f"There is no correlation with what never varies: {listing(constant)}.")
    return square("Correlation", "variable", names, r, notes, account)


def covariance(
    data: Any,
    columns: Any = None,
    *,
    by_rows: bool = False,
    labels: bool | None = None,
    **rules: Any,
) -> ResultTable:
    """Population covariances, over the observations that all the variables have."""
    names, found, account = _moments(as_columns(data, columns, rules, labels, by_rows), by_rows)
    note = f"As in COVARIANCE.P, sums of products are divided by n = {found.n:,}, not by n - 1."
    return square("Covariance", "variable", names, found.products(found.n), [note], account)


def _moments(subject: Columns, by_rows: bool) -> tuple[list[Label], Moments, Account]:
    if by_rows:
        names, values, account = _rows(subject)
    else:
        headers, values, account = complete_numbers(subject)
        names = column_labels(subject.table, headers)
    if len(names) > _MOST_VARIABLES:
        raise SheetfitError(
            f"There are {len(names):,} variables, and the limit is {_MOST_VARIABLES:,}; choose "
            f"fewer, or check {option('by_rows')}."
        )
    found = moments(values)
    if found is None or found.n < 2:
        raise SheetfitError(
            f"Fewer than two observations are complete{account.example}; add more, or check "
            f"whether {option('by_rows')} suits the layout."
        )
    return names, found, account


def _rows(subject: Columns) -> Groups:
    block = read_block(subject, labelled=True, comparable=True)
    matrix = block.matrix()
    missing = np.isnan(matrix)
    lacking = missing.any(axis=0)
    gaps = [block.gap(int(missing[:, i].argmax()), i) for i in np.flatnonzero(lacking).tolist()]
    gaps = [each._replace(reason=f"{each.reason}, so its whole column") for each in gaps]
    complete = matrix[:, ~lacking]
    return block.row_labels(), list(complete), block.tally(complete.size, gaps)
