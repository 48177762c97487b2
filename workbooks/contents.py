"""What a file holds: its tables, and the type and the gaps of each of their columns."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from sheetfit.core.options import PLACE, READING, reading_rules, settle
from sheetfit.core.results import ResultTable
from sheetfit.workbooks.finding import list_tables
from sheetfit.workbooks.reading import open_book

CONTENTS_OPTIONS = (*(each for each in PLACE if each.name in ("sheet", "encoding")), *READING)


@dataclass(frozen=True, repr=False)
class Contents:
    """A result table for each table in the file, titled with its place."""

    tables: tuple[ResultTable, ...]

    def to_dict(self) -> dict[str, Any]:
        described = (
            {"source": each.title, "columns": list(each), "notes": list(each.notes)}
            for each in self.tables
        )
        return {"tables": list(described)}

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.tables)) or "No table was found."


def tables(file: str | PathLike[str], **options: Any) -> Contents:
    """List the tables of a workbook or CSV, with their columns, types and missing values."""
    settings = settle(CONTENTS_OPTIONS, options)
    sheet, encoding = settings.pop("sheet"), settings.pop("encoding")
    listed = []
    with open_book(Path(file), encoding=encoding) as book:
        for found in list_tables(book, sheet=sheet, rules=reading_rules(settings)):
            described = found.table.describe()
            columns = {name: described[name] for name in described.columns}
            listed.append(ResultTable(found.where, columns, [*described.notes, *found.notes]))
    return Contents(tuple(listed))
