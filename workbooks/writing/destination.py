"""Where a report goes. That is settled before any work is done, so that mistakes show at once."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from sheetfit.core.errors import SheetfitError, UsageError, option
from sheetfit.workbooks.reading import open_book
from sheetfit.workbooks.reading.markup import MalformedError
from sheetfit.workbooks.writing.book import BookPart
from sheetfit.workbooks.writing.files import already_there, check_replaceable, explained, free_path
from sheetfit.workbooks.writing.package import Package

Output = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Destination:
    source: Path
    status: os.stat_result  # The source's, from before it was read.
    path: Path
    takes_splice: bool  # Otherwise the report goes into a new workbook, with a copy of the data.
    overwrite: bool = False
    default_name: Path | None = None  # To number again, should `path` be taken meanwhile.
    note: str | None = None

    def check_source_unchanged(self) -> None:
        try:
            unchanged = _version(self.source.stat()) == _version(self.status)
        except FileNotFoundError:
            unchanged = False
        if not unchanged:
            raise SheetfitError(
                f'"{self.source}" changed after it was read, so nothing was written; try again.'
            )


@dataclass(frozen=True)
class _Source:
    """What a file's content says of it. Without an extension, it cannot take a sheet."""

    extension: str | None = None
    obstacle: str | None = None


def choose_destination(source: Path, output: Output, *, in_place: bool, force: bool) -> Destination:
    _check_one_place(output, in_place)
    status, kind = _examine(source)
    if in_place:
        return _in_place(source, status, kind, "the report")
    destination = _new_file(source, status, kind, output, "report", force)
    if not kind.obstacle:
        return destination
    outcome = (
        "the copy is protected likewise"
        if destination.takes_splice
        else "the report is in a workbook of its own"
    )
    return replace(destination, note=f'"{source.name}" {kind.obstacle}; {outcome}.')


def choose_copy(
    source: Path, output: Output, label: str, *, in_place: bool, force: bool
) -> Destination:
    """Where a workbook goes whose own cells are to change. `label` ends its default name."""
    _check_one_place(output, in_place)
    status, kind = _examine(source)
    if kind.obstacle and kind.extension is None:
        raise SheetfitError(f'"{source}" {kind.obstacle}; save a plain copy from Excel first.')
    if kind.extension is None:
        open_book(source).close()  # Names the fault, if it has one.
        raise SheetfitError(f'"{source}" is not an xlsx or xlsm workbook; save it as one first.')
    if in_place:
        return _in_place(source, status, kind, "the result")
    return _new_file(source, status, kind, output, label, force)


def _check_one_place(output: Output, in_place: bool) -> None:
    if in_place and output is not None:
        raise UsageError(f"Give {option('in_place')} or {option('output', str(output))}, not both.")


def _new_file(
    source: Path, status: os.stat_result, kind: _Source, output: Output, label: str, force: bool
) -> Destination:
    takes_splice, extension = kind.extension is not None, kind.extension or ".xlsx"
    if output is None:
        name = source.with_name(f"{source.stem} {label}{extension}")
        path = free_path(name)
        check_output(path, extension, overwrite=False)
        return Destination(source, status, path, takes_splice, default_name=name)
    with explained(output := Path(output)):
        if output.exists() and output.samefile(source):
            mend = f"give {option('in_place')} instead, or " if kind == _Source(extension) else ""
            raise SheetfitError(f'The output "{output}" is the input; {mend}choose another name.')
    check_output(output, extension, overwrite=force)
    return Destination(source, status, output, takes_splice, overwrite=force)


def check_output(path: Path, extension: str, *, overwrite: bool) -> None:
    with explained(path):
        if path.is_dir():
            example = path / f"report{extension}"
            raise SheetfitError(f'"{path}" is a folder; name a file, such as "{example}".')
        if path.suffix.lower() != extension:
            raise SheetfitError(
                f"The result is an {extension} workbook, which Excel would not open as "
                f'"{path.name}"; name it "{path.with_suffix(extension).name}".'
            )
        if not path.parent.is_dir():
            raise SheetfitError(f'There is no folder "{path.parent}"; create it or choose another.')
        if os.path.lexists(path) and not overwrite:
            raise already_there(path)
        if path.exists():
            check_replaceable(path)
        if not os.access(path.resolve().parent, os.W_OK):
            raise PermissionError


def _in_place(source: Path, status: os.stat_result, kind: _Source, what: str) -> Destination:
    mend = f"leave out {option('in_place')} to get {what} in a new file"
    if kind.obstacle:
        raise SheetfitError(f'"{source}" {kind.obstacle}; {mend}.')
    if kind.extension is None:
        raise SheetfitError(
            f'"{source}" cannot take a new sheet, as only an xlsx, xlsm, xltx or xltm workbook '
            f"that is neither encrypted nor damaged can; {mend}."
        )
    with explained(source):
        check_replaceable(source)
    return Destination(source, status, source, takes_splice=True, overwrite=True)


def _examine(source: Path) -> tuple[os.stat_result, _Source]:
    try:
        status = source.stat()
        with source.open("rb") as file:
            try:
                book = BookPart.inside(Package(file))
                if seal := book.seal:
                    return status, _Source(None, seal)
                return status, _Source(book.extension, book.protection)
            except MalformedError:  # Another format, or a fault that reading the file will name.
                return status, _Source()
    except OSError as error:
        open_book(source)  # Fails too, and can say more: the nearest name, say.
        raise SheetfitError(f'"{source}" cannot be read ({error.strerror}).') from error


def _version(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns
