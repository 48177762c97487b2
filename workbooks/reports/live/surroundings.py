"""Tests of the cells that are no observations: headers, totals, blank rows and the rows below."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sheetfit.core.cells import MAX_ROWS, Area, CellError
from sheetfit.core.equation.expressions import number
from sheetfit.workbooks.addresses import fixed
from sheetfit.workbooks.reports.live.below import NEAR_ROWS, Below, retyped
from sheetfit.workbooks.reports.live.source import Source, indexed

_MOST_COLUMNS = 8  # by which one row is judged


def headers_changed(source: Source) -> Iterator[str]:
    """Tests that a header is another, as when the data are pasted anew in another order."""
    for column in (source.areas[e] for e in (*source.names, *source.by) if e in source.headed):
        yield from retyped(indexed(column, -1), source.held(column, -1))


def typed_over(source: Source) -> Iterator[str]:
    """For each blank row, total or repeated header, a test that it may now be an observation."""
    first = source.columns[0]
    grid, rules = source.grids[first.sheet or ""], source.encoding.rules
    hidden = set(grid.hidden_rows or ()) if rules.visible_only else set()
    for at in np.setdiff1d(source.own, source.records.positions).tolist():
        if first.top + at not in hidden:
            yield f"OR({','.join(_signs_of_data(source, at)[:_MOST_COLUMNS])})"


def _signs_of_data(source: Source, at: int) -> list[str]:
    """A total is one while it keeps its label or, having none, its figures or its formulas."""

    def cells(columns: list[Area]) -> list[tuple[str, object]]:
        return [(indexed(each, at), source.held(each, at)) for each in columns]

    own = cells(source.columns)
    blank = [cell for cell, held in own if held is None or not str(held).strip(" ")]
    labels = [test for each in cells(source.all_columns) for test in retyped(*each)]
    if labels and len(blank) < len(own):
        return labels
    tests = [f'TRIM({"&".join(blank)})<>""'] if blank else []
    tests += (
        f"AND(NOT(_xlfn.ISFORMULA({cell})),ABS({cell}-{number(held)})>{1e-9 * abs(held):.0E})"
        for cell, held in own
        if isinstance(held, float)
    )
    return tests or ["FALSE"]


def added_below(source: Source) -> Iterator[str]:
    """Tests that the rows far below now hold data, and one for each of the next rows.

    Those are counted from the last row, so that one inserted below that is seen too.
    """
    for column in source.columns:
        below = Below.of(source.grids[column.sheet or ""], column)
        yield f"OR({below.far_test()},{below.inserted_test()})"
    ends = [replace(each, top=each.bottom) for each in source.columns[:_MOST_COLUMNS]]
    for step in range(1, min(NEAR_ROWS, MAX_ROWS - max(each.bottom for each in ends)) + 1):
        scores, totals, at_first = [], [], 0
        for end in ends:
            whole = fixed(replace(end, top=1, bottom=MAX_ROWS))
            under = f"INDEX({whole},ROW({fixed(end)})+{step})"
            scores.append(f"ISNUMBER({under})+ISNUMBER(1/LEN({under}))")
            totals.append(f"(_xlfn.ISFORMULA({under})>_xlfn.ISFORMULA({fixed(end)}))")
            cell = source.held(end, step)
            if cell not in (None, "") and not isinstance(cell, CellError):
                at_first += 1 if isinstance(cell, str) else 2
        # One text is a footnote; a number or two texts are data, but not a formula under
        # typed values. What stood there from the start is not new until it grows or is pushed down.
        score = "+".join(scores)
        tests = [f"{score}>1", f"{'+'.join(totals)}=0"]
        if at_first > 1:
            span = replace(ends[0], bottom=ends[0].bottom + step)
            tests.append(f"OR({score}>{at_first},ROWS({fixed(span)})>{step + 1})")
        yield f"AND({','.join(tests)})"
