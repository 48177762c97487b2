"""What a batch remembers of each file that it writes, in a hidden folder beside that file.

A record is saved before its file takes its place, and also knows the content that the file
replaces. Wherever a run is cut off, the next one can therefore tell its own files from a user's.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from sheetfit.core.errors import SheetfitError, option
from sheetfit.workbooks.writing import files

_FOLDER = ".sheetfit"


class Record(NamedTuple):
    """The first three are digests."""

    made_from: str
    content: str
    replaced: str | None
    in_place: bool
    details: Any

    def is_ours(self, content: str | None) -> bool:
        return content in (None, self.content, self.replaced)

    def is_current(self, made_from: str, content: str | None) -> bool:
        """A file that a user has edited is still as current as it was."""
        written = content == self.content or not self.is_ours(content)
        return written and made_from == self.made_from


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def file_digest(path: Path) -> str | None:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise SheetfitError(f'"{path}" cannot be read ({error.strerror}).') from None


def read_record(path: Path) -> Record | None:
    try:
        return Record(**json.loads(_record_path(path).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def is_output(path: Path) -> bool:
    record = read_record(path)
    return record is not None and not record.in_place


def check_ours(path: Path, record: Record | None, content: str | None) -> None:
    if content is None or (record and record.is_ours(content)):
        return
    what = "has been edited since it was written" if record else "was not written by a batch"
    raise SheetfitError(f'"{path}" {what}; move it, or give {option("force")} to replace it.')


@contextmanager
def staging(path: Path) -> Iterator[Path]:
    """A free name out of sight, under which to make the next content of `path`."""
    staged = path.parent / _FOLDER / f"{os.urandom(8).hex()}.tmp"
    with files.explained(path):
        staged.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield staged
        finally:
            staged.unlink(missing_ok=True)


def publish(
    staged: Path, path: Path, made_from: str, replaced: str | None, details: Any, *, in_place: bool
) -> None:
    """Move a staged file to `path`, whose digest must still be `replaced`.

    A symbolic link there is replaced, not followed: nobody named the file that it leads to.
    """
    if replaced:
        files.check_replaceable(path)
    record = Record(made_from, file_digest(staged) or "", replaced, in_place, details)
    write_record(path, record, staged.stat())
    if file_digest(path) != replaced:
        raise SheetfitError(f'"{path}" changed during the run, so it was left alone; try again.')
    if replaced:
        files.move_over(staged, path)
    elif path.is_symlink():  # to nothing
        staged.replace(path)
    else:
        files.move_to_free(staged, [path])


def write_record(path: Path, record: Record, like: os.stat_result) -> None:
    """It holds results, so it is no more public than its file."""
    with staging(path) as staged:
        with files.created(staged, files.mode_like(like)) as file:
            file.write(json.dumps(record._asdict()).encode())
        staged.replace(_record_path(path))


def sweep(folder: Path, before: float) -> None:
    """Delete the half-made files of an earlier run that was killed."""
    for each in (folder / _FOLDER).glob("*"):
        with suppress(OSError):
            if each.suffix != ".json" and each.stat().st_mtime < before:
                each.unlink()


def _record_path(path: Path) -> Path:
    return path.parent / _FOLDER / f"{path.name}.json"
