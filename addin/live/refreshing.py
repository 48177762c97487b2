"""Refreshing the reports of an open workbook."""

from contextlib import suppress
from functools import cache

from sheetfit.addin.live.book import TICK, LiveBook
from sheetfit.addin.live.writer import add_sheets, replace_sheets
from sheetfit.core.errors import SheetfitError
from sheetfit.workbooks.freshness.record import Record, find_record
from sheetfit.workbooks.refreshing.host import Contents, Formulas, Host, may_refer
from sheetfit.workbooks.refreshing.planning import plan_refresh
from sheetfit.workbooks.refreshing.refreshed import Refreshed

# Excel does not tell what these refer to. Protection hides formulas.
_UNTOLD = {"drawings", "links", "protection", "rules", "pivots", "sparklines"}


def refresh(book: LiveBook) -> Refreshed:
    plan = plan_refresh(book, _host(book))
    added = add_sheets(book, plan.additions) if plan.additions else []
    if plan.replacements:
        replace_sheets(book, plan.replacements)
    return Refreshed(tuple(plan.verdicts), tuple(added))


def _host(book: LiveBook) -> Host:
    @cache
    def ask(name: str, command: str) -> dict[str, list[list[str]]]:
        return book.link.facts(("sheet", name), (command,))

    def formulas(name: str) -> Formulas:
        listed = ask(name, "formulas")["formula"]
        return {(int(row), int(column)): text for row, column, text in listed}

    def held(name: str) -> dict[str, int]:
        return {kind: int(n) for kind, n in ask(name, "inspect")["held"] if int(n)}

    def contents(name: str) -> Contents:
        facts, counts = ask(name, "inspect"), held(name)
        return Contents(
            charts=counts.pop("charts", 0),
            series=sum(int(n) for (n,) in facts["series"]),
            titles=[text for (text,) in facts["title"]],
            descriptions=[text for (text,) in facts["description"]],
            extras=bool(counts or ask(name, "headers")["headers"]),
        )

    def refers(other: str, name: str) -> bool:
        counts = held(other)
        return (
            not _UNTOLD.isdisjoint(counts)
            or ("charts" in counts and counts["charts"] != _charts_of_report(book, other))
            or may_refer(formulas(other).values(), name)
        )

    def is_referred_to(name: str) -> bool:
        names = book.link.facts(("describe",))["name"]
        meanings = (meaning for title, meaning in names if not title.endswith("!Print_Area"))
        return (
            len(book.tabs) > len(book.sheet_names)  # there is a chart sheet
            or may_refer(meanings, name)
            or any(refers(other, name) for other in book.sheet_names if other != name)
        )

    return Host(formulas, contents, is_referred_to, TICK)


def _charts_of_report(book: LiveBook, name: str) -> int:
    """These show only their own sheet."""
    with suppress(SheetfitError):
        if place := find_record(grid := book.preview(name)):
            return Record.read(str(grid.cell(*place))).charts
    return 0
