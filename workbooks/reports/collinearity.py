"""The sheets of collinearity and of correlations."""

from sheetfit.core.collinearity import BANDS, LARGE_PROPORTION, STRONG_INDEX
from sheetfit.core.results import ResultTable
from sheetfit.workbooks.analysing.outcome import Outcome
from sheetfit.workbooks.layout import Sheet, Style
from sheetfit.workbooks.reports.page import Column
from sheetfit.workbooks.reports.tables import Stack, columns_of, finite
from sheetfit.workbooks.style import ORANGE, signed_tint, tint

_SHARE = Style(number_format="0.000")
_MILD, _STRONG = tint(ORANGE, 0.4), tint(ORANGE, 0.8)


def vif(outcome: Outcome) -> list[Sheet]:
    stack = Stack(outcome)
    inflation, conditions, standardized = map(outcome.table, outcome.tables)
    if len(inflation):
        columns = list(map(finite, columns_of(inflation)))
        bands, fills = inflation["band"], dict(zip(BANDS, (None, _MILD, _STRONG), strict=True))
        stack.table(
            inflation, columns, lambda i, j: fills.get(bands[i], _STRONG) if j == 5 else None
        )
    dimension, eigenvalue, index, *shares = _named(conditions, 3)

    def shade(i: int, j: int) -> str | None:
        large = j == 2 or (j > 2 and shares[j - 3].values[i] > LARGE_PROPORTION)
        return _MILD if large and index.values[i] > STRONG_INDEX else None

    columns = [dimension._replace(style=Style(align="left")), eigenvalue, index, *shares]
    stack.table(conditions, columns, shade)
    if len(standardized):
        stack.table(standardized)
    return stack.sheets()


def correlation(outcome: Outcome) -> list[Sheet]:
    stack = Stack(outcome)
    matrix, *lists = map(outcome.table, outcome.tables)
    add_correlations(stack, matrix)
    for pairs in lists:
        listed = [
            column._replace(style=_SHARE) if name in ("r", "lower", "upper") else column
            for name, column in zip(pairs.columns, columns_of(pairs), strict=True)
        ]
        stack.table(pairs, listed)
    return stack.sheets()


def add_correlations(stack: Stack, matrix: ResultTable) -> None:
    """The matrix, shaded blue where r is positive and orange where it is negative."""
    names, *columns = _named(matrix, 1)

    def shade(i: int, j: int) -> str | None:
        r = columns[j - 1].values[i] if j not in (0, i + 1) else None
        return None if r is None else signed_tint(r)

    stack.table(matrix, [names._replace(header=None), *columns], shade)


def _named(table: ResultTable, first: int) -> list[Column]:
    """From `first` on, the columns bear the user's names, and hold figures between -1 and 1."""
    columns = columns_of(table)
    return [*columns[:first], *(each._replace(style=_SHARE) for each in columns[first:])]
