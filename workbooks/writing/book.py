"""The workbook inside a package: what kind it is, and what forbids a change to it."""

import posixpath
from dataclasses import dataclass
from functools import cached_property

from sheetfit.workbooks.reading.markup import Document, MalformedError
from sheetfit.workbooks.writing.dialect import Dialect
from sheetfit.workbooks.writing.package import Package

OFFICE_TYPE = "application/vnd.openxmlformats-officedocument"
_AFTER_CALCULATION = (
    "oleSize", "customWorkbookViews", "pivotCaches", "smartTagPr", "smartTagTypes",
    "webPublishing", "fileRecoveryPr", "webPublishObjects", "extLst",
)  # fmt: skip
_MAIN_TYPES = {
    ".xlsx": f"{OFFICE_TYPE}.spreadsheetml.sheet.main+xml",
    ".xlsm": "application/vnd.ms-excel.sheet.macroEnabled.main+xml",
    ".xltx": f"{OFFICE_TYPE}.spreadsheetml.template.main+xml",
    ".xltm": "application/vnd.ms-excel.template.macroEnabled.main+xml",
}
TAKE_A_SHEET = tuple(_MAIN_TYPES)


@dataclass(frozen=True)
class BookPart:
    package: Package
    part: str
    extension: str  # Excel opens the file under no other.

    @classmethod
    def inside(cls, package: Package) -> "BookPart":
        part = package.linked("", "officeDocument") or ""
        content_type = (package.content_type(part) or "").lower()
        for extension, main_type in _MAIN_TYPES.items():
            if content_type == main_type.lower():
                return cls(package, part, extension)
        raise MalformedError("it holds no XML workbook")

    @classmethod
    def empty(cls) -> "BookPart":
        package, part, dialect = Package.empty(), "xl/workbook.xml", Dialect()
        xml = f'<workbook xmlns="{dialect.main}"><workbookPr/><sheets/></workbook>'
        package.add_document(part, _MAIN_TYPES[".xlsx"], xml)
        package.link("", f"{dialect.relationships}/officeDocument", part)
        return cls(package, part, ".xlsx")

    @property
    def document(self) -> Document:
        return self.package.document(self.part)

    @cached_property
    def dialect(self) -> Dialect:
        root = self.document.root
        prefix = root.tag.rpartition(":")[0]
        namespace = root.attributes.get(f"xmlns:{prefix}" if prefix else "xmlns")
        return Dialect(
            strict=namespace == Dialect(strict=True).main,
            date1904=root.has_on("workbookPr", "date1904"),
        )

    @property
    def sheet_parts(self) -> dict[str, tuple[int, str]]:
        """By a sheet's name, its position among the tabs and its part."""
        sheets = self.package.sheets(self.part).items()
        return {name: (position, link.part) for name, (position, link) in sheets}

    def ask_for_calculation(self) -> None:
        """Have Excel calculate every formula when it opens the workbook."""
        document = self.document
        if (settings := document.root.first("calcPr")) is None:
            document.add(document.root, '<calcPr fullCalcOnLoad="1"/>', before=_AFTER_CALCULATION)
        elif not settings.is_on("fullCalcOnLoad"):
            document.set(settings, "fullCalcOnLoad", 1)

    def free_part(self, stem: str) -> str:
        return self.package.free_name(posixpath.join(posixpath.dirname(self.part), stem))

    def link(self, owner: str, kind: str, part: str) -> str:
        return self.package.link(owner, f"{self.dialect.relationships}/{kind}", part)

    def auxiliary(self, kind: str, stem: str, root: str) -> Document:
        """A part of which a workbook has one at most, such as its styles; made if it is missing."""
        part = self.package.linked(self.part, kind)
        if part is None:
            # Some readers look for these under their usual names only.
            usual = posixpath.join(posixpath.dirname(self.part), f"{stem}.xml")
            part = self.free_part(stem) if usual in self.package else usual
            self.link(self.part, kind, part)
        if part in self.package:
            return self.package.document(part)
        blank = f'<{root} xmlns="{self.dialect.main}"/>'
        return self.package.add_document(part, f"{OFFICE_TYPE}.spreadsheetml.{kind}+xml", blank)

    @property
    def seal(self) -> str | None:
        """Why even a copy of the workbook cannot be changed, as a clause."""
        origin = self.package.linked("", "origin")
        if origin and self.package.linked(origin, "signature"):
            return "is digitally signed, and a change would void the signature"
        if self.package.linked(self.part, "revisionHeaders"):
            return "is shared with a history of changes, which this one would be missing from"
        return None

    @property
    def protection(self) -> str | None:
        """Why its owner does not want a sheet added to the original, as a clause."""
        root = self.document.root
        if root.has_on("workbookProtection", "lockStructure"):
            return "has a protected structure"
        passwords = {"reservationPassword", "hashValue"}
        if any(passwords & entry.attributes.keys() for entry in root.all("fileSharing")):
            return "needs a password to be modified"
        return None
