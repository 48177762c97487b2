"""An xlsx file as it is stored: parts in a zip, and the relationships that lead to them."""

import posixpath
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

from sheetfit.workbooks.reading.markup import Document, Element, MalformedError
from sheetfit.workbooks.text import decoded

_LARGEST_DOCUMENT = 1 << 27
_LARGEST_PART = 1 << 30


@contextmanager
def unzipping() -> Iterator[None]:
    try:
        yield
    # RuntimeError is for encryption and unknown methods, the last two for wild offsets.
    except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError) as error:
        raise MalformedError(str(error) or "a part is cut short") from error


class Link(NamedTuple):
    """A relationship. `kind` is the last word of its type, which Strict files spell alike."""

    id: str
    kind: str
    part: str


class StoredPackage:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.members = {key_of(member.filename): member for member in archive.infolist()}
        self._documents: dict[str, Document] = {}
        self._links: dict[str, list[Link]] = {}

    def __contains__(self, part: str) -> bool:
        return key_of(part) in self.members or key_of(part) in self._documents

    @unzipping()
    def content(self, part: str, largest: int = _LARGEST_PART) -> bytes:
        member = self.members.get(key_of(part))
        if member is None or member.file_size > largest:
            raise MalformedError(f"{part} is {'too large' if member else 'missing'}")
        with self.archive.open(member) as content:
            return content.read(largest)

    def document(self, part: str) -> Document:
        if key_of(part) not in self._documents:
            self._documents[key_of(part)] = Document(self.content(part, _LARGEST_DOCUMENT))
        return self._documents[key_of(part)]

    def links(self, owner: str) -> list[Link]:
        """The relationships of a part, or with "" those of the package."""
        if owner not in self._links:
            part, folder = links_part(owner), "/" + posixpath.dirname(owner)
            entries = self.document(part).root.children if part in self else []
            self._links[owner] = [
                Link(e.get("Id"), e.get("Type").rpartition("/")[2], _path(folder, e.get("Target")))
                for e in entries
            ]
        return self._links[owner]

    def linked(self, owner: str, kind: str) -> str | None:
        return next((link.part for link in self.links(owner) if link.kind == kind), None)

    def sheets(self, workbook: str) -> dict[str, tuple[int, Link]]:
        """By a sheet's name, its position among the tabs and the link to its part."""
        links = {link.id: link for link in self.links(workbook)}
        return {
            decoded(entry.get("name")): (position, links[value])
            for position, entry in enumerate(self.document(workbook).root.all("sheets", "sheet"))
            for name, value in entry.attributes.items()
            if name.endswith(":id") and value in links
        }


def defined_names(workbook: Element) -> Iterator[tuple[str | None, str, str]]:
    """Of each: the sheet that it is local to, the name, and its formula."""
    sheets = enumerate(workbook.all("sheets", "sheet"))
    scopes = {str(position): decoded(each.get("name")) for position, each in sheets}
    for each in workbook.all("definedNames", "definedName"):
        formula = "".join(each.texts)
        yield scopes.get(each.get("localSheetId")), each.get("name"), decoded(formula)


# The same few names are spelt over and over, in one file and in all the files of a batch.
@lru_cache(1024)
def key_of(part: str) -> str:
    return unquote(part).replace("\\", "/").lstrip("/").lower()


def links_part(owner: str) -> str:
    folder, name = posixpath.split(owner)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def _path(folder: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(folder, target.replace("\\", "/"))).lstrip("/")
