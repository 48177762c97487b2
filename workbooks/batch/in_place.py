"""A file's reports in the file itself. Those of an earlier run are refreshed, not added again."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from sheetfit.core.catalogue import ANALYSES
from sheetfit.core.errors import SheetfitError, option
from sheetfit.core.names import listing
from sheetfit.workbooks.analysing import analyse
from sheetfit.workbooks.analysing.outcome import Outcome
from sheetfit.workbooks.batch import records
from sheetfit.workbooks.batch.job import Request
from sheetfit.workbooks.batch.task import Done, Task, analyse_all, sheets_of
from sheetfit.workbooks.layout import Sheet
from sheetfit.workbooks.reading import Book
from sheetfit.workbooks.refreshing.files import plan_file
from sheetfit.workbooks.writing import choose_destination, save


def report_in_place(task: Task) -> Done:
    """The record knows each request's sheets and results, so that no report is added twice."""
    plan, source = task.plan, Path(task.source).resolve()
    record, content = records.read_record(source), records.file_digest(source)
    if record and (record.made_from, record.content) == (plan.digest, content):
        return Done("unchanged", record.details["entries"])
    destination = choose_destination(source, None, in_place=True, force=False)
    reports: dict[str, Any] = record.details["reports"] if record and record.in_place else {}
    new: dict[str, list[Sheet]] = {}
    replacements: dict[str, Sheet] = {}
    with task.open() as book:
        done, entries_json = analyse_all(book, plan)
        for request, outcome in done:
            key, results = records.digest(request[2:]), records.digest(outcome.to_dict())
            earlier = reports.get(key, {"sheets": []})
            standing = [name for name in earlier["sheets"] if name in book.sheet_names]
            if standing and earlier["results"] == results:
                continue
            renewal = plan_file(book, destination, standing) if standing else None
            if renewal and not all(
                _is_the_same(book, request, outcome, e) for e in renewal.outcomes
            ):
                renewal = None  # its ranges have moved or grown, or another report has its name
            if renewal and renewal.verdicts and all(e.state != "failed" for e in renewal.verdicts):
                standing = [each.sheet for each in renewal.verdicts if each.state != "kept"]
                new[key] = renewal.additions
                replacements |= renewal.replacements
            elif renewal and not plan.force:
                raise SheetfitError(
                    f"Its data have changed since {listing(standing)} was written, which cannot be "
                    f"refreshed; delete that, or give {option('force')} to add a new report."
                )
            else:
                new[key], standing = sheets_of(book, request, outcome), []
            reports[key] = {"results": results, "sheets": standing}
    details = {"entries": entries_json, "reports": reports}
    if not (replacements or any(new.values())):
        record = records.Record(plan.digest, content or "", None, True, details)
        records.write_record(source, record, destination.status)
        return Done("unchanged", entries_json)
    with records.staging(source) as staged:
        sheets = [sheet for each in new.values() for sheet in each]
        names = iter(save(replace(destination, path=staged), sheets, (), replacements).sheet_names)
        for key, own in new.items():
            reports[key]["sheets"] += [next(names) for _ in own]
        records.publish(staged, source, plan.digest, content, details, in_place=True)
    return Done("analysed", entries_json)


def _is_the_same(book: Book, request: Request, outcome: Outcome, refreshed: Outcome) -> bool:
    """A live report keeps the confidence level that was typed on it."""
    level = refreshed.settings.get("confidence")
    if request.settings.get("live") and level != request.settings["confidence"]:
        settings = request.settings | {"confidence": level}
        outcome = analyse(book, ANALYSES[request.analysis], settings)
    return _figures(refreshed) == _figures(outcome)


def _figures(outcome: Outcome) -> str:
    results = outcome.to_dict()
    return records.digest([results[name] for name in outcome.tables])
