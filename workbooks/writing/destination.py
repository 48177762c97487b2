"""Where a report goes. That is settled before any work is done, so that mistakes show at once."""

import os
from contextlib import suppress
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
    kind: str | None = None  # The extension that suits the source, if it can take a sheet.
    obstacle: str | None = None  # Why the source itself must not change, as a clause.
    overwrite: bool = False
    default_name: Path | None = None  # To number again, should `path` be taken meanwhile.

    @property
    def takes_splice(self) -> bool:
        """Otherwise the report goes into a new workbook, with a copy of the data."""
        return self.kind is not None

    @property
    def extension(self) -> str:
        return self.kind or ".xlsx"

    @property
    def note(self) -> str | None:
        copy, own = "the copy is protected likewise", "the report is in a workbook of its own"
        outcome = copy if self.takes_splice else own
        return self.obstacle and f'"{self.source.name}" {self.obstacle}; {outcome}.'

    def check_source_unchanged(self) -> None:
        try:
            unchanged = _version(self.source.stat()) == _version(self.status)
        except FileNotFoundError:
            unchanged = False
        if not unchanged:
            raise SheetfitError(
                f'"{self.source}" changed after it was read, so nothing was written; try again.'
            )


def examine(source: Path) -> Destination:
    """The source itself, with what its content says of it."""
    try:
        plain = Destination(source, source.stat(), source)
        # A file that is malformed has another format, or a fault that reading it will name.
        with source.open("rb") as file, suppress(MalformedError):
            book = BookPart.inside(Package(file))
            if seal := book.seal:
                return replace(plain, obstacle=seal)
            return replace(plain, kind=book.extension, obstacle=book.protection)
    except OSError as error:
        open_book(source)  # Fails too, and can say more: the nearest name, say.
        raise SheetfitError(f'"{source}" cannot be read ({error.strerror}).') from error
    return plain


def choose_destination(source: Path, output: Output, *, in_place: bool, force: bool) -> Destination:
    _check_one_place(output, in_place)
    own = examine(source)
    return _in_place(own, "the report") if in_place else _new_file(own, output, "report", force)


def choose_copy(
    source: Path, output: Output, label: str, *, in_place: bool, force: bool
) -> Destination:
    """Where a workbook goes whose own cells are to change. `label` ends its default name."""
    _check_one_place(output, in_place)
    own = examine(source)
    if own.obstacle and not own.takes_splice:
        raise SheetfitError(f'"{source}" {own.obstacle}; save a plain copy from Excel first.')
    if not own.takes_splice:
        open_book(source).close()  # Names the fault, if it has one.
        raise SheetfitError(f'"{source}" is not an xlsx or xlsm workbook; save it as one first.')
    return _in_place(own, "the result") if in_place else _new_file(own, output, label, force)


def _check_one_place(output: Output, in_place: bool) -> None:
    if in_place and output is not None:
        raise UsageError(f"Give {option('in_place')} or {option('output', str(output))}, not both.")


def _new_file(own: Destination, output: Output, label: str, force: bool) -> Destination:
    if output is None:
        name = own.source.with_name(f"{own.source.stem} {label}{own.extension}")
        check_output(path := free_path(name), own.extension, overwrite=False)
        return replace(own, path=path, default_name=name)
    with explained(output := Path(output)):
        if output.exists() and output.samefile(own.source):
            could = own.takes_splice and not own.obstacle
            mend = f"give {option('in_place')} instead, or " * could
            raise SheetfitError(f'The output "{output}" is the input; {mend}choose another name.')
    check_output(output, own.extension, overwrite=force)
    return replace(own, path=output, overwrite=force)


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


def _in_place(own: Destination, what: str) -> Destination:
    source = own.source
    mend = f"leave out {option('in_place')} to get {what} in a new file"
    if own.obstacle:
        raise SheetfitError(f'"{source}" {own.obstacle}; {mend}.')
    if not own.takes_splice:
        raise SheetfitError(
            f'"{source}" cannot take a new sheet, as only an xlsx, xlsm, xltx or xltm workbook '
            f"that is neither encrypted nor damaged can; {mend}."
        )
    with explained(source):
        check_replaceable(source)
    return replace(own, overwrite=True)


def _version(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns
