"""Saving sheets: into a copy of a workbook, into the workbook itself, or as a new one."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import IO

from sheetfit.core.errors import SheetfitError
from sheetfit.workbooks.layout import Sheet
from sheetfit.workbooks.reading.markup import MalformedError
from sheetfit.workbooks.writing.book import BookPart
from sheetfit.workbooks.writing.destination import Destination, check_output
from sheetfit.workbooks.writing.files import (
    drafting,
    finish,
    mode_like,
    move_to_free,
    numbered,
    publish,
)
from sheetfit.workbooks.writing.package import Package
from sheetfit.workbooks.writing.splice import splice


@dataclass(frozen=True)
class Saved:
    path: Path
    sheet_names: tuple[str, ...]  # The final names of the sheets that were given, in their order.
    note: str | None = None  # A sentence for the user, on a signature or a protection.


def save(
    destination: Destination,
    sheets: Sequence[Sheet],
    data: Sequence[Sheet] = (),
    replacements: Mapping[str, Sheet] | None = None,
) -> Saved:
    """Save `sheets` with the source's own or, if it cannot take them, after those of `data`.

    `replacements` take the place of the source's sheets of those names.
    """
    with drafting(destination.path, mode_like(destination.status)) as draft:
        if destination.takes_splice:
            with source_book(destination) as book:
                names = splice(book, sheets, draft, replacements=replacements)
        else:
            names = splice(BookPart.empty(), [*data, *sheets], draft, len(data))[len(data) :]
        return Saved(_deliver(draft, destination), tuple(names), destination.note)


def save_edited(destination: Destination, book: BookPart) -> Path:
    """Save the source's workbook with the changes that were made to its package."""
    with (
        drafting(destination.path, mode_like(destination.status)) as draft,
        _blaming(destination.source),
    ):
        book.package.write(draft)
        return _deliver(draft, destination)


def write_workbook(path: Path, sheets: Sequence[Sheet]) -> Saved:
    """Save `sheets` as a new xlsx workbook. A file of that name is never replaced."""
    check_output(path, ".xlsx", overwrite=False)
    with drafting(path, 0o666) as draft:
        names = splice(BookPart.empty(), sheets, draft)
        return Saved(publish(finish(draft), path, overwrite=False), tuple(names))


@contextmanager
def source_book(destination: Destination) -> Iterator[BookPart]:
    destination.check_source_unchanged()
    with _blaming(destination.source):
        yield BookPart.inside(Package(BytesIO(destination.source.read_bytes())))


@contextmanager
def _blaming(source: Path) -> Iterator[None]:
    try:
        yield
    except MalformedError as error:
        raise SheetfitError(
            f'"{source}" is damaged ({error}); open it in Excel and save it again.'
        ) from error


def _deliver(draft: IO[bytes], destination: Destination) -> Path:
    whole = finish(draft)
    if destination.takes_splice:
        destination.check_source_unchanged()
    if destination.default_name:
        return move_to_free(whole, numbered(destination.default_name))
    return publish(whole, destination.path, overwrite=destination.overwrite)
