"""A file's reports in a copy of it, unless the copy is as current as it can be."""

from dataclasses import replace
from pathlib import Path

from sheetfit.workbooks.batch import records
from sheetfit.workbooks.batch.task import Done, Task, analyse_all, sheets_of
from sheetfit.workbooks.copies import copies_of_data
from sheetfit.workbooks.writing import save
from sheetfit.workbooks.writing.destination import examine


def report_in_copy(task: Task, output: Path) -> Done:
    plan, source = task.plan, Path(task.source)
    destination = examine(source)
    # A file's name may belie its format, and a signed workbook's report is a plain one.
    if destination.extension != output.suffix.lower():
        output = output.with_name(output.name + destination.extension)
    made_from = records.digest([plan.digest, records.file_digest(source)])
    record, content = records.read_record(output), records.file_digest(output)
    current = record and record.is_current(made_from, content)
    if record and current and (content == record.content or not plan.force):
        return Done("unchanged", record.details)
    if not plan.force:
        records.check_ours(output, record, content)
    with task.open() as book:
        done, entries_json = analyse_all(book, plan)
        outcomes = [outcome for _, outcome in done]
        data = [] if destination.takes_splice else copies_of_data(book, outcomes)
        sheets = [sheet for each in done for sheet in sheets_of(book, *each, data)]
    with records.staging(output) as staged:
        save(replace(destination, path=staged), sheets, data)
        records.publish(staged, output, made_from, content, entries_json, in_place=False)
    return Done("analysed", entries_json)
