"""Rows to predict, from whatever a user holds them in."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from sheetfit.core.design.build import Design
from sheetfit.core.design.encoding import NewRows
from sheetfit.core.design.matrix import Sample
from sheetfit.core.errors import UsageError
from sheetfit.core.formula.expressions import Expression, columns_in
from sheetfit.core.names import listing, name_key
from sheetfit.core.table import Table, as_table

_TURNED_AT_ONCE = 512  # rows, so that they stay in the processor's cache


def headers_needed(design: Design) -> list[str]:
    """In the order of the formula's right side."""
    needed = dict.fromkeys([*design.encoding.numeric, *design.encoding.labelled])
    written = (name for factor in design.formula.factors for name in columns_in(factor))
    return list(dict.fromkeys([*filter(needed.__contains__, written), *needed]))


def coded_rows(rows: Any, design: Design) -> NewRows:
    """With no `rows`, those of the fitted table that lack only y."""
    if rows is None:
        return design.blank_y or design.encoding.no_rows()
    return _ready_coded(rows, design) or design.encoding.apply(new_table(rows, design))


def _ready_coded(rows: Any, design: Design) -> NewRows | None:
    """A matrix of finite numbers, for a model of plain numbers, has nothing in it to read."""
    encoding = design.encoding
    if type(rows) is not np.ndarray or rows.dtype != float or not design.has_plain_terms:
        return None
    if encoding.categories or encoding.weighting or encoding.rules.missing:
        return None
    has_dates = any(encoding.numeric.values())
    if has_dates or rows.shape[1:] != (len(encoding.inputs),):
        return None
    x, n = np.empty(rows.shape, order="F"), len(rows)
    for start in range(0, n, _TURNED_AT_ONCE):
        x[start : start + _TURNED_AT_ONCE] = rows[start : start + _TURNED_AT_ONCE]
    if not (x.size and np.isfinite(x).all()):
        return None
    values: dict[Expression, Any] = dict(zip(encoding.inputs, x.T, strict=True))
    new = NewRows(encoding.columns, Sample(n, values, {}), np.arange(1, n + 1), values, {})
    vars(new)["x"] = x  # or it would be put together again from its columns
    return new


def new_table(rows: Any, design: Design) -> Table:
    """From a table of any kind, a dict with single values, or rows with no headers."""
    headers = headers_needed(design)
    if hasattr(rows, "iloc") and rows.ndim == 1:
        labels = {name_key(str(each)) for each in rows.index} if len(rows) < 10_000 else set()
        if headers and labels.issuperset(map(name_key, headers)):
            rows = rows.to_dict()  # one row of a DataFrame
    if isinstance(rows, Mapping):
        rows = _repeated(rows)
    elif getattr(getattr(rows, "dtype", None), "names", None):
        rows = {name: rows[name] for name in rows.dtype.names}
    elif not _has_headers(rows):
        rows = _by_position(rows, headers, design)
    return as_table(rows, design.encoding.rules)


def _has_headers(rows: Any) -> bool:
    if isinstance(rows, Sequence) and rows:
        return isinstance(rows[0], Mapping)
    return isinstance(rows, Table) or (hasattr(rows, "iloc") and rows.ndim == 2)


def _is_single(value: Any) -> bool:
    is_text = isinstance(value, str | bytes)
    return is_text or not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0


def _repeated(columns: Mapping[Any, Any]) -> dict[Any, Any]:
    """A single value stands for that value in every row."""
    many = as_table({name: each for name, each in columns.items() if not _is_single(each)})
    cells = (column.cells for column in many.columns)
    size = len(many) if many.columns else 1
    return {
        name: [each.item() if isinstance(each, np.ndarray) else each] * size
        if _is_single(each)
        else next(cells)
        for name, each in columns.items()
    }


def _by_position(rows: Any, headers: list[str], design: Design) -> dict[str, Any]:
    if not headers or (len(headers) > 1 and not design.has_plain_terms):
        raise UsageError(
            "The new rows need headers; give a DataFrame, a dict of columns or a list of row dicts."
        )
    if hasattr(rows, "iloc") and len(headers) == 1:
        return {headers[0]: rows}
    cells = np.asanyarray(rows, None if hasattr(rows, "dtype") else object)
    if isinstance(cells, np.matrix):
        cells = np.asarray(cells)
    if cells.ndim < 2 and (len(headers) == 1 or cells.size in (0, len(headers))):
        cells = cells.reshape(-1, len(headers))
    if cells.shape[1:] != (len(headers),) or (cells.size and not _is_single(cells.flat[0])):
        raise UsageError(f"Each new row must hold just {listing(headers)}, in that order.")
    return dict(zip(headers, cells.T, strict=True))
