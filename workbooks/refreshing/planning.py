"""Which reports of a workbook are stale, and what is to take their place."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from sheetfit.core.catalogue import ANALYSES
from sheetfit.core.errors import SheetfitError
from sheetfit.workbooks.analysing import analyse
from sheetfit.workbooks.analysing.outcome import Outcome
from sheetfit.workbooks.freshness.record import find_record
from sheetfit.workbooks.freshness.sources import columns_used
from sheetfit.workbooks.freshness.stamping import stamped
from sheetfit.workbooks.layout import Sheet
from sheetfit.workbooks.reading import Book
from sheetfit.workbooks.reading.grid import OversizedSheetError
from sheetfit.workbooks.refreshing.host import Host
from sheetfit.workbooks.refreshing.obstacles import obstacle
from sheetfit.workbooks.refreshing.standing import Report, read_report


class Verdict(NamedTuple):
    sheet: str
    state: Literal["current", "replaced", "kept", "failed"]
    reason: str = ""


@dataclass
class Plan:
    verdicts: list[Verdict] = field(default_factory=list)
    replacements: dict[str, Sheet] = field(default_factory=dict)
    additions: list[Sheet] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)  # of the reports that were made again


def plan_refresh(book: Book, host: Host, only: Collection[str] | None = None) -> Plan:
    """With `only`, just the reports that have one of those sheets are made again, stale or not."""
    plan, requests = Plan(), defaultdict[str, list[Report]](list)
    for name in book.sheet_names:
        try:
            if place := find_record(book.preview(name)):
                report = read_report(book, host, name, place)
                requests[report.request].append(report)
        except OversizedSheetError:
            continue
        except SheetfitError as error:
            if only is None or name in only:
                plan.verdicts.append(Verdict(name, "failed", str(error)))
    for reports in requests.values():
        if only is not None and not any(each.grid.name in only for each in reports):
            continue
        stale = [each for each in reports if only is not None or each.is_stale]
        current = [each for each in reports if each not in stale]
        plan.verdicts += (Verdict(each.grid.name, "current") for each in current)
        try:
            if stale:
                _renew(plan, host, _remade(plan, book, host, stale), current)
        except SheetfitError as error:
            plan.verdicts += (Verdict(each.grid.name, "failed", str(error)) for each in stale)
    plan.verdicts.sort(key=lambda each: book.sheet_names.index(each.sheet))
    return plan


def _remade(
    plan: Plan, book: Book, host: Host, stale: list[Report]
) -> dict[Report, dict[str, Sheet]]:
    """For each, all the fresh sheets by role. They are made once for each confidence level."""
    made: dict[Any, dict[str, Sheet]] = {}
    for report in stale:
        if (level := report.settings.get("confidence")) not in made:
            plan.outcomes.append(outcome := _analysed(book, report))
            made[level] = {each.role: each for each in stamped(book, outcome, tick=host.tick)}
    return {each: made[each.settings.get("confidence")] for each in stale}


def _analysed(book: Book, report: Report) -> Outcome:
    if report.record.outside:
        raise SheetfitError("Its new rows are not in this workbook; make the report again.")
    outcome = analyse(book, ANALYSES[report.record.analysis], report.settings)
    # Within their table, columns may have changed places.
    areas = [each.area for table in outcome.sources for each in table.columns if each.area]
    areas += (area for area, _ in columns_used(outcome))
    used = {(area.sheet, area.left) for area in areas}
    for each in report.watched:
        if each.below and (each.area.sheet, each.area.left) not in used:
            raise SheetfitError(f"Its model no longer leads to {each.area}; make the report again.")
    return outcome


def _renew(
    plan: Plan, host: Host, stale: dict[Report, dict[str, Sheet]], current: list[Report]
) -> None:
    successors = {each.record.sheet: f'"{each.grid.name}"' for each in current}
    kept = []
    for report, fresh in stale.items():
        name, role = report.grid.name, report.record.sheet
        if role not in fresh:
            reason = "The report no longer has such a sheet; delete it if you do not need it."
            plan.verdicts.append(Verdict(name, "kept", reason))
        elif cause := obstacle(report, fresh[role], host):
            kept.append((name, role, fresh[role], cause))
        else:
            plan.replacements[name], successors[role] = fresh[role], f'"{name}"'
            plan.verdicts.append(Verdict(name, "replaced"))
    for name, role, sheet, cause in kept:
        if role not in successors:
            plan.additions.append(replace(sheet, name=name) if name.endswith(sheet.name) else sheet)
            successors[role] = "a new sheet"
        reason = f"{cause}, so the fresh report is on {successors[role]}."
        plan.verdicts.append(Verdict(name, "kept", reason))
    known = {*successors, *(role for each in (*stale, *current) for role in each.record.sheets)}
    plan.additions += (sheet for role, sheet in fresh.items() if role not in known)
