"""Reading the columns that a formula uses, and choosing the rows in which all of it has a value."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sheetfit.core.account import by_row
from sheetfit.core.arrays import Floats, Integers, Mask
from sheetfit.core.design.coding import MOST_COLUMNS, check_size
from sheetfit.core.design.encoding import has_shifts
from sheetfit.core.design.structure import Roles, Structure, read_structure
from sheetfit.core.design.time_order import time_order
from sheetfit.core.design.values import Values, unlagged
from sheetfit.core.errors import SheetfitError
from sheetfit.core.formula import Formula
from sheetfit.core.formula.expressions import (
    AsCategory,
    Column,
    Expression,
    Factor,
    Polynomial,
    columns_in,
    label,
    source,
    walk,
)
from sheetfit.core.table import Records, Remark, Table

_WRAPPERS = Polynomial | AsCategory


class Selection(NamedTuple):
    values: Values
    rows: Integers | slice  # those used, among the records
    size: int
    fitted: dict[Expression, Expression]  # each as typed, and with its centres and scales in place
    excluded: Sequence[Remark]
    losses: Counter[Expression]  # how many rows each was the first to lack
    time: str | None  # the column that lags go by
    structure: Structure

    def numbers(self, expression: Expression) -> Floats:
        return self.values.numbers(expression)[self.rows]


def argument_of(factor: Factor) -> Expression:
    return factor.argument if isinstance(factor, _WRAPPERS) else factor


def select(
    formula: Formula, table: Table, time: str | None, keep: Mask | None, roles: Roles
) -> Selection:
    clock = Column(time) if time is not None and roles.timed else None
    others = filter(None, (roles.weights, roles.cluster, clock))
    typed = list(dict.fromkeys([formula.response, *map(argument_of, formula.factors), *others]))
    computed = [each for each in typed if not isinstance(each, Column)]
    steps = {node for each in computed for node in walk(each) if columns_in(node)}
    powers = sum(each.degree for each in formula.factors if isinstance(each, Polynomial))
    check_size(len(table), max(powers, min(len(steps), MOST_COLUMNS)))
    shifts = has_shifts(computed)
    records = _read(formula, table, time if shifts or clock else None, roles)
    time = time if shifts else None
    values = Values(records, time_order(table, records, time) if shifts else None)

    used = np.ones(len(values), bool)
    kept = used if keep is None else keep[records.positions]
    parts = [records.excluded]
    losses: Counter[Expression] = Counter()
    # Centres are those of the rows used, which are known only once everything has been computed.
    for _ in range(2 if computed else 1):
        fitted = dict(zip(typed, typed, strict=True))
        fitted.update((each, values.standardized(each, used & kept)) for each in computed)
        for each, expression in fitted.items():
            if np.count_nonzero(missing := values.missing(expression)):
                if lost := values.remarks(expression, missing & used):
                    parts.append(lost)
                    losses[each] += len(lost)
                used = used & ~missing
        if roles.weights:
            weightless = _weightless(values, fitted[roles.weights], used)
            parts.append(values.remarks(roles.weights, weightless, "its weight is 0"))
            used = used & ~weightless
    if keep is not None:
        reason = "left out so that all models use the same rows"
        parts.append(values.remarks(formula.response, used & ~kept, reason))
        used = used & kept
    remarks = by_row(*parts)

    size = int(np.count_nonzero(used))
    if not size:
        raise _no_rows(formula, remarks, losses)
    rows = slice(None) if size == len(used) else np.flatnonzero(used)
    weights = roles.weights and fitted[roles.weights]
    structure = read_structure(table, values, used, roles, weights, clock)
    return Selection(values, rows, size, fitted, remarks, losses, time, structure)


def _weightless(values: Values, weighting: Expression, used: Mask) -> Mask:
    weights = values.numbers(weighting)
    if (negative := used & (weights < 0)).any():
        row = int(negative.argmax())
        raise SheetfitError(
            f"{values.remark(weighting, row, 'negative').cell} gives the negative weight "
            f"{weights[row]:.15g}; a weight is positive, or 0 to leave its row out."
        )
    weightless = used & (weights == 0)
    if used.any() and np.array_equal(weightless, used):
        raise SheetfitError("Every complete row has a weight of 0, so there is nothing to fit.")
    return np.asarray(weightless)


def _read(formula: Formula, table: Table, time: str | None, roles: Roles) -> Records:
    """A bare column is what its cells make it, one in C() is labels, and any other is numbers."""
    numeric = columns_in(formula.response) + ([] if time is None else [time])
    if roles.weights:
        numeric += columns_in(roles.weights)
    bare, labelled = set(), set()
    for factor in formula.factors:
        column = unlagged(argument_of(factor))
        if not isinstance(column, Column) or isinstance(factor, Polynomial):
            numeric += columns_in(factor)
        elif isinstance(factor, AsCategory):
            labelled.add(column.name)
        else:
            bare.add(column.name)
    clusters = [roles.cluster.name] if roles.cluster else []
    as_labels = labelled.union(clusters).difference(bare, numeric)
    names = [*formula.columns, *numeric, *clusters]
    return table.read(names, as_labels=as_labels, as_numbers=set(numeric))


def how_to_leave_out(formula: Formula, expression: Expression) -> str:
    if formula.has_dot and isinstance(expression, Column):
        return f'leave it out by adding "- {source(expression)}" to the formula'
    return "leave it out of the model"


def _no_rows(
    formula: Formula, remarks: Sequence[Remark], losses: Counter[Expression]
) -> SheetfitError:
    if not losses:
        return SheetfitError(
            "The table has no rows to fit; check that its data is under its headers."
        )
    worst, count = losses.most_common(1)[0]
    mend = "fill it in"
    if worst != formula.response:
        mend += f", or {how_to_leave_out(formula, worst)}"
    return SheetfitError(
        f"No row has everything that the model needs ({remarks[0].cell}: {remarks[0].reason}). "
        f"{label(worst)} has no value in {count:,} of them; {mend}."
    )
