"""What to say when a file cannot be read."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from sheetfit.core.errors import SheetfitError
from sheetfit.workbooks.reading.markup import MalformedError

# Sheets swell 5 to 30 times when they are unzipped, and deflate can reach 1,000.
_MOST_SWELLING = 200
_ALWAYS_SAFE = 64 << 20
_LARGEST_PART = 4 << 30


def damaged(name: str) -> SheetfitError:
    return SheetfitError(
        f'"{name}" is damaged or incomplete; open it in Excel, let Excel repair it, and save it.'
    )


def encrypted(name: str) -> SheetfitError:
    return SheetfitError(
        f'"{name}" is encrypted; open it with its password and save a copy without one.'
    )


def foreign(name: str, kind: str = "") -> SheetfitError:
    what = f"{kind}, not" if kind else "not"
    return SheetfitError(f'"{name}" is {what} a workbook or a CSV file; save the data as xlsx.')


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Report as damage whatever a parser raises on the file's bytes."""
    from python_calamine import CalamineError

    zip_errors = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
    try:
        yield
    except (CalamineError, *zip_errors, MalformedError, LookupError, ValueError) as error:
        raise damaged(name) from error
    except BaseException as error:
        if type(error).__name__ == "PanicException":  # Rust's; it cannot be imported
            raise damaged(name) from error
        raise


def check_swelling(name: str, archive: zipfile.ZipFile) -> None:
    parts = [part for part in archive.infolist() if "/media/" not in part.filename]
    swollen = [part for part in parts if part.file_size > _MOST_SWELLING * part.compress_size]
    if sum(part.file_size for part in swollen) > _ALWAYS_SAFE or any(
        part.file_size > _LARGEST_PART for part in parts
    ):
        size = sum(part.file_size for part in parts)
        raise SheetfitError(
            f'"{name}" swells to {size >> 20:,} MB when unzipped, far more than a real workbook '
            "of its size; copy the table to a new workbook."
        )
