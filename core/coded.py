"""Coded columns, row for row with the data: a model's whole design, or only the dummies."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import chain
from typing import Any

import numpy as np

from sheetfit.core.account import Account, by_row
from sheetfit.core.arrays import Floats
from sheetfit.core.columns import Columns
from sheetfit.core.design import Coding, Design, build_design
from sheetfit.core.design.coding import check_size, distinct
from sheetfit.core.errors import SheetfitError, UsageError
from sheetfit.core.fit import Fit
from sheetfit.core.formula import Formula
from sheetfit.core.formula.expressions import AsCategory, Column, Number
from sheetfit.core.formula.terms import Term
from sheetfit.core.names import find_name
from sheetfit.core.results import ResultTable
from sheetfit.core.table import Remark, Table, as_table
from sheetfit.core.table.containers import is_list


def design_matrix(fit: Fit) -> ResultTable:
    """`row`, y, the predictors' columns, and the `reason` why a row was left out, if it was."""
    design = fit.design
    headers, columns = (design.response, *design.names), (design.y, *design.x.T)
    return _row_for_row("Design matrix", headers, [(design, columns)], fit.notes, fit.account)


def dummies(
    data: Any,
    columns: Iterable[Any] | None = None,
    *,
    coding: Coding = "treatment",
    reference: Mapping[str, object] | None = None,
    **rules: Any,
) -> ResultTable:
    """A column for each level of a category but its reference level, as `fit` would make them.

    `columns` defaults to every category; a numeric column is coded if it is named. A row without
    a level has NaN in that category's columns, and `reason` says why. The keywords are `fit`'s.
    """
    if hasattr(data, "iloc") and data.ndim == 1:  # a Series
        data = data.to_frame("Category" if data.name is None else data.name)
    if is_list(data):
        as_table(data)  # refuses plain rows, since among words no header could be told
    chosen = Columns.of(data, columns, **rules)
    table = chosen.table
    if len(table.names) == 1:  # it is as good as named
        chosen = replace(chosen, names=table.names)
    known = chosen.names or table.names
    levels = {find_name(str(key), known, "column"): to for key, to in (reference or {}).items()}
    names, notes = (chosen.names, []) if chosen.names else _categories(table, levels)
    designs = []
    for name in dict.fromkeys(names):
        try:
            designs.append(_coded(table, name, coding, levels))
        except SheetfitError as error:
            if chosen.names or name in levels or isinstance(error, UsageError):
                raise
            notes.append(f"Not coded: {error}")
        check_size(len(table), sum(each.x.shape[1] for each in designs))
    if not designs:
        message = "There is no category to code; if one is held as numbers, name its column."
        raise SheetfitError(" ".join([message, *notes[:3]]))

    excluded = _merged(each.excluded for each in designs)
    complete = reduce(partial(np.intersect1d, assume_unique=True), (d.positions for d in designs))
    account = Account(
        len(complete),
        excluded,
        _merged(each.converted for each in designs),
        tuple(dict.fromkeys(note for each in designs for note in each.notes)),
    )
    headers, blocks = chain(*(d.names for d in designs)), [(each, each.x.T) for each in designs]
    return _row_for_row("Dummy columns", headers, blocks, notes, account)


def _categories(table: Table, wanted: Container[str]) -> tuple[Sequence[str], list[str]]:
    """The columns of labels and those `wanted`, and a note on each that cannot be read."""
    names, notes = [], []
    for each in table.describe():
        if each["type"] == "category" or each["column"] in wanted:
            names.append(each["column"])
        elif each["type"] == "unclear":
            notes.append(f"Not coded: {each['remark']}")
    return names, notes


def _coded(table: Table, name: str, coding: Coding, levels: Mapping[str, object]) -> Design:
    """The design of a model with this one category, and a y that no row can lack."""
    formula = Formula(Number(0.0), (Term((AsCategory(Column(name)),)),))
    return build_design(formula, table, coding=coding, reference=levels)


def _merged(remarks: Iterable[Sequence[Remark]]) -> tuple[Remark, ...]:
    return tuple(by_row(list(dict.fromkeys(chain(*remarks)))))


def _row_for_row(
    title: str,
    headers: Iterable[str],
    blocks: Sequence[tuple[Design, Iterable[Floats]]],
    notes: Sequence[str],
    account: Account,
) -> ResultTable:
    """Each design's columns, spread over all the table's rows with NaN in those that it lacks."""
    some = blocks[0][0]
    top = int(some.rows[0] - some.positions[0])
    ends = [design.rows[-1] for design, _ in blocks] + [each.row for each in account.excluded]
    rows = np.arange(top, max(ends) + 1)
    reasons = np.full(len(rows), "", object) if account.excluded else np.zeros(len(rows), str)
    for row, cell, reason in account.excluded:
        reasons[row - top] += f"{'; ' * bool(reasons[row - top])}{cell}: {reason}"
    coded = []
    for design, columns in blocks:
        for values in columns:
            coded.append(values if len(values) == len(rows) else np.full(len(rows), np.nan))
            if coded[-1] is not values:
                coded[-1][design.positions] = values
    names = distinct(["row", "reason", *headers])[2:]
    table = {"row": rows, **dict(zip(names, coded, strict=True)), "reason": reasons}
    return ResultTable(title, table, notes, account, verbatim=set(names))
