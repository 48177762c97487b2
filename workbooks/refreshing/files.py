"""Refreshing the reports of a closed workbook."""

from collections.abc import Collection
from os import PathLike
from pathlib import Path

from sheetfit.workbooks.reading import Book, open_book
from sheetfit.workbooks.refreshing.inspecting import file_host
from sheetfit.workbooks.refreshing.planning import Plan, plan_refresh
from sheetfit.workbooks.refreshing.refreshed import Refreshed
from sheetfit.workbooks.writing import Destination, save
from sheetfit.workbooks.writing.destination import choose_copy
from sheetfit.workbooks.writing.saving import source_book


def refresh(
    file: str | PathLike[str],
    *,
    output: str | PathLike[str] | None = None,
    in_place: bool = False,
    force: bool = False,
) -> Refreshed:
    """Rebuild the reports whose data have changed, in a copy of the workbook."""
    path = Path(file)
    destination = choose_copy(path, output, "refreshed", in_place=in_place, force=force)
    with open_book(path) as values:
        plan = plan_file(values, destination)
    if not (plan.replacements or plan.additions or output is not None):
        return Refreshed(tuple(plan.verdicts))
    saved = save(destination, plan.additions, replacements=plan.replacements)
    return Refreshed(tuple(plan.verdicts), saved.sheet_names, saved.path)


def plan_file(values: Book, destination: Destination, only: Collection[str] | None = None) -> Plan:
    with source_book(destination) as source:
        return plan_refresh(values, file_host(source), only)
