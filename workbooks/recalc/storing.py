"""The results of a calculation, written into the workbook's XML."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import compress

from sheetfit.core.cells import Uncalculated
from sheetfit.core.errors import SheetfitError, option
from sheetfit.core.worksheet import FUNCTIONS
from sheetfit.workbooks.recalc.board import Board, Computed, Left
from sheetfit.workbooks.recalc.editing import Bare, Change, Changes, Editor, Spill
from sheetfit.workbooks.recalc.formulas import Formula, Kind
from sheetfit.workbooks.recalc.placing import same
from sheetfit.workbooks.recalc.sheet import Sheet, Source, State
from sheetfit.workbooks.recalc.values import BeyondReachError, Scalar
from sheetfit.workbooks.writing.metadata import dynamic_mark

_NEEDY = {*FUNCTIONS, "ANCHORARRAY"}  # A1# means nothing once A1 holds a plain value.


def store(board: Board, *, values: bool) -> int:
    """Put the values into the package, and return how many cells now hold another."""
    workbook, count = board.workbook, 0
    mark = cache(partial(dynamic_mark, workbook.book))
    replaced = _needing_the_add_in(board) if values else set()
    if replaced:  # Excel takes a list of formulas that names a plain cell for damage.
        workbook.book.package.unlink(workbook.book.part, ["calcChain"])
    for sheet in board.sheets.values():
        source = sheet.source
        changes: Changes = defaultdict(dict)
        changes |= _new_values(sheet)
        count += sum(map(len, changes.values()))
        for column, row, value in _zeros(source):
            changes[column].setdefault(row, value)
        for formula in source.formulas:
            if formula in replaced:
                area = formula.saved
                for column in range(area.left, area.right + 1):
                    cells = map(Bare, sheet.values(column, area.top, area.bottom))
                    changes[column].update(enumerate(cells, area.top))
            elif spill := _spill(board, formula, mark):
                changes[formula.cell.left][formula.cell.top] = spill
        if changes:
            workbook.book.package.replace(
                workbook.parts[source.name], Editor(source.part).edited(changes)
            )
    workbook.book.ask_for_calculation()
    return count


def _needing_the_add_in(board: Board) -> set[Formula]:
    found = set()
    for formula, result in board.results.items():
        try:
            trees = board.workbook.trees(formula)
        except BeyondReachError:  # A name is on a sheet that is not there.
            trees = [formula.tree]
        if any(tree.functions & _NEEDY for tree in trees):
            if isinstance(result, Left) and not result.trusted:
                raise SheetfitError(
                    f"{formula.cell} {result.reason}, so it has no value to keep; "
                    f"change it, or drop {option('values')}."
                )
            found.add(formula)
    return found


def _new_values(sheet: Sheet) -> Iterator[tuple[int, dict[int, Change]]]:
    """Those of each column that has any, by row."""
    for number, column in sheet.columns.items():
        if State.CHANGED in column.states:
            saved = sheet.source.saved(number, 1, len(column.values))
            cells = enumerate(zip(saved, column.values, strict=True), 1)
            touched = compress(cells, map(State.CHANGED.__eq__, column.states))
            if values := {row: new for row, (old, new) in touched if not same(old, new)}:
                yield number, values


def _spill(board: Board, formula: Formula, mark: Callable[[], int]) -> Spill | None:
    """What to write for a formula that has become dynamic, or now fills other cells."""
    result, cell, new = board.results[formula], formula.cell, formula.kind is not Kind.DYNAMIC
    if isinstance(result, Computed) and result.dynamic and (new or result.extent != formula.saved):
        (value,) = board.sheet(cell).values(cell.left, cell.top, cell.top)
        return Spill(value, replace(result.extent, sheet=None), mark() if new else None)
    return None


def _zeros(source: Source) -> Iterator[tuple[int, int, Scalar]]:
    """Some libraries save 0 for every formula and ask for a calculation, which is how we know them.

    Beside real values such a 0 would pass for one, so it goes. A real 0 is spelt 0.0 instead.
    """
    zeros = [each for each in source.formulas if each.zero]
    others = (
        value for each in source.formulas if not each.zero for value in source.saved_for(each)
    )
    if zeros and all(value == Uncalculated() for value in others):
        for formula in zeros:
            for row, saved in zip(formula.rows, source.saved_for(formula), strict=True):
                yield formula.cell.left, row, None if saved == Uncalculated() else saved
