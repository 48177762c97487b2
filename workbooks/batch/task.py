"""What a worker is asked for one file, the analyses that this takes, and its answer."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from sheetfit.core.catalogue import ANALYSES
from sheetfit.core.errors import SheetfitError
from sheetfit.workbooks.analysing import analyse
from sheetfit.workbooks.analysing.digest import Entry, Section, entries, failure
from sheetfit.workbooks.analysing.outcome import Outcome
from sheetfit.workbooks.batch.job import Request
from sheetfit.workbooks.freshness.stamping import stamped
from sheetfit.workbooks.layout import Sheet
from sheetfit.workbooks.reading import Book, open_book
from sheetfit.workbooks.reports.sheet_names import prefixed


class Plan(NamedTuple):
    """What all files share. `digest` changes with anything in it that changes a report."""

    requests: list[Request]
    digest: str
    in_place: bool
    force: bool
    on_command_line: bool


class Task(NamedTuple):
    name: str
    source: str
    output: str | None
    plan: Plan

    def open(self) -> Book:
        return open_book(Path(self.source), encoding=self.plan.requests[0].settings["encoding"])


class Done(NamedTuple):
    """The entries are in JSON, as a record keeps them."""

    state: Literal["analysed", "unchanged", "failed", "misused"]
    entries_json: str

    @classmethod
    def failed(cls, reason: str, *, misused: bool = False) -> "Done":
        return cls("misused" if misused else "failed", json.dumps([failure({}, reason)]))

    def entries(self) -> list[Entry]:
        return [
            Entry(keys, facts, [Section(*each) for each in sections])
            for keys, facts, sections in json.loads(self.entries_json)
        ]


def analyse_all(book: Book, plan: Plan) -> tuple[list[tuple[Request, Outcome]], str]:
    """The outcomes, and the entries for the summary. One model that fails stops no other."""
    done, errors, found = [], [], list[Entry]()
    for request in plan.requests:
        keys = {"model": request.label} if len(plan.requests) > 1 else {}
        try:
            outcome = analyse(book, ANALYSES[request.analysis], request.settings)
        except SheetfitError as error:
            errors.append(error)
            found.append(failure(keys, str(error)))
            continue
        done.append((request, outcome))
        found += (each._replace(keys=keys | each.keys) for each in entries(outcome, {}))
    if not done:
        raise errors[0]
    return done, json.dumps(found, default=str)


def sheets_of(
    book: Book, request: Request, outcome: Outcome, data: Sequence[Sheet] = ()
) -> list[Sheet]:
    sheets = stamped(book, outcome, data)
    return prefixed(request.name, sheets) if request.name else sheets
