"""Files that appear whole or not at all, and never over one that was not meant to go."""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO

from sheetfit.core.errors import SheetfitError, option


def numbered(path: Path) -> Iterator[Path]:
    """Sales.xlsx, Sales 2.xlsx, Sales 3.xlsx and so on."""
    yield path
    for number in count(2):
        yield path.with_stem(f"{path.stem} {number}")


def free_path(path: Path) -> Path:
    """`path` or, if that is taken, the first of "name 2", "name 3" and so on that is not."""
    return next(each for each in numbered(path) if not os.path.lexists(each))


def check_replaceable(path: Path) -> None:
    """Refuse a file that is read-only, or that another program would save over or keeps open."""
    for name in (path, path.resolve()):
        for program, lock in (("Excel", f"~${name.name}"), ("LibreOffice", f".~lock.{name.name}#")):
            if os.path.lexists(name.with_name(lock)):
                raise SheetfitError(
                    f'"{path}" is open in {program}; close it and try again '
                    f'(if it is closed, delete the leftover "{lock}" beside it).'
                )
    if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise SheetfitError(f'"{path}" is read-only; make it writable or save under another name.')
    path.open("r+b").close()  # Windows refuses while Excel has the file.


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write `path` into a sentence."""
    try:
        yield
    except PermissionError as error:
        raise SheetfitError(
            f'"{path}" cannot be written; close it if it is open in Excel, '
            "or save in a folder that you may write to."
        ) from error
    except OSError as error:
        reason = error.strerror or error
        raise SheetfitError(f'"{path}" cannot be written ({reason}); save elsewhere.') from error


@contextmanager
def drafting(path: Path, mode: int) -> Iterator[IO[bytes]]:
    """A file under a hidden name in the folder of `path`. Unless it is moved, it is thrown away."""
    with explained(path):
        draft = path.resolve().parent / f".sheetfit-{os.urandom(6).hex()}.tmp"
        file = created(draft, mode)
        try:
            yield file
        finally:
            with suppress(OSError):  # On a full disk, closing fails as the write did.
                file.close()
            draft.unlink(missing_ok=True)


def created(path: Path, mode: int) -> IO[bytes]:
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode))


def finish(draft: IO[bytes]) -> Path:
    draft.flush()
    os.fsync(draft.fileno())
    draft.close()
    return Path(draft.name)


def publish(draft: Path, path: Path, *, overwrite: bool) -> Path:
    if not (overwrite and path.exists()):
        return move_to_free(draft, [path])
    check_replaceable(path)
    move_over(draft, path.resolve())
    return path


def move_over(draft: Path, path: Path) -> None:
    """Take the place of a file or of a link, with the file's owner and permissions."""
    if hasattr(os, "chown"):
        old = path.stat()
        for owner in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):  # Only an administrator may give a file away.
                os.chown(draft, *owner)
    with suppress(OSError):  # Some drives keep no permissions.
        shutil.copystat(path, draft)
        os.utime(draft)
    draft.replace(path)


def move_to_free(draft: Path, names: Iterable[Path]) -> Path:
    """Take the first of `names` that is free at this very moment."""
    for name in names:
        with suppress(FileExistsError):
            _rename_unless_taken(draft, name)
            return name
    raise already_there(name)


def _rename_unless_taken(draft: Path, name: Path) -> None:
    if os.name == "nt":
        draft.rename(name)
        return
    try:
        os.link(draft, name)
    except FileExistsError:
        raise
    except OSError:  # Memory sticks and some network drives have no hard links.
        name.touch(exist_ok=False)
        try:
            draft.replace(name)
        except OSError:
            name.unlink()
            raise


def already_there(path: Path) -> SheetfitError:
    return SheetfitError(
        f'"{path}" exists already; give {option("force")} to replace it, or choose another name.'
    )


def mode_like(status: os.stat_result) -> int:
    """Permissions for a file that holds another's data: writable, and no more public."""
    return stat.S_IMODE(status.st_mode) & 0o666 | 0o600
