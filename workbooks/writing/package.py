"""Changes to the parts of an xlsx file, with their content types and relationships."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from io import BytesIO
from itertools import count
from typing import IO
from urllib.parse import quote
from zipfile import ZipFile, ZipInfo

from sheetfit.workbooks.reading.markup import DECLARATION, Document
from sheetfit.workbooks.reading.package import Link, StoredPackage, key_of, links_part, unzipping
from sheetfit.workbooks.writing.archive import HEAD_SIZE, ArchiveWriter, Compressed, pack

_CONTENT_TYPES = "[Content_Types].xml"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_RELATIONSHIPS_TYPE = "application/vnd.openxmlformats-package.relationships+xml"
_OWNED = ("chart", "chartStyle", "chartColorStyle", "themeOverride")  # never shared by two parts


class Package(StoredPackage):
    """The parts of a file, and the changes that `write` makes to a copy of it."""

    @unzipping()
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(ZipFile(file))
        self._file = file
        self._heads: dict[str, bytes] = {}
        self._replaced: dict[str, Compressed] = {}
        self._removed: set[str] = set()
        self._new_documents: list[str] = []
        self._new_members: list[Compressed] = []
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
        self._types = self.document(_CONTENT_TYPES)
        self._overrides = self._types_by("Override", "PartName")
        self._defaults = self._types_by("Default", "Extension")
        # A name is also taken when only its content type was left behind.
        self._taken = {*self.members, *self._overrides}

    @classmethod
    def empty(cls) -> "Package":
        file = BytesIO()
        with ZipFile(file, "w") as archive:
            archive.writestr(
                ZipInfo(_CONTENT_TYPES),
                f'{DECLARATION}<Types xmlns="{_PACKAGE}/content-types">'
                f'<Default Extension="rels" ContentType="{_RELATIONSHIPS_TYPE}"/>'
                '<Default Extension="xml" ContentType="application/xml"/></Types>',
            )
        return cls(file)

    def replace(self, part: str, *content: bytes) -> None:
        self._replaced[key_of(part)] = pack(self.members[key_of(part)].filename, content)

    def unlink(self, owner: str, kinds: Collection[str]) -> None:
        """Remove the parts of these kinds that only `owner` uses, and all that hangs on them."""
        if not any(link.kind in kinds for link in self.links(owner)):
            return
        holder = self.document(links_part(owner))
        for link, entry in zip(self.links(owner), holder.root.children, strict=False):
            if link.kind in kinds:
                holder.remove(entry)
                self._remove(link.part)

    def _remove(self, part: str) -> None:
        if key_of(part) in self._removed:
            return
        self._removed |= {key_of(part), key_of(links_part(part))}
        for entry in self._types.root.all("Override"):
            if key_of(entry.get("PartName")) in (key_of(part), key_of(links_part(part))):
                self._types.remove(entry)
        for link in self.links(part):
            if link.kind in _OWNED:
                self._remove(link.part)

    def content_type(self, part: str) -> str | None:
        key = key_of(part)
        return self._overrides.get(key) or self._defaults.get(key.rpartition(".")[2])

    def _types_by(self, kind: str, attribute: str) -> dict[str, str]:
        return {key_of(e.get(attribute)): e.get("ContentType") for e in self._types.root.all(kind)}

    def free_name(self, stem: str) -> str:
        """A name like `stem`1.xml that nothing has used, from now on taken."""
        names = (f"{stem}{number}.xml" for number in self._numbers[stem])
        return next(n for n in names if self._taken.isdisjoint({key_of(n), key_of(links_part(n))}))

    def add(self, part: str, content_type: str, content: Iterable[bytes]) -> None:
        self._declare(part, content_type)
        self._new_members.append(pack(part, content))

    def add_document(self, part: str, content_type: str, xml: str) -> Document:
        """Add a part that can be added to until `write`."""
        document = self._documents[key_of(part)] = Document((DECLARATION + xml).encode())
        self._declare(part, content_type)
        self._new_documents.append(part)
        return document

    def link(self, owner: str, relationship_type: str, part: str) -> str:
        """Relate `owner` to `part`, and return the relationship's id."""
        links, holder = self.links(owner), links_part(owner)
        if holder not in self:
            empty = f'<Relationships xmlns="{_PACKAGE}/relationships"/>'
            self.add_document(holder, _RELATIONSHIPS_TYPE, empty)
        used = {link.id.lower() for link in links}
        free = next(f"rId{number}" for number in count(1) if f"rid{number}" not in used)
        links.append(Link(free, relationship_type.rpartition("/")[2], part))
        target = _uri(posixpath.relpath("/" + part, "/" + posixpath.dirname(owner)))
        entry = f'<Relationship Id="{free}" Type="{relationship_type}" Target="{target}"/>'
        document = self.document(holder)
        document.add(document.root, entry)
        return free

    @unzipping()
    def edit_head(self, part: str, edit: Callable[[bytes], bytes]) -> None:
        """Change the first bytes of a part, which may be far too large to parse."""
        if member := self.members.get(key_of(part)):
            with self.archive.open(member) as content:
                head = content.read(HEAD_SIZE)
            if (edited := edit(head)) != head:
                self._heads[key_of(part)] = edited

    @unzipping()
    def write(self, file: IO[bytes]) -> None:
        self._file.seek(0)
        archive = ArchiveWriter(file, self._file.read(), self.archive)
        for member in self.archive.infolist():
            key = key_of(member.filename)
            if key in self._removed:
                continue
            document = self._documents.get(key)
            if document and (edited := document.edited()) != document.source:
                archive.add(pack(member.filename, [edited]))
            elif key in self._replaced:
                archive.add(self._replaced[key])
            elif key in self._heads:
                archive.copy_with_new_head(member, self._heads[key])
            else:
                archive.copy(member)
        for part in self._new_documents:
            archive.add(pack(part, [self.document(part).edited()]))
        for packed in self._new_members:
            archive.add(packed)
        archive.finish()

    def _declare(self, part: str, content_type: str) -> None:
        if self.content_type(part) != content_type:
            entry = f'<Override PartName="/{_uri(part)}" ContentType="{content_type}"/>'
            self._types.add(self._types.root, entry)


def _uri(part: str) -> str:
    return quote(part, safe="/%")
